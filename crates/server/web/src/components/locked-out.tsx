import { hasUnsavedNotes } from "../edited-note";
import { greeting } from "../greeting";
import { session } from "../session";

export function LockedOut() {
  if (greeting.way_in === "token") {
    return (
      <main class="home">
        <h1>Open the address from your terminal</h1>
        <p class="muted">
          When Notewright starts, it prints an address that ends in <code>#token=…</code>. That token is the
          key to the records, and this tab does not have the current one.
        </p>
      </main>
    );
  }
  const isForEhr = greeting.way_in === "launch" || Boolean(session.value?.patient);
  const hasUnsaved = hasUnsavedNotes();
  return (
    <main class="home">
      <h1>{greeting.refusal ? "That did not work" : session.value ? "You are signed out" : "Welcome"}</h1>
      {greeting.refusal && (
        <p class="alert" role="alert">
          {greeting.refusal}
        </p>
      )}
      {hasUnsaved && (
        <p class="alert" role="alert">
          This tab holds text that is not saved. Keep it open. Its author gets the text back by signing in
          again, in another tab.
        </p>
      )}
      {isForEhr ? (
        <p class="muted">Open Notewright from the patient's record in the EHR.</p>
      ) : (
        <a class="sign-in" href="/sign-in" target={hasUnsaved ? "_blank" : "_self"}>
          Sign in
        </a>
      )}
    </main>
  );
}
