// Sends calls to one service: its URL, the token and retries.
//
// This folder is the one client of the Cockpit and of the TypeScript package. A browser runs it as it is. For
// the package, the generator opens the comments that start with a colon, and so makes it strict TypeScript.
import { addCredentials, hideSecrets, secretsOf } from "./credentials.js";
import { ApiError, TransportError } from "./errors.js";
import { Exchange } from "./exchange.js";
import { HEADER, IN_PROGRESS, keyHeader, newKey } from "./idempotency.js";
import { ClientCredentials } from "./oauth.js";
import { nextUrl } from "./paging.js";
import { buildRequest, headerValue } from "./request.js";
import { Reply } from "./response.js";
import { addTraceHeaders } from "./tracing.js";
import type { CallOptions, ClientOptions } from "./options.js";
import type { Secrets } from "./credentials.js";
import type { Parse } from "./response.js";
import type { Auth, Fields, Route } from "./wire.js";

const TIMEOUT_MS = 30_000;
const RETRIES = 2;
const FIRST_BACK_OFF_MS = 250;
// A longer Retry-After is not slept through: the error is thrown, with `retryAfter` set.
const LONGEST_WAIT_MS = 60_000;
const RETRIED_STATUSES = [408, 429, 502, 503, 504];
// The code of a call that the server dropped before it ran. No spec can declare it, so no handler sends it.
const OVERLOADED = "server.overloaded";
// A call that used up its `timeout` would most likely do so again.
const DEADLINE_EXCEEDED = "server.deadline_exceeded";

function baseUrl(url: string | undefined) {
  if (url === undefined) throw new TypeError("Give the server's url: the spec has no service.url");
  if (!url.trim()) throw new TypeError("The server's url is empty");
  const page = (globalThis as { location?: { href: string } }).location?.href;
  const base = URL.canParse(url, page) ? new URL(url, page) : undefined;
  if (!base || !/^https?:$/.test(base.protocol)) throw new TypeError("The url must start with http:// or https://");
  if (base.username || base.password || base.search) {
    throw new TypeError("The url cannot hold a user, a password or a query: pass credentials as the token");
  }
  return base;
}

/** How long to wait before trying again, or undefined if that would not help. */
function delayMs(attempt: number, error: unknown, repeatable: boolean) {
  const backOff = Math.min(FIRST_BACK_OFF_MS * 2 ** attempt * (0.75 + Math.random() / 2), LONGEST_WAIT_MS);
  if (error instanceof TransportError) return repeatable ? backOff : undefined;
  if (!(error instanceof ApiError) || error.code === DEADLINE_EXCEEDED) return undefined;
  if (error.code !== OVERLOADED && !(repeatable && RETRIED_STATUSES.includes(error.status))) return undefined;
  const asked = 1000 * (error.retryAfter ?? 0);
  return asked > LONGEST_WAIT_MS ? undefined : Math.max(asked, backOff);
}

/** Ends early when the signal fires; the next attempt then throws its reason. */
function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", wake);
  });
}

/** An empty one is most likely a variable that a failed command left empty, so it never counts as none. */
function checked(token: string | undefined) {
  if (token?.trim() === "") throw new TypeError("The token is empty: pass undefined to call without one");
  return token;
}

export class Connection {
  readonly #auth;
  readonly #parse;
  readonly #options;
  readonly #base;

  /** `parse` reads JSON, and so decides what becomes of a number that a double cannot hold. */
  constructor(auth: Auth, parse: Parse, options: ClientOptions) {
    if (typeof options.token === "string") checked(options.token);
    secretsOf(auth, options.credentials);
    this.#auth = auth;
    this.#parse = parse;
    this.#options = options;
    this.#base = baseUrl(options.url);
  }

  /** Gives the `reply` and the output's `value`. */
  call(route: Route, input: Fields, options: CallOptions = {}) {
    return this.#withToken(route, input, options, async (reply) => ({ reply, value: await reply.output(route) }));
  }

  /** Gives the `reply` and its `items`. It is retried only until it has begun, so that no item comes twice. */
  stream(route: Route, input: Fields, options: CallOptions = {}) {
    return this.#withToken(route, input, options, async (reply) => ({ reply, items: reply.items(route) }));
  }

