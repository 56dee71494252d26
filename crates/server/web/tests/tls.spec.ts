// The hospital with TLS on every connection, and its own certificate authority.

import { test as base, expect } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { Hospital } from "./hospital";
import { Loopback } from "./hospital/loopback";
import { RECORDS } from "./hospital/records";

function makeCertificates(folder: string): void {
  const make = (name: string, options = "") => {
    const command = `req -x509 -days 1 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256
      -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${options}`;
    execFileSync("openssl", command.trim().split(/\s+/), { cwd: folder, stdio: "pipe" });
  };
  make("authority");
  make(
    "host",
    `-CA authority.pem -CAkey authority.key -addext basicConstraints=CA:FALSE
     -addext subjectAltName=DNS:localhost,IP:127.0.0.1`,
  );
}

class SecureHospital extends Hospital {
  readonly folder = mkdtempSync(path.join(tmpdir(), "certificates-"));
  /** Both show a launch in a frame, and only the first is configured. */
  readonly portal = new Loopback();
  readonly otherPortal = new Loopback();

  override async startServer(): Promise<void> {
    await this.server.startConfigured(`
      log = "debug"
      tls = { certificate = "${this.folder}/host.pem", key = "${this.folder}/host.key" }
      oidc = { issuer = "${this.provider.origin}", client_id = "notes", groups = ["clinicians"] }
      ehr = [{ fhir_url = "${this.ehr.base}", client_id = "notes", frame_ancestors = ["${this.portal.origin}"] }]
    `);
  }
}

const test = base.extend<{ hospital: SecureHospital }>({
  hospital: async ({}, use) => {
    const hospital = new SecureHospital();
    const { folder, server, ehr, provider, portal, otherPortal } = hospital;
    makeCertificates(folder);
    const [cert, key] = ["host.pem", "host.key"].map((file) => readFileSync(path.join(folder, file)));
    const others = [ehr, provider, portal, otherPortal];
    await Promise.all([...others.map((it) => it.start({ cert, key })), ehr.add(...RECORDS)]);
    for (const site of [portal, otherPortal])
      site.server.on("request", (_, response: ServerResponse) => {
        const frame = `<iframe src="${hospital.launchUrl()}" width="1240" height="760"></iframe>`;
        response.setHeader("Content-Type", "text/html").end(frame);
      });
    server.authorities = path.join(folder, "authority.pem");
    await hospital.startServer();
    provider.register(`${server.url}callback`, { isThin: true });
    await use(hospital);
    await server.remove();
    for (const other of others) other.stop();
    rmSync(folder, { recursive: true });
    expect(server.log).not.toMatch(/Dr Ann|Visitor|Varga|telltale/);
  },
});

// Only the browser is excused: the server checks the certificates of the provider and the EHR.
test.use({ ignoreHTTPSErrors: true });

// As Playwright starts Chromium, it denies such a frame both storage and unpartitioned cookies.
test("a launch works inside a frame of another site", async ({ hospital, page }) => {
  expect(hospital.server.url).toMatch(/^https:\/\/127\.0\.0\.1:/);
  const begun = page.waitForResponse(`${hospital.server.url}launch?*`);
  await page.goto(hospital.portal.origin);
  const cookie = (await (await begun).headerValue("set-cookie")) ?? "";
  expect(cookie).toMatch(/^__Host-/);
  expect(cookie.split("; ")).toEqual(expect.arrayContaining(["SameSite=None", "Partitioned", "Secure"]));

  const frame = page.frameLocator("iframe");
  await expect(frame.getByRole("region", { name: "Patient" })).toContainText(/Inês Varga.*Penicillin/);
  await frame.getByRole("textbox", { name: "Note text" }).pressSequentially("telltale");
  await expect(frame.locator(".save-state")).toHaveText("Saved");
  expect(hospital.audited()).toContainEqual(expect.stringMatching(/^Dr Ann save_note .*ines/));
});

test("a site that is not configured cannot frame the editor", async ({ hospital, page }) => {
  const blocked = page.waitForEvent("requestfailed");
  await page.goto(hospital.otherPortal.origin);
  expect((await blocked).failure()?.errorText).toContain("BLOCKED_BY_RESPONSE");
  await expect(page.frameLocator("iframe").getByRole("region", { name: "Patient" })).toHaveCount(0);
});

test("with a thin ID token, the name and the groups come from userinfo", async ({ hospital, page }) => {
  const paths: string[] = [];
  hospital.provider.server.on("request", ({ url = "" }) => paths.push(url));
  await page.goto(hospital.server.url);
  const editor = await hospital.signIn(page, "Ann");
  await expect(page.getByRole("banner")).toContainText("Dr Ann");
  expect(paths).toContain("/me");
  await editor.openPatient("Amara");
  await editor.typeAndSave("telltale");

  await page.getByRole("button", { name: "Sign out" }).click();
  await hospital.signIn(page, "Visitor");
  await expect(page.getByRole("alert")).toContainText("any group that may sign in, under `groups`");
});

test("a provider whose certificate is not trusted signs nobody in", async ({ hospital, page }) => {
  hospital.server.authorities = undefined;
  await hospital.restartServer();
  await page.goto(`${hospital.server.url}sign-in`);
  await expect(page.getByRole("alert")).toContainText("a certificate that this computer does not trust");
});
