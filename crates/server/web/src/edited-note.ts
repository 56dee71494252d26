// The notes that this tab is writing. They live in memory only, and outlast a change of patient and a sign-out.
//
// Signing out and in
//   setWriter(user)       Call it with every session's user, and before adopting a token that may be another's.
//                         A note is sent, listed and reopened only while the user who began it is the writer.
//   hasUnsavedNotes()    While it is true, the tab must not navigate away: sign in in another tab or window.
//   After a 401, saving goes on by itself as soon as `lockedOut` is false again.

import { computed, effect, signal, untracked, type ReadonlySignal } from "@preact/signals";
import { api, ApiError, hasStatus, messageOf, type SavedContent, type Mark } from "./api";
import { Saver, type SaveState, type Store } from "./editing/saver";
import { lockedOut, token } from "./token";

/** The server's limit on a note's length. */
export const NOTE_CHARACTERS = 200_000;
/** How many saved notes keep their undo history. */
const KEPT = 50;

const writer = signal<string>();
/** Every user's unsigned notes, the last opened first. */
const kept = signal<readonly EditedNote[]>([]);
const own = computed(() => kept.value.filter((edited) => edited.writer === writer.value));

/** The writer's notes whose last save failed. */
export const failing = computed(() => own.value.filter((edited) => edited.state.value === "failed"));

/** What the writer has signed in this tab, which is no news to them when it joins the chart. */
let signedHere: { patient: string; text: string }[] = [];

export function textsSignedHere(patient: string): string[] {
  return signedHere.filter((it) => it.patient === patient).map(({ text }) => text);
}

