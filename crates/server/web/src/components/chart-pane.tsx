import type { ComponentChildren, RefObject } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ChartReply, View } from "../api";
import { filtered, withUniqueIds } from "../chart/items";
import { chartItems, noteItems } from "../chart/sections";
import { focusInSight, Tree } from "../chart/tree";
import type { NoteEditor } from "../editing/note-editor";
import { INSERT_KEY } from "../editing/omissions";
import { evidence } from "../evidence";
import { counted, formatTime, PANE_KEY } from "../format";
import { Icon } from "./icon";
import { TimeDialog } from "./time-dialog";

interface Props {
  record: ChartReply;
  view: View;
  editor: RefObject<NoteEditor | null>;
  /** Ends once the page shows that chart, or has said why not. */
  onView: (view: View) => Promise<void>;
  /** Goes under the rows. */
  children: ComponentChildren;
}

const BODY = ".chart-body:not([hidden])";

export function ChartPane({ record, view, editor, onView, children }: Props) {
  const [showsNotes, setShowsNotes] = useState(false);
  const [filter, setFilter] = useState("");
  const [choosesTime, setChoosesTime] = useState(false);
  const pane = useRef<HTMLElement>(null);
  const filterBox = useRef<HTMLInputElement>(null);
  const cited = evidence.value;

  const focusTree = () => {
    const row = pane.current?.querySelector<HTMLElement>(`${BODY} [tabindex="0"]`) ?? filterBox.current;
    if (row) focusInSight(row);
  };
  // The row that asked for the change may be gone after it.
  const keepFocus = () => document.activeElement === document.body && focusTree();
  // The items outlive this drawing, and the note on show may be another by the time they are used.
  const showAll = useRef(() => undefined as unknown);
  showAll.current = () => onView({ ...view, window: "all" }).then(() => requestAnimationFrame(keepFocus));
  const whole = useMemo(
    () => [chartItems, noteItems].map((items) => withUniqueIds(items(record, () => showAll.current()))),
    [record],
  );
  const [chart = [], notes = []] = useMemo(
    () => whole.map((items) => filtered(items, filter, cited)),
    [whole, filter, cited],
  );

  const row = cited.find(({ section }) => section !== "patient" && section !== "allergies");
  useEffect(() => {
    if (!row) return;
    setShowsNotes(row.section === "notes");
    const frame = requestAnimationFrame(() => revealEvidence(pane.current));
    return () => cancelAnimationFrame(frame);
  }, [row]);

  useEffect(() => {
    const switchPanes = (event: KeyboardEvent) => {
      if (event.key !== PANE_KEY || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      if (pane.current?.contains(document.activeElement)) editor.current?.focusInSight();
      else focusTree();
    };
    addEventListener("keydown", switchPanes);
    return () => removeEventListener("keydown", switchPanes);
  }, []);

  function onKeyDown(event: KeyboardEvent) {
    const isInFilter = event.target === filterBox.current;
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape") {
      if (filter) setFilter("");
      else editor.current?.focusInSight();
    } else if (isInFilter && ["ArrowDown", "Enter"].includes(event.key)) {
      const first = filter ? pane.current?.querySelector<HTMLElement>(`${BODY} .row`) : undefined;
      if (first) focusInSight(first);
      else focusTree();
    } else {
      // The letter then lands in the filter, and begins it anew.
      if (!isInFilter && /^\S$/u.test(event.key) && filterBox.current) {
        focusInSight(filterBox.current);
        filterBox.current.select();
      }
      return;
    }
    event.preventDefault();
  }

  const tab = (label: ComponentChildren, isNotes: boolean) => (
    <button aria-pressed={showsNotes === isNotes} onClick={() => setShowsNotes(isNotes)}>
      {label}
    </button>
  );
  const body = (label: string, isNotes: boolean) => (
    <div class="chart-body" hidden={showsNotes !== isNotes}>
      <Tree
        label={label}
        items={isNotes ? notes : chart}
        view={view}
        filter={filter.trim()}
        evidence={cited}
        onInsert={(piece) => editor.current?.insert(piece)}
      />
    </div>
  );
  const total = record.overview.cuts.find(({ section }) => section === "notes")?.total;
  const isFiltered = filter.trim() !== "";
  const noteCount = isFiltered ? notes.length : record.chart.notes.length;
  const isEarlier = view.at !== undefined && record.at < record.overview.present;
  return (
    <section class="chart" aria-label="Chart" ref={pane}>
      <div class="chart-tabs">
        {tab("Chart", false)}
        {tab(
          <>
            Earlier notes{" "}
            <span>
              {noteCount}
              {total && !isFiltered ? ` of ${String(total)}` : ""}
            </span>
          </>,
          true,
        )}
        <button
          class={isEarlier ? "as-of earlier-time" : "as-of"}
          title="Choose the chart's time or stay"
          aria-haspopup="dialog"
          onClick={() => setChoosesTime(true)}
        >
          <Icon name="clock" /> <span class="spoken">As of</span> {formatTime(record.at)}
        </button>
      </div>
      <div class="chart-card card" onKeyDown={onKeyDown}>
        <div class="filter">
          <Icon name="search" />
          <input
            ref={filterBox}
            type="search"
            aria-label="Filter the rows"
            placeholder="Filter"
            autocomplete="off"
            spellcheck={false}
            value={filter}
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
          <span id="chart-keys" class="muted">
            <kbd>{PANE_KEY}</kbd> note <kbd>{INSERT_KEY}</kbd> insert row
          </span>
        </div>
        <p class="no-match muted" role="status">
          {isFiltered &&
            (showsNotes ? notes : chart).length === 0 &&
            `No row here matches.${elsewhere(showsNotes, chart.length, notes.length)}`}
        </p>
        {body("Rows of the chart", false)}
        {body("Earlier notes", true)}
      </div>
      {children}
      {choosesTime && (
        <TimeDialog
          record={record}
          view={view}
          onChoose={(next) => {
            setChoosesTime(false);
            // After the dialog has gone.
            queueMicrotask(() => editor.current?.focus());
            void onView(next);
          }}
          onClose={() => setChoosesTime(false)}
        />
      )}
    </section>
  );
}

function elsewhere(showsNotes: boolean, sections: number, notes: number): string {
  if (showsNotes) return sections > 0 ? " The chart has a match." : "";
  return notes > 0 ? ` Found in ${counted(notes, "earlier note")}.` : "";
}

/** Scrolls only the chart: in a narrow window the page must stay at the note. */
function revealEvidence(pane: HTMLElement | null): void {
  const body = pane?.querySelector(BODY);
  const row = body?.querySelector(".evidence");
  if (!body || !row) return;
  const [frame, { top, bottom }] = [body.getBoundingClientRect(), row.getBoundingClientRect()];
  if (top < frame.top || bottom > frame.bottom) body.scrollTop += top - frame.top - frame.height / 3;
}
