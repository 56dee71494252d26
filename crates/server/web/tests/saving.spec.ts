import type { Route } from "@playwright/test";
import { Editor, expect, test } from "./fixtures";

test.beforeEach(({ editor }) => editor.openPatient("Amara"));

test("a note and its type survive a crash of the server and a reload", async ({ editor, page, server }) => {
  await page.getByLabel("Note type").selectOption("Consult");
  await editor.typeAndSave("first\n  second é");
  await server.kill();
  await server.startScripted();
  await page.reload();
  await editor.check("first\n  second é");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Amara Okafor");
  await expect(page.getByLabel("Note type")).toHaveValue("Consult");
});

test("while the server is away the page says so, and it recovers unaided", async ({
  editor,
  page,
  server,
}) => {
  await editor.typeAndSave("one");
  await server.kill();
  await editor.type(" two");
  await expect(editor.saveState).toHaveText("Not saved");
  await expect(page.getByRole("alert")).toContainText("The server is not answering.");
  await expect(page.getByText("Suggestions are unavailable")).toBeVisible();
  await server.startScripted();
  await expect(editor.saveState).toHaveText("Saved");
  await editor.typeAndSave(" No a");
  await editor.check("one two No a[cute distress]");
  await page.reload();
  await editor.check("one two No a");
});

test("while the database is away the page says so, and it recovers unaided", async ({ editor, page }) => {
  await editor.typeAndSave("one");
  const error = "The database is away.";
  await page.route("**/v1/**", (route) => route.fulfill({ status: 503, json: { error } }));
  await editor.type(" two");
  await expect(editor.saveState).toHaveText("Not saved");
  await page.unrouteAll();
  await expect(editor.saveState).toHaveText("Saved");
  await page.reload();
  await editor.check("one two");
});

test("Retry saves without waiting", async ({ editor, page }) => {
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.route("**/v1/drafts/*-*", (route) => route.abort());
  await editor.type("a");
  await expect(editor.saveState).toHaveText("Not saved");
  await page.unrouteAll();
  await page.getByRole("button", { name: "Retry now" }).click();
  await expect(page.getByRole("alert")).toBeHidden();
});

test("unsaved text outlives a change of patient and warns before the tab closes", async ({
  editor,
  page,
}) => {
  await page.route("**/v1/drafts/*-*", (route) => route.abort());
  await editor.type("precious");
  await editor.openPatient("José");
  await expect(page.getByRole("alert")).toContainText("note on patient 1001 is not saved");
  const warning = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  await (await warning).dismiss();
  await page.getByRole("button", { name: "Show it" }).click();
  await editor.check("precious");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Amara Okafor");
  await page.unrouteAll();
  await expect(editor.saveState).toHaveText("Saved");
});

for (const where of ["this tab", "another tab"]) {
  test(`unsaved text is saved once a new token is opened in ${where}`, async ({ editor, page, server }) => {
    await editor.typeAndSave("one");
    await server.kill();
    await server.startScripted("second");
    await editor.type(" two");
    await expect(page.getByRole("alert")).toContainText("new access token");
    await (where === "this tab" ? page : await page.context().newPage()).goto(server.url);
    await expect(editor.saveState).toHaveText("Saved");
    await page.reload();
    await editor.check("one two");
  });
}

test("a save whose answer was lost is not taken for a conflict", async ({ editor, page }) => {
  await editor.typeAndSave("a");
  const loseAnswer = async (route: Route) => {
    await route.fetch();
    await route.abort();
  };
  await page.route("**/v1/drafts/*-*", loseAnswer, { times: 1 });
  await editor.type("b");
  await expect(editor.saveState).toHaveText("Not saved");
  await editor.typeAndSave("c");
  await page.reload();
  await editor.check("abc");
  await expect(editor.savedNotes).toHaveCount(1);
});

