// Signing in at the service's identity provider: OAuth's code flow with PKCE, and refreshing its token.
//
// A credential is `{origin: "provider", token, grant}`, whose `grant` has what refreshes and revokes the token.

import { toBase64 } from "../client/files.js";
import { ask, issued } from "../client/oauth.js";
import { getJson, root } from "./connect.js";
import { Problem } from "./problem.js";

const KEY = `cockpit sign-in ${root}`;

/** The provider's host, if the service has one. */
export const provider = document.documentElement.dataset.provider;

const send = (url, init) => fetch(url, { ...init, credentials: "omit" });
const urlSafe = (bytes) => toBase64(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
const random = () => urlSafe(crypto.getRandomValues(new Uint8Array(32)));
const refusal = (detail) => new Problem({ title: "Not signed in", detail });

/** Leaves the page, to come back to the same address. */
export async function goToProvider() {
  if (!isSecureContext) throw refusal("Signing in with the identity provider needs an https:// address.");
  const { request, endpoints } = await getJson("/cockpit/provider");
  const [state, verifier] = [random(), random()];
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(verifier));
  const challenge = { code_challenge: urlSafe(new Uint8Array(digest)), code_challenge_method: "S256" };
  const url = new URL(endpoints.authorization_endpoint);
  for (const pair of Object.entries({ ...request, ...challenge, response_type: "code", state })) {
    url.searchParams.set(...pair);
  }
  sessionStorage.setItem(KEY, JSON.stringify({ request, endpoints, state, verifier, address: location.hash }));
  location.assign(url);
}

/**
 * If the provider has just sent the browser back: puts the page's own address in place of that one, and gives
 * a function that trades the answer for a credential.
 */
export function takeAnswer({ owner }) {
  const answer = Object.fromEntries(new URLSearchParams(location.search));
  if (!provider || !answer.state) return undefined;
  const pending = JSON.parse(sessionStorage.getItem(KEY));
  sessionStorage.removeItem(KEY);
  history.replaceState({ owner }, "", location.pathname + (pending?.address ?? "#/"));
  return () => redeem(answer, pending);
}

async function redeem(answer, pending) {
  if (answer.state !== pending?.state) throw refusal("This sign-in was not begun in this tab. Try again.");
  const { request, endpoints, verifier } = pending;
  const named = "iss" in answer || endpoints.authorization_response_iss_parameter_supported;
  if (named && answer.iss !== endpoints.issuer) throw refusal("The answer came from another provider.");
  if (!answer.code) throw refusal(`The provider refused: ${answer.error_description ?? answer.error}`);
  const { client_id, resource, redirect_uri } = request;
  const form = { grant_type: "authorization_code", code: answer.code, code_verifier: verifier, redirect_uri };
  const client = { client_id, ...(resource && { resource }) };
  return trade({ id: random(), generation: 0, endpoints, client }, form).catch((error) => {
    throw refusal(error.message);
  });
}

async function trade(grant, form) {
  const answer = await ask(send, grant.endpoints.token_endpoint, { ...grant.client, ...form });
  const { token, renewAt } = issued(answer);
  const refreshToken = answer.refresh_token ?? grant.refreshToken;
  return { origin: "provider", token, grant: { ...grant, generation: grant.generation + 1, renewAt, refreshToken } };
}

export const isDue = (credential) => credential?.grant?.refreshToken && Date.now() >= credential.grant.renewAt;

/** The next credential. Where there is none, the same: the service then says whether it is still good. */
export async function refreshed(credential) {
  const { grant } = credential;
  return trade(grant, { grant_type: "refresh_token", refresh_token: grant.refreshToken }).catch((error) =>
    error.code === "invalid_grant" ? { ...credential, grant: { ...grant, refreshToken: undefined } } : credential,
  );
}

/** Only the refresh token: an access token cannot be called back, and soon expires. */
export async function revoke({ endpoints, client, refreshToken }) {
  if (!refreshToken || !endpoints.revocation_endpoint) return;
  const body = new URLSearchParams({ client_id: client.client_id, token: refreshToken });
  // Some providers take it, and do not let a page read their answer.
  await send(endpoints.revocation_endpoint, { method: "POST", body, mode: "no-cors" });
}
