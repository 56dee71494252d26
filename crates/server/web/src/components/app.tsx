import { useEffect, useRef, useState } from "preact/hooks";
import { api, messageOf, type ChartReply, type View } from "../api";
import { Draft, failing } from "../draft";
import { loadPhrases } from "../editing/dot-phrases";
import type { NoteEditor } from "../editing/note-editor";
import { isMac, nameOf } from "../format";
import { isShared } from "../greeting";
import { loadSession, session } from "../session";
import { lockedOut } from "../token";
import { Banner } from "./banner";
import { ChartPane } from "./chart-pane";
import { showModal } from "./dialog";
import { Finder } from "./finder";
import { Home } from "./home";
import { LockedOut } from "./locked-out";
import { NotePane } from "./note-pane";
import { Top } from "./top";

/** Everything on screen for one patient. It is replaced whole, so two patients never share the page. */
interface Desk extends ChartReply {
  /** What the clinician chose. It lasts while they stay with the patient. */
  view: View;
  noteTypes: string[];
  draft: Draft;
}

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
  const [desk, setDesk] = useState<Desk | "home" | "starting">("starting");
  const [error, setError] = useState<string>();
  const [finding, setFinding] = useState(false);
  // While the next patient loads, keystrokes must not land in the last one's note.
  const [moving, setMoving] = useState(false);
  const isLockedOut = lockedOut.value;
  const launched = session.value?.patient;
  const latestMove = useRef<object>(null);
  const lastNoteType = useRef<string>(null);
  const editor = useRef<NoteEditor>(null);
  const open = typeof desk === "object" ? desk : undefined;

  /** Shows what `load` gives, unless the clinician has asked for something else meanwhile. */
  async function go(load: () => Promise<Desk | "home">) {
    const move = (latestMove.current = {});
    if (open && !open.draft.amends) lastNoteType.current = open.draft.noteType.value;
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

  async function loadDesk(
    id: string,
    draft?: Draft,
    view = id === open?.patient.id ? open.view : {},
  ): Promise<Desk> {
    // The phrases come with the chart, so that a dot typed at once opens their menu.
    const [record, { note_types }] = await Promise.all([api.chart(id, view), api.noteTypes(), loadPhrases()]);
    const noteType = lastNoteType.current ?? note_types[0] ?? "";
    const own = record.chart.notes
      .map((note) => note.type ?? "")
      .filter((type) => type.length <= 200 && !type.endsWith(" addendum"));
    const noteTypes = session.value?.patient ? [...note_types, ...own] : note_types;
    return { ...record, view, noteTypes, draft: draft ?? Draft.blank(id, noteType) };
  }

  async function loadDraft(id: string): Promise<Desk> {
    const draft = await Draft.load(id);
    return loadDesk(draft.patient, draft);
  }

  async function loadStart(noteId?: string | null): Promise<Desk | "home"> {
    const { patient } = await loadSession();
    return noteId ? loadDraft(noteId) : patient ? loadDesk(patient) : "home";
  }

  const goHome = () => void go(loadStart);
  const openPatient = (id: string) => void go(() => loadDesk(id));
  const openDraft = (id: string) => void go(() => loadDraft(id));

  useEffect(() => {
    if (open || isLockedOut) return;
    void go(() => loadStart(new URLSearchParams(location.hash.slice(1)).get("note")));
  }, [isLockedOut]);

  useEffect(() => {
    const findOnKey = (event: KeyboardEvent) => {
      if (event.key !== "k" || !(isMac ? event.metaKey : event.ctrlKey) || session.value?.patient) return;
      event.preventDefault();
      setFinding(true);
    };
    addEventListener("keydown", findOnKey);
    return () => removeEventListener("keydown", findOnKey);
  }, []);

  return (
    <>
      <Top
        onHome={launched ? undefined : goHome}
        onFind={open && !launched ? () => setFinding(true) : undefined}
      />
      {error && (
        <p class="alert" role="alert">
          Could not open that. {error}
          {launched && !open && <button onClick={goHome}>Try again</button>}
        </p>
      )}
      {open && open.warnings.length > 0 && (
        <div class="alert caution" role="alert">
          <div>
            <strong>The chart is incomplete, and so is what the assistant knows.</strong>
            <ul>
              {open.warnings.map((warning) => (
                <li key={warning}>{warning}</li>
              ))}
            </ul>
          </div>
          <button onClick={() => void go(() => loadDesk(open.patient.id, open.draft))}>Read again</button>
        </div>
      )}
      <UnsavedElsewhere desk={open} onOpen={openDraft} />
      {open ? (
        <main class="desk" key={open.patient.id} inert={moving}>
          <Banner patient={open.patient} chart={open.chart} at={open.at} warnings={open.warnings} />
          <NotePane
            key={open.draft}
            draft={open.draft}
            view={{ ...open.view, at: open.at }}
            editorRef={editor}
            patientName={nameOf(open.patient)}
            noteTypes={open.noteTypes}
            onOpen={openDraft}
            onNew={() => openPatient(open.patient.id)}
            onAddendum={() => void go(() => loadDesk(open.patient.id, open.draft.addendum()))}
          />
          <ChartPane
            record={open}
            view={open.view}
            editor={editor}
            onView={(view) => go(() => loadDesk(open.patient.id, open.draft, view))}
          />
        </main>
      ) : isLockedOut ? (
        <LockedOut />
      ) : desk === "home" ? (
        !launched && <Home onPatient={openPatient} onDraft={openDraft} />
      ) : (
        launched && (
          <main class="home">
            <p class="muted" role="status">
              Reading from the EHR…
            </p>
          </main>
        )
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
  const draft = failing.value.find((draft) => draft !== desk?.draft);
  if (!draft) return null;
  return (
    <p class="alert" role="alert">
      Your {draft.noteType.value} note on patient {draft.patient} is not saved yet. Keep this tab open.
      <button onClick={() => onOpen(draft.id.value)}>Show it</button>
    </p>
  );
}
