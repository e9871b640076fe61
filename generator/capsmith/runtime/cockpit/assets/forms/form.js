// A capability's whole input: as fields, or as one JSON document.

import { holdsFile, isObject, own } from "../core/json.js";
import { inputType, sole } from "../core/types.js";
import { button, fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { counted } from "../ui/words.js";
import { record } from "./compounds.js";
import { fieldView } from "./field.js";

const MOST_FILTERS = 8;
const FILTERS_OF_MANY = 4;

/** A page's cursor is the pager's business. */
export const askedFields = ({ input, shape }) =>
  input.filter((field) => shape !== "page" || field.key !== "cursor");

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

export function inputForm(capability, initial, { brief }) {
  const type = { ...inputType(capability), fields: askedFields(capability) };
  const element = h("div.input");
  let control;

  function showFields(values) {
    control = record(type, values, { brief });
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

  /** Puts each `{field, message}` at its field. Gives back those that have none. */
  function report(errors) {
    // An error may name a key of the input's only map without naming the map.
    const maps = type.fields.filter((field) => sole(field.type).kind === "map");
    const inMap = ({ field, message }) =>
      field && maps.length === 1 && control.views && control.report(`${maps[0].key}.${field}`, message);
    const unplaced = errors.filter(
      (error) => !control.report(error.field, error.message) && !(error.declared && inMap(error)),
    );
    focusComplaint();
    return unplaced;
  }

  showFields(initial);
  return { element, read, report, switchEditor, isJson: () => !control.views, reset: showFields };
}
