import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Chart, EarlierNote, Order } from "../api";
import { formatTime } from "../format";
import { Measurements } from "./measurements";

const either = new Intl.ListFormat("en", { type: "disjunction" });

export function ChartPane({ chart, at }: { chart: Chart; at: string }) {
  const [showsNotes, setShowsNotes] = useState(false);
  const tab = (label: ComponentChildren, isNotes: boolean) => (
    <button aria-pressed={showsNotes === isNotes} onClick={() => setShowsNotes(isNotes)}>
      {label}
    </button>
  );
  return (
    <section class="chart" aria-label="Chart">
      <div class="chart-tabs">
        {tab("Chart", false)}
        {tab(
          <>
            Earlier notes <span class="count">{chart.notes.length}</span>
          </>,
          true,
        )}
      </div>
      <div class="chart-body card" hidden={showsNotes}>
        <Summary chart={chart} at={at} />
      </div>
      <div class="chart-body card" hidden={!showsNotes}>
        {chart.notes.length === 0 && <p class="empty">The chart holds no earlier notes.</p>}
        {chart.notes.toReversed().map((note, index) => (
          <Earlier note={note} startsOpen={index === 0} />
        ))}
      </div>
    </section>
  );
}

function Summary({ chart, at }: { chart: Chart; at: string }) {
  const orders: Order[] = chart.orders ?? chart.medications.map((name) => ({ name }));
  const problems = chart.problems.map((problem) => <li>{problem}</li>);
  const medications = orders.map(({ name, dose, route, frequency }) => (
    <li class="pair">
      <span>{name}</span> <span class="muted">{[dose, route, frequency].filter(Boolean).join(" ")}</span>
    </li>
  ));
  const cultures = chart.microbiology.toReversed().map(({ specimen, result, time }) => (
    <li class="pair">
      <span>
        {specimen} <small class="muted">{formatTime(time)}</small>
      </span>
      <span>{result}</span>
    </li>
  ));
  const sections: [string, unknown[], ComponentChildren][] = [
    ["Problems", problems, <ul class="rows">{problems}</ul>],
    ["Medications", medications, <ul class="rows">{medications}</ul>],
    ["Labs", chart.labs, <Measurements rows={chart.labs} />],
    ["Vitals", chart.vitals, <Measurements rows={chart.vitals} />],
    ["Microbiology", cultures, <ul class="rows">{cultures}</ul>],
  ];
  const missing = sections.filter(([, rows]) => rows.length === 0).map(([title]) => title.toLowerCase());
  return (
    <>
      {sections.map(
        ([title, rows, content]) =>
          rows.length > 0 && (
            <details class="section" open>
              <summary>
                <h2 class="label">{title}</h2>
              </summary>
              {content}
            </details>
          ),
      )}
      <p class="missing muted">
        The chart as of {formatTime(at)}. {missing.length > 0 && `It lists no ${either.format(missing)}.`}
      </p>
    </>
  );
}

/** The text is drawn only once opened: a long stay has thousands of notes. */
function Earlier({ note, startsOpen }: { note: EarlierNote; startsOpen: boolean }) {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details class="section earlier" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <strong>{note.type || "Note"}</strong> <span class="muted">{formatTime(note.time)}</span>
      </summary>
      {open && <p>{note.text}</p>}
    </details>
  );
}
