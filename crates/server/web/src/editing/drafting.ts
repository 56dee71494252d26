// Streams a draft into the note, or brings its text up to date, as one step of the undo history.

import { isolateHistory } from "@codemirror/commands";
import { EditorState, Transaction, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { signal } from "@preact/signals";
import { messageOf, type Extent, type Piece, type Stop } from "../api";
import type { Assistant } from "../assistant";
import { selectionIn } from "./blanks";
import { addMarks, draftedMarks, insertion } from "./marks";
import { pasted, toUpdate, updating } from "./updating";

const REASONS: Record<Stop, string> = {
  end_of_note: "Drafted to the end of the note.",
  end_of_section: "Drafted to the end of the section.",
  nothing_to_add: "The chart has nothing to add here.",
  cancelled: "You stopped the draft.",
};
const NOT_UPDATED = "Nothing was brought up to date.";
/** What is said while each job runs, and when it is ended early. */
const DRAFT = {
  running: "Drafting…",
  edited: "The draft stopped at your edit.",
  stopped: REASONS.cancelled ?? "",
};
const UPDATE = {
  running: "Bringing up to date…",
  edited: `${NOT_UPDATED} The note changed meanwhile.`,
  stopped: NOT_UPDATED,
};
const HEADING = /^[\p{L} /&]{2,40}:/u;

export class Drafting {
  readonly job = signal<typeof DRAFT>();
  /** Why the last draft stopped. Empty again at the next edit. */
  readonly reason = signal("");
  #request: AbortController | undefined;
  #isInserting = false;

  readonly extension: Extension = [
    pasted,
    EditorView.updateListener.of(({ docChanged }) => {
      if (!docChanged || this.#isInserting) return;
      this.reason.value = "";
      this.stop(this.job.value?.edited);
    }),
    // The history would end its step at a move of the cursor.
    EditorState.transactionExtender.of(({ selection, docChanged }) =>
      this.#request && selection && !docChanged ? { annotations: Transaction.addToHistory.of(false) } : null,
    ),
  ];

  async run(view: EditorView, assistant: Assistant, extent: Extent): Promise<void> {
    if (this.#request) return;
    const signal = this.#begin(DRAFT);
    const from = extent === "note" ? view.state.doc.length : endOfSection(view.state);
    const started = Transaction.time.of(Date.now());
    let to = from;
    // Struck words wait for the next text, since an edit without any would end the history's step.
    const waiting: Piece[] = [];
    const insert = (piece: Piece) => {
      waiting.push(piece);
      if (signal.aborted || !piece.text) return;
      const { changes, sources, end } = insertion(view.state, { from: to, to }, waiting.splice(0), true);
      const transaction = view.state.update({
        changes,
        selection: { anchor: end },
        effects: addMarks.of([...draftedMarks({ from: to, to: end }), ...sources]),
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

    const reason = await assistant.draft(view.state.sliceDoc(0, from), extent, signal, insert).then(
      (stop) => REASONS[stop] ?? "",
      (error: unknown) => `The draft failed. ${messageOf(error)}`,
    );
    if (signal.aborted) return;
    this.stop(reason);
    if (to === from) return;
    const { sources } = insertion(view.state, { from: to, to }, waiting, true);
    view.dispatch({ effects: addMarks.of(sources), annotations: Transaction.addToHistory.of(false) });
    const selection = selectionIn(view.state, { from, to });
    view.dispatch({ selection, annotations: isolateHistory.of("full"), scrollIntoView: true });
  }

  /** Any edit before the answer ends it, so that it changes only the text that it read. */
  async update(view: EditorView, assistant: Assistant): Promise<void> {
    if (this.#request) return;
    const signal = this.#begin(UPDATE);
    const span = toUpdate(view.state);
    try {
      const pieces = await assistant.update(view.state.doc.toString(), signal);
      if (signal.aborted) return;
      const edit = updating(view.state, span, pieces);
      const part = span.to - span.from === view.state.doc.length ? "the note" : "that part of the note";
      this.stop(`The chart changes nothing in ${part}.`);
      if (!edit) return;
      const transaction = view.state.update(edit);
      if (transaction.docChanged) view.dispatch(transaction);
      this.reason.value = transaction.docChanged ? "Brought up to date." : `${NOT_UPDATED} The note is full.`;
    } catch (error) {
      if (!signal.aborted) this.stop(`${NOT_UPDATED} ${messageOf(error)}`);
    }
  }

  stop(reason = this.job.value?.stopped ?? ""): void {
    if (!this.#request) return;
    this.#request.abort();
    this.#request = undefined;
    this.reason.value = reason;
    this.job.value = undefined;
  }

  #begin(job: typeof DRAFT): AbortSignal {
    this.reason.value = "";
    this.job.value = job;
    return (this.#request = new AbortController()).signal;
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
