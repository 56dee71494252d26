import type { Extension, StateEffect } from "@codemirror/state";
import { ViewPlugin } from "@codemirror/view";
import type { CodePoints } from "../api";
import { toEditor, type InEditor } from "./spans";

const PAUSE_MS = 700;
const RETRY_MS = 4000;

/**
 * Has the whole note read once typing pauses. An edit hangs up, so an answer is always for the present text.
 * `show` gets null when there was no answer.
 */
export function readAfterPause<T extends CodePoints>(
  read: (text: string, signal: AbortSignal) => Promise<T[]>,
  show: (spans: InEditor<T>[] | null) => StateEffect<unknown>,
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
      const spans = text.trim() ? await read(text, signal).catch(() => null) : [];
      if (signal.aborted) return;
      view.dispatch({ effects: show(spans && toEditor(text, spans)) });
      if (!spans) readIn(RETRY_MS);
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
