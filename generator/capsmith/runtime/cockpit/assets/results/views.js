// A value in full. A record's short fields make a card, and each larger one a section below it.

import { isObject, own, pretty, toText } from "../core/json.js";
import { isFlat, nullable, sole, typeOf } from "../core/types.js";
import { button, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { inline } from "../ui/markdown.js";
import { withMenu } from "../ui/overlays.js";
import { label } from "../ui/words.js";
import { recordsOf, table } from "./table.js";
import { diffBlock, jsonBlock, textBlock } from "./text.js";
import { valueView } from "./values.js";

const LONG = 200;
const COLUMN = 26; // The characters that fit one column of a card.

const isLongText = (field, value) =>
  typeof value === "string" &&
  sole(field.type).kind !== "bytes" &&
  (["long_text", "diff"].includes(field.display) || value.length > LONG || value.includes("\n"));

const isPassage = ({ columns, fields }) =>
  !columns && fields.length <= 3 && fields.some((each) => each.display === "long_text");

const isProse = (field, value) =>
  Array.isArray(value)
    ? recordsOf(typeOf(field.type, value).item ?? "json").some(isPassage)
    : field.display === "long_text";

function isShort(field, value) {
  if (field.secret) return true;
  if (value === null) return !recordsOf(field.type).length;
  const type = typeOf(field.type, value);
  if (type.kind === "file") return true;
  if (type.kind === "json" && typeof value === "object") return pretty(value).length <= 40;
  if (Array.isArray(value)) return isFlat(field.type) && !value.some((item) => isLongText(field, item));
  return isObject(value) ? !Object.keys(value).length : !isLongText(field, value);
}

/** `links(type, row)` says where a record leads. `level` is that of the headings inside. */
export function fullView(field, value, scope) {
  if (value === null || (Array.isArray(value) && !value.length)) return h("p.card.blank", "None.");
  if (isShort(field, value)) return h("div.card.padded", valueView(field, value));
  if (typeof value === "string") return field.display === "diff" ? diffBlock(value) : textBlock(value);
  const type = typeOf(field.type, value);
  if (type.kind === "record") return recordView(type, value, scope);
  if (type.kind === "list") return listView({ ...field, type: type.item }, value, scope).element;
  if (type.kind === "map" && sole(type.item).kind !== "json")
    return mapView({ ...field, type: type.item }, value, scope);
  return jsonBlock(value);
}

const tableOf = (field, rows, scope, options) =>
  table(field.type, rows, {
    caption: label(field.name),
    links: scope.links,
    details: (row) => fullView(field, row, { ...scope, row }),
    ...options,
  });

/** Gives `{element, add}`. A `partial` list is one that pages or a stream will add to. */
export function listView(field, items, scope, partial = false) {
  const records = field.secret ? [] : recordsOf(field.type);
  const prose = records.some(isPassage);
  if (records.length && !prose && items.every(isObject) && !(partial && nullable(field.type)))
    return tableOf(field, items, scope, { partial });
  const lines = field.secret || (isFlat(field.type) && !items.some((item) => isLongText(field, item)));
  const element = h(lines ? "ol.card.item-lines" : "ol.item-cards");
  const draw = (item) =>
    lines
      ? valueView(field, item)
      : prose && isObject(item)
        ? passage(field, item)
        : fullView(field, item, scope);
  function add(more, most = Infinity) {
    more.forEach((item) => element.append(h("li", draw(item))));
    while (element.childElementCount > most) element.firstChild.remove();
  }
  add(items);
  return { element, add };
}

/** A record that is mostly one text, such as a chat message. */
function passage(field, value) {
  const fields = presentFields(typeOf(field.type, value), value);
  const long = fields.filter((each) => !each.secret && isLongText(each, value[each.key]));
  const rest = fields.filter((each) => !long.includes(each));
  return h(
    "div.card.passage",
    h(
      "div.buttons",
      rest.map((each) => valueView(each, value[each.key])),
    ),
    long.map((each) => textBlock(value[each.key])),
  );
}

function mapView(field, value, scope) {
  const entries = Object.entries(value);
  if (recordsOf(field.type).length && entries.every(([, row]) => isObject(row))) {
    return tableOf(field, Object.values(value), scope, {
      names: new Map(entries.map(([key, row]) => [row, key])),
    }).element;
  }
  return recordView(
    { fields: entries.map(([key]) => ({ ...field, key, caption: key, doc: "" })) },
    value,
    scope,
  );
}

/** Those that the value has, with whatever it holds beyond its declaration. */
function presentFields({ fields = [] }, value) {
  const declared = new Set(fields.map((field) => field.key));
  const others = Object.keys(value).filter((key) => !declared.has(key));
  return [
    ...fields.filter((field) => own(value, field.key) !== undefined),
    ...others.map((key) => ({ key, name: key, caption: key, type: "json" })),
  ];
}

function recordView(type, value, scope) {
  const fields = presentFields(type, value);
  const { short = [], large = [] } = Object.groupBy(fields, (field) =>
    isShort(field, value[field.key]) ? "short" : "large",
  );
  const name = (field) => field.caption ?? label(field.name);
  const key = scope.row !== value && short.find((field) => field.key === type.key);
  const { entries, buttons, toggle } = scope.row === value ? {} : scope.links(type, value);
  const head =
    (key || entries) &&
    h(
      "div.card-head",
      h("strong", key && valueView(key, value[key.key])),
      entries &&
        h("div.buttons", buttons(), withMenu(button("button", {}, "Actions", icon("down")), entries)),
    );
  const facts = short
    .filter((field) => field !== key)
    .map((field) => {
      const view =
        toggle?.(field.key, key ? toText(value[key.key]) : name(field)) ?? valueView(field, value[field.key]);
      const { length } = view.textContent;
      return h(
        field.secret || length > 2 * COLUMN ? "div.wide" : length > COLUMN ? "div.double" : "div",
        h("dt", { title: field.doc }, name(field)),
        h("dd", view, field.secret && h("p.field-notes", inline(field.doc))),
      );
    });
  const sections = large.map((field) => {
    const member = value[field.key];
    const count = Array.isArray(member) && h("span.count", member.length.toLocaleString());
    return h(
      "section",
      { "data-section": field.key },
      h("div.section-head", h(`h${Math.min(scope.level, 6)}`, name(field)), count, h("p", inline(field.doc))),
      fullView(field, member, { ...scope, level: scope.level + 1 }),
    );
  });
  // What the spec puts before every short field is the main thing. Otherwise the first text is.
  const leading = sections.splice(0, head ? 0 : Math.max(0, fields.indexOf(short[0])));
  const first = leading.length ? -1 : large.findIndex((field) => isProse(field, value[field.key]));
  const [text] = first < 0 ? [] : sections.splice(first, 1);
  const card =
    (head || facts.length > 0) && h("div.card", head, text, facts.length > 0 && h("dl.facts", facts));
  return h("div.record", leading, card || text, sections);
}
