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
/** The kinds that the model finds too. */
const MODEL_KINDS = ["drug", "unlikely"];
const NOTHING: Checked = { findings: [], omissions: [] };

const setCheck = StateEffect.define<Check>();
const setRuled = StateEffect.define<Pick<Check, "findings" | "omissions">>();
const setFailure = StateEffect.define<string>();
export const needFreshChart = StateEffect.define<boolean>();
const settle = StateEffect.define<Span | Omission>();
export const forgetCheck = setCheck.of({ progress: "pending", findings: [], omissions: [] });

export const check = StateField.define<Check>({
  create: () => forgetCheck.value,
  update(last, { effects, docChanged, changes }) {
    for (const effect of effects) {
      if (effect.is(setCheck)) return effect.value;
      if (effect.is(setRuled) && last.progress === "pending")
        last = { ...last, ...effect.value, findings: withModels(effect.value.findings, last.findings) };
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
    (text, signal, view) => {
      const { needsFreshChart, progress } = view.state.field(check);
      if (needsFreshChart)
        return assistant.check(text, AbortSignal.any([signal, AbortSignal.timeout(FRESH_CHART_MS)]), true);
      const whole = assistant.check(text, signal);
      // While checks fail, findings would come and go with each try.
      if (progress === "pending")
        assistant.checkByRules(text, signal).then(
          ({ findings, omissions }) => {
            if (!signal.aborted)
              view.dispatch({ effects: setRuled.of({ findings: placed(text, findings), omissions }) });
          },
          // The whole check reports a failure.
          () => undefined,
        );
      return whole;
    },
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

/** The rules' new findings, with those of the model's earlier ones that stand until it answers. */
function withModels(ruled: readonly Finding[], earlier: readonly Finding[]): Finding[] {
  const stands = ({ kind, from, to }: Finding) =>
    MODEL_KINDS.includes(kind) && !ruled.some((other) => other.from < to && from < other.to);
  return [...ruled, ...earlier.filter(stands)].sort((one, other) => one.from - other.from);
}

function placed(text: string, findings: FoundFinding[]): Finding[] {
  const locate = locator(text);
  return findings.flatMap(({ start, end, claim, ...rest }) => {
    const span = locate({ start, end });
    return span ? [{ ...rest, ...span, claim: locate(claim) ?? span }] : [];
  });
}
