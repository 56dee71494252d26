import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, messageOf } from "../api";
import { loadPhrases, phrases } from "../editing/dot-phrases";
import { closeDialog, Dialog } from "./dialog";
import { Icon } from "./icon";

const FIELDS = {
  "***": "A blank to fill in",
  "{name}": "The patient's name",
  "{age}": "The patient's age",
  "{sex}": "The patient's sex",
  "{meds}": "Current medications",
  "{homemeds}": "Home medications",
  "{allergies}": "Allergies",
  "{problems}": "The problem list",
  "{labs}": "Recent lab results",
  "{vitals}": "Recent vital signs",
  "{cultures}": "Cultures and their results",
  "{changes}": "What has changed since the last note",
  "{lab:K}": "The latest result of any one test",
  "{vital:BP}": "The latest value of any one vital sign",
  "{trend:Cr}": "The last results of any one test, in order",
  "{range:HR}": "The range of any one vital sign over 24 hours",
  "{day}": "The hospital day",
  "{pod}": "The postoperative day",
  "{day:vancomycin}": "The day of treatment with any one drug",
  "{lastnote}": "The last note",
};
const NEW = { name: "", template: "" };

export function PhrasesDialog({ onClose }: { onClose: () => void }) {
  const own = phrases.value.filter((phrase) => !phrase.built_in);
  const [{ name, template }, setPhrase] = useState(NEW);
  const [outcome, setOutcome] = useState({ text: "", isError: false });
  const text = useRef<HTMLTextAreaElement>(null);
  const exists = own.some((phrase) => phrase.name === name);

  const isUnsaved =
    template.trim() !== "" && !own.some((saved) => saved.name === name && saved.template === template);
  const mayDiscard = () => !isUnsaved || confirm("This phrase is not saved. Discard it?");

  useLayoutEffect(() => {
    const warn = (event: Event) => event.preventDefault();
    if (isUnsaved) addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isUnsaved]);

  function open(phrase: typeof NEW) {
    if (mayDiscard()) edit(phrase);
  }

  function edit(phrase: typeof NEW) {
    setPhrase(phrase);
    setOutcome({ text: "", isError: false });
  }

  function change(request: Promise<undefined>, done: string) {
    request.then(loadPhrases).then(
      () => {
        setPhrase(NEW);
        setOutcome({ text: done, isError: false });
      },
      (error: unknown) => setOutcome({ text: messageOf(error), isError: true }),
    );
  }

  function insert(field: string) {
    const area = text.current;
    if (!area) return;
    area.setRangeText(field, area.selectionStart, area.selectionEnd, "end");
    area.focus();
    edit({ name, template: area.value });
  }

  return (
    <Dialog title="Your dot phrases" onClose={onClose} mayClose={mayDiscard}>
      <p class="warning">
        A phrase is shared by all patients' notes, so it must hold no patient's details. Use a chart field or
        a blank in their place.
      </p>
      {own.length > 0 && (
        <div class="chips" role="group" aria-label="Saved phrases">
          {own.map((phrase) => (
            <button key={phrase.name} aria-pressed={phrase.name === name} onClick={() => open(phrase)}>
              .{phrase.name}
            </button>
          ))}
          <button onClick={() => open(NEW)}>
            <Icon name="plus" /> New
          </button>
        </div>
      )}
      <form
        autocomplete="off"
        onSubmit={(event) => {
          event.preventDefault();
          change(api.savePhrase(name, template), `Saved. Type .${name} in a note.`);
        }}
      >
        <label>
          <span class="label">Name</span>
          <input
            required
            autofocus
            pattern="[a-z][a-z0-9\-]*"
            title="A letter, and then letters, digits or hyphens"
            maxLength={64}
            placeholder="chf"
            value={name}
            onInput={({ currentTarget }) =>
              edit({ name: currentTarget.value.toLowerCase().replace(/^\./, ""), template })
            }
          />
        </label>
        <label>
          <span class="label">Text</span>
          <textarea
            required
            ref={text}
            rows={6}
            placeholder="Weight {vital:weight}, potassium {lab:K}. Edema: ***"
            data-gramm="false"
            value={template}
            onInput={({ currentTarget }) => edit({ name, template: currentTarget.value })}
          />
        </label>
        <div class="chips" role="group" aria-label="Insert a blank or a chart field">
          {Object.entries(FIELDS).map(([field, meaning]) => (
            <button type="button" title={meaning} onClick={() => insert(field)}>
              {field}
            </button>
          ))}
        </div>
        <div class="actions">
          <span role="status" class={outcome.isError ? "failed" : "muted"}>
            {outcome.text}
          </span>
          {exists && (
            <button
              type="button"
              onClick={() => {
                if (confirm(`Delete .${name}?`)) change(api.deletePhrase(name), `Deleted .${name}.`);
              }}
            >
              Delete
            </button>
          )}
          <button
            type="button"
            onClick={(event) => {
              if (mayDiscard()) closeDialog(event);
            }}
          >
            Close
          </button>
          <button class="primary">{exists ? `Replace .${name}` : "Save"}</button>
        </div>
      </form>
    </Dialog>
  );
}
