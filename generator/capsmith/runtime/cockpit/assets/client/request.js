// A wire plan and an input -> an HTTP request. The twin of the Python client's requests.py.
import { BadValue } from "./errors.js";
import { BINARY, toFile, withFilesAsJson } from "./files.js";
import { isObject, printJson, toText } from "./json.js";
import { firstMatch, JSON_PATCH } from "./media.js";
/*:: import type { Fields, Parameter, Wire } from "./wire.js";

type Pair = [name: string, text: string];
type Part = [name: string, content: string | File, mediaType?: string];

interface Layout {
  target: string;
  headers: Pair[];
  body?: string | File;
  parts?: Part[];
}

export interface Outgoing {
  method: string;
  target: string;
  headers: Headers;
  body: string | Blob | null;
} */

const JSON_TYPE = "application/json";
const ACCEPT /*: Record<string, string> */ = { file: "*/*", sse: "text/event-stream", ndjson: "application/x-ndjson" };

export async function buildRequest(wire /*: Wire */, input /*: Fields */) /*: Promise<Outgoing> */ {
  const prepared = Object.entries(input).map(async ([key, value]) => [
    key,
    travelsRaw(wire, key) ? value : await withFilesAsJson(value),
  ]);
  const { target, headers, body = null, parts } = layOut(wire, Object.fromEntries(await Promise.all(prepared)));
  const request /*: Outgoing */ = { method: wire.method, target, headers: new Headers(headers), body };
  if (!request.headers.has("accept")) request.headers.set("accept", accept(wire));
  // A browser would hide the redirect that is the answer. Our server then gives its headers with a 200.
  if ((wire.status ?? 0) > 300) request.headers.append("prefer", "no-redirect");
  if (parts) {
    request.body = multipart(parts);
    request.headers.set("content-type", request.body.type);
  }
  return request;
}

function accept({ answer = "json", produces } /*: Wire */) {
  if (produces) return produces.map((name, place) => (place ? `${name};q=0.9` : name)).join(", ");
  return `${ACCEPT[answer] ?? JSON_TYPE}, application/problem+json;q=0.9, */*;q=0.1`;
}

/** Whether an input's files are a body or parts of their own. Any other file is a record in JSON. */
export const travelsRaw = ({ body, body_key, parameters = [] } /*: Wire */, key /*: string */) =>
  body === "file" ? key === body_key : parameters.some((one) => one.key === key && one.reads === "file");

/** Gives the path with its query, the headers, and a `body` or the `parts` of one. */
export function layOut(wire /*: Wire */, input /*: Fields */) /*: Layout */ {
  const rest = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const layout /*: Layout */ = { target: wire.path, headers: [] };
  const query /*: Pair[][] */ = [];
  for (const parameter of wire.parameters ?? []) {
    const { key, location, wire: name = key } = parameter;
    const value = rest.get(key);
    if (location === "path") layout.target = layout.target.replace(`{${name}}`, () => pathValue(parameter, value));
    if (location === "part" || !rest.delete(key) || value === null) continue;
    if (location === "query") query.push(pairs(parameter, value));
    if (location === "header") layout.headers.push([name, headerValue(key, texts(parameter, value).join())]);
  }
  if (!wire.body && wire.open) {
    query.push(flat(Object.fromEntries(rest)));
  } else if (!wire.body || wire.body_key !== undefined) {
    const unknown = [...rest.keys()].find((key) => key !== wire.body_key);
    if (unknown !== undefined) throw new BadValue(unknown, "Unknown field");
  }
  const encoded = urlEncode(query.flat()).replaceAll("%2C", ",");
  if (encoded) layout.target += (wire.path.includes("?") ? "&" : "?") + encoded;
  const body = wire.body_key === undefined ? Object.fromEntries(rest) : rest.get(wire.body_key);
  if (wire.body && body !== undefined) addBody(layout, wire, body);
  return layout;
}

function addBody(layout /*: Layout */, wire /*: Wire */, body /*: unknown */) {
  const others = wire.other_media_types ?? [];
  if (wire.body === "json" || wire.body === "text") {
    layout.body = wire.body === "json" ? printJson(body) : toText(body);
    const patch = Array.isArray(body) && firstMatch(others, JSON_PATCH);
    layout.headers.push(["Content-Type", patch || (wire.media_type ?? JSON_TYPE)]);
  } else if (wire.body === "file") {
    const { name, type } = (layout.body = toFile(body, wire.body_key));
    const plain = /^[\w.~ -]*$/.test(name);
    layout.headers.push(
      ["Content-Type", wire.media_type && !firstMatch(others, type || BINARY) ? wire.media_type : type || BINARY],
      ["Content-Disposition", `attachment; ${plain ? `filename="${name}"` : `filename*=UTF-8''${escape("name", name)}`}`],
    );
  } else {
    const parts = Object.entries(body /*:: as Fields */).flatMap(([key, value]) => {
      const declared = wire.parameters?.find((one) => one.location === "part" && one.key === key);
      return partsOf(declared ?? { key, location: "part", many: true }, value);
    });
    if (wire.body === "multipart") {
      layout.parts = parts;
    } else {
      layout.body = urlEncode(parts /*:: as Pair[] */).replaceAll("%20", "+");
      layout.headers.push(["Content-Type", "application/x-www-form-urlencoded"]);
    }
  }
}

