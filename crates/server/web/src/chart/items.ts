// The chart pane as data: a tree of items, and which of them are on show.

import type { ComponentChildren } from "preact";
import type { ChartRow, Piece } from "../api";

/** A row of the chart. `name` guards against an import that has shifted the rows since the page read them. */
export interface RowName extends Pick<ChartRow, "section" | "index"> {
  name: string;
}

export interface Item {
  /**
   * The same after new rows have come, so that folds and the focus stay.
   * A section's is stored in the browser, so it must say nothing of the patient.
   */
  id: string;
  class: string;
  /** `isMarked` says whether a finding rests on one of the item's rows. */
  draw: (isMarked: (row: RowName) => boolean) => ComponentChildren;
  /** What the filter reads. */
  words: string;
  /** The chart's rows that it shows itself. */
  rows?: RowName[];
  /** What it puts in the note. */
  piece?: Piece;
  /** What Enter and a click do, for an item without children. */
  action?: () => void;
  children?: Item[];
  startsOpen?: boolean;
  /** Its folding is remembered, and the filter shows all that it holds. */
  isSection?: boolean;
}

export interface Shown {
  item: Item;
  parent: Item | undefined;
  level: number;
  position: number;
  siblings: number;
  /** Undefined without children. */
  isOpen: boolean | undefined;
}

/** Numbers the ids of rows that read the same. */
export function withUniqueIds(items: Item[], seen = new Map<string, number>()): Item[] {
  return items.map((item) => {
    const twins = seen.get(item.id) ?? 0;
    seen.set(item.id, twins + 1);
    const id = twins > 0 ? `${item.id}\n${String(twins)}` : item.id;
    return { ...item, id, children: item.children && withUniqueIds(item.children, seen) };
  });
}

export function isAmong(evidence: readonly ChartRow[], { section, index, name }: RowName): boolean {
  return evidence.some((row) => row.section === section && row.index === index && row.text.includes(name));
}

/** The items that must be open for the evidence to show. */
export function holdersOf(items: Item[], row: ChartRow): Item[] | undefined {
  for (const item of items) {
    if (item.rows?.some((own) => isAmong([row], own))) return [];
    const inner = holdersOf(item.children ?? [], row);
    if (inner) return [item, ...inner];
  }
  return undefined;
}

/** The items that have every word of the filter, in themselves or above, and those that hold such items or evidence. */
export function filtered(items: Item[], filter: string, evidence: readonly ChartRow[]): Item[] {
  const keep = (item: Item, wanted: string[], isWhole: boolean): Item[] => {
    const words = isWhole ? plain(item.words).split(/\s+/) : plain(item.words);
    const missing = wanted.filter((word) => !words.includes(word));
    const isFound = missing.length === 0 || item.rows?.some((row) => isAmong(evidence, row));
    if (isFound && (item.rows ?? !item.children)) return [{ ...item, startsOpen: false }];
    const children = item.children?.flatMap((child) => keep(child, missing, isWhole)) ?? [];
    return children.length > 0 ? [{ ...item, children, startsOpen: true }] : [];
  };
  const wanted = plain(filter).split(/\s+/).filter(Boolean);
  if (wanted.length === 0) return items;
  // "K" and "Na" mean a test, not every word that has those letters.
  const isShort = wanted.every((word) => word.length <= 2);
  const named = isShort ? items.flatMap((item) => keep(item, wanted, true)) : [];
  return named.length > 0 ? named : items.flatMap((item) => keep(item, wanted, false));
}

export function flatten(items: Item[], isOpen: (item: Item) => boolean, parent?: Item, level = 1): Shown[] {
  return items.flatMap((item, index) => {
    const open = item.children?.length ? isOpen(item) : undefined;
    const shown = { item, parent, level, position: index + 1, siblings: items.length, isOpen: open };
    return [shown, ...(open ? flatten(item.children ?? [], isOpen, item, level + 1) : [])];
  });
}

function plain(text: string): string {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}
