import { signal } from "@preact/signals";
import type { ChartRow } from "./api";
import { isAmong } from "./chart/items";

export const NO_ROWS: readonly ChartRow[] = [];

/** The chart's rows that the finding on show rests on. */
export const evidence = signal(NO_ROWS);

/** Gives a row's class. */
export function useEvidence(section: ChartRow["section"]): (index: number, name: string) => string {
  const rows = evidence.value;
  return (index, name) => (isAmong(rows, { section, index, name }) ? "evidence" : "");
}
