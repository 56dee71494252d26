// A card at the text with a list of choices. The focus stays in the note, which passes the keys on.

import { Prec, StateEffect, StateField, type EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, showTooltip, type TooltipView } from "@codemirror/view";
import { render, type ComponentChildren } from "preact";
import type { ChartRow } from "../api";

export interface Choice {
  content: ComponentChildren;
  spoken: string;
  /** Tab, which is pressed by habit, never takes it: only a click does, or Enter after an arrow key. */
  isDeliberate?: boolean;
  take: () => void;
}

export interface Popup {
  position: number;
  label: string;
  header?: ComponentChildren;
  choices: Choice[];
  /** The highlighted choice; -1 for none. */
  active: number;
  /** Whether Enter takes the choice, as Tab does. */
  takesEnter: boolean;
  evidence?: readonly ChartRow[];
  /** The card closes once this is false, and at any edit or move of the cursor. */
  holds?: (state: EditorState) => boolean;
}

export const showPopup = StateEffect.define<Popup | null>();

export const popup = StateField.define<Popup | null>({
  create: () => null,
  update(shown, transaction) {
    for (const effect of transaction.effects) if (effect.is(showPopup)) return effect.value;
    const isOver = transaction.docChanged || transaction.selection !== undefined;
    return isOver || shown?.holds?.(transaction.state) === false ? null : shown;
  },
  provide: (field) => showTooltip.from(field, (shown) => shown && { pos: shown.position, create }),
});

export const popups: Extension = [
  popup,
  EditorView.focusChangeEffect.of((_state, isFocused) => (isFocused ? null : showPopup.of(null))),
  Prec.highest(
    keymap.of([
      { key: "ArrowDown", run: whenShown((view, shown) => move(view, shown, shown.active + 1)) },
      { key: "ArrowUp", run: whenShown((view, shown) => move(view, shown, Math.max(shown.active, 0) - 1)) },
      { key: "Tab", run: whenShown(takeByTab) },
      { key: "Enter", run: whenShown((_view, shown) => shown.takesEnter && take(shown)) },
      { key: "Escape", run: whenShown((view) => (view.dispatch({ effects: showPopup.of(null) }), true)) },
    ]),
  ),
];

function whenShown(command: (view: EditorView, shown: Popup) => boolean) {
  return (view: EditorView) => {
    const shown = view.state.field(popup);
    return shown !== null && command(view, shown);
  };
}

function move(view: EditorView, shown: Popup, index: number): boolean {
  const active = (index + shown.choices.length) % shown.choices.length;
  const spoken = EditorView.announce.of(shown.choices[active]?.spoken ?? "");
  view.dispatch({ effects: [showPopup.of({ ...shown, active, takesEnter: true }), spoken] });
  return true;
}

function take({ choices, active }: Popup): boolean {
  choices[active]?.take();
  return active >= 0;
}

/** With nothing highlighted, Tab highlights the first choice. It does neither for a deliberate one. */
function takeByTab(view: EditorView, shown: Popup): boolean {
  if (!shown.choices[Math.max(shown.active, 0)]?.isDeliberate) return take(shown) || move(view, shown, 0);
  view.dispatch({ effects: EditorView.announce.of("Choose with the arrow keys, then press Enter.") });
  return true;
}

function create(view: EditorView): TooltipView {
  const dom = document.createElement("div");
  dom.className = "popup";
  dom.addEventListener("mousedown", (event) => event.preventDefault());
  const draw = () => {
    const shown = view.state.field(popup);
    render(shown && <Card {...shown} />, dom);
    if (dom.isConnected) dom.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  };
  draw();
  return { dom, offset: { x: -12, y: 6 }, update: draw };
}

function Card({ label, header, choices, active }: Popup) {
  return (
    <>
      {header}
      <ul role="listbox" aria-label={label} tabIndex={-1}>
        {choices.map(({ content, isDeliberate, take }, index) => (
          <li role="option" aria-selected={index === active} onClick={take}>
            {content}
            <kbd aria-hidden>{isDeliberate ? "Enter" : "Tab"}</kbd>
          </li>
        ))}
      </ul>
    </>
  );
}
