// A call as a command of the service's CLI, and as curl.

import { BINARY, fileRecord, mapFiles } from "../client/files.js";
import { layOut, travelsRaw } from "../client/request.js";
import { description } from "../core/description.js";
import { holdsFile, isObject, mapValues, objectOf, own, toText } from "../core/json.js";
import { Problem } from "../core/problem.js";
import { choices, isScalar, sole } from "../core/types.js";

const WIDTH = 90;
const LONGEST_ARGUMENT = 100000;

const quote = (text) => (/^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

const command = (parts) => (parts.join(" ").length > WIDTH ? parts.join(" \\\n  ") : parts.join(" "));

/**
 * A file inside JSON is read where the command runs. `write(abridge)` gives the text with a mark for each file's
 * content, and this gives the commands that print it whole. There are none if the text can be an argument.
 */
function piped(write) {
  const [mark, files] = [`file${Math.random().toString(36).slice(2)}`, []];
  const text = write((value) => mapFiles(value, (file) => (files.push(file), fileRecord(file, mark))));
  if (typeof text !== "string" || (!files.length && text.length < LONGEST_ARGUMENT)) return { text, files };
  const steps = text
    .split(mark)
    .flatMap((piece, index) => [
      ...(index ? [`base64 < ${quote(files[index - 1].name)} | tr -d '\\n'`] : []),
      `printf %s ${quote(piece)}`,
    ]);
  return { text, files, pipe: `{\n  ${steps.join("\n  ")}\n} | ` };
}

/** The texts that say this value on a command line, if any do so beyond doubt. */
function words(field, value) {
  const type = sole(field.type);
  if (value instanceof File) return [value.name];
  if (choices(field.type).length > 1) return undefined;
  if (type.kind === "list" && Array.isArray(value) && value.length) {
    const each = value.map(
      (item) => (isScalar(type.item) || item instanceof File) && words({ ...field, type: type.item }, item),
    );
    return each.every(Boolean) ? each.flat() : undefined;
  }
  if (isObject(value)) return holdsFile(value) ? undefined : [JSON.stringify(value)];
  const plain = isScalar(field.type) && type.kind !== "bytes" && value !== null && typeof value !== "boolean";
  return plain && !/^[@[]/.test(toText(value)) ? [toText(value)] : undefined;
}

export function cli(capability, input, { url, token }) {
  const { service } = description;
  const flags = [];
  const rest = new Map(Object.entries(input));
  const place = (field) => capability.path.indexOf(`{${field.wire}}`);
  const routed = capability.input.filter((field) => field.in === "path").sort((a, b) => place(a) - place(b));
  const positional = routed.map((field) => words(field, own(input, field.key))?.[0]);
  const inPlace = positional.every((text) => text !== undefined && !text.startsWith("-"));
  if (inPlace) routed.forEach((field) => rest.delete(field.key));
  for (const field of capability.input.filter((each) => each.in !== "path" && rest.has(each.key))) {
    const [flag, value] = [field.flag ?? field.name.replaceAll("_", "-"), rest.get(field.key)];
    const texts = words(field, value);
    if (sole(field.type).kind === "boolean" && typeof value === "boolean")
      flags.push(value ? `--${flag}` : `--no-${flag}`);
    else if (texts)
      flags.push(...texts.map((text) => `--${flag}${text.startsWith("-") ? "=" : " "}${quote(text)}`));
    else continue;
    rest.delete(field.key);
  }
  // Before the group, a global option cannot be taken for a field of the same name.
  const { text, pipe = "" } = piped((abridge) => JSON.stringify(abridge(objectOf([...rest]))));
  const globals = [`--url ${quote(url)}`, rest.size && `--input ${pipe ? "-" : quote(text)}`].filter(Boolean);
  const call = [...(capability.command ?? capability.name.split(".")), ...(inPlace ? positional : [])]
    .map(quote)
    .join(" ");
  const lines = pipe + command([`${service.command} ${globals.join(" ")} ${call}`, ...flags]);
  return token ? `# Reads the token from $${token}.\n${lines}` : lines;
}

export function curl(capability, input, { url, token }) {
  const { method } = capability;
  let request;
  const { pipe = "", files } = piped((abridge) => {
    request = layOut(
      capability,
      mapValues(input, (value, key) => (travelsRaw(capability, key) ? value : abridge(value))),
    );
    return request.body;
  });
  if (files.length && !(pipe && capability.body === "json")) {
    throw new Problem({
      title: "Not for curl",
      detail: "A file inside a form's field is more than curl can send. Use the CLI.",
    });
  }
  const { scheme, header } = description.service.auth;
  const verb = method === "HEAD" ? "--head " : method === "GET" && !capability.body ? "" : `-X ${method} `;
  const parts = [`curl ${capability.shape === "stream" ? "-N " : ""}${verb}${quote(url + request.target)}`];
  if (token)
    parts.push(
      scheme === "basic"
        ? `-u "$${token}"`
        : `-H "${header}: ${scheme === "bearer" ? "Bearer " : ""}$${token}"`,
    );
  // To curl, "Name:" means "leave this header out".
  for (const [name, text] of request.headers)
    parts.push(`-H ${quote(text ? `${name}: ${text}` : `${name};`)}`);
  if (request.body instanceof File) parts.push(`--data-binary ${quote(`@${request.body.name}`)}`);
  else if (pipe) parts.push("--data-binary @-");
  else if (request.body !== undefined) parts.push(`--data-raw ${quote(request.body)}`);
  return pipe + command([...parts, ...(request.parts ?? []).map(formOption)]);
}

function formOption([name, content, type]) {
  if (content instanceof File) {
    return `-F ${quote(`${name}=@${JSON.stringify(content.name)};type=${content.type || BINARY}`)}`;
  }
  if (type) return `-F ${quote(`${name}=${JSON.stringify(content)};type=${type}`)}`;
  return `--form-string ${quote(`${name}=${content}`)}`;
}
