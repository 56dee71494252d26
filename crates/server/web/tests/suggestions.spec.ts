import { expect, test } from "./fixtures";

test.beforeEach(({ editor }) => editor.openPatient("Amara"));

test("Tab takes a suggestion from this patient's chart", async ({ editor }) => {
  await editor.type("The pat");
  await editor.check("The pat[ient is 46 years old]");
  await editor.press("Tab");
  await editor.check("The patient is 46 years old");
  await expect(editor.text).toBeFocused();
});

test("Ctrl+Right takes one word, and never half of a value", async ({ editor }) => {
  await editor.type("Last l");
  await editor.check("Last l[ab 3.2 today]");
  await editor.press("Control+ArrowRight");
  await editor.check("Last lab[ 3.2 today]");
  await editor.press("Control+ArrowRight");
  await editor.check("Last lab 3.2[ today]");
});

for (const [before, suggestion, after, drawn] of [
  ["K 4", ".1 mEq/L", "", "K 4.1[ mEq/L]"],
  ["BP 118", "/70 today", "", "BP 118/70[ today]"],
  ["Give 5", "-10 mg", "", "Give 5-10[ mg]"],
  ["K 4", ". Next", "", "K 4.[ Next]"],
  ["No ", "acute chest ", "pain", "No acute [chest ]pain"],
  ["No ", "fever, chills or ", "pain", "No fever, [chills or ]pain"],
  ["No ", "chest ", "pain", "No chest pain"],
  ["No ", "chest pain", ".", "No chest[ pain]."],
] as const) {
  test(`Ctrl+Right on "${before}[${suggestion}]${after}" gives "${drawn}"`, async ({ editor, page }) => {
    await page.route("**/complete", (route) => {
      const asked = route.request().postDataJSON() as { before: string };
      return route.fulfill({ json: { text: asked.before === before ? suggestion : "" } });
    });
    await editor.type(after);
    await editor.press("Home");
    await editor.type(before);
    await editor.check(`${before}[${suggestion}]${after}`);
    await editor.press("Control+ArrowRight");
    await editor.check(drawn);
  });
}

test("with nothing showing, Ctrl+Right moves, Tab stays, and Esc and Tab leave", async ({ editor }) => {
  await editor.type("one two");
  await editor.press("Home", "Control+ArrowRight", "Tab", "!", "Escape", "Tab");
  await editor.check("one! two");
  await expect(editor.chart.getByRole("button", { name: "Chart" })).toBeFocused();
});

test("Tab just before a suggestion arrives neither takes it nor loses the next words", async ({ editor }) => {
  const replies = await editor.holdReplies();
  await editor.type("a");
  await editor.press("Tab");
  await replies.answer("a", "cute");
  await editor.check("a[cute]");
  await editor.type(" rash");
  await editor.check("a rash");
});

test("Tab takes only the grey text that has been there long enough to be seen", async ({ editor, page }) => {
  const replies = await editor.holdReplies();
  await editor.type("c");
  await replies.answer("c", "hest pain");
  await expect(page.locator("[data-unseen]")).toHaveCount(0);
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  const answer = async (before: string, text: string) => {
    await replies.expect(before);
    await replies.waiting.pop()?.fulfill({ json: { text } });
    await editor.check(`${before}[${text}]`);
  };
  await editor.type("h");
  await answer("ch", "est pain at rest");
  await page.keyboard.press("Tab");
  await answer("chest pain", " on exertion");
  await page.keyboard.press("Tab");
  await editor.check("chest pain[ on exertion]");
  await page.clock.runFor(200);
  await page.keyboard.press("Tab");
  await editor.check("chest pain on exertion");
});

test("Esc dismisses until the next keystroke", async ({ editor }) => {
  await editor.type("No a");
  await editor.check("No a[cute distress]");
  await editor.press("Escape");
  await editor.check("No a");
  await editor.type("c");
  await editor.check("No ac[ute distress]");
});

test("undo takes back an accepted suggestion in one step", async ({ editor }) => {
  await editor.type("No a");
  await editor.check("No a[cute distress]");
  await editor.press("Tab", ".", "Control+z");
  await editor.check("No acute distress");
  await editor.press("Control+z");
  await editor.check("No a");
  await editor.press("Control+y");
  await editor.check("No acute distress");
});

test("a suggestion in mid-line, across a line break, goes in at the cursor", async ({ editor }) => {
  const replies = await editor.holdReplies();
  await editor.page.keyboard.insertText("😀 end");
  await replies.answer("😀 end", "");
  await editor.press("Home", "ArrowRight", "a");
  await replies.answer("😀a", "b\nc", " end");
  await editor.check("😀a[b\nc] end");
  await editor.press("Tab", "!");
  await editor.check("😀ab\nc! end");
});

