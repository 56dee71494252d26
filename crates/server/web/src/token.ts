// The single user's token arrives in the address's fragment, which browsers never send to a server, and a
// session's token in the page. It is kept in session storage, so that a reload stays signed in.

import { signal } from "@preact/signals";
import { greeting, isShared } from "./greeting";
import { tabStorage } from "./storage";

const KEY = "token";

/** Whether there is no token that the server accepts. */
export const lockedOut = signal(false);

export function token(): string {
  return tabStorage.getItem(KEY) ?? "";
}

export function adoptToken(given: string): void {
  tabStorage.setItem(KEY, given);
  lockedOut.value = false;
}

export function dropToken(): void {
  tabStorage.removeItem(KEY);
  lockedOut.value = true;
}

/** Notes how the server answered a request made with the token `used`. */
export function recordAnswer(used: string, accepted: boolean): void {
  if (used === token()) lockedOut.value = !accepted;
}

/** Takes the token that came with the page, and for the single user each one that is pasted later. */
export function watchForTokens(): void {
  if (location.pathname !== "/") history.replaceState(null, "", "/");
  // After a launch that failed, the tab must not show the patient from before it.
  if (greeting.refusal) dropToken();
  else if (greeting.token) adoptToken(greeting.token);
  else if (isShared && !token()) dropToken();
  // A link must not be able to sign one person in as another.
  if (isShared) return;
  const readAddress = (addressToKeep: string) => {
    const given = new URLSearchParams(location.hash.slice(1)).get(KEY);
    if (given === null) return;
    history.replaceState(null, "", addressToKeep);
    adoptToken(given);
  };
  readAddress("/");
  addEventListener("hashchange", (event) => readAddress(event.oldURL));
}
