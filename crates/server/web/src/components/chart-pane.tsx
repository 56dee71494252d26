import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Chart, EarlierNote } from "../api";
import { evidence, useEvidence } from "../evidence";
import { formatTime } from "../format";
import { useSignal } from "../signal";
import { Summary } from "./chart-summary";

export function ChartPane({ chart, at }: { chart: Chart; at: string }) {
  const [showsNotes, setShowsNotes] = useState(false);
  const pane = useRef<HTMLElement>(null);
  const noteClass = useEvidence("notes");
  const row = useSignal(evidence).find(({ section }) => section !== "patient" && section !== "allergies");
  useEffect(() => {
    if (!row) return;
    setShowsNotes(row.section === "notes");
    const frame = requestAnimationFrame(() => revealEvidence(pane.current));
    return () => cancelAnimationFrame(frame);
  }, [row]);
  const tab = (label: ComponentChildren, isNotes: boolean) => (
    <button aria-pressed={showsNotes === isNotes} onClick={() => setShowsNotes(isNotes)}>
      {label}
    </button>
  );
  return (
    <section class="chart" aria-label="Chart" ref={pane}>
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
        {chart.notes
          .map((note, index) => (
            <Earlier
              key={index}
              note={note}
              startsOpen={index === chart.notes.length - 1}
              mark={noteClass(index, note.type)}
            />
          ))
          .toReversed()}
      </div>
    </section>
  );
}

/** Scrolls only the chart: in a narrow window the page must stay at the note. */
function revealEvidence(pane: HTMLElement | null): void {
  const body = pane?.querySelector(".chart-body:not([hidden])");
  const row = body?.querySelector(".evidence");
  if (!body || !row) return;
  row.closest("details.section")?.setAttribute("open", "");
  const [frame, { top, bottom }] = [body.getBoundingClientRect(), row.getBoundingClientRect()];
  if (top < frame.top || bottom > frame.bottom) body.scrollTop += top - frame.top - frame.height / 3;
}

/** The text is drawn only once opened: a long stay has thousands of notes. */
function Earlier({ note, startsOpen, mark }: { note: EarlierNote; startsOpen: boolean; mark: string }) {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details class="section earlier" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class={mark}>
        <strong>{note.type || "Note"}</strong> <span class="muted">{formatTime(note.time)}</span>
      </summary>
      {open && <p>{note.text}</p>}
    </details>
  );
}
