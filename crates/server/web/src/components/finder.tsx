import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { api } from "../api";
import { formatDay, identifierOf, joinKnown, nameOf, sexOf } from "../format";
import { useRequest } from "../use-request";
import { Icon } from "./icon";

/** The server's limit on a search. */
const SEARCH_CHARACTERS = 200;

interface Props {
  /** What was typed before the finder was there. */
  start?: string;
  takesFocus?: boolean;
  /** `typedAhead` followed the Enter, and is meant for the note. */
  onPick: (id: string, typedAhead: string) => void;
  onSearch?: () => void;
}

/** Patient search, as a combobox whose list is always open. */
export function Finder({ start = "", takesFocus = true, onPick, onSearch }: Props) {
  const [text, setText] = useState(start);
  const [active, setActive] = useState(0);
  // Where Enter was pressed in the text. It waits for that text's results: the list may be an earlier search's.
  const [enters, setEnters] = useState<number[]>([]);
  const sought = text.slice(0, enters[0]).slice(0, SEARCH_CHARACTERS);
  const search = useRequest(() => api.searchPatients(sought), sought);
  const patients = search.error ? [] : (search.value?.patients ?? []);
  const input = useRef<HTMLInputElement>(null);
  const list = useId();
  const optionId = (index: number) => `${list}-${String(index)}`;

  useLayoutEffect(() => {
    if (takesFocus) input.current?.focus();
  }, []);

  useLayoutEffect(() => {
    if (enters.length === 0 || search.pending) return;
    setEnters([]);
    const lines = enters.map((from, line) => text.slice(from, enters[line + 1]));
    if (patients[active]) onPick(patients[active].id, lines.join("\n").replace(/^\n+/, ""));
  }, [enters, search.pending]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === "Enter" || (event.key === "Tab" && enters.length > 0)) event.preventDefault();
    if (event.key === "Enter") setEnters([...enters, text.length]);
    if ((event.key !== "ArrowDown" && event.key !== "ArrowUp") || patients.length === 0) return;
    event.preventDefault();
    // The same place in the next list would be somebody else's.
    if (search.pending) return;
    const next = (active + (event.key === "ArrowDown" ? 1 : patients.length - 1)) % patients.length;
    setActive(next);
    document.getElementById(optionId(next))?.scrollIntoView({ block: "nearest" });
  }

  return (
    <div class="finder card">
      <label>
        <Icon name="search" />
        <input
          ref={input}
          type="text"
          role="combobox"
          aria-label="Patient name or ID"
          aria-expanded={patients.length > 0}
          aria-controls={list}
          aria-activedescendant={patients[active] && optionId(active)}
          placeholder="Search by name, MRN or ID"
          autocomplete="off"
          value={text}
          onKeyDown={onKeyDown}
          onInput={({ currentTarget: { value } }) => {
            onSearch?.();
            setText(value);
            setActive(0);
            setEnters(enters.filter((place) => value.startsWith(text.slice(0, place))));
          }}
        />
      </label>
      <ul id={list} role="listbox" aria-label="Patients" tabIndex={-1} hidden={patients.length === 0}>
        {patients.map((patient, index) => (
          <li
            key={patient.id}
            id={optionId(index)}
            role="option"
            aria-selected={index === active}
            onClick={() => onPick(patient.id, "")}
          >
            <strong>{nameOf(patient)}</strong>
            <span class="muted">
              {joinKnown([sexOf(patient), patient.born && `born ${formatDay(patient.born)}`])}
            </span>
            {patient.name && <span class="muted id">{identifierOf(patient)}</span>}
          </li>
        ))}
      </ul>
      <div role="status">
        {search.error ? (
          <p class="empty">
            {search.error} <button onClick={search.retry}>Try again</button>
          </p>
        ) : search.value?.more ? (
          <p class="more muted">More patients match. Keep typing to narrow the list.</p>
        ) : search.pending || patients.length > 0 ? null : text.trim() ? (
          <p class="empty">No patient matches. Try part of a name, the record number, or the export's ID.</p>
        ) : (
          <p class="empty">
            This workspace has no patients yet. Add an export with <code>notewright import</code>, or try a
            sample ward with <code>notewright demo</code>.
          </p>
        )}
      </div>
    </div>
  );
}
