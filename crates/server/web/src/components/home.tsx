import { useState } from "preact/hooks";
import { api, type SavedSummary } from "../api";
import { hasUnsavedNotes } from "../edited-note";
import { formatSaved, identifierOf, joinKnown, nameOf } from "../format";
import { notice, openNote, openPatient, stay, takeTyped } from "../navigation";
import { useRequest } from "../use-request";
import { Finder } from "./finder";

export function Home() {
  const [typed] = useState(takeTyped);
  const { value, error, retry } = useRequest(() => api.savedNotes(), String(hasUnsavedNotes()));
  const notes = value?.drafts ?? [];
  return (
    <main class="home">
      <h1>Who is the note for?</h1>
      {/* One whose note was taken away may still be typing, and their Enter must not open another patient. */}
      <Finder takesFocus={!notice.value} start={typed} onPick={openPatient} onSearch={stay} />
      {error && (
        <p class="alert" role="alert">
          Your notes could not be listed. {error} <button onClick={retry}>Try again</button>
        </p>
      )}
      <Notes title="Unsigned notes" notes={notes.filter(({ signed }) => !signed)} />
      <Notes title="Recently signed" notes={notes.filter(({ signed }) => signed)} />
    </main>
  );
}

function Notes({ title, notes }: { title: string; notes: SavedSummary[] }) {
  if (notes.length === 0) return null;
  return (
    <section aria-label={title}>
      <h2 class="label">{title}</h2>
      <ul class="recent card">
        {notes.map((note) => (
          <li key={note.id}>
            <button onClick={() => openNote(note.id)}>
              <span>
                <strong>{nameOf(note.patient)}</strong>{" "}
                <span class="muted">{note.patient.name && identifierOf(note.patient)}</span>
              </span>
              <span class="muted">{joinKnown([note.note_type, formatSaved(note.saved_at)])}</span>
              <span class="muted excerpt">{note.excerpt || "Empty"}</span>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
