import {
  history,
  historyField,
  historyKeymap,
  insertNewline,
  isolateHistory,
  standardKeymap,
} from "@codemirror/commands";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, placeholder, type ViewUpdate } from "@codemirror/view";
import { signal, type Signal } from "@preact/signals";
import type { ChartRow, Extent, Omission, Piece } from "../api";
import type { Assistant } from "../assistant";
import { NOTE_CHARACTERS, type EditedNote } from "../edited-note";
import { evidence, NO_ROWS } from "../evidence";
import { askAgain } from "./after-pause";
import { blanks, blanksIn } from "./blanks";
import { check, checking, forgetCheck, needFreshChart, type Check, type Finding } from "./check";
import { dotPhrases } from "./dot-phrases";
import { Drafting } from "./drafting";
import { goToFinding, openFindings, underlines } from "./findings";
import { hover } from "./hover";
import {
  acceptDrafted,
  addMarks,
  discardDrafted,
  insertion,
  marks,
  marksFrom,
  revisions,
  unaccepted,
} from "./marks";
import { dismissOmission, insertOmission, omissionKeys, openOmissions } from "./omissions";
import { pastedText } from "./pasted-text";
import { pasting } from "./pasting";
import { popup, popups } from "./popup";
import { showRevisions, stepToRevision } from "./revisions";
import { toEditor, toServer } from "./spans";
import { suggestions, tabStays } from "./suggestion";
import { surpriseView } from "./surprise";
import { pasted } from "./updating";

/** What still needs the clinician's attention. */
export interface Outstanding {
  check: Check["progress"];
  /** Why the check failed. */
  failure: string;
  findings: (Finding & { quote: string })[];
  omissions: Omission[];
  blanks: number;
  /** Unaccepted changes count as such, as do an unconfirmed examination and the site's usual wording. */
  hasDraftedText: boolean;
  hasUnconfirmedText: boolean;
  changes: number;
  /** Whether the last edit was a large paste. */
  hasPasted: boolean;
}

/** As each note's last editor left it. */
const leftAs = new WeakMap<EditedNote, EditorState>();

/** The text area of one note. It resumes the cursor and the undo history of the last one. */
export class NoteEditor {
  readonly outstanding: Signal<Outstanding>;
  readonly showsSurprise = signal(false);
  readonly drafting = new Drafting();
  readonly #view: EditorView;
  readonly #edited: EditedNote;
  readonly #notify: (notice: string) => void;
  readonly #help = new Compartment();
  readonly #surprise = new Compartment();
  #assistant: Assistant | undefined;
  #pointedAt = NO_ROWS;

