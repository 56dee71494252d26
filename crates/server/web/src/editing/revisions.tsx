// Each change against the old text: the struck wording beside the new, and the card that explains and restores it.

import { isolateHistory } from "@codemirror/commands";
import { StateEffect, StateField, type EditorState, type Extension } from "@codemirror/state";
import { Decoration, EditorView, keymap, WidgetType } from "@codemirror/view";
import { MOD } from "../format";
import { selectionIn } from "./blanks";
import { addMarks, draftedMarks, dropMarks, marks, revisions, type Mark } from "./marks";
import { showPopup } from "./popup";

export const STEP_KEY = "F7";
export const RESTORE_KEY = `${MOD} O`;
/** Longer wording is cut short in the text, and whole on its card. */
const MOST_STRUCK_CHARACTERS = 80;

const visit = StateEffect.define<Mark>();

/** The change last stepped to. The cursor cannot tell, since several may share one place. */
const visited = StateField.define<Mark | undefined>({
  create: () => undefined,
  update(mark, { effects, docChanged, selection, state }) {
    for (const effect of effects) if (effect.is(visit)) return effect.value;
    return mark && !docChanged && !selection && state.field(marks).includes(mark) ? mark : undefined;
  },
});

export const showRevisions: Extension = [
  visited,
  EditorView.decorations.compute([marks, visited], (state) => {
    const current = state.field(visited);
    const struck = revisions(state).flatMap((mark) =>
      mark.was?.trim()
        ? Decoration.widget({ widget: new Struck(mark.was, mark === current), side: -1 }).range(mark.from)
        : [],
    );
    const ring =
      current && current.from < current.to
        ? [Decoration.mark({ class: "visited" }).range(current.from, current.to)]
        : [];
    return Decoration.set([...struck, ...ring], true);
  }),
  EditorView.contentAttributes.compute([marks], (state): Record<string, string> =>
    revisions(state).length > 0 ? { "data-has-changes": "" } : {},
  ),
  EditorView.domEventObservers({
    click({ target }, view) {
      const struck = target instanceof HTMLElement && target.closest<HTMLElement>(".struck");
      if (!struck) return;
      const place = view.posAtDOM(struck);
      const mark = revisions(view.state).find(
        ({ from, was }) => from === place && shortened(was ?? "") === struck.dataset.was,
      );
      if (mark) goTo(view, mark);
    },
  }),
  keymap.of([
    { key: STEP_KEY, run: (view) => stepToRevision(view, 1), shift: (view) => stepToRevision(view, -1) },
    { key: "Mod-o", run: restoreAtCursor },
  ]),
];

/** Goes round the note's end. */
export function stepToRevision(view: EditorView, step: -1 | 1): boolean {
  const [all, current, cursor] = [
    revisions(view.state),
    view.state.field(visited),
    view.state.selection.main,
  ];
  const fromCursor =
    step > 0
      ? (all.find(({ from }) => from >= cursor.from) ?? all[0])
      : (all.findLast(({ to }) => to <= cursor.to) ?? all.at(-1));
  const next = current ? all.at((all.indexOf(current) + step) % all.length) : fromCursor;
  if (next) goTo(view, next);
  else view.dispatch({ effects: EditorView.announce.of("There are no changes.") });
  return true;
}

export function AboutRevision({ mark: { was, reason, label }, title }: { mark: Mark; title: string }) {
  return (
    <>
      <p class="label">{title}</p>
      <p>{reason}</p>
      {label && <p class="source">{label}</p>}
      {was?.trim() && (
        <p class="was">
          <span class="muted">Was:</span> {was.trim()}
        </p>
      )}
    </>
  );
}

function goTo(view: EditorView, mark: Mark): void {
  const all = revisions(view.state);
  const title = `Change ${String(all.indexOf(mark) + 1)} of ${String(all.length)}`;
  const action = mark.was ? "Restore the old wording" : "Remove this addition";
  const card = showPopup.of({
    position: mark.to,
    label: "This change",
    header: (
      <div class="about">
        <AboutRevision mark={mark} title={title} />
      </div>
    ),
    choices: [
      {
        content: (
          <span>
            {action} <span class="muted">({RESTORE_KEY})</span>
          </span>
        ),
        spoken: action,
        isDeliberate: true,
        take: () => restore(view, mark),
      },
    ],
    active: -1,
    takesEnter: false,
    holds: (state) => state.field(marks).includes(mark),
  });
  view.dispatch({
    selection: selectionIn(view.state, mark),
    effects: [
      visit.of(mark),
      card,
      EditorView.announce.of(`${title}. ${spoken(view.state, mark)}`),
      // With room for the card below it.
      EditorView.scrollIntoView(mark.to, { yMargin: 120 }),
    ],
  });
}

function spoken(state: EditorState, { from, to, was, reason, label }: Mark): string {
  const now = state.sliceDoc(from, to);
  return [was && `Was: ${was}.`, now ? `Now: ${now}.` : "Struck.", reason, label && `Chart: ${label}.`]
    .filter(Boolean)
    .join(" ");
}

function restoreAtCursor(view: EditorView): boolean {
  const cursor = view.state.selection.main;
  const mark =
    view.state.field(visited) ??
    revisions(view.state).find(({ from, to }) => from <= cursor.from && cursor.to <= to);
  if (mark) restore(view, mark);
  else
    view.dispatch({
      effects: EditorView.announce.of(`No change is at the cursor. ${STEP_KEY} goes to the next.`),
    });
  return true;
}

function restore(view: EditorView, mark: Mark): void {
  const insert = view.state.toText(mark.was ?? "");
  const span = { from: mark.from, to: mark.from + insert.length };
  // In a draft, the old wording is as unaccepted as the rest, and goes with it if it is discarded.
  const restored = draftedMarks(span).flatMap((drafted): Mark[] =>
    mark.kind === "revised"
      ? [drafted, { ...span, kind: "carried", label: `You restored this. ${mark.reason ?? ""}` }]
      : [],
  );
  view.dispatch({
    changes: { from: mark.from, to: mark.to, insert },
    selection: { anchor: span.to },
    effects: [
      dropMarks.of([mark]),
      addMarks.of(restored),
      EditorView.announce.of("Restored the old wording."),
    ],
    annotations: isolateHistory.of("full"),
    scrollIntoView: true,
  });
}

function shortened(was: string): string {
  if (was.length <= MOST_STRUCK_CHARACTERS) return was;
  return `${was.slice(0, MOST_STRUCK_CHARACTERS).toWellFormed()}…${was.endsWith("\n") ? "\n" : ""}`;
}

/** The style sheet draws its words, so that no selection, search or dictation tool takes them for the note's. */
class Struck extends WidgetType {
  readonly text: string;
  readonly isVisited: boolean;

  constructor(was: string, isVisited: boolean) {
    super();
    this.text = shortened(was);
    this.isVisited = isVisited;
  }

  override get lineBreaks(): number {
    return this.text.split("\n").length - 1;
  }

  override eq(other: Struck): boolean {
    return other.text === this.text && other.isVisited === this.isVisited;
  }

  override toDOM(): HTMLElement {
    const element = document.createElement("span");
    element.className = this.isVisited ? "struck visited" : "struck";
    element.ariaHidden = "true";
    element.dataset.was = this.text;
    return element;
  }

  override ignoreEvent(): boolean {
    return false;
  }
}
