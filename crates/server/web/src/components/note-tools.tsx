// The bars above and below the text: drafting, phrases, surprise and the open findings.

import { useState } from "preact/hooks";
import { nameOfKind } from "../editing/findings";
import type { NoteEditor, Outstanding } from "../editing/note-editor";
import { RESTORE_KEY, STEP_KEY } from "../editing/revisions";
import { SHADES } from "../editing/surprise";
import { counted, isMac, MOD, PANE_KEY } from "../format";
import { Icon } from "./icon";
import { PhrasesDialog } from "./phrases-dialog";

export function NoteTools({ editor, isBlank }: { editor: NoteEditor; isBlank: boolean }) {
  const outstanding = editor.outstanding.value;
  const isDrafting = editor.drafting.job.value !== undefined;
  const showsSurprise = editor.showsSurprise.value;
  const [showsList, setShowsList] = useState(false);
  const [editsPhrases, setEditsPhrases] = useState(false);
  const { findings } = outstanding;
  return (
    <>
      <div class="tools">
        <button
          title={`Draft the rest of the note (${MOD}+Enter)`}
          disabled={isDrafting}
          onClick={() => editor.draft("note")}
        >
          <Icon name="pen" /> Draft note
        </button>
        <button
          title={`Draft the rest of this section (${MOD}+Shift+Enter)`}
          disabled={isDrafting}
          onClick={() => editor.draft("section")}
        >
          Draft section
        </button>
        <button
          title={`Bring the selection, or the whole note, up to date with the chart (${MOD}+D)`}
          disabled={isDrafting || isBlank}
          onClick={() => editor.bringUpToDate()}
        >
          Bring up to date
        </button>
        <button title="Your own dot phrases" onClick={() => setEditsPhrases(true)}>
          Phrases
        </button>
        <button
          title="Shade each word by how unexpected it is"
          aria-pressed={showsSurprise}
          onClick={() => editor.showSurprise(!showsSurprise)}
        >
          Surprise
        </button>
        {showsSurprise && (
          <span class="legend muted" aria-hidden>
            likely
            {SHADES.map((_, index) => (
              <i class={`shade-${String(index + 1)}`} />
            ))}
            unlikely
          </span>
        )}
        <button
          class="check-state"
          data-open={findings.length > 0}
          hidden={isBlank}
          title="List the open findings (F8 goes to the next)"
          aria-expanded={showsList && findings.length > 0}
          disabled={findings.length === 0}
          onClick={() => setShowsList(!showsList)}
        >
          {describeCheck(outstanding)}
        </button>
      </div>
      {showsList && findings.length > 0 && (
        <ul class="finding-list" aria-label="Open findings">
          {findings.map((finding) => (
            <li>
              <button onClick={() => editor.goTo(finding)}>
                <span class="label">{nameOfKind(finding.kind)}</span> <strong>{finding.quote}</strong>{" "}
                <span class="muted">{finding.message}</span>
              </button>
            </li>
          ))}
        </ul>
      )}
      {editsPhrases && (
        <PhrasesDialog
          onClose={() => {
            setEditsPhrases(false);
            editor.focus();
          }}
        />
      )}
    </>
  );
}

export function DraftBar({ editor }: { editor: NoteEditor }) {
  const { hasDraftedText, hasUnconfirmedText, changes, hasPasted } = editor.outstanding.value;
  const job = editor.drafting.job.value;
  const reason = editor.drafting.reason.value;
  const offersUpdate = hasPasted && !job && !reason;
  const remarks = [
    reason,
    offersUpdate && "Pasted from an earlier note?",
    hasDraftedText && "Read the tinted text before you accept it.",
    hasUnconfirmedText && "Accepting confirms the earlier examination.",
  ];
  const message = job?.running ?? remarks.filter(Boolean).join(" ");
  return (
    <div class={message ? "draft-bar" : "spoken"}>
      <span aria-live="polite">{message}</span>
      {offersUpdate && (
        <button onClick={() => editor.bringUpToDate()}>
          Bring it up to date <kbd>{MOD} D</kbd>
        </button>
      )}
      {!job && changes > 0 && (
        <button title="Go to the next change" onClick={() => editor.goToNextChange()}>
          {counted(changes, "change")} <kbd>{STEP_KEY}</kbd>
        </button>
      )}
      {job ? (
        <button
          onClick={() => {
            editor.drafting.stop();
            editor.focus();
          }}
        >
          Stop <kbd>Esc</kbd>
        </button>
      ) : (
        hasDraftedText && (
          <>
            <button onClick={() => editor.settleDraft("discard")}>Discard</button>
            <button class="primary" onClick={() => editor.settleDraft("accept")}>
              Accept <kbd>{isMac ? "⌥↵" : "Alt ↵"}</kbd>
            </button>
          </>
        )
      )}
    </div>
  );
}

export function KeyHints({ editor }: { editor: NoteEditor }) {
  const { blanks, findings, changes } = editor.outstanding.value;
  const hint = (key: string, meaning: string, isForSuggestion = false) => (
    <span class={isForSuggestion ? "for-suggestion" : undefined}>
      <kbd>{key}</kbd> {meaning}
    </span>
  );
  return (
    <>
      {hint("Tab", "accept", true)}
      {hint(isMac ? "⌥→" : "Ctrl →", "one word", true)}
      {hint("Esc", "dismiss", true)}
      {hint(".", "phrases")}
      {hint(PANE_KEY, "chart")}
      {blanks > 0 && hint("F2", `${counted(blanks, "blank")} left`)}
      {changes > 0 && hint(RESTORE_KEY, "old wording")}
      {findings.length > 0 && hint("F8", "next finding")}
    </>
  );
}

function describeCheck({ check, findings }: Outstanding): string {
  if (findings.length > 0) return counted(findings.length, "finding");
  return { pending: "Checking…", done: "No findings", failed: "Not checked" }[check];
}
