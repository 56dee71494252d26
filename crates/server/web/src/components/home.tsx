import { useLayoutEffect } from "preact/hooks";
import { api } from "../api";
import { formatSaved, identifierOf, joinKnown, nameOf } from "../format";
import { useRequest } from "../use-request";
import { Finder } from "./finder";

interface Props {
  onPatient: (id: string) => void;
  onDraft: (id: string) => void;
}

export function Home({ onPatient, onDraft }: Props) {
  const drafts = useRequest(() => api.drafts()).value?.drafts ?? [];
  useLayoutEffect(() => {
    history.replaceState(null, "", "/");
  }, []);
  return (
    <main class="home">
      <h1>Who is the note for?</h1>
      <Finder onPick={onPatient} />
      {drafts.length > 0 && (
        <section>
          <h2 class="label">Recent notes</h2>
          <ul class="recent card">
            {drafts.map((draft) => (
              <li key={draft.id}>
                <button onClick={() => onDraft(draft.id)}>
                  <span>
                    <strong>{nameOf(draft.patient)}</strong>{" "}
                    <span class="muted">{draft.patient.name && identifierOf(draft.patient)}</span>
                  </span>
                  <span class="muted">
                    {joinKnown([
                      draft.note_type,
                      draft.signed ? "Signed" : null,
                      formatSaved(draft.saved_at),
                    ])}
                  </span>
                  <span class="muted excerpt">{draft.excerpt || "Empty"}</span>
                </button>
              </li>
            ))}
          </ul>
        </section>
      )}
    </main>
  );
}
