import type { Measurement } from "../api";
import { wallClock } from "../format";

/** A plain number, or the two of a blood pressure. "<0.01" and "negative" have no place on an axis. */
const PLOTTABLE = /^-?\d*\.?\d+(\/\d+)?$/;
const MARGIN = 6;

interface Props {
  history: Measurement[];
  width: number;
  height: number;
  /** Marks every value, and names the highest and the lowest. */
  labelled?: boolean;
}

/** One test's values against time. Draws nothing where a line would mislead. */
export function Trend({ history, width, height, labelled = false }: Props) {
  const points = history.flatMap(({ value, time, abnormal }) =>
    time && PLOTTABLE.test(value)
      ? [{ time: wallClock(time), values: value.split("/").map(Number), abnormal }]
      : [],
  );
  // A line that stopped short of the latest result would pass an old value off as the present one.
  if (points.length < 2 || !PLOTTABLE.test(history.at(-1)?.value ?? "")) return null;

  const left = labelled ? 44 : MARGIN;
  const x = scale(extent(points.map((point) => point.time)), left, width - MARGIN);
  const range = extent(points.flatMap((point) => point.values));
  const y = scale(widen(range), height - (labelled ? MARGIN : 3), labelled ? MARGIN : 3);
  const line = (part: number) =>
    points
      .flatMap(({ time, values }) => (values[part] === undefined ? [] : [x(time), y(values[part])]))
      .join(" ");

  return (
    <svg class="trend" viewBox={[0, 0, width, height].join(" ")} aria-hidden="true">
      {labelled &&
        [...new Set(range)].map((value) => (
          <>
            <line x1={left} x2={width - MARGIN} y1={y(value)} y2={y(value)} />
            <text x={left - 8} y={y(value)}>
              {value}
            </text>
          </>
        ))}
      <polyline points={line(0)} />
      <polyline points={line(1)} />
      {(labelled ? points : points.slice(-1)).map(({ time, values, abnormal }) =>
        values.map((value) => (
          <circle
            class={abnormal ? "abnormal" : undefined}
            cx={x(time)}
            cy={y(value)}
            r={labelled ? 3 : 2.2}
          />
        )),
      )}
    </svg>
  );
}

function extent(values: number[]): [number, number] {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

/** Keeps a sodium of 139 and then 140 from looking like a leap. */
function widen([low, high]: [number, number]): [number, number] {
  const padding = Math.max(0, Math.abs(high) * 0.06 - (high - low)) / 2;
  return [low - padding, high + padding];
}

function scale([low, high]: [number, number], from: number, to: number): (value: number) => number {
  return (value) => from + (to - from) * (high === low ? 0.5 : (value - low) / (high - low));
}
