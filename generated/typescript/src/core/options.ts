import type { ClientCredentials } from "./oauth.js";

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export interface CallOptions {
  /** The longest wait for the server, 30,000 unless set. A stream that has begun may stay silent. */
  timeoutMs?: number | undefined;
  /** How often a failed read or idempotent write is tried again, or a call that a busy server did not run. 2 unless set. */
  retries?: number | undefined;
  headers?: Record<string, string> | undefined;
  /** For an idempotent write: calls with the same key run once. By default each call has a new one. */
  idempotencyKey?: string | undefined;
  /** Ends the call, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

export interface ClientOptions extends Omit<CallOptions, "signal" | "idempotencyKey"> {
  /** Where the service is. In a browser it may be relative to the page. */
  url?: string | undefined;
  /** Under `auth: basic`, it is `user:password`. A function is asked before each call. See also `clientCredentials`. */
  token?: string | (() => string | undefined | Promise<string | undefined>) | ClientCredentials | undefined;
  /** The secrets that the spec's `service.credentials` names, beside the token or in its place. */
  credentials?: Record<string, string | undefined> | undefined;
  /** Replaces the global `fetch`. */
  fetch?: Fetch | undefined;
}
