// An input laid out as an HTTP request, in the way of the generated clients.

import { BINARY, disposition, toFile, withFilesAsJson } from "./files.js";
import { isNumber, own, toText } from "./json.js";
import { Problem } from "./problem.js";
import { choices, sole } from "./types.js";

const HEADER_VALUE = /^([!-~]([ -~]*[!-~])?)?$/;

/** Gives `{method, target, headers}` and at most one of `json`, `file`, `form` and `parts`. */
export function layOut(capability, input) {
  const request = { method: capability.method, target: capability.path, headers: {} };
  const query = [];
  const body = new Map(Object.entries(input));
  for (const field of capability.input.filter((each) => each.in && body.has(each.key))) {
    const [name, value] = [field.wire ?? field.key, body.get(field.key)];
    body.delete(field.key);
    if (field.in === "path")
      request.target = request.target.replace(`{${name}}`, () => segment(field, value));
    if (field.in === "query") query.push(...pairs(field, name, value));
    if (field.in === "header")
      texts(field, value).forEach((text) => (request.headers[name] = header(field, text)));
  }
  if (query.length) request.target += `${capability.path.includes("?") ? "&" : "?"}${encodePairs(query)}`;

  const whole = capability.input.find((field) => field.in === "body");
  const members = capability.input.filter((field) => !field.in);
  const value = whole
    ? own(input, whole.key)
    : members.length || capability.open
      ? Object.fromEntries(body)
      : undefined;
  if (value === undefined) return request;
  if (whole && value !== null && sole(whole.type).kind === "file") {
    const file = toFile(value);
    return withBody(request, { file }, file.type || capability.media_type || BINARY, {
      "Content-Disposition": disposition(file.name),
    });
  }
  if (!capability.encoding)
    return withBody(request, { json: value }, capability.media_type ?? "application/json");
  const form = formPairs(whole ? (sole(whole.type).fields ?? []) : members, value);
  if (capability.encoding === "multipart") return { ...request, parts: form };
  return withBody(request, { form }, "application/x-www-form-urlencoded");
}

function withBody(request, body, mediaType, more = {}) {
  const declared = Object.keys(request.headers).some((name) => name.toLowerCase() === "content-type");
  const headers = { ...(declared ? {} : { "Content-Type": mediaType }), ...more, ...request.headers };
  return { ...request, ...body, headers };
}

const encodePairs = (listed) => listed.map((pair) => pair.map(encodeURIComponent).join("=")).join("&");

function segment(field, value) {
  if (["", ".", ".."].includes(value))
    throw Problem.at(field.key, "A value in a path cannot be empty, '.' or '..'.");
  return encodeURIComponent(toText(value));
}

function header(field, text) {
  if (HEADER_VALUE.test(text)) return text;
  throw Problem.at(field.key, "A header holds only printable ASCII, with no space at either end.");
}

const formPairs = (fields, body) =>
  Object.entries(body).flatMap(([key, value]) => {
    const field = fields.find((each) => each.key === key) ?? { key, type: { kind: "list", item: "string" } };
    return pairs(field, key, value);
  });

function pairs(field, name, value) {
  if (field.style === "brackets") return inBrackets(name, value);
  if (field.style !== "flat") return texts(field, value).map((text) => [name, text]);
  return Object.entries(value).flatMap(([key, items]) =>
    [items].flat().flatMap((item) => (item === null ? [] : [[key, toText(item)]])),
  );
}

function inBrackets(name, value) {
  if (value === null) return [];
  if (typeof value !== "object" || isNumber(value)) return [[name, toText(value)]];
  const entries = Object.entries(value);
  if (entries.some(([key]) => /^$|[[\]]/.test(key))) {
    throw Problem.at(name, "This is sent in brackets, so no key may be empty or hold one.");
  }
  return entries.flatMap(([key, item]) => inBrackets(`${name}[${key}]`, item));
}

/** One text, or file, for each time that the field's name is sent. */
function texts(field, value) {
  const list = choices(field.type).find((type) => type.kind === "list");
  const many = Boolean(list) && Array.isArray(value);
  const { kind } = sole(many ? list.item : field.type);
  const declaredJson = choices(many ? list.item : field.type).every((type) => type.kind === "json");
  if (value === null && !declaredJson) return [];
  if (many && !value.length && field.default?.length) {
    throw Problem.at(field.key, "An empty list cannot be sent here: it would read as the default.");
  }
  const write = kind === "file" ? toFile : declaredJson ? (item) => JSON.stringify(item) : toText;
  const written = (many ? value : [value]).map((item) => write(item));
  if (!many || !written.length || !(field.joined || field.in === "header")) return written;
  if (written.some((text) => text.includes(","))) {
    throw Problem.at(field.key, "This list is sent joined by commas, so no item may hold one.");
  }
  return [written.join(",")];
}

export async function encodeBody(request) {
  if ("json" in request) return JSON.stringify(await withFilesAsJson(request.json));
  if (request.form) return encodePairs(request.form);
  return request.parts ? multipart(request.parts) : request.file;
}

// FormData would turn every line break in a text into CRLF.
function multipart(parts) {
  const boundary = `cockpit${crypto.getRandomValues(new Uint32Array(4)).join("")}`;
  const quoted = (name) => `"${name.replace(/[\r\n]/g, encodeURIComponent).replace(/["\\]/g, "\\$&")}"`;
  const chunks = parts.flatMap(([name, value]) => {
    const file =
      value instanceof File
        ? `; filename=${quoted(value.name)}\r\nContent-Type: ${value.type || BINARY}`
        : "";
    return [
      `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}${file}\r\n\r\n`,
      value,
      "\r\n",
    ];
  });
  return new Blob([...chunks, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}
