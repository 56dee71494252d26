import { api, hasStatus } from "./api";
import { Signal } from "./signal";

/** One note's link to the assistant. It opens the note again if the server has forgotten it. */
export class Completer {
  readonly state = new Signal<"reading" | "ready" | "unavailable">("reading");
  readonly #patient: string;
  readonly #noteType: string;
  #id: Promise<string> | undefined;
  #closed = false;

  /** Starts reading the chart at once, so that the first keystroke need not wait for it. */
  constructor(patient: string, noteType: string) {
    this.#patient = patient;
    this.#noteType = noteType;
    void this.#attempt(() => this.#open());
  }

  /** The suggestion. Empty when the assistant is unsure or out of reach. */
  complete(before: string, after: string): Promise<string> {
    const ask = async () => (await api.complete(await this.#open(), before, after)).text;
    return this.#attempt(() =>
      ask().catch((error: unknown) => {
        if (this.#closed || !hasStatus(error, 404)) throw error;
        this.#id = undefined;
        return ask();
      }),
    );
  }

  close(): void {
    this.#closed = true;
    // If this fails, the server closes the note itself in time.
    this.#id?.then(api.closeNote).catch(() => undefined);
  }

  #open(): Promise<string> {
    return (this.#id ??= api.openNote(this.#patient, this.#noteType).then(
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
      this.state.set("ready");
      return text;
    } catch {
      this.state.set("unavailable");
      return "";
    }
  }
}
