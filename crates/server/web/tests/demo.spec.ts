import { expect, test } from "./fixtures";

test.use({ program: "demo" });

test("the real model completes a demo patient's age from the chart", async ({ editor, page }) => {
  await page.getByRole("option").first().click();
  await expect(editor.text).toBeFocused();
  const banner = await page.getByRole("region", { name: "Patient" }).innerText();
  const age = /(\d+) years/.exec(banner)?.[1] ?? "no age in the banner";
  await editor.type("The patient is a ");
  await expect(editor.suggestion).toHaveText(new RegExp(`^${age}\\b`));
  await editor.press("Tab");
  await expect(editor.saveState).toHaveText("Saved");
  await page.reload();
  await expect(editor.text).toContainText(`The patient is a ${age}`);
});
