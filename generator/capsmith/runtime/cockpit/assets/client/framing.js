// A stream's bytes -> the text of each item. Only the item being read is held in memory.

/*:: type Chunks = AsyncIterable<Uint8Array>;
type Frames = AsyncGenerator<{ event?: string; data: string }>; */

/** The last one is what follows the last line break, and is marked as incomplete. */
async function* lines(chunks /*: Chunks */) /*: AsyncGenerator<[line: string, complete: boolean]> */ {
  const decoder = new TextDecoder();
  let pending = "";
  let afterReturn = false;
  for await (const chunk of chunks) {
    const text = decoder.decode(chunk, { stream: true });
    const [first = "", ...others] = text.slice(afterReturn && text.startsWith("\n") ? 1 : 0).split(/\r\n|[\r\n]/);
    afterReturn = text.endsWith("\r");
    pending += first;
    for (const next of others) {
      yield [pending, true];
      pending = next;
    }
  }
  yield [pending + decoder.decode(), false];
}

/** Also reads one JSON document over many lines, which is how some servers answer when asked not to stream. */
export async function* ndjson(chunks /*: Chunks */) /*: Frames */ {
  let document /*: string | undefined */;
  for await (const [line] of lines(chunks)) {
    if (document !== undefined) document += `\n${line}`;
    else if (/^\s*[{[]/.test(line) && !/[}\]]\s*$/.test(line)) document = line;
    else if (line.trim()) yield { data: line };
  }
  if (document !== undefined) yield { data: document };
}

export async function* sse(chunks /*: Chunks */) /*: Frames */ {
  let event = "message";
  let data /*: string[] */ = [];
  for await (const [line, complete] of lines(chunks)) {
    const [, name, value = ""] = /^([^:]*):? ?(.*)$/s.exec(line) ?? [];
    if (name === "event") event = value;
    if (name === "data") data.push(value);
    // The standard drops an event that the stream ends in. Losing an item silently would be worse.
    if (line === "" || !complete) {
      if (data.some(Boolean)) yield { event, data: data.join("\n") };
      [event, data] = ["message", []];
    }
  }
}