/** A note being written. Every change is saved at once. */
export class EditedNote {
  readonly patient: string;
  /** On the hospital's clock. A signed note is read-only. */
  readonly signedAt: string | null;
  /** For an addendum, the id of its note. */
  readonly amends: string | null;
  readonly author: string | undefined;
  readonly writer = writer.peek();
  /** It changes when the note is emptied, or continues as a separate one. */
  readonly id: ReadonlySignal<string>;
  readonly noteType;
  readonly state: ReadonlySignal<SaveState>;
  /** Whether the server has yet to learn of a change. */
  readonly isBehind: ReadonlySignal<boolean>;
  /** Whether another window changed this note, so that the text here became a note of its own. */
  readonly forked;
  /** Why the last save failed. */
  readonly failure = computed(() => messageOf(this.#saver.failure.value));
  readonly #saver: Saver;
  #text: string;
  #marks: Mark[];

  private constructor(id: string, content: SavedContent) {
    this.patient = content.patient;
    this.amends = content.amends ?? null;
    this.author = content.author;
    this.signedAt = content.signed_at ?? null;
    this.noteType = signal(content.note_type);
    this.#text = content.text;
    this.#marks = content.marks;
    this.#saver = new Saver(storeOf(this), id, content.revision);
    this.id = this.#saver.id;
    this.state = this.#saver.state;
    this.isBehind = this.#saver.isBehind;
    this.forked = this.#saver.forked;
  }

  /** A new note. Nothing is stored until it has text. */
  static blank(patient: string, noteType: string, amends: string | null = null): EditedNote {
    return new EditedNote(crypto.randomUUID(), {
      patient,
      note_type: noteType,
      text: "",
      marks: [],
      revision: 0,
      amends,
    });
  }

  /** A new addendum to this signed note, or to the note that this one adds to. */
  addendum(): EditedNote {
    const noteType = this.amends ? this.noteType.value : `${this.noteType.value.slice(0, 190)} addendum`;
    return EditedNote.blank(this.patient, noteType, this.amends ?? this.id.value);
  }

  /** The same object as before, and so the same undo history, unless another window has changed the note. */
  static async load(id: string): Promise<EditedNote> {
    const known = own.value.find((edited) => edited.id.value === id);
    if (known?.isBehind.value) return known.#keep();
    const revision = known && known.#saver.revision;
    const stored = await api.savedNote(id);
    if (known) {
      const isEditedMeanwhile = known.isBehind.value || known.#saver.revision !== revision;
      const isSame = stored.revision === revision && stored.patient === known.patient && !stored.signed_at;
      if (isEditedMeanwhile || isSame) return known.#keep();
      known.#drop();
    }
    const edited = new EditedNote(id, stored);
    return edited.signedAt ? edited : edited.#keep();
  }

  /** The unsigned note on this patient that the writer last had open in this tab. */
  static async underWay(patient: string): Promise<EditedNote | undefined> {
    const known = own.value.find((edited) => edited.patient === patient && edited.#text.trim() !== "");
    if (!known) return undefined;
    try {
      const edited = await EditedNote.load(known.id.value);
      return edited.signedAt ? undefined : edited;
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      known.#drop();
      return undefined;
    }
  }

  get text(): string {
    return this.#text;
  }

  get marks(): Mark[] {
    return this.#marks;
  }

  setText(text: string, marks: Mark[]): void {
    this.#text = text;
    this.#marks = marks;
    this.#changed();
  }

  setNoteType(noteType: string): void {
    this.noteType.value = noteType;
    this.#changed();
  }

  /** Saves now, unless a save is running or there is nothing new. */
  save(): void {
    void this.#saver.save();
  }

  /** Fails with status 409 if another window has changed the note since. */
  async delete(): Promise<void> {
    if (!(await this.#saver.delete())) throw new ApiError(409, "Another window has changed it.");
    if (!this.isBehind.value) this.#drop();
  }

  /** Signs exactly the text that is here. Load the note again afterwards. */
  async sign(allow_blanks: boolean, encounter?: string): Promise<void> {
    await this.#saver.save();
    if (this.isBehind.value || this.state.value === "gone") throw new ApiError(0, this.failure.value);
    await api.signNote(this.id.value, { revision: this.#saver.revision, allow_blanks, encounter });
    signedHere = [{ patient: this.patient, text: this.#text }, ...signedHere.slice(0, KEPT)];
    this.#drop();
  }

  #changed(): void {
    if (kept.value[0] !== this) this.#keep();
    this.#saver.change({ note_type: this.noteType.value, text: this.#text, marks: this.#marks });
  }

  #keep(): this {
    const others = kept.value.filter((other, age) => other !== this && (age < KEPT || other.isBehind.value));
    kept.value = [this, ...others];
    return this;
  }

  #drop(): void {
    kept.value = kept.value.filter((other) => other !== this);
  }
}

export function setWriter(user: string): void {
  if (user === writer.peek()) return;
  kept.value = kept.peek().filter((edited) => edited.isBehind.peek());
  signedHere = [];
  writer.value = user;
}

export function hasUnsavedNotes(): boolean {
  return kept.value.some((edited) => edited.isBehind.value);
}

/** Warns before unsaved text is closed away, and saves it as soon as its writer is back. */
export function protectUnsavedNotes(): void {
  addEventListener("beforeunload", (event) => {
    if (hasUnsavedNotes()) event.preventDefault();
  });
  const admitted = computed(() => (lockedOut.value ? false : writer.value));
  effect(() => {
    if (admitted.value !== false) untracked(() => own.value.forEach((edited) => edited.save()));
  });
}

function storeOf(edited: EditedNote): Store {
  const { patient, amends } = edited;
  const asWriter = <T>(request: () => Promise<T>) =>
    token() && edited.writer === writer.peek()
      ? request()
      : Promise.reject(new ApiError(401, "You are signed out."));
  return {
    save: async (id, revision, content) =>
      (await asWriter(() => api.saveNote(id, { ...content, patient, amends, revision }))).revision,
    read: (id) => asWriter(() => api.savedNote(id)),
    delete: (id, revision) => asWriter(() => api.deleteNote(id, revision)),
  };
}
