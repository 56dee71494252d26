import AxeBuilder from "@axe-core/playwright";
import { Editor } from "./fixtures";
import { expect, test } from "./hospital";

test.beforeEach(async ({ hospital: { provider, server }, page }) => {
  provider.register(`${server.url}callback`);
  await page.goto(server.url);
});

test("the next user of a browser signs in anew, and sees nothing unsigned of the last", async ({
  hospital,
  page,
}) => {
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  const editor = await hospital.signIn(page, "Ann");
  await editor.openPatient("Amara");
  await editor.typeAndSave("telltale");
  const note = page.url();
  await page.reload();
  await editor.check("telltale");
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.locator("body")).not.toContainText(/telltale|Okafor/);
  expect(await page.evaluate(() => [sessionStorage.length, localStorage.length])).toEqual([0, 0]);

  await hospital.signIn(page, "Bo");
  await expect(page.getByRole("banner")).toContainText("Dr Bo");
  await page.goto(note);
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("no such note");
  await expect(page.locator("body")).not.toContainText("telltale");
  const expected = [
    "Dr Ann sign_in",
    "Dr Ann open_chart 1001",
    "Dr Ann save_note 1001",
    "Dr Ann sign_out",
    "Dr Bo denied 1001",
  ];
  expect(hospital.audited()).toEqual(expect.arrayContaining(expected));
});

test("a user outside the configured groups is refused", async ({ hospital, page }) => {
  await hospital.signIn(page, "Visitor");
  await expect(page.getByRole("alert")).toContainText("any group that may sign in");
  await expect(page.getByRole("option")).toHaveCount(0);
});

test("the provider's refusal shows its code, and never its description", async ({ hospital, page }) => {
  await hospital.signIn(page, "Stranger");
  await expect(page.getByRole("alert")).toContainText("refused the sign-in with `access_denied`");
  await expect(page.locator("body")).not.toContainText("telltale");
  await expect.poll(() => hospital.server.log).toContain("access_denied");
});

test("the provider's own session does not stand in for signing in", async ({ hospital, page }) => {
  await hospital.signIn(page, "Ann");
  const begun = await page.request.get(`${hospital.server.url}sign-in`, { maxRedirects: 0 });
  const weakened = new URL(begun.headers().location ?? "");
  weakened.searchParams.delete("prompt");
  weakened.searchParams.delete("max_age");
  await page.goto(weakened.href);
  await expect(page.getByRole("alert")).toContainText("signed in just now");
});

test("a token in a link signs nobody in", async ({ hospital, page }) => {
  await page.goto(`${hospital.server.url}#token=${hospital.server.run("token", "create", "lab").trim()}`);
  await page.reload();
  await expect(page.getByRole("link", { name: "Sign in" })).toBeVisible();
});

test("reading keeps a session alive, and idleness clears the screen and ends it", async ({
  hospital,
  page,
}) => {
  await page.clock.install();
  await page.reload();
  const editor = await hospital.signIn(page, "Ann");
  await editor.openPatient("Amara");
  const call = hospital.caller(await page.evaluate(() => sessionStorage.getItem("token") ?? ""));
  for (let turn = 0; turn < 2; turn++) {
    await page.clock.fastForward("10:00");
    await page.getByRole("heading", { level: 1 }).click();
  }
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Amara Okafor");
  await page.clock.fastForward("15:30");
  await expect(page.getByRole("heading")).toHaveText("You are signed out");
  await expect.poll(async () => (await call("GET /v1/session")).status).toBe(401);
});

test("a warning comes first, and any input keeps the session alive, also on the server", async ({
  hospital,
  page,
}) => {
  await page.clock.install();
  await page.reload();
  const editor = await hospital.signIn(page, "Ann");
  await editor.openPatient("Amara");
  for (const event of ["input", "beforeinput", "compositionupdate", "paste", "pointermove", "wheel"]) {
    // Within the first minute the server hears of the last input.
    for (const time of ["01:00", "13:10"]) await page.clock.fastForward(time);
    await expect(page.getByRole("alert")).toContainText("You will be signed out within a minute");
    const reported = page.waitForResponse("**/v1/session");
    await editor.patientName.dispatchEvent(event);
    expect((await reported).status(), event).toBe(200);
    await expect(page.getByRole("alert")).toHaveCount(0);
  }
  await expect(editor.text).toBeFocused();
});

