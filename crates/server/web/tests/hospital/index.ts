// A shared server between an identity provider and an EHR, all on loopback.

import { test as base, expect, request, type Page } from "@playwright/test";
import { Editor } from "../fixtures";
import { Server } from "../server";
import { Ehr } from "./ehr";
import { IdentityProvider } from "./identity-provider";
import { RECORDS } from "./records";

export { expect };

/** Calls the interface in one session. It throws if the server does not answer. */
export type Call = <T = unknown>(request: string, body?: object) => Promise<{ status: number; body: T }>;

export class Hospital {
  readonly server = new Server();
  readonly ehr = new Ehr();
  readonly provider = new IdentityProvider();

  async startServer(): Promise<void> {
    await this.server.startConfigured(`
      log = "debug"
      limits.requests_per_second = 10000
      oidc = { issuer = "${this.provider.origin}", client_id = "notes", groups = ["clinicians"] }
      ehr = [{ fhir_url = "${this.ehr.base}", client_id = "notes", timeout_seconds = 2 }]
    `);
  }

  async restartServer(): Promise<void> {
    await this.server.kill();
    await this.startServer();
  }

  launchUrl(user = "Ann", patient = "ines", iss = this.ehr.base): string {
    return `${this.server.url}launch?${new URLSearchParams({ iss, launch: this.ehr.smart.launch(user, patient) }).toString()}`;
  }

  /** Follows a launch as a browser would. */
  async launch(user?: string, patient?: string): Promise<Call> {
    const browser = await request.newContext();
    const page = await (await browser.get(this.launchUrl(user, patient))).text();
    const token = /"token":"(\w+)"/.exec(page)?.[1];
    if (!token) throw new Error(/"refusal":"(.*?)"/.exec(page)?.[1]);
    return this.caller(token);
  }

  caller(token: string): Call {
    return async (request, body) => {
      const [method, path = ""] = request.split(" ");
      const headers = { Authorization: `Bearer ${token}` };
      const response = await fetch(new URL(path, this.server.url), {
        method,
        headers,
        body: JSON.stringify(body),
      });
      return { status: response.status, body: JSON.parse((await response.text()) || "null") as never };
    };
  }

  /** From the page that offers it. */
  async signIn(page: Page, name: string): Promise<Editor> {
    await page.getByRole("link", { name: "Sign in" }).click();
    await page.getByLabel("Name", { exact: true }).fill(name);
    await page.keyboard.press("Enter");
    await page.waitForURL(({ origin, pathname }) => origin + pathname === this.server.url);
    return new Editor(page);
  }

  /** Each event as its user's name, its action and its patient. It throws if the log is not intact. */
  audited(): string[] {
    const lines = this.server.run("audit", "report", "--json").trim().split("\n");
    const events = lines.map((line) => JSON.parse(line) as Record<string, string>);
    return events.map((event) => [event.user_name, event.action, event.patient].join(" ").trim());
  }
}

/** Also fails a test after which the server's log names a patient or holds a token. */
export const test = base.extend<{ hospital: Hospital }>({
  hospital: async ({}, use) => {
    const hospital = new Hospital();
    const { server, ehr, provider } = hospital;
    await Promise.all([ehr.start(), provider.start(), ehr.add(...RECORDS)]);
    await hospital.startServer();
    await use(hospital);
    await server.remove();
    ehr.stop();
    provider.stop();
    const secrets = ["ines", "Varga", "Okafor", "Penicillin", "telltale", ...ehr.smart.tokens];
    expect(secrets.filter((secret) => server.log.includes(secret))).toEqual([]);
  },
});
