// Invented patients, as an EHR holds them.

import type {
  AllergyIntolerance,
  Attachment,
  Condition,
  Medication,
  Observation,
  Resource,
} from "@medplum/fhirtypes";
import { MARKUP } from "../fixtures";

const subject = { reference: "Patient/ines" };
const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();
const encoded = (text: string) => Buffer.from(text).toString("base64");

export function note(attachment: Attachment, days = 1): Resource {
  const fields = { subject, date: daysAgo(days), type: { text: "Progress" }, content: [{ attachment }] };
  return { resourceType: "DocumentReference", status: "current", ...fields };
}

function potassium(value: number, days: number, patient = subject): Observation {
  return {
    resourceType: "Observation",
    status: "final",
    subject: patient,
    category: [{ coding: [{ code: "laboratory" }] }],
    code: { text: "Potassium" },
    effectiveDateTime: daysAgo(days),
    valueQuantity: { value, unit: "mmol/L" },
  };
}

/** Eleven potassium values, which take three pages. */
export const RECORDS: Resource[] = [
  {
    resourceType: "Patient",
    id: "ines",
    name: [{ text: "Inês Varga" }],
    gender: "female",
    birthDate: "1950-03-04",
  },
  { resourceType: "Patient", id: "omar", name: [{ text: MARKUP }], gender: "male" },
  {
    resourceType: "AllergyIntolerance",
    patient: subject,
    code: { text: "Penicillin" },
  } satisfies AllergyIntolerance,
  { resourceType: "Condition", subject, code: { text: "Heart failure" } } satisfies Condition,
  { resourceType: "Medication", id: "loop", code: { text: "Furosemide" } } satisfies Medication,
  {
    resourceType: "MedicationRequest",
    status: "active",
    intent: "order",
    subject,
    authoredOn: daysAgo(3),
    medicationReference: { reference: "Medication/loop" },
  },
  ...Array.from({ length: 11 }, (_, index) => potassium((31 + index) / 10, 11 - index)),
  potassium(7.7, 1, { reference: "Patient/omar" }),
  { resourceType: "Binary", id: "text", contentType: "text/html", data: encoded("<p>From a Binary.</p>") },
  note({ contentType: "text/plain", data: encoded("Inline text.") }, 2),
  note({ contentType: "text/html", url: "Binary/text" }),
];