test("two tabs on one note keep both texts", async ({ editor, page, server }) => {
  await editor.typeAndSave("start");
  const other = new Editor(await page.context().newPage());
  await other.page.goto(server.url);
  await other.page.getByRole("button", { name: /Amara Okafor.*start/ }).click();
  await other.check("start");
  await other.typeAndSave(" theirs");
  await editor.typeAndSave(" mine");
  await expect(page.getByRole("alert")).toContainText("Another window changed this note");
  await page.reload();
  await editor.check("start mine");
  await editor.savedNotes.nth(1).click();
  await editor.check("start theirs");
});

test("a patient's notes can be listed, reopened, copied and deleted", async ({ editor, page, context }) => {
  await editor.typeAndSave("first");
  await page.getByRole("button", { name: "New note" }).click();
  await editor.check("");
  await editor.typeAndSave("second");
  await editor.savedNotes.nth(1).click();
  await editor.check("first");

  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.getByRole("button", { name: "Copy" }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("first");

  page.once("dialog", (dialog) => void dialog.dismiss());
  await page.getByRole("button", { name: "Delete this note" }).click();
  await expect(editor.savedNotes).toHaveCount(2);
  page.once("dialog", (dialog) => void dialog.accept());
  await page.getByRole("button", { name: "Delete this note" }).click();
  await editor.check("");
  await expect(editor.savedNotes).toHaveCount(1);

  await editor.openPatient("José");
  await editor.typeAndSave("his");
  await expect(editor.savedNotes).toHaveCount(1);
});

test("an overlong paste is refused, and half an emoji blocks no save", async ({ editor, page }) => {
  const paste = (code: number, count: number) =>
    editor.text.evaluate(
      (content, { code, count }) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", String.fromCharCode(code).repeat(count));
        content.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
      },
      { code, count },
    );
  await editor.type("a");
  await paste(0x62, 200_000);
  await expect(page.getByRole("alert")).toContainText("at most 200,000 characters");
  await paste(0xd83d, 1);
  await expect(editor.saveState).toHaveText("Saved");
  await page.reload();
  await editor.check("a\ufffd");
});

test("after a refusal the newer text is saved, and the alert goes", async ({ editor, page }) => {
  await page.route("**/v1/drafts/*-*", (route) =>
    route.request().postData()?.includes("!")
      ? route.fulfill({ status: 400, json: { error: "Not that." } })
      : route.continue(),
  );
  await editor.type("a!");
  await expect(page.getByRole("alert")).toContainText("Not that.");
  await editor.press("Backspace");
  await editor.typeAndSave("b");
  await expect(page.getByRole("alert")).toBeHidden();
  await page.reload();
  await editor.check("ab");
});

test("saving ends, and says so, once the patient is forgotten", async ({ editor, page }) => {
  await editor.typeAndSave("a");
  await page.route("**/v1/drafts/*-*", (route) => route.fulfill({ status: 404, json: { error: "No." } }));
  await editor.type("b");
  await expect(page.getByRole("alert").filter({ hasText: "has been removed" })).toBeVisible();
  await expect(editor.saveState).toHaveText("Not saved");
  await expect(editor.signButton).toBeDisabled();
});

test("a discarded draft leaves no note, and undo brings it back", async ({ editor, page }) => {
  await editor.press("Control+Enter");
  await expect(editor.draftBar).toContainText("end of the note");
  await expect(editor.savedNotes).toHaveCount(1);
  await page.getByRole("button", { name: "Discard" }).click();
  await expect(editor.saveState).toHaveText("");
  await expect(editor.savedNotes).toHaveCount(0);
  await editor.press("Control+z");
  await expect(editor.saveState).toHaveText("Saved");
  await expect(editor.savedNotes).toHaveCount(1);
  await editor.press("Control+a", "Backspace", "Space");
  await expect(editor.savedNotes).toHaveCount(0);
});

test("a reopened note has its cursor and its undo history", async ({ editor, page }) => {
  await editor.type("No a");
  await editor.check("No a[cute distress]");
  await editor.press("Tab", "Home");
  await expect(editor.saveState).toHaveText("Saved");
  await page.getByRole("button", { name: "New note" }).click();
  await editor.check("");
  await editor.savedNotes.click();
  await editor.check("No acute distress");
  await editor.type("!");
  await editor.check("!No acute distress");
  await editor.press("Control+z", "Control+z");
  await editor.check("No a");
});
