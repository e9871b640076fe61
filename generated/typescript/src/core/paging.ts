// Turning pages: from one page's output to the request for the next. The twin of the Python client's paging.py.
import { UnexpectedResponse } from "./errors.js";
import { isObject, own, printJson, toText } from "./json.js";
import type { Fields, Paging, Wire } from "./wire.js";

type Path = readonly string[];
// Asks for a page by its input, or by a `url` in place of the path and the query.
type FetchPage = (input: Fields, url: string | undefined) => Promise<unknown>;

const OWN_PAGES: Paging = { by: "cursor", items: ["items"], input: "cursor", next: ["next_cursor"] };

export const pagingOf = (wire: Wire) => (wire.answer === "page" ? OWN_PAGES : wire.paging);

const valueAt = (document: unknown, path: Path = []) =>
  path.reduce((within: unknown, key) => (isObject(within) ? own(within, key) : undefined), document);

export function withValue(document: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  return { ...(document as Fields), [key]: withValue(valueAt(document, [key]), rest, value) };
}

const refusal = (reason: string) => new UnexpectedResponse(new Response(), reason);

/** Credentials go along, so it must be at the same origin. */
export function nextUrl(current: string, given: string) {
  if (!URL.canParse(given, current)) throw refusal("The URL of the next page cannot be read.");
  const { origin, username, password, pathname, search } = new URL(given, current);
  if (origin !== new URL(current).origin || username || password) {
    throw refusal(`The next page is at another origin, ${origin}, which is never followed.`);
  }
  return origin + pathname + search;
}

/** A relative URL starts from the page that gave it, whose own URL may be relative too. */
function fromPage(page: string, given: string) {
  if (/^(\/|[a-z][a-z0-9+.-]*:)/i.test(given)) return given;
  const path = page.replace(/[?#].*/s, "");
  return (given.startsWith("?") ? path : path.slice(0, path.lastIndexOf("/") + 1)) + given;
}

const count = (value: unknown, otherwise: number) =>
  value != null && /^\d{1,15}$/.test(toText(value)) ? Number(toText(value)) : otherwise;

function nextLink(header: unknown) {
  for (const [, url, parameters = ""] of String(header).matchAll(/<([^<>]*)>((?:[^<"]|"[^"]*")*)/g)) {
    const [, relations = ""] = /;\s*rel\s*=\s*("[^"]*"|[^\s;,]*)/i.exec(parameters) ?? [];
    if (relations.toLowerCase().split(/[\s"]/).includes("next")) return url;
  }
  return undefined;
}

/** Stands at one page, and moves on to the next. */
export class Pager {
  readonly #paging;
  readonly #fetch;
  readonly #seen: Set<string> = new Set();
  #input;
  #url = "";
  #number = 0;
  #fetched = 0; // The items of the pages before.
  output;

  constructor(paging: Paging, input: Fields, output: unknown, fetch: FetchPage) {
    this.#paging = paging;
    this.#fetch = fetch;
    this.#input = input;
    this.output = output;
  }

  get items(): unknown[] {
    const items = valueAt(this.output, this.#paging.items) ?? [];
    const isRaw = typeof this.output === "string" || this.output instanceof Blob;
    if (isRaw || !Array.isArray(items)) throw refusal("The answer holds no list of items.");
    return items;
  }

  get hasMore() {
    return this.#step() !== undefined;
  }

  /** Whether there was a next page. After a failure it may be asked for again. */
  async next() {
    const step = this.#step();
    if (!step) return false;
    const [key, value] = step;
    const { by, first_only = [], items: path } = this.#paging;
    if (own(this.#input, key) != null) this.#seen.add(toText(this.#input[key]));
    if (this.#seen.has(toText(value))) throw refusal("The server gave the same cursor again, so its pages would never end.");
    const kept = Object.fromEntries(Object.entries(this.#input).filter(([name]) => !first_only.includes(name)));
    const input = key ? { ...kept, [key]: value } : this.#input;
    const output = await this.#fetch(input, key ? undefined : toText(value));
    if ((by === "offset" || by === "page") && printJson(valueAt(output, path) ?? []) === printJson(this.items)) {
      throw refusal("The server gave the same page again, so its pages would never end.");
    }
    this.#seen.add(toText(value));
    this.#fetched += this.items.length;
    this.#number++;
    this.#input = input;
    if (!key) this.#url = toText(value);
    this.output = output;
    return true;
  }

  /** The next page's input and its value, or no key and its URL. */
  #step(): [key: string, value: unknown] | undefined {
    const { by, input = "", next, more, total, pages, current, first = 0, backward = "" } = this.#paging;
    const { items } = this;
    const stated = (path: Path | undefined) => path && valueAt(this.output, path);
    if (stated(more) === false) return undefined;
    if (by === "cursor" || by === "url" || by === "link") {
      const found = by === "link" ? nextLink(stated(next)) : stated(next);
      if (!found && stated(more)) throw refusal("The answer says that there is more, but not where it goes on.");
      if (!found) return undefined;
      return [input, by === "cursor" ? found : fromPage(this.#url, toText(found))];
    }
    if (!items.length) return undefined;
    if (by === "last_item") {
      const goesBack = own(this.#input, backward) != null && own(this.#input, input) == null;
      const found = valueAt(items.at(goesBack ? 0 : -1), next);
      if (found == null) throw refusal(`An item has no ${next?.join(".")}, which the next page is asked for by.`);
      return [goesBack ? backward : input, found];
    }
    const at = count(stated(current), count(own(this.#input, input), first));
    const before = by === "offset" ? at - first : this.#fetched;
    // A total that is less than what has come is no total: some servers send 0 or -1 for unknown.
    if (count(stated(total), -1) === before + items.length) return undefined;
    const last = count(stated(pages), 0);
    if (last > 0 && last <= Math.max(at - first, this.#number) + 1) return undefined;
    return [input, at + (by === "offset" ? items.length : 1)];
  }
}