test("dictation keeps a note open, and signing in after idleness returns to it", async ({
  hospital,
  page,
}) => {
  await page.clock.install();
  await page.reload();
  const editor = await hospital.signIn(page, "Ann");
  await editor.openPatient("Amara");
  for (const word of ["spoken", " words"]) {
    await page.clock.fastForward("10:00");
    await page.keyboard.insertText(word);
    await expect(editor.saveState).toHaveText("Saved");
  }
  await page.clock.fastForward("10:00");
  await page.waitForResponse("**/patients/version");
  await page.clock.fastForward("05:30");
  await expect(page.getByRole("heading")).toHaveText("You are signed out");
  await expect(page).toHaveURL(hospital.server.url);
  await hospital.signIn(page, "Ann");
  await editor.check("spoken words");
  await expect(editor.patientName).toHaveText("Amara Okafor");
});

test("after idleness, another user finds nothing in storage or by going back", async ({ hospital, page }) => {
  await page.clock.install();
  await page.reload();
  const editor = await hospital.signIn(page, "Ann");
  await editor.openPatient("José");
  await editor.openPatient("Amara");
  await editor.typeAndSave("telltale");
  await expect(editor.checkState).toHaveText("No findings");
  await editor.sign();
  await editor.openPatient("Amara");
  await editor.typeAndSave("telltale too");
  await page.clock.fastForward("15:30");
  await expect(page.getByRole("heading")).toHaveText("You are signed out");
  const left = await page.evaluate(() => Object.entries(sessionStorage));
  expect(left).toEqual([["way-back", expect.stringMatching(/^[\da-f-]{36} \S{44}$/)]]);

  const entries = await page.evaluate(() => history.length);
  await hospital.signIn(page, "Bo");
  await expect(editor.patientName).toHaveText("Who is the note for?");
  const toSignedNote = await page.evaluate((entries) => entries - history.length - 1, entries);
  await Promise.all([page.waitForEvent("load"), page.evaluate((steps) => history.go(steps), toSignedNote)]);
  for (let step = 0; step < 2; step++) {
    await expect(editor.patientName).toHaveText("Who is the note for?");
    await expect(page).toHaveURL(hospital.server.url);
    await page.goBack();
  }
  expect(hospital.audited().filter((event) => /^Dr Bo .* 100\d$/.test(event))).toEqual([]);
});

test("a second tab shares the session, and signing out ends both", async ({ hospital, page }) => {
  await (await hospital.signIn(page, "Ann")).openPatient("Amara");
  const second = await page.context().newPage();
  await second.goto(hospital.server.url);
  await second.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByRole("heading")).toHaveText("You are signed out");
});

test("text that was unsaved at signing out is saved for its author and nobody else", async ({
  hospital,
  page,
}) => {
  const editor = await hospital.signIn(page, "Ann");
  await editor.openPatient("Amara");
  await editor.typeAndSave("one");
  await hospital.server.kill();
  await editor.type(" two");
  await expect(editor.saveState).toHaveText("Not saved");
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByRole("alert")).toContainText("not saved");
  await hospital.startServer();

  const other = await page.context().newPage();
  await other.goto(hospital.server.url);
  await (await hospital.signIn(other, "Bo")).openPatient("Amara");
  await expect(page.getByRole("heading")).toHaveText("You are signed out");
  await other.getByRole("button", { name: "Sign out" }).click();
  await hospital.signIn(other, "Ann");
  await new Editor(other).check("one two");
  await new Editor(page).check("one two");
  await expect(editor.saveState).toHaveText("Saved");
});
