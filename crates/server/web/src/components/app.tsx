import { useEffect, useRef, useState } from "preact/hooks";
import { api, messageOf, type Chart, type Patient } from "../api";
import { Draft, failing } from "../draft";
import { loadPhrases } from "../editing/dot-phrases";
import { isMac, nameOf } from "../format";
import { useSignal } from "../signal";
import { switchTheme } from "../theme";
import { lockedOut } from "../token";
import { Banner } from "./banner";
import { ChartPane } from "./chart-pane";
import { showModal } from "./dialog";
import { Finder } from "./finder";
import { Home, LockedOut } from "./home";
import { Icon } from "./icon";
import { NotePane } from "./note-pane";

/** Everything on screen for one patient. It is replaced whole, so two patients never share the page. */
interface Desk {
  patient: Patient;
  at: string;
  chart: Chart;
  noteTypes: string[];
  draft: Draft;
}

export function App() {
  const [desk, setDesk] = useState<Desk | "home" | "starting">("starting");
  const [error, setError] = useState<string>();
  const [finding, setFinding] = useState(false);
  // While the next patient loads, keystrokes must not land in the last one's note.
  const [moving, setMoving] = useState(false);
  const isLockedOut = useSignal(lockedOut);
  const latestMove = useRef<object>(null);
  const lastNoteType = useRef<string>(null);
  const open = typeof desk === "object" ? desk : undefined;

  /** Shows what `load` gives, unless the clinician has asked for something else meanwhile. */
  async function go(load: () => Promise<Desk | "home">) {
    const move = (latestMove.current = {});
    lastNoteType.current = open?.draft.noteType.value ?? lastNoteType.current;
    setFinding(false);
    setMoving(true);
    setError(undefined);
    try {
      const next = await load();
      if (move !== latestMove.current) return;
      setDesk(next);
    } catch (error) {
      if (move !== latestMove.current) return;
      setDesk((desk) => (desk === "starting" ? "home" : desk));
      if (!lockedOut.value) setError(messageOf(error));
    }
    setMoving(false);
  }

  async function loadDesk(id: string, draft?: Draft): Promise<Desk> {
    // The phrases come with the chart, so that a dot typed at once opens their menu.
    const [record, { note_types }] = await Promise.all([api.chart(id), api.noteTypes(), loadPhrases()]);
    const noteType = lastNoteType.current ?? note_types[0] ?? "";
    return { ...record, noteTypes: note_types, draft: draft ?? Draft.blank(id, noteType) };
  }

  const goHome = () => void go(() => Promise.resolve("home"));
  const openPatient = (id: string) => void go(() => loadDesk(id));
  const openDraft = (id: string) =>
    void go(async () => {
      const draft = await Draft.load(id);
      return loadDesk(draft.patient, draft);
    });

  useEffect(() => {
    if (open || isLockedOut) return;
    const id = new URLSearchParams(location.hash.slice(1)).get("note");
    if (id) openDraft(id);
    else goHome();
  }, [isLockedOut]);

  useEffect(() => {
    const findOnKey = (event: KeyboardEvent) => {
      if (event.key !== "k" || !(isMac ? event.metaKey : event.ctrlKey)) return;
      event.preventDefault();
      setFinding(true);
    };
    addEventListener("keydown", findOnKey);
    return () => removeEventListener("keydown", findOnKey);
  }, []);

  return (
    <>
      <header class="top">
        <button class="brand" title="All patients and recent notes" onClick={goHome}>
          <img src="/icon.svg" alt="" width="22" height="22" />
          Notewright
        </button>
        {open && (
          <button class="find" onClick={() => setFinding(true)}>
            <Icon name="search" /> Find a patient <kbd>{isMac ? "⌘K" : "Ctrl K"}</kbd>
          </button>
        )}
        <button class="quiet" title="Switch between light and dark" onClick={switchTheme}>
          <Icon name="theme" />
        </button>
      </header>
      {error && (
        <p class="alert" role="alert">
          Could not open that. {error}
        </p>
      )}
      <UnsavedElsewhere desk={open} onOpen={openDraft} />
      {open ? (
        <main class="desk" key={open.patient.id} inert={moving}>
          <Banner patient={open.patient} chart={open.chart} />
          <NotePane
            key={open.draft}
            draft={open.draft}
            at={open.at}
            patientName={nameOf(open.patient)}
            noteTypes={open.noteTypes}
            onOpen={openDraft}
            onNew={() => openPatient(open.patient.id)}
          />
          <ChartPane chart={open.chart} at={open.at} />
        </main>
      ) : isLockedOut ? (
        <LockedOut />
      ) : (
        desk === "home" && <Home onPatient={openPatient} onDraft={openDraft} />
      )}
      {finding && (
        <dialog
          class="finder-dialog"
          aria-label="Find a patient"
          closedby="any"
          ref={showModal}
          onClose={() => setFinding(false)}
        >
          <Finder onPick={openPatient} />
        </dialog>
      )}
    </>
  );
}

/** A note that could not be saved stays in sight after the clinician has moved to another. */
function UnsavedElsewhere({ desk, onOpen }: { desk: Desk | undefined; onOpen: (id: string) => void }) {
  const draft = useSignal(failing).find((draft) => draft !== desk?.draft);
  if (!draft) return null;
  return (
    <p class="alert" role="alert">
      Your {draft.noteType.value} note on patient {draft.patient} is not saved yet. Keep this tab open.
      <button onClick={() => onOpen(draft.id.value)}>Show it</button>
    </p>
  );
}
