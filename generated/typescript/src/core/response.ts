// An HTTP response -> an output, a stream's items or an error. The twin of the Python client's responses.py.
import { ApiError, UnexpectedResponse } from "./errors.js";
import { BINARY } from "./files.js";
import { ndjson, sse } from "./framing.js";
import { isObject, printJson } from "./json.js";
import { firstMatch, isJson, isText } from "./media.js";
import { gather } from "./spool.js";
import type { Exchange } from "./exchange.js";
import type { Fields, Parameter, Wire } from "./wire.js";

export type Parse = (text: string) => unknown;

const MAX_ERROR_LENGTH = 2 ** 20;
const EXCERPT_LENGTH = 300;
const KEEP_ALIVE_EVENT = /^(ping|keep[-_]?alive|heartbeat)$/i;
const PROBLEM_MEMBERS = ["type", "title", "status", "detail", "instance", "code"];

const isProblem = (value: unknown): value is Fields => isObject(value) && typeof value["code"] === "string";

function fromProblem(body: Fields, status: number, headers = new Headers()) {
  const fields = Object.fromEntries(Object.entries(body).filter(([key]) => !PROBLEM_MEMBERS.includes(key)));
  const detail = String(body["detail"] ?? body["title"] ?? "");
  return new ApiError({ code: String(body["code"]), status, detail, fields, body, headers });
}

function parseOr(parse: Parse, text: string, otherwise: unknown) {
  try {
    return parse(text);
  } catch {
    return otherwise;
  }
}

export function readHeaders(parameters: readonly Parameter[], headers: Headers, parse: Parse) {
  const found = parameters.flatMap(({ key, reads = "string", many, wire: name = key }) => {
    const read = (text: string) => (reads.startsWith("string") ? text : parseOr(parse, text, text));
    const text = headers.get(name);
    if (text === null) return [];
    return [[key, many ? (text ? text.split(",") : []).map((item) => read(item.trim())) : read(text)] as const];
  });
  return Object.fromEntries(found);
}

function attachmentName(headers: Headers) {
  const disposition = headers.get("content-disposition") ?? "";
  const extended = /filename\*=utf-8'[^']*'([^;\s]+)/i.exec(disposition)?.[1];
  const [, quoted, bare] = /filename=(?:"((?:[^"\\]|\\.)*)"|([^;\s]+))/i.exec(disposition) ?? [];
  // Unlike decodeURIComponent, URLSearchParams survives a broken escape.
  const decoded = extended && new URLSearchParams(`name=${extended.replace(/[+&]/g, encodeURIComponent)}`).get("name");
  const name = decoded ?? quoted?.replace(/\\(.)/g, "$1") ?? bare ?? "";
  // The name is likely to be used for saving, so it must not lead to another folder.
  return name.replace(/^.*[/\\]/s, "").replace(/^\.+$/, "") || "file";
}

/** An event with a name of its own may be one that the spec does not declare. */
function isItem({ item_keys = [] }: Wire, event: string | undefined, value: unknown) {
  if (!event || event === "message") return true;
  const fitting = item_keys.filter((keys) => isObject(value) && keys.every((key) => Object.hasOwn(value, key)));
  return KEEP_ALIVE_EVENT.test(event) ? fitting.some((keys) => keys.length) : fitting.length > 0 || !item_keys.length;
}

/** A response whose headers have come. Read its body by one of `failure`, `output` and `items`. */
export class Reply {
  readonly response;
  readonly #exchange;
  readonly #parse;

  constructor(response: Response, exchange: Exchange, parse: Parse) {
    this.response = response;
    this.#exchange = exchange;
    this.#parse = parse;
  }

