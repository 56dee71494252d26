// One path through each vendor's test server. The Rust tests of `connect` and `engine` have the rest.

import { spawn } from "node:child_process";
import path from "node:path";
import { createInterface } from "node:readline";
import { test as base, expect } from "@playwright/test";
import type { DocumentReference } from "@medplum/fhirtypes";
import { Editor } from "./fixtures";
import { textOf } from "./hospital/ehr";
import { Server, TARGET } from "./server";

/** Gives the test server an order, and returns the notes that it has filed. */
type Tell = (order: string) => Promise<DocumentReference[]>;

const test = base.extend<{ launch: (vendor: string, order: string) => Promise<[Editor, Tell]> }>({
  launch: async ({ page }, use) => {
    const server = new Server();
    const stop = new AbortController();
    await use(async (vendor, order) => {
      const ehr = spawn(path.join(TARGET, "debug/examples/test_ehr"), [vendor], { signal: stop.signal });
      ehr.on("error", () => undefined);
      const lines = createInterface(ehr.stdout)[Symbol.asyncIterator]();
      const next = async () => String((await lines.next()).value);
      const iss = await next();
      const tell: Tell = async (order) => {
        ehr.stdin.write(`${order}\n`);
        return JSON.parse(await next()) as DocumentReference[];
      };
      await tell(order);
      await server.startConfigured(`
        log = "debug"
        [[ehr]]
        fhir_url = "${iss}"
        client_id = "notes"
        vendor = "${vendor}"
        timeout_seconds = 2
        note_codes = { Wound = "34109-9" }
      `);
      await page.goto(`${server.url}launch?${new URLSearchParams({ iss, launch: "Ann" }).toString()}`);
      const editor = new Editor(page);
      await expect(editor.text).toBeFocused();
      await expect(editor.chart).toContainText("Earlier notes 2");
      return [editor, tell];
    });
    stop.abort();
    await server.remove();
    expect(server.log).not.toMatch(/Varga|telltale/);
  },
});

test("Epic: the encounter is chosen before writing, and a refusal gives Epic's reason", async ({
  launch,
  page,
}) => {
  const [editor, tell] = await launch("epic", "name no encounter");
  await expect(page.getByRole("alert")).toContainText("only under an encounter");
  await page.getByLabel("Encounter").selectOption("stay");
  await expect(page.getByRole("alert")).toHaveCount(0);
  await page.getByLabel("Note type").selectOption("Progress");
  await editor.typeAndSave("Stable.");
  await editor.sign();
  await expect
    .poll(() => tell("behave"))
    .toMatchObject([{ context: { encounter: [{ reference: "Encounter/stay" }] } }]);
  await page.getByRole("button", { name: "New note" }).click();
  await expect(page.getByLabel("Note type")).toBeEnabled();
  await page.getByLabel("Note type").selectOption("Wound");
  await editor.typeAndSave("Dry.");
  await editor.sign();
  await expect(page.getByRole("alert")).toContainText(
    "It says: The note type is not supported for Ines Varga",
  );
});

test("Oracle Health: the author is asked about a note that was lost on its way", async ({ launch, page }) => {
  const [editor, tell] = await launch("oracle", "lose notes");
  await editor.typeAndSave("Stable.");
  await editor.sign();
  await expect(page.getByRole("alert")).toContainText("is it there?", { timeout: 30_000 });
  expect(await tell("behave")).toEqual([]);
  await page.getByRole("button", { name: "No, send it again" }).click();
  await expect.poll(async () => (await tell("behave")).map(textOf)).toEqual(["Stable."]);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("OpenEMR: a launch that may not write says so before a word is typed", async ({ launch, page }) => {
  await launch("openemr", "grant no writing");
  await expect(page.getByRole("alert")).toContainText("did not allow Notewright to write notes");
});
