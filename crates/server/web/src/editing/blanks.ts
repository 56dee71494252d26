// The *** that stands for what the chart cannot tell.

import type { EditorState, Extension } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";
import { nextSpan, type Span } from "./spans";

const BLANK = Decoration.mark({ class: "blank" });

export const blanks: Extension = [
  EditorView.decorations.compute(["doc"], (state) =>
    Decoration.set(blanksIn(state).map(({ from, to }) => BLANK.range(from, to))),
  ),
  keymap.of([{ key: "F2", run: (view) => selectBlank(view, 1), shift: (view) => selectBlank(view, -1) }]),
];

export function blanksIn(state: EditorState): Span[] {
  const runs = [...state.doc.toString().matchAll(/\*{3,}/g)];
  return runs.map((run) => ({ from: run.index, to: run.index + run[0].length }));
}

/** Where to go on writing in text that was just inserted: over its first blank, or else at its end. */
export function selectionIn(state: EditorState, { from, to }: Span): { anchor: number; head: number } {
  const blank = blanksIn(state).find((blank) => blank.from >= from && blank.to <= to);
  return { anchor: blank?.from ?? to, head: blank?.to ?? to };
}

function selectBlank(view: EditorView, step: -1 | 1): boolean {
  const blank = nextSpan(blanksIn(view.state), view.state.selection.main, step);
  if (blank) view.dispatch({ selection: { anchor: blank.from, head: blank.to }, scrollIntoView: true });
  else view.dispatch({ effects: EditorView.announce.of("No blanks are left.") });
  return true;
}
