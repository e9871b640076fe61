// Controls for single values. Each takes `(type, initial, field)` and gives `{element, input, read}`.
// `read` gives undefined while the control is blank, and throws `Invalid` for what it cannot send.

import { readBase64, toFile } from "../client/files.js";
import { isNumber, isObject, parse, parseOr, pretty, toNumber, toText } from "../core/json.js";
import { button, h, newId } from "../ui/dom.js";
import { suggest } from "./suggestions.js";
import { Invalid, area, fallback, growingLine, line, textual } from "./text.js";

const NUMBER = /^([-+]?)0*(\d+)(\.\d+)?([eE][-+]?\d+)?$/;

// What a mistake in JSON looks like, unlike `[URGENT] Down`, `{{name}}` or `"Well," she said`.
const MEANT_AS_JSON = /^\s*(\{(?!\{)|\[\s*($|["[{]|[-\d.]+\s*(,|$))|\[[^\]]*,[^\]]*\]\s*$|"[^"]*"?\s*$)/;

function string(type, initial, field) {
  const long =
    ["long_text", "diff"].includes(field.display) ||
    toNumber(type.maxLength) > 1000 ||
    (typeof initial === "string" && /[\r\n]/.test(initial));
  const token = Boolean(field.secret || field.suggest || field.scope || field.in === "path" || type.pattern);
  return suggest(
    long ? textual(area("long", field, 5), initial) : growingLine(field, initial, { token }),
    field,
  );
}

function number(type, initial, field) {
  function convert(text) {
    const [, sign, whole, fraction = "", exponent = ""] =
      NUMBER.exec(text.trim().replace(/^([-+]?)\./, "$10.")) ?? [];
    if (whole === undefined || (type.kind === "integer" && (fraction || exponent))) {
      throw new Invalid(
        type.kind === "integer" ? "Enter a whole number, in digits only." : "Enter a number, such as 12.5.",
        text,
      );
    }
    return parse(sign.replace("+", "") + whole + fraction + exponent);
  }
  const input = line(field, {
    inputmode: type.kind === "integer" && toNumber(type.minimum) >= 0 && "numeric",
  });
  const control = textual(input, initial === undefined ? undefined : "", {
    show: () => toText(initial),
    convert,
  });
  return suggest(control, field);
}

function decimal(_, initial, field) {
  const convert = (text) =>
    text
      .trim()
      .replace(/^\+/, "")
      .replace(/^(-?)\./, "$10.");
  return textual(line(field), initial, { convert });
}

const date = (_, initial) => textual(h("input", { type: "date", max: "9999-12-31" }), initial);

function datetime(_, initial) {
  function show(text) {
    const moment = new Date(text);
    const local = new Date(moment - moment.getTimezoneOffset() * 60000);
    return local.toJSON()?.slice(0, 19) ?? "";
  }
  const input = h("input", {
    type: "datetime-local",
    step: 1,
    max: "9999-12-31T23:59:59",
    title: "In your time zone",
  });
  return textual(input, initial, {
    show,
    convert: (text) => new Date(text).toISOString().replace(".000", ""),
  });
}

function enumeration(type, initial, field) {
  // A value from an old link stays, for the service to judge: dropping it would widen a filter.
  const known = initial === undefined || type.values.some((value) => toText(value) === toText(initial));
  const values = known ? type.values : [...type.values, initial];
  const blank = fallback(field)
    ? `${fallback(field)} (default)`
    : field.optional
      ? (field.blank ?? "Not set")
      : "Choose…";
  const input = h(
    "select",
    h("option", { value: "" }, blank),
    values.map((value) => h("option", toText(value) || '""')),
  );
  if (initial !== undefined) input.selectedIndex = 1 + values.map(toText).indexOf(toText(initial));
  return { element: input, input, read: () => values[input.selectedIndex - 1] };
}

function boolean(_, initial, field) {
  const name = newId();
  const options = [
    ["Yes", true],
    ["No", false],
  ];
  if (field.optional) options.unshift([field.default === undefined ? "Not set" : "Default", undefined]);
  const inputs = options.map(([, value]) =>
    h("input", { type: "radio", name, checked: toText(value) === toText(initial) }),
  );
  const element = h(
    "div.segments",
    options.map(([caption], index) => h("label.segment", inputs[index], caption)),
  );
  return { element, read: () => options[inputs.findIndex((input) => input.checked)]?.[1] };
}

/** JSON, or else plain text. The corner says which it is taken for. */
function json(_, initial, field) {
  function convert(text) {
    try {
      return parse(text);
    } catch (error) {
      if (!MEANT_AS_JSON.test(text)) return text;
      const reason = field.secret ? "" : ` (${error.message})`;
      throw new Invalid(
        `This is not valid JSON${reason}. To send it as text, put it in double quotes.`,
        text,
      );
    }
  }
  const bare = (value) =>
    typeof value === "string" && value && !MEANT_AS_JSON.test(value) && parseOr(value) === undefined;
  const control = textual(area("mono", field, 1), initial, {
    show: (value) => (bare(value) ? value : pretty(value)),
    convert,
  });
  control.input.rows = Math.min(12, control.input.value.split("\n").length + 1);
  const reading = h("span.reading");
  function update() {
    try {
      reading.textContent = kindOf(control.read());
    } catch {
      reading.textContent = "not JSON";
    }
  }
  control.input.addEventListener("input", update);
  update();
  return { ...control, element: h("div.json-control", control.input, reading) };
}

function kindOf(value) {
  if (value === undefined) return "text or JSON";
  if (value === null) return "null";
  if (Array.isArray(value)) return "list";
  return isNumber(value)
    ? "number"
    : isObject(value)
      ? "object"
      : typeof value === "string"
        ? "text"
        : "boolean";
}

function bytes(_, initial, field) {
  const control = textual(area("mono", field, 2), initial, { convert: (text) => text.replace(/\s/g, "") });
  control.input.placeholder = "Base64";
  const chooser = h("input", {
    type: "file",
    onchange: async () => chooser.files[0] && (control.input.value = await readBase64(chooser.files[0])),
  });
  const load = button("button.quiet", { onclick: () => chooser.click() }, "Read from a file");
  return { ...control, element: h("div.stack", control.input, load) };
}

function file(_, initial) {
  const input = h("input", { type: "file" });
  if (initial instanceof File || isObject(initial)) {
    const transfer = new DataTransfer();
    transfer.items.add(toFile(initial));
    input.files = transfer.files;
  }
  return { element: input, input, read: () => input.files[0] };
}

const constant = (type) => ({ element: h("code", type.value), read: () => type.value });

/** Any other scalar is text. */
export const scalars = {
  string,
  integer: number,
  number,
  decimal,
  date,
  datetime,
  enum: enumeration,
  boolean,
  json,
  bytes,
  file,
  constant,
};
