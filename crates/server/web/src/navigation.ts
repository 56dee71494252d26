// What the page shows, and moving from there to another patient, note or chart.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { api, hasStatus, messageOf, RETRY_MS, type ChartReply, type View } from "./api";
import { following, loadDesk, noteIfThere, placeOf, showSameChart, type Desk, type Wanted } from "./desk";
import { EditedNote } from "./edited-note";
import { isShared } from "./greeting";
import * as places from "./places";
import { announceRescue, loadSession, rescuedNote, session } from "./session";
import { lockedOut } from "./token";

type Screen = Desk | "home";

/** The way to another note. What is typed meanwhile is for that note, and for no other. */
export interface Move {
  load: () => Promise<Screen>;
  /** Whether it ends in the history's present entry, as after Back or a reload. */
  isInPlace: boolean;
  /** Whether the clinician cannot know which note is coming. */
  isUnasked?: boolean;
  typed: string;
}

export const screen = signal<Screen>();
export const desk = computed(() => (typeof screen.value === "object" ? screen.value : undefined));
export const move = signal<Move>();
/** Why the move has not arrived. */
export const failure = signal("");
/** Set anew each time that a move ends. */
export const arrival = signal({ typed: "" });
/** Text that was typed for a note that it never reached. */
export const strayText = signal("");
export const notice = signal("");

/** A blank note has no id that the history could keep. */
const notesByEntry = new Map<string, EditedNote>();
let entryShown: string | undefined;
/** Where this tab was when its user was signed out. */
let leftAt: places.Place | undefined;
let noteLeft: EditedNote | undefined;
let lastNoteType: string | undefined;
/** Only the newest request may change the screen. */
let newest: object | undefined;

export function openPatient(id: string, typed = ""): void {
  go({ load: () => deskOf(id, "under way"), isInPlace: false, typed });
}

export function openNew(patient: string, edited?: EditedNote): void {
  go({ load: () => deskOf(patient, edited ?? "new"), isInPlace: false, typed: "" });
}

export function openNote(id: string): void {
  go({ load: () => loadPlace({ note: id }), isInPlace: false, typed: "" });
}

/** What was typed on the way here, for the note or the finder. It is given once. */
export function takeTyped(): string {
  const { typed } = arrival.peek();
  arrival.peek().typed = "";
  return typed;
}

export function goHome(): void {
  dropMove();
  show("home", false);
}

/** The note stays open, and takes keys, while its other chart is read. */
export async function showView(view: View): Promise<void> {
  stay();
  const [request, patient] = [(newest = {}), desk.value?.record.patient.id];
  if (!patient) return;
  try {
    const record = await api.chart(patient, view);
    if (request === newest && desk.value) show({ ...desk.value, record, view, news: [] }, false);
  } catch (error) {
    if (request === newest) notice.value = `Could not read that chart. ${messageOf(error)}`;
  }
}

/** The chart on screen, as it is now. */
export function showChart(record: ChartReply): void {
  if (desk.value) screen.value = following(desk.value, { ...desk.value, record, news: [] });
}

export function dismissNews(): void {
  if (desk.value) screen.value = { ...desk.value, news: [] };
}

export function showForgotten(): void {
  if (!desk.value) return;
  const patient = desk.value.record.patient.id;
  screen.value = "home";
  places.forgetPlacesOf(patient);
  if (entryShown) places.rewrite(entryShown, {});
  places.forgetWayBack();
  notice.value = "The record that was open is no longer available in Notewright.";
}

/** Gives up the move, if there is one, for what is on screen. */
export function stay(): void {
  const { isInPlace } = move.value ?? {};
  if (isInPlace === undefined) return;
  dropMove();
  if (isInPlace) show(screen.value ?? "home", true);
  arrival.value = { typed: "" };
}

export async function attempt(own: Move): Promise<void> {
  const request = (newest = {});
  try {
    const next = await own.load();
    if (request !== newest) return;
    const isWelcome = next === "home" ? screen.value !== "home" : !own.isUnasked && !next.edited.signedAt;
    batch(() => {
      arrival.value = { typed: isWelcome ? own.typed : "" };
      if (isWelcome) own.typed = "";
      dropMove();
      show(next, own.isInPlace);
    });
  } catch (error) {
    if (request !== newest) return;
    if (lockedOut.value && !desk.value) {
      dropMove();
      return;
    }
    failure.value = messageOf(error);
    const mayPass = hasStatus(error, 0) || hasStatus(error, 401);
    if (mayPass) setTimeout(() => request === newest && void attempt(own), RETRY_MS);
  }
}

