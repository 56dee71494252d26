import type { ComponentChildren } from "preact";
import type { Chart, ChartRow, Culture, Order, PastOrder } from "../api";
import { useEvidence } from "../evidence";
import { formatTime } from "../format";
import { Measurements } from "./measurements";

const either = new Intl.ListFormat("en", { type: "disjunction" });
const SENSITIVITIES = [
  ["R", "Resistant"],
  ["I", "Intermediate"],
  ["S", "Susceptible"],
] as const;

interface Row {
  /** The words by which evidence names it. */
  name: string;
  content: ComponentChildren;
}

interface Section {
  title: string;
  isEmpty: boolean;
  /** Many sources never give it, so its absence goes unsaid. */
  isOptional?: boolean;
  content: ComponentChildren;
}

export function Summary({ chart, at }: { chart: Chart; at: string }) {
  const orders: Order[] = chart.orders ?? chart.medications.map((name) => ({ name }));
  const problems = chart.problems.map((name) => ({ name, content: name }));
  const procedures = (chart.procedures ?? []).map(({ name, time }) => pair(name, formatTime(time)));
  const measured = (title: string, section: "labs" | "vitals"): Section => ({
    title,
    isEmpty: chart[section].length === 0,
    content: <Measurements section={section} rows={chart[section]} />,
  });
  const optional = (section: Section) => ({ ...section, isOptional: true });
  const sections: Section[] = [
    listed("Problems", "problems", problems),
    listed("Medications", "medications", orders.map(orderRow)),
    measured("Labs", "labs"),
    measured("Vitals", "vitals"),
    listed("Microbiology", "microbiology", chart.microbiology.map(cultureRow), "newest first"),
    optional(listed("Procedures", "procedures", procedures, "newest first")),
    optional(
      listed("Held and stopped", "past_orders", (chart.past_orders ?? []).map(pastOrderRow), "newest first"),
    ),
    optional(listed("Home medications", "home_medications", (chart.home_medications ?? []).map(orderRow))),
  ];
  const missing = sections
    .filter((it) => it.isEmpty && !it.isOptional)
    .map(({ title }) => title.toLowerCase());
  return (
    <>
      {sections.map(
        ({ title, isEmpty, content }) =>
          !isEmpty && (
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

function listed(title: string, section: ChartRow["section"], rows: Row[], order?: "newest first"): Section {
  const content = <Rows section={section} rows={rows} isReversed={order !== undefined} />;
  return { title, isEmpty: rows.length === 0, content };
}

function Rows(props: { section: ChartRow["section"]; rows: Row[]; isReversed: boolean }) {
  const classOf = useEvidence(props.section);
  const items = props.rows.map(({ name, content }, index) => <li class={classOf(index, name)}>{content}</li>);
  return <ul class="rows">{props.isReversed ? items.toReversed() : items}</ul>;
}

function pair(name: string, detail: string, note?: string): Row {
  const content = (
    <>
      <div class="pair">
        <span>{name}</span> <span class="muted">{detail}</span>
      </div>
      {note && <small class="muted"> {note}</small>}
    </>
  );
  return { name, content };
}

function orderRow(order: Order): Row {
  return pair(order.name, dosing(order));
}

function pastOrderRow(order: PastOrder): Row {
  const status = order.status === "held" ? "Held" : "Stopped";
  return pair(order.name, dosing(order), order.end ? `${status} ${formatTime(order.end)}` : status);
}

function dosing({ dose, route, frequency, as_needed }: Order): string {
  const isUnsaid = as_needed && !/\b(prn|as needed)\b/i.test(frequency ?? "");
  return [dose, route, frequency, isUnsaid && "as needed"].filter(Boolean).join(" ");
}

function cultureRow({ specimen, result, time, susceptibilities = [] }: Culture): Row {
  const content = (
    <>
      <div class="pair">
        <span>
          {specimen} <small class="muted">{formatTime(time)}</small>
        </span>
        <span>{result}</span>
      </div>
      {SENSITIVITIES.map(([letter, word]) => {
        const drugs = susceptibilities.filter((tested) => tested.result === letter).map(({ drug }) => drug);
        return (
          drugs.length > 0 && (
            <small>
              <strong>{word}:</strong> {drugs.join(", ")}
            </small>
          )
        );
      })}
    </>
  );
  return { name: result, content };
}
