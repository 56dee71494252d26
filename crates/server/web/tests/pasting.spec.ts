import { expect, test, type Editor } from "./fixtures";

test.beforeEach(({ editor }) => editor.openPatient("Amara"));

/** The flavour "image/png" becomes a file. */
function send(editor: Editor, kind: "paste" | "drop", flavours: Record<string, string>) {
  return editor.text.evaluate(
    (content, { kind, flavours }) => {
      const data = new DataTransfer();
      for (const [type, value] of Object.entries(flavours)) {
        if (type === "image/png") data.items.add(new File([value], "image.png", { type }));
        else data.setData(type, value);
      }
      content.dispatchEvent(
        kind === "paste"
          ? new ClipboardEvent(kind, { clipboardData: data })
          : new DragEvent(kind, { dataTransfer: data }),
      );
    },
    { kind, flavours },
  );
}

test("text from Word keeps its lines and bullets, and is undone in one step", async ({ editor, page }) => {
  await send(editor, "paste", {
    "text/plain": "Plan:\vtoday\r\n\uf0b7\tGive 40\u00a0mg\r\no\tslowly\r§\tIV\u2028done",
    "text/html": "<p class=MsoNormal>Plan:<br>today</p>",
    "image/png": "a picture of the text",
  });
  await editor.check("Plan:\ntoday\n• Give 40 mg\n  • slowly\n    • IV\ndone");
  await expect(page.getByRole("alert")).toBeHidden();
  await editor.press("Control+z");
  await editor.check("");
});

for (const [what, kind, flavours] of [
  ["a pasted screenshot", "paste", { "image/png": "x" }],
  ["a pasted image file", "paste", { "image/png": "x", "text/plain": "image.png" }],
  ["a picture from Word", "paste", { "text/plain": " \r\n", "text/html": "<img src=a.png>" }],
  ["a dropped image", "drop", { "image/png": "x" }],
] as const) {
  test(`${what} erases nothing, and says why`, async ({ editor, page }) => {
    await editor.type("keep");
    await editor.press("Control+a");
    await send(editor, kind, flavours);
    await expect(page.getByRole("alert")).toContainText("Images cannot be pasted");
    await editor.check("keep");
    await editor.press("End", "!");
    await expect(page.getByRole("alert")).toBeHidden();
  });
}

test("text around a picture is pasted, and the picture is named as left out", async ({ editor, page }) => {
  await send(editor, "paste", {
    "text/plain": "ECG: \r\nsinus",
    "text/html": "ECG: <img src=a.png><p>sinus",
  });
  await editor.check("ECG: \nsinus");
  await expect(page.getByRole("alert")).toContainText("Only the text was added");
});
