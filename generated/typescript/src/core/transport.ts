// What every generated method calls: options, the token and retries.
import { Answers } from "./answers.js";
import { ApiError, BadValue, TransportError } from "./errors.js";
import { Exchange, type Fetch } from "./exchange.js";
import { ndjson, sse } from "./framing.js";
import type { Operation, Service } from "./operation.js";
import { paginate, type Page, type PagePromise } from "./pages.js";
import { buildRequest, headerValue, type Outgoing } from "./request.js";
import { toBase64 } from "./values.js";

export interface CallOptions {
  /** The longest wait for the server, 30,000 unless set. A stream that has begun may stay silent. */
  timeoutMs?: number | undefined;
  /** How often a read is tried again, 2 unless set. A write never is. */
  retries?: number | undefined;
  headers?: Record<string, string> | undefined;
  /** Ends the call, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

export interface ClientOptions extends Omit<CallOptions, "signal"> {
  /** Where the service is. In a browser it may be relative to the page. */
  url?: string | undefined;
  /** Under `auth: basic`, it is `user:password`. A function is asked before each call. */
  token?: string | (() => string | undefined | Promise<string | undefined>) | undefined;
  /** Replaces the global `fetch`. */
  fetch?: Fetch | undefined;
}

const TIMEOUT_MS = 30_000;
const RETRIES = 2;
const FIRST_BACK_OFF_MS = 250;
// A longer Retry-After is not slept through: the error is thrown, with `retryAfter` set.
const LONGEST_WAIT_MS = 60_000;
const RETRIED_STATUSES = [408, 429, 502, 503, 504];

function baseUrl(url: string | undefined): URL {
  if (url === undefined) throw new TypeError("Give the server's url: the spec has no service.url");
  const page = (globalThis as { location?: { href: string } }).location?.href;
  const base = URL.canParse(url, page) ? new URL(url, page) : undefined;
  if (!base || !/^https?:$/.test(base.protocol)) throw new TypeError("The url must start with http:// or https://");
  if (base.username || base.password || base.search) {
    throw new TypeError("The url cannot hold a user, a password or a query: pass credentials as the token");
  }
  return base;
}

/** How long to wait before trying again, or undefined if that would not help. */
function delayMs(attempt: number, error: unknown): number | undefined {
  const backOff = Math.min(FIRST_BACK_OFF_MS * 2 ** attempt * (0.75 + Math.random() / 2), LONGEST_WAIT_MS);
  if (error instanceof TransportError) return backOff;
  if (!(error instanceof ApiError && RETRIED_STATUSES.includes(error.status))) return undefined;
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

export class Transport {
  readonly #service: Service;
  readonly #options: ClientOptions;
  readonly #base: URL;
  readonly #answers: Answers;

  constructor(service: Service, options: ClientOptions) {
    this.#service = service;
    this.#options = options;
    this.#base = baseUrl(options.url ?? service.url);
    this.#answers = new Answers(service);
  }

  call<T>(operation: Operation, input: object, options: CallOptions = {}): Promise<T> {
    return this.#attempts(operation, input, options, async (exchange, response) => {
      const output = await this.#answers.output(exchange, response, operation);
      exchange.close();
      return output as T;
    });
  }

  page<T>(operation: Operation, input: object, options?: CallOptions): PagePromise<T> {
    const get = (given: object) => this.call<Page<T>>(operation, given, options);
    return paginate(get(input), (cursor) => get({ ...input, cursor }));
  }

  /** Is retried only until it has begun, so that no item comes twice. */
  async *stream<T>(operation: Operation, input: object, options: CallOptions = {}): AsyncGenerator<T, void, undefined> {
    const [exchange, response] = await this.#attempts(operation, input, options, async (...opened) => opened);
    try {
      const type = response.headers.get("content-type") ?? "";
      const events = /^text\/event-stream/i.test(type) || (!type && operation.framing === "sse");
      for await (const frame of (events ? sse : ndjson)(exchange.chunks(response, Infinity))) {
        options.signal?.throwIfAborted();
        if (frame.event && frame.data === "[DONE]") return;
        yield this.#answers.item(response, frame, operation) as T;
      }
    } finally {
      exchange.close();
    }
  }

  /** If `read` returns, closing the exchange is up to it. */
  async #attempts<T>(
    operation: Operation,
    input: object,
    options: CallOptions,
    read: (exchange: Exchange, response: Response) => Promise<T>,
  ): Promise<T> {
    const request = await this.#request(operation, input, options);
    const url = this.#base.origin + this.#base.pathname.replace(/\/$/, "") + request.target;
    const retries = operation.read ? (options.retries ?? this.#options.retries ?? RETRIES) : 0;
    const timeoutMs = options.timeoutMs ?? this.#options.timeoutMs ?? TIMEOUT_MS;
    for (let attempt = 0; ; attempt++) {
      const exchange = new Exchange(this.#base.origin, { timeoutMs, signal: options.signal });
      try {
        const response = await exchange.send(this.#options.fetch ?? fetch, url, request);
        if (!response.ok) throw await this.#answers.failure(exchange, response);
        return await read(exchange, response);
      } catch (error) {
        exchange.close();
        const delay = attempt < retries ? delayMs(attempt, error) : undefined;
        if (delay === undefined) throw error;
        await sleep(delay, options.signal);
      }
    }
  }

  async #request(operation: Operation, input: object, options: CallOptions): Promise<Outgoing> {
    const { token: source, headers } = this.#options;
    const token = (typeof source === "function" ? await source() : source)?.trim();
    try {
      const request = await buildRequest(operation, input, this.#service.shapes);
      const set = (name: string, value: string) => request.headers.set(name, headerValue(name, value));
      // The most specific wins: the call's headers, its input, the token, the client's headers.
      for (const [name, value] of [...(token ? [this.#credentials(token)] : []), ...Object.entries(headers ?? {})]) {
        if (!request.headers.has(name)) set(name, value);
      }
      for (const [name, value] of Object.entries(options.headers ?? {})) set(name, value);
      return request;
    } catch (error) {
      throw error instanceof BadValue ? this.#answers.refusal(error) : error;
    }
  }

  #credentials(token: string): [name: string, value: string] {
    const { auth } = this.#service;
    if (auth === "bearer") return ["Authorization", `Bearer ${token}`];
    if (auth !== "basic") return [auth.header, token];
    return ["Authorization", `Basic ${toBase64(new TextEncoder().encode(token))}`];
  }
}
