// What the rest of the page may ask of a note.
//
// Keys typed while a patient loads
//   const keys = holdKeys();              as the move begins; from then on typing is collected, and reaches no field
//   editor.current?.takeKeys(keys);       in a layout effect, once the NotePane that was asked for is drawn
//   keys.release();                       instead, if the move fails or another replaces it; gives the text
//
// Leaving a note and coming back (draft.ts)
//   await Draft.underWay(patient)         the unsigned note that this user last had open on the patient, if any
//   await Draft.load(id)                  the same object as before, unless another window has changed the note
//   A NotePane on the same Draft object resumes its cursor and undo history by itself.
//
// A chart that has changed
//   editor.current?.chartChanged();       checks again, and drops a suggestion that came from the old chart
//   NotePane's `view` is what the chart was asked for: with `at` only if the user chose a time.
//
// Signing out and in: see the top of draft.ts.

export interface HeldKeys {
  /** Stops collecting, and gives what was typed. A second call gives nothing. */
  release: () => string;
}

const characters = new Intl.Segmenter();

/** A field that the clinician turns to meanwhile keeps its keys. */
export function holdKeys(): HeldKeys {
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  let text = "";
  // The finder still has the focus, though its work is done.
  let left = document.activeElement;

  function isInField({ target }: Event): boolean {
    return (
      target instanceof Element && target !== left && target.closest("dialog[open], input, textarea") !== null
    );
  }

  function onKey(event: KeyboardEvent) {
    const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
    if (isShortcut || isInField(event)) return;
    // An Enter that comes first is left over from choosing the patient.
    if (event.key === "Enter") text += text ? "\n" : "";
    else if (event.key === "Backspace") text = text.slice(0, [...characters.segment(text)].at(-1)?.index);
    else if (/^.$/u.test(event.key)) text += event.key;
    else if (event.key !== "Tab") return;
    event.preventDefault();
    event.stopPropagation();
  }

  function onPaste(event: ClipboardEvent) {
    if (isInField(event)) return;
    event.preventDefault();
    text += event.clipboardData?.getData("text/plain") ?? "";
  }

  addEventListener("keydown", onKey, options);
  addEventListener("pointerdown", () => (left = null), options);
  addEventListener("paste", onPaste, options);
  return {
    release() {
      const typed = listening.signal.aborted ? "" : text;
      listening.abort();
      return typed;
    },
  };
}
