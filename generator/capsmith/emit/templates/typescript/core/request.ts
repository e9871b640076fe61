// An operation and its input -> the parts of an HTTP request.
import { BadValue } from "./errors.js";
import { isObject, own, printJson } from "./json.js";
import type { Operation } from "./operation.js";
import { Encoder, fileName, mediaType, type Shape, type Shapes } from "./values.js";

export interface Outgoing {
  method: string;
  /** The path and the query. */
  target: string;
  headers: Headers;
  body: string | Blob | null;
  /** Roughly, in bytes. */
  size: number;
}

const FRAMINGS = { sse: "text/event-stream", ndjson: "application/x-ndjson" };

export async function buildRequest(operation: Operation, input: object, shapes: Shapes): Promise<Outgoing> {
  const encoder = new Encoder(shapes);
  const { fields = {} } = encoder.narrow(input, operation.input ?? { fields: {} }) as { fields?: Shapes };
  const given = Object.entries(input).filter(([, value]) => value !== undefined);
  const accept = operation.framing ? FRAMINGS[operation.framing] : operation.file ? "*/*" : "application/json";
  const headers = new Headers({ accept: `${accept}, application/problem+json;q=0.9, */*;q=0.1` });
  const placeholders = new Map<string, string>();
  const query: string[] = [];
  const members: [string, unknown][] = [];

  for (const [key, value] of given) {
    if (Array.isArray(value) && !value.length && operation.filled?.includes(key)) {
      throw new BadValue(key, "An empty list cannot be sent here: it would read as the default");
    }
    const declared = own(operation.parameters, key);
    if (declared === undefined) {
      const inBody = operation.whole === undefined ? operation.body !== undefined : key === operation.whole;
      if (!inBody) throw new BadValue(key, "Unknown field");
      members.push([key, value]);
    } else if (value !== null) {
      const { in: location, name } = typeof declared === "string" ? { in: declared, name: key } : declared;
      if (key === operation.flat || operation.bracketed?.includes(key)) {
        const encoded = encoder.convert(value, own(fields, key), key);
        const pairs = key === operation.flat ? flattened(encoded as object) : inBrackets(name, encoded);
        query.push(...pairs.map((pair) => pair.map((text) => escape(key, text)).join("=")));
        continue;
      }
      const texts = [encoder.convert(value, own(fields, key), key)].flat().map(asText);
      if (location === "path") placeholders.set(name, pathValue(key, texts.join(",")));
      if (location === "header") headers.set(name, headerValue(key, join(key, value, texts)[0] ?? ""));
      if (location !== "query") continue;
      for (const text of operation.joined?.includes(key) ? join(key, value, texts) : texts) {
        query.push(`${escape(key, name)}=${escape(key, text).replaceAll("%2C", ",")}`);
      }
    }
  }

  const path = operation.path.replace(/\{([^}]*)\}/g, (_, name: string) => {
    const value = placeholders.get(name);
    if (value === undefined) throw new BadValue(name, "Field required");
    return value;
  });
  const target = query.length ? `${path}${path.includes("?") ? "&" : "?"}${query.join("&")}` : path;
  const request: Outgoing = { method: operation.method, target, headers, body: null, size: 0 };
  if (operation.whole === undefined) {
    if (operation.body) await setBody(request, operation, Object.fromEntries(members), { fields }, "", encoder);
  } else {
    for (const [key, value] of members) await setBody(request, operation, value, own(fields, key), key, encoder);
  }
  return request;
}

async function setBody(
  request: Outgoing,
  operation: Operation,
  value: unknown,
  shape: Shape = "json",
  path: string,
  encoder: Encoder,
): Promise<void> {
  const encoding = operation.body;
  // An input may be the Content-Type header itself.
  const declare = (type: string) => request.headers.set("content-type", request.headers.get("content-type") ?? type);
  if (encoding === "file") {
    if (!(value instanceof Blob)) throw new BadValue(path, "Input should be a File or a Blob");
    declare(value.type ? mediaType(value) : (operation.mediaType ?? mediaType(value)));
    request.headers.set("content-disposition", `attachment; filename*=UTF-8''${extendedValue(fileName(value))}`);
    request.body = value;
    request.size = value.size;
    return;
  }
  if (encoding === "json") {
    const encoded = encoder.convert(value, shape, path);
    await encoder.filesRead();
    declare(operation.mediaType ?? "application/json");
    request.body = printJson(encoded);
    request.size = request.body.length;
    return;
  }
  if (!isObject(value)) throw new BadValue(path, "A form must be an object");
  const parts = await formParts(value, shape, operation, encoder);
  if (encoding === "multipart") {
    setMultipart(request, parts);
  } else {
    request.headers.set("content-type", "application/x-www-form-urlencoded");
    request.body = new URLSearchParams(parts as [string, string][]).toString();
    request.size = request.body.length;
  }
}

