// What is new on the chart and missing from the note. It has no place in the text, so nothing is underlined.

import type { EditorState } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import type { Omission } from "../api";
import { check, settling } from "./check";
import { dismiss, dismissals, OMITTED } from "./marks";

export const INSERT_KEY = "F9";

/** A line that is blank, or holds only a bullet or an item's number. */
const EMPTY_ITEM = /^\s*(?:[-*•#]|\d{1,2}[.)])?\s*$/;
const INDENT_AND_BULLET = /^\s*(?:[-*•]\s+)?/;

export const omissionKeys = keymap.of([{ key: INSERT_KEY, run: insertFirst }]);

export function openOmissions(state: EditorState): Omission[] {
  const dismissed = new Set(dismissals(state).map(({ label }) => label));
  return state.field(check).omissions.filter((omission) => !dismissed.has(labelOf(omission)));
}

export function insertOmission(view: EditorView, omission: Omission): void {
  const { from, before, after } = placeForSentence(view.state);
  const insert = view.state.toText(before + omission.text + after);
  view.dispatch(settling(omission), {
    changes: { from, insert },
    selection: { anchor: from + insert.length - after.length },
    effects: EditorView.announce.of(`Inserted: ${omission.text}`),
    scrollIntoView: true,
  });
}

export function dismissOmission(view: EditorView, omission: Omission): void {
  const { length } = view.state.doc;
  if (length > 0) dismiss(view, { from: 0, to: length }, labelOf(omission));
}

function insertFirst(view: EditorView): boolean {
  const [first] = openOmissions(view.state);
  if (first) insertOmission(view, first);
  else view.dispatch({ effects: EditorView.announce.of("No omissions are listed.") });
  return true;
}

/** A line of its own at the cursor: within a sentence, it would change what that sentence says. */
function placeForSentence(state: EditorState): { from: number; before: string; after: string } {
  const { head } = state.selection.main;
  const { from, to, text } = state.doc.lineAt(head);
  if (EMPTY_ITEM.test(text)) return { from: to, before: /\S$/.test(text) ? " " : "", after: "" };
  const bullet = INDENT_AND_BULLET.exec(text)?.[0] ?? "";
  return head === from
    ? { from, before: bullet, after: "\n" }
    : { from: to, before: `\n${bullet}`, after: "" };
}

function labelOf({ kind, message }: Omission): string {
  return `${OMITTED}${kind}: ${message}`;
}
