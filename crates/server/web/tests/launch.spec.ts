import { generateKeyPairSync } from "node:crypto";
import type { Chart, ChartReply } from "../src/api";
import { Editor, MARKUP } from "./fixtures";
import { expect, test, type Call } from "./hospital";
import { Loopback } from "./hospital/loopback";
import { note } from "./hospital/records";

async function chartOf(call: Call) {
  return (await call<{ chart: Chart; warnings: string[] }>("POST /v1/patients/chart", { patient: "ines" }))
    .body;
}

test("a launch opens the editor on its patient, whose chart is read in full", async ({ hospital, page }) => {
  await page.goto(hospital.launchUrl());
  const editor = new Editor(page);
  await expect(page.getByRole("region", { name: "Patient" })).toContainText(/Inês Varga.*Penicillin/);
  await expect(editor.chart).toContainText(/Furosemide.*Heart failure/);
  await expect(page.getByRole("alert").or(page.getByRole("button", { name: "Find a patient" }))).toHaveCount(
    0,
  );
  await editor.type("Las");
  await editor.check("Las[t lab 4.1 today]");
  await expect(page).toHaveURL(/^[^?]*\/(#note=[\da-f-]+)?$/);
  expect(await page.context().storageState({ indexedDB: true })).toEqual({ cookies: [], origins: [] });

  const { chart } = await chartOf(await hospital.launch());
  expect(chart.labs).toHaveLength(11);
  expect(chart.notes.map(({ text }) => text)).toEqual(["Inline text.", "From a Binary."]);
});

test("markup from the EHR shows as text", async ({ hospital, page }) => {
  await page.goto(hospital.launchUrl(MARKUP, "omar"));
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(MARKUP);
  await expect(page.getByRole("banner")).toContainText(MARKUP);
  await expect(page.locator("img[src=x], b")).toHaveCount(0);
});

test("a launched session reaches no other patient, and nobody else reaches its notes", async ({
  hospital,
}) => {
  const [ines, omar] = [await hospital.launch(), await hospital.launch("Ann", "omar")];
  const program = hospital.caller(hospital.server.run("token", "create", "lab").trim());
  const draft = { note_type: "Progress", text: "telltale", revision: 0 };
  for (const patient of ["omar", "1001"]) {
    for (const request of [
      "POST /v1/patients/chart",
      "POST /v1/notes",
      "POST /v1/drafts/search",
      "PUT /v1/drafts/a",
    ]) {
      expect((await ines(request, { ...draft, patient })).status, request).toBe(403);
    }
  }
  expect((await ines("POST /v1/patients/search", { text: "" })).body).toMatchObject({
    patients: [{ id: "ines" }],
  });
  expect(JSON.stringify((await ines("GET /v1/note-types")).body)).not.toContain("onerror");
  await ines("PUT /v1/drafts/a", { ...draft, patient: "ines" });
  await ines("POST /v1/drafts/a/sign", { revision: 1 });
  for (const other of [omar, program]) {
    expect((await other("GET /v1/drafts/a")).status).toBe(404);
    expect((await other("POST /v1/drafts/search", {})).body).toEqual({ drafts: [] });
  }
  const { id } = (await ines<{ id: string }>("POST /v1/notes", { ...draft, patient: "ines" })).body;
  expect((await omar(`POST /v1/notes/${id}/draft`, {})).status).toBe(404);
});

test("what a careless server sends of other patients is dropped", async ({ hospital }) => {
  hospital.ehr.fault = (call, answer) => (call.url.searchParams.delete("patient"), answer());
  const { labs } = (await chartOf(await hospital.launch())).chart;
  expect([labs.length, labs.some(({ value }) => value === "7.7")]).toEqual([11, false]);
});

test("results from before the window are read from the EHR when they are asked for", async ({ hospital }) => {
  const call = await hospital.launch();
  const read = async (view: object) =>
    (await call<ChartReply>("POST /v1/patients/chart", { patient: "ines", ...view })).body;
  const { at, chart, overview } = await read({ window: "1h", overview: true });
  expect([chart.labs, overview.cuts.find(({ section }) => section === "labs")?.total]).toEqual([[], null]);
  expect((await read({ at, window: "all" })).chart.labs.length).toBeGreaterThanOrEqual(11);
});

test("a server that refuses to sort still gives the whole chart", async ({ hospital }) => {
  hospital.ehr.fault = async ({ url }, answer) =>
    url.searchParams.has("_sort") ? { status: 400 } : answer();
  const { chart, warnings } = await chartOf(await hospital.launch());
  expect([warnings, chart.labs.length, chart.notes.length]).toEqual([[], 11, 2]);
});

test("an issuer that is not configured is refused unasked, and the last patient goes", async ({
  hospital,
  page,
}) => {
  const stranger = await new Loopback().start();
  let calls = 0;
  stranger.server.on("connection", () => calls++);
  await page.goto(hospital.launchUrl());
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Inês Varga");
  for (const iss of [`${stranger.origin}/fhir`, `${hospital.ehr.base}/../other`, `${hospital.ehr.base}x`]) {
    expect((await page.goto(hospital.launchUrl("Ann", "omar", iss)))?.status()).toBe(403);
    await expect(page.getByRole("alert")).toContainText("not configured for that EHR");
  }
  await page.reload();
  await expect(page.getByRole("heading")).toHaveText("Welcome");
  stranger.stop();
  expect(calls).toBe(0);
});

test("a callback works once, and only in the browser that began", async ({ hospital, page, request }) => {
  let url = hospital.launchUrl();
  for (let hop = 0; hop < 2; hop++)
    url = (await page.request.get(url, { maxRedirects: 0 })).headers().location ?? "";
  const statuses = [];
  for (const browser of [request, page.request, page.request])
    statuses.push((await browser.get(url)).status());
  expect(statuses).toEqual([403, 200, 403]);
});

test("an ID token that is stale, foreign or forged signs nobody in", async ({ hospital }) => {
  const { smart } = hospital.ehr;
  for (const [claims, cause] of [
    [{ exp: 1 }, "expired"],
    [{ aud: "other" }, "another client"],
    [{ iss: "https://other.example" }, "another issuer"],
  ] as const) {
    smart.claims = claims;
    await expect(hospital.launch()).rejects.toThrow(cause);
  }
  smart.claims = {};
  smart.signingKey = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
  await expect(hospital.launch()).rejects.toThrow("not signed with its keys");
});

test("the token follows no link, attachment or redirect to another origin", async ({ hospital }) => {
  const stranger = await new Loopback().start();
  let calls = 0;
  stranger.server.on("connection", () => calls++);
  await hospital.ehr.add(note({ contentType: "text/plain", url: `${stranger.origin}/Binary/1` }));
  hospital.ehr.fault = async ({ url }, answer) => {
    if (url.pathname.endsWith("/Condition")) return { status: 302, headers: { Location: stranger.origin } };
    const link = [{ relation: "next", url: stranger.origin }];
    const { status, body } = await answer();
    return { status, body: url.search.includes("laboratory") ? { ...(body as object), link } : body };
  };
  const { chart, warnings } = await chartOf(await hospital.launch());
  stranger.stop();
  expect([calls, chart.labs.length]).toEqual([0, 5]);
  expect(warnings.join("\n")).toMatch(
    /^Problems could not.*\nLabs could be read only in part.*another server.*\nNotes whose text.*: 1.$/,
  );
});

test("a retry waits as long as Retry-After says, and a Binary may come bare", async ({ hospital }) => {
  const times: number[] = [];
  hospital.ehr.fault = async ({ url: { pathname } }, answer) => {
    if (pathname.includes("Binary"))
      return { status: 200, headers: { "Content-Type": "text/plain" }, body: "Bare." };
    const isRefused = pathname.includes("Allergy") && times.push(Date.now()) === 1;
    return isRefused ? { status: 429, headers: { "Retry-After": "2" } } : answer();
  };
  const { chart, warnings } = await chartOf(await hospital.launch());
  expect([warnings, chart.allergies, chart.notes.at(-1)?.text]).toEqual([[], ["Penicillin"], "Bare."]);
  expect(Math.max(...times) - Math.min(...times)).toBeGreaterThan(1950);
});

test("a part that could not be read is named on the page until it is read", async ({ hospital, page }) => {
  const healthy = hospital.ehr.fault;
  hospital.ehr.fault = async ({ url }, answer) =>
    url.pathname.includes("Allergy") ? { status: 403 } : answer();
  await page.goto(hospital.launchUrl());
  await expect(page.getByRole("alert")).toContainText(
    "Allergies could not be read: the EHR answered with status 403.",
  );
  const editor = new Editor(page);
  await expect(page.getByRole("region", { name: "Patient" })).toContainText("Could not be read");
  await editor.typeAndSave("kept");
  hospital.ehr.fault = healthy;
  await page.getByRole("button", { name: "Read again" }).click();
  await expect(page.getByRole("region", { name: "Patient" })).toContainText("Penicillin");
  await expect(page.getByRole("alert")).toHaveCount(0);
  await editor.check("kept");
});

for (const seconds of [1, 3600]) {
  test(`a token that ends, after promising ${String(seconds)} seconds, is renewed`, async ({ hospital }) => {
    const { smart, calls } = hospital.ehr;
    smart.lifetimeSeconds = seconds;
    const call = await hospital.launch();
    for (let turn = 0; turn < 2; turn++) {
      smart.tokens.delete([...smart.tokens].at(-2) ?? "");
      expect((await chartOf(call)).warnings).toEqual([]);
    }
    // Only the one that ended early was tried in vain.
    expect(calls.filter(({ url }) => url.pathname.endsWith("/Patient/ines"))).toHaveLength(
      seconds === 1 ? 2 : 4,
    );
  });
}
