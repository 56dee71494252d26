import { useEffect, useState } from "preact/hooks";
import { failing } from "../edited-note";
import { isMac } from "../format";
import { isShared } from "../greeting";
import { desk, goHome, move, notice, openNote, openPatient, screen, stay } from "../navigation";
import { isEnding, session } from "../session";
import { lockedOut } from "../token";
import { DeskPage } from "./desk-page";
import { showModal } from "./dialog";
import { Finder } from "./finder";
import { Home } from "./home";
import { LockedOut } from "./locked-out";
import { Opening, StrayText } from "./opening";
import { Top } from "./top";

export function App() {
  // Signing out takes everything of the patient off the page.
  const isSignedOut = lockedOut.value && isShared;
  return isSignedOut ? (
    <>
      <Top />
      <LockedOut />
    </>
  ) : (
    <Workplace />
  );
}

function Workplace() {
  const [finding, setFinding] = useState(false);
  const [open, launched] = [desk.value, session.value?.patient];

  // A note that arrived now would take the keys that are meant for the finder.
  function find() {
    stay();
    setFinding(true);
  }

  useEffect(() => {
    if (move.value) setFinding(false);
  }, [move.value]);

  useEffect(() => {
    const findOnKey = (event: KeyboardEvent) => {
      if (event.key !== "k" || !(isMac ? event.metaKey : event.ctrlKey) || session.value?.patient) return;
      event.preventDefault();
      if (session.value) find();
    };
    addEventListener("keydown", findOnKey);
    return () => removeEventListener("keydown", findOnKey);
  }, []);

  return (
    <>
      <Top
        onHome={launched || !session.value ? undefined : goHome}
        onFind={open && !launched ? find : undefined}
      />
      {notice.value && (
        <p class="alert" role="alert">
          {notice.value} <button onClick={() => (notice.value = "")}>Dismiss</button>
        </p>
      )}
      <StrayText />
      <UnsavedElsewhere />
      {open ? (
        <DeskPage key={open.record.patient.id} desk={open} />
      ) : lockedOut.value ? (
        <LockedOut />
      ) : (
        screen.value === "home" && !launched && <Home />
      )}
      {finding && !move.value && (
        <dialog
          class="finder-dialog"
          aria-label="Find a patient"
          closedby="any"
          ref={showModal}
          onClose={() => setFinding(false)}
        >
          <Finder
            onPick={(id, typedAhead) => {
              setFinding(false);
              openPatient(id, typedAhead);
            }}
          />
        </dialog>
      )}
      {move.value && <Opening move={move.value} />}
      {isEnding.value && (
        <p class="ending alert caution" role="alert" popover="manual" ref={showAboveDialogs}>
          You will be signed out within a minute. Carry on, or move the pointer, to stay signed in.
        </p>
      )}
    </>
  );
}

function showAboveDialogs(popover: HTMLElement | null): void {
  popover?.showPopover();
}

/** A note that could not be saved stays in sight after the clinician has moved to another. */
function UnsavedElsewhere() {
  const edited = failing.value.find((edited) => edited !== desk.value?.edited);
  if (!edited) return null;
  return (
    <p class="alert" role="alert">
      Your {edited.noteType.value} note on patient {edited.patient} is not saved yet. Keep this tab open.
      <button onClick={() => openNote(edited.id.value)}>Show it</button>
    </p>
  );
}
