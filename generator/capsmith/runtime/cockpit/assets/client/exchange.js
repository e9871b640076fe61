// One attempt at a request: its redirects, its timeout and its connection.
import { TimedOut, TransportError, UnexpectedResponse, Unreachable } from "./errors.js";
import { IN_MEMORY, node } from "./spool.js";
/*:: import type { Fetch } from "./options.js";
import type { Outgoing } from "./request.js"; */

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
const NEVER_CONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "EHOSTUNREACH", "ENETUNREACH"];
const MAX_TIMER_MS = 2 ** 31 - 1;
// `fetch` does not tell how an upload is going, so one gets the time that a slow line would need.
const SLOW_BYTES_PER_MS = 50;

export class Exchange {
  /*:: readonly */ #controller = new AbortController();
  /*:: readonly */ #origin;
  /*:: readonly */ #timeoutMs;
  /*:: readonly */ #signal;
  /** Takes the call's credentials out of a text. */
  /*:: readonly */ hide;
  /*:: readonly */ #cancel = () => this.#controller.abort(this.#signal?.reason);
  #readToEnd = false;

  constructor(origin /*: string */, timeoutMs /*: number */, signal /*: AbortSignal | undefined */, hide /*: (text: string) => string */) {
    this.hide = hide;
    signal?.throwIfAborted();
    signal?.addEventListener("abort", this.#cancel);
    this.#origin = origin;
    this.#timeoutMs = timeoutMs;
    this.#signal = signal;
  }

  throwIfAborted() {
    this.#controller.signal.throwIfAborted();
  }

  /** Drops the connection, unless the answer was read to its end. */
  close() {
    this.#signal?.removeEventListener("abort", this.#cancel);
    if (!this.#readToEnd) this.#controller.abort(); // Even an abort that does nothing makes an error, with its stack.
  }

  /** Redirects are followed here, since `fetch` would take a token in a custom header to any origin. */
  async send(fetch /*: Fetch */, address /*: string */, request /*: Outgoing */, answer /*: number | undefined */) {
    const { method, body } = request;
    const size = typeof body === "string" ? body.length : (body?.size ?? 0);
    const reads = method === "GET" || method === "HEAD";
    let { headers } = request;
    let url = address;
    // Node keeps a copy of all that it sends, unless it knows that no redirect will need one.
    const once = node && body instanceof Blob && size > IN_MEMORY ? { redirect: "error" /*:: as const */, window: null } : {};
    const ask = (redirect /*: "manual" | "follow" */) =>
      this.#wait(
        () => fetch(url, { method, headers, body, redirect, signal: this.#controller.signal, ...once }),
        this.#timeoutMs + size / SLOW_BYTES_PER_MS,
      );

    for (let redirects = 0; ; redirects++) {
      const response = await ask("manual");
      if (response.type === "opaqueredirect") {
        // A browser hides the target. Across origins it drops Authorization, and no other header.
        let safe = reads;
        headers.forEach((_, name) => (safe &&= name === "accept" || name === "authorization"));
        if (safe) return ask("follow");
        throw new UnexpectedResponse(response, "The server redirects, and a browser cannot follow that safely");
      }
      const location = response.headers.get("location");
      if (location === null || response.status === answer || !REDIRECTS.includes(response.status)) return response;
      await response.body?.cancel();
      const next = URL.canParse(location, url) ? new URL(location, url) : undefined;
      const foreign = next?.origin !== this.#origin;
      // Only 307 and 308 promise that a write has not happened.
      const safe = reads || (!foreign && response.status >= 307);
      if (!next || !/^https?:$/.test(next.protocol) || !safe || redirects === MAX_REDIRECTS) {
        throw new UnexpectedResponse(response, `The server redirects to ${this.hide(location)}`);
      }
      // Any header may be a credential, so none goes to another origin.
      if (foreign) headers = new Headers();
      url = next.href;
    }
  }

  /** The body as it arrives. The timeout applies to each wait, so a long download does not run into it. */
  async *chunks(response /*: Response */, timeoutMs = this.#timeoutMs) {
    const reader = response.body?.getReader();
    while (reader) {
      const { done, value } = await this.#wait(() => reader.read(), timeoutMs);
      if (done) break;
      yield value;
    }
    this.#readToEnd = true;
  }

  async text(response /*: Response */, maxLength = Infinity) {
    const decoder = new TextDecoder();
    let text = "";
    for await (const chunk of this.chunks(response)) {
      text += decoder.decode(chunk, { stream: true });
      if (text.length > maxLength) break;
    }
    return text + decoder.decode();
  }

  async #wait /*:: <T> */(start /*: () => Promise<T> */, timeoutMs /*: number */) {
    const expire = () =>
      this.#controller.abort(new TimedOut(`${this.#origin} did not answer within ${Math.round(timeoutMs)} ms`));
    const timer = timeoutMs > MAX_TIMER_MS ? undefined : setTimeout(expire, timeoutMs);
    try {
      return await start();
    } catch (error) {
      this.throwIfAborted();
      // Node says only "fetch failed", and keeps the reason in `cause`.
      const { message, code } = ((error /*:: as Error */).cause ?? error) /*:: as Error & { code?: string } */;
      if (NEVER_CONNECTED.includes(code ?? "")) {
        throw new Unreachable(`Cannot connect to ${this.#origin}: ${message || code}`, { cause: error });
      }
      throw new TransportError(`The connection to ${this.#origin} failed: ${message || code}`, { cause: error });
    } finally {
      clearTimeout(timer);
    }
  }
}