  get #url() {
    return this.#base.origin + this.#base.pathname.replace(/\/$/, "");
  }

  async #withToken<T>(
    route: Route,
    input: Fields,
    options: CallOptions,
    read: (reply: Reply) => Promise<T>,
  ) {
    const { token: source, fetch: send = fetch } = this.#options;
    if (options.idempotencyKey !== undefined && !route.idempotent) {
      throw new TypeError("This call is not idempotent, so an idempotencyKey would not protect it");
    }
    const keyed = route.idempotent ? { ...options, idempotencyKey: options.idempotencyKey ?? newKey() } : options;
    const attempts = (token: string | undefined) => this.#attempts(route, input, keyed, read, token);
    if (!(source instanceof ClientCredentials)) {
      return attempts(checked(typeof source === "function" ? await source() : source));
    }
    const token = await source.get(send, this.#url);
    return attempts(token).catch(async (error) => {
      if (error?.status !== 401) throw error;
      source.discard(token);
      return attempts(await source.get(send, this.#url));
    });
  }

  async #attempts<T>(
    route: Route,
    input: Fields,
    options: CallOptions,
    read: (reply: Reply) => Promise<T>,
    token: string | undefined,
  ) {
    const secrets = secretsOf(this.#auth, this.#options.credentials, token);
    const hide = (text: string) => hideSecrets(text, this.#auth, secrets);
    const request = await this.#request(route, input, options, secrets);
    const url = request.target;
    const retries = options.retries ?? this.#options.retries ?? RETRIES;
    const timeoutMs = options.timeoutMs ?? this.#options.timeoutMs ?? TIMEOUT_MS + 1000 * (route.timeout ?? 0);
    const repeatable = route.effect === "read" || route.idempotent === true;
    let patienceMs = retries && route.idempotent ? LONGEST_WAIT_MS : 0;
    for (let attempt = 0; ; ) {
      const exchange = new Exchange(this.#base.origin, timeoutMs, options.signal, hide);
      try {
        const response = await exchange.send(this.#options.fetch ?? fetch, url, request, route.status);
        const reply = new Reply(response, exchange, this.#parse);
        if (!response.ok && response.status !== route.status) throw await reply.failure(route);
        return await read(reply);
      } catch (error) {
        exchange.close();
        if (error instanceof TransportError && route.idempotent) {
          error.idempotencyKey = request.headers.get(HEADER)?.replace(/^"([^"\\]*)"$/, "$1");
        }
        // Nothing has failed, so waiting for the first call's answer uses up no retry.
        const underWay = error instanceof ApiError && error.code === IN_PROGRESS;
        const pause = underWay ? Math.max(1000 * (error.retryAfter ?? 0), FIRST_BACK_OFF_MS) : Infinity;
        if (pause <= patienceMs) {
          patienceMs -= pause;
          await sleep(pause, options.signal);
          continue;
        }
        const delay = attempt < retries ? delayMs(attempt++, error, repeatable) : undefined;
        if (delay === undefined) throw error;
        await sleep(delay, options.signal);
      }
    }
  }

  async #request(route: Route, input: Fields, options: CallOptions, secrets: Secrets) {
    const { headers = {} } = this.#options;
    const request = await buildRequest(route, input);
    request.target = this.#url + request.target;
    if (route.page_url) request.target = nextUrl(request.target, route.page_url);
    const set = (name: string, value: string) => request.headers.set(name, headerValue(name, value));
    // The most specific wins: the call's headers, its input, the token, the client's headers.
    addCredentials(request, route, this.#auth, secrets);
    for (const [name, value] of Object.entries(headers)) if (!request.headers.has(name)) set(name, value);
    for (const [name, value] of Object.entries(options.headers ?? {})) set(name, value);
    const key = options.idempotencyKey;
    if (key !== undefined && !request.headers.has(HEADER)) set(HEADER, keyHeader(route, key));
    addTraceHeaders(request.headers, this.#base.origin);
    return request;
  }
}
