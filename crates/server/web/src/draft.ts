import { signal, type Signal } from "@preact/signals";
import { api, ApiError, hasStatus, messageOf, type DraftContent, type Mark } from "./api";
import { lockedOut, token } from "./token";

/** The server's limit on a note's length. */
export const NOTE_CHARACTERS = 200_000;

const RETRY_MS = 2000;
/** "Saved" waits for a pause in typing, so that the label does not flicker with every key. */
const SETTLE_MS = 400;

export type SaveState = "blank" | "saving" | "saved" | "failed";

/** Drafts that hold text which the server lacks. They keep saving after the clinician moves on. */
const unsaved = new Set<Draft>();

/** The unsaved drafts whose last save failed. */
export const failing = signal<readonly Draft[]>([]);

/** A note being written. Every change is saved at once, one request at a time. */
export class Draft {
  readonly patient: string;
  /** On the hospital's clock. A signed note is read-only. */
  readonly signedAt: string | null;
  /** For an addendum, the id of its note. */
  readonly amends: string | null;
  readonly author: string | undefined;
  readonly id: Signal<string>;
  readonly noteType: Signal<string>;
  readonly state: Signal<SaveState>;
  /** Whether another window changed this note, so that the text here became a note of its own. */
  readonly forked = signal(false);
  /** Why the last save failed. */
  readonly failure = signal("");
  #text: string;
  #marks: Mark[];
  #revision: number;
  /** A save that got no answer. It may have been stored, so it is repeated before any newer text. */
  #unanswered: DraftContent | undefined;
  #saving: Promise<void> | undefined;
  #timer: number | undefined;

  private constructor(id: string, content: DraftContent) {
    this.patient = content.patient;
    this.amends = content.amends ?? null;
    this.author = content.author;
    this.id = signal(id);
    this.noteType = signal(content.note_type);
    this.state = signal<SaveState>(content.revision === 0 ? "blank" : "saved");
    this.#text = content.text;
    this.#marks = content.marks;
    this.signedAt = content.signed_at ?? null;
    this.#revision = content.revision;
  }

  /** A new note. Nothing is stored until it has text. */
  static blank(patient: string, noteType: string, amends: string | null = null): Draft {
    return new Draft(crypto.randomUUID(), {
      patient,
      note_type: noteType,
      text: "",
      marks: [],
      revision: 0,
      amends,
    });
  }

  /** A new addendum to this signed note, or to the note that this one adds to. */
  addendum(): Draft {
    const noteType = this.amends ? this.noteType.value : `${this.noteType.value.slice(0, 190)} addendum`;
    return Draft.blank(this.patient, noteType, this.amends ?? this.id.value);
  }

  static async load(id: string): Promise<Draft> {
    return [...unsaved].find((draft) => draft.id.value === id) ?? new Draft(id, await api.draft(id));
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
    if (this.state.value !== "blank") this.#changed();
  }

  /** Saves now, unless a save is running or there is nothing new. */
  save(): void {
    if (this.#saving || !unsaved.has(this)) return;
    clearTimeout(this.#timer);
    this.#saving = this.#saveUntilCurrent();
  }

  /** Fails if another window has changed the note since. */
  async delete(): Promise<void> {
    await this.#saving;
    await api.deleteDraft(this.id.value, this.#revision);
    unsaved.delete(this);
    this.#setState("blank");
  }

  /** Signs exactly the text that is here. Load the note again afterwards. */
  async sign(allowBlanks: boolean): Promise<void> {
    this.save();
    await this.#saving;
    if (unsaved.has(this)) throw new ApiError(0, this.failure.value);
    await api.signDraft(this.id.value, this.#revision, allowBlanks);
  }

  #changed(): void {
    unsaved.add(this);
    if (this.state.value !== "failed") this.#setState("saving");
    this.save();
  }

  async #saveUntilCurrent(): Promise<void> {
    try {
      let sent;
      do sent = await this.#send();
      while (
        sent.text !== this.#text ||
        sent.marks !== this.#marks ||
        sent.note_type !== this.noteType.value
      );
      unsaved.delete(this);
      this.#timer = window.setTimeout(() => this.#setState("saved"), SETTLE_MS);
    } catch (error) {
      this.failure.value = messageOf(error);
      this.#setState("failed");
      if (token()) this.#timer = window.setTimeout(() => this.save(), RETRY_MS);
    }
    this.#saving = undefined;
  }

  async #send(): Promise<DraftContent> {
    const content = (this.#unanswered ??= {
      patient: this.patient,
      note_type: this.noteType.value,
      text: this.#text,
      marks: this.#marks,
      revision: this.#revision,
      amends: this.amends,
    });
    try {
      this.#revision = (await api.saveDraft(this.id.value, content)).revision;
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      // Both versions are somebody's work, so keep both.
      this.#unanswered = undefined;
      this.#revision = 0;
      this.id.value = crypto.randomUUID();
      this.forked.value = true;
      return this.#send();
    }
    this.#unanswered = undefined;
    this.#setState("saving");
    return content;
  }

  #setState(state: SaveState): void {
    if (state === this.state.value) return;
    this.state.value = state;
    failing.value = [...unsaved].filter((draft) => draft.state.value === "failed");
  }
}

export function hasUnsavedDrafts(): boolean {
  return unsaved.size > 0;
}

/** Warns before unsaved text is closed away, and saves it as soon as a new token arrives. */
export function protectUnsavedDrafts(): void {
  addEventListener("beforeunload", (event) => {
    if (hasUnsavedDrafts()) event.preventDefault();
  });
  lockedOut.subscribe(() => {
    if (!lockedOut.value) for (const draft of unsaved) draft.save();
  });
}