type Part = [name: string, value: string | Blob, mediaType?: string];

async function formParts(
  form: object,
  shape: Shape,
  { body, joined = [], bracketed = [] }: Operation,
  encoder: Encoder,
): Promise<Part[]> {
  const { fields, map } = encoder.narrow(form, shape) as { fields?: Shapes; map?: Shape };
  const parts: Part[] = [];
  for (const [key, value] of Object.entries(form) as [string, unknown][]) {
    const field = map ?? own(fields, key);
    if (value === undefined || (value === null && field !== "json")) continue;
    if (bracketed.includes(key)) {
      parts.push(...inBrackets(key, encoder.convert(value, field, key)));
      continue;
    }
    const { list = field } = encoder.narrow(value, field ?? "json") as { list?: Shape };
    const texts: string[] = [];
    let inJson = list === "json";
    for (const item of Array.isArray(value) && field !== "json" ? value : [value]) {
      if (body === "multipart" && item instanceof Blob) {
        parts.push([key, item]);
        continue;
      }
      const encoded = encoder.convert(item, list, key);
      await encoder.filesRead();
      inJson ||= typeof encoded === "object";
      texts.push(list === "json" ? printJson(encoded) : asText(encoded));
    }
    for (const text of joined.includes(key) ? join(key, value, texts) : texts) {
      parts.push(inJson && body === "multipart" ? [key, text, "application/json"] : [key, text]);
    }
  }
  return parts;
}

function flattened(map: object): [name: string, text: string][] {
  return Object.entries(map).flatMap(([key, value]: [string, unknown]) =>
    [value].flat().flatMap((item): [string, string][] => (item === null ? [] : [[key, asText(item)]])),
  );
}

function inBrackets(name: string, value: unknown): [name: string, text: string][] {
  if (value === null || value === undefined) return [];
  if (!Array.isArray(value) && !isObject(value)) return [[name, asText(value)]];
  const entries = Object.entries(value);
  if (entries.some(([key]) => /^$|[[\]]/.test(key))) {
    throw new BadValue(name, "This is sent in brackets, so no key may be empty or hold one");
  }
  return entries.flatMap(([key, item]) => inBrackets(`${name}[${key}]`, item));
}

// FormData would turn each line feed of a text into CR LF.
function setMultipart(request: Outgoing, parts: Part[]): void {
  const boundary = Array.from(crypto.getRandomValues(new Uint32Array(4)), (word) => word.toString(16)).join("");
  const quoted = (name: string) => `"${name.replace(/["\r\n]/g, encodeURIComponent).replaceAll("\\", "\\\\")}"`;
  const chunks = parts.flatMap(([name, value, type]) => [
    `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`,
    value instanceof Blob ? `; filename=${quoted(fileName(value))}\r\nContent-Type: ${mediaType(value)}` : "",
    type ? `\r\nContent-Type: ${type}` : "",
    "\r\n\r\n",
    value,
    "\r\n",
  ]);
  request.headers.set("content-type", `multipart/form-data; boundary=${boundary}`);
  request.body = new Blob([...chunks, `--${boundary}--\r\n`]);
  request.size = request.body.size;
}

const asText = (value: unknown): string => (typeof value === "string" ? value : printJson(value));

function escape(field: string, text: string): string {
  try {
    return encodeURIComponent(text);
  } catch {
    throw new BadValue(field, "The text has half of a surrogate pair");
  }
}

/** RFC 8187 allows fewer characters than a URL does. */
function extendedValue(text: string): string {
  return escape("name", text).replace(/['()*]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
}

function join(field: string, value: unknown, texts: string[]): string[] {
  if (Array.isArray(value) && texts.some((text) => text.includes(","))) {
    throw new BadValue(field, "This list is sent joined by commas, so no item may hold one");
  }
  return texts.length ? [texts.join(",")] : [];
}

function pathValue(field: string, text: string): string {
  if (/^\.{0,2}$/.test(text)) throw new BadValue(field, "A value in a path cannot be empty, '.' or '..'");
  return escape(field, text);
}

/** `Headers` would refuse the value too, but quote it, and it may be a secret. */
export function headerValue(field: string, text: string): string {
  if (/[^ -~]|^ | $/.test(text)) {
    throw new BadValue(field, "A header holds only printable ASCII, with no space at either end");
  }
  return text;
}
