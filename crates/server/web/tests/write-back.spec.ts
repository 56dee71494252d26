import { setTimeout as sleep } from "node:timers/promises";
import type { Chart, SavedContent, SavedSummary } from "../src/api";
import { Editor } from "./fixtures";
import { expect, test, type Call, type Hospital } from "./hospital";
import { textOf } from "./hospital/ehr";

const KILLS = 200;

async function sign(call: Call, id = "a") {
  await call(`PUT /v1/drafts/${id}`, {
    patient: "ines",
    note_type: "Progress",
    text: "telltale",
    revision: 0,
  });
  expect((await call(`POST /v1/drafts/${id}/sign`, { revision: 1 })).status).toBe(200);
}

async function deliveries(call: Call) {
  const { drafts } = (await call<{ drafts: SavedSummary[] }>("POST /v1/drafts/search", {})).body;
  return [...new Set(drafts.flatMap(({ delivery }) => delivery?.state ?? []))];
}

async function expectDeliveredOnce({ ehr }: Hospital, call: Call) {
  await expect.poll(() => deliveries(call)).toEqual(["delivered"]);
  expect((await ehr.documents()).map(textOf)).toEqual(["telltale"]);
}

test("signing writes a DocumentReference, and an addendum appends to it", async ({ hospital, page }) => {
  await page.goto(hospital.launchUrl());
  const editor = new Editor(page);
  await expect(editor.text).toBeFocused();
  await editor.typeAndSave("Stable, née Kovač.");
  await editor.sign();
  await page.getByRole("button", { name: "Addendum" }).click();
  await expect(page.locator(".addenda")).toContainText("Adds to");
  await editor.typeAndSave("A fever.");
  await editor.sign();
  await expect
    .poll(async () => (await hospital.ehr.documents()).map(textOf))
    .toEqual(["Stable, née Kovač.", "A fever."]);
  await expect(page.getByText("on its way")).toHaveCount(0);
  await expect(editor.chart).toContainText("Earlier notes 4");
  const [first, second] = await hospital.ehr.documents();
  expect(first).toMatchObject({
    status: "current",
    type: { coding: [{ system: "http://loinc.org", code: "11506-3" }] },
    subject: { reference: "Patient/ines" },
    author: [{ reference: "Practitioner/Ann" }],
    context: { encounter: [{ reference: "Encounter/stay" }] },
  });
  expect(second?.relatesTo).toEqual([
    { code: "appends", target: { reference: `DocumentReference/${first?.id ?? ""}` } },
  ]);
  expect(hospital.audited().filter((event) => event === "Dr Ann write_back ines")).toHaveLength(2);
});

test("one's own note is no news when it reaches the chart", async ({ hospital, page }) => {
  let letThrough = (): void => undefined;
  const held = new Promise<void>((resolve) => (letThrough = resolve));
  hospital.ehr.fault = async ({ method }, answer) => (method === "POST" ? held.then(answer) : answer());
  await page.goto(hospital.launchUrl());
  const editor = new Editor(page);
  await expect(editor.text).toBeFocused();
  await editor.typeAndSave("Stable.");
  await editor.sign();
  await page.getByRole("button", { name: "New note" }).click();
  await editor.check("");
  letThrough();
  await expect(editor.chart).toContainText("Earlier notes 3");
  await expect(editor.news).toHaveCount(0);
});

for (const fault of ["a timeout", "a 502", "a crash"]) {
  test(`a note that the EHR stored before ${fault} is not sent again`, async ({ hospital }) => {
    hospital.ehr.fault = async ({ method }, answer) => {
      const answered = await answer();
      if (method !== "POST") return answered;
      if (fault === "a crash") await hospital.restartServer();
      return fault === "a timeout" ? sleep(3000, answered) : { status: 502 };
    };
    const call = await hospital.launch();
    await sign(call).catch(() => undefined);
    await expect.poll(() => deliveries(call).catch(() => []), { timeout: 30_000 }).toEqual(["delivered"]);
    await expectDeliveredOnce(hospital, call);
    expect(hospital.ehr.calls.filter(({ method }) => method === "POST")).toHaveLength(1);
  });
}

test("If-None-Exist covers an EHR whose search lags", async ({ hospital }) => {
  let posts = 0;
  hospital.ehr.fault = async ({ method }, answer) => {
    if (method !== "POST") return { status: 200, body: { resourceType: "Bundle" } };
    const answered = await answer();
    return ++posts === 1 ? { status: 504 } : answered;
  };
  const call = await hospital.launch();
  await sign(call);
  await expectDeliveredOnce(hospital, call);
  expect(posts).toBe(2);
});

test("a note that waits is on the chart, and goes after its author has signed out", async ({ hospital }) => {
  const healthy = hospital.ehr.fault;
  hospital.ehr.fault = async ({ method }, answer) => (method === "POST" ? { status: 503 } : answer());
  const call = await hospital.launch();
  await sign(call);
  const { chart } = (await call<{ chart: Chart }>("POST /v1/patients/chart", { patient: "ines" })).body;
  expect(chart.notes.at(-1)?.text).toBe("telltale");
  await call("DELETE /v1/session");
  await hospital.restartServer();
  hospital.ehr.fault = healthy;
  await expect.poll(async () => (await hospital.ehr.documents()).length).toBe(1);
});

