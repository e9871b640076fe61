import { parse, parseOr } from "./json.js";
import { problemIn } from "./transport.js";

async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const pieces = chunk.value.split("\n");
    pieces[0] = pending + pieces[0];
    pending = pieces.pop();
    yield* pieces.map((line) => line.replace(/\r$/, ""));
  }
  if (pending) yield pending;
}

async function* events(response) {
  let [failed, data] = [false, []];
  for await (const line of lines(response)) {
    if (line.startsWith("data:")) data.push(line.slice(5).replace(/^ /, ""));
    if (line.startsWith("event:")) failed = line.slice(6).trim() === "error";
    if (line || !data.length) continue;
    const text = data.join("\n");
    if (failed) throw problemIn(text, response.status);
    yield parseOr(text, text);
    data = [];
  }
}

async function* documents(response) {
  for await (const line of lines(response)) {
    if (!line.trim()) continue;
    const item = parse(line);
    // An item that itself has this key is sent after a space.
    if (line.startsWith('{"$problem":')) throw problemIn(JSON.stringify(item.$problem), response.status);
    yield item;
  }
}

/** A stream's items as they arrive. A failure in mid-stream is thrown as a `Problem`. */
export const items = (response) =>
  response.headers.get("content-type")?.includes("event-stream") ? events(response) : documents(response);
