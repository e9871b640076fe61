// An update starts from the thing's present values. Where the service allows that, it sends only what changed.

import { callWith } from "../core/call.js";
import { isObject, mapValues, objectOf, own, same } from "../core/json.js";
import { choices, fits, nullable, sole } from "../core/types.js";
import { rowNamedBy } from "./suggestions.js";

/** What `paths` finds in a record, as far as the capability's inputs can hold it. */
export const currentIn = (capability, paths, record) =>
  mapValues(paths, (path, key) => {
    const value = path.reduce(own, record);
    const { type } = capability.input.find((field) => field.key === key);
    // A blank control leaves an empty value as it is, unless the update replaces everything.
    if ([null, "", []].some((empty) => same(empty, value)) && capability.edits.partial) return undefined;
    const holds = (each) => fits(each, value) || (each.kind === "record" && isObject(value));
    return (value === null ? nullable(type) : choices(type).some(holds)) ? value : undefined;
  });

/** From the read of one thing, or else from its list. Gives undefined while the key is incomplete. */
export async function readCurrent(capability, values) {
  const { edits } = capability;
  if (!edits.current) return undefined;
  const record = edits.call ? await callWith(edits, values) : (await rowNamedBy(capability, values))?.row;
  return record ? currentIn(capability, edits.current, record) : undefined;
}

/** What a field that had a value becomes when it is left blank. */
function emptied(field) {
  if (nullable(field.type)) return null;
  const type = sole(field.type);
  const text = type.kind === "string" && !type.minLength && !type.pattern;
  return text ? "" : own({ list: [], map: {} }, type.kind);
}

/** Gives the input without its unchanged values, whether any `changed`, and complaints about the rest. */
export function changesOnly(fields, current, input, whole) {
  const errors = [];
  let changed = Object.keys(input).some((key) => !fields.some((field) => field.key === key));
  function sent(field) {
    const [before, now] = [own(current, field.key), own(input, field.key)];
    if (field.key === whole && sole(field.type).kind === "record" && isObject(before) && isObject(now)) {
      const inner = changesOnly(sole(field.type).fields, before, now);
      errors.push(...inner.errors.map((error) => ({ ...error, field: `${field.key}.${error.field}` })));
      changed ||= inner.changed;
      return inner.input;
    }
    if (field.locates || field.guard) return now;
    // A value with a default would be reset if it were left out.
    if (same(before, now)) return field.optional && field.default === undefined ? undefined : now;
    changed = true;
    if (now !== undefined) return now;
    const blank = field.default === undefined ? emptied(field) : field.default;
    if (blank === undefined)
      errors.push({ field: field.key, message: "This cannot be emptied. Enter a value." });
    return blank;
  }
  const values = Object.fromEntries(fields.map((field) => [field.key, sent(field)]));
  return { input: objectOf(Object.entries({ ...input, ...values })), changed, errors };
}
