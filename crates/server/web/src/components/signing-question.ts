import type { Patient } from "../api";
import { identifierOf } from "../format";

/** Two patients may have one name, so the question gives the identifier too, unless that is all the name holds. */
export function signingQuestion(noteType: string, name: string, patient: Patient | undefined): string {
  const note = /\b(notes?|addendum)\b/i.test(noteType) ? noteType : `${noteType} note`;
  const identifier = patient && (patient.name ?? patient.record_number) ? `, ${identifierOf(patient)}` : "";
  return `Sign this ${note} on ${name}${identifier}?`;
}
