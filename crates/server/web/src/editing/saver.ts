// Keeps the server's copy of one note equal to the newest text. It knows nothing of the page.

import { batch, signal } from "@preact/signals";
import type { Mark } from "../api";

export const RETRY_MS = 2000;
/** "Saved" waits for a pause in typing, so that the label does not flicker with every key. */
export const SETTLE_MS = 400;

/** "blank": nothing is stored. "gone": the server no longer has the patient, and saving has ended. */
export type SaveState = "blank" | "saving" | "saved" | "failed" | "gone";

export interface Content {
  note_type: string;
  text: string;
  marks: Mark[];
}

/** A refusal is an error with an HTTP `status`. */
export interface Store {
  /** Gives the new revision. */
  save: (id: string, revision: number, content: Content) => Promise<number>;
  read: (id: string) => Promise<Content & { revision: number; signed_at?: string | null }>;
  delete: (id: string, revision: number) => Promise<unknown>;
}

/** A note on the server, as far as is known here. */
interface Copy {
  id: string;
  revision: number;
  /** Saves that got no clear answer. One of them may be what the server holds. */
  inDoubt: Content[];
}

/** Sends one request at a time, and always the newest text. A note without text is not kept. */
export class Saver {
  readonly id;
  readonly state;
  /** Whether the server has yet to learn of a change. */
  readonly isBehind = signal(false);
  /** Whether another window changed this note, so that the text here became a note of its own. */
  readonly forked = signal(false);
  /** Why the last request failed. */
  readonly failure = signal<unknown>();
  readonly #store: Store;
  #copy: Copy;
  /** Copies of a note that was emptied. Their ids are never used again, so a late deletion takes no new text. */
  readonly #emptied: Copy[] = [];
  #unsent: Content | undefined;
  #running: Promise<unknown> | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(store: Store, id: string, revision: number) {
    this.#store = store;
    this.#copy = { id, revision, inDoubt: [] };
    this.id = signal(id);
    this.state = signal<SaveState>(revision === 0 ? "blank" : "saved");
  }

  get revision(): number {
    return this.#copy.revision;
  }

  change(content: Content): void {
    const state = this.state.value;
    if (state === "gone" || (state === "blank" && isEmpty(content))) return;
    this.#unsent = content;
    this.isBehind.value = true;
    if (state !== "failed") this.state.value = "saving";
    // A server that is away is left to the timer. One that refused the last text may well take this.
    if (state !== "failed" || isRefusal(this.failure.value)) void this.save();
  }

  /** Saves now. It ends when the server is up to date or a request has failed. */
  async save(): Promise<void> {
    if (this.isBehind.value) await (this.#running ??= this.#catchUp());
  }

  /** False if another window has changed the note since. */
  async delete(): Promise<boolean> {
    while (this.#running) await this.#running;
    clearTimeout(this.#timer);
    const unsent = this.#unsent;
    const deleting = this.#delete(this.#copy);
    this.#running = deleting.catch(() => undefined);
    try {
      if (!(await deleting)) return false;
      this.#startCopy();
      if (this.#unsent === unsent) this.#unsent = undefined;
      return true;
    } finally {
      await (this.#running = this.#catchUp());
    }
  }

  async #catchUp(): Promise<void> {
    clearTimeout(this.#timer);
    try {
      do await this.#step();
      while (this.#unsent ?? this.#emptied[0]);
      this.#running = undefined;
      this.isBehind.value = false;
      const isStored = this.#copy.revision > 0;
      this.state.value = isStored ? "saving" : "blank";
      if (isStored) this.#timer = setTimeout(() => (this.state.value = "saved"), SETTLE_MS);
    } catch (error) {
      this.#running = undefined;
      const isGone = statusOf(error) === 404;
      if (!isGone) this.#timer = setTimeout(() => void this.save(), RETRY_MS);
      batch(() => {
        this.failure.value = error;
        this.state.value = isGone ? "gone" : "failed";
        this.isBehind.value = !isGone;
      });
    }
  }

  async #step(): Promise<void> {
    const content = this.#unsent;
    if (content && isEmpty(content)) {
      if (this.#copy.revision > 0 || this.#copy.inDoubt.length > 0) this.#emptied.push(this.#copy);
      this.#unsent = undefined;
      this.forked.value = false;
      this.#startCopy();
    } else if (content) await this.#send(content);
    else if (this.#emptied[0]) {
      // What another window has written there since is theirs, and stays.
      await this.#delete(this.#emptied[0]);
      this.#emptied.shift();
    }
  }

  async #send(content: Content): Promise<void> {
    const copy = this.#copy;
    try {
      copy.revision = await this.#store.save(copy.id, copy.revision, content);
      copy.inDoubt = [];
      if (this.#unsent === content) this.#unsent = undefined;
      this.state.value = "saving";
    } catch (error) {
      if (!isRefusal(error) && copy.inDoubt.at(-1) !== content) copy.inDoubt.push(content);
      const status = statusOf(error);
      if (status === 409) {
        if (await this.#findsOwnSave(copy)) return;
        // Both versions are somebody's work, so keep both.
        this.#startCopy();
        this.forked.value = true;
      } else if (status === 404 || !isRefusal(error) || this.#unsent === content) throw error;
    }
  }

  async #delete(copy: Copy): Promise<boolean> {
    try {
      await this.#store.delete(copy.id, copy.revision);
      return true;
    } catch (error) {
      if (statusOf(error) !== 409) throw error;
      return (await this.#findsOwnSave(copy)) && this.#delete(copy);
    }
  }

  /** After a conflict: whether its cause was a save from here whose answer got lost. If so, goes on from that. */
  async #findsOwnSave(copy: Copy): Promise<boolean> {
    if (copy.inDoubt.length === 0) return false;
    const stored = await this.#store.read(copy.id).catch((error: unknown) => {
      if (statusOf(error) !== 404) throw error;
    });
    if (!stored || stored.signed_at) return false;
    const isOwn = copy.inDoubt.some(
      ({ text, note_type }) => text.toWellFormed() === stored.text && note_type === stored.note_type,
    );
    if (isOwn) Object.assign(copy, { revision: stored.revision, inDoubt: [] });
    return isOwn;
  }

  #startCopy(): void {
    this.#copy = { id: crypto.randomUUID(), revision: 0, inDoubt: [] };
    this.id.value = this.#copy.id;
  }
}

function isEmpty({ text }: Content): boolean {
  return text.trim() === "";
}

function statusOf(error: unknown): number {
  return error instanceof Error && "status" in error ? Number(error.status) : 0;
}

/** Only these say that nothing was stored: a proxy may give a 5xx for a request that went through. */
function isRefusal(error: unknown): boolean {
  return statusOf(error) >= 400 && statusOf(error) < 500;
}