  /** `notify` gets a message when an edit is refused, and an empty one at the next edit. */
  constructor(parent: HTMLElement, edited: EditedNote, notify: (notice: string) => void) {
    this.#notify = notify;
    this.#edited = edited;
    const last = leftAs.get(edited);
    this.#view = new EditorView({
      parent,
      doc: edited.text,
      extensions: [
        history(),
        last ? historyField.init(() => last.field(historyField)) : [],
        // Before the suggestions, whose Tab it takes while a card is open.
        popups,
        keymap.of([
          { key: "Enter", run: insertNewline, shift: insertNewline },
          // Habit presses this, and the browser's own "Save page" would write the chart to a file.
          { key: "Mod-s", run: () => (edited.save(), true) },
          {
            key: "Mod-Enter",
            run: () => (this.draft("note"), true),
            shift: () => (this.draft("section"), true),
          },
          { key: "Mod-d", run: () => (this.bringUpToDate(), true) },
          { key: "Alt-Enter", run: acceptDrafted },
          { key: "Escape", run: () => (this.drafting.stop(), false) },
          ...standardKeymap,
          ...historyKeymap,
        ]),
        tabStays,
        pasting(notify),
        placeholder("Start typing. Suggestions from the chart appear in grey."),
        EditorState.readOnly.of(edited.signedAt !== null),
        // Not every command heeds the line above.
        EditorState.changeFilter.of(({ startState }) => !startState.readOnly),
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
        lengthLimit(notify),
        marksFrom(toEditor(edited.text.replaceAll("\r\n", "\n"), edited.marks)),
        check,
        blanks,
        showRevisions,
        hover,
        this.drafting.extension,
        EditorView.updateListener.of((update) => this.#report(update)),
        this.#help.of([]),
        this.#surprise.of([]),
      ],
    });
    this.outstanding = signal(outstandingIn(this.#view.state));
    const isSigned = edited.signedAt !== null;
    this.#view.dispatch({
      selection: last?.selection ?? { anchor: isSigned ? 0 : this.#view.state.doc.length },
      scrollIntoView: true,
    });
    // After a dialog that is closing has given up the focus.
    queueMicrotask(() => this.#view.focus());
  }

  /** Replies from an earlier assistant are dropped. */
  getHelpFrom(assistant: Assistant): void {
    this.#assistant = assistant;
    this.drafting.stop();
    const complete = async (before: string, after: string) => {
      const text = await assistant.complete(before, after);
      return this.#view.state.field(popup) ? "" : text;
    };
    const help = [
      suggestions(complete),
      checking(assistant),
      underlines,
      omissionKeys,
      dotPhrases(assistant, this.#notify),
    ];
    this.#view.dispatch({ effects: [this.#help.reconfigure(help), forgetCheck] });
    this.showSurprise(this.showsSurprise.value);
  }

  /** Checks again, and drops a suggestion that came from the chart as it was. */
  chartChanged(): void {
    if (this.#assistant) this.#view.dispatch({ effects: askAgain.of(null) });
  }

  /** Has the chart read again and the note checked against it. It keeps trying until the function it gives is called. */
  checkAfresh(): () => void {
    this.#view.dispatch({ effects: [needFreshChart.of(true), askAgain.of(null)] });
    return () => this.#view.dispatch({ effects: needFreshChart.of(false) });
  }

  /** Enters what was typed while this note was loading. */
  takeKeys(typed: string): void {
    const text = pastedText(typed);
    const { state } = this.#view;
    this.#view.focus();
    if (!text) return;
    if (state.readOnly) {
      this.#notify("What you typed was not added: a signed note cannot be changed.");
      return;
    }
    // The clinician could not see what is selected, so it is not replaced.
    const [from, insert] = [state.selection.main.to, state.toText(text)];
    this.#view.dispatch({
      changes: { from, insert },
      selection: { anchor: from + insert.length },
      userEvent: "input.type",
      scrollIntoView: true,
    });
  }

  showSurprise(isOn: boolean): void {
    this.showsSurprise.value = isOn;
    const extension = isOn && this.#assistant ? surpriseView(this.#assistant) : [];
    this.#view.dispatch({ effects: this.#surprise.reconfigure(extension) });
  }

  draft(extent: Extent): void {
    this.#view.focus();
    if (this.#assistant) void this.drafting.run(this.#view, this.#assistant, extent);
  }

  bringUpToDate(): void {
    this.#view.focus();
    if (this.#assistant) void this.drafting.update(this.#view, this.#assistant);
  }

  goToNextChange(): void {
    this.#view.focus();
    stepToRevision(this.#view, 1);
  }

  /** Ends a draft that is being written, and accepts or discards all drafted text. */
  settleDraft(choice: "accept" | "discard"): void {
    this.drafting.stop();
    this.#view.focus();
    (choice === "accept" ? acceptDrafted : discardDrafted)(this.#view);
    this.drafting.reason.value = "";
  }

  goTo(finding: Finding): void {
    this.#view.focus();
    goToFinding(this.#view, finding);
  }

  settleOmission(omission: Omission, choice: "insert" | "dismiss"): void {
    this.#view.focus();
    (choice === "insert" ? insertOmission : dismissOmission)(this.#view, omission);
  }

  /** Puts a row of the chart at the cursor, or in place of the selection, and apart from the words around it. */
  insert(piece: Piece): void {
    const { state } = this.#view;
    if (state.readOnly) {
      this.#notify("Nothing was inserted: a signed note cannot be changed.");
      return;
    }
    const { from, to } = state.selection.main;
    const space = (isNeeded: boolean): Piece => ({ text: isNeeded ? " " : "", origin: "structure" });
    const before = space(/[^\s([]/.test(state.sliceDoc(Math.max(0, from - 1), from)));
    const after = space(/[\p{L}\p{N}]/u.test(state.sliceDoc(to, to + 1)));
    const { changes, sources, end } = insertion(state, { from, to }, [before, piece, after]);
    this.focusInSight();
    this.#view.dispatch({
      changes,
      selection: { anchor: end },
      effects: [addMarks.of(sources), EditorView.announce.of(`Inserted: ${piece.text}`)],
      annotations: isolateHistory.of("full"),
      scrollIntoView: true,
    });
  }

  /** In a narrow window the note may be off the screen. */
  focusInSight(): void {
    this.#view.focus();
    this.#view.dom.scrollIntoView({ block: "nearest" });
  }

  /** Marks these rows on the chart, while no finding's card is open. */
  pointAt(rows: readonly ChartRow[]): void {
    this.#pointedAt = rows;
    this.#showEvidence();
  }

  focus(): void {
    this.#view.focus();
  }

  destroy(): void {
    this.drafting.stop();
    leftAs.set(this.#edited, this.#view.state);
    this.#view.destroy();
    evidence.value = NO_ROWS;
  }

  #showEvidence(): void {
    evidence.value = this.#view.state.field(popup)?.evidence ?? this.#pointedAt;
  }

  #report({ startState, state, docChanged }: ViewUpdate): void {
    this.#showEvidence();
    const isEdited = docChanged || state.field(marks) !== startState.field(marks);
    if (isEdited) {
      const text = state.doc.toString();
      this.#edited.setText(text, toServer(text, state.field(marks)));
      this.#notify("");
    }
    if (isEdited || state.field(check) !== startState.field(check))
      this.outstanding.value = outstandingIn(state);
  }
}

function outstandingIn(state: EditorState): Outstanding {
  return {
    check: state.field(check).progress,
    failure: state.field(check).failure ?? "",
    findings: openFindings(state).map((finding) => ({
      ...finding,
      quote: state.sliceDoc(finding.from, finding.to),
    })),
    omissions: openOmissions(state),
    blanks: blanksIn(state).length,
    hasDraftedText: unaccepted(state).length > 0,
    hasUnconfirmedText: state.field(marks).some(({ kind }) => kind === "unconfirmed"),
    changes: revisions(state).length,
    hasPasted: state.field(pasted) !== undefined,
  };
}

function lengthLimit(notify: (notice: string) => void): Extension {
  return EditorState.transactionFilter.of((transaction) => {
    const { length } = transaction.newDoc;
    if (length <= Math.max(NOTE_CHARACTERS, transaction.startState.doc.length)) return transaction;
    notify(`Nothing was added: a note holds at most ${NOTE_CHARACTERS.toLocaleString("en")} characters.`);
    return [];
  });
}
