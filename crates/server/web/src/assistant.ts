import { signal } from "@preact/signals";
import { api, hasStatus, type Extent, type Piece, type View } from "./api";

/** One note's link to the assistant. It opens the note again if the server has forgotten it. */
export class Assistant {
  readonly state = signal<"reading" | "ready" | "unavailable">("reading");
  readonly #request: () => Promise<{ id: string }>;
  #id: Promise<string> | undefined;
  #closed = false;
  /** Whether the last failure was the server's absence, which any answer shows to be over. */
  #wasOutOfReach = false;

  /**
   * Starts reading the chart at once, so that the first keystroke need not wait for it.
   * `view` is that of the chart on the page, so that evidence points to the rows shown.
   */
  constructor(patient: string, view: View, noteType: string) {
    this.#request = () => api.openNote(patient, view, noteType);
    void this.#attempt(() => this.#open());
  }

  /** The suggestion. Empty when the assistant is unsure or out of reach. */
  complete(before: string, after: string): Promise<string> {
    return this.#attempt(async () => (await this.#ask((id) => api.complete(id, before, after))).text);
  }

  async check(text: string, signal: AbortSignal, fresh?: true) {
    const checked = await this.#ask((id) => api.check(id, text, signal, fresh));
    if (this.#wasOutOfReach) this.state.value = "ready";
    return checked;
  }

  checkByRules(text: string, signal: AbortSignal) {
    return this.#ask((id) => api.checkByRules(id, text, signal));
  }

  async surprise(text: string, signal: AbortSignal) {
    return (await this.#ask((id) => api.surprise(id, text, signal))).words;
  }

  async expand(template: string) {
    return (await this.#ask((id) => api.expand(id, template))).pieces;
  }

  async update(text: string, signal: AbortSignal) {
    return (await this.#ask((id) => api.update(id, text, signal))).pieces;
  }

  draft(before: string, extent: Extent, signal: AbortSignal, onPiece: (piece: Piece) => void) {
    return this.#ask((id) => api.streamDraft(id, before, extent, signal, onPiece));
  }

  close(): void {
    this.#closed = true;
    // If this fails, the server closes the note itself in time.
    this.#id?.then(api.closeNote).catch(() => undefined);
  }

  async #ask<T>(request: (id: string) => Promise<T>): Promise<T> {
    const id = this.#open();
    try {
      return await request(await id);
    } catch (error) {
      if (this.#closed || !hasStatus(error, 404)) throw error;
      // Another request may have opened it again already.
      if (this.#id === id) this.#id = undefined;
      return request(await this.#open());
    }
  }

  #open(): Promise<string> {
    return (this.#id ??= this.#request().then(
      ({ id }) => id,
      (error: unknown) => {
        this.#id = undefined;
        throw error;
      },
    ));
  }

  async #attempt(request: () => Promise<string>): Promise<string> {
    try {
      const text = await request();
      this.state.value = "ready";
      return text;
    } catch (error) {
      this.#wasOutOfReach = hasStatus(error, 0) || hasStatus(error, 401);
      this.state.value = "unavailable";
      return "";
    }
  }
}
