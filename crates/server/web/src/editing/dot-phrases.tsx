// The menu that a dot opens at the start of a word.

import { isolateHistory } from "@codemirror/commands";
import type { EditorState, Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { signal } from "@preact/signals";
import { api, messageOf, type Phrase } from "../api";
import type { Assistant } from "../assistant";
import { selectionIn } from "./blanks";
import { addMarks, insertion } from "./marks";
import { showPopup } from "./popup";
import { intact, type Span } from "./spans";

const TYPED_NAME = /(?<=^|\s)\.(?:[a-z][a-z\d-]*)?$/i;
const BUILT_IN: Record<string, string> = {
  allergies: "Allergies",
  labs: "The last day's lab results",
  lastnote: "The last note, marked as carried over",
  meds: "Current medications",
  problems: "The problem list",
  vitals: "The last day's vital signs",
};

export const phrases = signal<readonly Phrase[]>([]);

export async function loadPhrases(): Promise<void> {
  phrases.value = (await api.phrases()).phrases;
}

export function dotPhrases(assistant: Assistant, notify: (notice: string) => void): Extension {
  /** The typed names whose text is on its way. Typing may go on meanwhile. */
  const awaited = new Map<object, Span | undefined>();

  async function expand(view: EditorView, typed: Span, { template }: Phrase) {
    const request = {};
    awaited.set(request, typed);
    view.dispatch({ effects: showPopup.of(null) });
    // Within a line, the space before the dot goes along, so that a list runs on and takes no bullets.
    const lead = view.state.sliceDoc(
      Math.max(view.state.doc.lineAt(typed.from).from, typed.from - 1),
      typed.from,
    );
    const pieces = await assistant.expand(lead + template).catch((error: unknown) => {
      notify(`The phrase was not inserted. ${messageOf(error)}`);
    });
    const name = awaited.get(request);
    awaited.delete(request);
    if (!pieces?.[0] || !name) return;
    pieces[0].text = pieces[0].text.slice(lead.length);
    const { changes, sources, end } = insertion(view.state, name, pieces);
    const isStillThere = view.state.selection.main.head === name.to;
    const after = view.state.update({ changes, filter: false }).state;
    view.dispatch({
      changes,
      ...(isStillThere && {
        selection: selectionIn(after, { from: name.from, to: end }),
        scrollIntoView: true,
      }),
      effects: addMarks.of(sources),
      annotations: isolateHistory.of("full"),
    });
  }

  return EditorView.updateListener.of(({ view, state, changes, transactions }) => {
    for (const [request, span] of awaited) awaited.set(request, span && intact(span, changes));
    const isTyped = transactions.some((edit) => edit.isUserEvent("input.type") || edit.isUserEvent("delete"));
    const typed = isTyped && typedName(state);
    if (!typed) return;
    const start = state.sliceDoc(typed.from + 1, typed.to).toLowerCase();
    const choices = phrases.value
      .filter(({ name }) => name.startsWith(start))
      .map((phrase) => ({
        content: (
          <>
            <strong>.{phrase.name}</strong>
            <span class="muted preview">{phrase.built_in ? BUILT_IN[phrase.name] : phrase.template}</span>
          </>
        ),
        spoken: `.${phrase.name}`,
        take: () => void expand(view, typed, phrase),
      }));
    if (!choices[0]) return;
    // A bare dot may be a full stop after a stray space, and then Enter is meant as a new line.
    const menu = {
      position: typed.from,
      label: "Dot phrases",
      choices,
      active: start ? 0 : -1,
      takesEnter: true,
    };
    view.dispatch({
      effects: [showPopup.of(menu), EditorView.announce.of(`Dot phrases: ${choices[0].spoken}`)],
    });
  });
}

function typedName(state: EditorState): Span | undefined {
  const { empty, head } = state.selection.main;
  const name = TYPED_NAME.exec(state.sliceDoc(state.doc.lineAt(head).from, head))?.[0];
  const endsWord = !/[\p{L}\p{N}]/u.test(state.sliceDoc(head, head + 1));
  return empty && name && endsWord ? { from: head - name.length, to: head } : undefined;
}
