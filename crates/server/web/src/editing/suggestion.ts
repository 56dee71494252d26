// Grey text after the cursor: when to ask for it, when to keep it, and the keys that take it.

import { isolateHistory } from "@codemirror/commands";
import {
  Prec,
  StateEffect,
  StateField,
  type EditorState,
  type Extension,
  type Transaction,
} from "@codemirror/state";
import { Decoration, EditorView, keymap, ViewPlugin, WidgetType, type ViewUpdate } from "@codemirror/view";
import { askAgain } from "./after-pause";

type Complete = (before: string, after: string) => Promise<string>;

/** A word or a run of punctuation. "4.1" and "120/80" are one word: half of a value is a wrong value. */
const FIRST_WORD =
  /\s*(?:(?:[\p{L}\p{M}\p{N}_]|(?<=\d)[.,:/–-](?=\d)|['’](?=\p{L}))+|[^\p{L}\p{M}\p{N}_\s]+)?/uy;

/** Nobody reacts faster: a key that comes sooner after grey text was on its way before it. */
const SEEN_AFTER_MS = 120;

/** Tab is pressed by habit, and the words that follow it belong in the note. */
export const tabStays = Prec.lowest(
  keymap.of([
    {
      key: "Tab",
      run(view) {
        if (view.state.readOnly) return false;
        view.dispatch({
          effects: EditorView.announce.of("No suggestion. Escape and then Tab leaves the note."),
        });
        return true;
      },
    },
  ]),
);

export function suggestions(complete: Complete): Extension {
  return [
    shown,
    seen,
    EditorView.contentAttributes.compute([shown, seen], (state): Record<string, string> =>
      state.field(seen) === state.field(shown) ? {} : { "data-unseen": "" },
    ),
    ViewPlugin.define((view) => new Asker(view, complete), {
      eventObservers: {
        compositionstart() {
          this.withdraw();
        },
        compositionend() {
          // The editor may read the composed text before this event or after it.
          setTimeout(() => this.askUnlessAsked());
        },
        blur() {
          this.withdraw();
        },
        keydown(event) {
          // Also silences a reply that is still on its way.
          if (event.key === "Escape") this.withdraw();
        },
      },
    }),
    Prec.highest(
      keymap.of([
        { key: "Tab", run: (view) => accept(view, view.state.field(seen)) },
        {
          key: "Ctrl-ArrowRight",
          mac: "Alt-ArrowRight",
          run: (view) => accept(view, oneStep(view.state)),
        },
      ]),
    ),
  ];
}

const show = StateEffect.define<string>();

/** The suggestion at the cursor; empty when there is none. */
const shown = StateField.define<string>({
  create: () => "",
  update(text, transaction) {
    for (const effect of transaction.effects) if (effect.is(show)) return effect.value;
    return leftOf(text, transaction);
  },
  provide: (field) =>
    EditorView.decorations.compute([field, "selection"], (state) => {
      const text = state.field(field);
      if (!text) return Decoration.none;
      const grey = Decoration.widget({ widget: new GreyText(text), side: 1 });
      return Decoration.set(grey.range(state.selection.main.head));
    }),
});

const see = StateEffect.define();

/** The beginning of the suggestion that has been on the screen long enough to be seen. Keys take no more. */
const seen = StateField.define<string>({
  create: () => "",
  update(text, transaction) {
    const whole = transaction.state.field(shown);
    if (transaction.effects.some((effect) => effect.is(see))) return whole;
    const left = leftOf(text, transaction);
    return whole.startsWith(left) ? left : "";
  },
});

/** Asks after every edit, with one request in flight, and drops a reply that the note has outrun. */
class Asker {
  readonly #view: EditorView;
  readonly #complete: Complete;
  #inFlight = false;
  /** Stands for the present text and cursor while a suggestion is wanted for them. */
  #wanted: object | undefined;
  #destroyed = false;
  /** Stands for the last reply that was shown. */
  #showing: object | undefined;

  constructor(view: EditorView, complete: Complete) {
    this.#view = view;
    this.#complete = complete;
  }

  update({ transactions }: ViewUpdate): void {
    for (const transaction of transactions) {
      if (transaction.isUserEvent("input") || transaction.isUserEvent("delete")) this.#ask();
      else if (transaction.docChanged || movesCursor(transaction)) this.#wanted = undefined;
      else if (isOutdated(transaction) && (this.#wanted ?? transaction.startState.field(shown))) this.#ask();
    }
  }

  destroy(): void {
    this.#destroyed = true;
    this.#wanted = undefined;
  }

  askUnlessAsked(): void {
    if (!this.#wanted && this.#view.hasFocus) this.#ask();
  }

  #ask(): void {
    const { compositionStarted, state } = this.#view;
    const canSuggest = !this.#destroyed && !compositionStarted && state.selection.main.empty;
    this.#wanted = canSuggest && state.doc.length > 0 ? {} : undefined;
    if (!this.#inFlight) void this.#askUntilCurrent();
  }

  withdraw(): void {
    this.#wanted = undefined;
    // A blur can arrive in the middle of an update, when dispatching is not allowed.
    queueMicrotask(() => {
      if (this.#view.state.field(shown, false)) this.#view.dispatch({ effects: show.of("") });
    });
  }

  async #askUntilCurrent(): Promise<void> {
    this.#inFlight = true;
    while (this.#wanted) {
      const asked = this.#wanted;
      const { state } = this.#view;
      const cursor = state.selection.main.head;
      const reply = await this.#complete(state.sliceDoc(0, cursor), state.sliceDoc(cursor));
      if (asked !== this.#wanted) continue;
      this.#wanted = undefined;
      if (replaces(reply, this.#view.state)) this.#show(reply);
    }
    this.#inFlight = false;
  }

  #show(reply: string): void {
    const showing = (this.#showing = {});
    this.#view.dispatch({ effects: [show.of(reply), EditorView.announce.of(`Suggestion: ${reply}`)] });
    const markSeen = () => {
      if (showing === this.#showing && !this.#destroyed) this.#view.dispatch({ effects: see.of(null) });
    };
    requestAnimationFrame(() => setTimeout(markSeen, SEEN_AFTER_MS));
  }
}

class GreyText extends WidgetType {
  readonly text: string;

  constructor(text: string) {
    super();
    this.text = text;
  }

  override get lineBreaks(): number {
    return this.text.split("\n").length - 1;
  }

  override eq(other: GreyText): boolean {
    return other.text === this.text;
  }

  override toDOM(): HTMLElement {
    const element = document.createElement("span");
    element.className = "suggestion";
    element.ariaHidden = "true";
    element.textContent = this.text;
    return element;
  }

  override ignoreEvent(): boolean {
    return false;
  }
}

/** Returns false when there is nothing to take, which passes the key on. */
function accept(view: EditorView, text: string): boolean {
  if (!text) return false;
  view.dispatch(view.state.replaceSelection(text), {
    userEvent: "input.complete",
    annotations: isolateHistory.of("full"),
    scrollIntoView: true,
  });
  return true;
}

function leftOf(text: string, transaction: Transaction): string {
  if (transaction.docChanged) return remainder(text, transaction);
  return transaction.reconfigured || movesCursor(transaction) || isOutdated(transaction) ? "" : text;
}

function isOutdated({ effects }: Transaction): boolean {
  return effects.some((effect) => effect.is(askAgain));
}

/** What is left of a suggestion after an edit: nothing, unless the edit typed its beginning. */
function remainder(text: string, transaction: Transaction): string {
  if (!transaction.isUserEvent("input") || transaction.isUserEvent("input.type.compose")) return "";
  const { startState, newDoc, newSelection } = transaction;
  const cursor = startState.selection.main.head;
  const typed = text.slice(0, Math.max(0, newDoc.length - startState.doc.length));
  const typedThrough =
    typed !== "" &&
    newSelection.main.empty &&
    newSelection.main.head === cursor + typed.length &&
    newDoc.eq(startState.doc.replace(cursor, cursor, startState.toText(typed)));
  return typedThrough ? text.slice(typed.length) : "";
}

/** Text that the clinician is typing through stays put, unless the reply disagrees or goes further. */
function replaces(reply: string, state: EditorState): boolean {
  const current = state.field(shown);
  if (reply === "" || reply === current) return false;
  return reply.startsWith(current) || firstWord(reply, state) !== firstWord(current, state);
}

/** The suggestion's first word, with its space if it would otherwise run into the text after the cursor. */
function oneStep(state: EditorState): string {
  const [text, { head }] = [state.field(seen), state.selection.main];
  const next = state.sliceDoc(head, head + 2);
  const needsSpace = /^[\p{L}\p{N}]/u.test(next) || (/^\S/.test(next) && /\s$/.test(text));
  return needsSpace ? (/^\s*\S*\s*/.exec(text)?.[0] ?? "") : firstWord(text, state);
}

/** Reads on from the character before the cursor, since ".1" after "4" is the rest of a value. */
function firstWord(text: string, state: EditorState): string {
  const { head } = state.selection.main;
  const last = state.sliceDoc(Math.max(0, head - 1), head);
  FIRST_WORD.lastIndex = last.length;
  return FIRST_WORD.exec(last + text)?.[0] ?? "";
}

function movesCursor(transaction: Transaction): boolean {
  return !transaction.newSelection.eq(transaction.startState.selection);
}
