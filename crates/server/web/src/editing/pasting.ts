// Pasting and dropping. A note is plain text, so anything else is refused aloud and erases nothing.

import type { Extension } from "@codemirror/state";
import { EditorView, ViewPlugin } from "@codemirror/view";
import { hasFontSymbols, pastedText } from "./pasted-text";

const NO_IMAGES = "Images cannot be pasted: a note holds only text.";
const NO_FILES = "That cannot be pasted: a note holds only text.";
const WITHOUT_IMAGES = "Only the text was added: images cannot be pasted.";
const SYMBOLS = "Some symbols came from a special font and cannot be read here. Type them again.";

export function pasting(notify: (notice: string) => void): Extension {
  function paste({ clipboardData: data }: ClipboardEvent, view: EditorView): boolean {
    if (!data || view.state.readOnly) return false;
    const html = data.getData("text/html");
    const text = pastedText(data.getData("text/plain"), html);
    const hasImage = /<(?:img|v:imagedata)\b/i.test(html);
    const files = [...data.files];
    // Word puts a picture of the copied text beside it. A file manager puts the file's name beside the file.
    const isOnlyFiles =
      files.length > 0 && (!text.trim() || (!html && files.some(({ name }) => text.includes(name))));
    if (isOnlyFiles || !text || (hasImage && !text.trim())) {
      notify(hasImage ? NO_IMAGES : refusalOf(files));
      return true;
    }
    const transaction = view.state.update(view.state.replaceSelection(text), {
      userEvent: "input.paste",
      scrollIntoView: true,
    });
    view.dispatch(transaction);
    const remarks = [hasImage && WITHOUT_IMAGES, hasFontSymbols(text) && SYMBOLS].filter(Boolean);
    if (transaction.docChanged && remarks.length > 0) notify(remarks.join(" "));
    return true;
  }

  function drop({ dataTransfer }: DragEvent): boolean {
    const files = [...(dataTransfer?.files ?? [])];
    if (files.every(({ type }) => type === "text/plain")) return false;
    notify(refusalOf(files));
    return true;
  }

  // A file that misses the text would replace the page.
  const catchStrayFiles = ViewPlugin.define(() => {
    const listening = new AbortController();
    const refuse = (event: DragEvent) => {
      if (event.defaultPrevented || !event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (event.type === "drop") drop(event);
    };
    addEventListener("dragover", refuse, { signal: listening.signal });
    addEventListener("drop", refuse, { signal: listening.signal });
    return { destroy: () => listening.abort() };
  });

  return [
    EditorView.domEventHandlers({ paste, drop }),
    EditorView.clipboardInputFilter.of((text) => pastedText(text)),
    catchStrayFiles,
  ];
}

function refusalOf(files: File[]): string {
  return files.some(({ type }) => type.startsWith("image/")) ? NO_IMAGES : NO_FILES;
}
