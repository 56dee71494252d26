import type { Patient } from "./api";

const DAY = { day: "numeric", month: "short", year: "numeric" } as const;
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;

// The month is always a word, so that 03/04 is never read the wrong way round.
const chartDay = new Intl.DateTimeFormat(undefined, { ...DAY, timeZone: "UTC" });
const chartMonth = new Intl.DateTimeFormat(undefined, { ...DAY, day: undefined, timeZone: "UTC" });
const chartNear = new Intl.DateTimeFormat(undefined, { ...DAY, year: undefined, timeZone: "UTC" });
const localDay = new Intl.DateTimeFormat(undefined, DAY);
const localClock = new Intl.DateTimeFormat(undefined, CLOCK);

/** Goes between the note and the chart. */
export const PANE_KEY = "F6";

export const isMac = navigator.userAgent.includes("Mac");
export const MOD = isMac ? "Cmd" : "Ctrl";

/** A chart's times are wall-clock times. Reading them as UTC keeps the browser's zone from moving them. */
export function wallClock(time: string): number {
  return Date.parse(`${time}Z`);
}

/** A birth known only to the month or the year gets no invented day. */
export function formatDay(time: string): string {
  const date = time.slice(0, 10);
  const instant = Date.parse(date);
  if (date.length <= "1950".length || Number.isNaN(instant)) return date;
  return (date.length === "1950-03".length ? chartMonth : chartDay).format(instant);
}

export function formatTime(time: string | null | undefined): string {
  if (!time) return "Time not recorded";
  // Midnight stands for a row that has only a date.
  return time.endsWith("T00:00:00") ? formatDay(time) : `${formatDay(time)}, ${time.slice(11, 16)}`;
}

/** A day or a time, without the year if that is the year of `at`. */
export function formatNear(time: string, at: string): string {
  const day =
    time.slice(0, 4) === at.slice(0, 4) ? chartNear.format(Date.parse(time.slice(0, 10))) : formatDay(time);
  return time.length <= 10 || time.endsWith("T00:00:00") ? day : `${day}, ${time.slice(11, 16)}`;
}

/** When a note was saved: the time of day if that was today, and otherwise the date. */
export function formatSaved(instant: string): string {
  const date = new Date(instant);
  return (date.toDateString() === new Date().toDateString() ? localClock : localDay).format(date);
}

export function nameOf(patient: Patient): string {
  return patient.name ?? `Patient ${patient.id}`;
}

/** Clinicians know the record number. The export's id may be a database key. */
export function identifierOf(patient: Patient): string {
  return patient.record_number ? `MRN ${patient.record_number}` : `ID ${patient.id}`;
}

export function sexOf(patient: Patient): string | null {
  return patient.sex ? { F: "Female", M: "Male" }[patient.sex] : null;
}

export function joinKnown(parts: (string | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function counted(count: number, noun: string): string {
  return `${String(count)} ${noun}${count === 1 ? "" : "s"}`;
}
