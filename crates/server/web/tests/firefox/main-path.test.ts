// Playwright drives only a Firefox of its own making, so Debian's is driven over WebDriver BiDi.

import { launch, type KeyInput } from "puppeteer-core";
import { expect, onTestFinished, test } from "vitest";
import { findBrowser } from "../browsers";
import { Server } from "../server";

test("a note is written, checked, drafted, saved and signed in Firefox", { timeout: 180_000 }, async () => {
  const server = new Server();
  onTestFinished(() => server.remove());
  await server.startScripted();
  const browser = await launch({
    browser: "firefox",
    executablePath: findBrowser("FIREFOX", ["firefox-esr", "firefox"]),
    defaultViewport: { width: 1280, height: 800 },
    timeout: 90_000,
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const faults: unknown[] = [];
  page.on("pageerror", (error) => faults.push(error));

  const { keyboard } = page;
  const poll = <T>(read: () => Promise<T>) => expect.poll(read, { timeout: 20_000 });
  const texts = (selector: string) => page.$$eval(selector, (all) => all.map((one) => one.textContent));
  const shows = (selector: string, text: string) =>
    poll(async () => (await texts(selector)).join()).toContain(text);
  const reads = (...lines: string[]) => poll(() => texts(".cm-line")).toEqual(lines);
  const chord = async (modifier: KeyInput, key: KeyInput) => {
    await keyboard.down(modifier);
    await keyboard.press(key);
    await keyboard.up(modifier);
  };
  /** Firefox empties a made-up paste event, so this goes through its real clipboard. */
  const paste = async (flavours: Record<string, string>) => {
    await page.evaluate((flavours) => {
      const fill = (event: ClipboardEvent) => {
        for (const [type, value] of Object.entries(flavours)) event.clipboardData?.setData(type, value);
        event.preventDefault();
        event.stopPropagation();
      };
      addEventListener("copy", fill, { capture: true, once: true });
    }, flavours);
    await chord("Control", "c");
    await chord("Control", "v");
  };

  await page.goto(server.url);
  await shows("[role=option]", "José");
  await keyboard.type("Amara\n");
  await shows("h1", "Amara Okafor");
  await page.waitForSelector(".cm-focused");

  await keyboard.type("The pat");
  await shows(".cm-content:not([data-unseen]) .suggestion", "ient is 46 years old");
  await keyboard.press("Tab");
  await keyboard.type(". K");
  await keyboard.press("Tab");
  await keyboard.type(" 9.9");
  await shows(".finding", "9.9");
  await page.click(".finding");
  await shows(".popup", "Potassium 3.2");
  await keyboard.press("Tab");
  const first = "The patient is 46 years old. K 3.2";
  await reads(first);

  await keyboard.press("Enter");
  await chord("Control", "Enter");
  await shows(".draft-bar", "Drafted to the end of the note.");
  await keyboard.type("Better.");
  await keyboard.press("F2");
  await paste({ "text/plain": "today\v\uf0b7\tWalk\r\no\ttwice", "text/html": "<p>today</p>" });
  const note = [
    first,
    "HPI: Better. K 3.2",
    "EXAM: Breathing is easier.",
    "PLAN: today",
    "• Walk",
    "  • twice",
  ];
  await reads(...note);
  await chord("Control", "a");
  await paste({ "text/html": "<img src=a.png>" });
  await shows("[role=alert]", "Images cannot be pasted");
  await chord("Alt", "Enter");
  await poll(() => texts(".mark-drafted")).toEqual([]);

  await shows(".save-state", "Saved");
  await page.reload();
  await reads(...note);

  await page.locator(".toolbar .primary").click();
  await page.locator("dialog .primary:enabled").click();
  await shows(".save-state", "Signed");
  await reads(...note);
  expect(faults).toEqual([]);
});
