// Calls the compiled TypeScript client: a step on each line of standard input, its answer on standard output.
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [folder, url] = process.argv.slice(2);
const load = (name) => import(pathToFileURL(`${folder}/${name}.js`));
const [{ ApiError, Client }, tables, { Decoder, Encoder }, { parseJson, printJson }, { withFilesAsJson }] = await Promise.all(
  ["index", "service", "core/conversion", "core/json", "core/files"].map(load),
);

/** Makes of an example's JSON what a caller would write: bytes and files, but no defaults. */
class Arguments extends Decoder {
  finish(record) {
    return record;
  }

  leaf(value, primitive, path) {
    return primitive === "bytes" || primitive === "file" ? super.leaf(value, primitive, path) : value;
  }
}

async function call({ token, input, typescript, handler }) {
  const { service, [handler]: operation } = tables;
  const method = typescript.reduce((group, name) => group[name], new Client({ url, token, retries: 0, timeoutMs: Infinity }));
  const result = await method(new Arguments(service.shapes).convert(input, operation.input));
  const streams = ["sse", "ndjson"].includes(operation.answer);
  const items = [];
  if (streams) for await (const item of result) items.push(item);
  return withFilesAsJson(new Encoder(service.shapes).convert(streams ? items : result));
}

for await (const line of createInterface({ input: process.stdin })) {
  const answer = await call(parseJson(line)).then(
    (output) => ({ output }),
    (error) =>
      error instanceof ApiError
        ? { problem: { code: error.code, detail: error.detail, errors: error.errors } }
        : { fault: String(error) },
  );
  console.log(printJson(answer));
}
