// Labs and vital signs by panel, with the last days side by side.

import type { ChartReply, Measurement, Panel } from "../api";
import { counted, formatNear, formatTime, wallClock } from "../format";
import type { Item, RowName } from "./items";
import { dated, fromChart, listed, section, Value, words } from "./parts";
import { Trend } from "./trend";

const DAYS = 4;
/** A longer value would break in the middle of a number. */
const CELL_CHARACTERS = 7;
/** A panel starts folded if its results are this much older than the newest of any. */
const STALE_MS = 3 * 86_400_000;

interface Result extends Measurement {
  row: RowName;
  /** Empty without a time. */
  day: string;
}

interface Test {
  id: string;
  label: string;
  names: string[];
  /** Oldest first. */
  history: Result[];
  latest: Result;
}

export function labs(record: ChartReply, more: Item[]): Item[] {
  const panels = record.overview.labs.map((panel) => ({
    title: panel.title,
    tests: testsOf(record, "labs", panel),
  }));
  const newest = (tests: Test[]) =>
    Math.max(...tests.map(({ latest }) => (latest.time ? wallClock(latest.time) : 0)));
  const all = panels.flatMap(({ tests }) => tests);
  const children = panels.map(({ title, tests }) => {
    const { heading, rows } = table(title, tests, record.at);
    const draw = () => (
      <>
        <span>
          {title} <span class="count">{tests.length}</span>
        </span>{" "}
        {heading}
      </>
    );
    const startsOpen = newest(all) - newest(tests) <= STALE_MS;
    return section(title, tests.length, rows, {
      id: `Labs: ${title}`,
      class: "subheading grid",
      draw,
      startsOpen,
    });
  });
  return all.length + more.length > 0 ? [section("Labs", all.length, [...children, ...more])] : [];
}

export function vitals(record: ChartReply, more: Item[]): Item[] {
  const tests = record.overview.vitals.flatMap((panel) => testsOf(record, "vitals", panel));
  const { heading, rows } = table("Vitals", tests, record.at);
  const draw = () => (
    <>
      <span>
        <span class="label">Vitals</span> <span class="count">{tests.length}</span>
      </span>{" "}
      {heading}
    </>
  );
  const children = [...rows, ...more];
  return children.length > 0
    ? [section("Vitals", tests.length, children, { class: "heading grid", draw })]
    : [];
}

function testsOf({ chart }: ChartReply, section: "labs" | "vitals", panel: Panel): Test[] {
  return panel.tests.flatMap(({ label, names, rows }) => {
    const history = rows.flatMap((index) => {
      const it = chart[section][index];
      return it ? [{ ...it, row: { section, index, name: it.name }, day: it.time?.slice(0, 10) ?? "" }] : [];
    });
    const latest = history.at(-1);
    return latest
      ? [{ id: `test ${section} ${label} ${latest.unit ?? ""}`, label, names, history, latest }]
      : [];
  });
}

/** A test with no result on the panel's last days waits behind a line of its own, so that an old value looks old. */
function table(title: string, tests: Test[], at: string) {
  const days = [...new Set(tests.flatMap(({ history }) => history.map(({ day }) => day)))]
    .filter(Boolean)
    .sort()
    .slice(-DAYS);
  const isOlder = ({ latest }: Test) => latest.day !== "" && !days.includes(latest.day);
  const rows = tests.filter((test) => !isOlder(test)).map((test) => testItem(test, days, at));
  const older = tests.filter(isOlder).map((test) => testItem(test, [], at));
  if (older.length > 0) {
    const draw = () => counted(older.length, "older test");
    rows.push({ id: `older ${title}`, class: "row remark", draw, words: "", children: older });
  }
  const heading = (
    <span class="days">
      {days.map((day) => (
        <span class={day === at.slice(0, 10) ? "today" : undefined}>
          {formatNear(day, day)} {day.slice(0, 4) !== at.slice(0, 4) && <small>{day.slice(0, 4)}</small>}{" "}
        </span>
      ))}
    </span>
  );
  return { heading, rows };
}

function testItem({ id, label, names, history, latest }: Test, days: string[], at: string): Item {
  const cells = days.map((day) => history.filter((it) => it.day === day));
  const lasts = cells.flatMap((cell) => cell.slice(-1));
  const fits = lasts.includes(latest) && lasts.every(({ value }) => value.length <= CELL_CHARACTERS);
  const name = (
    <span class="name" title={words(latest.name, latest.unit)}>
      {label} <span class="unit">{latest.unit}</span>
    </span>
  );
  const textOf = (it: Result) => dated(words(label, it.value, it.unit), it.time, at);
  const draw: Item["draw"] = (isMarked) => (
    <>
      {name}{" "}
      {fits ? (
        <span class="days">
          {cells.map((cell) => (
            <Cell results={cell} isMarked={isMarked} />
          ))}
        </span>
      ) : (
        <span class="wordy">
          <Value {...latest} />{" "}
          <span class="unit">{latest.time ? formatNear(latest.time.slice(0, 10), at) : "undated"}</span>
        </span>
      )}
    </>
  );
  const earlier = history.toReversed().map((it, place) => {
    const content = (
      <>
        {place === 0 && <Trend history={history} />}
        <span class="muted">{formatTime(it.time)}</span> <Value {...it} />
      </>
    );
    return {
      ...listed(it.row, textOf(it), content, it.value),
      id: `${id} ${it.time ?? ""}`,
      class: "row history",
    };
  });
  return {
    id,
    class: words("row test grid", !fits && "is-wordy"),
    draw,
    words: words(label, ...names, latest.name, latest.value),
    rows: (fits ? lasts : [latest]).map(({ row }) => row),
    piece: fromChart(textOf(latest), latest.row),
    children: earlier,
  };
}

/** A day's last result. A dot says that it had others, in red if one of those was flagged. */
function Cell({ results, isMarked }: { results: Result[]; isMarked: (row: RowName) => boolean }) {
  const last = results.at(-1);
  if (!last) return <span />;
  const others = results.slice(0, -1);
  const more = others.length > 0 && (others.some(({ abnormal }) => abnormal) ? "more flagged" : "more");
  const title = results.map(({ time, value }) => `${formatTime(time)}: ${value}`).join("\n");
  return (
    <span class={words("cell", more, isMarked(last.row) && "cited")} title={title}>
      <span class="spoken">
        {formatNear(last.day, last.day)}
        {more && `, last of ${String(results.length)}`}:{" "}
      </span>
      <Value {...last} />{" "}
    </span>
  );
}