function partsOf(parameter /*: Parameter */, value /*: unknown */) /*: Part[] */ {
  const { key, reads, style, wire: name = key } = parameter;
  if (reads === "file") return items(parameter, value).map((file) => [name, toFile(file, key)]);
  return pairs(parameter, value).map((pair) => (reads === "json" && !style ? [...pair, JSON_TYPE] : pair));
}

function pairs(parameter /*: Parameter */, value /*: unknown */) /*: Pair[] */ {
  const { key, style, wire: name = key } = parameter;
  if (style === "brackets") return inBrackets(name, value);
  if (style === "flat") return flat(value /*:: as Fields */);
  return texts(parameter, value).map((text) => [name, text]);
}

const flat = (entries /*: Fields */) =>
  Object.entries(entries).flatMap(([key, value]) => pairs({ key, location: "query", many: true }, value));

function inBrackets(name /*: string */, value /*: unknown */) /*: Pair[] */ {
  if (value === null) return [];
  if (!Array.isArray(value) && !isObject(value)) return [[name, toText(value)]];
  const entries = Object.entries(value);
  if (entries.some(([key]) => /^$|[[\]]/.test(key))) {
    throw new BadValue(name, "This is sent in brackets, so no key may be empty or hold one");
  }
  return entries.flatMap(([key, item]) => inBrackets(`${name}[${key}]`, item));
}

/** One text for each time that the parameter's name is sent. */
function texts(parameter /*: Parameter */, value /*: unknown */) {
  const written = items(parameter, value).map(parameter.reads === "json" ? printJson : toText);
  if (parameter.explode !== false || !written.length) return written;
  if (written.some((text) => text.includes(","))) {
    throw new BadValue(parameter.key, "This list is sent joined by commas, so no item may hold one");
  }
  return [written.join()];
}

function items({ key, reads, many, filled } /*: Parameter */, value /*: unknown */) /*: unknown[] */ {
  if (value === null && !reads?.includes("json")) return [];
  if (!many || !Array.isArray(value)) return [value];
  if (filled && !value.length) {
    throw new BadValue(key, "An empty list cannot be sent here: it would read as the default");
  }
  return value;
}

// FormData would turn each line feed of a text into CR LF.
function multipart(parts /*: Part[] */) {
  const boundary = Array.from(crypto.getRandomValues(new Uint32Array(4)), (word) => word.toString(16)).join("");
  const quoted = (name /*: string */) => `"${name.replace(/["\r\n]/g, encodeURIComponent).replaceAll("\\", "\\\\")}"`;
  const chunks = parts.flatMap(([name, content, type]) => [
    `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`,
    content instanceof File ? `; filename=${quoted(content.name)}\r\nContent-Type: ${content.type || BINARY}` : "",
    type ? `\r\nContent-Type: ${type}` : "",
    "\r\n\r\n",
    content,
    "\r\n",
  ]);
  return new Blob([...chunks, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}

/** Leaves only what RFC 3986 calls unreserved. */
export function escape(field /*: string */, text /*: string */) {
  if (/\p{Surrogate}/u.test(text)) throw new BadValue(field, "The text has half of a surrogate pair");
  return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

const urlEncode = (listed /*: Pair[] */) =>
  listed.map(([name, text]) => `${escape(name, name)}=${escape(name, text)}`).join("&");

function pathValue({ key, segments } /*: Parameter */, value /*: unknown */) {
  if (value === undefined || value === null) throw new BadValue(key, "Field required");
  const escaped = [value].flat().map((item) => escape(key, toText(item))).join();
  const text = segments ? escaped.replaceAll("%2F", "/") : escaped;
  if (/^$|(^|\/)\.\.?(\/|$)/.test(text)) throw new BadValue(key, "A value in a path cannot be empty, '.' or '..'");
  const pattern = segments?.replaceAll(".", "\\.").replaceAll("**", ".+").replaceAll("*", "[^/]+");
  if (pattern && !new RegExp(`^${pattern}$`).test(text)) throw new BadValue(key, `Input should have the form ${segments}`);
  return text;
}

/** `Headers` would refuse the value too, but quote it, and it may be a secret. */
export function headerValue(field /*: string */, text /*: string */) {
  if (/[^ -~]|^ | $/.test(text)) {
    throw new BadValue(field, "A header holds only printable ASCII, with no space at either end");
  }
  return text;
}
