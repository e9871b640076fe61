import { isObject, parseOr } from "./json.js";
import { Problem } from "./problem.js";

/** Where the service is mounted, with a final slash. */
export const root = new URL("../../../../", import.meta.url).href;

const EXCERPT_LENGTH = 2000;

/** Gives a successful response, or throws a `Problem`. */
export async function send(path, options = {}) {
  let response;
  try {
    response = await fetch(root + path.slice(1), options);
  } catch (error) {
    throw options.signal?.aborted
      ? error
      : new Problem({
          title: "No answer",
          detail: `The service at ${root} cannot be reached (${error.message}).`,
        });
  }
  if (response.ok) return response;
  const { status, statusText } = response;
  if (options.method !== "HEAD") throw problemIn(await response.text(), status);
  throw new Problem({ title: statusText || "Failed", status, detail: "An answer to HEAD has no details." });
}

export function problemIn(text, status) {
  const document = parseOr(text);
  if (isObject(document) && typeof document.code === "string") return new Problem({ status, ...document });
  const detail = text.trim().slice(0, EXCERPT_LENGTH) || "The answer was empty.";
  return new Problem({ title: "Unexpected answer", status, detail });
}
