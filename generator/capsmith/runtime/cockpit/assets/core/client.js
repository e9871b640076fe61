// Calls a capability over its ordinary HTTP route.

import { BINARY, nameIn } from "./files.js";
import { objectOf, parse, parseOr } from "./json.js";
import { Problem } from "./problem.js";
import { encodeBody, layOut } from "./request.js";
import { checkToken, credentials } from "./session.js";
import { items } from "./stream.js";
import { root, send } from "./transport.js";
import { TEXT_KINDS, choices, sole } from "./types.js";

/** Gives `{status, milliseconds}` with the `value`, or a stream's `items`. Throws a `Problem`. */
export async function call(capability, input, signal) {
  const request = layOut(capability, input);
  const body = await encodeBody(request);
  refuseWhatBrowsersCannotSend(capability, request, body);
  const options = credentials();
  // An input may be the token's own header, and then wins.
  const headers = new Headers(options.headers);
  Object.entries(request.headers).forEach(([name, text]) => headers.set(name, text));
  const started = performance.now();
  let response;
  try {
    response = await send(request.target, {
      ...options,
      method: request.method,
      headers,
      body,
      signal,
    });
  } catch (error) {
    if (error.document?.status === 401) checkToken();
    throw error;
  }
  const answer =
    capability.shape === "stream"
      ? { items: items(response) }
      : { value: await output(capability, response) };
  return { ...answer, status: response.status, milliseconds: performance.now() - started };
}

function refuseWhatBrowsersCannotSend(capability, { method, headers }, body) {
  if (method === "TRACE" || (body !== undefined && ["GET", "HEAD"].includes(method))) {
    const detail = `A browser cannot send ${method}${body ? " with a body" : ""}. Copy the call as curl instead.`;
    throw new Problem({ title: "Not sent", detail });
  }
  // `fetch` would drop these without a word.
  const kept = new Request(root, { headers }).headers;
  const name = Object.keys(headers).find((each) => !kept.has(each));
  if (!name) return;
  const field = capability.input.find((each) => each.in === "header" && (each.wire ?? each.key) === name);
  throw Problem.at(field.key, `A browser cannot send the header ${name}. Copy the call as curl instead.`);
}

const outputField = (capability, key) => sole(capability.output).fields.find((field) => field.key === key);

export function answersWithFile(capability) {
  const { output, output_body: key } = capability;
  return Boolean(output) && sole(key ? outputField(capability, key).type : output).kind === "file";
}

async function output(capability, response) {
  if (!capability.output) return undefined;
  const body = answersWithFile(capability) ? await file(response) : await json(response);
  if (!capability.output_headers && !capability.output_body) return body;
  const fromHeaders = Object.entries(capability.output_headers ?? {}).map(([key, name]) => {
    const text = response.headers.get(name);
    return [key, text === null ? undefined : fromText(outputField(capability, key).type, text)];
  });
  return {
    ...(capability.output_body ? { [capability.output_body]: body } : body),
    ...objectOf(fromHeaders),
  };
}

async function json(response) {
  const text = await response.text();
  try {
    return text ? parse(text) : null;
  } catch {
    const detail = "The answer is not JSON. A proxy may have answered in place of the service.";
    throw new Problem({ title: "Unexpected answer", status: response.status, detail });
  }
}

async function file(response) {
  const name = nameIn(response.headers.get("content-disposition")) ?? "file";
  return new File([await response.blob()], name, { type: response.headers.get("content-type") ?? BINARY });
}

function fromText(ref, text) {
  const type = sole(ref);
  if (type.kind === "list")
    return text ? text.split(",").map((item) => fromText(type.item, item.trim())) : [];
  const textual = choices(ref).some((each) => TEXT_KINDS.includes(each.kind) || each.values?.includes(text));
  return textual ? text : parseOr(text, text);
}
