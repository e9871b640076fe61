// Standard Webhooks: a receiver's reading of a request. It needs only Web Crypto.
import { Decoder, type Shape, type Shapes } from "./conversion.js";
import { BadValue } from "./errors.js";
import { fromBase64, toBase64 } from "./files.js";
import { isObject, own, parseJson } from "./json.js";

/** The request is not a fresh, genuine event. Answer it with status 400. */
export class InvalidEvent extends Error {
  override readonly name = "InvalidEvent";
}

export interface BaseEvent {
  /** The same in each attempt to deliver this event. */
  id: string;
  /** When it happened, or else when it was sent. */
  timestamp: string;
}

/** A genuine event of a type that this package does not know. Its data is plain JSON. */
export interface UnknownEvent extends BaseEvent {
  /** The type as it was sent. Declared as `string`, it would keep a `switch` from narrowing the others. */
  type: `${string} (unknown)`;
  data: unknown;
}

export type RawBody = string | Uint8Array | ArrayBuffer;
/** Those of `fetch`, or of Node.js. */
export type RequestHeaders = { get(name: string): string | null } | Readonly<Record<string, string | string[] | undefined>>;
export type Secrets = string | readonly string[];

export interface VerifyOptions {
  /** The most seconds between the request's signing and now. By default 300. */
  tolerance?: number | undefined;
  /** The event's type, where the body does not say it. */
  type?: string | undefined;
}

export interface EventTable {
  events: Readonly<Record<string, { payload: Shape; bare?: boolean }>>;
  shapes: Shapes;
}

const HMAC = { name: "HMAC", hash: "SHA-256" };
const DATE_TIME = /^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:\d\d)$/i;

export async function readEvent(
  table: EventTable,
  body: RawBody,
  headers: RequestHeaders,
  secrets: Secrets,
  options: VerifyOptions,
): Promise<unknown> {
  const raw = toBytes(body);
  const { id, sent } = await authenticate(raw, headers, secrets, options.tolerance ?? 300);
  const document = parse(raw);
  const { type: named, timestamp: stated, data } = isObject(document) ? document : ({} as Record<string, unknown>);
  const type = options.type || (typeof named === "string" ? named : "");
  const timestamp = typeof stated === "string" && DATE_TIME.test(stated) ? stated : sent.toISOString();
  const declared = own(table.events, type);
  if (!declared) return { id, timestamp, type, data: data === undefined ? document : data };
  try {
    const payload = declared.bare ? document : (data ?? null);
    return { id, timestamp, type, data: new Decoder(table.shapes).whole(payload, declared.payload) };
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
    throw new InvalidEvent(`The payload of ${type} is not as declared: ${error.field || "value"}: ${error.message}`);
  }
}

function toBytes(body: RawBody): Uint8Array {
  if (typeof body === "string") return new TextEncoder().encode(body);
  if (ArrayBuffer.isView(body)) return body;
  if (body instanceof ArrayBuffer) return new Uint8Array(body);
  throw new TypeError("The signature covers the body's exact bytes: pass those, and not parsed JSON.");
}

function parse(body: Uint8Array): unknown {
  try {
    return parseJson(new TextDecoder("utf-8", { fatal: true }).decode(body));
  } catch {
    throw new InvalidEvent("The body is not JSON.");
  }
}

async function authenticate(body: Uint8Array, headers: RequestHeaders, secrets: Secrets, tolerance: number) {
  // First, so that a bad secret is never taken for a bad request.
  const keys = await Promise.all((Array.isArray(secrets) && secrets.length ? secrets : [secrets]).map(toKey));
  const id = header(headers, "webhook-id");
  const sent = header(headers, "webhook-timestamp");
  const offered = header(headers, "webhook-signature").split(" ");
  if (!/^\d{1,11}$/.test(sent)) throw new InvalidEvent("The header webhook-timestamp is not a time in seconds.");
  const start = new TextEncoder().encode(`${id}.${sent}.`);
  const content = new Uint8Array(start.length + body.length);
  content.set(start);
  content.set(body, start.length);
  const digests = await Promise.all(keys.map((key) => crypto.subtle.sign(HMAC, key, content)));
  const expected = digests.map((digest) => `v1,${toBase64(new Uint8Array(digest))}`);
  if (!offered.some((one) => expected.some((other) => equalInConstantTime(one, other)))) {
    throw new InvalidEvent("No signature matches. Check the secret, and pass the body exactly as it came.");
  }
  const age = Date.now() / 1000 - Number(sent);
  if (!(Math.abs(age) <= tolerance)) {
    throw new InvalidEvent(`The timestamp is too ${age > 0 ? "old" : "new"}: over ${tolerance} s from now.`);
  }
  return { id, sent: new Date(Number(sent) * 1000) };
}

function header(headers: RequestHeaders, name: string): string {
  const value: unknown =
    typeof headers.get === "function"
      ? headers.get(name)
      : Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1];
  if (!value) throw new InvalidEvent(`The header ${name} is missing.`);
  return [value].flat().join(" ");
}

function toKey(secret: unknown) {
  const text = typeof secret === "string" ? secret.trim().replace(/^whsec_|={1,2}$/g, "") : "";
  if (!/^[A-Za-z0-9+/]+$/.test(text) || text.length % 4 === 1) {
    throw new TypeError("A webhook secret is whsec_ and then base64. This one is empty or is not.");
  }
  return crypto.subtle.importKey("raw", new Uint8Array(fromBase64(text, "")), HMAC, false, ["sign"]);
}

// `subtle.verify` would hash the body again for each signature that a stranger offers.
function equalInConstantTime(offered: string, expected: string): boolean {
  let difference = offered.length ^ expected.length;
  for (let at = 0; at < expected.length; at++) difference |= offered.charCodeAt(at) ^ expected.charCodeAt(at);
  return difference === 0;
}
