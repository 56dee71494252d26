// The browser's history. An entry holds a random key, and its address at most a note's random id. What the key
// stands for is in session storage until signing out, after which Back leads only to the start page.

import type { Session, View } from "./api";
import { greeting, isShared } from "./greeting";
import { tabStorage } from "./storage";

/** Without a patient or a note, the start page. */
export interface Place {
  patient?: string;
  note?: string;
  view?: View;
}

const PLACES = "places";
const WAY_BACK = "way-back";
/** More than browsers keep. */
const MOST_ENTRIES = 100;

// A new session may be another person's.
if (greeting.token) tabStorage.removeItem(PLACES);

/** Undefined for an address that was typed or followed. */
export function entryHere(): string | undefined {
  return typeof history.state === "string" ? history.state : undefined;
}

export function placeHere(): Place {
  const entry = entryHere();
  const linked = { note: new URLSearchParams(location.hash.slice(1)).get("note") ?? undefined };
  return entry === undefined ? linked : (stored().get(entry) ?? (isShared ? {} : linked));
}

/** Gives the entry's key. */
export function enter(place: Place, how: "push" | "replace"): string {
  const entry = (how === "replace" ? entryHere() : undefined) ?? crypto.randomUUID();
  history[`${how}State`](entry, "", addressOf(place));
  rewrite(entry, place);
  return entry;
}

/** The user may have left that entry already. */
export function rewrite(entry: string, place: Place): void {
  const places = stored();
  places.delete(entry);
  store([...places.set(entry, place)].slice(-MOST_ENTRIES));
  if (entry === entryHere() && location.pathname + location.hash !== addressOf(place))
    history.replaceState(entry, "", addressOf(place));
}

export function forgetPlacesOf(patient: string): void {
  store([...stored()].map(([entry, place]) => [entry, place.patient === patient ? {} : place]));
}

/** A link to a note stays in the address, for when another tab shares its session. */
export function forgetPlaces(): void {
  tabStorage.removeItem(PLACES);
  if (entryHere()) history.replaceState(null, "", "/");
}

/** Signing in leaves the page. This outlasts that, and names neither the patient nor the user. */
export async function markWayBack(note: string | undefined, session: Session): Promise<void> {
  if (!note) {
    forgetWayBack();
    return;
  }
  const mark = await markOf(note, session);
  if (placeHere().note === note) tabStorage.setItem(WAY_BACK, mark);
}

export function forgetWayBack(): void {
  tabStorage.removeItem(WAY_BACK);
}

/** The note that was open when this user was last signed out in this tab. */
export async function wayBack(session: Session): Promise<string | undefined> {
  const mark = tabStorage.getItem(WAY_BACK);
  const note = mark?.slice(0, mark.lastIndexOf(" "));
  return note && mark === (await markOf(note, session)) ? note : undefined;
}

async function markOf(note: string, { user }: Session): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(`${note} ${user}`));
  return `${note} ${btoa(String.fromCharCode(...new Uint8Array(digest)))}`;
}

function addressOf({ note }: Place): string {
  return note ? `/#${new URLSearchParams({ note }).toString()}` : "/";
}

function stored(): Map<string, Place> {
  return new Map(JSON.parse(tabStorage.getItem(PLACES) ?? "[]") as [string, Place][]);
}

function store(places: [string, Place][]): void {
  tabStorage.setItem(PLACES, JSON.stringify(places));
}
