// Stretches of the note. The server counts code points, and the editor UTF-16 units.

import type { ChangeDesc } from "@codemirror/state";
import type { CodePoints } from "../api";

export interface Span {
  from: number;
  to: number;
}

export type InEditor<T> = Omit<T, keyof CodePoints> & Span;

/** Leaves out what does not lie within the text. */
export function toEditor<T extends CodePoints>(text: string, spans: readonly T[]): InEditor<T>[] {
  const locate = locator(text);
  return spans.flatMap(({ start, end, ...rest }) => {
    const span = locate({ start, end }, mayBeEmpty(rest));
    return span ? [{ ...rest, ...span }] : [];
  });
}

/** Finds the server's spans in a text, if they lie within it. */
export function locator(text: string): (span: CodePoints, mayBeEmpty?: boolean) => Span | undefined {
  const units = unitsBefore(text);
  return ({ start, end }, mayBeEmpty = false) => {
    const [from, to] = [units[start], units[end]];
    return from !== undefined && to !== undefined && (from < to || (mayBeEmpty && from === to))
      ? { from, to }
      : undefined;
  };
}

export function toServer<T extends Span>(
  text: string,
  spans: readonly T[],
): (Omit<T, keyof Span> & CodePoints)[] {
  const pairs = spans.length > 0 ? [...text.matchAll(/[^\0-\uffff]/gu)].map((pair) => pair.index) : [];
  const points = (unit: number) => unit - pairs.findLastIndex((pair) => pair < unit - 1) - 1;
  return spans
    .map(({ from, to, ...rest }) => ({ ...rest, start: points(from), end: points(to) }))
    .filter((span) => span.start < span.end || mayBeEmpty(span));
}

/** The span that holds the character before (-1) or after (1) a position. */
export function spanAt<T extends Span>(spans: readonly T[], position: number, side: -1 | 1): T | undefined {
  const character = side < 0 ? position - 1 : position;
  return spans.find(({ from, to }) => from <= character && character < to);
}

/** The first span after the selection's start or the last before it, going round the note's end. */
export function nextSpan<T extends Span>(spans: readonly T[], selection: Span, step: -1 | 1): T | undefined {
  return step > 0
    ? (spans.find(({ from }) => from >= selection.to) ?? spans[0])
    : (spans.findLast(({ to }) => to <= selection.from) ?? spans.at(-1));
}

/** The spans that no change came within `reach` characters of, at their new places. */
export function untouched<T extends Span>(spans: readonly T[], changes: ChangeDesc, reach: number): T[] {
  return spans
    .filter(({ from, to }) => !changes.touchesRange(from - reach, to + reach))
    .map((span) => moved(span, changes));
}

/** A span at its new place. Text inserted at either end stays outside it. */
export function moved<T extends Span>(span: T, changes: ChangeDesc): T {
  return { ...span, from: changes.mapPos(span.from, 1), to: changes.mapPos(span.to, -1) };
}

export function isSameSpan(one: Span, other: Span): boolean {
  return one.from === other.from && one.to === other.to;
}

/** The parts of a span whose text is still there, at their new places. */
export function surviving<T extends Span>(span: T, changes: ChangeDesc): T[] {
  const parts: T[] = [];
  changes.iterGaps((before, after, length) => {
    const [from, to] = [Math.max(span.from, before), Math.min(span.to, before + length)];
    if (from < to) parts.push({ ...span, from: from - before + after, to: to - before + after });
  });
  return parts;
}

/** Where a span is now, unless its own text has changed. */
export function intact<T extends Span>(span: T, changes: ChangeDesc): T | undefined {
  return surviving(span, changes).find(({ from, to }) => to - from === span.to - span.from);
}

/** A change has a place even where it only struck words. */
function mayBeEmpty(span: object): boolean {
  return "was" in span;
}

function unitsBefore(text: string): number[] {
  const units = [0];
  let total = 0;
  for (const character of text) units.push((total += character.length));
  return units;
}
