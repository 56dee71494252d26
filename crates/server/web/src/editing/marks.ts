// What is saved with the text: which of it is drafted, where it came from, what it replaced, and what was dismissed.

import { invertedEffects, isolateHistory } from "@codemirror/commands";
import {
  MapMode,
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

/** Marks of the state that its transaction starts from. */
export const dropMarks = StateEffect.define<readonly Mark[]>();

export const marks = StateField.define<readonly Mark[]>({
  create: () => [],
  update(list, transaction) {
    for (const effect of transaction.effects) {
      if (!effect.is(dropMarks)) continue;
      const dropped = new Set(effect.value);
      list = list.filter((mark) => !dropped.has(mark));
    }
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
      const shown = state.field(marks).filter(({ kind, from, to }) => kind !== "dismissed" && from < to);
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
export function insertion(
  state: EditorState,
  { from, to }: Span,
  pieces: readonly Piece[],
  isInDraft = false,
) {
  let [insert, end] = [state.toText(""), from];
  const sources: Mark[] = [];
  for (const piece of pieces) {
    const start = end;
    insert = insert.append(state.toText(piece.text));
    end = from + insert.length;
    sources.push(...marksOf(piece, { from: start, to: end }, isInDraft));
  }
  return { changes: { from, to, insert }, sources, end };
}

export function marksOf({ origin, source, was, reason }: Piece, span: Span, isInDraft: boolean): Mark[] {
  const label = source?.text ?? "";
  if (origin === "revised")
    return [
      { ...span, kind: isInDraft ? "revised" : "updated", label, was: was ?? "", reason: reason ?? "" },
    ];
  if (span.from === span.to) return [];
  if (origin === "carried" || origin === "unconfirmed" || origin === "usual")
    return [{ ...span, kind: origin, label }];
  return source ? [{ ...span, kind: "chart", label }] : [];
}

export function draftedMarks({ from, to }: Span): Mark[] {
  return from < to ? [{ from, to, kind: "drafted", label: "" }] : [];
}

export function drafted(state: EditorState): Mark[] {
  return state.field(marks).filter(({ kind }) => kind === "drafted");
}

/** The changes to old wording, in the order of the text. */
export function revisions(state: EditorState): Mark[] {
  return state
    .field(marks)
    .filter(isRevision)
    .sort((one, other) => one.from - other.from || one.to - other.to);
}

/** All that the assistant wrote or changed, and the clinician has yet to accept. */
export function unaccepted(state: EditorState): Mark[] {
  const isOpen = (mark: Mark) => isRevision(mark) || ["drafted", "unconfirmed", "usual"].includes(mark.kind);
  return state.field(marks).filter(isOpen);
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
  const open = unaccepted(view.state);
  if (open.length === 0) return false;
  // Confirmed now, but still another day's words.
  const carried = open
    .filter(({ kind }) => kind === "unconfirmed")
    .map((mark): Mark => ({ ...mark, kind: "carried" }));
  view.dispatch({
    effects: [dropMarks.of(open), addMarks.of(carried), EditorView.announce.of("Drafted text accepted.")],
    annotations: isolateHistory.of("full"),
  });
  return true;
}

/** What the clinician typed in between stays, and their own text gets its old wording back. */
export function discardDrafted(view: EditorView): void {
  const updated = revisions(view.state).filter(({ kind }) => kind === "updated");
  view.dispatch({
    changes: [
      ...drafted(view.state),
      ...updated.map(({ from, to, was }) => ({ from, to, insert: was ?? "" })),
    ],
    effects: dropMarks.of(unaccepted(view.state)),
    annotations: isolateHistory.of("full"),
    scrollIntoView: true,
  });
}

function isRevision({ kind }: Mark): boolean {
  return kind === "revised" || kind === "updated";
}

function follow(mark: Mark, { changes, newDoc }: Transaction): Mark[] {
  if (["drafted", "carried", "unconfirmed", "usual"].includes(mark.kind)) return surviving(mark, changes);
  if (mark.from === mark.to) {
    // Struck words go when the text around them does.
    const atEdge = mark.from === 0 ? MapMode.TrackAfter : MapMode.TrackBefore;
    const place = changes.mapPos(
      mark.from,
      -1,
      mark.from > 0 && mark.from < changes.length ? MapMode.TrackDel : atEdge,
    );
    return place === null ? [] : [{ ...mark, from: place, to: place }];
  }
  if (mark.kind === "dismissed" && mark.label.startsWith(OMITTED))
    return newDoc.length > 0 ? [{ ...mark, from: 0, to: newDoc.length }] : [];
  const moved = intact(mark, changes);
  if (!moved) return [];
  // With a digit added, a value is no longer the chart's.
  const gainsDigit = (old: number, at: number) =>
    changes.touchesRange(old) && /\d/.test(newDoc.sliceString(Math.max(0, at), at + 1));
  const isAltered = gainsDigit(mark.from, moved.from - 1) || gainsDigit(mark.to, moved.to);
  const isValue =
    mark.kind === "chart" || (isRevision(mark) && /\d$/.test(newDoc.sliceString(moved.from, moved.to)));
  return isValue && isAltered ? [] : [moved];
}

/** Drafted pieces that follow each other share one mark. */
function withMark(list: readonly Mark[], mark: Mark): readonly Mark[] {
  const earlier = list.find(({ kind, to }) => kind === "drafted" && mark.kind === kind && to === mark.from);
  return [...list.filter((other) => other !== earlier), { ...mark, from: (earlier ?? mark).from }];
}
