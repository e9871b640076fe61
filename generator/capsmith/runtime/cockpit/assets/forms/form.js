// A capability's whole input: as fields, or as one JSON document.

import { holdsFile, isObject, own, same } from "../core/json.js";
import { inputType, sole } from "../core/types.js";
import { button, fill, h } from "../ui/dom.js";
import { firstControl } from "../ui/focus.js";
import { icon } from "../ui/icons.js";
import { counted } from "../ui/words.js";
import { record } from "./compounds.js";
import { fieldView } from "./field.js";

const MOST_FILTERS = 8;
const FILTERS_OF_MANY = 4;

/** A page's cursor is the pager's business. */
export function askedFields({ input, shape }) {
  const asked = input.filter((field) => shape !== "page" || field.key !== "cursor");
  // The fields from a schema are what most calls need, so they come before the optional ones.
  const early = (field) => Number(!field.optional || Boolean(field.schema_from));
  return asked.some((field) => field.schema_from) ? asked.sort((a, b) => early(b) - early(a)) : asked;
}

/** What a value says, whatever the order of its keys, and without its empty lists and maps. */
function substance(value) {
  if (!Array.isArray(value) && !isObject(value)) return JSON.stringify(value) ?? "";
  const members = Object.entries(value).map(([key, member]) => [key, substance(member)]);
  return members
    .filter(([, text]) => text)
    .sort()
    .map(([key, text]) => `(${key}=${text})`)
    .join("");
}

/** `fixed` are the keys that cannot be edited. */
export function inputForm(capability, initial, { brief, fixed = [] }) {
  const type = { ...inputType(capability), fields: askedFields(capability) };
  const element = h("div.input");
  const schemas = new Map();
  let control;

  const changes = ({ key }) => ({
    brief,
    fixed: fixed.includes(key),
    ...(schemas.get(key) && { type: schemas.get(key), described: true }),
  });

  function showFields(values) {
    control = record(type, values, { changes });
    fill(element, control.element, brief && type.fields.length > MOST_FILTERS && foldSpare(values));
  }

  /** Keeps unused filters from pushing the answer off the screen. Gives the button that shows them. */
  function foldSpare(values) {
    const optional = new Set(type.fields.filter((field) => field.optional).map((field) => field.key));
    const spare = control.views
      .slice(FILTERS_OF_MANY)
      .filter(([key]) => optional.has(key) && own(values, key) === undefined)
      .map(([, view]) => view.element);
    spare.forEach((each) => each.classList.add("spare"));
    function onclick({ currentTarget }) {
      spare.forEach((each) => each.classList.remove("spare"));
      spare[0].querySelector("input, select, textarea, button.button").focus();
      currentTarget.remove();
    }
    const caption = counted(spare.length, "more input");
    return spare.length > 0 && button("button.quiet", { onclick }, caption, icon("down"));
  }

  function showJson(values) {
    control = fieldView({ name: "input_as_JSON", type: "json" }, values);
    fill(element, control.element);
  }

  /** What has been entered so far, whether or not it can be sent. */
  function typed() {
    const values = control.read(true);
    return isObject(values) ? values : {};
  }

  /** Draws one field anew, and leaves the others and the focus where they are. */
  function replace(key, value) {
    const entry = control.views?.find(([each]) => each === key);
    if (!entry) return;
    const field = type.fields.find((each) => each.key === key);
    const [old, focused] = [entry[1].element, entry[1].element.contains(document.activeElement)];
    entry[1] = fieldView({ ...field, ...changes(field) }, value);
    old.replaceWith(entry[1].element);
    if (focused) firstControl(entry[1].element)?.focus();
  }

  /** Gives a map the fields of a record, or without one its usual control. */
  function describe(key, described) {
    if (same(described, schemas.get(key))) return;
    const value = own(typed(), key);
    schemas.set(key, described);
    replace(key, value);
  }

  const complaints = () => [...element.querySelectorAll(".invalid")];

  function focusComplaint() {
    complaints()[0]?.querySelector(":is(input, select, textarea, button.button):not([hidden] *)")?.focus();
  }

  /** Gives undefined, and shows why, if the input cannot be sent. */
  function read() {
    const values = control.read();
    if (values !== undefined && !isObject(values)) control.report("", "The input must be a JSON object.");
    focusComplaint();
    return complaints().length ? undefined : values;
  }

  function toFields() {
    const values = read();
    if (!values) return;
    const held = record(type, values).read();
    const lost = Object.keys(values).find((key) => substance(values[key]) !== substance(own(held, key)));
    if (lost) control.report("", `The fields cannot hold ${lost} as it is written here.`);
    else showFields(values);
  }

  function toJson() {
    const values = control.read();
    if (complaints().some((each) => !each.classList.contains("missing"))) return;
    const file = control.views.find(([key]) => holdsFile(own(values, key)));
    if (file) file[1].report("", "A chosen file cannot be edited as JSON.");
    else showJson(values);
  }

  /** Changes between fields and JSON, unless that would lose what was entered. */
  const switchEditor = () => (control.views ? toJson() : toFields());

  /** A declared error may name a key of a map without naming the map, though the input has that name too. */
  function mapFor(path) {
    const [name] = path.split(".");
    const maps = type.fields.filter((field) => sole(field.type).kind === "map" || field.schema_from);
    if (maps.some((field) => field.key === name) && name !== path) return undefined;
    const holder = maps.find((field) => new Map(control.views).get(field.key).holds(name));
    // Nothing can be wrong with an input that was left out, and could be.
    const rival = type.fields.find(
      (field) =>
        field.key === name && (maps.includes(field) || !field.optional || own(typed(), name) !== undefined),
    );
    const open = maps.length === 1 ? maps : maps.filter((field) => field.schema_from);
    return (holder ?? (rival ? undefined : open[0]))?.key;
  }

  /** Puts each `{field, message}` at its field. Gives back those that have none. */
  function report(errors) {
    const unplaced = errors.filter(({ field, message, declared }) => {
      const map = declared && field && control.views && mapFor(field);
      return !control.report(map ? `${map}.${field}` : field, message);
    });
    focusComplaint();
    return unplaced;
  }

  /** The values as the fields would give them back. */
  const asHeld = (values) => record(type, values).read(true);

  (Object.hasOwn(initial, "$typed") ? showJson : showFields)(initial);
  return {
    element,
    read,
    typed,
    asHeld,
    replace,
    describe,
    report,
    switchEditor,
    isJson: () => !control.views,
    reset: showFields,
  };
}
