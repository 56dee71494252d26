import type { Chart, ChartRow, Checked } from "../src/api";
import { expect, test, type Editor } from "./fixtures";

const STAY: Partial<Chart> = {
  pronouns: "they",
  admitted: "2100-03-01T23:30:00",
  orders: [{ name: "Oxycodone", dose: "5 mg", route: "PO", frequency: "q4h", as_needed: true }],
  past_orders: [
    { name: "Lisinopril", dose: "10 mg", status: "stopped", end: "2100-03-02T09:00:00" },
    { name: "Metformin", status: "held" },
  ],
  home_medications: [{ name: "Aspirin", dose: "81 mg", frequency: "daily" }],
  procedures: [{ name: "Left thoracentesis", time: "2100-03-03T14:00:00" }],
  microbiology: [
    { specimen: "Blood", result: "No growth" },
    {
      specimen: "Urine",
      result: "Escherichia coli",
      susceptibilities: [
        { drug: "Ceftriaxone", result: "S" },
        { drug: "Ampicillin", result: "R" },
        { drug: "Meropenem", result: "S" },
      ],
    },
  ],
};

async function openWith(editor: Editor, fields: Partial<Chart>): Promise<void> {
  await editor.amend<{ chart: Chart; at: string }>("**/patients/chart", ({ chart }) => ({
    at: "2100-03-04T06:10:00",
    chart: { ...chart, ...fields },
  }));
  await editor.openPatient("Amara");
}

test("the banner and the chart show the stay", async ({ editor, page }) => {
  await openWith(editor, STAY);
  const banner = page.getByRole("region", { name: "Patient" });
  await expect(banner).toContainText(/Female · they\/them.*Admitted 1 Mar 2100 · Hospital day 4/);
  const rows = (name: string) =>
    editor.chart.locator(".section", { has: page.getByRole("heading", { name, exact: true }) }).locator("li");
  await expect(rows("Medications")).toHaveText(["Oxycodone 5 mg PO q4h as needed"]);
  await expect(rows("Held and stopped")).toHaveText([
    "Metformin Held",
    "Lisinopril 10 mg Stopped 2 Mar 2100, 09:00",
  ]);
  await expect(rows("Home medications")).toHaveText(["Aspirin 81 mg daily"]);
  await expect(rows("Procedures")).toHaveText(["Left thoracentesis 3 Mar 2100, 14:00"]);
  await expect(rows("Microbiology")).toHaveText([
    /Resistant: Ampicillin\s*Susceptible: Ceftriaxone, Meropenem$/,
    /No growth$/,
  ]);
});

test("an infant's age is not given in years", async ({ editor, page }) => {
  await openWith(editor, { age_in_words: "12 days" });
  await expect(page.locator(".banner p")).toHaveText(/^12 days · Female/);
});

test("evidence marks the rows of the stay's lists", async ({ editor }) => {
  const evidence: ChartRow[] = [
    { section: "microbiology", index: 1, text: "Escherichia coli" },
    { section: "procedures", index: 0, text: "Left thoracentesis" },
    { section: "past_orders", index: 0, text: "Lisinopril 10 mg" },
    { section: "home_medications", index: 0, text: "Aspirin 81 mg daily" },
  ];
  await editor.amend<Checked>("**/check", ({ findings }) => ({
    findings: findings.map((finding) => ({ ...finding, evidence })),
  }));
  await openWith(editor, STAY);
  await editor.type("9.9");
  await editor.findings.click();
  const marked = editor.chart.locator(".evidence");
  await expect(marked).toHaveText([/Urine/, /thoracentesis/, /Lisinopril/, /Aspirin/]);
  await expect(marked.first()).toBeInViewport();
});
