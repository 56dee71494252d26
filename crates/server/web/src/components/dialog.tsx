import type { ComponentChildren } from "preact";

interface Props {
  title: string;
  onClose: () => void;
  /** Asked before Esc closes it. */
  mayClose?: () => boolean;
  children: ComponentChildren;
}

/** Modal from the moment it is drawn. Esc closes it. */
export function Dialog({ title, onClose, mayClose, children }: Props) {
  // A browser lets a page refuse "cancel" only once in a row, so the key itself is caught too.
  function askFirst(event: Event & { currentTarget: HTMLDialogElement }) {
    if (!mayClose || !event.cancelable) return;
    event.preventDefault();
    if (mayClose()) event.currentTarget.close();
  }

  return (
    <dialog
      class="dialog card"
      aria-label={title}
      ref={showModal}
      onClose={onClose}
      onCancel={askFirst}
      onKeyDown={(event) => {
        if (event.key === "Escape" && !event.isComposing) askFirst(event);
      }}
    >
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}

export function showModal(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
}

export function closeDialog({ currentTarget }: { currentTarget: HTMLElement }): void {
  currentTarget.closest("dialog")?.close();
}
