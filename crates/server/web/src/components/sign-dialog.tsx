import { useLayoutEffect, useState } from "preact/hooks";
import { hasStatus, messageOf } from "../api";
import type { EditedNote } from "../edited-note";
import type { NoteEditor, Outstanding } from "../editing/note-editor";
import { counted } from "../format";
import { desk } from "../navigation";
import { closeDialog, Dialog } from "./dialog";
import { nameOfEncounter, type Prospects } from "./filing";
import { Icon } from "./icon";
import { OmissionsReminder } from "./omissions";
import { signingQuestion } from "./signing-question";

interface Props {
  edited: EditedNote;
  editor: NoteEditor;
  patientName: string;
  prospects: Prospects;
  onSigned: () => void;
  onClose: () => void;
}

export function SignDialog({ edited, editor, patientName, prospects, onSigned, onClose }: Props) {
  const outstanding = editor.outstanding.value;
  const concerns = concernsOf(outstanding);
  if (prospects.obstacles.length > 0)
    concerns.unshift(["It will not reach the chart", ...prospects.obstacles]);
  // Consent holds only for the list that was on show: a check may end while the dialog is open.
  const [consentedTo, setConsentedTo] = useState("");
  const [isSigning, setSigning] = useState(false);
  const [error, setError] = useState("");
  const isChecking = outstanding.check === "pending";
  const encounter = prospects.encounters.find(({ id }) => id === prospects.encounter && !edited.amends);
  const onShow = JSON.stringify(concerns);
  const hasConsent = concerns.length === 0 || consentedTo === onShow;

  useLayoutEffect(() => editor.checkAfresh(), [editor]);

  // A signature that failed for want of a save may be tried again once the text is saved.
  const isSaved = edited.state.value === "saved";
  useLayoutEffect(() => {
    if (isSaved) setError("");
  }, [isSaved]);

  function sign() {
    setError("");
    setSigning(true);
    edited.sign(outstanding.blanks > 0, prospects.chosen).then(onSigned, (error: unknown) => {
      setSigning(false);
      setError(
        hasStatus(error, 409) ? "Another window has changed it. Reload to read it." : messageOf(error),
      );
    });
  }

  return (
    <Dialog
      title={signingQuestion(edited.noteType.value, patientName, desk.value?.record.patient)}
      onClose={onClose}
    >
      <p class="muted">
        {prospects.obstacles.length === 0 ? "A signed note joins the chart. It" : "A signed note"} takes
        addenda, but cannot be changed or deleted.
      </p>
      {encounter && <p>Encounter: {nameOfEncounter(encounter)}</p>}
      <OmissionsReminder omissions={outstanding.omissions} />
      {concerns.length > 0 && (
        <div class="warning">
          <ul>
            {concerns.map(([concern, ...details]) => (
              <li>
                <Icon name="warning" />
                <div>
                  {concern}
                  {details.map((detail) => (
                    <p>{detail}</p>
                  ))}
                </div>
              </li>
            ))}
          </ul>
          <label>
            <input
              type="checkbox"
              checked={hasConsent}
              onChange={(event) => setConsentedTo(event.currentTarget.checked ? onShow : "")}
            />
            I have read the note, and want to sign it as it is
          </label>
        </div>
      )}
      {error && (
        <p class="alert" role="alert">
          The note could not be signed. {error}
        </p>
      )}
      <div class="actions">
        <span role="status" class="muted">
          {isChecking && "Checking against the newest chart…"}
        </span>
        <button autofocus disabled={isSigning} onClick={closeDialog}>
          Keep editing
        </button>
        <button class="primary" disabled={!hasConsent || isChecking || isSigning} onClick={sign}>
          {concerns.length > 0 ? "Sign anyway" : "Sign"}
        </button>
      </div>
    </Dialog>
  );
}

/** Each with its details. A finding may be new, from the chart as it was just read. */
function concernsOf({ blanks, hasDraftedText, findings, check, failure }: Outstanding): string[][] {
  return [
    blanks > 0 && [`${counted(blanks, "blank")} left`],
    hasDraftedText && ["Drafted text that you have not accepted"],
    findings.length > 0 && [
      `${counted(findings.length, "finding")} still open`,
      ...new Set(findings.map(({ message }) => message)),
    ],
    check === "failed" && [
      "The chart could not be read again, so this text has not been checked against it",
      failure,
    ],
  ].filter((concern) => concern !== false);
}
