// What is saved with the text: which of it is drafted, where it came from, and what was dismissed.

import { invertedEffects, isolateHistory } from "@codemirror/commands";
import {
  StateEffect,
  StateField,
  type EditorState,
  type Extension,
  type Transaction,
} from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { Mark as SavedMark, Piece } from "../api";
import { intact, surviving, type InEditor, type Span } from "./spans";

export type Mark = InEditor<SavedMark>;

/** Begins the label of a dismissed omission. It is about no words, so its mark spans the whole note. */
export const OMITTED = "omitted ";

const setMarks = StateEffect.define<readonly Mark[]>();
/** At places in the text that its transaction leaves. */
export const addMarks = StateEffect.define<readonly Mark[]>();

export const marks = StateField.define<readonly Mark[]>({
  create: () => [],
  update(list, transaction) {
    if (transaction.docChanged && list.length > 0) list = list.flatMap((mark) => follow(mark, transaction));
    for (const effect of transaction.effects) {
      if (effect.is(setMarks)) list = effect.value;
      if (effect.is(addMarks)) list = effect.value.reduce(withMark, list);
    }
    return list;
  },
});

export function marksFrom(saved: readonly Mark[]): Extension {
  return [
    marks.init(() => saved),
    EditorView.outerDecorations.compute([marks], (state) => {
      const shown = state.field(marks).filter(({ kind }) => kind !== "dismissed");
      return Decoration.set(
        shown.map(({ kind, from, to }) => Decoration.mark({ class: `mark-${kind}` }).range(from, to)),
        true,
      );
    }),
    // Undo brings back the marks along with the text.
    invertedEffects.of(({ startState, state }) =>
      startState.field(marks) === state.field(marks) ? [] : [setMarks.of(startState.field(marks))],
    ),
  ];
}

/** The change that puts pieces in place of a span, the marks of their sources, and where they end. */
export function insertion(state: EditorState, { from, to }: Span, pieces: readonly Piece[]) {
  let [insert, end] = [state.toText(""), from];
  const sources: Mark[] = [];
  for (const { text, origin, source } of pieces) {
    const start = end;
    insert = insert.append(state.toText(text));
    end = from + insert.length;
    const kind = origin === "carried" ? "carried" : "chart";
    if (source && start < end) sources.push({ from: start, to: end, kind, label: source.text });
  }
  return { changes: { from, to, insert }, sources, end };
}

export function drafted(state: EditorState): Mark[] {
  return state.field(marks).filter(({ kind }) => kind === "drafted");
}

export function dismissals(state: EditorState): Mark[] {
  return state.field(marks).filter(({ kind }) => kind === "dismissed");
}

export function dismiss(view: EditorView, { from, to }: Span, label: string): void {
  view.dispatch({
    effects: [addMarks.of([{ from, to, kind: "dismissed", label }]), EditorView.announce.of("Dismissed.")],
    annotations: isolateHistory.of("full"),
  });
}

export function acceptDrafted(view: EditorView): boolean {
  if (drafted(view.state).length === 0) return false;
  const rest = view.state.field(marks).filter(({ kind }) => kind !== "drafted");
  view.dispatch({
    effects: [setMarks.of(rest), EditorView.announce.of("Drafted text accepted.")],
    annotations: isolateHistory.of("full"),
  });
  return true;
}

/** What the clinician typed in between stays. */
export function discardDrafted(view: EditorView): void {
  view.dispatch({
    changes: drafted(view.state),
    annotations: isolateHistory.of("full"),
    scrollIntoView: true,
  });
}

function follow(mark: Mark, { changes, newDoc }: Transaction): Mark[] {
  if (mark.kind === "drafted" || mark.kind === "carried") return surviving(mark, changes);
  if (mark.kind === "dismissed" && mark.label.startsWith(OMITTED))
    return newDoc.length > 0 ? [{ ...mark, from: 0, to: newDoc.length }] : [];
  const moved = intact(mark, changes);
  if (!moved) return [];
  // With a digit added, a value is no longer the chart's.
  const gainsDigit = (old: number, at: number) =>
    changes.touchesRange(old) && /\d/.test(newDoc.sliceString(Math.max(0, at), at + 1));
  const isAltered = gainsDigit(mark.from, moved.from - 1) || gainsDigit(mark.to, moved.to);
  return mark.kind === "chart" && isAltered ? [] : [moved];
}

/** Drafted pieces that follow each other share one mark. */
function withMark(list: readonly Mark[], mark: Mark): readonly Mark[] {
  const earlier = list.find(({ kind, to }) => kind === "drafted" && mark.kind === kind && to === mark.from);
  return [...list.filter((other) => other !== earlier), { ...mark, from: (earlier ?? mark).from }];
}
