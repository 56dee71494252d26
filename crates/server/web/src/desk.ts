// Everything on screen for one patient, and how it is read.

import { api, hasStatus, type ChartReply, type View } from "./api";
import { joinNews, newsBetween } from "./chart/news";
import { EditedNote, textsSignedHere } from "./edited-note";
import { loadPhrases } from "./editing/dot-phrases";
import type { Place } from "./places";

/** It is replaced whole, so two patients never share the page. */
export interface Desk {
  record: ChartReply;
  /** What the clinician chose. It lasts while they stay with the patient. */
  view: View;
  noteTypes: string[];
  edited: EditedNote;
  /** What has changed on the chart since it came on screen, the newest first. */
  news: string[];
}

/** The note to show: this one, a new one, or the one under way if there is one. */
export type Wanted = EditedNote | "new" | "under way";

/** The server's limit. */
const NOTE_TYPE_CHARACTERS = 200;

export async function loadDesk(
  patient: string,
  view: View,
  wanted: Wanted,
  noteType?: string,
): Promise<Desk> {
  // The phrases come with the chart, so that a dot typed at once opens their menu.
  const [record, { note_types }, found] = await Promise.all([
    api.chart(patient, view),
    api.noteTypes(),
    wanted === "under way" ? noteUnderWay(patient) : wanted === "new" ? undefined : wanted,
    loadPhrases(),
  ]);
  const own = record.chart.notes
    .map((note) => note.type ?? "")
    .filter((type) => type.length <= NOTE_TYPE_CHARACTERS && !type.endsWith(" addendum"));
  const noteTypes = [...note_types, ...own];
  const edited = found ?? EditedNote.blank(record.patient.id, noteType ?? note_types[0] ?? "");
  return { record, view, noteTypes, edited, news: [] };
}

/** Undefined if the note has been deleted, or is not this user's. */
export function noteIfThere(id: string): Promise<EditedNote | undefined> {
  return EditedNote.load(id).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
    return undefined;
  });
}

/** The one last open in this tab, or else the one last saved. */
async function noteUnderWay(patient: string): Promise<EditedNote | undefined> {
  const own = await EditedNote.underWay(patient);
  if (own) return own;
  const saved = (await api.savedNotes(patient)).drafts.find(({ signed }) => !signed);
  return saved && noteIfThere(saved.id);
}

export function showSameChart(one: Desk, other: Desk): boolean {
  const keyOf = ({ record, view }: Desk) =>
    JSON.stringify([record.patient.id, view.at, view.latest, view.window]);
  return keyOf(one) === keyOf(other);
}

/** `next`, with what is new on its chart since `last` showed it. */
export function following(last: Desk, next: Desk): Desk {
  if (!showSameChart(last, next)) return next;
  const own = [next.edited.text, ...textsSignedHere(next.edited.patient)];
  const news = newsBetween(last.record, next.record, own);
  return { ...next, view: last.view, news: joinNews(news, last.news) };
}

/** A blank addendum is nowhere on the server, so its place is that of its note. */
export function placeOf({ record, view, edited }: Desk): Place {
  const note = edited.state.value === "blank" ? (edited.amends ?? undefined) : edited.id.value;
  return { patient: record.patient.id, note, view };
}
