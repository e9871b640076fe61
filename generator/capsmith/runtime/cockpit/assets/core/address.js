// A page's address, all of it in the fragment so that no server or proxy logs it:
// `#/books`, `#/books.list?format=paper&tags[]=sea&limit:=5`, or `#/books.get/form?…` to fill in and not run.

import { holdsFile, mapValues, parseOr } from "./json.js";
import { inputType, withoutSecrets } from "./types.js";

const encode = (text) => encodeURIComponent(text.toWellFormed());

function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function pairs([key, value]) {
  if (typeof value === "string") return `${encode(key)}=${encode(value)}`;
  const strings = Array.isArray(value) && value.length && value.every((item) => typeof item === "string");
  if (strings) return value.map((item) => `${encode(key)}[]=${encode(item)}`);
  return `${encode(key)}:=${encode(JSON.stringify(value))}`;
}

/** The input must hold no secret. */
export function address(name, input = {}, { run = true } = {}) {
  const query = Object.entries(input).flatMap(pairs).join("&");
  return `#/${name}${run ? "" : "/form"}${query && "?"}${query}`;
}

/** The address of a whole call, for a link that someone copies. One that loses a secret or a file is not the same call, so it does not run. */
export function addressOfCall(capability, input) {
  const open = withoutSecrets(inputType(capability), input, () => undefined);
  const shared = mapValues(open, (value) => (holdsFile(value) ? undefined : value));
  return address(capability.name, shared, { run: JSON.stringify(shared) === JSON.stringify(input) });
}

export function currentAddress() {
  const [, name, form, query] = /^#?\/?([^/?]*)(\/form)?[^?]*\??(.*)$/s.exec(location.hash);
  const input = new Map();
  for (const pair of query.split("&").filter(Boolean)) {
    const [, written, mark, encoded] = /^(.*?)(\[\]|:|)(?:=(.*))?$/s.exec(pair);
    const [key, text] = [decode(written), decode(encoded ?? "")];
    if (mark === "[]") input.set(key, [input.get(key) ?? [], text].flat());
    else input.set(key, mark ? parseOr(text, text) : text);
  }
  return { name: decode(name), input: Object.fromEntries(input), run: !form };
}

export const replaceAddress = (hash) => history.replaceState(history.state, "", hash);

/** An entry of the history is for whoever saw it. Anyone else who goes back to it gets the first page. */
export function claimAddress(owner) {
  const foreign = history.state?.owner && history.state.owner !== owner;
  history.replaceState({ owner }, "", foreign ? "#/" : location.href);
}

/** A sign-in link's code. At once, the `address` that `owner` last saw takes its place in the history. */
export function takeCode({ owner, address: last = "#/" }) {
  const code = /^#code=([^&]*)/.exec(location.hash)?.[1];
  if (code === undefined) return undefined;
  history.replaceState({ owner }, "", last);
  return decode(code);
}
