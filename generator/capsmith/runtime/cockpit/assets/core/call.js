// Calls a capability over its ordinary HTTP route.

import { BadValue, TransportError, UnexpectedResponse } from "../client/errors.js";
import { connect, root } from "./connect.js";
import { description, loadCapability } from "./description.js";
import { mapValues, own } from "./json.js";
import { Problem } from "./problem.js";
import { checkToken, freshToken, may } from "./session.js";
import { watchedFetch } from "./transfer.js";
import { inputType, withWholeNumbers } from "./types.js";

/** Gives `{status, milliseconds}` with the `value`, or a stream's `items`. */
export async function call(capability, input, { signal, onprogress, anonymous, idempotencyKey } = {}) {
  refuseWhatBrowsersCannotSend(capability, input);
  const started = performance.now();
  try {
    const send = capability.shape === "stream" ? "stream" : "call";
    const sent = withWholeNumbers(inputType(capability), input);
    const token = anonymous ? undefined : await freshToken();
    const connection = connect(description.service.auth, token, onprogress && watchedFetch(onprogress));
    const { reply, ...answer } = await connection[send](capability, sent, { signal, idempotencyKey });
    return { ...answer, status: reply.response.status, milliseconds: performance.now() - started };
  } catch (error) {
    if (error.status === 401) checkToken();
    if (capability.effect !== "read" && isCutOff(error)) throw Problem.unsure(error, idempotencyKey);
    if (capability.method !== "HEAD" || !error.status) throw error;
    const { status, statusText } = error;
    throw new Problem({ title: statusText || "Failed", status, detail: "An answer to HEAD has no details." });
  }
}

/** No answer, half of one, or a proxy's word that it got none. */
const isCutOff = (error) =>
  error instanceof TransportError ||
  (error instanceof UnexpectedResponse && (error.status < 300 || [502, 504].includes(error.status)));

/** The value of the read that a hint names, given a form's values. Undefined while they do not suffice. */
export async function callWith({ call: name, takes = {} }, values) {
  const capability = await loadCapability(name);
  const input = mapValues(takes, (key) => own(values, key));
  const usable = ({ key, optional }) =>
    own(input, key) === undefined ? optional : !own(input[key], "$typed");
  return may(capability) && capability.input.every(usable)
    ? (await call(capability, input)).value
    : undefined;
}

function refuseWhatBrowsersCannotSend({ method, body, body_key, parameters = [] }, input) {
  const hasBody = body && (body_key === undefined || own(input, body_key) !== undefined);
  if (method === "TRACE" || (hasBody && ["GET", "HEAD"].includes(method))) {
    const detail = `A browser cannot send ${method}${hasBody ? " with a body" : ""}. Copy the call as curl instead.`;
    throw new Problem({ title: "Not sent", detail });
  }
  for (const { key, location, wire: name = key } of parameters) {
    if (location !== "header" || own(input, key) === undefined) continue;
    // `fetch` would drop these without a word.
    if (!new Request(root, { headers: [[name, "-"]] }).headers.has(name)) {
      throw new BadValue(key, `A browser cannot send the header ${name}. Copy the call as curl instead.`);
    }
  }
}
