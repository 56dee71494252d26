import { AxeBuilder } from "@axe-core/playwright";
import type { Route } from "@playwright/test";
import { expect, MARKUP, test } from "./fixtures";
import { Server } from "./server";

test("the banner and the chart show the record", async ({ editor, page }) => {
  await editor.openPatient("Amara");
  const banner = page.getByRole("region", { name: "Patient" });
  await expect(banner).toContainText("46 years · Female · Born 15 Jan 2054 · ID 1001");
  await expect(banner.getByRole("listitem")).toHaveText(["Penicillin"]);
  for (const text of ["Heart failure", "Furosemide 40 mg IV twice daily", "128/78", "Escherichia coli"]) {
    await expect(editor.chart).toContainText(text);
  }

  const potassium = editor.chart.locator(".test", { hasText: "Potassium" });
  await expect(potassium.locator("mark")).toHaveText("3.2 abnormal");
  await potassium.getByText("Potassium").click();
  await expect(editor.chart.locator(".history")).toHaveText([/4 Mar.*3\.2/, /2 Mar.*3\.9/, /1 Mar.*4\.6/]);
  // Falling values, with the two-day gap twice as wide as the one-day gap.
  const line = editor.chart.locator(".history polyline").first();
  const points = (await line.getAttribute("points"))?.split(" ").map((number) => Math.round(Number(number)));
  expect(points).toEqual([44, 6, 141, 44, 334, 82]);

  await editor.chart.getByRole("button", { name: "Earlier notes 2" }).click();
  await expect(editor.chart.getByText("Breathing is easier.")).toBeVisible();
  await editor.chart.getByText("Admission").click();
  await expect(editor.chart.getByText("Admitted for diuresis.")).toBeVisible();
});

test("what the chart lacks reads as unknown, not as none", async ({ editor, page }) => {
  await editor.openPatient("José");
  await expect(page.getByRole("region", { name: "Patient" })).toContainText(/Born Feb 2029.*Not recorded/);
  await expect(editor.chart).toContainText("lists no medications, labs, vitals, microbiology, or problems");
});

test("the keyboard alone finds a patient, reads the chart and returns to the note", async ({
  editor,
  page,
}) => {
  await expect(page.getByRole("option")).toHaveCount(4);
  await editor.press("ArrowDown", "ArrowDown", "ArrowUp", "Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Amara Okafor");
  await editor.press("a", "Escape", "Tab", "Tab", "Enter");
  await expect(editor.chart.getByText("Breathing is easier.")).toBeVisible();
  await editor.press("Shift+Tab", "Shift+Tab", "Control+k");
  await editor.type("nobody");
  await expect(page.getByRole("dialog")).toContainText("No patient matches");
  await editor.press("Escape", "b");
  await editor.check("ab");
});

test("Enter never opens a patient from an earlier search's list", async ({ editor, page }) => {
  await expect(page.getByRole("option")).toHaveCount(4);
  const searches: Route[] = [];
  await page.route("**/patients/search", (route) => searches.push(route));
  await page.getByRole("combobox").fill("jose");
  await editor.press("Enter");
  await expect.poll(() => searches.length).toBe(1);
  await searches[0]?.continue();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("José O'Brien");
});

test("a slow chart does not replace the patient who was chosen after it", async ({ editor, page }) => {
  const held = await editor.hold("**/patients/chart");
  await page.getByRole("option", { name: "Amara" }).click();
  const route = await held();
  await editor.openPatient("José");
  await route.continue();
  await (await route.request().response())?.finished();
  await editor.typeAndSave("a");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("José O'Brien");
});

test("the cursor is where it was after a look at the chart", async ({ editor }) => {
  await editor.openPatient("Amara");
  await editor.type("one");
  await editor.chart.locator(".test", { hasText: "Potassium" }).click();
  await editor.text.focus();
  await editor.type(" two");
  await editor.check("one two");
  await editor.chart.locator(".test", { hasText: "Potassium" }).click();
  await editor.text.click({ position: { x: 5, y: 30 } });
  await editor.type("zero ");
  await editor.check("zero one two");
});

