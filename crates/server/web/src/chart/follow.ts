// Keeps the chart on the page equal to the server's.

import { api, hasStatus, type ChartReply, type View } from "../api";
import { lockedOut } from "../token";

const POLL_MS = 2000;
/** One lost answer is no cause for alarm. */
const TOLERATED_FAILURES = 2;
/** After a reading that failed, so that an EHR in trouble is not pressed. */
const REST_MS = 30_000;

interface Listener {
  onChart: (record: ChartReply) => void;
  /** Whether the chart on the page may be behind the server's. */
  onStale: (isStale: boolean) => void;
  onForgotten: () => void;
}

/** Asks while the page is visible. It gives the function that ends this. */
export function followChart(record: ChartReply, view: View, listener: Listener): () => void {
  const ended = new AbortController();
  const isOver = () => ended.signal.aborted;
  let [version, failures, isAsking, restsUntil] = [record.version, 0, false, 0];

  async function changed(): Promise<ChartReply | undefined> {
    // Only the chart's own route is believed when it says that the patient is gone.
    const latest = await api.chartVersion(record.patient.id, view).catch((error: unknown) => {
      if (!hasStatus(error, 404)) throw error;
    });
    if (isOver() || latest?.version === version) return undefined;
    const read = await api.chart(record.patient.id, view).catch((error: unknown) => {
      if (!hasStatus(error, 0)) [failures, restsUntil] = [TOLERATED_FAILURES, Date.now() + REST_MS];
      throw error;
    });
    version = read.version;
    return read;
  }

  async function ask() {
    if (isAsking || Date.now() < restsUntil || document.hidden || lockedOut.value) return;
    isAsking = true;
    try {
      const read = await changed();
      if (isOver()) return;
      failures = 0;
      if (read) listener.onChart(read);
    } catch (error) {
      if (isOver()) return;
      if (hasStatus(error, 404)) {
        listener.onForgotten();
        return;
      }
      failures++;
    }
    listener.onStale(failures > TOLERATED_FAILURES);
    isAsking = false;
  }

  const timer = setInterval(() => void ask(), POLL_MS);
  document.addEventListener("visibilitychange", () => void ask(), { signal: ended.signal });
  return () => {
    clearInterval(timer);
    ended.abort();
  };
}
