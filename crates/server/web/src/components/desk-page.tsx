import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { followChart } from "../chart/follow";
import type { Desk } from "../desk";
import type { NoteEditor } from "../editing/note-editor";
import { nameOf } from "../format";
import {
  arrival,
  dismissNews,
  move,
  openNew,
  openNote,
  showChart,
  showForgotten,
  showView,
  takeTyped,
} from "../navigation";
import { Banner } from "./banner";
import { ChartNews } from "./chart-news";
import { ChartPane } from "./chart-pane";
import { NotePane } from "./note-pane";

export function DeskPage({ desk: { record, view, noteTypes, edited, news } }: { desk: Desk }) {
  const { patient, chart, at, gaps } = record;
  const editor = useRef<NoteEditor>(null);
  const [isStale, setStale] = useState(false);

  useLayoutEffect(() => editor.current?.takeKeys(takeTyped()), [arrival.value]);

  // At once, so that a late answer about the last chart cannot replace this one.
  useLayoutEffect(
    () => followChart(record, view, { onChart: showChart, onStale: setStale, onForgotten: showForgotten }),
    [record, view],
  );

  const checked = useRef(record.version);
  useEffect(() => {
    if (checked.current !== record.version) editor.current?.chartChanged();
    checked.current = record.version;
  }, [record.version]);

  return (
    <>
      {gaps.length > 0 && (
        <div class="alert caution" role="alert">
          <div>
            <strong>The chart is incomplete, and so is what the assistant knows.</strong>
            <ul>
              {gaps.map(({ message }) => (
                <li key={message}>{message}</li>
              ))}
            </ul>
          </div>
          <button
            onClick={() => {
              editor.current?.focus();
              void showView(view);
            }}
          >
            Read again
          </button>
        </div>
      )}
      {/* While the next note loads, keystrokes must not land in this one. */}
      <main class="desk" inert={move.value !== undefined}>
        <Banner patient={patient} chart={chart} at={at} gaps={gaps} />
        <NotePane
          key={edited}
          edited={edited}
          view={view}
          editorRef={editor}
          patientName={nameOf(patient)}
          noteTypes={noteTypes}
          onOpen={openNote}
          onNew={() => openNew(patient.id)}
          onAddendum={() => openNew(patient.id, edited.addendum())}
        />
        <ChartPane record={record} view={view} editor={editor} onView={showView}>
          <ChartNews
            lines={news}
            isStale={isStale}
            onDismiss={() => {
              dismissNews();
              editor.current?.focus();
            }}
          />
        </ChartPane>
      </main>
    </>
  );
}
