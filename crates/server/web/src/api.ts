// The server's interface. `npm run types` generates its types from ../../openapi.json.

import type { components, paths } from "../wire";
import { isShared } from "./greeting";
import { recordAnswer, token } from "./token";

type Wire = components["schemas"];

/** `T`, with fields that the description lets a request leave out, and that a reply to the editor has. */
type With<T, K extends keyof T> = T & { [P in K]-?: NonNullable<T[P]> };

export type Session = Wire["SessionBody"];
export type Patient = Wire["PatientBody"];
export type Order = Wire["OrderBody"];
export type PastOrder = Wire["PastOrderBody"];
export type Culture = Wire["CultureBody"];
export type Measurement = Wire["MeasurementBody"];
export type EarlierNote = Wire["NoteBody"];
export type Chart = With<
  Wire["ChartBody"],
  "medications" | "allergies" | "problems" | "labs" | "vitals" | "microbiology" | "notes"
>;
/** Which of a patient's charts. Left out, each is the server's default. */
export type View = Pick<Wire["ChartRequest"], "at" | "latest" | "window">;
export type ChartReply = Omit<With<Wire["ChartReply"], "overview">, "chart"> & { chart: Chart };
export type Change = Wire["ChangeBody"];
export type VitalRange = Wire["RangeBody"];
export type Panel = Wire["PanelBody"];
export type Cut = Wire["Cut"];
export type CodePoints = Wire["Claim"];
export type ChartRow = Wire["RowBody"];
export type Finding = Wire["FindingBody"];
export type Omission = Wire["OmissionBody"];
export type Checked = Wire["Findings"];
export type WordSurprise = Wire["WordBody"];
export type Piece = Wire["PieceBody"];
export type Extent = NonNullable<Wire["DraftRequest"]["extent"]>;
export type Stop = NonNullable<Wire["Drafted"]["stopped"]>;
export type Phrase = Wire["Phrase"];
export type Mark = With<Wire["Mark"], "label">;
export type SavedContent = Omit<Wire["DraftBody"], "marks"> & { marks: Mark[] };
export type SavedSummary = Wire["FoundDraft"];
export type Gap = Wire["GapBody"];
export type Filing = Wire["Filing"];
export type Redelivery = Wire["Redelivery"];

/** Between attempts at a server that is away. */
export const RETRY_MS = 2000;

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
  session: () => call("get", "/v1/session"),
  signOut: () => call("delete", "/v1/session"),

  searchPatients: (text: string) => call("post", "/v1/patients/search", { body: { text } }),
  chart: (patient: string, view: View) =>
    call("post", "/v1/patients/chart", {
      body: { patient, ...view, overview: true },
      signal: AbortSignal.timeout(120_000),
    }) as Promise<ChartReply>,
  chartVersion: (patient: string, view: View) =>
    call("post", "/v1/patients/version", { body: { patient, ...view } }),
  noteTypes: () => call("get", "/v1/note-types"),

  openNote: (patient: string, view: View, note_type: string) =>
    call("post", "/v1/notes", { body: { patient, ...view, note_type, warm: true } }),
  complete: (id: string, before: string, after: string) =>
    call("post", "/v1/notes/{id}/complete", { id, body: { before, after } }),
  check: (id: string, text: string, signal: AbortSignal, fresh?: true) =>
    call("post", "/v1/notes/{id}/check", { id, body: { text, fresh }, signal }),
  checkByRules: (id: string, text: string, signal: AbortSignal) =>
    call("post", "/v1/notes/{id}/check", { id, body: { text, rules_only: true }, signal }),
  surprise: (id: string, text: string, signal: AbortSignal) =>
    call("post", "/v1/notes/{id}/surprise", { id, body: { text }, signal }),
  expand: (id: string, template: string) => call("post", "/v1/notes/{id}/expand", { id, body: { template } }),
  update: (id: string, text: string, signal: AbortSignal) =>
    call("post", "/v1/notes/{id}/update", { id, body: { text }, signal }),
  streamDraft,
  closeNote: (id: string) => call("delete", "/v1/notes/{id}", { id }),

  savedNotes: (patient?: string) => call("post", "/v1/drafts/search", { body: { patient } }),
  savedNote: (id: string) => call("get", "/v1/drafts/{id}", { id }) as Promise<SavedContent>,
  saveNote: (id: string, body: SavedContent) =>
    call("put", "/v1/drafts/{id}", { id, body, signal: AbortSignal.timeout(10_000) }),
  deleteNote: (id: string, revision: number) =>
    call("post", "/v1/drafts/{id}/delete", { id, body: { revision } }),
  filing: (note_type: string) => call("post", "/v1/filing", { body: { note_type } }),
  signNote: (id: string, body: Wire["Signing"]) => call("post", "/v1/drafts/{id}/sign", { id, body }),
  deliverNote: (id: string, body: Redelivery) => call("post", "/v1/drafts/{id}/deliver", { id, body }),
  recordExport: (id: string) => call("post", "/v1/drafts/{id}/export", { id }),

  phrases: () => call("get", "/v1/phrases"),
  savePhrase: (id: string, template: string) => call("put", "/v1/phrases/{id}", { id, body: { template } }),
  deletePhrase: (id: string) => call("delete", "/v1/phrases/{id}", { id }),
};

type Method = "get" | "post" | "put" | "delete";

interface Json<T> {
  content: { "application/json": T };
}

type Reply<Operation> = Operation extends { responses: { 200: Json<infer T> } } ? T : undefined;

interface Options<Operation> {
  /** Takes the place of `{id}` in the path. */
  id?: string;
  body?: Operation extends { requestBody: Json<infer T> } ? T : never;
  signal?: AbortSignal;
}

async function streamDraft(
  id: string,
  before: string,
  extent: Extent,
  signal: AbortSignal,
  onPiece: (piece: Piece) => void,
): Promise<Stop> {
  const { body } = await send("post", "/v1/notes/{id}/draft", {
    id,
    body: { before, extent, stream: true },
    signal,
  });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const chunk = (await reader?.read().catch(noAnswer))?.value ?? noAnswer();
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      const event = JSON.parse(line) as Wire["DraftLine"];
      if ("stopped" in event) return event.stopped;
      if ("error" in event) throw new ApiError(500, event.error);
      onPiece(event.piece);
    }
  }
}

async function call<M extends Method, P extends keyof paths>(
  method: M,
  path: P,
  options: Options<paths[P][M]> = {},
): Promise<Reply<paths[P][M]>> {
  const response = await send(method, path, options);
  return (response.status === 204 ? undefined : await response.json().catch(noAnswer)) as Reply<paths[P][M]>;
}

async function send<M extends Method, P extends keyof paths>(
  method: M,
  path: P,
  { id = "", body, signal = AbortSignal.timeout(60_000) }: Options<paths[P][M]>,
): Promise<Response> {
  const used = token();
  const response = await fetch(path.replace("{id}", encodeURIComponent(id)), {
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
  throw new ApiError(response.status, ((await response.json().catch(noAnswer)) as Wire["Problem"]).error);
}

function noAnswer(): never {
  throw new ApiError(0, "The server is not answering.");
}

/** Half of a pasted emoji is not valid JSON text to the server, and would block every save. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}
