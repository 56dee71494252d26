// The chart pane, on a patient in the fourth day of a stay.

import { AxeBuilder } from "@axe-core/playwright";
import type { Locator } from "@playwright/test";
import type { ChartReply, ChartRow, Checked } from "../src/api";
import { expect, test, type Editor } from "./fixtures";

test.use({ program: "inpatient" });
test.beforeEach(({ editor }) => editor.openPatient("Ingrid"));

const rows = (editor: Editor) => editor.chart.getByRole("treeitem");
const row = (editor: Editor, name: RegExp) => editor.chart.getByRole("treeitem", { name }).first();
const filterBox = (editor: Editor) => editor.chart.getByRole("searchbox");

async function between(editor: Editor, first: string, next: string): Promise<string[]> {
  const texts = (await rows(editor).allTextContents()).map((text) => text.replace(/\s+/g, " ").trim());
  const place = (start: string) => texts.findIndex((text) => text.startsWith(start));
  return texts.slice(place(first), place(next));
}

async function boxOf(locator: Locator) {
  const box = await locator.boundingBox();
  if (!box) throw new Error("It is not on the page.");
  return box;
}

test("the chart opens within the last stay, on what has changed", async ({ editor, page }) => {
  const banner = page.getByRole("region", { name: "Patient" });
  await expect(banner).toContainText(
    /they\/them.*Admitted 1 Mar 2100 · Hospital day 4.*Penicillin \(hives\)/,
  );
  expect(await between(editor, "Changes", "Medications")).toEqual([
    "Changes 8 since Progress note, 3 Mar, 10:00",
    "Critical Potassium 6.3 abnormal from 4.9 on 3 Mar",
    "Culture Escherichia coli Urine 2 Mar, 05:00",
    "Up Creatinine 1.9 abnormal from 1.1 on 3 Mar",
    "Started Heparin 900 units/h IV continuous",
    "Changed Furosemide 40 mg PO daily, was 80 mg IV BID",
    "Held Metformin 500 mg PO BID",
    "Stopped Lisinopril 10 mg PO daily",
    "Brief Magnesium sulfate",
    "24 hours Heart rate 71–128 /min last 89",
  ]);
});

test("medications stand in groups, and labs in panels with their days side by side", async ({ editor }) => {
  expect(await between(editor, "Medications", "Labs")).toEqual([
    "Medications 4 active",
    "Scheduled 2",
    "Furosemide 40 mg PO daily",
    "Prednisone 20 mg PO daily Sig: Take with food, and never on an empty stomach",
    "Infusions 1",
    "Heparin 900 units/h IV continuous",
    "As needed 1",
    "Oxycodone 5 mg PO q4h PRN",
    "Held 1",
    "Metformin 500 mg PO BID · held 3 Mar, 18:00",
    "Home 1",
    "Aspirin 81 mg PO daily",
    "Stopped 3",
  ]);
  expect(await between(editor, "Chemistry", "Hemoglobin")).toEqual([
    "Chemistry 3 1 Mar 2 Mar 3 Mar 4 Mar",
    "Sodium 1 Mar: 139 2 Mar: 138 3 Mar: 139 4 Mar: 138",
    "Potassium 1 Mar: 4.0 2 Mar: 4.2 3 Mar: 4.9 4 Mar: 6.3 abnormal",
    "Creatinine 1 Mar: 1.0 2 Mar: 1.0 3 Mar: 1.1 4 Mar: 1.9 abnormal",
    "Blood count 1 1 Mar 2 Mar 3 Mar 4 Mar",
  ]);
  await expect(row(editor, /^Urine/)).toHaveText(/coli\s*Resistant: Ampicillin\s*Susceptible: Ceftriaxone$/);
});

