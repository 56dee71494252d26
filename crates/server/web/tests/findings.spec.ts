import type { Route } from "@playwright/test";
import type { Checked, SavedContent } from "../src/api";
import { expect, MARKUP, test } from "./fixtures";

test.beforeEach(({ editor }) => editor.openPatient("Amara"));

test("a click shows the evidence and marks the chart, and Tab applies the fix", async ({ editor, page }) => {
  await page.keyboard.insertText("😀 é K 9.9 today");
  await editor.chart.getByRole("button", { name: "Earlier notes" }).click();
  await expect(editor.findings).toHaveText(["9.9"]);
  await editor.findings.click();
  await expect(editor.popup).toContainText(/9\.9 differs from the chart.*Potassium 3\.2 mEq\/L/);
  await expect(editor.chart.locator(".evidence")).toHaveText([/Potassium.*3\.2/]);
  await expect(editor.chart.locator(".cited")).toHaveText([/3\.9/, /3\.2/]);
  await expect(editor.chart.locator(".evidence").last()).toBeInViewport();
  await editor.press("Tab");
  await editor.check("😀 é K 3.2 today");
  await expect(page.locator(".evidence, .popup, .finding")).toHaveCount(0);
  await expect(editor.checkState).toHaveText("No findings");
  await editor.press("Control+z");
  await expect(editor.findings).toHaveText(["9.9"]);
});

test("the keyboard walks through the findings, and no single key dismisses one", async ({ editor, page }) => {
  await page.keyboard.insertText("K 9.9 on amoxicillin today");
  await expect(editor.findings).toHaveCount(2);
  await editor.press("F8", "F8");
  await expect(page.locator(".allergy.evidence")).toHaveText("Penicillin");
  await editor.press("Tab", "Escape");
  await expect(editor.findings).toHaveCount(2);
  await editor.press("F8", "Shift+F8", "ArrowDown", "Enter");
  await editor.check("K 3.9 on amoxicillin today");
});

test("Enter after a click is a new line", async ({ editor }) => {
  await editor.type("9.9");
  await editor.findings.click({ position: { x: 1, y: 5 } });
  await expect(editor.popup).toBeVisible();
  await editor.press("Enter");
  await editor.check("\n9.9");
});

test("an underline follows far edits, goes at a near one, and a late answer is dropped", async ({
  editor,
  page,
}) => {
  await page.keyboard.insertText("The level that came back was 9.9");
  await expect(editor.findings).toHaveText(["9.9"]);
  const checks: Route[] = [];
  await page.route("**/check", (route) => checks.push(route));
  await editor.press("Home", "A", "Enter");
  await expect.poll(() => checks.length).toBeGreaterThan(0);
  await expect(editor.findings).toHaveText(["9.9"]);
  const outrun = checks.splice(0);
  await editor.press("End", "9");
  await expect(editor.findings).toHaveCount(0);
  for (const route of outrun) await route.continue();
  await editor.type(" No a");
  await expect(editor.suggestion).toHaveText("cute distress");
  await expect(editor.checkState).toHaveText("Checking…");
  await expect(editor.findings).toHaveCount(0);
});

test("a dismissal survives edits and a reload, but not a change to its own words", async ({
  editor,
  page,
}) => {
  await page.keyboard.insertText("😀 9.9 and 9.9");
  await editor.findings.last().click();
  await page.getByRole("option", { name: "Dismiss" }).click();
  await editor.press("End", "Space", "Home");
  await editor.typeAndSave("Before ");
  await page.reload();
  await expect(editor.checkState).toHaveText("1 finding");
  await editor.press("F8", "Tab");
  await editor.check("Before 😀 3.2 and 9.9 ");
  await expect(editor.checkState).toHaveText("No findings");
  await editor.press("End", "Backspace", "Backspace", "9");
  await expect(editor.checkState).toHaveText("1 finding");
});

