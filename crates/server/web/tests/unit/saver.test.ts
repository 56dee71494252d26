import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { RETRY_MS, Saver, SETTLE_MS, type Content, type Store } from "../../src/editing/saver";

const LATENCY_MS = 10;

/** "lost" is carried out but not answered. A number is a refusal with that status; 0 never arrives. */
type Fate = "answered" | "lost" | number;

const refusal = (status: number) => Object.assign(new Error(String(status)), { status });
const content = (text: string): Content => ({ note_type: "Progress", text, marks: [] });

/** Keeps the rules of the server's notebook. */
class Notebook implements Store {
  readonly notes = new Map<string, Content & { revision: number }>();
  fate: (text?: string) => Fate = () => "answered";
  requests = 0;
  overlaps = 0;
  onAcknowledged?: (text: string) => void;
  #isBusy = false;

  get texts(): string[] {
    return [...this.notes.values()].map(({ text }) => text);
  }

  save = async (id: string, revision: number, sent: Content) => {
    const saved = await this.#request(sent.text, () => {
      const old = this.notes.get(id);
      if (old?.text === sent.text && old.note_type === sent.note_type) return old.revision;
      if ((old?.revision ?? 0) !== revision) throw refusal(409);
      this.notes.set(id, { ...sent, revision: revision + 1 });
      return revision + 1;
    });
    this.onAcknowledged?.(sent.text);
    return saved;
  };

  read = (id: string) =>
    this.#request(undefined, () => {
      const note = this.notes.get(id);
      if (!note) throw refusal(404);
      return note;
    });

  delete = (id: string, revision: number) =>
    this.#request(undefined, () => {
      if ((this.notes.get(id)?.revision ?? revision) !== revision) throw refusal(409);
      this.notes.delete(id);
    });

  editElsewhere(id: string, text: string): boolean {
    const old = this.notes.get(id);
    if (old) this.notes.set(id, { ...old, text, revision: old.revision + 1 });
    return old !== undefined;
  }

  async #request<T>(text: string | undefined, work: () => T): Promise<T> {
    if (this.#isBusy) this.overlaps += 1;
    this.#isBusy = true;
    this.requests += 1;
    const fate = this.fate(text);
    await new Promise((done) => setTimeout(done, LATENCY_MS));
    this.#isBusy = false;
    if (typeof fate === "number") throw refusal(fate);
    const result = work();
    if (fate === "lost") throw refusal(0);
    return result;
  }
}

let notebook: Notebook;
let saver: Saver;

function start() {
  notebook = new Notebook();
  saver = new Saver(notebook, "first", 0);
}

async function write(text: string, ...fates: Fate[]) {
  notebook.fate = () => fates.shift() ?? "answered";
  saver.change(content(text));
  await vi.advanceTimersByTimeAsync(SETTLE_MS + 10 * LATENCY_MS);
}

const retry = () => vi.advanceTimersByTimeAsync(RETRY_MS + SETTLE_MS);

beforeEach(() => {
  vi.useFakeTimers();
  start();
});
afterEach(() => {
  vi.clearAllTimers();
  expect(notebook.overlaps).toBe(0);
});

test("edits during a save go in one more, and Saved waits for a pause", async () => {
  for (const text of ["a", "ab", "abc"]) saver.change(content(text));
  await vi.advanceTimersByTimeAsync(2 * LATENCY_MS);
  expect([notebook.texts, notebook.requests, saver.state.value]).toEqual([["abc"], 2, "saving"]);
  await vi.advanceTimersByTimeAsync(SETTLE_MS);
  expect(saver.state.value).toBe("saved");
});

test.each([400, 403, 413, 422, 500])("text that always gets a %i gives way to newer text", async (status) => {
  notebook.fate = (text) => (text === "bad" ? status : "answered");
  saver.change(content("bad"));
  await retry();
  expect(saver.state.value).toBe("failed");
  saver.change(content("good"));
  await retry();
  expect([notebook.texts, saver.state.value]).toEqual([["good"], "saved"]);
});

