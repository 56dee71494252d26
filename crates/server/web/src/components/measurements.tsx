import { useState } from "preact/hooks";
import type { Measurement } from "../api";
import { useEvidence } from "../evidence";
import { formatTime } from "../format";
import { Trend } from "./trend";

interface Row extends Measurement {
  /** Its class while a finding rests on it. */
  mark: string;
}

interface Series {
  latest: Row;
  /** Oldest first, the latest included. */
  history: Row[];
}

/** The latest value of each test, under the time it was taken, so that an old value looks old. */
export function Measurements({ section, rows }: { section: "labs" | "vitals"; rows: Measurement[] }) {
  const classOf = useEvidence(section);
  const marked = rows.map((row, index) => ({ ...row, mark: classOf(index, row.name) }));
  // Values in different units never share a plot.
  const tests = Map.groupBy(marked, (row) => JSON.stringify([row.name, row.unit]));
  const series = [...tests.values()].map((history) => ({
    history,
    latest: history.reduce((_, next) => next),
  }));
  series.sort((a, b) => (b.latest.time ?? "").localeCompare(a.latest.time ?? ""));
  return (
    <>
      {[...Map.groupBy(series, ({ latest }) => formatTime(latest.time))].map(([time, group]) => (
        <>
          <h3 class="taken muted">{time}</h3>
          {group.map((test) => (
            <Test {...test} />
          ))}
        </>
      ))}
    </>
  );
}

function Test({ latest, history }: Series) {
  const [isOpened, setOpen] = useState(false);
  const open = isOpened || history.some((row) => row.mark && row !== latest);
  // A value that overflowed its column would break in the middle of a number.
  const isWordy = history.some(({ value }) => value.length > 8);
  return (
    <details
      class={isWordy ? "test wordy" : "test"}
      open={open}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary class={latest.mark}>
        <span>{latest.name}</span>
        {!isWordy && (
          <span>
            <Trend history={history} width={64} height={20} />
          </span>
        )}
        <Value {...latest} />
      </summary>
      {open && (
        <div class="history">
          <Trend history={history} width={340} height={88} labelled />
          <ul>
            {history.toReversed().map((row) => (
              <li class={row.mark}>
                <span class="muted">{formatTime(row.time)}</span> <Value {...row} />
              </li>
            ))}
          </ul>
        </div>
      )}
    </details>
  );
}

function Value({ value, unit, abnormal }: Measurement) {
  return (
    <span class="value">
      {/* A box and no sign: next to a number, "!" reads as a digit. */}
      {abnormal ? (
        <mark title="Flagged abnormal">
          {value}
          <span class="spoken"> abnormal</span>
        </mark>
      ) : (
        <span>{value}</span>
      )}{" "}
      <span class="muted unit">{unit}</span>
    </span>
  );
}