export function watchPlaces(): void {
  effect(() => {
    const shown = desk.value;
    const place = shown && placeOf(shown);
    if (place) untracked(() => remember(place));
  });
  lockedOut.subscribe((isOut) => {
    if (isOut && isShared) clearScreen();
    else if (!isOut && !screen.value && !move.value) start();
  });
  rescuedNote.subscribe((note) => {
    if (note) go({ load: () => loadPlace({ note }), isInPlace: true, isUnasked: true, typed: "" });
  });
  addEventListener("popstate", () => {
    if (isShared && lockedOut.value) return;
    if (isShared || !location.hash.includes("token=")) returnTo(places.placeHere());
  });
  // A pasted token makes an entry of its own.
  addEventListener("hashchange", () => {
    if (screen.value && !move.value && !places.entryHere()) show(screen.value, true);
  });
  // The browser has kept this page while another was open, where somebody else may have signed in.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}

function start(): void {
  const place = leftAt ?? places.placeHere();
  if (noteLeft?.isBehind.value) announceOnceSaved(noteLeft);
  leftAt = noteLeft = undefined;
  const own: Move = {
    async load() {
      const user = await loadSession();
      const isBlank = !place.patient && !place.note && !user.patient;
      const note = isBlank ? await places.wayBack(user) : undefined;
      const edited = note ? await noteIfThere(note) : undefined;
      own.isUnasked = edited !== undefined;
      return edited ? deskOf(edited.patient, edited) : loadPlace(place);
    },
    isInPlace: true,
    typed: "",
  };
  go(own);
}

function announceOnceSaved(edited: EditedNote): void {
  const stop = edited.isBehind.subscribe((isBehind) => {
    if (isBehind) return;
    stop();
    if (edited.state.value !== "blank") announceRescue(edited.id.value);
  });
}

function returnTo(place: places.Place): void {
  const edited = place.patient ? notesByEntry.get(places.entryHere() ?? "") : undefined;
  const load = () =>
    edited?.state.value === "blank"
      ? deskOf(edited.patient, edited, place.view)
      : loadPlace({ ...place, note: edited?.id.value ?? place.note });
  go({ load, isInPlace: true, typed: "" });
}

async function loadPlace({ patient, note, view }: places.Place): Promise<Screen> {
  const edited = note && (await (patient ? noteIfThere(note) : EditedNote.load(note)));
  if (edited) return deskOf(edited.patient, edited, view);
  if (patient) return deskOf(patient, "new", view);
  const launched = session.value?.patient;
  return launched ? deskOf(launched, "under way") : "home";
}

function deskOf(patient: string, wanted: Wanted, view?: View): Promise<Desk> {
  const last = desk.value;
  const lasting = last?.record.patient.id === patient ? last.view : {};
  return loadDesk(patient, view ?? lasting, wanted, lastNoteType);
}

function go(next: Move): void {
  const last = desk.value?.edited;
  if (last && !last.amends) lastNoteType = last.noteType.value;
  batch(() => {
    dropMove();
    move.value = next;
  });
  void attempt(next);
}

function dropMove(): void {
  const typed = move.value?.typed.trim();
  if (typed) strayText.value = `${strayText.value}\n${typed}`.trim();
  newest = undefined;
  move.value = undefined;
  failure.value = "";
}

function show(next: Screen, isInPlace: boolean): void {
  const last = screen.value;
  const how = isInPlace || !last || isSamePlace(last, next) ? "replace" : "push";
  entryShown = places.enter(next === "home" ? {} : placeOf(next), how);
  if (next === "home") {
    notesByEntry.delete(entryShown);
    places.forgetWayBack();
  } else notesByEntry.set(entryShown, next.edited);
  batch(() => {
    notice.value = "";
    screen.value = typeof last === "object" && next !== "home" ? following(last, next) : next;
  });
}

/** A blank note that is left for another on the same chart is not worth going back to. */
function isSamePlace(last: Screen, next: Screen): boolean {
  if (last === "home" || next === "home") return last === next;
  const isSameNote = last.edited.state.value === "blank" || last.edited.id.value === next.edited.id.value;
  return isSameNote && showSameChart(last, next);
}

let remembered = "";

/** A note gets its id with its first letter, and another if it continues as a separate one. */
function remember(place: places.Place): void {
  const key = JSON.stringify([entryShown, place]);
  if (!entryShown || key === remembered) return;
  remembered = key;
  places.rewrite(entryShown, place);
  if (isShared && session.value && !session.value.patient) void places.markWayBack(place.note, session.value);
}

function clearScreen(): void {
  if (desk.value) [leftAt, noteLeft] = [placeOf(desk.value), desk.value.edited];
  places.forgetPlaces();
  dropMove();
  // Anybody's session may continue in a tab that never had one.
  if (!session.value) strayText.value = "";
  notesByEntry.clear();
  entryShown = undefined;
  screen.value = undefined;
  notice.value = "";
}
