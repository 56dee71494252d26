// The server's interface, as described at /openapi.json.

import { isShared } from "./greeting";
import { recordAnswer, token } from "./token";

export interface Session {
  user: string;
  name: string;
  /** After a launch, the only patient that can be opened. */
  patient: string | null;
  /** Null for the single user. */
  idle_seconds: number | null;
}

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
  as_needed?: boolean;
  /** The directions as written. */
  sig?: string;
}

export interface PastOrder extends Order {
  status: "held" | "stopped";
  end?: string;
}

export interface Culture {
  specimen: string;
  result: string;
  time?: string;
  susceptibilities?: { drug: string; result: "S" | "I" | "R" }[];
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
  author?: string;
  addendum?: boolean;
}

export interface Chart {
  /** As in "4 months" or "46 years". */
  age_in_words?: string;
  pronouns?: "she" | "he" | "they";
  /** The start of this stay. */
  admitted?: string;
  medications: string[];
  orders?: Order[];
  past_orders?: PastOrder[];
  home_medications?: Order[];
  procedures?: { name: string; time?: string }[];
  allergies: string[];
  problems: string[];
  labs: Measurement[];
  vitals: Measurement[];
  microbiology: Culture[];
  notes: EarlierNote[];
}

/** Which of a patient's charts. Left out, each is the server's default. */
export interface View {
  at?: string;
  /** Without `at`: the end of a de-identified record, and not its last stay. */
  latest?: true;
  window?: "all";
}

export interface ChartReply {
  patient: Patient;
  at: string;
  chart: Chart;
  warnings: string[];
  overview: Overview;
}

export interface Overview {
  since: string;
  /** The type of the note written then. */
  since_note: string | null;
  changes: Change[];
  vital_ranges: VitalRange[];
  /** For each active order. */
  medication_groups: MedicationGroup[];
  labs: Panel[];
  vitals: Panel[];
  cuts: Cut[];
  results_from: string | null;
  stays: { admitted: string; discharged: string | null; at: string }[];
  present: string;
}

export interface Change {
  kind: "critical" | "culture" | "rose" | "fell" | "started" | "changed" | "held" | "stopped" | "brief";
  text: string;
  /** The present row, and then the one that it follows. For a stopped order, then one of its drug that goes on. */
  evidence: ChartRow[];
}

export interface VitalRange {
  name: string;
  range: string;
  latest: string;
  unit: string | null;
  critical: boolean;
}

export type MedicationGroup = "scheduled" | "infusion" | "once" | "as_needed" | "unstated";

export interface Panel {
  title: string;
  /** `rows` are places in the chart's list, oldest first. */
  tests: { label: string; names: string[]; rows: number[] }[];
}

export interface Cut {
  section: "notes" | "labs" | "vitals" | "microbiology";
  shown: number;
  /** Null where the EHR was not asked for the rest. */
  total: number | null;
}

export interface CodePoints {
  start: number;
  end: number;
}

export interface ChartRow {
  section:
    | "patient"
    | "medications"
    | "past_orders"
    | "home_medications"
    | "procedures"
    | "microbiology"
    | "allergies"
    | "problems"
    | "labs"
    | "vitals"
    | "notes";
  index: number;
  text: string;
}

export interface Finding extends CodePoints {
  kind: string;
  message: string;
  /** The whole statement that the finding is part of. */
  claim: CodePoints;
  suggestions: string[];
  /** The suggestions are guesses. */
  needs_choice: boolean;
  evidence: ChartRow[];
}

export interface Omission {
  kind: string;
  message: string;
  /** The fact as a sentence for the note. */
  text: string;
  evidence: ChartRow[];
}

export interface Checked {
  findings: Finding[];
  omissions: Omission[];
}

export interface WordSurprise extends CodePoints {
  nats: number;
  predictions: { text: string; probability: number }[];
}

export interface Piece {
  text: string;
  origin: "structure" | "chart" | "carried" | "blank";
  source?: ChartRow;
}

export type Extent = "note" | "section";
export type Stop = "end_of_note" | "end_of_section" | "nothing_to_add" | "cancelled";

export interface Phrase {
  name: string;
  template: string;
  built_in: boolean;
}

export interface Mark extends CodePoints {
  kind: "drafted" | "chart" | "carried" | "dismissed";
  /** The source, or the kind and message of what was dismissed. */
  label: string;
}

export interface DraftContent {
  patient: string;
  note_type: string;
  text: string;
  revision: number;
  marks: Mark[];
  /** For an addendum, the id of its note. */
  amends: string | null;
  author?: string;
  signed_at?: string | null;
}

