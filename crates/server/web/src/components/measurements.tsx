import { useState } from "preact/hooks";
import type { Measurement } from "../api";
import { formatTime } from "../format";
import { Trend } from "./trend";

interface Series {
  latest: Measurement;
  /** Oldest first, the latest included. */
  history: Measurement[];
}

/** The latest value of each test, under the time it was taken, so that an old value looks old. */
export function Measurements({ rows }: { rows: Measurement[] }) {
  // Values in different units never share a plot.
  const tests = Map.groupBy(rows, (row) => JSON.stringify([row.name, row.unit]));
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
  const [open, setOpen] = useState(false);
  // A value that overflowed its column would break in the middle of a number.
  const isWordy = history.some(({ value }) => value.length > 8);
  return (
    <details class={isWordy ? "test wordy" : "test"} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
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
              <li>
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