test("a note whose token has run out goes with its author's next launch", async ({ hospital }) => {
  const call = await hospital.launch();
  hospital.ehr.smart.tokens.clear();
  await sign(call);
  await expect.poll(() => deliveries(call)).toEqual(["refused"]);
  await expectDeliveredOnce(hospital, await hospital.launch());
});

test("a refusal shows in the editor, and the note can be sent again", async ({ hospital, page }) => {
  const healthy = hospital.ehr.fault;
  hospital.ehr.fault = async ({ method }, answer) => (method === "POST" ? { status: 422 } : answer());
  await page.goto(hospital.launchUrl());
  const editor = new Editor(page);
  await expect(editor.text).toBeFocused();
  await editor.typeAndSave("telltale");
  await editor.sign();
  await expect(page.getByRole("alert")).toContainText(
    "has not reached the chart. The EHR answered with status 422.",
  );
  await expect(page.getByText("In the EHR")).toHaveCount(0);
  hospital.ehr.fault = healthy;
  await page.getByRole("button", { name: "Send again" }).click();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expect(page.getByText("In the EHR")).toBeVisible();
  await expectDeliveredOnce(hospital, await hospital.launch());
});

test("a refusal that was settled elsewhere goes when the user comes back", async ({ hospital, page }) => {
  const healthy = hospital.ehr.fault;
  hospital.ehr.fault = async ({ method }, answer) => (method === "POST" ? { status: 422 } : answer());
  const call = await hospital.launch();
  await sign(call);
  await expect.poll(() => deliveries(call)).toEqual(["refused"]);
  await page.goto(hospital.launchUrl());
  await expect(page.getByRole("alert")).toContainText("has not reached the chart");
  hospital.ehr.fault = healthy;
  await call("POST /v1/drafts/a/deliver", {});
  await expectDeliveredOnce(hospital, call);
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test(`${String(KILLS)} kills during saves, signing and write-back lose nothing and repeat nothing`, async ({
  hospital,
}) => {
  test.setTimeout(600_000);
  // Without the header, nothing but our own care keeps a note from being written twice.
  hospital.ehr.fault = async (call, answer) => {
    delete call.headers["if-none-exist"];
    return sleep(10, await answer());
  };
  const writers = [
    new Writer(await hospital.launch(), "ines"),
    new Writer(hospital.caller(hospital.server.run("token", "create", "lab").trim()), "100"),
  ] as const;
  for (let kill = 0; kill < KILLS; kill++) {
    for (const writer of writers) await writer.checkLastNote();
    const writing = Promise.all(writers.map((writer) => writer.writeUntilCutOff()));
    await sleep((kill * 37) % 60);
    await hospital.server.kill();
    await writing;
    await hospital.startServer();
  }
  for (const writer of writers) {
    await writer.finishNote();
    await expect.poll(() => deliveries(writer.call), { timeout: 120_000 }).toEqual(["delivered"]);
  }
  const [launched, local] = writers;
  const { notes } = JSON.parse(hospital.server.run("chart", "100", "--window", "all", "--json")) as Chart;
  expect((await hospital.ehr.documents()).map(textOf).sort()).toEqual(launched.signed.sort());
  expect(notes.map(({ text }) => text).sort()).toEqual(local.signed.sort());
  expect(JSON.parse(hospital.server.run("status", "--json"))).toMatchObject({
    notes: 4 + local.signed.length,
  });
  expect(hospital.server.run("audit", "verify")).toContain("intact");
  const doubts = hospital.ehr.calls.filter(({ url }) => url.searchParams.has("identifier")).length;
  expect(doubts).toBeGreaterThan(0);
  console.log(
    `Signed ${String(launched.signed.length + local.signed.length)} notes; ${String(doubts)} write-backs were cut off.`,
  );
});

/** Saves each note three times and signs it. As the editor does, it repeats a request that got no answer. */
class Writer {
  readonly call: Call;
  readonly signed: string[] = [];
  readonly #patient: string;
  #revision = 0;

  constructor(call: Call, patient: string) {
    this.call = call;
    this.#patient = patient;
  }

  get #id(): string {
    return `${this.#patient}-${String(this.signed.length)}`;
  }

  /** What was acknowledged is there, or the save after it. */
  async checkLastNote(): Promise<void> {
    if (this.#revision === 0) return;
    const { text } = (await this.call<SavedContent>(`GET /v1/drafts/${this.#id}`)).body;
    expect([this.#text(this.#revision), this.#text(this.#revision + 1)]).toContain(text);
  }

  async writeUntilCutOff(): Promise<void> {
    try {
      for (;;) await this.finishNote();
    } catch (error) {
      // That is how `fetch` fails.
      if (!(error instanceof TypeError)) throw error;
    }
  }

  async finishNote(): Promise<void> {
    for (; this.#revision < 3; this.#revision++) {
      const draft = {
        patient: this.#patient,
        note_type: "Progress",
        text: this.#text(this.#revision + 1),
        revision: this.#revision,
      };
      expect((await this.call(`PUT /v1/drafts/${this.#id}`, draft)).body).toEqual({
        revision: this.#revision + 1,
      });
    }
    expect((await this.call(`POST /v1/drafts/${this.#id}/sign`, { revision: 3 })).status).toBe(200);
    this.signed.push(this.#text(3));
    this.#revision = 0;
  }

  #text(revision: number): string {
    return `${this.#id} at revision ${String(revision)}`;
  }
}
