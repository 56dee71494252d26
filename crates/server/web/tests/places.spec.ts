// Moving between patients and notes.

import type { Page, Route } from "@playwright/test";
import { expect, test } from "./fixtures";

const HOME = "Who is the note for?";
const goHome = (page: Page) => page.getByRole("button", { name: "Notewright" }).click();

test("what is typed or dictated while a patient loads goes into their note", async ({ editor, page }) => {
  await editor.openPatient("Amara");
  await editor.typeAndSave("hers");
  const [search, chart] = [await editor.hold("**/patients/search"), await editor.hold("**/patients/chart")];
  await editor.press("Control+k");
  await (await search()).continue();
  const searches: Route[] = [];
  await page.route("**/patients/search", (route) => searches.push(route));
  await page.keyboard.insertText("jose");
  await editor.type("\nduring\nthe search,");
  await expect.poll(() => searches.map((it) => it.request().postData())).toEqual(['{"text":"jose"}']);
  await searches[0]?.continue();
  await page.unroute("**/patients/search");
  const route = await chart();
  await editor.type(" thex");
  await editor.press("Backspace", "Tab");
  await page.keyboard.insertText(" chart");
  await expect(page.locator(".cm-content")).toHaveText("hers");
  await route.continue();
  await editor.type(" and after");
  await editor.check("during\nthe search, the chart and after");
  await expect(editor.patientName).toHaveText("José O'Brien");
  await editor.openPatient("Amara");
  await editor.check("hers");
});

test("keys meant for one patient are shown, and not put in the next one's note", async ({ editor, page }) => {
  const chart = await editor.hold("**/patients/chart");
  await page.getByRole("option", { name: "Amara" }).click();
  await chart();
  await editor.type("for her");
  await editor.openPatient("José");
  await editor.check("");
  await expect(page.getByRole("alert")).toContainText("it is in no note: for her");
  await page.getByRole("button", { name: "Dismiss" }).click();
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a patient who fails to load keeps their keys, and the alert goes with its cause", async ({
  editor,
  page,
}) => {
  await editor.openPatient("Amara");
  await page.route("**/patients/chart", (route) => route.abort());
  await editor.press("Control+k");
  await page.getByRole("option", { name: "José" }).click();
  await expect(page.getByRole("alert")).toContainText("The server is not answering");
  await editor.type("his");
  await expect(page.locator(".cm-content")).not.toContainText("his");
  await page.unroute("**/patients/chart");
  await expect(editor.patientName).toHaveText("José O'Brien");
  await editor.check("his");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("the finder passes on what is typed, and keeps it if nobody matches", async ({ editor, page }) => {
  await expect(page.getByRole("option")).toHaveCount(4);
  const searches: Route[] = [];
  await page.route("**/patients/search", (route) => searches.push(route));
  await page.keyboard.insertText("MRN 123-45-67");
  await editor.type("\n more");
  await expect
    .poll(() => searches.map((it) => it.request().postData()))
    .toEqual(['{"text":"MRN 123-45-67"}']);
  await page.unroute("**/patients/search");
  await expect(page.getByText("No patient matches")).toBeVisible();
  await expect(page.getByRole("combobox")).toHaveValue("MRN 123-45-67 more");
});

test("returning to a patient reopens the note under way, with its undo history", async ({ editor, page }) => {
  await editor.openPatient("Amara");
  await editor.typeAndSave("seen ");
  await editor.chart.locator(".test", { hasText: "Potassium" }).press("F9");
  await editor.openPatient("José");
  await editor.openPatient("Amara");
  await editor.check("seen Potassium 3.2 mEq/L");
  await editor.press("Control+z");
  await editor.check("seen ");
  await expect(editor.saveState).toHaveText("Saved");

  await goHome(page);
  await page.reload();
  await editor.openPatient("Amara");
  await editor.check("seen ");
});

test.describe("on a ward", () => {
  test.use({ program: "inpatient" });

  test("reload, Back and Forward keep the patient, the note and the chart's time", async ({
    editor,
    page,
  }) => {
    const time = editor.chart.getByRole("button", { name: "As of" });
    await editor.openPatient("Lars");
    await page.reload();
    await expect(editor.patientName).toContainText("Lars");
    await editor.openPatient("Ingrid");
    await time.click();
    await page.getByRole("button", { name: "Stay of 1 May 2096" }).click();
    await expect(time).toContainText("5 May 2096");
    await editor.typeAndSave("hers");

    await page.goBack();
    await expect(time).toContainText("2100");
    await editor.check("hers");
    await page.goBack();
    await expect(editor.patientName).toContainText("Lars");
    await editor.check("");
    await page.goBack();
    await expect(editor.patientName).toHaveText(HOME);
    for (let step = 0; step < 3; step++) await page.goForward();
    await expect(time).toContainText("5 May 2096");
    await page.reload();
    await expect(time).toContainText("5 May 2096");
    await editor.check("hers");
    await expect(editor.text).toBeFocused();
    await expect(page).toHaveURL(/\/#note=[\da-f-]{36}$/);
    await expect(page).toHaveTitle("Notewright");
  });
});

test("every unsigned note is on the start page", async ({ editor, page }) => {
  await editor.openPatient("Amara");
  await editor.typeAndSave("oldest");
  const token = await page.evaluate(() => sessionStorage.getItem("token") ?? "");
  for (let count = 0; count < 14; count++) {
    await page.request.put(new URL(`/v1/drafts/n${String(count)}`, page.url()).href, {
      headers: { Authorization: `Bearer ${token}` },
      data: { patient: "1002", note_type: "Progress", text: "newer", revision: 0 },
    });
  }
  await page.route("**/drafts/search", (route) => route.abort());
  await goHome(page);
  await expect(page.getByRole("alert")).toContainText("Your notes could not be listed");
  await page.unroute("**/drafts/search");
  const notes = page.getByRole("region", { name: "Unsigned notes" }).getByRole("button");
  await expect(notes).toHaveCount(15);
  await expect(page.getByRole("alert")).toHaveCount(0);
  await notes.last().click();
  await editor.check("oldest");
});
