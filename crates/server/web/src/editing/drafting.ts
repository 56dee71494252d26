// Streams a draft into the note, as one step of the undo history.

import { isolateHistory } from "@codemirror/commands";
import { EditorState, Transaction, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { signal } from "@preact/signals";
import { messageOf, type Extent, type Piece, type Stop } from "../api";
import type { Assistant } from "../assistant";
import { selectionIn } from "./blanks";
import { addMarks, insertion } from "./marks";

const REASONS: Record<Stop, string> = {
  end_of_note: "Drafted to the end of the note.",
  end_of_section: "Drafted to the end of the section.",
  nothing_to_add: "The chart has nothing to add here.",
  cancelled: "You stopped the draft.",
};
const EDITED = "The draft stopped at your edit.";
const HEADING = /^[\p{L} /&]{2,40}:/u;

export class Drafting {
  readonly isRunning = signal(false);
  /** Why the last draft stopped. Empty again at the next edit. */
  readonly reason = signal("");
  #request: AbortController | undefined;
  #isInserting = false;

  readonly extension: Extension = [
    EditorView.updateListener.of(({ docChanged }) => {
      if (!docChanged || this.#isInserting) return;
      this.reason.value = "";
      this.stop(EDITED);
    }),
    // The history would end its step at a move of the cursor.
    EditorState.transactionExtender.of(({ selection, docChanged }) =>
      this.#request && selection && !docChanged ? { annotations: Transaction.addToHistory.of(false) } : null,
    ),
  ];

  async run(view: EditorView, assistant: Assistant, extent: Extent): Promise<void> {
    if (this.#request) return;
    const { signal } = (this.#request = new AbortController());
    const from = extent === "note" ? view.state.doc.length : endOfSection(view.state);
    const started = Transaction.time.of(Date.now());
    let to = from;
    const insert = (piece: Piece) => {
      if (signal.aborted || !piece.text) return;
      const { changes, sources, end } = insertion(view.state, { from: to, to }, [piece]);
      const transaction = view.state.update({
        changes,
        selection: { anchor: end },
        effects: addMarks.of([{ from: to, to: end, kind: "drafted", label: "" }, ...sources]),
        // The history joins neighbouring changes of the same time.
        annotations: to === from ? [started, isolateHistory.of("before")] : started,
        scrollIntoView: true,
      });
      if (!transaction.docChanged) {
        this.stop("The draft stopped: the note is full.");
        return;
      }
      this.#isInserting = true;
      view.dispatch(transaction);
      this.#isInserting = false;
      to = end;
    };

    this.reason.value = "";
    this.isRunning.value = true;
    const reason = await assistant.draft(view.state.sliceDoc(0, from), extent, signal, insert).then(
      (stop) => REASONS[stop] ?? "",
      (error: unknown) => `The draft failed. ${messageOf(error)}`,
    );
    if (signal.aborted) return;
    this.stop(reason);
    if (to === from) return;
    const selection = selectionIn(view.state, { from, to });
    view.dispatch({ selection, annotations: isolateHistory.of("full"), scrollIntoView: true });
  }

  stop(reason = REASONS.cancelled ?? ""): void {
    if (!this.#request) return;
    this.#request.abort();
    this.#request = undefined;
    this.reason.value = reason;
    this.isRunning.value = false;
  }
}

/** The cursor's section ends before an empty line or the next heading. */
function endOfSection({ doc, selection }: EditorState): number {
  let line = doc.lineAt(selection.main.head);
  while (line.number < doc.lines) {
    const next = doc.line(line.number + 1);
    if (!next.text.trim() || HEADING.test(next.text)) break;
    line = next;
  }
  return line.to;
}
