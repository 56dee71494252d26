// `oidc-provider`, with a bare form in which any name signs in.

import { generateKeyPairSync } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import Provider from "oidc-provider";
import { Loopback } from "./loopback";

const HOUR = 3600;

export class IdentityProvider extends Loopback {
  /**
   * Whoever is not called Visitor is a clinician, and Stranger is not let through. With thin ID tokens, as on
   * Okta's org server, only userinfo has the name and the groups, and those need a scope of their own.
   */
  register(callback: string, { isThin = false } = {}): void {
    const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
    const provider = new Provider(this.origin, {
      clients: [{ client_id: "notes", token_endpoint_auth_method: "none", redirect_uris: [callback] }],
      jwks: { keys: [key] },
      cookies: { keys: ["test"] },
      claims: isThin ? { profile: ["name"], groups: ["groups"] } : { profile: ["name", "groups"] },
      conformIdTokenClaims: isThin,
      features: { devInteractions: { enabled: false } },
      ttl: { AccessToken: HOUR, Grant: HOUR, IdToken: HOUR, Interaction: HOUR, Session: HOUR },
      findAccount: (_, id) => ({
        accountId: id,
        claims: () => ({ sub: id, name: `Dr ${id}`, groups: id === "Visitor" ? [] : ["clinicians"] }),
      }),
    });
    const serve = provider.callback();
    this.server.on("request", (request: IncomingMessage, response: ServerResponse) => {
      void (request.url?.startsWith("/interaction")
        ? interact(provider, request, response)
        : serve(request, response));
    });
  }
}

async function interact(provider: Provider, request: IncomingMessage, response: ServerResponse) {
  const accountId = new URL(request.url ?? "", provider.issuer).searchParams.get("name");
  if (!accountId) {
    response.setHeader("Content-Type", "text/html").end(`<form><input name="name" aria-label="Name"></form>`);
    return;
  }
  if (accountId === "Stranger") {
    const refusal = { error: "access_denied", error_description: "telltale is not assigned" };
    await provider.interactionFinished(request, response, refusal);
    return;
  }
  const grant = new provider.Grant({ accountId, clientId: "notes" });
  grant.addOIDCScope("openid profile groups");
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}
