// Makes docs/editor.png from the real demo. The grey text is the model's own.

import path from "node:path";
import { expect, test } from "./fixtures";
import { REPOSITORY } from "./server";

const NOTE = `SUBJECTIVE: No acute events overnight. Slept flat and walked in the hall. Denies chest pain or dizziness.

OBJECTIVE:
Vitals: T 36.7, HR 76, BP 118/70, RR 16, SpO2 96% on room air. Weight 74.2 kg.
General: Alert and oriented x3, in no acute distress.
Lungs: Clear to auscultation bilaterally.
Extremities: Warm, trace ankle edema.
Labs: Sodium 138, potassium 4.1, BUN 37, creatinine 1.5.

ASSESSMENT AND PLAN:`;

test.use({ program: "demo", viewport: { width: 1360, height: 820 }, deviceScaleFactor: 1.5 });

test("the picture in the docs", async ({ editor, page }) => {
  await editor.openPatient("Dorothy");
  await editor.chart.getByRole("treeitem", { name: /^Home/ }).click();
  await editor.text.focus();
  await page.keyboard.insertText(NOTE);
  await editor.typeAndSave(" 78-y");
  await expect(editor.suggestion).toBeVisible();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: path.join(REPOSITORY, "docs/editor.png"), animations: "disabled" });
});
