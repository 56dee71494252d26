// Shades every word by how much it surprised the model.

import { StateEffect, StateField, type Extension } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { WordSurprise } from "../api";
import type { Assistant } from "../assistant";
import { readAfterPause } from "./after-pause";
import { toEditor, untouched, type InEditor } from "./spans";

/** The nats from which each shade begins. */
export const SHADES = [2, 5, 9, 13];

const setWords = StateEffect.define<InEditor<WordSurprise>[]>();

/** Only in the state while the view is on. */
export const surprises = StateField.define<readonly InEditor<WordSurprise>[]>({
  create: () => [],
  update(words, { effects, docChanged, changes }) {
    for (const effect of effects) if (effect.is(setWords)) return effect.value;
    return docChanged ? untouched(words, changes, 0) : words;
  },
});

export function surpriseView(assistant: Assistant): Extension {
  return [
    surprises,
    readAfterPause(
      (text, signal) => assistant.surprise(text, signal),
      [],
      (words, text) => setWords.of(toEditor(text, words ?? [])),
    ),
    EditorView.decorations.compute([surprises], (state) =>
      Decoration.set(
        state.field(surprises).map(({ from, to, nats }) => {
          const shade = SHADES.filter((least) => nats >= least).length;
          return Decoration.mark({ class: `shade-${String(shade)}` }).range(from, to);
        }),
      ),
    ),
  ];
}