  get #mediaType() {
    return this.response.headers.get("content-type") ?? "";
  }

  unexpected(answered: string, reason = "The server answered") {
    const text = this.#exchange.hide(answered);
    const excerpt = text.slice(0, 4 * EXCERPT_LENGTH).replace(/[\s\p{Cc}]+/gu, " ").trim().slice(0, EXCERPT_LENGTH);
    const body = parseOr(this.#parse, text, text);
    return new UnexpectedResponse(this.response, `${reason}: ${excerpt || "(nothing)"}`, body);
  }

  /** For a value that was read, and then did not fit its type. */
  misfit(value: unknown, detail: string) {
    return new UnexpectedResponse(this.response, this.#exchange.hide(detail), this.#hidden(value));
  }

  #hidden(value: unknown) {
    const text = printJson(value ?? null);
    const hidden = this.#exchange.hide(text);
    return hidden === text ? value : parseOr(this.#parse, hidden, hidden);
  }

  async failure({ not_modified: code }: Wire) {
    if (code && this.response.status === 304) return fromProblem({ code }, 304, this.response.headers);
    const text = this.#exchange.hide(await this.#exchange.text(this.response, MAX_ERROR_LENGTH));
    const body = parseOr(this.#parse, text, text);
    if (!/problem\+json/i.test(this.#mediaType) || !isProblem(body)) return this.unexpected(text);
    return fromProblem(body, this.response.status, this.response.headers);
  }

  /** Whether the answer is in a declared media type other than JSON. No type of the spec applies to it. */
  isTextOrFile({ answer = "json", produces = [] }: Wire) {
    if (answer !== "json" || !this.#mediaType) return answer === "text";
    return !isJson(this.#mediaType) && firstMatch(produces, this.#mediaType) !== undefined;
  }

  async output(wire: Wire) {
    const { answer, output_headers, output_key } = wire;
    const raw = this.isTextOrFile(wire);
    const body = await (raw ? this.#textOrFile(wire) : answer === "file" ? this.#file() : this.#json(answer === "none" || (wire.status ?? 0) > 300));
    this.#exchange.close();
    const fromHeaders = readHeaders(output_headers ?? [], this.response.headers, this.#parse);
    if (output_key !== undefined) return { ...(body === undefined ? {} : { [output_key]: body }), ...fromHeaders };
    if (output_headers && !raw && isObject(body ?? {})) return { ...(body as Fields), ...fromHeaders };
    return answer === "none" ? undefined : (body ?? null);
  }

  /** Each `{value}`. Other APIs send events of plain text, which also come as `text`. */
  async *items(wire: Wire): AsyncGenerator<{ value: unknown; text?: string }> {
    try {
      const events = this.#mediaType ? /^text\/event-stream/i.test(this.#mediaType) : wire.answer === "sse";
      for await (const { event, data } of (events ? sse : ndjson)(this.#exchange.chunks(this.response, Infinity))) {
        this.#exchange.throwIfAborted();
        if (event && data === "[DONE]") return;
        const value = parseOr(this.#parse, data, undefined);
        // An item that itself has this key is sent after a space.
        const failed = event ? event === "error" : data.startsWith('{"$problem":');
        const problem = event || !isObject(value) ? value : value["$problem"];
        if (failed && isProblem(problem) && typeof problem["status"] === "number") {
          throw fromProblem(this.#hidden(problem) as Fields, problem["status"]);
        }
        if (failed) throw this.unexpected(data);
        if (!isItem(wire, event, value)) continue;
        if (value === undefined && !event) throw this.unexpected(data, "An item of the stream is not JSON");
        yield value === undefined ? { value: data, text: data } : { value };
      }
    } finally {
      this.#exchange.close();
    }
  }

  async #json(ignored: boolean) {
    const text = await this.#exchange.text(this.response);
    if (ignored || !text) return undefined;
    const body = parseOr(this.#parse, text, undefined);
    if (body === undefined) throw this.unexpected(text, "The answer is not JSON");
    return body;
  }

  async #textOrFile({ produces = [] }: Wire) {
    const file = await this.#file();
    if (!this.#mediaType && !file.size) return undefined;
    if (!isText(this.#mediaType || (produces[0] ?? ""))) return file;
    const bytes = await file.arrayBuffer();
    try {
      return new TextDecoder(/charset="?([\w-]+)/i.exec(this.#mediaType)?.[1], { ignoreBOM: true }).decode(bytes);
    } catch {
      return file.text(); // The charset is unknown.
    }
  }

  async #file() {
    const chunks = this.#exchange.chunks(this.response);
    return gather(chunks, attachmentName(this.response.headers), this.#mediaType || BINARY);
  }
}
