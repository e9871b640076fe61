// Calls a capability over its ordinary HTTP route.

import { BadValue } from "../client/errors.js";
import { root } from "./connect.js";
import { own } from "./json.js";
import { Problem } from "./problem.js";
import { checkToken, connection } from "./session.js";
import { inputType, withWholeNumbers } from "./types.js";

/** Gives `{status, milliseconds}` with the `value`, or a stream's `items`. */
export async function call(capability, input, signal) {
  refuseWhatBrowsersCannotSend(capability, input);
  const started = performance.now();
  try {
    const send = capability.shape === "stream" ? "stream" : "call";
    const sent = withWholeNumbers(inputType(capability), input);
    const { reply, ...answer } = await connection()[send](capability, sent, { signal });
    return { ...answer, status: reply.response.status, milliseconds: performance.now() - started };
  } catch (error) {
    if (error.status === 401) checkToken();
    if (capability.method !== "HEAD" || !error.status) throw error;
    const { status, statusText } = error;
    throw new Problem({ title: statusText || "Failed", status, detail: "An answer to HEAD has no details." });
  }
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