test("Tab never dismisses, however often it is pressed or wherever the highlight is", async ({ editor }) => {
  await editor.type("amoxicillin");
  await editor.findings.click();
  await editor.press("Tab", "Tab", "Tab", "ArrowDown", "Tab");
  await expect(editor.popup.getByRole("option", { selected: true })).toHaveText(/Dismiss.*Enter/);
  await expect(editor.findings).toHaveCount(1);
  await editor.press("Enter");
  await expect(editor.findings).toHaveCount(0);
  await editor.check("amoxicillin");
});

test("a guess takes an arrow key and Enter, or a click, and never Tab", async ({ editor, page }) => {
  await page.keyboard.insertText("On alendronate");
  await editor.findings.click();
  await expect(editor.popup).toContainText("Only a guess");
  await editor.press("Tab", "Tab", "Tab");
  await expect(editor.popup.getByRole("option", { selected: true })).toHaveCount(0);
  await editor.press("ArrowDown", "Tab");
  await editor.check("On alendronate");
  await editor.press("Enter");
  await editor.check("On furosemide");
  await editor.press("Control+z");
  await editor.findings.click();
  await page.getByRole("option", { name: "heparin" }).click();
  await editor.check("On heparin");
});

test("Tab rewrites a stopped drug's whole order, and the long fix fits its card", async ({
  editor,
  page,
}) => {
  await page.setViewportSize({ width: 360, height: 800 });
  await page.keyboard.insertText("Continue lisinopril 10 mg daily.");
  await expect(editor.checkState).toHaveText("1 finding");
  await editor.press("F8");
  await expect(editor.popup).toBeInViewport({ ratio: 1 });
  expect(await editor.popup.locator("ul").evaluate((list) => list.scrollWidth - list.clientWidth)).toBe(0);
  await editor.press("Tab");
  await editor.check("Lisinopril 10 mg by mouth once daily was stopped on 2 March and is no longer given.");
});

test("a fix leaves the other findings in place and usable, before any new check", async ({
  editor,
  page,
}) => {
  await page.keyboard.insertText("K 9.9 furosemide 120 weekly");
  await expect(editor.findings).toHaveText(["9.9", "120", "weekly"]);
  await page.route("**/check", () => undefined);
  await editor.findings.nth(1).click();
  await editor.press("Tab");
  await editor.check("K 9.9 furosemide 40 weekly");
  expect(await editor.findings.allTextContents()).toEqual(["9.9", "weekly"]);
  await editor.press("F8", "Tab", "F8", "Tab");
  await editor.check("K 3.2 furosemide 40 twice daily");
});

test("a dismissal is of one finding, and ends when other words of its claim change", async ({
  editor,
  page,
}) => {
  await page.keyboard.insertText("😀 Plan\nFurosemide, as at home, 120 weekly");
  await editor.findings.first().click();
  await editor.press("ArrowUp", "Enter", "Control+Home");
  await editor.typeAndSave("My ");
  await page.reload();
  await expect(editor.findings).toHaveText(["weekly"]);
  await editor.press("Home", "ArrowRight", "Delete", "o");
  await expect(editor.findings).toHaveText(["120", "weekly"]);
});

test("a dismissal ends when the message changes", async ({ editor, page }) => {
  await page.keyboard.insertText("9.9 ");
  await editor.findings.click();
  await editor.press("ArrowUp", "Enter");
  await expect(editor.checkState).toHaveText("No findings");
  await editor.amend<Checked>("**/check", ({ findings }) => ({
    findings: findings.map((finding) => ({ ...finding, message: "A newer result differs." })),
  }));
  await editor.press("End", "a");
  await expect(editor.findings).toHaveText(["9.9"]);
});

test("a saved dismissal that gives only the kind still holds", async ({ editor, page }) => {
  await editor.typeAndSave("120 weekly");
  await editor.amend<SavedContent>("**/v1/drafts/*-*", () => ({
    marks: [{ start: 0, end: 3, kind: "dismissed", label: "dose" }],
  }));
  await page.reload();
  await expect(editor.findings).toHaveText(["weekly"]);
});

