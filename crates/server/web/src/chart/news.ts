// What differs between two readings of one chart, in a clinician's words. The most urgent comes first.

import type { ChartReply, Measurement, Order } from "../api";
import { formatNear } from "../format";
import { activeOrders, dosing } from "./orders";
import { words } from "./parts";

const NEW_ALLERGY = "New allergy: ";

/** Later news goes on top, but never pushes an allergy out of sight. */
export function joinNews(later: string[], earlier: string[]): string[] {
  const all = [...later, ...earlier];
  return [...new Set([...all.filter((line) => line.startsWith(NEW_ALLERGY)), ...all])];
}

/** `ownNotes` are the texts that the reader wrote, which are no news to them. */
export function newsBetween(old: ChartReply, now: ChartReply, ownNotes: string[]): string[] {
  const [before, after] = [old.chart, now.chart];
  // What the EHR did not give this time may still be there.
  const isWhole = now.gaps.length === 0;
  const losses = (lines: string[]) => (isWhole ? lines : []);
  const results = [...newResults(old, now, "labs"), ...newResults(old, now, "vitals")];
  const resultLines = (abnormal: boolean) =>
    results.filter((it) => it.abnormal === abnormal).map(({ line }) => line);
  return [
    ...missingFrom(before.allergies, after.allergies).map((name) => NEW_ALLERGY + name),
    ...resultLines(true),
    ...missingFrom(before.microbiology, after.microbiology).map(
      ({ specimen, result }) => `Culture: ${specimen}, ${result}`,
    ),
    ...losses(endedOrders(old, now)),
    ...newOrders(old, now),
    ...losses(missingFrom(after.allergies, before.allergies).map((name) => `Allergy removed: ${name}`)),
    ...resultLines(false),
    ...losses([...withdrawn(before.labs, after.labs), ...withdrawn(before.vitals, after.vitals)]),
    ...missingFrom(before.problems, after.problems).map((name) => `New problem: ${name}`),
    ...losses(
      missingFrom(after.problems, before.problems).map((name) => `Problem no longer listed: ${name}`),
    ),
    ...missingFrom(before.procedures, after.procedures).map(({ name }) => `Procedure: ${name}`),
    ...missingFrom(before.home_medications, after.home_medications).map((it) => `At home: ${spelled(it)}`),
    ...missingFrom(before.notes, after.notes)
      .filter(({ text }) => !ownNotes.some((own) => own.trim() === text.trim()))
      .map(({ type }) => (type ? `New note: ${type}` : "New note")),
    ...missingFrom([old.patient], [now.patient]).map(() => "The patient's details have changed"),
  ];
}

/** Those of `rows` that `list` lacks. */
function missingFrom<T>(list: T[] = [], rows: T[] = [], keyOf: (row: T) => unknown = (row) => row): T[] {
  const known = new Set(list.map((row) => JSON.stringify(keyOf(row))));
  return rows.filter((row) => !known.has(JSON.stringify(keyOf(row))));
}

const spelled = (order: Order) => words(order.name, dosing(order));

function newOrders(old: ChartReply, now: ChartReply): string[] {
  const [before, after] = [activeOrders(old), activeOrders(now)];
  const replaced = new Set(missingFrom(after, before, spelled).map(({ name }) => name));
  return missingFrom(before, after, spelled).map(
    (order) => `${replaced.has(order.name) ? "Changed" : "Started"}: ${spelled(order)}`,
  );
}

function endedOrders(old: ChartReply, now: ChartReply): string[] {
  const [before, after] = [activeOrders(old), activeOrders(now)];
  const begun = new Set(missingFrom(before, after, spelled).map(({ name }) => name));
  const ended = missingFrom(after, before, spelled).filter(({ name }) => !begun.has(name));
  return ended.map((order) => {
    const past = now.chart.past_orders?.findLast((it) => spelled(it) === spelled(order));
    const verb = past ? (past.status === "held" ? "Held" : "Stopped") : "No longer listed";
    // The name alone would say that the drug has ended.
    return `${verb}: ${after.some(({ name }) => name === order.name) ? spelled(order) : order.name}`;
  });
}

const drawOf = ({ name, time }: Measurement) => JSON.stringify([name, time]);
const resultOf = (it: Measurement) => [drawOf(it), it.value];

/** Each correction, and of each test the newest result that is new. */
function newResults(old: ChartReply, now: ChartReply, section: "labs" | "vitals") {
  const [before, after] = [old.chart[section], now.chart[section]];
  const replaced = new Map(missingFrom(after, before, resultOf).map((it) => [drawOf(it), it.value]));
  const added = new Set(missingFrom(before, after, resultOf));
  const tests = now.overview[section].flatMap(({ tests }) => tests);
  return tests.flatMap(({ label, rows }) => {
    const history = rows.flatMap((index) => after[index] ?? []);
    const own = history.filter((it) => added.has(it));
    const told = own.filter((it) => it === own.at(-1) || replaced.has(drawOf(it)));
    return told.map((it) => {
      // A result that arrives late must not pass for the latest.
      const text = words(
        label,
        it.value,
        it !== history.at(-1) && it.time && `(${formatNear(it.time, now.at)})`,
      );
      const was = replaced.get(drawOf(it));
      return { line: was ? `Corrected: ${text}, was ${was}` : text, abnormal: it.abnormal === true };
    });
  });
}

/** The window only ever drops a test's oldest results. */
function withdrawn(before: Measurement[], after: Measurement[]): string[] {
  return missingFrom(after, before, drawOf)
    .filter(({ name, time }) => after.some((it) => it.name === name && (it.time ?? "") < (time ?? "")))
    .map(({ name, value }) => `Withdrawn: ${name} ${value}`);
}
