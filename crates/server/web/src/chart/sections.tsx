// The pane's two trees: the chart, and the earlier notes.

import type { ChartReply, Culture, Cut, EarlierNote } from "../api";
import { counted, formatDay, formatNear, formatTime, joinKnown } from "../format";
import { isShared } from "../greeting";
import { session } from "../session";
import { changes } from "./changes";
import type { Item } from "./items";
import { medications } from "./orders";
import { dated, listed, offer, Pair, remark, section, words } from "./parts";
import { labs, vitals } from "./results";

const either = new Intl.ListFormat("en", { type: "disjunction" });
const SENSITIVITIES = [
  ["R", "Resistant"],
  ["I", "Intermediate"],
  ["S", "Susceptible"],
] as const;
/** A longer list is mostly billing codes, and starts folded. */
const SHORT_LIST = 15;

export function chartItems(record: ChartReply, showAll: () => void): Item[] {
  const { chart, at } = record;
  const more = (name: Cut["section"]) => cutOffer(record, name, showAll);
  const list = (title: string, rows: Item[], rest: Item[] = [], startsOpen = rows.length <= SHORT_LIST) =>
    rows.length + rest.length > 0 ? [section(title, rows.length, [...rows, ...rest], { startsOpen })] : [];
  const cultures = chart.microbiology.map((culture, index) => cultureItem(culture, index, at)).toReversed();
  const problems = chart.problems.map((name, index) =>
    listed({ section: "problems", index, name }, name, name),
  );
  const procedures = (chart.procedures ?? []).map(({ name, time }, index) =>
    listed(
      { section: "procedures", index, name },
      dated(name, time, at),
      <Pair name={name}>{time && formatNear(time, at)}</Pair>,
    ),
  );
  // Many sources never give procedures, so their absence goes unsaid.
  const expected = {
    medications: medications(record),
    labs: labs(record, more("labs")),
    vitals: vitals(record, more("vitals")),
    microbiology: list("Microbiology", cultures, more("microbiology"), true),
    problems: list("Problems", problems),
  };
  const missing = Object.entries(expected).flatMap(([name, items]) => (items.length === 0 ? [name] : []));
  return [
    ...changes(record),
    ...Object.values(expected).flat(),
    ...list("Procedures", procedures.toReversed()),
    ...(missing.length > 0
      ? [{ ...remark("missing", `The chart lists no ${either.format(missing)}.`), class: "missing muted" }]
      : []),
  ];
}

export function noteItems(record: ChartReply, showAll: () => void): Item[] {
  const { notes } = record.chart;
  const items = notes.map((note, index) => noteItem(note, index, index === notes.length - 1)).toReversed();
  const all = [...items, ...cutOffer(record, "notes", showAll)];
  return all.length > 0
    ? all
    : [{ ...remark("no notes", "The chart holds no earlier notes."), class: "empty" }];
}

function cutOffer({ overview }: ChartReply, name: Cut["section"], showAll: () => void): Item[] {
  const cut = overview.cuts.find(({ section }) => section === name);
  if (!cut) return [];
  const { shown, total = null } = cut;
  const noun = { notes: "note", microbiology: "culture", labs: "result", vitals: "value" }[name] ?? "row";
  const none =
    overview.results_from && name !== "notes"
      ? `None since ${formatDay(overview.results_from)}.`
      : "None in the window.";
  if (total === null) return [offer(name, shown === 0 ? none : "", "Ask the EHR for older ones", showAll)];
  return shown === 0
    ? [offer(name, none, `Show ${counted(total, `older ${noun}`)}`, showAll)]
    : [offer(name, `${String(shown)} of ${counted(total, noun)}.`, "Show all", showAll)];
}

function cultureItem(
  { specimen, result, time, susceptibilities = [] }: Culture,
  index: number,
  at: string,
): Item {
  const tested = SENSITIVITIES.flatMap(([letter, word]) => {
    const drugs = susceptibilities.filter((it) => it.result === letter).map(({ drug }) => drug);
    return drugs.length > 0 ? [{ letter, word, drugs: drugs.join(", ") }] : [];
  });
  const content = (
    <>
      <Pair name={specimen}>{time && formatNear(time, at)}</Pair> <div class="finding-of">{result}</div>
      {tested.map(({ letter, word, drugs }) => (
        <small class={`finding-of tested-${letter}`}>
          {" "}
          <strong>{word}:</strong> {drugs}
        </small>
      ))}
    </>
  );
  const text = [
    `${dated(specimen, time, at)}: ${result}`,
    ...tested.map((it) => `${it.word.toLowerCase()} to ${it.drugs}`),
  ];
  return listed({ section: "microbiology", index, name: result }, text.join("; "), content);
}

function noteItem(
  { type = "", text, time, author, addendum }: EarlierNote,
  index: number,
  startsOpen: boolean,
): Item {
  const id = words("notes", type, time, author);
  const isAddendum = addendum && !/addendum/i.test(type);
  // The single user has no name of their own.
  const by = isShared || author !== session.value?.name ? author : undefined;
  const draw = () => (
    <>
      <strong>{type || "Note"}</strong> {isAddendum && <span class="badge">Addendum</span>}{" "}
      <span class="muted">{joinKnown([formatTime(time), by])}</span>
    </>
  );
  const source = { section: "notes", index, text: `Earlier note (${type}, ${formatTime(time)})` } as const;
  const children = text
    .split(/\n\s*\n/)
    .filter((paragraph) => paragraph.trim())
    .map((paragraph, place): Item => {
      const piece = { text: paragraph.trim(), origin: "carried", source } as const;
      return {
        id: `${id} ${String(place)}`,
        class: "row paragraph",
        draw: () => paragraph,
        words: paragraph,
        piece,
      };
    });
  const rows = [{ section: "notes", index, name: type } as const];
  return {
    id,
    class: "heading earlier",
    draw,
    words: words(type, isAddendum && "addendum", by),
    rows,
    children,
    startsOpen,
  };
}