test("the rows are one Tab stop, and a row goes into the note with its source", async ({ editor, page }) => {
  await expect(editor.chart.getByRole("tree").locator("[tabindex='0']")).toHaveCount(1);
  await editor.type("On today");
  await editor.press(
    "Home",
    "ArrowRight",
    "ArrowRight",
    "F6",
    "Control+ArrowDown",
    "ArrowRight",
    "ArrowRight",
  );
  await expect(row(editor, /^Furosemide/)).toBeFocused();
  await editor.press("F9");
  await editor.check("On Furosemide 40 mg PO daily today");
  await expect(editor.text).toBeFocused();
  await expect(page.locator(".mark-chart")).toHaveText("Furosemide 40 mg PO daily");
  await editor.press("Control+z", "F6");
  await editor.check("On today");
  await expect(row(editor, /^Furosemide/)).toBeFocused();
  await editor.press("ArrowLeft", "ArrowLeft");
  await expect(row(editor, /^Scheduled/)).toHaveAttribute("aria-expanded", "false");
  await editor.press("F6");
  await expect(editor.text).toBeFocused();
});

test("an inserted row says if it is old or not given, and a signed note takes none", async ({ editor }) => {
  for (const name of [/^TSH/, /^Metformin/, /^Aspirin/]) await row(editor, name).press("F9");
  const text = "TSH 2.1 on 1 March 2100 Metformin 500 mg PO BID (held) Aspirin 81 mg PO daily (at home)";
  await editor.check(text);
  await expect(editor.checkState).toHaveText("No findings");
  await editor.sign();
  await row(editor, /^TSH/).press("F9");
  await expect(editor.page.getByRole("alert")).toContainText("a signed note cannot be changed");
  await editor.check(text);
});

test("typing filters the rows, also those that are folded or in earlier notes", async ({ editor }) => {
  await editor.press("F6");
  await editor.type("lisino");
  await expect(rows(editor)).toHaveText([
    /^Changes/,
    /Lisinopril/,
    /^Medications/,
    /^Stopped/,
    /stopped 4 Mar/,
  ]);
  await editor.press("ArrowDown", "F9");
  await editor.check("Lisinopril 10 mg PO daily stopped.");
  await filterBox(editor).fill("diuresis");
  await expect(editor.chart.getByRole("status")).toHaveText("No row here matches. Found in 1 earlier note.");
  await editor.chart.getByRole("button", { name: "Earlier notes 1" }).click();
  await expect(rows(editor)).toHaveText([/^Progress/, "Continue diuresis."]);
  await filterBox(editor).press("Escape");
  await expect(rows(editor).first()).toHaveText("Nursing 4 Mar 2100, 06:00 · Kim Ode, RN");
  await expect(row(editor, /Addendum/)).toHaveText("Progress Addendum 3 Mar 2100, 21:00 · Ada Reyes, MD");
});

test("a test is found by its short name, and typing in the rows begins a new filter", async ({ editor }) => {
  await editor.press("F6");
  await editor.type("lisino");
  await editor.press("ArrowDown");
  await editor.type("K");
  await expect(filterBox(editor)).toHaveValue("K");
  await expect(rows(editor)).toHaveText([/^Labs/, /^Chemistry/, /^Potassium/]);
});

test("folding is remembered by the section's name alone", async ({ editor, page }) => {
  for (const name of [/^Chemistry/, /^Stopped 3/, /^Hemoglobin/]) await row(editor, name).click();
  await page.reload();
  await expect(row(editor, /^Chemistry/)).toHaveAttribute("aria-expanded", "false");
  await expect(row(editor, /^Lisinopril/)).toBeVisible();
  const stored = await page.evaluate(() => Object.entries(localStorage));
  expect(stored).toEqual([["chart-sections", '{"Labs: Chemistry":false,"Stopped":true}']]);
});

test("evidence shows through folds and the filter", async ({ editor }) => {
  const evidence: ChartRow[] = [
    { section: "past_orders", index: 0, text: "Furosemide 80 mg" },
    { section: "home_medications", index: 0, text: "Aspirin 81 mg daily" },
    { section: "vitals", index: 2, text: "Heart rate 78" },
    { section: "microbiology", index: 0, text: "Escherichia coli" },
    { section: "procedures", index: 0, text: "Left thoracentesis" },
  ];
  await editor.amend<Checked>("**/check", ({ findings }) => ({
    findings: findings.map((finding) => ({ ...finding, evidence })),
  }));
  await row(editor, /^Medications/).click();
  for (const filter of ["", "sodium"]) {
    await filterBox(editor).fill(filter);
    await editor.text.focus();
    await editor.type(" 9.9");
    await editor.findings.last().click();
    const marked = editor.chart.locator(".evidence");
    await expect(marked).toHaveText([/Aspirin/, /Furosemide 80/, /78/, /Urine/, /thoracentesis/]);
    await expect(marked.first()).toBeInViewport();
    await editor.press("Escape", "End");
  }
});

