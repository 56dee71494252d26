import type { Extension, StateEffect } from "@codemirror/state";
import { ViewPlugin } from "@codemirror/view";

const PAUSE_MS = 700;
const RETRY_MS = 4000;

/**
 * Has the whole note read once typing pauses. An edit hangs up, so an answer is always for the present text.
 * `show` gets `blank` for a note without text, and null when there was no answer.
 */
export function readAfterPause<T>(
  read: (text: string, signal: AbortSignal) => Promise<T>,
  blank: T,
  show: (answer: T | null, text: string) => StateEffect<unknown>,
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
      const answer = text.trim() ? await read(text, signal).catch(() => null) : blank;
      if (signal.aborted) return;
      view.dispatch({ effects: show(answer, text) });
      if (!answer) readIn(RETRY_MS);
    }

    readIn(0);
    return {
      update({ docChanged }) {
        if (docChanged) readIn(PAUSE_MS);
      },
      destroy: stop,
    };
  });
}
