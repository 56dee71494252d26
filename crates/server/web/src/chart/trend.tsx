import type { Measurement } from "../api";
import { wallClock } from "../format";

/** A plain number, or the two of a blood pressure. "<0.01" and "negative" have no place on an axis. */
const PLOTTABLE = /^-?\d*\.?\d+(\/\d+)?$/;
const MARGIN = 6;
const [LEFT, WIDTH, HEIGHT] = [44, 340, 88];

/** One test's values against time. Draws nothing where a line would mislead. */
export function Trend({ history }: { history: Measurement[] }) {
  const points = history.flatMap(({ value, time, abnormal }) =>
    time && PLOTTABLE.test(value)
      ? [{ time: wallClock(time), values: value.split("/").map(Number), abnormal }]
      : [],
  );
  // A line that stopped short of the latest result would pass an old value off as the present one.
  if (points.length < 2 || !PLOTTABLE.test(history.at(-1)?.value ?? "")) return null;

  const x = scale(extent(points.map((point) => point.time)), LEFT, WIDTH - MARGIN);
  const range = extent(points.flatMap((point) => point.values));
  const y = scale(widen(range), HEIGHT - MARGIN, MARGIN);
  const line = (part: number) =>
    points
      .flatMap(({ time, values }) => (values[part] === undefined ? [] : [x(time), y(values[part])]))
      .join(" ");

  return (
    <svg class="trend" viewBox={[0, 0, WIDTH, HEIGHT].join(" ")} aria-hidden="true">
      {[...new Set(range)].map((value) => (
        <>
          <line x1={LEFT} x2={WIDTH - MARGIN} y1={y(value)} y2={y(value)} />
          <text x={LEFT - 8} y={y(value)}>
            {value}
          </text>
        </>
      ))}
      <polyline points={line(0)} />
      <polyline points={line(1)} />
      {points.map(({ time, values, abnormal }) =>
        values.map((value) => (
          <circle class={abnormal ? "abnormal" : undefined} cx={x(time)} cy={y(value)} r={3} />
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