test("the window says what it cut, and the assistant reads the rest with the page", async ({ editor }) => {
  await editor.chart.getByRole("button", { name: "Earlier notes 20 of 23" }).click();
  await row(editor, /20 of 23 notes/).press("Enter");
  await expect(editor.chart.getByRole("button", { name: "Earlier notes 23" })).toBeVisible();
  await expect(editor.chart.locator("[role=treeitem]:focus")).toHaveCount(1);

  await editor.openPatient("Lars");
  await expect(editor.chart).toContainText("lists no medications, vitals, or microbiology");
  await row(editor, /None since 1 Mar 2098\. Show 1 older result/).click();
  await expect(row(editor, /^Sodium/)).toContainText("141");
  await editor.text.focus();
  await editor.type("Last l");
  await editor.check("Last l[ab 141 today]");
});

test("a chosen time holds for the assistant, and not for the signature", async ({ editor, page }) => {
  const time = editor.chart.getByRole("button", { name: "As of" });
  await editor.typeAndSave("Seen. ");
  await time.click();
  await page.getByRole("button", { name: "Stay of 1 May 2096 to 5 May 2096" }).click();
  await expect(time).toContainText("5 May 2096, 10:00");
  await expect(editor.chart).toContainText("Cefazolin");
  await expect(editor.chart).not.toContainText(/Furosemide|2100/);
  await expect(editor.text).toBeFocused();
  await editor.type("Last l");
  await editor.check("Seen. Last l[ab 4.4 today]");

  await time.click();
  await page.getByLabel("Another time").fill("2100-03-02T12:00");
  await editor.press("Enter");
  await expect(page.locator(".banner")).toContainText("Hospital day 2");
  await expect(editor.chart).not.toContainText("Escherichia");
  await expect(editor.checkState).toHaveText("No findings");
  await editor.sign();
  await expect(editor.saveState).toHaveText("Signed 20 Mar 2100, 09:00");
  await expect(time).toContainText("2 Mar 2100, 12:00");

  await time.click();
  await page.getByRole("button", { name: /^Latest/ }).click();
  await expect(editor.chart.getByRole("button", { name: "Earlier notes 20 of 24" })).toBeVisible();
});

test("the banner gives an infant's age in days, and no death before it came", async ({ editor, page }) => {
  await editor.amend<ChartReply>("**/patients/chart", ({ chart, patient }) => ({
    chart: { ...chart, age_in_words: "12 days" },
    patient: { ...patient, died: "2100-03-02" },
  }));
  await editor.openPatient("Lars");
  await expect(page.locator(".banner p")).toHaveText(/^12 days/);
  await expect(page.locator(".banner p")).not.toContainText("Died");
  await editor.openPatient("Ingrid");
  await expect(page.locator(".banner p")).toContainText("Died 2 Mar 2100");
});

for (const [name, width, height, colorScheme] of [
  ["at 400 pixels", 400, 700, "light"],
  ["at 200% zoom", 640, 400, "dark"],
] as const) {
  test(`the banner never hides the focused row, ${name}`, async ({ editor, page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height });
    await editor.press("F6", "End");
    for (let left = await rows(editor).count(); left > 0; left--) {
      const [banner, focused] = [await boxOf(page.locator(".banner")), await boxOf(page.locator(":focus"))];
      expect(focused.y).toBeGreaterThanOrEqual(banner.y + banner.height - 1);
      expect(focused.y + focused.height).toBeLessThanOrEqual(height + 1);
      await editor.press("ArrowUp");
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
    await editor.chart.getByRole("button", { name: "As of" }).click();
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  });
}
