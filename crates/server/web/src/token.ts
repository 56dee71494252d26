// The access token arrives in the address's fragment, which browsers never send to a server.
// It is the only thing kept in session storage, so that a reload stays signed in.

import { Signal } from "./signal";

const KEY = "token";
const otherTabs = new BroadcastChannel(KEY);
let announced: string | undefined;

/** Whether the server has refused the token, as it does after a restart with a new one. */
export const lockedOut = new Signal(false);

export function token(): string {
  return sessionStorage.getItem(KEY) ?? "";
}

/** Notes how the server answered a request made with the token `used`. */
export function recordAnswer(used: string, accepted: boolean): void {
  if (used !== token()) return;
  lockedOut.set(!accepted);
  if (accepted && announced !== used) {
    // Lets a tab from before a restart save the text that it still holds.
    announced = used;
    otherTabs.postMessage(used);
  }
}

/** Takes the token from the address, now and whenever a new one is pasted or another tab has one. */
export function watchForTokens(): void {
  const readAddress = (addressToKeep: string) => {
    const given = new URLSearchParams(location.hash.slice(1)).get(KEY);
    if (given === null) return;
    history.replaceState(null, "", addressToKeep);
    adopt(given);
  };
  readAddress("/");
  addEventListener("hashchange", (event) => readAddress(event.oldURL));
  otherTabs.addEventListener("message", (event: MessageEvent<string>) => adopt(event.data));
}

function adopt(given: string): void {
  sessionStorage.setItem(KEY, given);
  lockedOut.set(false);
}
