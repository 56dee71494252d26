// What the note leaves out: under the text, and once more before signing.

import { useLayoutEffect, useState } from "preact/hooks";
import type { Omission } from "../api";
import type { NoteEditor } from "../editing/note-editor";
import { INSERT_KEY } from "../editing/omissions";
import { NO_ROWS } from "../evidence";

const TITLE = "Not in this note";

export function Omissions({ editor }: { editor: NoteEditor }) {
  const { omissions } = editor.outstanding.value;
  // By message, since each check brings new objects.
  const [hovered, setHovered] = useState<string>();
  const [focused, setFocused] = useState<string>();
  const find = (wanted?: string) => omissions.find(({ message }) => message === wanted);
  const rows = (find(hovered) ?? find(focused))?.evidence ?? NO_ROWS;
  useLayoutEffect(() => editor.pointAt(rows), [editor, rows]);
  const next = find(focused) ?? omissions[0];

  function settle(omission: Omission, choice: "insert" | "dismiss") {
    setHovered(undefined);
    editor.settleOmission(omission, choice);
  }

  return (
    <div class="omissions" aria-live="polite">
      {omissions.length > 0 && (
        <>
          <h2 class="label">{TITLE}</h2>
          <ul aria-label={TITLE}>
            {omissions.map((omission) => (
              <li
                key={omission.message}
                onMouseEnter={() => setHovered(omission.message)}
                onMouseLeave={() => setHovered(undefined)}
                onFocusIn={() => setFocused(omission.message)}
                onFocusOut={() => setFocused(undefined)}
                onKeyDown={(event) => {
                  if (event.key !== INSERT_KEY) return;
                  event.preventDefault();
                  settle(omission, "insert");
                }}
              >
                <span>{omission.message}</span>
                <button class="insert" title={omission.text} onClick={() => settle(omission, "insert")}>
                  {omission === next && <kbd aria-hidden>{INSERT_KEY}</kbd>} Insert
                </button>
                <button class="quiet" title={omission.message} onClick={() => settle(omission, "dismiss")}>
                  Dismiss
                </button>
              </li>
            ))}
          </ul>
        </>
      )}
    </div>
  );
}

/** Without buttons: nothing may enter a note unseen, just before it is signed. */
export function OmissionsReminder({ omissions }: { omissions: Omission[] }) {
  if (omissions.length === 0) return null;
  return (
    <div class="omissions-reminder">
      <h3 class="label">{TITLE}</h3>
      <ul aria-label={TITLE}>
        {omissions.map(({ message }) => (
          <li>{message}</li>
        ))}
      </ul>
    </div>
  );
}
