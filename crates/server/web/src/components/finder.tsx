import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { api } from "../api";
import { formatDay, identifierOf, joinKnown, nameOf, sexOf } from "../format";
import { useRequest } from "../use-request";
import { Icon } from "./icon";

/** Patient search, as a combobox whose list is always open. */
export function Finder({ onPick }: { onPick: (id: string) => void }) {
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const [entered, setEntered] = useState(false);
  const search = useRequest(() => api.searchPatients(text), text);
  const patients = search.error ? [] : (search.value?.patients ?? []);
  const input = useRef<HTMLInputElement>(null);
  const list = useId();
  const optionId = (index: number) => `${list}-${String(index)}`;

  useLayoutEffect(() => {
    input.current?.focus();
  }, []);

  // Enter waits for the results of what was typed. The list on screen may still be an earlier search's.
  useEffect(() => {
    if (!entered || search.pending) return;
    setEntered(false);
    if (patients[active]) onPick(patients[active].id);
  }, [entered, search.pending]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === "Enter") setEntered(true);
    if ((event.key !== "ArrowDown" && event.key !== "ArrowUp") || patients.length === 0) return;
    event.preventDefault();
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
          placeholder="Search by name or ID"
          autocomplete="off"
          maxLength={200}
          onKeyDown={onKeyDown}
          onInput={(event) => {
            setText(event.currentTarget.value);
            setActive(0);
            setEntered(false);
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
            onClick={() => onPick(patient.id)}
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
          <p class="empty">No patient matches. Try part of a name, or the ID from the export.</p>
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
