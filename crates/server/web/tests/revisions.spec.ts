import type { Page } from "@playwright/test";
import { expect, test, type Editor } from "./fixtures";

const DRAFT = "Again\nK 3.2, ***.\nLungs clear.\nSeen with the team.";
const STRUCK = ["4.4", "afebrile", " Continue heparin.", " Continue heparin."];

const struck = (page: Page) =>
  expect.poll(() => page.locator(".struck").evaluateAll((all) => all.map((it) => it.dataset.was)));

async function followUp(editor: Editor): Promise<void> {
  await editor.page.keyboard.insertText("Again");
  await editor.press("Control+Enter");
  await expect(editor.draftBar).toContainText("4 changes");
}

test.beforeEach(({ editor }) => editor.openPatient("Amara"));

test("changes show the old wording, survive a reload, and are cleared by accepting", async ({
  editor,
  page,
}) => {
  await followUp(editor);
  await expect(editor.saveState).toHaveText("Saved");
  await page.reload();
  await editor.check(DRAFT);
  await struck(page).toEqual(STRUCK);
  for (const [mark, about] of [
    ["revised", /There is a newer result.*Potassium 3\.2.*Was: 4\.4/],
    ["usual", /usual wording/],
    ["unconfirmed", /unconfirmed.*Yesterday's note/],
  ] as const) {
    await editor.patientName.hover();
    await page.locator(`.mark-${mark}`).first().hover();
    await expect(editor.hoverCard).toContainText(about);
  }
  await expect(editor.draftBar).toContainText("Accepting confirms the earlier examination.");
  await editor.press("Alt+Enter");
  await expect(
    page.locator(".struck, .mark-revised, .mark-unconfirmed, .mark-usual, .draft-bar"),
  ).toHaveCount(0);
  await editor.check(DRAFT);
});

test("one key steps through the changes, and one restores the old wording", async ({ editor, page }) => {
  await followUp(editor);
  await editor.press("Control+Home", "F7");
  await expect(editor.popup).toContainText(/Change 1 of 4.*newer result.*Potassium 3\.2/);
  await editor.press("Tab", "Shift+F7");
  await expect(editor.popup).toContainText("Change 4 of 4");
  await editor.press("Shift+F7", "Control+o", "Control+Home", "F7", "Control+o", "F7");
  await editor.type("febrile");
  await editor.check(DRAFT.replace("3.2, ***.", "4.4, febrile. Continue heparin."));
  await expect(editor.draftBar).toContainText("1 change ");
  await page.locator(".struck").click();
  await expect(editor.popup).toContainText("Heparin was stopped.");
  await page.getByRole("button", { name: "Discard" }).click();
  await editor.check("Againfebrile");
  await struck(page).toEqual([]);
});

test("one undo takes back a draft with struck words, and redo brings them", async ({ editor, page }) => {
  await followUp(editor);
  await editor.press("Control+z");
  await editor.check("Again");
  await struck(page).toEqual([]);
  await editor.press("Control+y");
  await struck(page).toEqual(STRUCK);
  await editor.press("Control+a", "x");
  await struck(page).toEqual([]);
});

test("struck words reach neither a copy nor the signed note", async ({ editor, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.keyboard.insertText("😀 K 4.4 today. Continue heparin.");
  await editor.press("Control+d");
  await expect(editor.draftBar).toContainText("2 changes");
  await editor.press("Control+a", "Control+c");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("😀 K 3.2 today.");
  await editor.signButton.click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("Drafted text that you have not accepted");
  await dialog.getByRole("checkbox").check();
  await dialog.getByRole("button", { name: "Sign anyway" }).click();
  await expect(editor.saveState).toContainText("Signed");
  await editor.check("😀 K 3.2 today.");
  await struck(page).toEqual([]);
});

test("an update keeps to the selection, and undo or Discard takes it back", async ({ editor, page }) => {
  const old = "K 4.4\nK 4.4 on day 2. Continue heparin.";
  await page.keyboard.insertText(old);
  await editor.press("Shift+Home");
  await page.getByRole("button", { name: "Bring up to date" }).click();
  await editor.check("K 4.4\nK 3.2 on day 3.");
  await editor.press("Control+z");
  await editor.check(old);
  await struck(page).toEqual([]);
  await editor.press("Control+End", "Control+d");
  await editor.check("K 3.2\nK 3.2 on day 3.");
  await editor.press("Control+d");
  await expect(editor.draftBar).toContainText("The chart changes nothing in the note.");
  await page.getByRole("button", { name: "Discard" }).click();
  await editor.check(old);
});

test("an update is offered after a large paste, and keeps to it", async ({ editor, page, context }) => {
  const rest = " Walking well.".repeat(15);
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate((text) => navigator.clipboard.writeText(text), `K 4.4.${rest}`);
  await page.keyboard.insertText("Was 4.4\n");
  await editor.press("Control+v");
  await editor.draftBar.getByRole("button", { name: "Bring it up to date" }).click();
  await editor.check(`Was 4.4\nK 3.2.${rest}`);
});

test("an update never applies to text that changed meanwhile, or that it does not fit", async ({
  editor,
  page,
}) => {
  const held = await editor.hold("**/update");
  await page.keyboard.insertText("K 4.4");
  await editor.press("Control+d");
  const request = await held();
  await editor.type("5");
  await request.continue();
  await expect(editor.draftBar).toContainText("The note changed meanwhile.");
  await editor.amend("**/update", () => ({ pieces: [{ text: "1", origin: "revised", was: "other" }] }));
  await editor.press("Control+d");
  await expect(editor.draftBar).toContainText("does not fit this text");
  await editor.check("K 4.45");
});

test("a refused phrase shows the server's reason and keeps its text", async ({ page }) => {
  const error = "There is no field {trnd:Cr}.";
  await page.route("**/v1/phrases/own", (route) => route.fulfill({ status: 400, json: { error } }));
  await page.getByRole("button", { name: "Phrases" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("own");
  await dialog.getByLabel("Text").fill("{trnd:Cr} ");
  await dialog.getByRole("button", { name: "{cultures}" }).click();
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(dialog.getByRole("status")).toHaveText(error);
  await expect(dialog.getByLabel("Text")).toHaveValue("{trnd:Cr} {cultures}");
});
