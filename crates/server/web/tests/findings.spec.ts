import type { Route } from "@playwright/test";
import { expect, MARKUP, test } from "./fixtures";

test.beforeEach(({ editor }) => editor.openPatient("Amara"));

test("a click shows the evidence and marks the chart, and Tab applies the fix", async ({ editor, page }) => {
  await page.keyboard.insertText("😀 é K 9.9 today");
  await editor.chart.getByRole("button", { name: "Earlier notes" }).click();
  await expect(editor.findings).toHaveText(["9.9"]);
  await editor.findings.click();
  await expect(editor.popup).toContainText(/9\.9 differs from the chart.*Potassium 3\.2 mEq\/L/);
  await expect(editor.chart.locator(".evidence")).toHaveText([/Potassium.*3\.2/, /3\.2/, /3\.9/]);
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
