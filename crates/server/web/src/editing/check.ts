// The last check's findings and omissions, and what becomes of them until the next one.

import { isolateHistory } from "@codemirror/commands";
import { StateEffect, StateField, type Extension, type TransactionSpec } from "@codemirror/state";
import { messageOf, type Checked, type Finding as FoundFinding, type Omission } from "../api";
import type { Assistant } from "../assistant";
import { askAgain, readAfterPause } from "./after-pause";
import { locator, moved, type InEditor, type Span } from "./spans";

export type Finding = Omit<InEditor<FoundFinding>, "claim"> & { claim: Span };

export interface Check {
  /** Whether the findings are those of the present text. */
  progress: "pending" | "done" | "failed";
  findings: readonly Finding[];
  omissions: readonly Omission[];
  /** Whether the chart must be read again for the next check. It stays so until one succeeds. */
  needsFreshChart?: boolean;
  /** Why the check failed. */
  failure?: string;
}

/** An edit this near, as to a test's name before its value, puts a finding in doubt until the next check. */
const REACH = 16;
/** Signing waits for the chart, but not for ever. */
const FRESH_CHART_MS = 60_000;
const NOTHING: Checked = { findings: [], omissions: [] };

const setCheck = StateEffect.define<Check>();
const setFailure = StateEffect.define<string>();
export const needFreshChart = StateEffect.define<boolean>();
const settle = StateEffect.define<Span | Omission>();
export const forgetCheck = setCheck.of({ progress: "pending", findings: [], omissions: [] });

export const check = StateField.define<Check>({
  create: () => forgetCheck.value,
  update(last, { effects, docChanged, changes }) {
    for (const effect of effects) {
      if (effect.is(setCheck)) return effect.value;
      if (effect.is(needFreshChart)) last = { ...last, needsFreshChart: effect.value };
      if (effect.is(askAgain)) last = { ...last, progress: "pending" };
      if (effect.is(setFailure)) {
        // What the older chart showed is still worth a look before signing.
        const stands = last.needsFreshChart ? last : forgetCheck.value;
        return { ...stands, progress: "failed", failure: effect.value };
      }
    }
    if (!docChanged) return last;
    const settled = effects.find((effect) => effect.is(settle))?.value;
    const stands = ({ from, to, claim }: Finding) =>
      settled
        ? !("from" in settled && settled.from < to && from < settled.to)
        : !changes.touchesRange(Math.min(from - REACH, claim.from), Math.max(to + REACH, claim.to));
    return {
      ...last,
      progress: last.progress === "failed" ? "failed" : "pending",
      findings: last.findings
        .filter(stands)
        .map((finding) => ({ ...moved(finding, changes), claim: moved(finding.claim, changes) })),
      omissions: last.omissions.filter((omission) => omission !== settled),
    };
  },
});

export function checking(assistant: Assistant): Extension {
  return readAfterPause(
    (text, signal, state) =>
      state.field(check).needsFreshChart
        ? assistant.check(text, AbortSignal.any([signal, AbortSignal.timeout(FRESH_CHART_MS)]), true)
        : assistant.check(text, signal),
    NOTHING,
    (checked, text, error) =>
      checked
        ? setCheck.of({
            progress: "done",
            findings: placed(text, checked.findings),
            omissions: checked.omissions,
          })
        : setFailure.of(messageOf(error)),
  );
}

/** For the edit that fixes a finding's span or inserts an omission. Unlike typing, it puts no other in doubt. */
export function settling(what: Span | Omission): TransactionSpec {
  return { effects: settle.of(what), annotations: isolateHistory.of("full") };
}

function placed(text: string, findings: FoundFinding[]): Finding[] {
  const locate = locator(text);
  return findings.flatMap(({ start, end, claim, ...rest }) => {
    const span = locate({ start, end });
    return span ? [{ ...rest, ...span, claim: locate(claim) ?? span }] : [];
  });
}
