import { Editor, expect, test } from "./fixtures";

test.beforeEach(({ editor }) => editor.openPatient("Amara"));

test("a signed note is read-only and joins the chart", async ({ editor, page }) => {
  await editor.type("Doing well.");
  await editor.sign();
  await expect(editor.chart.getByRole("button", { name: "Earlier notes 3" })).toBeVisible();
  await editor.text.click();
  await editor.press("x", "Backspace", "Backspace", "Enter", "Control+Enter", "Control+z");
  await editor.check("Doing well.");
  await expect(page.getByRole("button", { name: /^(Sign|Draft note|Delete this note)$/ })).toHaveCount(0);
  await page.getByRole("button", { name: "New note" }).click();
  await editor.check("");
  await editor.type(".last");
  await editor.press("Tab");
  await expect(page.locator(".mark-carried")).toHaveText("Doing well.");
});

test("a signed note takes an addendum, and each leads to the other", async ({ editor, page }) => {
  await editor.typeAndSave("Stable.");
  await editor.sign();
  await page.getByRole("button", { name: "Addendum" }).click();
  await expect(page.locator(".addenda")).toContainText("Adds to");
  await editor.typeAndSave("Later, a fever.");
  await editor.sign();
  await page.locator(".addenda button").click();
  await editor.check("Stable.");
  await expect(page.locator(".addenda")).toContainText(/Addenda.* addendum/);
  await page.getByRole("button", { name: "New note" }).click();
  await expect(page.getByRole("combobox", { name: "Note type" })).toHaveValue("Progress");
});

test("blanks, drafted text and open findings take a deliberate second step", async ({ editor, page }) => {
  await editor.type("9.9 ");
  await editor.press("Control+Enter");
  await expect(editor.draftBar).toContainText("end of the note");
  const dialog = page.getByRole("dialog");
  await editor.signButton.click();
  await editor.press("Enter");
  await expect(editor.text).toBeFocused();
  await editor.signButton.click();
  await expect(dialog.getByRole("listitem")).toHaveText([
    /2 blanks left/,
    /not accepted/,
    /1 finding still open/,
  ]);
  await expect(dialog.getByRole("button", { name: "Sign anyway" })).toBeDisabled();
  await dialog.getByRole("checkbox").check();
  await dialog.getByRole("button", { name: "Sign anyway" }).click();
  await expect(editor.saveState).toContainText("Signed");
  await expect(page.locator(".mark-drafted")).toHaveCount(0);
});

test("consent does not cover a finding that arrives after it", async ({ editor, page }) => {
  await page.route("**/check", (route) => route.abort());
  await editor.type("9.9");
  await editor.signButton.click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("not been checked");
  await dialog.getByRole("checkbox").check();
  await page.unrouteAll();
  await expect(dialog).toContainText("1 finding");
  await expect(dialog.getByRole("button", { name: "Sign anyway" })).toBeDisabled();
});

test("signing checks against a fresh chart, and says if there is none", async ({ editor, page }) => {
  await editor.typeAndSave("On amoxicillin");
  await expect(editor.checkState).toHaveText("1 finding");
  const held = await editor.hold("**/check");
  await editor.signButton.click();
  const [dialog, request] = [page.getByRole("dialog"), await held()];
  expect(request.request().postDataJSON()).toEqual({ text: "On amoxicillin", fresh: true });
  await dialog.getByRole("checkbox").check();
  await expect(dialog.getByRole("button", { name: "Sign anyway" })).toBeDisabled();

  const again = page.waitForRequest("**/check");
  await request.fulfill({ status: 502, json: { error: "The EHR is not answering." } });
  await expect(dialog.getByRole("listitem")).toHaveText([
    /1 finding still open.*amoxicillin differs/,
    /chart could not be read again.*The EHR is not answering/,
  ]);
  await expect(dialog.getByRole("checkbox")).not.toBeChecked();
  expect((await again).postDataJSON()).toMatchObject({ fresh: true });
  await expect(dialog.getByRole("listitem")).toHaveCount(1);
});

test("text that is not saved is not signed", async ({ editor, page }) => {
  await editor.typeAndSave("Give it");
  await page.route("**/v1/drafts/*-*", (route) => route.abort());
  await editor.type(" not");
  await editor.signButton.click();
  await page.getByRole("dialog").getByRole("button", { name: "Sign", exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText("could not be signed");
});

test("an edit in another window cannot change a signed note", async ({ editor, page, server }) => {
  await editor.typeAndSave("start");
  const other = new Editor(await page.context().newPage());
  await other.page.goto(server.url);
  await other.page.getByRole("button", { name: /Amara Okafor.*start/ }).click();
  await other.check("start");
  await editor.sign();
  await other.typeAndSave(" more");
  await expect(other.page.getByRole("alert")).toContainText("separate note");
  await page.reload();
  await editor.check("start");
});
