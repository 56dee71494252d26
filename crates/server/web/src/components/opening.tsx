import { useLayoutEffect, useRef } from "preact/hooks";
import { attempt, failure, screen, stay, strayText, type Move } from "../navigation";
import { session } from "../session";

/** Takes what is typed while a note loads. Only a real field also takes dictation and input methods. */
export function Opening({ move }: { move: Move }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const isLaunched = Boolean(session.value?.patient);

  useLayoutEffect(() => {
    const focus = () => field.current?.focus({ preventScroll: true });
    if (field.current) field.current.value = move.typed;
    focus();
    const regain = () => document.activeElement === document.body && focus();
    addEventListener("keydown", regain, true);
    return () => removeEventListener("keydown", regain, true);
  }, [move]);

  const mayStay = screen.value !== undefined || (failure.value !== "" && !isLaunched);

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === "Escape" && mayStay) stay();
    // Tab is the habit of taking a suggestion, and a first Enter is left over from choosing the patient.
    const isTab = event.key === "Tab" && !event.shiftKey && !failure.value;
    if (isTab || (event.key === "Enter" && !move.typed)) event.preventDefault();
  }

  return (
    <section class="opening card" aria-label="Opening">
      {failure.value ? (
        <p role="alert">Could not open that. {failure.value}</p>
      ) : (
        <p class="muted" role="status">
          {isLaunched ? "Reading from the EHR…" : "Opening…"}
        </p>
      )}
      <textarea
        ref={field}
        aria-label="Type ahead"
        placeholder="What you type meanwhile is kept."
        rows={2}
        spellcheck={false}
        {...{ writingsuggestions: "false", "data-gramm": "false" }}
        onKeyDown={onKeyDown}
        onInput={(event) => (move.typed = event.currentTarget.value)}
      />
      <div>
        {failure.value && (
          <button class="primary" onClick={() => void attempt(move)}>
            Try again
          </button>
        )}
        {mayStay && <button onClick={stay}>Cancel</button>}
      </div>
    </section>
  );
}

export function StrayText() {
  if (!strayText.value) return null;
  return (
    <p class="alert caution stray" role="alert">
      <span>
        You typed this while a note was opening, and it is in no note: <q>{strayText.value}</q>
      </span>
      <button onClick={() => (strayText.value = "")}>Dismiss</button>
    </p>
  );
}
