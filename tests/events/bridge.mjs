// Answers each line of JSON: [function, ...arguments].
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const [built, library] = process.argv.slice(2);
const { receive } = await import(`${built}/receiver.js`);
const { Webhook } = createRequire(import.meta.url)(library);

const functions = {
  receive: (body, headers, secret, options) =>
    options.fetch ? receive(body, new Headers(headers), secret, {}) : receive(Buffer.from(body), headers, secret, options),
  sign: (secret, id, seconds, body) => new Webhook(secret).sign(id, new Date(seconds * 1000), body),
  verify: (secret, body, headers) => new Webhook(secret).verify(body, headers),
};

for await (const line of createInterface(process.stdin)) {
  const [name, ...rest] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ value: await functions[name](...rest) }));
  } catch (error) {
    console.log(JSON.stringify({ error: `${error.name}: ${error.message}` }));
  }
}
