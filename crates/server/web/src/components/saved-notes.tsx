// A patient's saved notes.

import { useEffect } from "preact/hooks";
import { api, type SavedSummary } from "../api";
import type { EditedNote } from "../edited-note";
import { formatSaved } from "../format";
import { isShared } from "../greeting";
import { useRequest } from "../use-request";
import { Icon } from "./icon";

const POLL_MS = 1500;

export interface Saved {
  /** The last saved first. */
  notes: SavedSummary[];
  refresh: () => void;
}

interface Props {
  id: string;
  saved: Saved;
  onOpen: (id: string) => void;
}

/**
 * Asks again for as long as a note is on its way to the chart. One that is held up waits for a person, perhaps
 * in another window, and each listing is audited: it is asked about when the user comes back.
 */
export function useSavedNotes(edited: EditedNote): Saved {
  const key = `${edited.id.value} ${edited.state.value}`;
  const { value, pending, retry } = useRequest(() => api.savedNotes(edited.patient), key);
  const notes = value?.drafts ?? [];
  useEffect(() => {
    if (pending || !notes.some((note) => note.delivery?.state === "waiting")) return;
    const timer = setTimeout(retry, POLL_MS);
    return () => clearTimeout(timer);
  }, [pending]);
  useEffect(() => {
    if (pending || !notes.some((note) => note.delivery?.state === "refused")) return;
    addEventListener("focus", retry);
    return () => removeEventListener("focus", retry);
  }, [pending]);
  return { notes, refresh: retry };
}

export function SavedNotes({ id, saved: { notes }, onOpen, onNew }: Props & { onNew: () => void }) {
  return (
    <nav class="saved-notes" aria-label="This patient's saved notes">
      <button aria-current={!notes.some((note) => note.id === id)} onClick={onNew}>
        <Icon name="plus" /> New note
      </button>
      {notes.map((note) => (
        <button
          key={note.id}
          title={note.excerpt}
          aria-current={note.id === id}
          onClick={() => {
            if (note.id !== id) onOpen(note.id);
          }}
        >
          {note.signed && (
            <>
              <Icon name="lock" />
              <span class="spoken">Signed</span>
            </>
          )}
          {note.note_type} <span class="muted">{formatSaved(note.saved_at)}</span>
        </button>
      ))}
    </nav>
  );
}

/** Links a note and its addenda, so that nobody reads one without the other. */
export function Addenda({ id, amends, saved: { notes }, onOpen }: Props & { amends: string | null }) {
  const related = notes.filter((note) => note.id === amends || note.amends === id).toReversed();
  if (related.length === 0) return null;
  return (
    <p class="addenda">
      <span class="muted">{amends ? "Adds to" : "Addenda"}</span>
      {related.map((note) => (
        <button key={note.id} class="quiet" title={note.excerpt} onClick={() => onOpen(note.id)}>
          {note.note_type}, {isShared && `${note.author}, `}
          {note.signed ? formatSaved(note.saved_at) : "unsigned"}
        </button>
      ))}
    </p>
  );
}
