// After a launch: the encounter that a note is filed under, and what would keep it out of the EHR.

import { signal } from "@preact/signals";
import { api, type Filing } from "../api";
import type { EditedNote } from "../edited-note";
import { formatTime, joinKnown } from "../format";
import { session } from "../session";
import { useRequest } from "../use-request";

/** A launched tab has one patient, so the choice holds for all of its notes. */
const chosen = signal<string>();

export interface Prospects {
  encounters: Filing["encounters"];
  /** The one that the user chose in place of the launch's. */
  chosen?: string;
  encounter: string | null;
  obstacles: string[];
}

export function useProspects(edited: EditedNote): Prospects {
  const [isLaunched, noteType] = [Boolean(session.value?.patient), edited.noteType.value];
  const ask = () => (isLaunched ? api.filing(noteType) : Promise.resolve(undefined));
  const { value } = useRequest(ask, JSON.stringify([isLaunched, noteType]));
  // An addendum goes under its note's encounter.
  const hasEncounter = chosen.value !== undefined || edited.amends !== null;
  const standing = value?.obstacles.filter(({ kind }) => kind !== "no_encounter" || !hasEncounter) ?? [];
  return {
    encounters: value?.encounters ?? [],
    chosen: chosen.value,
    encounter: chosen.value ?? value?.encounter ?? null,
    obstacles: standing.map(({ message }) => message),
  };
}

export function EncounterChoice({ prospects: { encounters, encounter } }: { prospects: Prospects }) {
  if (encounters.length === 0) return null;
  const isListed = encounters.some(({ id }) => id === encounter);
  return (
    <label class="encounter">
      <span class="muted">Encounter</span>
      <select
        value={isListed ? (encounter ?? "") : ""}
        onChange={(event) => (chosen.value = event.currentTarget.value || undefined)}
      >
        {!isListed && <option value="">{encounter ? "The EHR's open encounter" : "No encounter"}</option>}
        {encounters.map((choice) => (
          <option key={choice.id} value={choice.id}>
            {nameOfEncounter(choice)}
          </option>
        ))}
      </select>
    </label>
  );
}

export function nameOfEncounter({ name, start, under_way }: Filing["encounters"][number]): string {
  return joinKnown([name, start && formatTime(start), under_way ? "under way" : null]);
}

export function Obstacles({ prospects: { obstacles } }: { prospects: Prospects }) {
  if (obstacles.length === 0) return null;
  return (
    <p class="alert caution" role="alert">
      As it stands, this note will not reach the chart. {obstacles.join(" ")}
    </p>
  );
}
