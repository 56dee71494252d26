import { useState } from "preact/hooks";
import { api, type DraftSummary } from "../api";
import { hasUnsavedDrafts } from "../draft";
import { formatSaved, identifierOf, joinKnown, nameOf } from "../format";
import { notice, openNote, openPatient, stay, takeTyped } from "../navigation";
import { useRequest } from "../use-request";
import { Finder } from "./finder";

export function Home() {
  const [typed] = useState(takeTyped);
  const { value, error, retry } = useRequest(() => api.drafts(), String(hasUnsavedDrafts()));
  const drafts = value?.drafts ?? [];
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
      <Notes title="Unsigned notes" drafts={drafts.filter(({ signed }) => !signed)} />
      <Notes title="Recently signed" drafts={drafts.filter(({ signed }) => signed)} />
    </main>
  );
}

function Notes({ title, drafts }: { title: string; drafts: DraftSummary[] }) {
  if (drafts.length === 0) return null;
  return (
    <section aria-label={title}>
      <h2 class="label">{title}</h2>
      <ul class="recent card">
        {drafts.map((draft) => (
          <li key={draft.id}>
            <button onClick={() => openNote(draft.id)}>
              <span>
                <strong>{nameOf(draft.patient)}</strong>{" "}
                <span class="muted">{draft.patient.name && identifierOf(draft.patient)}</span>
              </span>
              <span class="muted">{joinKnown([draft.note_type, formatSaved(draft.saved_at)])}</span>
              <span class="muted excerpt">{draft.excerpt || "Empty"}</span>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
