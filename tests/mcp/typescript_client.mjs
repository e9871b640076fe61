// Reads {url, headers, calls} and prints what each official TypeScript client makes of the server.

import { readFileSync } from "node:fs";
import * as current from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const { url, headers, calls } = JSON.parse(readFileSync(0, "utf8"));

/** What hosts refuse in an input's schema, which the clients pass on unread. */
function check(schema) {
  if (typeof schema !== "object") return;
  if (schema.pattern) new RegExp(schema.pattern, "u");
  if (schema.type === "array" && !schema.items) throw new Error("An array has no items.");
  const { properties = {}, $defs = {}, anyOf = [], items, additionalProperties } = schema;
  [...Object.values(properties), ...Object.values($defs), ...anyOf, items, additionalProperties].forEach(check);
}

const reports = [];
for (const sdk of [{ Client, StreamableHTTPClientTransport }, current]) {
  const client = new sdk.Client({ name: "test", version: "1" });
  await client.connect(new sdk.StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  const { tools } = await client.listTools();
  for (const tool of tools) [tool.inputSchema, tool.outputSchema].forEach(check);
  const results = [];
  for (const [name, given] of calls) results.push(await client.callTool({ name, arguments: given }));
  reports.push({ names: tools.map((tool) => tool.name), results });
  await client.close();
}
console.log(JSON.stringify(reports));
