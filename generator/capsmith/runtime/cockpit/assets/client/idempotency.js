// The header Idempotency-Key, which the IETF's draft makes a quoted string.
import { BadValue } from "./errors.js";
/*:: import type { Route } from "./wire.js"; */

export const HEADER = "idempotency-key";
// The code of a repeat whose first call is still under way.
export const IN_PROGRESS = "idempotency.in_progress";

/** A UUID. `crypto.randomUUID` is missing from a page that came over plain HTTP. */
export function newKey() {
  const form = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx";
  const random = crypto.getRandomValues(new Uint8Array(form.length));
  const digit = (mark /*: string */, bits = 0) => (mark === "x" ? bits & 15 : 8 | (bits & 3)).toString(16);
  return form.replace(/[xy]/g, (mark, at) => digit(mark, random[at]));
}

/** The header's value. One that the spec declares may have a format, which quotes would break. */
export function keyHeader({ parameters = [] } /*: Route */, key /*: string */) {
  if (!/^[ -~]{1,255}$/.test(key) || !key.trim()) {
    throw new BadValue("Idempotency-Key", "A key is 1 to 255 printable ASCII characters, such as a UUID");
  }
  const declared = parameters.some((one) => one.location === "header" && (one.wire ?? one.key).toLowerCase() === HEADER);
  return declared || key.startsWith('"') ? key : JSON.stringify(key);
}
