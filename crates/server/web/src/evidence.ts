import type { ChartRow } from "./api";
import { isAmong } from "./chart/items";
import { Signal, useSignal } from "./signal";

export const NO_ROWS: readonly ChartRow[] = [];

/** The chart's rows that the finding on show rests on. */
export const evidence = new Signal(NO_ROWS);

/** Gives a row's class. */
export function useEvidence(section: ChartRow["section"]): (index: number, name: string) => string {
  const rows = useSignal(evidence);
  return (index, name) => (isAmong(rows, { section, index, name }) ? "evidence" : "");
}
