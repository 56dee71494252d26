// Who is signed in, what the tabs of one browser tell each other about it, and signing out when idle.

import { signal } from "@preact/signals";
import { api, type Session } from "./api";
import { greeting } from "./greeting";
import { adoptToken, dropToken, lockedOut, token } from "./token";

type Message =
  { kind: "wanted" } | { kind: "active"; token: string; session: Session } | { kind: "ended"; token: string };

/** The last one that this tab had. It stays after signing out, to say whose the unsaved text is. */
export const session = signal<Session | undefined>(undefined);

const otherTabs = new BroadcastChannel("session");
let lastActive = Date.now();
let lastReported = 0;

export async function loadSession(): Promise<Session> {
  lastReported = Date.now();
  const loaded = await api.session();
  session.value = loaded;
  announce();
  return loaded;
}

export function signOut(): void {
  // If the server is away, the session runs out there by itself.
  api.signOut().catch(() => undefined);
  tell({ kind: "ended", token: token() });
  dropToken();
}

export function watchSession(): void {
  otherTabs.addEventListener("message", (event: MessageEvent<Message>) => hear(event.data));
  if (lockedOut.value) tell({ kind: "wanted" });
  for (const name of ["keydown", "pointerdown", "wheel"])
    addEventListener(name, noteActivity, { capture: true, passive: true });
  // The clock is read each time, since timers stand still while a computer sleeps.
  setInterval(signOutIfIdle, 500);
}

function hear(message: Message): void {
  if (message.kind === "wanted") announce();
  else if (message.kind === "ended") {
    if (message.token === token()) dropToken();
  } else if (message.token === token()) lastActive = Date.now();
  else if (lockedOut.value && !greeting.refusal && mayContinueAs(message.session)) {
    lastActive = Date.now();
    adoptToken(message.token);
  }
}

/** Unsaved text may go on only under its own author, and a launch is only for the tab that it opened. */
function mayContinueAs({ user, patient }: Session): boolean {
  const own = session.value;
  return own ? own.user === user && own.patient === patient : patient === null;
}

function announce(): void {
  if (session.value && !lockedOut.value) tell({ kind: "active", token: token(), session: session.value });
}

function noteActivity(): void {
  signOutIfIdle();
  lastActive = Date.now();
  // Reading the chart makes no request, and is no idleness.
  if (!lockedOut.value && lastActive - lastReported > idleMilliseconds() / 20)
    loadSession().catch(() => undefined);
}

function signOutIfIdle(): void {
  if (!lockedOut.value && Date.now() - lastActive > idleMilliseconds()) signOut();
}

function idleMilliseconds(): number {
  return (session.value?.idle_seconds ?? Infinity) * 1000;
}

function tell(message: Message): void {
  otherTabs.postMessage(message);
}
