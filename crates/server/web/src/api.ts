// The server's interface, as described at /openapi.json.

import { recordAnswer, token } from "./token";

export interface Patient {
  id: string;
  name: string | null;
  sex: "F" | "M" | null;
  born: string | null;
  died: string | null;
  record_number: string | null;
}

export interface Order {
  name: string;
  dose?: string;
  route?: string;
  frequency?: string;
}

export interface Measurement {
  name: string;
  value: string;
  unit: string | null;
  abnormal: boolean;
  time?: string;
}

export interface EarlierNote {
  type: string;
  text: string;
  time?: string;
}

export interface Chart {
  age: number | null;
  medications: string[];
  orders?: Order[];
  allergies: string[];
  problems: string[];
  labs: Measurement[];
  vitals: Measurement[];
  microbiology: { specimen: string; result: string; time?: string }[];
  notes: EarlierNote[];
}

export interface DraftContent {
  patient: string;
  note_type: string;
  text: string;
  revision: number;
}

export interface DraftSummary {
  id: string;
  patient: Patient;
  note_type: string;
  excerpt: string;
  saved_at: string;
}

/** A refusal, or with status 0 no answer at all. */
export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const hasStatus = (error: unknown, status: number): boolean =>
  error instanceof ApiError && error.status === status;

export const messageOf = (error: unknown): string =>
  error instanceof ApiError ? error.message : "Something went wrong.";

export const api = {
  searchPatients: (text: string) =>
    call<{ patients: Patient[]; more: boolean }>("POST", "/v1/patients/search", { text }),
  chart: (patient: string) =>
    call<{ patient: Patient; at: string; chart: Chart }>("POST", "/v1/patients/chart", { patient }),
  noteTypes: () => call<{ note_types: string[] }>("GET", "/v1/note-types"),

  openNote: (patient: string, note_type: string) =>
    call<{ id: string }>("POST", "/v1/notes", { patient, note_type }),
  complete: (id: string, before: string, after: string) =>
    call<{ text: string }>("POST", `/v1/notes/${id}/complete`, { before, after }),
  closeNote: (id: string) => call<undefined>("DELETE", `/v1/notes/${id}`),

  drafts: (patient?: string) => call<{ drafts: DraftSummary[] }>("POST", "/v1/drafts/search", { patient }),
  draft: (id: string) => call<DraftContent>("GET", `/v1/drafts/${encodeURIComponent(id)}`),
  saveDraft: (id: string, content: DraftContent) =>
    call<{ revision: number }>("PUT", `/v1/drafts/${id}`, content, 10),
  deleteDraft: (id: string, revision: number) =>
    call<undefined>("POST", `/v1/drafts/${id}/delete`, { revision }),
};

async function call<T>(method: string, path: string, body?: object, seconds = 60): Promise<T> {
  const used = token();
  let response: Response;
  let answer: unknown;
  try {
    response = await fetch(path, {
      method,
      headers: { Authorization: `Bearer ${used}`, "Content-Type": "application/json" },
      body: body ? JSON.stringify(body, wellFormed) : null,
      signal: AbortSignal.timeout(seconds * 1000),
    });
    answer = response.status === 204 ? undefined : await response.json();
  } catch {
    throw new ApiError(0, "The server is not answering.");
  }
  recordAnswer(used, response.status !== 401);
  if (response.status === 401) {
    throw new ApiError(401, "The server has a new access token: open the address that it printed.");
  }
  if (!response.ok) throw new ApiError(response.status, (answer as { error: string }).error);
  return answer as T;
}

/** Half of a pasted emoji is not valid JSON text to the server, and would block every save. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}