test("typing through keeps the rest, until a reply disagrees or goes further", async ({ editor }) => {
  const replies = await editor.holdReplies();
  await editor.type("c");
  await replies.answer("c", "hest pain at rest");
  for (const [key, before, kept, reply, then] of [
    ["h", "ch", "est pain at rest", "", "est pain at rest"],
    ["e", "che", "st pain at rest", "st tube", "st pain at rest"],
    ["s", "ches", "t pain at rest", "t pain at rest today", "t pain at rest today"],
    ["Control+ArrowRight", "chest", " pain at rest today", " pain", " pain at rest today"],
    ["Space", "chest ", "pain at rest today", "wall", "wall"],
  ] as const) {
    await editor.press(key);
    expect(await editor.drawn()).toBe(`${before}[${kept}]`);
    await replies.answer(before, reply);
    expect(await editor.drawn()).toBe(`${before}[${then}]`);
  }
  await editor.type("x");
  expect(await editor.drawn()).toBe("chest x");
});

test("one request is in flight, and its reply is dropped if typing went on", async ({ editor }) => {
  const replies = await editor.holdReplies();
  await editor.type("a");
  await replies.expect("a");
  await editor.type("bcd");
  await replies.answer("a", " stale");
  await replies.expect("abcd");
  expect(await editor.drawn()).toBe("abcd");
  await replies.answer("abcd", " fresh");
  await editor.check("abcd[ fresh]");
});

for (const key of ["Escape", "ArrowLeft", "Shift+ArrowLeft", "Shift+Tab"]) {
  test(`${key} withdraws a suggestion and silences one on its way`, async ({ editor }) => {
    const replies = await editor.holdReplies();
    await editor.type("a");
    await replies.answer("a", "bc");
    await editor.type("b");
    await replies.expect("ab");
    await editor.press(key);
    await editor.check("ab");
    await replies.answer("ab", " late");
    expect(await editor.drawn()).toBe("ab");
  });
}

test("a reply for one patient never shows in another's note", async ({ editor }) => {
  await editor.type("The patient is");
  await editor.check("The patient is[ 46 years old]");
  const replies = await editor.holdReplies();
  await editor.type(" ");
  await replies.expect("The patient is ");
  await editor.page.route("**/complete", (route) => route.continue());
  await editor.openPatient("José");
  await editor.press("Control+z");
  await editor.check("");
  await editor.type("The patient is ");
  await editor.check("The patient is [71 years old]");
  await replies.answer("The patient is ", "46 years old");
  expect(await editor.drawn()).toBe("The patient is [71 years old]");
});

test("the note type reaches the assistant", async ({ editor, page }) => {
  await editor.type("Kind");
  await editor.check("Kind[ of note: Progress]");
  await page.getByLabel("Note type").selectOption("Consult");
  await editor.check("Kind");
  await editor.type(" ");
  await editor.check("Kind [of note: Consult]");
});

test("an input method is left alone until it commits", async ({ editor, page }) => {
  const replies = await editor.holdReplies();
  await editor.type("a");
  await replies.answer("a", "n old");
  const input = await page.context().newCDPSession(page);
  for (const text of ["n", "に", "にほ"]) {
    await input.send("Input.imeSetComposition", {
      text,
      selectionStart: text.length,
      selectionEnd: text.length,
    });
    await editor.check(`a${text}`);
  }
  expect(replies.waiting).toEqual([]);
  await input.send("Input.insertText", { text: "日本" });
  await replies.answer("a日本", "語");
  await editor.check("a日本[語]");
});

test("grey text is never saved", async ({ editor, page }) => {
  await editor.typeAndSave("No a");
  await editor.check("No a[cute distress]");
  await page.reload();
  await editor.check("No a");
});

test("a change of the chart drops the suggestion, asks again and checks again", async ({ editor, page }) => {
  const replies = await editor.holdReplies();
  await editor.type("K");
  await replies.answer("K", " 3.2");
  await expect(editor.checkState).toHaveText("No findings");
  const checked = page.waitForRequest("**/check");
  for (const route of ["chart", "version"])
    await editor.amend<{ version: string }>(`**/v1/patients/${route}`, () => ({ version: "newer" }));
  await editor.check("K");
  await checked;
  await replies.answer("K", " 4.0");
  await editor.check("K[ 4.0]");
});
