// The other end of callers.TypeScriptCaller: a call on each line of standard input, its outcome on standard output.
import { createInterface } from "node:readline";

for await (const line of createInterface({ input: process.stdin })) {
  const { folder } = JSON.parse(line);
  const { parseJson, printJson } = await import(`${folder}/core/json.js`);
  const { withFilesAsJson } = await import(`${folder}/core/files.js`);
  const { Client } = await import(`${folder}/index.js`);
  const { options, path, input } = parseJson(line);
  try {
    let output = await path.reduce((group, name) => group[name], new Client(options))(input);
    if (output?.[Symbol.asyncIterator]) {
      const items = [];
      for await (const item of output) items.push(item);
      output = items;
    }
    console.log(printJson({ output: await withFilesAsJson(output) }));
  } catch (error) {
    const { message, code, status, fields, body, retryAfter: retry_after } = error;
    const kinds = [];
    for (let kind = error.constructor; kind.name; kind = Object.getPrototypeOf(kind)) kinds.push(kind.name);
    console.log(printJson({ error: { message, kinds, code, status, fields, body, retry_after } }));
  }
}
