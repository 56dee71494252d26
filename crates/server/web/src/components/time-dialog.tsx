import { useState } from "preact/hooks";
import type { ChartReply, View } from "../api";
import { formatDay, formatTime } from "../format";
import { closeDialog, Dialog } from "./dialog";

interface Props {
  record: ChartReply;
  view: View;
  onChoose: (view: View) => void;
  onClose: () => void;
}

export function TimeDialog({ record: { at, overview }, view, onChoose, onClose }: Props) {
  const [typed, setTyped] = useState(at.slice(0, 16));
  const [showsAll, setShowsAll] = useState(view.window === "all");
  const choose = (time: View) => onChoose({ ...time, ...(showsAll && { window: "all" }) });
  const chosen: View = view.at ? { at: view.at } : view.latest ? { latest: true } : {};
  // The present moves on, and a note that is signed meanwhile belongs on its chart.
  const choice = (label: string, time: string) => (
    <li>
      <button
        aria-current={time === at}
        onClick={() => choose(time === overview.present ? { latest: true } : { at: time })}
      >
        {label} <span class="muted">{formatTime(time)}</span>
      </button>
    </li>
  );
  return (
    <Dialog title="The chart's time" onClose={onClose}>
      <p class="muted">
        The chart holds nothing from later. Suggestions, findings and drafts use the same chart. A note is
        still signed at the present time.
      </p>
      <ul class="times">
        {choice("Latest", overview.present)}
        {overview.stays
          .toReversed()
          .map(({ admitted, discharged, at }) =>
            choice(
              discharged
                ? `Stay of ${formatDay(admitted)} to ${formatDay(discharged)}`
                : `Stay from ${formatDay(admitted)}`,
              at,
            ),
          )}
      </ul>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          choose(typed === at.slice(0, 16) ? chosen : { at: typed });
        }}
      >
        <label>
          Another time, on the hospital's clock
          <input
            type="datetime-local"
            required
            max="9999-12-31T23:59"
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </label>
        <label class="check">
          <input
            type="checkbox"
            checked={showsAll}
            onChange={(event) => setShowsAll(event.currentTarget.checked)}
          />
          All earlier notes and results, however old
        </label>
        <div class="actions">
          <button type="button" onClick={closeDialog}>
            Cancel
          </button>
          {(view.at ?? view.latest) && (
            <button type="button" onClick={() => choose({})}>
              Reset the time
            </button>
          )}
          <button class="primary">Show</button>
        </div>
      </form>
    </Dialog>
  );
}
