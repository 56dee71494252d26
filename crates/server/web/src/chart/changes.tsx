// What has changed since the last note. The server finds it; these are only its shapes.

import type { ComponentChildren } from "preact";
import type { Change, ChartReply, ChartRow, Order, VitalRange } from "../api";
import { counted, formatNear, wallClock } from "../format";
import type { Item } from "./items";
import { activeOrders, dosing } from "./orders";
import { fromChart, remark, section, Value, words } from "./parts";

const HOUR_MS = 3_600_000;

const TAGS: Record<Change["kind"], string> = {
  critical: "Critical",
  culture: "Culture",
  rose: "Up",
  fell: "Down",
  started: "Started",
  changed: "Changed",
  held: "Held",
  stopped: "Stopped",
  brief: "Ended",
};

export function changes(record: ChartReply): Item[] {
  const { since, since_note, changes, vital_ranges } = record.overview;
  const items = changes.map((change) => changeItem(record, change));
  const isBrief = (index: number) => changes[index]?.kind === "brief";
  const brief = items.filter((_, index) => isBrief(index));
  const children = [
    ...items.filter((_, index) => !isBrief(index)),
    ...(brief.length > 0 ? [briefOrders(record, brief)] : []),
    ...(changes.length === 0
      ? [remark("no changes", "No new orders or cultures, and no result has moved.")]
      : []),
    ...vital_ranges.map(rangeItem),
  ];
  const hours = Math.round((wallClock(record.at) - wallClock(since)) / HOUR_MS);
  const aside =
    typeof since_note !== "string"
      ? `last ${hours > 48 ? counted(Math.round(hours / 24), "day") : counted(hours, "hour")}`
      : words("since", since_note.replace(/\s*note$/i, ""), "note,", formatNear(since, record.at));
  return [section("Changes", changes.length, children, { aside })];
}

function changeItem(record: ChartReply, change: Change): Item {
  const [row] = change.evidence;
  const tag = TAGS[change.kind] ?? "Changed";
  const draw = () => <Tagged tag={tag}>{describe(record, change)}</Tagged>;
  const item = {
    id: `change ${change.text}`,
    class: `row change ${change.kind}`,
    draw,
    words: words(tag, change.text),
  };
  return row ? { ...item, piece: { text: change.text, origin: "chart", source: row } } : item;
}

/** Single doses are many on a ward, so they share one line until it is opened. */
function briefOrders(record: ChartReply, children: Item[]): Item {
  const brief = record.overview.changes.filter(({ kind }) => kind === "brief");
  const names = [...new Set(brief.map(({ evidence }) => orderAt(record, evidence[0])?.name))].join(", ");
  const draw = () => (
    <Tagged tag="Brief">
      <span class="muted" title="Ordered and ended meanwhile">
        {names}
      </span>
    </Tagged>
  );
  return { id: "brief orders", class: "row change", draw, words: "Brief", children };
}

function describe(record: ChartReply, { evidence: [row, before], kind, text }: Change) {
  const { chart, at } = record;
  const order = orderAt(record, row);
  if (order) {
    const other = orderAt(record, before);
    return (
      <>
        {order.name}{" "}
        <span class="muted">
          {dosing(order)}
          {other &&
            (kind === "changed"
              ? `, was ${difference(other, order)}`
              : `; still on ${words(other.name !== order.name && other.name, dosing(other)) || other.name}`)}
        </span>
      </>
    );
  }
  const culture = row?.section === "microbiology" ? chart.microbiology[row.index] : undefined;
  if (culture) {
    return (
      <>
        {culture.result}{" "}
        <span class="muted">{words(culture.specimen, culture.time && formatNear(culture.time, at))}</span>
      </>
    );
  }
  const [latest, earlier] = [row, before].map((it) =>
    it?.section === "labs" || it?.section === "vitals" ? chart[it.section][it.index] : undefined,
  );
  if (!latest || !row) return text;
  const tests = record.overview[row.section === "labs" ? "labs" : "vitals"].flatMap(({ tests }) => tests);
  return (
    <>
      {tests.find(({ rows }) => rows.includes(row.index))?.label}{" "}
      <strong>
        <Value {...latest} />
      </strong>{" "}
      <span class="muted">
        {words(
          latest.unit,
          earlier && `from ${earlier.value}`,
          earlier?.time && `on ${formatNear(earlier.time.slice(0, 10), at)}`,
        )}
      </span>
    </>
  );
}

/** What `other` has that `order` has not, or all of it. */
function difference(other: Order, order: Order): string {
  if (other.name !== order.name) return words(other.name, dosing(other));
  const parts = (["dose", "route", "frequency"] as const).filter((part) => other[part] !== order[part]);
  const isPlain =
    parts.length > 0 && parts.every((part) => other[part]) && other.as_needed === order.as_needed;
  return isPlain ? words(...parts.map((part) => other[part])) : dosing(other) || other.name;
}

function orderAt(record: ChartReply, row: ChartRow | undefined): Order | undefined {
  if (row?.section === "past_orders") return record.chart.past_orders?.[row.index];
  return row?.section === "medications" ? activeOrders(record)[row.index] : undefined;
}

function rangeItem({ name, range, latest, unit, critical }: VitalRange, index: number): Item {
  const isRange = range !== latest;
  const text = words(name, range, unit, isRange && "in the last 24 hours");
  const draw = () => (
    <Tagged tag={critical ? "Critical" : index === 0 ? "24 hours" : ""}>
      {name} <strong>{range.replace(/(?<=\d)-/g, "–")}</strong>{" "}
      <span class="muted">{words(unit, isRange && `last ${latest}`)}</span>
    </Tagged>
  );
  const piece = fromChart(text, { section: "vitals", index: 0 });
  return {
    id: `range ${name}`,
    class: words("row change range", critical && "critical"),
    draw,
    words: text,
    piece,
  };
}

function Tagged({ tag, children }: { tag: string; children: ComponentChildren }) {
  return (
    <>
      <span class="tag">{tag}</span> <span>{children}</span>
    </>
  );
}
