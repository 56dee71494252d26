// Rows that are imported while a note is open.

import { AxeBuilder } from "@axe-core/playwright";
import { expect, test } from "./fixtures";

const hoursAgo = (hours: number) => new Date(Date.now() - hours * 3_600_000).toISOString();
const LABS = "id,patient,test,value,unit,time,flag";
const ORDERS = "id,patient,drug,dose,frequency,start,end";
const NOTES = "patient,type,time,text";
const [ADMITTED, DRAWN] = [hoursAgo(70), hoursAgo(30)];

test.beforeEach(async ({ editor, server }) => {
  const drugs = Array.from(
    { length: 40 },
    (_, at) => `d${String(at)},7,Drug${String(at)},1 mg,daily,${ADMITTED},`,
  );
  server.import({
    patients: ["patient,name,birth", "7,Noor Haddad,1961-05-02"],
    labs: [LABS, `k1,7,Potassium,4.4,mmol/L,${DRAWN},`, `c1,7,Creatinine,2.1,mg/dL,${DRAWN},`],
    medications: [ORDERS, `m1,7,Lisinopril,10 mg,daily,${ADMITTED},`, ...drugs],
    notes: [NOTES, `7,Admission,${ADMITTED},Came in.`],
  });
  await editor.openPatient("Noor");
});

test("new rows are named, and move no scroll, fold or focus", async ({ editor, page, server }) => {
  await editor.typeAndSave("Seen today");
  await editor.press("ArrowLeft", "ArrowLeft");
  const potassium = editor.chart.locator(".test", { hasText: "Potassium" });
  await potassium.click();
  const top = (await potassium.boundingBox())?.y ?? NaN;
  expect(
    await editor.chart
      .locator(".chart-body")
      .first()
      .evaluate((it) => it.scrollTop),
  ).toBeGreaterThan(0);

  server.import({
    allergies: ["patient,allergy,start", `7,Penicillin,${hoursAgo(20)}`],
    labs: [LABS, `k2,7,Potassium,6.1,mmol/L,${hoursAgo(20)},H`, `c1,7,Creatinine,1.2,mg/dL,${DRAWN},`],
    medications: [ORDERS, `m1,7,Lisinopril,10 mg,daily,${ADMITTED},${hoursAgo(20)}`],
    notes: [NOTES, `7,Nursing,${hoursAgo(20)},Slept.`],
  });
  await expect(editor.news).toHaveText([
    "New allergy: Penicillin",
    "Potassium 6.1",
    "Stopped: Lisinopril",
    "Corrected: Creatinine 1.2, was 2.1",
    "New note: Nursing",
  ]);
  await expect(page.locator(".allergy")).toHaveText("Penicillin");
  await expect(potassium).toContainText("6.1");
  await expect(potassium).toBeFocused();
  await expect(potassium).toHaveAttribute("aria-expanded", "true");
  // Rows above it have come and gone. It stays within half a row of its place.
  expect(Math.abs(((await potassium.boundingBox())?.y ?? NaN) - top)).toBeLessThan(9);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  await editor.chart.getByRole("button", { name: "Earlier notes 2" }).click();
  await expect(editor.chart.getByText("Came in.")).toBeVisible();

  await editor.chart.getByRole("button", { name: "Dismiss" }).click();
  await expect(editor.news).toHaveCount(0);
  await editor.type("-");
  await editor.check("Seen tod-ay");
});

test("the open note is checked again", async ({ editor, server }) => {
  await editor.type("On the round, 4.4 and 2.1 ");
  await expect(editor.checkState).toHaveText("No findings");
  await expect(editor.omissions).toHaveCount(0);
  server.import({ labs: [LABS, `k2,7,Potassium,6.1,mmol/L,${hoursAgo(20)},H`] });
  await expect(editor.omissions).toContainText("6.1");
  await expect(editor.text).toBeFocused();
});

test("a hidden page does not ask, and a chart that cannot be followed says so", async ({ editor, page }) => {
  const setHidden = (value: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  await page.clock.install();
  await page.reload();
  await expect(editor.text).toBeFocused();
  await setHidden(true);
  let asked = 0;
  await page.route("**/patients/version", (route) => (asked++, route.abort()));
  await page.clock.runFor(10_000);
  await editor.typeAndSave("a");
  expect(asked).toBe(0);
  await setHidden(false);
  await expect(editor.chart).toContainText("may be out of date");
  await page.unroute("**/patients/version");
  await expect(editor.chart).not.toContainText("may be out of date");
});

test("a forgotten patient's chart and note leave the screen", async ({ editor, page, server }) => {
  await editor.typeAndSave("telltale");
  server.run("forget", "7");
  await expect(page.getByRole("alert")).toContainText("no longer available");
  await expect(page.getByRole("option")).toHaveCount(4);
  await editor.type("\nstill writing");
  await expect(page.getByRole("combobox")).toHaveValue("");
  await expect(editor.text).toHaveCount(0);
  await expect(page.locator("body")).not.toContainText(/Noor|telltale|Lisinopril/);
  expect(await page.evaluate(() => sessionStorage.getItem("places"))).not.toContain("patient");
});
