import type { Checked } from "../src/api";
import { expect, MARKUP, test } from "./fixtures";

const POTASSIUM = "Potassium is 3.2 mEq/L.";
const CULTURE = "Urine grew Escherichia coli.";

test.beforeEach(({ editor }) => editor.openPatient("Amara"));

test("omissions are listed apart, stay while typing and go once mentioned", async ({ editor, page }) => {
  await editor.type("Ward round.");
  await expect(editor.omissions).toHaveText([/Potassium fell.*F9 Insert/, /urine culture/]);
  await expect(editor.findings).toHaveCount(0);
  await expect(editor.checkState).toHaveText("No findings");
  await editor.check("Ward round.");
  await page.route("**/check", () => undefined);
  await editor.type(" K 3.2");
  expect(await editor.omissions.count()).toBe(2);
  await page.unrouteAll();
  await editor.type(".");
  await expect(editor.omissions).toHaveText([/urine culture.*F9/]);
});

test("F9 inserts each in turn, leaves the findings, and is undone in one step", async ({ editor, page }) => {
  await page.keyboard.insertText("Ward round 9.9");
  await expect(editor.omissions).toHaveCount(2);
  await page.route("**/check", () => undefined);
  await editor.press("F9", "F9", "F9");
  await editor.check(`Ward round 9.9\n${POTASSIUM}\n${CULTURE}`);
  await expect(editor.omissions).toHaveCount(0);
  await expect(editor.findings).toHaveText(["9.9"]);
  await page.unrouteAll();
  await editor.press("Control+z");
  await editor.check(`Ward round 9.9\n${POTASSIUM}`);
  await expect(editor.omissions).toHaveText([/urine culture/]);
});

for (const [place, text, keys, expected] of [
  ["on a blank line", "round\n\nPlan", ["ArrowUp"], `round\n${POTASSIUM}!\nPlan`],
  ["after an item's number", "round\n2.", [], `round\n2. ${POTASSIUM}!`],
  ["under a sentence that holds the cursor", "No round", ["ArrowLeft"], `No round\n${POTASSIUM}!`],
  ["above a line that the cursor starts", "round", ["Home"], `${POTASSIUM}!\nround`],
  ["as the next item of a list", "  - round", [], `  - round\n  - ${POTASSIUM}!`],
  ["without replacing a selection", "round", ["Control+a"], `round\n${POTASSIUM}!`],
] as const) {
  test(`the fact goes ${place}`, async ({ editor, page }) => {
    await page.keyboard.insertText(text);
    await expect(editor.omissions).toHaveCount(2);
    await editor.press(...keys, "F9", "!");
    await editor.check(expected);
  });
}

test("the one in focus or under the pointer marks its rows and is the one inserted", async ({ editor }) => {
  await editor.type("round");
  await expect(editor.omissions).toHaveCount(2);
  await editor.press("Shift+Tab");
  await expect(editor.chart.locator(".evidence")).toHaveText([/Escherichia coli/]);
  await expect(editor.omissions.last()).toContainText("F9");
  await editor.press("F9");
  await editor.check(`round\n${CULTURE}`);
  await expect(editor.chart.locator(".evidence")).toHaveCount(0);
  await editor.omissions.hover();
  await expect(editor.chart.locator(".evidence")).toHaveText([/Potassium.*3\.2/]);
  await editor.omissions.getByRole("button", { name: "Insert" }).click();
  await editor.check(`round\n${CULTURE}\n${POTASSIUM}`);
  await expect(editor.text).toBeFocused();
});

test("Esc and Tab from the text pass the list by", async ({ editor }) => {
  await editor.type("round");
  await expect(editor.omissions).toHaveCount(2);
  await editor.press("Escape", "Tab");
  await expect(editor.chart.getByRole("button", { name: "Chart" })).toBeFocused();
});

test("a dismissal outlasts edits and a reload, but not a new message", async ({ editor, page }) => {
  await page.keyboard.insertText("😀 round");
  await editor.omissions.first().getByRole("button", { name: "Dismiss" }).click();
  await expect(editor.omissions).toHaveText([/urine culture/]);
  await editor.press("Home", "Delete");
  await editor.typeAndSave("Ward");
  await page.reload();
  await expect(editor.omissions).toHaveText([/urine culture/]);
  await editor.amend<Checked>("**/check", ({ omissions }) => ({
    omissions: omissions.map((omission) => ({ ...omission, message: omission.message + MARKUP })),
  }));
  await editor.type(".");
  await expect(editor.omissions).toContainText([MARKUP, MARKUP]);
  await expect(page.locator("main img[src=x], main b")).toHaveCount(0);
});

test("they stay with their patient", async ({ editor }) => {
  await editor.type("round");
  await expect(editor.omissions).toHaveCount(2);
  await editor.openPatient("José");
  await editor.press("F9");
  await expect(editor.omissions).toHaveCount(0);
  await editor.check("");
});

test("the sign dialog lists them, and asks for no second step", async ({ editor, page }) => {
  await editor.type("round");
  await editor.signButton.click();
  const dialog = page.getByRole("dialog");
  const listed = dialog.getByRole("list", { name: "Not in this note" }).getByRole("listitem");
  await expect(listed).toHaveText([/Potassium fell/, /urine culture/]);
  await dialog.getByRole("button", { name: "Sign", exact: true }).click();
  await expect(editor.saveState).toContainText("Signed");
  await expect(editor.omissions).toHaveCount(0);
});
