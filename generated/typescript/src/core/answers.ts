// An HTTP answer -> an output, a stream's item or an error.
import { ApiError, BadValue, UnexpectedResponse, type ErrorDetails } from "./errors.js";
import type { Exchange } from "./exchange.js";
import type { Frame } from "./framing.js";
import { isObject, own, parseJson } from "./json.js";
import type { HeaderFields, Operation, Service } from "./operation.js";
import { Decoder, type Shape } from "./values.js";

type Problem = Record<string, unknown> & { code: string };

const MAX_ERROR_LENGTH = 2 ** 20;
const EXCERPT_LENGTH = 300;
const PROBLEM_MEMBERS = ["type", "title", "status", "detail", "instance", "code"];

function parseOr(text: string, otherwise: unknown): unknown {
  try {
    return parseJson(text);
  } catch {
    return otherwise;
  }
}

const isProblem = (value: unknown): value is Problem => isObject(value) && typeof value["code"] === "string";
const mediaTypeOf = (response: Response) => response.headers.get("content-type")?.toLowerCase() ?? "";

function unexpected(response: Response, text: string, reason = "The server answered"): UnexpectedResponse {
  const excerpt = text.slice(0, 4 * EXCERPT_LENGTH).replace(/[\s\p{Cc}]+/gu, " ").trim().slice(0, EXCERPT_LENGTH);
  return new UnexpectedResponse(response, `${reason}: ${excerpt || "(nothing)"}`, parseOr(text, text));
}

function headerFields(headers: Headers, declared: HeaderFields = {}): Record<string, unknown> {
  const found = Object.entries(declared).flatMap(([key, { name, json, list }]) => {
    const read = (text: string) => (json ? parseOr(text, text) : text);
    const text = headers.get(name);
    if (text === null) return [];
    return [[key, list ? (text ? text.split(",") : []).map((item) => read(item.trim())) : read(text)] as const];
  });
  return Object.fromEntries(found);
}

function attachmentName(headers: Headers): string {
  const disposition = headers.get("content-disposition") ?? "";
  const extended = /filename\*=utf-8'[^']*'([^;\s]+)/i.exec(disposition)?.[1];
  const [, quoted, bare] = /filename=(?:"((?:[^"\\]|\\.)*)"|([^;\s]+))/i.exec(disposition) ?? [];
  // Unlike decodeURIComponent, URLSearchParams survives a broken escape.
  const decoded = extended && new URLSearchParams(`name=${extended.replace(/[+&]/g, encodeURIComponent)}`).get("name");
  const name = decoded ?? quoted?.replace(/\\(.)/g, "$1") ?? bare ?? "";
  // The name is likely to be used for saving, so it must not lead to another folder.
  return name.replace(/^.*[/\\]/s, "").replace(/^\.+$/, "") || "file";
}

export class Answers {
  readonly #errors: Service["errors"];
  readonly #decoder: Decoder;

  constructor(service: Service) {
    this.#errors = service.errors;
    this.#decoder = new Decoder(service.shapes);
  }

  /** The error for an input that was never sent. */
  refusal({ field, message }: BadValue): ApiError {
    const fields = { errors: [{ field, message }] };
    return this.#error({ code: "invalid_input", status: 400, detail: "The input is not valid.", fields });
  }

  async failure(exchange: Exchange, response: Response): Promise<ApiError> {
    const text = await exchange.text(response, MAX_ERROR_LENGTH);
    const body = parseOr(text, text);
    if (!mediaTypeOf(response).includes("problem+json") || !isProblem(body)) return unexpected(response, text);
    return this.#fromProblem(body, response.status, response.headers);
  }

  async output(exchange: Exchange, response: Response, operation: Operation): Promise<unknown> {
    const { output, outputHeaders, wholeOutput } = operation;
    const fromHeaders = headerFields(response.headers, outputHeaders);
    if (operation.file) {
      const chunks = [];
      for await (const chunk of exchange.chunks(response)) chunks.push(chunk);
      const type = response.headers.get("content-type") ?? "";
      const file = new File(chunks, attachmentName(response.headers), { type });
      if (wholeOutput === undefined) return file;
      return this.#decode(response, { ...fromHeaders, [wholeOutput]: file }, "", output);
    }
    const text = await exchange.text(response);
    if (output === undefined) return undefined;
    let body = parseOr(text, undefined);
    if (body === undefined && text) throw unexpected(response, text, "The answer is not JSON");
    if (wholeOutput !== undefined) {
      body = { ...(body === undefined ? {} : { [wholeOutput]: body }), ...fromHeaders };
    } else if (outputHeaders && isObject(body ?? {})) {
      body = { ...(body as object), ...fromHeaders };
    }
    return this.#decode(response, body ?? null, text, output);
  }

  item(response: Response, { event, data }: Frame, { output = "json" }: Operation): unknown {
    const parsed = parseOr(data, undefined);
    const failed = !event && data.startsWith('{"$problem":') && isObject(parsed);
    const problem = event === "error" ? parsed : failed ? parsed["$problem"] : undefined;
    if (isProblem(problem) && typeof problem["status"] === "number") throw this.#fromProblem(problem, problem["status"]);
    if (event === "error") throw unexpected(response, data);
    if (parsed !== undefined) return this.#decode(response, parsed, data, output);
    // Other APIs send events of plain text.
    if (event && this.#decoder.fits(data, output)) return this.#decode(response, data, data, output);
    throw unexpected(response, data, "An item of the stream is not JSON");
  }

  #fromProblem(body: Problem, status: number, headers = new Headers()): ApiError {
    const declared = own(this.#errors, body.code);
    const members = Object.entries(body).filter(([key]) => !PROBLEM_MEMBERS.includes(key));
    const fields = { ...Object.fromEntries(members), ...headerFields(headers, declared?.headers) };
    const detail = String(body["detail"] ?? body["title"] ?? "");
    const details = { code: body.code, status, detail, fields, body, headers };
    try {
      return this.#error({ ...details, fields: this.#decoder.convert(fields, declared?.fields) });
    } catch (error) {
      if (error instanceof BadValue) return new ApiError(details);
      throw error;
    }
  }

  #error(details: ErrorDetails<unknown>): ApiError {
    return new (own(this.#errors, details.code)?.type ?? ApiError)(details as never);
  }

  #decode(response: Response, body: unknown, text: string, output: Shape = "json"): unknown {
    try {
      return this.#decoder.whole(body, output);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      const detail = `The answer is not what the spec declares: ${error.field || "body"}: ${error.message}`;
      throw new UnexpectedResponse(response, detail, parseOr(text, text));
    }
  }
}
