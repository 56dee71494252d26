import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { api, hasStatus, messageOf, type View } from "../api";
import { Assistant } from "../assistant";
import type { EditedNote } from "../edited-note";
import { NoteEditor } from "../editing/note-editor";
import { formatTime } from "../format";
import { isShared } from "../greeting";
import { session } from "../session";
import { Deliveries } from "./deliveries";
import { EncounterChoice, Obstacles, useProspects } from "./filing";
import { Icon } from "./icon";
import { DraftBar, KeyHints, NoteTools } from "./note-tools";
import { Omissions } from "./omissions";
import { Addenda, SavedNotes, useSavedNotes } from "./saved-notes";
import { SignDialog } from "./sign-dialog";

interface Props {
  edited: EditedNote;
  /** As the chart on the page was asked for: with `at` only if the user chose a time. */
  view: View;
  editorRef: RefObject<NoteEditor | null>;
  patientName: string;
  noteTypes: string[];
  onOpen: (id: string) => void;
  onNew: () => void;
  onAddendum: () => void;
}

const SAVE_LABELS = { blank: "", saving: "Saving…", saved: "Saved", failed: "Not saved", gone: "Not saved" };
const ASSISTANT_LABELS = {
  reading: "Reading the chart…",
  ready: "",
  unavailable: "Suggestions are unavailable",
};

