import { useState } from "preact/hooks";

const SHOWN = 4;

export interface News {
  /** The newest first. */
  lines: string[];
  isStale: boolean;
}

/** Under the chart, where it moves no row. It is always there, since screen readers miss a region that is new. */
export function ChartNews({ lines, isStale, onDismiss }: News & { onDismiss: () => void }) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll || lines.length <= SHOWN + 1 ? lines : lines.slice(0, SHOWN);
  return (
    <div class={isStale || lines.length > 0 ? "news alert caution" : "spoken"}>
      <div aria-live="polite">
        {isStale && <p>New rows cannot be fetched, so this chart may be out of date.</p>}
        {lines.length > 0 && <h2 class="label">New on the chart</h2>}
        {lines.length > 0 && (
          <ul tabIndex={showsAll ? 0 : undefined}>
            {shown.map((line) => (
              <li key={line}>{line}</li>
            ))}
          </ul>
        )}
      </div>
      {shown.length < lines.length && (
        <button onClick={() => setShowsAll(true)}>{lines.length - shown.length} more</button>
      )}
      {lines.length > 0 && (
        <button
          onClick={() => {
            setShowsAll(false);
            onDismiss();
          }}
        >
          Dismiss
        </button>
      )}
    </div>
  );
}
