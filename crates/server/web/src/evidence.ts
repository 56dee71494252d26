import type { ChartRow } from "./api";
import { Signal, useSignal } from "./signal";

export const NO_ROWS: readonly ChartRow[] = [];

/** The chart's rows that the finding on show rests on. */
export const evidence = new Signal(NO_ROWS);

/** Gives a row's class. `name` guards against an import that has shifted the rows since the page read them. */
export function useEvidence(section: ChartRow["section"]): (index: number, name: string) => string {
  const rows = useSignal(evidence).filter((row) => row.section === section);
  return (index, name) =>
    rows.some((row) => row.index === index && row.text.includes(name)) ? "evidence" : "";
}