export function NotePane({
  edited,
  view,
  editorRef,
  patientName,
  noteTypes,
  onOpen,
  onNew,
  onAddendum,
}: Props) {
  const id = edited.id.value;
  const noteType = edited.noteType.value;
  const state = edited.state.value;
  const failure = edited.failure.value;
  const forked = edited.forked.value;
  const saved = useSavedNotes(edited);
  const { signedAt } = edited;
  const prospects = useProspects(edited);
  const isRefused = saved.notes.some(
    ({ own, delivery }) => own && delivery?.state === "refused" && !delivery.in_doubt,
  );
  const isDelivered = saved.notes.some((note) => note.id === id && note.delivery?.state === "delivered");
  const isStored = state !== "blank" && state !== "gone";
  const signer = isShared && edited.author ? ` by ${edited.author},` : "";
  const assistant = useMemo(
    () => (signedAt ? undefined : new Assistant(edited.patient, view, noteType)),
    [edited, noteType, view.at, view.latest, view.window],
  );
  const [notice, setNotice] = useState("");
  const host = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<NoteEditor>();
  const [isSigning, setSigning] = useState(false);

  useLayoutEffect(() => {
    if (!host.current) return;
    const created = new NoteEditor(host.current, edited, setNotice);
    setEditor(created);
    editorRef.current = created;
    return () => created.destroy();
  }, [edited]);

  useLayoutEffect(() => {
    if (assistant) editor?.getHelpFrom(assistant);
  }, [editor, assistant]);

  useLayoutEffect(() => () => assistant?.close(), [assistant]);

  function remove() {
    if (!confirm(`Delete this ${noteType} note on ${patientName}? This cannot be undone.`)) return;
    setNotice("");
    edited.delete().then(onNew, (error: unknown) => {
      const cause = hasStatus(error, 409)
        ? "Another window has changed it. Reload to read it."
        : messageOf(error);
      setNotice(`The note was not deleted. ${cause}`);
    });
  }

  return (
    <section class="note" aria-label="Note">
      <SavedNotes id={id} saved={saved} onOpen={onOpen} onNew={onNew} />
      <div class="sheet card">
        <div class="toolbar">
          <select
            aria-label="Note type"
            value={noteType}
            disabled={signedAt !== null || edited.amends !== null}
            onChange={(event) => edited.setNoteType(event.currentTarget.value)}
          >
            {[...new Set([...noteTypes, noteType])].map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
          <span class="save-state" data-state={state}>
            {state === "saved" && <Icon name={signedAt ? "lock" : "check"} />}
            {signedAt ? `Signed${signer} ${formatTime(signedAt)}` : SAVE_LABELS[state]}
          </span>
          <CopyButton edited={edited} disabled={state === "blank"} notify={setNotice} />
          {signedAt ? (
            <button onClick={onAddendum}>
              <Icon name="plus" /> Addendum
            </button>
          ) : (
            <>
              <button class="quiet" title="Delete this note" disabled={!isStored} onClick={remove}>
                <Icon name="trash" />
              </button>
              <button
                class="primary"
                disabled={!isStored}
                onClick={() => {
                  editor?.drafting.stop();
                  setSigning(true);
                }}
              >
                Sign
              </button>
            </>
          )}
        </div>
        {(isRefused || (!signedAt && !edited.amends)) && <EncounterChoice prospects={prospects} />}
        {isDelivered && session.value?.patient && (
          <p class="delivered muted">
            <Icon name="check" /> In the EHR
          </p>
        )}
        <Addenda id={id} amends={edited.amends} saved={saved} onOpen={onOpen} />
        <Deliveries saved={saved} encounter={prospects.chosen} />
        {!signedAt && <Obstacles prospects={prospects} />}
        {editor && !signedAt && <NoteTools editor={editor} isBlank={state === "blank"} />}
        {state === "failed" && (
          <p class="alert" role="alert">
            {failure} Keep this tab open until the note is saved.
            <button onClick={() => edited.save()}>Retry now</button>
          </p>
        )}
        {state === "gone" && (
          <p class="alert" role="alert">
            This patient has been removed from Notewright, with all notes on them. Nothing that you write here
            is saved.
          </p>
        )}
        {forked && (
          <p class="alert caution" role="alert">
            Another window changed this note, so your text continues as a separate note.
            <button onClick={() => (edited.forked.value = false)}>Dismiss</button>
          </p>
        )}
        {notice && (
          <p class="alert caution" role="alert">
            {notice}
            <button
              onClick={() => {
                setNotice("");
                editor?.focus();
              }}
            >
              Dismiss
            </button>
          </p>
        )}
        {/* Drawn under the text, but ahead of it for Tab: a stray Tab and space must not press its buttons. */}
        {editor && !signedAt && <Omissions editor={editor} />}
        <div class="editor" ref={host} onCopy={() => recordExport(edited)} />
        {editor && assistant && (
          <>
            <DraftBar editor={editor} />
            <div class="keys muted">
              <KeyHints editor={editor} />
              <AssistantState assistant={assistant} />
            </div>
          </>
        )}
      </div>
      {editor && isSigning && (
        <SignDialog
          edited={edited}
          editor={editor}
          patientName={patientName}
          prospects={prospects}
          onSigned={() => {
            setSigning(false);
            onOpen(edited.id.value);
          }}
          onClose={() => {
            setSigning(false);
            editor.focus();
          }}
        />
      )}
    </section>
  );
}

function AssistantState({ assistant }: { assistant: Assistant }) {
  return (
    <span class="assistant" role="status">
      {ASSISTANT_LABELS[assistant.state.value]}
    </span>
  );
}

/** Copying does not wait for it: while the server is away, that is how a note is rescued. */
function recordExport(edited: EditedNote): void {
  if (edited.state.value !== "blank") api.recordExport(edited.id.value).catch(() => undefined);
}

function CopyButton(props: { edited: EditedNote; disabled: boolean; notify: (notice: string) => void }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setCopied, 1500, false);
    return () => clearTimeout(timer);
  }, [copied]);

  function copy() {
    recordExport(props.edited);
    navigator.clipboard.writeText(props.edited.text).then(
      () => {
        setCopied(true);
        props.notify("");
      },
      () => props.notify("The browser refused to copy. Select the text and copy it instead."),
    );
  }

  return (
    <button class="quiet" disabled={props.disabled} onClick={copy}>
      <Icon name={copied ? "check" : "copy"} /> {copied ? "Copied" : "Copy"}
    </button>
  );
}
