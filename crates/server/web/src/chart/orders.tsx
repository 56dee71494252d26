import type { ChartReply, Order, PastOrder } from "../api";
import { formatNear, joinKnown } from "../format";
import type { Item, RowName } from "./items";
import { fromChart, group, Pair, section, words } from "./parts";

const GROUPS: [name: string, title: string][] = [
  ["scheduled", "Scheduled"],
  ["infusion", "Infusions"],
  ["once", "Once"],
  ["as_needed", "As needed"],
  ["unstated", "No frequency given"],
];

interface Entry {
  order: Order;
  row: RowName;
}

export function medications({ chart, at, overview }: ChartReply): Item[] {
  const entries = <T extends Order>(section: RowName["section"], orders: T[] = []) =>
    orders.map((order, index) => ({ order, row: { section, index, name: order.name } }));
  const active = entries("medications", activeOrders({ chart }));
  const past = (status: PastOrder["status"]) =>
    entries("past_orders", chart.past_orders)
      .filter(({ order }) => order.status === status)
      .map((entry) =>
        orderItem([entry], status, words(status, entry.order.end && formatNear(entry.order.end, at))),
      );
  const home = entries("home_medications", chart.home_medications).map((entry) =>
    orderItem([entry], "at home"),
  );
  const activeGroup = ([name, title]: [name: string, title: string]) => {
    const own = active.filter(({ row }) => overview.medication_groups[row.index] === name);
    // The steps of a sliding scale are orders of their own, and share a line.
    const lines = Map.groupBy(own, ({ order }) => JSON.stringify([order.name, order.sig]));
    return group(title, byName([...lines.values()].map((line) => orderItem(line))), { count: own.length });
  };
  const groups = [
    ...GROUPS.flatMap(activeGroup),
    ...group("Held", byName(past("held"))),
    ...group("Home", byName(home)),
    ...group("Stopped", past("stopped").toReversed(), { startsOpen: false }),
  ];
  return groups.length > 0 ? [section("Medications", `${String(active.length)} active`, groups)] : [];
}

export function activeOrders({ chart }: Pick<ChartReply, "chart">): Order[] {
  return chart.orders ?? chart.medications.map((name) => ({ name }));
}

export function dosing({ dose, route, frequency, as_needed }: Order): string {
  const isUnsaid = as_needed && !/(prn|as needed)\b/i.test(frequency ?? "");
  return words(dose, route, frequency, isUnsaid && "as needed");
}

/** The orders have one name and one sig. */
function orderItem(entries: Entry[], standing?: string, ending?: string): Item {
  const { order, row } = entries.reduce((first) => first);
  const dosings = entries
    .map(({ order }) => dosing(order))
    .filter(Boolean)
    .join("; ");
  const text = words(order.name, dosings, standing && `(${standing})`);
  const draw = () => (
    <>
      <Pair name={order.name}>{joinKnown([dosings, ending])}</Pair>
      {order.sig && <small class="muted"> Sig: {order.sig}</small>}
    </>
  );
  const [id, rows] = [`${row.section} ${text}`, entries.map(({ row }) => row)];
  return { id, class: "row", draw, words: words(text, order.sig), rows, piece: fromChart(text, row) };
}

function byName(items: Item[]): Item[] {
  return items.toSorted((one, other) => one.words.localeCompare(other.words));
}
