// Controls that hold other fields. Beyond a scalar's members they have `report`, and may have `blank`.
// Their `read` hands on `asTyped`: see `fieldView`.

import { isObject, objectOf, own, toText } from "../core/json.js";
import { choices, fits, isScalar, nullable, sole, variantOf } from "../core/types.js";
import { button, fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { label } from "../ui/words.js";
import { fieldView, reportAmong } from "./field.js";
import { scalars } from "./scalars.js";
import { Invalid } from "./text.js";

const MOST_CHIPS = 16;

const focusFirst = (element) => element.querySelector("input, select, textarea")?.focus();

export function controlFor(field, initial) {
  const possible = choices(field.type);
  if (!possible.length) return { element: h("code", "null"), read: () => null };
  if (possible.length > 1) return untagged(possible, initial, field);
  const [type] = possible;
  // Built only when asked for, which also ends a record that holds itself.
  if (type.kind === "record" && !field.described && (field.optional || nullable(field.type)))
    return addable(type, initial, field);
  return controlOf(type, initial, field);
}

const controlOf = (type, initial, field) =>
  (({ ...scalars, record, list, map, union })[type.kind] ?? scalars.string)(type, initial, field);

/** What the parts of a list or a map take from the field that holds it. */
const part = (type, { secret, display, in: location }) => ({
  name: "",
  type,
  secret,
  display,
  in: location,
  brief: true,
});

export function record(type, initial, outer = {}) {
  const fields = type.fields.filter((field) => sole(field.type).kind !== "constant");
  const constants = type.fields.filter((field) => !fields.includes(field));
  const views = fields.map((field) => [
    field.key,
    fieldView(
      { ...field, secret: field.secret || outer.secret, brief: outer.brief, ...outer.changes?.(field) },
      own(initial, field.key),
    ),
  ]);
  const declared = new Set(type.fields.map((field) => field.key));
  const undeclared = Object.entries(isObject(initial) ? initial : {}).filter(([key]) => !declared.has(key));
  const more = {
    name: "other_fields",
    type: { kind: "map", item: "json" },
    optional: true,
    default: {},
    secret: outer.secret,
  };
  const others = type.open ? fieldView(more, Object.fromEntries(undeclared)) : undefined;
  return {
    element: h(
      "div.fields",
      views.map(([, view]) => view.element),
      others?.element,
    ),
    read: (asTyped) =>
      objectOf([
        ...constants.map((field) => [field.key, sole(field.type).value]),
        ...views.map(([key, view]) => [key, view.read(asTyped)]),
        ...Object.entries(others?.read(asTyped) ?? {}),
      ]),
    report: (path, message) => reportAmong(views, path, message),
    views,
    blank: outer.described && ((value) => !Object.keys(value).length),
  };
}

function addable(type, initial, field) {
  const element = h("div.stack");
  let inner;
  function show(control) {
    inner = control;
    const toggle = () => {
      show(inner ? undefined : record(type, undefined, field));
      element.querySelector("input, select, textarea, button.button").focus();
    };
    fill(
      element,
      inner?.element,
      button(
        "button.quiet",
        { onclick: toggle },
        icon(inner ? "close" : "plus"),
        inner ? "Leave out" : "Fill in",
      ),
    );
  }
  show(initial === undefined ? undefined : record(type, initial, field));
  return {
    element,
    read: (asTyped) => inner?.read(asTyped),
    report: (path, message) => inner?.report(path, message),
  };
}

/** Rows that can be added and removed. `build` gives an object with an `element`. */
function rows(noun, build) {
  const all = [];
  const holder = h("div.rows");
  const adder = button(
    "button.quiet",
    { onclick: () => focusFirst(add().element) },
    icon("plus"),
    `Add ${noun}`,
  );
  function add(...initial) {
    const row = build(...initial);
    function onclick() {
      all.splice(all.indexOf(row), 1);
      element.remove();
      adder.focus();
    }
    const element = h(
      "div.row",
      row.element,
      button("icon-button", { onclick, "aria-label": `Remove ${noun}` }, icon("close")),
    );
    all.push(row);
    holder.append(element);
    return row;
  }
  return { all, add, control: { element: h("div.stack", holder, adder), blank: () => !all.length } };
}

function list(type, initial, field) {
  const items = initial === undefined ? [] : Array.isArray(initial) ? initial : [initial];
  const item = sole(type.item);
  if (item.kind === "enum" && item.values.length <= MOST_CHIPS && !nullable(type.item))
    return chips(item, items);
  const { all, add, control } = rows("item", (value) =>
    fieldView(part(type.item, field), value, `${label(field.name)} item`),
  );
  items.forEach((value) => add(value));
  return {
    ...control,
    read: (asTyped) => all.map((view) => view.read(asTyped)),
    report: (path, message) =>
      reportAmong(
        all.map((view, index) => [String(index), view]),
        path,
        message,
      ),
  };
}

/** Keeps the order in which they were ticked. */
function chips(type, initial) {
  let chosen = initial;
  const offered = new Map([...type.values, ...initial].map((value) => [toText(value), value]));
  const boxes = [...offered].map(([text, value]) => {
    function onchange({ target }) {
      chosen = target.checked ? [...chosen, value] : chosen.filter((each) => toText(each) !== text);
    }
    return h(
      "label.chip",
      h("input", { type: "checkbox", checked: chosen.map(toText).includes(text), onchange }),
      text,
    );
  });
  return { element: h("div.chips", boxes), read: () => chosen, blank: () => !chosen.length };
}

function map(type, initial, field) {
  const { all, add, control } = rows("entry", (key = "", value = undefined) => {
    const name = h("input.mono", {
      "aria-label": `${label(field.name)} key`,
      placeholder: "Key",
      autocapitalize: "off",
      value: key,
    });
    const view = fieldView(part(type.item, field), value, `${label(field.name)} value`);
    const wide = !isScalar(type.item) && sole(type.item).kind !== "json";
    return { name, view, element: h(wide ? "div.entry.wide" : "div.entry", name, view.element) };
  });
  Object.entries(isObject(initial) ? initial : {}).forEach((entry) => add(...entry));
  const entries = () => all.map(({ name, view }) => [name.value, view]);
  function read(asTyped) {
    const values = entries().map(([key, view]) => [key, view.read(asTyped)]);
    if (asTyped)
      return Object.fromEntries(
        values.map(([key, value]) => [key, value ?? (value === null ? null : { $typed: "" })]),
      );
    const keys = new Set();
    for (const [key] of values) {
      if (!key) throw new Invalid("Each entry needs a key.");
      if (keys.has(key)) throw new Invalid(`The key ${key} is there twice.`);
      keys.add(key);
    }
    return objectOf(values);
  }
  // The service may ask for a key that is not there yet.
  const report = (path, message) =>
    reportAmong(entries(), path, message) || add(path).view.report("", message);
  return { ...control, read, report, holds: (key) => entries().some(([each]) => each === key) };
}

/** One of several controls, chosen from a list. What was typed into each is kept. */
function chooser(captions, first, field, build) {
  const built = new Map();
  const holder = h("div");
  const input = h(
    "select",
    { onchange: show },
    h("option", { value: "" }, field.optional ? "Not set" : "Choose…"),
    captions.map((each) => h("option", each)),
  );
  const current = () => built.get(input.selectedIndex - 1);
  function show() {
    const index = input.selectedIndex - 1;
    if (index >= 0 && !built.has(index)) built.set(index, build(index));
    const control = current();
    if (control?.input) control.input.ariaLabel = `${label(field.name)} as ${captions[index]}`;
    fill(holder, control?.element);
  }
  input.selectedIndex = first + 1;
  show();
  return {
    element: h("div.choice", input, holder),
    input,
    read: (asTyped) => current()?.read(asTyped),
    report: (path, message) => current()?.report?.(path, message),
  };
}

function union(type, initial, field) {
  const tags = type.variants.map(([tag]) => tag);
  const first = tags.indexOf(own(initial, type.tag));
  return chooser(tags, first, field, (index) =>
    record(variantOf(type, tags[index]), index === first ? initial : undefined, field),
  );
}

function untagged(types, initial, field) {
  const caption = (type) =>
    type.kind === "list" ? `list of ${caption(sole(type.item))}` : (type.name ?? type.kind);
  const first =
    initial === undefined ? (isScalar(types[0]) ? 0 : -1) : types.findIndex((type) => fits(type, initial));
  const inner = { ...field, optional: false, default: undefined };
  return chooser(types.map(caption), first, field, (index) =>
    controlOf(types[index], index === first ? initial : undefined, inner),
  );
}