export interface DraftSummary {
  id: string;
  patient: Patient;
  note_type: string;
  excerpt: string;
  saved_at: string;
  signed: boolean;
  author: string;
  amends: string | null;
  delivery: { state: "waiting" | "delivered" | "refused"; problem: string | null } | null;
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
  session: () => call<Session>("GET", "/v1/session"),
  signOut: () => call<undefined>("DELETE", "/v1/session"),

  searchPatients: (text: string) =>
    call<{ patients: Patient[]; more: boolean }>("POST", "/v1/patients/search", { text }),
  chart: (patient: string, view: View) =>
    call<ChartReply>(
      "POST",
      "/v1/patients/chart",
      { patient, ...view, overview: true },
      AbortSignal.timeout(120_000),
    ),
  noteTypes: () => call<{ note_types: string[] }>("GET", "/v1/note-types"),

  openNote: (patient: string, { at, window }: View, note_type: string) =>
    call<{ id: string }>("POST", "/v1/notes", { patient, at, window, note_type, warm: true }),
  complete: (id: string, before: string, after: string) =>
    call<{ text: string }>("POST", `/v1/notes/${id}/complete`, { before, after }),
  check: (id: string, text: string, signal: AbortSignal) =>
    call<Checked>("POST", `/v1/notes/${id}/check`, { text }, signal),
  surprise: (id: string, text: string, signal: AbortSignal) =>
    call<{ words: WordSurprise[] }>("POST", `/v1/notes/${id}/surprise`, { text }, signal),
  expand: (id: string, template: string) =>
    call<{ pieces: Piece[] }>("POST", `/v1/notes/${id}/expand`, { template }),
  streamDraft,
  closeNote: (id: string) => call<undefined>("DELETE", `/v1/notes/${id}`),

  drafts: (patient?: string) => call<{ drafts: DraftSummary[] }>("POST", "/v1/drafts/search", { patient }),
  draft: (id: string) => call<DraftContent>("GET", `/v1/drafts/${encodeURIComponent(id)}`),
  saveDraft: (id: string, content: DraftContent) =>
    call<{ revision: number }>("PUT", `/v1/drafts/${id}`, content, AbortSignal.timeout(10_000)),
  deleteDraft: (id: string, revision: number) =>
    call<undefined>("POST", `/v1/drafts/${id}/delete`, { revision }),
  signDraft: (id: string, revision: number, allow_blanks: boolean) =>
    call<{ signed_at: string }>("POST", `/v1/drafts/${id}/sign`, { revision, allow_blanks }),
  deliverDraft: (id: string) => call<undefined>("POST", `/v1/drafts/${id}/deliver`),
  recordExport: (id: string) => call<undefined>("POST", `/v1/drafts/${id}/export`),

  phrases: () => call<{ phrases: Phrase[] }>("GET", "/v1/phrases"),
  savePhrase: (name: string, template: string) => call<undefined>("PUT", `/v1/phrases/${name}`, { template }),
  deletePhrase: (name: string) => call<undefined>("DELETE", `/v1/phrases/${name}`),
};

async function streamDraft(
  id: string,
  before: string,
  extent: Extent,
  signal: AbortSignal,
  onPiece: (piece: Piece) => void,
): Promise<Stop> {
  const { body } = await send("POST", `/v1/notes/${id}/draft`, { before, extent, stream: true }, signal);
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const chunk = (await reader?.read().catch(noAnswer))?.value ?? noAnswer();
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      const event = JSON.parse(line) as { piece: Piece } | { stopped: Stop } | { error: string };
      if ("stopped" in event) return event.stopped;
      if ("error" in event) throw new ApiError(500, event.error);
      onPiece(event.piece);
    }
  }
}

async function call<T>(
  method: string,
  path: string,
  body?: object,
  signal = AbortSignal.timeout(60_000),
): Promise<T> {
  const response = await send(method, path, body, signal);
  return (response.status === 204 ? undefined : await response.json().catch(noAnswer)) as T;
}

async function send(
  method: string,
  path: string,
  body: object | undefined,
  signal: AbortSignal,
): Promise<Response> {
  const used = token();
  const response = await fetch(path, {
    method,
    headers: { Authorization: `Bearer ${used}`, "Content-Type": "application/json" },
    body: body ? JSON.stringify(body, wellFormed) : null,
    signal,
  }).catch(noAnswer);
  recordAnswer(used, response.status !== 401);
  if (response.status === 401) {
    const cause = isShared
      ? "You are signed out."
      : "The server has a new access token: open the address that it printed.";
    throw new ApiError(401, cause);
  }
  if (response.ok) return response;
  throw new ApiError(response.status, ((await response.json().catch(noAnswer)) as { error: string }).error);
}

function noAnswer(): never {
  throw new ApiError(0, "The server is not answering.");
}

/** Half of a pasted emoji is not valid JSON text to the server, and would block every save. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}
