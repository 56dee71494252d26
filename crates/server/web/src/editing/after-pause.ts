import { StateEffect, type Extension } from "@codemirror/state";
import { ViewPlugin, type EditorView } from "@codemirror/view";

const PAUSE_MS = 700;
const RETRY_MS = 4000;

/** Says that answers so far may be out of date, although the text is the same. */
export const askAgain = StateEffect.define();

/**
 * Has the whole note read once typing pauses. An edit hangs up, so an answer is always for the present text.
 * `show` gets `blank` for a note without text, and null with the error when there was no answer.
 */
export function readAfterPause<T>(
  read: (text: string, signal: AbortSignal, view: EditorView) => Promise<T>,
  blank: T,
  show: (answer: T | null, text: string, error: unknown) => StateEffect<unknown>,
): Extension {
  return ViewPlugin.define((view) => {
    let timer: number | undefined;
    let request: AbortController | undefined;

    function stop() {
      clearTimeout(timer);
      request?.abort();
    }

    function readIn(delay: number) {
      stop();
      timer = window.setTimeout(() => void readNow(), delay);
    }

    async function readNow() {
      const { signal } = (request = new AbortController());
      const text = view.state.doc.toString();
      let error: unknown;
      const answer = text.trim()
        ? await read(text, signal, view).catch((thrown: unknown) => ((error = thrown), null))
        : blank;
      if (signal.aborted) return;
      view.dispatch({ effects: show(answer, text, error) });
      if (!answer) readIn(RETRY_MS);
    }

    readIn(0);
    return {
      update({ docChanged, transactions }) {
        if (docChanged) readIn(PAUSE_MS);
        else if (transactions.some(({ effects }) => effects.some((effect) => effect.is(askAgain)))) readIn(0);
      },
      destroy: stop,
    };
  });
}
