// Bringing the clinician's own text up to date: which of it, and the edit that does it.

import { isolateHistory } from "@codemirror/commands";
import { StateField, type EditorState, type TransactionSpec } from "@codemirror/state";
import { ApiError, type Piece } from "../api";
import { addMarks, drafted, draftedMarks, marksOf, type Mark } from "./marks";
import type { Span } from "./spans";

/** A paste of this many characters may well be an earlier note. */
const LARGE_PASTE = 200;

/** The large paste that the last edit was, if it was one. */
export const pasted = StateField.define<Span | undefined>({
  create: () => undefined,
  update(last, transaction) {
    if (!transaction.docChanged) return last;
    let span: Span | undefined;
    transaction.changes.iterChangedRanges((_from, _to, from, to) => {
      if (transaction.isUserEvent("input.paste") && to - from >= LARGE_PASTE) span = { from, to };
    });
    return span;
  },
});

/** The selection, or else what was just pasted, or else the whole note. */
export function toUpdate(state: EditorState): Span {
  const { empty, from, to } = state.selection.main;
  return empty ? (state.field(pasted) ?? { from: 0, to: state.doc.length }) : { from, to };
}

/**
 * The edit that makes those of the pieces' changes that lie within a span, if there are any.
 * The pieces are those of the whole note, since a heading or a word outside the span can alter its meaning.
 */
export function updating(
  state: EditorState,
  span: Span,
  pieces: readonly Piece[],
): TransactionSpec | undefined {
  const oldText = (piece: Piece) => piece.was ?? piece.text;
  if (pieces.map(oldText).join("") !== state.doc.toString().toWellFormed())
    throw new ApiError(500, "The server's answer does not fit this text.");
  const drafts = drafted(state);
  const changes = [];
  const added: Mark[] = [];
  let [to, growth] = [0, 0];
  for (const piece of pieces) {
    const from = to;
    to += oldText(piece).length;
    if (from < span.from || to > span.to) continue;
    if (piece.origin === "unconfirmed")
      added.push(...marksOf(piece, { from: from + growth, to: to + growth }, false));
    if (piece.origin !== "revised") continue;
    const insert = state.toText(piece.text);
    const place = { from: from + growth, to: from + growth + insert.length };
    const isInDraft = drafts.some((draft) => draft.from <= from && to <= draft.to);
    changes.push({ from, to, insert });
    added.push(...marksOf(piece, place, isInDraft), ...(isInDraft ? draftedMarks(place) : []));
    growth += insert.length - (to - from);
  }
  if (changes.length === 0) return undefined;
  return {
    changes,
    effects: addMarks.of(added),
    annotations: isolateHistory.of("full"),
    scrollIntoView: true,
  };
}
