// Asking an identity provider: for its endpoints, and for a machine client's tokens.
import { Unreachable } from "./errors.js";
import type { Fetch } from "./options.js";

export interface ClientCredentialsOptions {
  clientId: string;
  // Sent to the provider alone. It has no place in a browser.
  clientSecret: string;
  // The provider, whose metadata names its token endpoint.
  issuer?: string | undefined;
  // That endpoint, in place of `issuer`.
  tokenUrl?: string | undefined;
  scopes?: readonly string[] | undefined;
  // The rest of the token request. By default, `resource` is the service's URL.
  parameters?: Record<string, string> | undefined;
}

type Answer = Record<string, unknown>;

const TIMEOUT_MS = 30_000;
// A token is replaced this many seconds before it expires, or at half of a shorter life.
const RENEW_EARLY = 30;

/** The identity provider did not answer, or refused, so the service saw nothing. */
export class ProviderError extends Unreachable {
  override name = "ProviderError";
  /** OAuth's `error`, such as `invalid_client`, if the provider refused. */
  code: unknown;
  status: number | undefined;
}

function isSecure(url: unknown): url is string {
  if (typeof url !== "string" || !URL.canParse(url)) return false;
  const { protocol, hostname } = new URL(url);
  return protocol === "https:" || (protocol === "http:" && /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/.test(hostname));
}

/** The JSON object that a provider answers with. With a `form`, the request is a POST. */
export async function ask(
  send: Fetch,
  url: unknown,
  form?: Record<string, string>,
  headers: Record<string, string> = {},
): Promise<Answer> {
  if (!isSecure(url)) throw new ProviderError(`The identity provider's address must start with https://, not ${url}`);
  const response = await send(url, {
    ...(form && { method: "POST", body: new URLSearchParams(form) }),
    headers: { accept: "application/json", ...headers },
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((cause) => {
    throw new ProviderError(`${url} did not answer: ${(cause.cause ?? cause).message}`, { cause });
  });
  const answer = (await response.json().catch(() => null)) as Answer | null;
  if (response.ok && answer && typeof answer === "object") return answer;
  const reason = answer ? [answer["error"], answer["error_description"]].filter(Boolean).join(": ") : "not JSON";
  const refusal = new ProviderError(`${url} answered ${response.status} ${reason.slice(0, 600)}`.trim());
  throw Object.assign(refusal, { code: answer?.["error"], status: response.status });
}

/** The issuer's metadata, by OpenID Connect Discovery or else by RFC 8414. */
async function discover(send: Fetch, issuer: string) {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  const metadata = await ask(send, `${origin}${path}/.well-known/openid-configuration`).catch((error) => {
    if (error.status !== 404) throw error;
    return ask(send, `${origin}/.well-known/oauth-authorization-server${path}`);
  });
  if (metadata["issuer"] !== issuer) {
    throw new ProviderError(`The issuer calls itself ${metadata["issuer"]}, not ${issuer}`);
  }
  return metadata;
}

/** The token in a token endpoint's answer, and when to replace it, by `Date.now()`. */
export function issued(answer: Answer) {
  const token = answer["access_token"];
  if (!token || typeof token !== "string") throw new ProviderError("The provider answered without an access_token");
  const lifetime = Number(answer["expires_in"]) || Number.MAX_SAFE_INTEGER;
  return { token, renewAt: Date.now() + 1000 * Math.max(lifetime - RENEW_EARLY, lifetime / 2) };
}

export class ClientCredentials {
  readonly #options;
  #tokenUrl: unknown;
  #secretInForm = false;
  #held = { token: "", renewAt: 0 };
  #renewing: Promise<string> | undefined;

  constructor(options: ClientCredentialsOptions) {
    const { clientId, clientSecret, issuer, tokenUrl } = options;
    if ((issuer === undefined) === (tokenUrl === undefined)) throw new TypeError("Give either issuer or tokenUrl");
    if (!isSecure(issuer ?? tokenUrl)) {
      throw new TypeError("The provider's URL must start with https://, unless it is on loopback");
    }
    if (!clientId?.trim() || !clientSecret?.trim()) throw new TypeError("The client's id or secret is empty");
    this.#options = { ...options, clientId: clientId.trim(), clientSecret: clientSecret.trim() };
    this.#tokenUrl = tokenUrl;
  }

  /** Calls that need a new token at the same time share one request for it. */
  async get(send: Fetch, resource: string) {
    if (Date.now() < this.#held.renewAt) return this.#held.token;
    return (this.#renewing ??= this.#renew(send, resource).finally(() => (this.#renewing = undefined)));
  }

  /** The service refused it. */
  discard(token: string | undefined) {
    if (token === this.#held.token) this.#held.renewAt = 0;
  }

  async #renew(send: Fetch, resource: string) {
    const { issuer = "", scopes = [], parameters = { resource } } = this.#options;
    this.#tokenUrl ??= (await discover(send, issuer))["token_endpoint"];
    const form = { grant_type: "client_credentials", ...(scopes.length && { scope: scopes.join(" ") }), ...parameters };
    const answer = await this.#ask(send, form).catch((error) => {
      // A client is registered with one of the two ways, and no metadata says which.
      if (error.code !== "invalid_client" && error.status !== 401) throw error;
      this.#secretInForm = !this.#secretInForm;
      return this.#ask(send, form);
    });
    this.#held = issued(answer);
    return this.#held.token;
  }

  #ask(send: Fetch, form: Record<string, string>) {
    const { clientId, clientSecret } = this.#options;
    if (this.#secretInForm) return ask(send, this.#tokenUrl, { ...form, client_id: clientId, client_secret: clientSecret });
    const pair = `${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret)}`;
    return ask(send, this.#tokenUrl, form, { authorization: `Basic ${btoa(pair)}` });
  }
}

/** A machine client's tokens (RFC 6749, section 4.4), for a client's `token`. They are renewed as needed. */
export const clientCredentials = (options: ClientCredentialsOptions) => new ClientCredentials(options);
