import type { ComponentChildren } from "preact";

interface Props {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** Modal from the moment it is drawn. Esc closes it. */
export function Dialog({ title, onClose, children }: Props) {
  return (
    <dialog class="dialog card" aria-label={title} ref={showModal} onClose={onClose}>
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