test("each kind of ward finding has a label", async ({ editor, page }) => {
  const labels = {
    schedule: "Route or frequency",
    stopped: "Held or stopped",
    words: "Words and numbers",
    culture: "Culture",
    day: "Day count",
    contradiction: "Contradiction",
  };
  const kinds = Object.keys(labels);
  await editor.amend<Checked>("**/check", ({ findings }) => ({
    findings: findings.map((finding, index) => ({ ...finding, kind: kinds[index] ?? "" })),
  }));
  await page.keyboard.insertText("9.9 ".repeat(kinds.length));
  await page.getByRole("button", { name: "6 findings" }).click();
  await expect(page.locator(".finding-list .label")).toHaveText(Object.values(labels));
});

test("the list shows what is open and leads to it", async ({ editor, page }) => {
  await page.keyboard.insertText("K 9.9 on amoxicillin");
  await page.getByRole("button", { name: "2 findings" }).click();
  const items = page.getByRole("list", { name: "Open findings" }).getByRole("button");
  await expect(items).toHaveText([/Lab value 9\.9/, /Allergy amoxicillin/]);
  await items.last().click();
  await editor.press("ArrowDown", "Enter");
  await expect(items).toHaveText([/Lab value 9\.9/]);
  await editor.press("Control+z");
  await expect(items).toHaveCount(2);
});

test("the rules' findings come before the model's, which stay meanwhile", async ({ editor, page }) => {
  await page.keyboard.insertText("On alendronate since the spring, with a level of");
  await expect(editor.findings).toHaveText(["alendronate"]);
  const whole: Route[] = [];
  await page.route("**/check", async (route) => {
    if (!route.request().postData()?.includes("rules_only")) return void whole.push(route);
    const { findings } = (await (await route.fetch()).json()) as Checked;
    await route.fulfill({
      json: { findings: findings.filter(({ kind }) => kind !== "drug"), omissions: [] },
    });
  });
  await page.keyboard.insertText(" 9.9");
  await expect(editor.findings).toHaveText(["alendronate", "9.9"]);
  await whole.at(-1)?.fulfill({ json: { findings: [], omissions: [] } });
  await expect(editor.checkState).toHaveText("No findings");
});

test("a failed check never reads as no findings, and is tried again", async ({ editor, page }) => {
  await page.route("**/check", (route) => route.fulfill({ status: 409, json: { error: "Overtaken." } }));
  await editor.type("9.9");
  await expect(editor.checkState).toHaveText("Not checked");
  await page.unrouteAll();
  await expect(editor.checkState).toHaveText("1 finding");
});

test("the surprise view shades each word and shows five predictions", async ({ editor, page }) => {
  await page.keyboard.insertText("😀 a tall hyperkalaemia");
  await page.getByRole("button", { name: "Surprise" }).click();
  await expect(editor.text.locator(".shade-0")).toHaveText("a");
  await editor.text.locator(".shade-4", { hasText: /^hyperkalaemia$/ }).hover();
  const predictions = page.locator(".predictions li");
  await expect(predictions).toHaveText(["the50%", "no20%", "↵10%", "<b>5%", "a0.1%"]);
  await page.mouse.move(0, 0);
  await expect(predictions).toHaveCount(0);
  await editor.text.focus();
  await editor.press("Control+i");
  await expect(predictions).toHaveCount(5);
  await editor.press("Escape");
  await expect(predictions).toHaveCount(0);
  await page.getByRole("button", { name: "Surprise" }).click();
  await expect(page.locator("[class^=shade]")).toHaveCount(0);
});

test("markup in evidence and fixes shows as text", async ({ editor, page }) => {
  await editor.openPatient("bold");
  await editor.type("9.9");
  await editor.findings.click();
  await expect(editor.popup.locator(".source")).toContainText(MARKUP);
  await expect(page.getByRole("option", { name: "Change to" })).toContainText(MARKUP);
  await expect(page.locator("main img[src=x], main b")).toHaveCount(0);
});
