import { expect, test, vi } from "vitest";
import type { Patient } from "../../src/api";
import { signingQuestion } from "../../src/components/signing-question";

vi.hoisted(() => vi.stubGlobal("navigator", { userAgent: "" }));

test.each([
  ["Progress note", "Al Roe", "12-3", "Sign this Progress note on Al Roe, MRN 12-3?"],
  ["Progress", "Al Roe", null, "Sign this Progress note on Al Roe, ID 7?"],
  ["Progress Notes", null, null, "Sign this Progress Notes on Patient 7?"],
])("%s on %s with the number %s", (noteType, name, number, expected) => {
  const patient = { id: "7", name, record_number: number } as Patient;
  expect(signingQuestion(noteType, name ?? "Patient 7", patient)).toBe(expected);
});
