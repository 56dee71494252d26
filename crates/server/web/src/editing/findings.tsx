// Underlines where the note differs from the chart, and the card that explains and fixes each.

import { isolateHistory } from "@codemirror/commands";
import { StateEffect, StateField, type EditorState, type Extension } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";
import type { Finding as FoundFinding } from "../api";
import type { Assistant } from "../assistant";
import { readAfterPause } from "./after-pause";
import { addMarks, marks } from "./marks";
import { popup, showPopup, type Choice } from "./popup";
import { nextSpan, spanAt, untouched, type InEditor, type Span } from "./spans";

export type Finding = InEditor<FoundFinding>;

export interface Check {
  /** Whether the findings are those of the present text. */
  progress: "pending" | "done" | "failed";
  findings: readonly Finding[];
}

/** An edit this near, as to a test's name before its value, puts a finding in doubt until the next check. */
const REACH = 16;
const KINDS: Record<string, string> = {
  lab: "Lab value",
  vital: "Vital sign",
  side: "Left and right",
  stale: "Out of date",
  unlikely: "Unlikely word",
};

const setCheck = StateEffect.define<Check>();
export const forgetFindings = setCheck.of({ progress: "pending", findings: [] });

export const check = StateField.define<Check>({
  create: () => forgetFindings.value,
  update(last, { effects, docChanged, changes }) {
    for (const effect of effects) if (effect.is(setCheck)) return effect.value;
    if (!docChanged) return last;
    const progress = last.progress === "failed" ? "failed" : "pending";
    return { progress, findings: untouched(last.findings, changes, REACH) };
  },
});

export function checking(assistant: Assistant): Extension {
  return [
    readAfterPause(
      (text, signal) => assistant.check(text, signal),
      (findings) => setCheck.of({ progress: findings ? "done" : "failed", findings: findings ?? [] }),
    ),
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
}

export function openFindings(state: EditorState): Finding[] {
  const dismissed = state.field(marks).filter(({ kind }) => kind === "dismissed");
  const isDismissed = (finding: Finding) =>
    dismissed.some((mark) => isSameSpan(mark, finding) && mark.label === finding.kind);
  return state.field(check).findings.filter((finding) => !isDismissed(finding));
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
  const { from, to, kind, message, evidence, suggestions } = finding;
  const annotations = isolateHistory.of("full");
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
    take() {
      const insert = view.state.toText(text);
      view.dispatch({
        changes: { from, to, insert },
        selection: { anchor: from + insert.length },
        annotations,
      });
    },
  });
  const dismiss: Choice = {
    content: <span class="muted">Dismiss: the note is right</span>,
    spoken: "Dismiss",
    take: () =>
      view.dispatch({ effects: addMarks.of([{ from, to, kind: "dismissed", label: kind }]), annotations }),
  };
  const header = (
    <div class="about">
      <p class="label">{nameOfKind(kind)}</p>
      <p>{message}</p>
      {evidence.map((row) => (
        <p class="source">{row.text}</p>
      ))}
    </div>
  );
  const fixes = suggestions.map(fix);
  const spoken = [
    message,
    ...evidence.map((row) => `Chart: ${row.text}.`),
    fixes[0] && `Tab: ${fixes[0].spoken}`,
  ];
  return [
    showPopup.of({
      position: from,
      label: "Fixes",
      header,
      choices: [...fixes, dismiss],
      // One key must never dismiss a finding.
      active: fixes.length > 0 ? 0 : -1,
      // A click may only have placed the cursor, and then Enter is meant as a new line.
      takesEnter: false,
      evidence,
      holds: (state) =>
        openFindings(state).some((open) => isSameSpan(open, finding) && open.message === message),
    }),
    EditorView.announce.of(spoken.join(" ")),
  ];
}

function isSameSpan(one: Span, other: Span): boolean {
  return one.from === other.from && one.to === other.to;
}
