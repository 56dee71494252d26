// A SMART authorization server that asks nobody anything, and checks all that a client must get right.

import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import type { Answer, Call } from "./ehr";

const KEYS = generateKeyPairSync("rsa", { modulusLength: 2048 });

export class Smart {
  signingKey = KEYS.privateKey;
  /** In place of an ID token's own. */
  claims = {};
  lifetimeSeconds = 3600;
  /** The access and refresh tokens that are good. */
  readonly tokens = new Set<string>();
  readonly #launches = new Map<string, { user: string; patient: string }>();
  readonly #codes = new Map<string, URLSearchParams>();

  /** The opaque `launch` for a user at a patient's record. */
  launch(user: string, patient: string): string {
    const launch = randomUUID();
    this.#launches.set(launch, { user, patient });
    return launch;
  }

  accepts({ headers }: Call): boolean {
    return this.tokens.has(headers.authorization?.replace("Bearer ", "") ?? "");
  }

  /** Nothing, if the call is not for it. */
  answer({ url: { origin, pathname, searchParams: query }, body }: Call): Answer | undefined {
    switch (pathname) {
      case "/fhir/.well-known/smart-configuration":
        return ok({
          issuer: origin,
          jwks_uri: `${origin}/keys`,
          authorization_endpoint: `${origin}/authorize`,
          token_endpoint: `${origin}/token`,
        });
      case "/keys":
        return ok({ keys: [KEYS.publicKey.export({ format: "jwk" })] });
      case "/authorize":
        return query.get("aud") === `${origin}/fhir` ? this.#authorize(query) : { status: 400 };
      case "/token":
        return (
          this.#redeem(new URLSearchParams(body), origin) ?? { status: 400, body: { error: "invalid_grant" } }
        );
    }
    return undefined;
  }

  #authorize(query: URLSearchParams): Answer {
    if (!query.get("scope")?.split(" ").includes("launch") || query.get("code_challenge_method") !== "S256")
      return { status: 400 };
    const code = randomUUID();
    this.#codes.set(code, query);
    const answer = new URLSearchParams({ code, state: query.get("state") ?? "" });
    return { status: 302, headers: { Location: `${query.get("redirect_uri") ?? ""}?${answer.toString()}` } };
  }

  #redeem(form: URLSearchParams, issuer: string): Answer | undefined {
    if (form.has("refresh_token"))
      return this.tokens.delete(form.get("refresh_token") ?? "") ? ok(this.#issue()) : undefined;
    const asked = this.#codes.get(form.get("code") ?? "");
    this.#codes.delete(form.get("code") ?? "");
    const launch = this.#launches.get(asked?.get("launch") ?? "");
    const challenge = createHash("sha256")
      .update(form.get("code_verifier") ?? "")
      .digest("base64url");
    if (
      !launch ||
      asked?.get("code_challenge") !== challenge ||
      asked.get("redirect_uri") !== form.get("redirect_uri")
    )
      return undefined;
    const { user, patient } = launch;
    const now = Math.floor(Date.now() / 1000);
    const claims = {
      iss: issuer,
      aud: "notes",
      sub: user,
      name: `Dr ${user}`,
      fhirUser: `Practitioner/${user}`,
      iat: now,
      exp: now + 600,
    };
    return ok({
      ...this.#issue(),
      patient,
      encounter: "stay",
      id_token: this.#signed({ ...claims, ...this.claims }),
    });
  }

  #issue() {
    const [access_token, refresh_token] = [randomUUID(), randomUUID()];
    this.tokens.add(access_token).add(refresh_token);
    return { access_token, refresh_token, token_type: "Bearer", expires_in: this.lifetimeSeconds };
  }

  #signed(claims: object): string {
    const signed = [{ alg: "RS256" }, claims]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    return `${signed}.${sign("sha256", Buffer.from(signed), this.signingKey).toString("base64url")}`;
  }
}

const ok = (body: unknown): Answer => ({ status: 200, body });
