import { expect, test } from "./fixtures";

const DRAFT = "HPI: *** K 3.2\nEXAM: Breathing is easier.\nPLAN: ***";

test.beforeEach(({ editor }) => editor.openPatient("Amara"));

test("a draft is marked, names its sources, and stays marked until accepted", async ({ editor, page }) => {
  await page.keyboard.insertText("😀\n");
  await editor.press("Control+Enter");
  await expect(editor.draftBar).toContainText("Drafted to the end of the note.");
  await editor.typeAndSave("mine");
  await page.reload();
  await editor.check(`😀\n${DRAFT.replace("***", "mine")}`);
  await expect.poll(() => editor.drafted()).toBe("HPI:  K 3.2EXAM: Breathing is easier.PLAN: ***");
  await page.locator(".mark-chart").hover();
  await expect(editor.hoverCard).toContainText(/From the chart.*Potassium 3\.2 mEq\/L/);
  await page.locator(".mark-carried").hover();
  await expect(editor.hoverCard).toContainText(/Carried over.*Progress, 2100-03-02/);

  await editor.press("Alt+Enter");
  await expect(editor.saveState).toHaveText("Saved");
  await page.reload();
  await expect(page.locator(".mark-carried")).toHaveText("Breathing is easier.");
  await expect(page.locator(".mark-drafted, .draft-bar")).toHaveCount(0);
});

test("one undo takes a draft back, and redo brings its marks", async ({ editor }) => {
  await editor.type("a");
  await editor.press("Control+Enter");
  await expect(editor.draftBar).toContainText("end of the note");
  await editor.press("Control+z");
  await editor.check("a");
  await editor.press("Control+y");
  await expect.poll(() => editor.drafted()).toBe(DRAFT.replaceAll("\n", ""));
});

test("Discard leaves what was typed, and an altered value loses its source", async ({ editor, page }) => {
  await page.getByRole("button", { name: "Draft note" }).click();
  await expect(editor.draftBar).toContainText("end of the note");
  await expect(page.locator(".mark-chart")).toHaveCount(1);
  await editor.press("End", "5");
  await expect(page.locator(".mark-chart")).toHaveCount(0);
  await page.getByRole("button", { name: "Discard" }).click();
  await editor.check("5");
});

for (const [key, reason] of [
  ["Escape", "You stopped the draft."],
  ["!", "The draft stopped at your edit."],
] as const) {
  test(`${key} ends a draft as it streams`, async ({ editor, page }) => {
    await page.keyboard.insertText("slowly");
    await editor.press("Control+Enter");
    await expect(editor.text).toContainText("slowly and and");
    await editor.press("ArrowLeft");
    await expect(editor.text).toContainText(" and".repeat(40));
    await editor.press(key);
    await expect(editor.draftBar).toContainText(reason);
    // The server has let go of the note, since a check gets its turn.
    await expect(editor.checkState).toHaveText("No findings");
    await editor.press("Control+z", ...(key === "!" ? ["Control+z"] : []));
    await editor.check("slowly");
  });
}

test("a section is drafted at its end, and an empty or failed draft says so", async ({ editor, page }) => {
  await page.keyboard.insertText("MEDS:\nalso\nPLAN: ***");
  await editor.press("Control+Home", "Control+Shift+Enter");
  await expect(editor.draftBar).toContainText("end of the section");
  await editor.check("MEDS:\nalso Furosemide 40 mg IV twice daily\nPLAN: ***");
  await editor.press("Control+Enter");
  await expect(editor.draftBar).toContainText("nothing to add");
  await page.route("**/draft", (route) => route.fulfill({ body: "" }));
  // On a busy machine, the first request can slip past the new route.
  await expect(async () => {
    await editor.press("Control+Enter");
    const failure = "The draft failed. The server is not answering.";
    await expect(editor.draftBar).toContainText(failure, { timeout: 3000 });
  }).toPass();
});

test("F2 and Shift+F2 select the blanks in turn", async ({ editor, page }) => {
  await page.keyboard.insertText("a *** b *** c ***");
  await expect(page.locator(".blank")).toHaveCount(3);
  await editor.press("F2", "F2", "2", "Shift+F2", "1", "Shift+F2", "3");
  await editor.check("a 1 b 2 c 3");
});
