// Who is signed in, what the tabs of one browser tell each other about it, and signing out when idle.

import { signal } from "@preact/signals";
import { api, type Session } from "./api";
import { setWriter } from "./edited-note";
import { greeting } from "./greeting";
import { forgetWayBack } from "./places";
import { adoptToken, dropToken, lockedOut, token } from "./token";

type Message =
  | { kind: "wanted" }
  | { kind: "active"; token: string; session: Session; lastActive: number }
  | { kind: "ended"; token: string; isChosen: boolean }
  | { kind: "rescued"; token: string; note: string };

/** Dictation software and input methods press no key, and a screen reader's click moves no pointer. */
const INPUTS = [
  ...["keydown", "beforeinput", "input", "compositionstart", "compositionupdate", "paste", "drop"],
  ...["pointerdown", "pointermove", "click", "wheel"],
];
const WARNING_MS = 60_000;

/** The last one that this tab had. It stays after signing out, to say whose the unsaved text is. */
export const session = signal<Session | undefined>(undefined);

/** Whether idleness is about to end the session. */
export const isEnding = signal(false);

/** The note of another tab, which this tab was opened to sign in for. Its waiting text has been saved. */
export const rescuedNote = signal<string>();

const otherTabs = new BroadcastChannel("session");
let hasBegun = false;
let lastActive = Date.now();
/** The last activity that the server knows of. */
let lastReported = lastActive;
let lastAsked = 0;

export async function loadSession(): Promise<Session> {
  const reported = lastActive;
  lastAsked = Date.now();
  const loaded = await api.session();
  lastReported = Math.max(lastReported, reported);
  setWriter(loaded.user);
  session.value = loaded;
  announce();
  return loaded;
}

/** One who chooses to sign out leaves no way back to their note. */
export function signOut(isChosen: boolean): void {
  // If the server is away, the session runs out there by itself.
  api.signOut().catch(() => undefined);
  tell({ kind: "ended", token: token(), isChosen });
  end(isChosen);
}

export function announceRescue(note: string): void {
  tell({ kind: "rescued", token: token(), note });
}

export function watchSession(): void {
  otherTabs.addEventListener("message", (event: MessageEvent<Message>) => hear(event.data));
  if (lockedOut.value) tell({ kind: "wanted" });
  for (const name of INPUTS) addEventListener(name, noteActivity, { capture: true, passive: true });
  // The clock is read each time, since timers stand still while a computer sleeps.
  setInterval(watchClock, 500);
}

function end(isChosen: boolean): void {
  dropToken();
  if (isChosen) forgetWayBack();
}

function hear(message: Message): void {
  if (message.kind === "wanted") announce();
  else if (message.token !== token()) {
    if (message.kind !== "active" || !lockedOut.value || greeting.refusal) return;
    if (!mayContinueAs(message.session)) return;
    lastActive = lastReported = Date.now();
    adoptToken(message.token);
  } else if (message.kind === "ended") end(message.isChosen);
  else if (message.kind === "rescued") {
    if (greeting.token && !hasBegun) rescuedNote.value = message.note;
  } else {
    lastActive = Math.max(lastActive, message.lastActive);
    lastReported = Math.max(lastReported, message.lastActive);
  }
}

/** Unsaved text may go on only under its own author, and a launch is only for the tab that it opened. */
function mayContinueAs({ user, patient }: Session): boolean {
  const own = session.value;
  return own ? own.user === user && own.patient === patient : patient === null;
}

function announce(): void {
  if (session.value && !lockedOut.value)
    tell({ kind: "active", token: token(), session: session.value, lastActive });
}

function noteActivity({ type }: Event): void {
  hasBegun ||= type !== "pointermove";
  signOutIfIdle();
  lastActive = Date.now();
  watchClock();
}

function watchClock(): void {
  signOutIfIdle();
  const [now, limit] = [Date.now(), idleMilliseconds()];
  const isIn = !lockedOut.value && Number.isFinite(limit);
  isEnding.value = isIn && now - lastActive > limit - Math.min(WARNING_MS, limit / 3);
  // Reading the chart makes no request, and the server must not take it for idleness.
  if (isIn && lastActive > lastReported && now - lastAsked > limit / 20) loadSession().catch(() => undefined);
}

function signOutIfIdle(): void {
  if (!lockedOut.value && Date.now() - lastActive > idleMilliseconds()) signOut(false);
}

function idleMilliseconds(): number {
  return (session.value?.idle_seconds ?? Infinity) * 1000;
}

function tell(message: Message): void {
  otherTabs.postMessage(message);
}