test("markup in a name, a drug or a note shows as text", async ({ editor, page }) => {
  const checkIsText = async (selector: string) => {
    await expect(page.locator(selector).first()).toContainText(MARKUP);
    await expect(page.locator("main img[src=x], main b")).toHaveCount(0);
  };
  await checkIsText("[role=option]");
  await editor.openPatient("bold");
  for (const place of ["h1", ".allergy", ".pair", ".test", ".paragraph", "select"]) await checkIsText(place);
  await editor.type("Last l");
  await checkIsText(".suggestion");
  await editor.press("Tab");
  await expect(editor.saveState).toHaveText("Saved");
  await page.getByRole("button", { name: "Notewright" }).click();
  await checkIsText(".excerpt");
  await expect(page).toHaveTitle("Notewright");
});

test("no patient data reaches an address, the title, storage or a spelling service", async ({
  editor,
  page,
}) => {
  const paths = new Set<string>();
  page.on("request", (request) => paths.add(request.url().replace(/^http:..[^/]+|[\da-f-]{32,}/g, "")));
  await editor.openPatient("Amara");
  await editor.typeAndSave("The pat");
  expect([...paths].filter((path) => !/^[a-z./-]+$/.test(path.replace("v1", "")))).toEqual([]);
  expect([...paths].join()).not.toMatch(/amara/i);
  await expect(page).toHaveURL(/\/#note=[\da-f-]{36}$/);
  await expect(page).toHaveTitle("Notewright");
  const stored = await page.context().storageState({ indexedDB: true });
  expect(stored).toEqual({ cookies: [], origins: [] });
  expect(await page.evaluate(() => Object.keys(sessionStorage).sort())).toEqual(["places", "token"]);
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toMatch(/Amara|The pat/);
  expect(await page.evaluate(() => history.state as unknown)).toMatch(/^[\da-f-]{36}$/);
  await expect(editor.text).toHaveJSProperty("spellcheck", false);
  await editor.press("Control+k");
  await expect(page.getByRole("dialog").getByRole("combobox")).toHaveJSProperty("spellcheck", false);
});

test("without the token the page shows no patient and says what to do", async ({ page, server }) => {
  await page.goto(new URL(server.url).origin);
  await expect(page.getByRole("heading")).toHaveText("Open the address from your terminal");
  await page.goto(server.url);
  await expect(page.getByRole("option")).toHaveCount(4);
  await expect(page).toHaveURL(new URL(server.url).origin);
});

test("an empty workspace says how to fill it", async ({ page }) => {
  const server = new Server();
  try {
    await server.startScripted("token", "--empty");
    await page.goto(server.url);
    await expect(page.getByRole("status")).toContainText("notewright import");
  } finally {
    await server.remove();
  }
});

test("the theme follows the system until it is switched", async ({ editor, page }) => {
  const [light, dark] = ["rgb(244, 244, 241)", "rgb(19, 22, 24)"];
  await expect(page.locator("body")).toHaveCSS("background-color", light);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(page.locator("body")).toHaveCSS("background-color", dark);
  await page.getByRole("button", { name: "Switch between light and dark" }).click();
  await editor.page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", light);
});

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 1280],
  ["light", 360],
] as const) {
  test(`is accessible and fits, ${colorScheme} at ${String(width)} pixels`, async ({ editor, page }) => {
    const check = async () => {
      const { violations } = await new AxeBuilder({ page }).analyze();
      expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
    };
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await expect(page.getByRole("option")).toHaveCount(4);
    await check();
    await editor.openPatient("Amara");
    await editor.chart.locator(".test", { hasText: "Potassium" }).click();
    await editor.text.focus();
    await editor.typeAndSave("The pat");
    await expect(editor.suggestion).toBeInViewport();
    await check();
    await editor.type(" 9.9 on the round ");
    await expect(editor.omissions).toHaveCount(2);
    await check();
    await editor.press("Control+Enter");
    await page.getByRole("button", { name: "Surprise" }).click();
    await page.getByRole("button", { name: "1 finding" }).click();
    await editor.findings.click();
    await expect(editor.popup).toBeInViewport({ ratio: 1 });
    await check();
    for (const name of ["Phrases", "Sign"]) {
      await page.getByRole("button", { name }).click();
      await check();
      await editor.press("Escape");
    }
  });
}
