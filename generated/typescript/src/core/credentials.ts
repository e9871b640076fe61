// Credentials: which of those configured a call takes, and how each is written. The twin of credentials.py.
import { ApiError } from "./errors.js";
import { toBase64 } from "./files.js";
import { escape, headerValue } from "./request.js";
import type { Outgoing } from "./request.js";
import type { Auth, Wire } from "./wire.js";

export type Secrets = ReadonlyMap<string, string>;

const TOKEN = "token";
const HIDDEN = "[secret]";
const SHORTEST_HIDDEN = 8; // A shorter one would match all over an answer.

const carrier = (auth: Auth, name: string) =>
  Object.entries(auth.credentials ?? {}).find(([known]) => known === name)?.[1] ?? ([auth.scheme, auth.header] as const);

/** Those that are set, by name. */
export function secretsOf(auth: Auth | undefined, given: Record<string, string | undefined> = {}, token?: string) {
  const names = Object.keys(auth?.credentials ?? {}).filter((name) => name !== TOKEN);
  const secrets: Map<string, string> = new Map(token ? [[TOKEN, token]] : []);
  for (const [name, value] of Object.entries(given)) {
    if (!names.includes(name)) throw new TypeError(`There is no credential "${name}"; the spec has: ${names.join(", ") || "none"}`);
    if (value?.trim() === "") throw new TypeError(`The credential "${name}" is empty: pass undefined to call without it`);
    if (value) secrets.set(name, value);
  }
  return secrets;
}

/** The first set that is complete, or else the token. Part of a set is never sent. */
function choose({ security = [] }: Wire, secrets: Secrets) {
  const begun = security.filter((names) => names.some((name) => secrets.has(name)));
  const complete = begun.find((names) => names.every((name) => secrets.has(name)));
  if (complete) return complete;
  if (secrets.has(TOKEN)) return [TOKEN];
  if (!begun[0]) return [];
  const missing = begun[0].filter((name) => !secrets.has(name)).join(" and ");
  const detail = `The credentials ${begun[0].join(" and ")} go together, but ${missing} is not set.`;
  throw new ApiError({ code: "unauthenticated", status: 401, detail, fields: {} });
}

function spelled(name: string, scheme: string, secret: string) {
  // A password may end in a space.
  if (scheme === "basic") return `Basic ${toBase64(new TextEncoder().encode(secret.replace(/[\r\n]+$/, "")))}`;
  if (scheme === "query") return escape(name, secret.trim());
  return headerValue(name, scheme === "bearer" ? `Bearer ${secret.trim()}` : secret.trim());
}

/** A header that the call's input has set stays. */
export function addCredentials(request: Outgoing, wire: Wire, auth: Auth, secrets: Secrets) {
  for (const name of choose(wire, secrets)) {
    const [scheme, key] = carrier(auth, name);
    const value = spelled(name, scheme, secrets.get(name) ?? "");
    if (scheme === "query") {
      const [path, query = ""] = request.target.split(/\?(.*)/s);
      const start = `${escape(name, key)}=`;
      const others = query.split("&").filter((pair) => pair && !pair.startsWith(start));
      request.target = `${path}?${[...others, start + value].join("&")}`;
    } else if (!request.headers.has(key)) {
      request.headers.set(key, value);
    }
  }
}

/** A pattern for the text, however a server has escaped it for a URL or for JSON. */
function echoes(text: string) {
  const hex = (code: number, width: number) => code.toString(16).padStart(width, "0");
  const anyCase = (digits: string) => digits.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  return text.replace(/[^A-Za-z0-9]/gu, (sign) => {
    const code = hex(sign.codePointAt(0) ?? 0, 4);
    const inUrl = Array.from(new TextEncoder().encode(sign), (byte) => `%(?:25)?${anyCase(hex(byte, 2))}`).join("");
    return `(?:\\\\?\\u{${code}}|${inUrl}|\\\\u${anyCase(code)})`;
  });
}

/** For a failure's text, in which a server may repeat the URL, or quote the credential that it refused. */
export function hideSecrets(text: string, auth: Auth, secrets: Secrets) {
  for (const [name, secret] of secrets) {
    const [scheme, key] = carrier(auth, name);
    const plain = secret.trim();
    if (scheme === "query") text = text.replace(new RegExp(`(${echoes(`${key}=`)})${echoes(plain)}`, "gu"), `$1${HIDDEN}`);
    // An API that takes its key as the user leaves the password empty.
    const [user = "", password] = plain.split(/:(.*)/s);
    for (const one of [plain, password || user, spelled(name, "basic", secret).slice(6)]) {
      if (one.length >= SHORTEST_HIDDEN) text = text.replace(new RegExp(echoes(one), "gu"), HIDDEN);
    }
  }
  return text;
}
