// An EHR whose FHIR is Medplum's. What that library lacks is here: HTTP, `next` links, SMART, and faults.

import {
  getStatus,
  indexSearchParameterBundle,
  indexStructureDefinitionBundle,
  validateResource,
} from "@medplum/core";
import { readJson } from "@medplum/definitions";
import { FhirRouter, makeSimpleRequest, MemoryRepository, type HttpMethod } from "@medplum/fhir-router";
import type { Bundle, DocumentReference, Resource, SearchParameter } from "@medplum/fhirtypes";
import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { Loopback } from "./loopback";
import { Smart } from "./smart";

const PAGE = 5;

export interface Call {
  method: string;
  url: URL;
  headers: IncomingMessage["headers"];
  body: string;
}

export interface Answer {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
}

for (const file of ["profiles-types", "profiles-resources"]) {
  indexStructureDefinitionBundle(readJson(`fhir/r4/${file}.json`) as Bundle);
}
indexSearchParameterBundle(readJson("fhir/r4/search-parameters.json") as Bundle<SearchParameter>);

export class Ehr extends Loopback {
  readonly smart = new Smart();
  /** Every FHIR request so far. */
  readonly calls: Call[] = [];
  /** Stands between a FHIR request and its true answer. */
  fault = (_call: Call, answer: () => Promise<Answer>) => answer();
  readonly #router = new FhirRouter();
  readonly #repository = new MemoryRepository();

  constructor() {
    super();
    this.server.on("request", (request: IncomingMessage, response: ServerResponse) => {
      this.#serve(request, response).catch(() => response.destroy());
    });
  }

  get base(): string {
    return `${this.origin}/fhir`;
  }

  async add(...resources: Resource[]): Promise<void> {
    for (const resource of resources) await this.#repository.createResource(resource);
  }

  /** Those that were written back. */
  async documents(): Promise<DocumentReference[]> {
    const all = await this.#repository.searchResources<DocumentReference>({
      resourceType: "DocumentReference",
      count: 10_000,
    });
    return all.filter((document) => document.identifier);
  }

  async #serve(request: IncomingMessage, response: ServerResponse) {
    const url = new URL(request.url ?? "", this.origin);
    const call = { method: request.method ?? "", url, headers: request.headers, body: await text(request) };
    const { status, headers, body } = this.smart.answer(call) ?? (await this.#guarded(call));
    response.writeHead(status, { "Content-Type": "application/json", ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  }

  async #guarded(call: Call): Promise<Answer> {
    this.calls.push(call);
    return this.smart.accepts(call) ? this.fault(call, () => this.#fhir(call)) : { status: 401 };
  }

  async #fhir({ method, url, headers, body }: Call): Promise<Answer> {
    const resource = body ? (JSON.parse(body) as Resource) : undefined;
    if (resource) validateResource(resource);
    const own = new URL(url);
    if (url.search) own.searchParams.set("_count", String(PAGE));
    const request = makeSimpleRequest(method as HttpMethod, own.href.slice(this.base.length), resource);
    const [outcome, result] = await this.#router.handleRequest({ ...request, headers }, this.#repository);
    if (result?.resourceType === "Bundle" && result.entry?.length === PAGE) {
      own.searchParams.set("_offset", String(Number(own.searchParams.get("_offset")) + PAGE));
      result.link = [{ relation: "next", url: own.href }];
    }
    return { status: getStatus(outcome), body: result ?? outcome };
  }
}

export const textOf = (document: DocumentReference): string =>
  Buffer.from(document.content[0]?.attachment.data ?? "", "base64").toString();
