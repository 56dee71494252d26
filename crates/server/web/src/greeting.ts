// What the server tells the page as it loads.

interface Greeting {
  /** How one gets in: with the single user's token, through the identity provider, or only from an EHR. */
  way_in: "token" | "sign-in" | "launch";
  /** A new session's. */
  token: string | null;
  /** Why a sign-in or a launch failed. */
  refusal: string | null;
}

const element = document.getElementById("greeting");
element?.remove();

export const greeting = JSON.parse(element?.textContent ?? "") as Greeting;

/** Whether people sign in, so that the next one at this screen may be somebody else. */
export const isShared = greeting.way_in !== "token";
