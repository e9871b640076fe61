// JSON in which no integer loses digits. Node 20 has neither `JSON.rawJSON` nor a reviver that sees the
// source, so a large integer passes through the built-in functions as a marked string.

const MARK = `bigint-${Math.random().toString(36).slice(2)}:`;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]{15,}/g;

export function parseJson(text: string): unknown {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  let inString = false;
  const marked = text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') inString = !inString;
    const large = !inString && /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
    return large ? `"${MARK}${token}"` : token;
  });
  return JSON.parse(marked, (_, value) =>
    typeof value === "string" && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value,
  );
}

export function printJson(value: unknown) {
  try {
    return JSON.stringify(value); // Several times as fast without a replacer, but it refuses a bigint.
  } catch {
    return JSON.stringify(value, (_, item) => (typeof item === "bigint" ? MARK + item : item)).replace(MARKED, "$1");
  }
}

export const toText = (value: unknown) => (typeof value === "string" ? value : printJson(value));

/** The Cockpit keeps a number as raw JSON where a double would change its digits. */
export function isObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return false;
  const raw = (JSON as { isRawJSON?: (value: unknown) => boolean }).isRawJSON?.(value);
  return !(value instanceof Blob) && !raw;
}

/** A copy with what `change` makes of each member, and without those that are undefined. */
export function mapMembers(object: object, change: (member: unknown, key: string) => unknown) {
  // Once spread, even `__proto__` is a plain member to assign to.
  const copy: Record<string, unknown> = { ...object };
  for (const key of Object.keys(copy)) {
    if (copy[key] === undefined) delete copy[key];
    else copy[key] = change(copy[key], key);
  }
  return copy;
}

/** A member by a name from outside, which may be `constructor` or `__proto__`. */
export function own<T>(object: Readonly<Record<string, T>> | undefined, key: string) {
  return object != null && Object.hasOwn(object, key) && isObject(object) ? object[key] : undefined;
}
