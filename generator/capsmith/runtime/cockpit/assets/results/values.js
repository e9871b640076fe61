// One value on one line: in a table's cell, or beside its name on a card.

import { BINARY, toFile } from "../client/files.js";
import { isNumber, isObject, own, toText } from "../core/json.js";
import { isFlat, typeOf } from "../core/types.js";
import { button, fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { webLink } from "../ui/markdown.js";
import { badge, copyButton } from "../ui/parts.js";
import { age, counted, label, moment, size } from "../ui/words.js";

const CELL_LENGTH = 160;
const CELL_ITEMS = 8;
const PICTURES = /^image\/(png|jpeg|gif|webp|avif)\b/;
// A number with such a name is a label, not an amount.
const NOT_AMOUNTS =
  /(^|_)(id|key|code|line|number|port|version|year|zip|at|time|timestamp|created|seed)s?$|Id$/;
const IDENTIFIERS = /(^|_)(id|sid|key|code|hash|env|file|path)$|Id$/;

export const nothing = (text) => h("span.nothing", text);

const clipped = (text, brief) =>
  brief && text.length > CELL_LENGTH ? `${text.slice(0, CELL_LENGTH)}…` : text;

/** `field` has at least a `type`. `brief` cuts what would not fit a cell. */
export function valueView(field, value, brief = false) {
  if (value === undefined || value === null) return nothing("–");
  const type = typeOf(field.type, value);
  if (type.kind === "file") return download(toFile(value), brief || field.secret);
  if (field.secret) return secret(toText(value));
  if (type.kind === "bytes") return download(toFile({ data: value, name: field.name }), true);
  if (type.kind === "json" && !isFlat(field.type)) return h("code", clipped(JSON.stringify(value), brief));
  if (Array.isArray(value)) return items({ ...field, type: type.item }, value, brief);
  if (isObject(value)) return glimpse(type, value);
  if (typeof value === "boolean") return value ? badge("Yes", "good") : badge("No", "muted");
  if (type.kind === "enum" || type.kind === "constant" || (field.display === "badge" && value !== "")) {
    return badge(toText(value), own(type.tones, toText(value)));
  }
  if (isNumber(value)) return h("span.number", amount(field, toText(value)));
  if (type.kind === "datetime" || type.kind === "date") return time(field, type, value);
  if (value === "") return nothing("empty");
  if (/^https?:\/\/\S+$/.test(value)) return webLink(value, clipped(value, brief));
  const identifies = type.kind === "uuid" || IDENTIFIERS.test(field.name ?? "");
  return h(
    identifies ? "span.mono.text" : "span.text",
    { title: brief && value.length > 30 && value.slice(0, 1000) },
    clipped(value, brief),
  );
}

/** Four digits may be a year, so they are grouped only in a column of `large` numbers. */
function amount({ name = "", large }, digits) {
  const grouped = (large ? /^-?\d{4,}$/ : /^-?\d{5,}$/).test(digits) && !NOT_AMOUNTS.test(name);
  return grouped ? BigInt(digits).toLocaleString() : digits;
}

function time(field, type, text) {
  const date = new Date(text);
  const wholeDays = type.kind === "date";
  if (Number.isNaN(date.getTime())) return text;
  const shown = field.display === "age" ? age(date, { wholeDays }) : wholeDays ? text : moment(date);
  return h(
    "time",
    { datetime: text, title: wholeDays ? text : `${text} (${moment(date)} in your time zone)` },
    shown,
  );
}

function items(field, values, brief) {
  if (!values.length) return nothing("none");
  if (!isFlat(field.type)) return nothing(counted(values.length, "item"));
  const shown = brief ? values.slice(0, CELL_ITEMS) : values;
  const sentences = !brief && values.some((value) => typeof value === "string" && value.length > 60);
  return h(
    sentences ? "ul.lines" : "ul.tags",
    shown.map((value) => h("li", valueView(field, value, brief))),
    shown.length < values.length && h("li", nothing(`+${values.length - shown.length}`)),
  );
}

/** A record by its key, its first column or its size; the whole of it is in the row's details. */
function glimpse(type, value) {
  const key = type.fields?.find((field) => field.key === type.key);
  if (key && own(value, key.key) !== undefined) return valueView(key, own(value, key.key), true);
  const first = type.fields?.find((field) => field.key === type.columns?.[0]);
  if (first) return h("span", `${label(first.name)} `, valueView(first, own(value, first.key), true));
  const count = Object.keys(value).length;
  return nothing(count ? counted(count, type.kind === "map" ? "key" : "field") : "none");
}

function secret(text) {
  const shown = h("code");
  const toggle = button("button.quiet", { onclick: () => show(toggle.textContent === "Show") });
  function show(revealed) {
    fill(shown, revealed ? text : "••••••••••••");
    fill(toggle, revealed ? "Hide" : "Show");
  }
  show(false);
  return h(
    "span.secret",
    shown,
    toggle,
    copyButton("Copy", () => text),
  );
}

export function save(file) {
  // Retyped, so that a page among the files can never be opened as one of this origin.
  const href = URL.createObjectURL(new Blob([file], { type: BINARY }));
  h("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function download(file, brief) {
  const control = button("button", { onclick: () => save(file) }, icon("download"), `Download ${file.name}`);
  const facts = h("span.nothing", [size(file.size), !brief && file.type].filter(Boolean).join(" · "));
  const src = !brief && PICTURES.test(file.type) && URL.createObjectURL(file);
  const picture = src && h("img.picture", { src, alt: file.name, onload: () => URL.revokeObjectURL(src) });
  return h("div.stack", h("div.buttons", control, facts), picture);
}
