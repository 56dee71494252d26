// What the pane's sections are built from.

import type { ComponentChildren } from "preact";
import type { ChartRow, Measurement, Piece } from "../api";
import type { Item, RowName } from "./items";

export function section(
  title: string,
  count: number | string,
  children: Item[],
  more?: Partial<Item> & { aside?: string },
): Item {
  const draw = () => (
    <>
      <span class="label">{title}</span> <span class="count">{count}</span>{" "}
      {more?.aside && <span class="aside">{more.aside}</span>}
    </>
  );
  return {
    id: title,
    class: "heading",
    draw,
    words: title,
    children,
    isSection: true,
    startsOpen: true,
    ...more,
  };
}

/** A section within a section. */
export function group(
  title: string,
  children: Item[],
  { startsOpen = true, count = children.length } = {},
): Item[] {
  const draw = () => (
    <>
      {title} <span class="count">{count}</span>
    </>
  );
  return children.length > 0
    ? [section(title, count, children, { class: "subheading", draw, startsOpen })]
    : [];
}

/** One row of the chart. `text` is what it puts in the note. */
export function listed(row: RowName, text: string, content: ComponentChildren, words = text): Item {
  const id = `${row.section} ${text}`;
  return { id, class: "row", draw: () => content, words, rows: [row], piece: fromChart(text, row) };
}

export function fromChart(text: string, { section, index }: Pick<ChartRow, "section" | "index">): Piece {
  return { text, origin: "chart", source: { section, index, text } };
}

export function remark(id: string, text: string): Item {
  return { id, class: "row remark", draw: () => text, words: "" };
}

/** Says what the window has cut, and fetches it. */
export function offer(id: string, text: string, label: string, action: () => void): Item {
  const draw = () => (
    <>
      {text} <strong>{label}</strong>
    </>
  );
  return { id: `more ${id}`, class: "row remark offer", draw, words: "", action };
}

export function Pair({ name, children }: { name: ComponentChildren; children: ComponentChildren }) {
  return (
    <div class="pair">
      <span>{name}</span> <span class="muted">{children}</span>
    </div>
  );
}

/** A box and no sign: next to a number, "!" reads as a digit. */
export function Value({ value, abnormal }: Pick<Measurement, "value" | "abnormal">) {
  return abnormal ? (
    <mark title="Flagged abnormal">
      {value}
      <span class="spoken"> abnormal</span>
    </mark>
  ) : (
    <span>{value}</span>
  );
}

export function words(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}

const month = new Intl.DateTimeFormat("en", { month: "long", timeZone: "UTC" });

/** In a note, a fact of another day needs its date, in a form that the check reads. */
export function dated(text: string, time: string | null | undefined, at: string): string {
  if (!time || time.slice(0, 10) === at.slice(0, 10)) return text;
  const day = new Date(time.slice(0, 10));
  return words(text, "on", String(day.getUTCDate()), month.format(day), time.slice(0, 4));
}
