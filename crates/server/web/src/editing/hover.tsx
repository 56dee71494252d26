// What is known of the word under the pointer or at the cursor: its source, and what the model expected.

import type { Extension } from "@codemirror/state";
import {
  activateHover,
  closeHoverTooltips,
  EditorView,
  hoverTooltip,
  keymap,
  type Tooltip,
} from "@codemirror/view";
import { render } from "preact";
import type { WordSurprise } from "../api";
import { marks, revisions, type Mark } from "./marks";
import { popup } from "./popup";
import { AboutRevision } from "./revisions";
import { spanAt } from "./spans";
import { surprises } from "./surprise";

const SOURCES: Partial<Record<Mark["kind"], string>> = {
  chart: "From the chart",
  carried: "Carried over: is it still true?",
  unconfirmed: "An earlier examination, unconfirmed: is it what you found today?",
  usual: "The site's usual wording: is it true of this patient?",
};

const percent = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 });

export const hover: Extension = [
  hoverTooltip(describe, { hideOnChange: true, hideOn: ({ state }) => state.field(popup) !== null }),
  keymap.of([{ key: "Mod-i", run: describeCursor }]),
  EditorView.domEventObservers({
    keydown(event, view) {
      if (event.key === "Escape") view.dispatch({ effects: closeHoverTooltips });
    },
  }),
];

function describeCursor(view: EditorView): boolean {
  const { head } = view.state.selection.main;
  activateHover(view, head, describe(view, head, 1) ? 1 : -1, { until: ({ selection }) => !!selection });
  const words = view.dom.querySelector<HTMLElement>(".cm-tooltip .about")?.innerText;
  view.dispatch({ effects: EditorView.announce.of(words ?? "Nothing is known of this word.") });
  return true;
}

function describe({ state }: EditorView, position: number, side: -1 | 1): Tooltip | null {
  const sourced = state.field(marks).filter(({ kind }) => kind in SOURCES);
  const source = spanAt([...revisions(state), ...sourced], position, side);
  const word = spanAt(state.field(surprises, false) ?? [], position, side);
  const span = word ?? source;
  if (!span || state.field(popup)) return null;
  const dom = document.createElement("div");
  dom.className = "about";
  render([source && <Source {...source} />, word && <Predictions {...word} />], dom);
  // Carried text may run over many lines, and the card belongs at the pointer.
  const { from, to } =
    span === source && source.kind !== "chart"
      ? (state.wordAt(position) ?? { from: position, to: position })
      : span;
  return { pos: from, end: to, above: true, create: () => ({ dom, offset: { x: -12, y: 4 } }) };
}

function Source(mark: Mark) {
  const title = SOURCES[mark.kind];
  if (!title) return <AboutRevision mark={mark} title={mark.was ? "Changed" : "Added"} />;
  return (
    <>
      <p class="label">{title}</p>
      {mark.label && <p>{mark.label}</p>}
    </>
  );
}

function Predictions({ nats, predictions }: Pick<WordSurprise, "nats" | "predictions">) {
  const chance = Math.exp(-nats);
  return (
    <>
      <p class="label">The model expected</p>
      <ol class="predictions">
        {predictions.map(({ text, probability }) => (
          <li>
            <span>{text.replaceAll("\n", "↵").trim() || "␣"}</span>
            <span class="bar" style={{ width: `${String(100 * probability)}%` }} />
            <span class="muted">{percent.format(probability)}</span>
          </li>
        ))}
      </ol>
      <p class="muted">This word: {chance < 0.0001 ? "under 0.01%" : percent.format(chance)}</p>
    </>
  );
}
