// Every signed note of this patient that the chart does not have yet, whichever note is open.

import { useState } from "preact/hooks";
import { api, messageOf, type SavedSummary } from "../api";
import { formatSaved } from "../format";
import { session } from "../session";
import type { Saved } from "./saved-notes";

/** A refused note goes again under `encounter`, if the user has chosen one. */
export function Deliveries({ saved: { notes, refresh }, encounter }: { saved: Saved; encounter?: string }) {
  // It speaks of one note, and holds until the list has been read again.
  const [failure, setFailure] = useState<{ id: string; notes: SavedSummary[]; message: string }>();
  const failureOf = (id: string) =>
    failure?.id === id && failure.notes === notes ? failure.message : undefined;
  const deliver = (id: string, in_chart?: boolean) => () => {
    if (in_chart && !confirm("Is this note in the EHR? Notewright will then never send it.")) return;
    // One that may have arrived keeps the encounter that it was sent with.
    const isInDoubt = notes.some((note) => note.id === id && note.delivery?.in_doubt);
    setFailure(undefined);
    api
      .deliverNote(id, { in_chart, encounter: isInDoubt ? undefined : encounter })
      .then(refresh, (error: unknown) => setFailure({ id, notes, message: messageOf(error) }));
  };
  return (
    <>
      {notes.map(({ id, note_type, saved_at, delivery, own, author }) => {
        const name = `The signed ${note_type} note of ${formatSaved(saved_at)}`;
        if (delivery?.state === "waiting") {
          return (
            <p key={id} class="alert caution" role="status">
              {name} is on its way to the chart.{" "}
              {delivery.problem && `${delivery.problem} Nothing needs doing yet.`}
            </p>
          );
        }
        if (delivery?.state !== "refused") return null;
        const cause = own ? (failureOf(id) ?? delivery.problem) : `${author} is asked about it.`;
        return delivery.in_doubt ? (
          <div key={id} class="alert question" role="alert">
            <p>
              {name} is kept here, and may not have reached the chart. {cause}{" "}
              {own && "Please look in the EHR: is it there?"}
            </p>
            {own && (
              <>
                <button onClick={deliver(id)}>Search again</button>
                <button onClick={deliver(id, false)}>No, send it again</button>
                <button onClick={deliver(id, true)}>Yes, it is there</button>
              </>
            )}
          </div>
        ) : (
          <div key={id} class="alert question" role="alert">
            <p>
              {name} is kept here, but has not reached the chart. {cause}
            </p>
            {own && <button onClick={deliver(id)}>Send again</button>}
            {own && session.value?.patient && (
              <button onClick={deliver(id, true)}>I have copied it into the EHR</button>
            )}
          </div>
        );
      })}
    </>
  );
}
