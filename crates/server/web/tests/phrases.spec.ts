import { expect, MARKUP, test } from "./fixtures";

test.beforeEach(({ editor }) => editor.openPatient("Amara"));

test("a dot at a word's start opens the menu, and a phrase is undone in one step", async ({
  editor,
  page,
}) => {
  await editor.type("On .");
  await expect(editor.popup.getByRole("option")).toHaveCount(6);
  await editor.type("Me");
  await editor.press("Enter");
  await editor.check("On Furosemide 40 mg IV twice daily");
  await expect(page.locator(".mark-chart")).toHaveText("Furosemide 40 mg IV twice daily");
  await editor.press("Control+z");
  await editor.check("On .Me");
});

test("no menu opens in a number or at a sentence's end, and a stray dot keeps Enter", async ({ editor }) => {
  for (const text of ["K 4.", "1. Well.", "m", " .5"]) {
    await editor.type(text);
    await expect(editor.popup).toBeHidden();
  }
  await editor.type(" mg .\n");
  await editor.check("K 4.1. Well.m .5 mg .\n");
});

test("typing may go on while a phrase is on its way", async ({ editor }) => {
  const held = await editor.hold("**/expand");
  await editor.type(".al");
  await editor.press("Tab");
  await editor.type("; and");
  await (await held()).continue();
  await editor.check("Penicillin; and");
  await editor.type(" so");
  await editor.check("Penicillin; and so");
});

test("the user's own phrase is saved, filled from each patient's chart, and deleted", async ({
  editor,
  page,
}) => {
  const dialog = page.getByRole("dialog");
  await page.getByRole("button", { name: "Phrases" }).click();
  await expect(dialog).toContainText("must hold no patient's details");
  await dialog.getByLabel("Name").fill(".Meds");
  await dialog.getByLabel("Text").fill(`${MARKUP} *** age `);
  await dialog.getByRole("button", { name: "{age}" }).click();
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(dialog).toContainText("belongs to a built-in phrase");
  await dialog.getByLabel("Name").fill("own");
  await editor.press("Enter");
  await expect(dialog).toContainText("Saved. Type .own");

  await page.reload();
  await expect(editor.text).toBeFocused();
  await editor.openPatient("José");
  await editor.type(".o");
  await expect(editor.popup).toContainText(MARKUP);
  await expect(page.locator("main img[src=x], main b")).toHaveCount(0);
  await editor.popup.getByRole("option").click();
  await editor.check(`${MARKUP} *** age 71`);
  await editor.type("x");
  await editor.check(`${MARKUP} x age 71`);

  await page.getByRole("button", { name: "Phrases" }).click();
  await dialog.getByRole("button", { name: ".own" }).click();
  page.once("dialog", (question) => void question.accept());
  await dialog.getByRole("button", { name: "Delete" }).click();
  await expect(dialog).toContainText("Deleted .own.");
  await dialog.getByRole("button", { name: "Close" }).click();
  await expect(editor.text).toBeFocused();
  await editor.type(" .");
  await expect(editor.popup.getByRole("option")).toHaveCount(6);
});

test("an unsaved phrase is not discarded without asking", async ({ editor, page }) => {
  const dialog = page.getByRole("dialog");
  const answers = [false, false, false, false, true];
  page.on("dialog", (question) => void (answers.shift() ? question.accept() : question.dismiss()));
  await page.getByRole("button", { name: "Phrases" }).click();
  await editor.press("Escape");
  await expect(dialog).toBeHidden();
  await page.getByRole("button", { name: "Phrases" }).click();
  await dialog.getByLabel("Text").fill("Long work");
  await editor.press("Escape", "Escape", "Escape");
  await dialog.getByRole("button", { name: "Close" }).click();
  await expect(dialog.getByLabel("Text")).toHaveValue("Long work");
  await editor.press("Escape");
  await expect(dialog).toBeHidden();
  expect(answers).toEqual([]);
});
