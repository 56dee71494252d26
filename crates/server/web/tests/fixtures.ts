import { test as base, expect, type Page, type Route } from "@playwright/test";
import { Server } from "./server";

export { expect };

/** In every field of one scripted patient. */
export const MARKUP = `<img src=x onerror="document.title='hacked'"><b>bold</b>`;

/** One tab, seen as a clinician sees it. */
export class Editor {
  readonly page: Page;
  readonly text;
  readonly suggestion;
  readonly saveState;
  readonly savedNotes;
  readonly chart;
  readonly findings;
  readonly omissions;
  readonly checkState;
  readonly popup;
  readonly hoverCard;
  readonly draftBar;
  readonly signButton;
  readonly patientName;
  readonly news;

  constructor(page: Page) {
    this.page = page;
    this.text = page.getByRole("textbox", { name: "Note text" });
    this.suggestion = page.locator(".suggestion");
    this.saveState = page.locator(".save-state");
    this.savedNotes = page.getByRole("navigation").getByRole("button", { name: /\d/ });
    this.chart = page.getByRole("region", { name: "Chart" });
    this.findings = page.locator(".finding");
    this.omissions = page.locator(".omissions li");
    this.checkState = page.locator(".check-state");
    this.popup = page.locator(".popup");
    this.hoverCard = page.locator(".cm-tooltip-hover");
    this.draftBar = page.locator(".draft-bar");
    this.signButton = page.locator(".toolbar").getByRole("button", { name: "Sign" });
    this.patientName = page.getByRole("heading", { level: 1 });
    this.news = page.locator("[aria-live=polite] li");
  }

  /** From the start page or from another patient. */
  async openPatient(name: string): Promise<void> {
    if (await this.text.isVisible()) await this.press("Control+k");
    await this.page.getByRole("combobox", { name: "Patient name or ID" }).fill(name);
    await this.press("Enter");
    await expect(this.page.getByRole("region", { name: "Patient" })).toContainText(name);
    await expect(this.text).toBeFocused();
  }

  async type(text: string): Promise<void> {
    await this.page.keyboard.type(text);
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      // These take a suggestion only once a person could have seen it.
      if (["Tab", "Control+ArrowRight"].includes(key))
        await expect(this.page.locator("[data-unseen]")).toHaveCount(0);
      await this.page.keyboard.press(key);
    }
  }

  /** The note as drawn, with the suggestion in square brackets. */
  drawn(): Promise<string> {
    return this.text.evaluate((content) => {
      const copy = content.cloneNode(true) as HTMLElement;
      copy.querySelector(".cm-placeholder")?.remove();
      for (const grey of copy.querySelectorAll(".suggestion")) grey.replaceWith(`[${grey.textContent}]`);
      return [...copy.children].map((line) => line.textContent).join("\n");
    });
  }

  async check(expected: string): Promise<void> {
    await expect.poll(() => this.drawn()).toBe(expected);
  }

  async typeAndSave(text: string): Promise<void> {
    await this.type(text);
    await expect(this.saveState).toHaveText("Saved");
  }

  /** The text that is marked as drafted, without line breaks. */
  async drafted(): Promise<string> {
    return (await this.page.locator(".mark-drafted").allTextContents()).join("");
  }

  /** Signs a note in which nothing is outstanding. */
  async sign(): Promise<void> {
    await this.signButton.click();
    await this.page.getByRole("dialog").getByRole("button", { name: "Sign", exact: true }).click();
    await expect(this.saveState).toContainText("Signed");
  }

  /** Holds the next such request. What it returns waits for that request. */
  async hold(url: string): Promise<() => Promise<Route>> {
    let hold: (route: Route) => unknown;
    const held = new Promise<Route>((resolve) => (hold = resolve));
    await this.page.route(url, (route) => {
      const take = hold;
      hold = (later) => later.continue();
      return take(route);
    });
    return () => held;
  }

  /** From now on, the fields that `change` gives replace those of the server's replies. */
  async amend<T>(url: string, change: (reply: T) => Partial<T>): Promise<void> {
    await this.page.route(url, async (route) => {
      const reply = (await (await route.fetch()).json()) as T;
      await route.fulfill({ json: { ...reply, ...change(reply) } });
    });
  }

  /** From now on, completion requests wait for the test to answer them. */
  async holdReplies(): Promise<HeldReplies> {
    const held = new HeldReplies(this.page);
    await this.page.route("**/complete", (route) => held.waiting.push(route));
    return held;
  }
}

class HeldReplies {
  readonly waiting: Route[] = [];
  readonly #page: Page;

  constructor(page: Page) {
    this.#page = page;
  }

  /** Checks that exactly one request is waiting, and what it asks. */
  async expect(before: string, after = ""): Promise<void> {
    const asked = () => this.waiting.map((route) => route.request().postDataJSON() as unknown);
    await expect.poll(asked).toEqual([{ before, after }]);
  }

  /** Answers the waiting request, and returns once the page has had its chance to draw the answer. */
  async answer(before: string, text: string, after = ""): Promise<void> {
    await this.expect(before, after);
    const route = this.waiting.pop();
    await route?.fulfill({ json: { text } });
    await (await route?.request().response())?.finished();
    await this.#page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
  }
}

interface Fixtures {
  program: "scripted" | "inpatient" | "demo";
  server: Server;
  editor: Editor;
}

export const test = base.extend<Fixtures>({
  program: ["scripted", { option: true }],

  server: async ({ program }, use) => {
    const server = new Server();
    const options = program === "inpatient" ? ["--inpatient"] : [];
    await (program === "demo" ? server.startDemo() : server.startScripted(undefined, ...options));
    await use(server);
    await server.remove();
  },

  /** Also fails a test in which the page throws, breaks its security policy, or calls another origin. */
  editor: async ({ page, server }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      const isRefusal = message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !isRefusal) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== new URL(server.url).origin) faults.push(request.url());
    });
    // Interception stays on throughout, since a request that is under way when it starts can hang.
    await page.context().route("**/no-such-address", (route) => route.abort());
    await page.goto(server.url);
    await use(new Editor(page));
    expect(faults).toEqual([]);
  },
});
