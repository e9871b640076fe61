// JSON whose numbers keep their digits. One that a double would change stays raw JSON text.

import { isObject, toText } from "../client/json.js";

export { isObject, own, toText } from "../client/json.js";

export const parse = (text) =>
  JSON.parse(text, (_, value, { source }) =>
    typeof value === "number" && String(value) !== source ? JSON.rawJSON(source) : value,
  );

export const pretty = (value) => JSON.stringify(value, null, 2);

const comparable = (value) =>
  JSON.stringify(value, (_, each) =>
    each instanceof File ? [each.name, each.size, each.lastModified] : each,
  );

export const same = (one, other) => comparable(one) === comparable(other);

export const isNumber = (value) => typeof value === "number" || JSON.isRawJSON(value);

export const toNumber = (value) => Number(toText(value));

/** An object of the entries that have a value. */
export const objectOf = (entries) => Object.fromEntries(entries.filter(([, value]) => value !== undefined));

export const mapValues = (object, change) =>
  objectOf(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

export function parseOr(text, fallback) {
  try {
    return parse(text);
  } catch {
    return fallback;
  }
}

export const holdsFile = (value) =>
  value instanceof File ||
  ((Array.isArray(value) || isObject(value)) && Object.values(value).some(holdsFile));
