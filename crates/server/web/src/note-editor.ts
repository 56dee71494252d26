import { history, historyKeymap, insertNewline, standardKeymap } from "@codemirror/commands";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import type { Completer } from "./completer";
import { NOTE_CHARACTERS, type Draft } from "./draft";
import { suggestions } from "./suggestion";

/** The text area of one draft. */
export class NoteEditor {
  readonly #view: EditorView;
  readonly #suggestions = new Compartment();

  /** `notify` gets a message when an edit is refused, and an empty one at the next edit. */
  constructor(parent: HTMLElement, draft: Draft, notify: (notice: string) => void) {
    this.#view = new EditorView({
      parent,
      doc: draft.text,
      extensions: [
        history(),
        keymap.of([
          { key: "Enter", run: insertNewline, shift: insertNewline },
          // Habit presses this, and the browser's own "Save page" would write the chart to a file.
          { key: "Mod-s", run: () => (draft.save(), true) },
          ...standardKeymap,
          ...historyKeymap,
        ]),
        placeholder("Start typing. Suggestions from the chart appear in grey."),
        EditorView.lineWrapping,
        EditorView.cspNonce.of(document.querySelector("script")?.nonce ?? ""),
        // Spelling and writing aids, built in or added on, can send the text to their makers.
        EditorView.contentAttributes.of({
          "aria-label": "Note text",
          spellcheck: "false",
          writingsuggestions: "false",
          "data-gramm": "false",
          tabindex: "0",
        }),
        // Regaining focus, the browser puts its caret at the start, where a quick keystroke would land.
        EditorView.domEventObservers({ focus: (_event, view) => view.focus() }),
        EditorView.scrollMargins.of(() => ({ bottom: 64 })),
        EditorState.transactionFilter.of((transaction) => {
          const { length } = transaction.newDoc;
          if (length <= Math.max(NOTE_CHARACTERS, transaction.startState.doc.length)) return transaction;
          notify(
            `Nothing was added: a note holds at most ${NOTE_CHARACTERS.toLocaleString("en")} characters.`,
          );
          return [];
        }),
        EditorView.updateListener.of((update) => {
          if (!update.docChanged) return;
          draft.setText(update.state.doc.toString());
          notify("");
        }),
        this.#suggestions.of([]),
      ],
    });
    this.#view.dispatch({ selection: { anchor: this.#view.state.doc.length }, scrollIntoView: true });
    // After a dialog that is closing has given up the focus.
    queueMicrotask(() => this.#view.focus());
  }

  /** Replies from an earlier completer are dropped. */
  suggestFrom(completer: Completer): void {
    const extension = suggestions((before, after) => completer.complete(before, after));
    this.#view.dispatch({ effects: this.#suggestions.reconfigure(extension) });
  }

  destroy(): void {
    this.#view.destroy();
  }
}