test("a lost answer is no conflict, even with a refusal after it", async () => {
  await write("a");
  await write("ab", "lost");
  await write("abc", 401);
  await retry();
  await retry();
  expect([notebook.texts, saver.forked.value, saver.state.value]).toEqual([["abc"], false, "saved"]);
});

test("text waits out a 401", async () => {
  notebook.fate = () => 401;
  saver.change(content("a"));
  await vi.advanceTimersByTimeAsync(100 * RETRY_MS);
  expect([saver.state.value, saver.isBehind.value]).toEqual(["failed", true]);
  notebook.fate = () => "answered";
  await retry();
  expect(notebook.texts).toEqual(["a"]);
});

test("a 404 ends saving", async () => {
  await write("a", 404);
  await write("ab");
  await retry();
  expect([saver.state.value, saver.isBehind.value, notebook.requests]).toEqual(["gone", false, 1]);
});

test("a conflict keeps both texts", async () => {
  await write("a");
  notebook.editElsewhere("first", "theirs");
  await write("mine");
  expect([notebook.texts, saver.forked.value]).toEqual([["theirs", "mine"], true]);
});

test("an emptied note is deleted, even if its save was never answered", async () => {
  await write(" ");
  expect(notebook.requests).toBe(0);
  await write("a", "lost");
  await write(" \n");
  await retry();
  expect([notebook.texts, saver.state.value]).toEqual([[], "blank"]);
  await write("b");
  expect([notebook.texts, saver.forked.value]).toEqual([["b"], false]);
});

test("neither emptying nor deleting takes another window's text", async () => {
  await write("a");
  notebook.editElsewhere("first", "theirs");
  const deleted = saver.delete();
  await retry();
  expect(await deleted).toBe(false);
  await write("");
  expect([notebook.texts, saver.state.value]).toEqual([["theirs"], "blank"]);
});

test("a deleted note is not saved again by a retry", async () => {
  await write("a", "lost");
  const deleted = saver.delete();
  await retry();
  expect([await deleted, notebook.texts, saver.state.value]).toEqual([true, [], "blank"]);
});

test("through any faults, no acknowledged, foreign or newest text is lost", async () => {
  const FATES: Fate[] = ["answered", "answered", "answered", "lost", "lost", 0, 400, 401, 429, 500];
  for (let seed = 1; seed <= 300; seed += 1) {
    start();
    let state = seed * 7919;
    const below = (limit: number) => (state = (state * 48271) % 0x7fffffff) % limit;
    notebook.fate = () => FATES[below(FATES.length)] ?? 0;
    const written: string[] = [];
    const foreign = new Map<string, string>();
    const [hasRival, name] = [seed % 2 === 0, `seed ${String(seed)}`];
    // Once acknowledged, a text gives way only to a later one, to emptying, or to another window's edit.
    let acknowledged: string | undefined;
    notebook.onAcknowledged = (text) => (acknowledged = text);

    for (let step = 0; step < 40; step += 1) {
      const action = below(10);
      if (action < 5) {
        written.push(action === 0 ? "" : `mine ${String(step)}`);
        saver.change(content(written.at(-1) ?? ""));
      } else if (action === 5 && hasRival) {
        const [id, text] = [saver.id.value, `theirs ${String(step)}`];
        if (notebook.editElsewhere(id, text)) foreign.set(id, text);
        acknowledged = undefined;
      } else await vi.advanceTimersByTimeAsync([LATENCY_MS, 3 * LATENCY_MS, RETRY_MS][below(3)] ?? 0);

      const since = acknowledged === undefined ? [""] : written.slice(written.indexOf(acknowledged));
      expect(since.includes("") || since.some((text) => notebook.texts.includes(text)), name).toBe(true);
      if (saver.state.value === "saved" && !hasRival) expect(notebook.texts, name).toEqual([written.at(-1)]);
    }

    notebook.fate = () => "answered";
    await retry();
    await retry();
    const newest = written.at(-1) ?? "";
    const own = newest === "" || foreign.has(saver.id.value) ? [] : [newest];
    expect(notebook.texts.toSorted(), name).toEqual([...own, ...foreign.values()].toSorted());
    expect([saver.state.value, notebook.overlaps], name).toEqual([newest ? "saved" : "blank", 0]);
  }
});
