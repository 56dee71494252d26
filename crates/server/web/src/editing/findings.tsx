// Underlines where the note differs from the chart, and the card that explains and fixes each.

import type { EditorState, Extension, StateEffect } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";
import { check, settling, type Finding } from "./check";
import { dismiss, dismissals, marks, type Mark } from "./marks";
import { popup, showPopup, type Choice } from "./popup";
import { isSameSpan, nextSpan, spanAt } from "./spans";

const KINDS: Record<string, string> = {
  age: "Age",
  sex: "Sex or pronoun",
  lab: "Lab value",
  vital: "Vital sign",
  drug: "Drug",
  dose: "Dose",
  schedule: "Route or frequency",
  stopped: "Held or stopped",
  allergy: "Allergy",
  side: "Left and right",
  stale: "Out of date",
  words: "Words and numbers",
  culture: "Culture",
  day: "Day count",
  contradiction: "Contradiction",
  unlikely: "Unlikely word",
};

export const underlines: Extension = [
  EditorView.decorations.compute([check, marks], (state) =>
    Decoration.set(
      openFindings(state).map(({ from, to, kind }) =>
        Decoration.mark({ class: "finding", attributes: { "data-kind": kind } }).range(from, to),
      ),
    ),
  ),
  EditorView.domEventObservers({
    click({ target }, view) {
      const underline = target instanceof Element && target.closest(".finding");
      if (!underline || !view.state.selection.main.empty) return;
      const finding = spanAt(openFindings(view.state), view.posAtDOM(underline), 1);
      if (finding) view.dispatch({ effects: card(view, finding) });
    },
  }),
  keymap.of([{ key: "F8", run: (view) => goToNext(view, 1), shift: (view) => goToNext(view, -1) }]),
];

export function openFindings(state: EditorState): Finding[] {
  const dismissed = dismissals(state);
  return state.field(check).findings.filter((finding) => !dismissed.some((mark) => covers(mark, finding)));
}

export function goToFinding(view: EditorView, finding: Finding): void {
  view.dispatch({ selection: { anchor: finding.to }, effects: card(view, finding), scrollIntoView: true });
}

export function nameOfKind(kind: string): string {
  return KINDS[kind] ?? kind.charAt(0).toUpperCase() + kind.slice(1);
}

function goToNext(view: EditorView, step: -1 | 1): boolean {
  const findings = openFindings(view.state);
  const cursor = view.state.selection.main;
  const here = spanAt(findings, cursor.head, -1) ?? spanAt(findings, cursor.head, 1);
  const next = here && !view.state.field(popup) ? here : nextSpan(findings, here ?? cursor, step);
  if (next) goToFinding(view, next);
  else view.dispatch({ effects: EditorView.announce.of("No findings are open.") });
  return true;
}

function card(view: EditorView, finding: Finding): StateEffect<unknown>[] {
  const { from, to, kind, message, claim, evidence, suggestions, needs_choice } = finding;
  const fix = (text: string): Choice => ({
    content: (
      <span>
        {text ? (
          <>
            Change to <strong>{text}</strong>
          </>
        ) : (
          "Remove it"
        )}
      </span>
    ),
    spoken: text ? `Change to ${text}` : "Remove it",
    isDeliberate: needs_choice,
    take() {
      const insert = view.state.toText(text);
      view.dispatch(settling({ from, to }), {
        changes: { from, to, insert },
        selection: { anchor: from + insert.length },
      });
    },
  });
  const dismissal: Choice = {
    content: <span class="muted">Dismiss: the note is right</span>,
    spoken: "Dismiss",
    isDeliberate: true,
    take: () => dismiss(view, claim, labelOf(finding)),
  };
  const fixes = suggestions.map(fix);
  const best = needs_choice ? undefined : fixes[0];
  const caveat = needs_choice && fixes.length > 0 && "Only a guess: click one, or use the arrows and Enter.";
  const header = (
    <div class="about">
      <p class="label">{nameOfKind(kind)}</p>
      <p>{message}</p>
      {evidence.map((row) => (
        <p class="source">{row.text}</p>
      ))}
      {caveat && <p class="muted">{caveat}</p>}
    </div>
  );
  const spoken = [
    message,
    ...evidence.map((row) => `Chart: ${row.text}.`),
    best ? `Tab: ${best.spoken}` : caveat,
  ];
  return [
    showPopup.of({
      position: from,
      label: "Fixes",
      header,
      choices: [...fixes, dismissal],
      active: best ? 0 : -1,
      // A click may only have placed the cursor, and then Enter is meant as a new line.
      takesEnter: false,
      evidence,
      holds: (state) =>
        openFindings(state).some((open) => isSameSpan(open, finding) && open.message === message),
    }),
    EditorView.announce.of(spoken.filter(Boolean).join(" ")),
  ];
}

/** A dismissal marks the whole claim, so that a change to any of its words ends it. */
function covers(dismissal: Mark, finding: Finding): boolean {
  // Saved notes may hold a dismissal that gives only the kind, on the underlined words.
  if (dismissal.label === finding.kind) return isSameSpan(dismissal, finding);
  return dismissal.label === labelOf(finding) && isSameSpan(dismissal, finding.claim);
}

/** One claim may hold several findings, even with the same message. */
function labelOf({ kind, from, claim, message }: Finding): string {
  return `${kind} at ${String(from - claim.from)}: ${message}`;
}
