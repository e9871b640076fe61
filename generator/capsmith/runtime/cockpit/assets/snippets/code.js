// A call as a program that uses the generated Python or TypeScript client.

import { BINARY } from "../client/files.js";
import { description } from "../core/description.js";
import { holdsFile, isNumber, isObject, own, toNumber, toText } from "../core/json.js";
import { inputType, mapScalars } from "../core/types.js";

const WIDTH = 60;
const text = (value) => JSON.stringify(value);

class Bytes {
  constructor(base64) {
    this.base64 = base64;
  }
}

/** The clients take bytes where JSON has base64. */
const withBytes = (capability, input) =>
  mapScalars(inputType(capability), input, (kind, value) => (kind === "bytes" ? new Bytes(value) : value));

/** Items between brackets: on one line if they fit, else one to a line. */
function bracketed(open, items, close, step, pad = "") {
  const line = items.join(", ");
  if (line.length <= WIDTH && !line.includes("\n"))
    return line ? open + pad + line + pad + close : open + close;
  return `${open}\n${items.map((item) => `${step}${item.replaceAll("\n", `\n${step}`)},\n`).join("")}${close}`;
}

function pythonValue(value) {
  if (value instanceof Bytes) return `b64decode(${text(value.base64)})`;
  if (value instanceof File) {
    return `File(name=${text(value.name)}, media_type=${text(value.type || BINARY)}, data=Path(${text(value.name)}).read_bytes())`;
  }
  if (Array.isArray(value)) return bracketed("[", value.map(pythonValue), "]", "    ");
  if (isObject(value))
    return bracketed(
      "{",
      Object.entries(value).map(([key, each]) => `${text(key)}: ${pythonValue(each)}`),
      "}",
      "    ",
    );
  return value === null ? "None" : value === true ? "True" : value === false ? "False" : text(value);
}

export function python(capability, entered, { url, token }) {
  const input = withBytes(capability, entered);
  const { package: name } = description.service;
  const given = capability.input.filter((field) => own(input, field.key) !== undefined);
  const others = Object.entries(input).filter(([key]) => !given.some((field) => field.key === key));
  const values = given.map((field) => `${field.python ?? field.name}=${pythonValue(input[field.key])}`);
  if (others.length) values.push(`**${pythonValue(Object.fromEntries(others))}`);
  const call = `client.${(capability.python ?? capability.name.split(".")).join(".")}${bracketed("(", values, ")", "    ")}`;
  const use = ["page", "stream"].includes(capability.shape)
    ? `for item in ${call}:\n    print(item)`
    : capability.output
      ? `answer = ${call}\nprint(answer)`
      : call;
  const files = holdsFile(input);
  return paragraphs(
    [
      token && "import os",
      call.includes("b64decode(") && "from base64 import b64decode",
      files && "from pathlib import Path",
    ],
    [`from ${name}.client import Client`, files && `from ${name}.models import File`],
    [
      `with Client(${text(url)}${token ? `, token=os.environ["${token}"]` : ""}) as client:`,
      use.replace(/^/gm, "    "),
    ],
  );
}

function typescriptValue(value) {
  if (value instanceof Bytes)
    return `Uint8Array.from(atob(${text(value.base64)}), (char) => char.charCodeAt(0))`;
  if (value instanceof File) {
    return `new File([await readFile(${text(value.name)})], ${text(value.name)}, { type: ${text(value.type || BINARY)} })`;
  }
  if (Array.isArray(value)) return bracketed("[", value.map(typescriptValue), "]", "  ");
  if (isNumber(value) && /^-?\d+$/.test(toText(value)) && !Number.isSafeInteger(toNumber(value)))
    return `${toText(value)}n`;
  if (!isObject(value)) return text(value);
  const name = (key) =>
    key === "__proto__" ? `[${text(key)}]` : /^[A-Za-z_$][\w$]*$/.test(key) ? key : text(key);
  return bracketed(
    "{",
    Object.entries(value).map(([key, each]) => `${name(key)}: ${typescriptValue(each)}`),
    "}",
    "  ",
    " ",
  );
}

export function typescript(capability, input, { url, token }) {
  const argument = Object.keys(input).length ? typescriptValue(withBytes(capability, input)) : "";
  const call = `client.${(capability.typescript ?? capability.name.split(".")).join(".")}(${argument})`;
  const use = ["page", "stream"].includes(capability.shape)
    ? `for await (const item of ${call}) {\n  console.log(item);\n}`
    : capability.output
      ? `const answer = await ${call};\nconsole.log(answer);`
      : `await ${call};`;
  return paragraphs(
    [
      holdsFile(input) && 'import { readFile } from "node:fs/promises";',
      `import { Client } from ${text(description.service.npm_package)};`,
    ],
    [`const client = new Client({ url: ${text(url)}${token ? `, token: process.env.${token}` : ""} });`, use],
  );
}

const paragraphs = (...all) =>
  all
    .map((lines) => lines.filter(Boolean).join("\n"))
    .filter(Boolean)
    .join("\n\n");
