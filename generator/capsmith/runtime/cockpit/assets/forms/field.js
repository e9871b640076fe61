// A control with its label, its docs and its error, and the choice between absent, null and empty.

import { namesTenant } from "../core/context.js";
import { isObject, own, toNumber, toText } from "../core/json.js";
import { session } from "../core/session.js";
import { choices, nullable, sole } from "../core/types.js";
import { button, fill, h, newId } from "../ui/dom.js";
import { folded, inline } from "../ui/markdown.js";
import { badge } from "../ui/parts.js";
import { label } from "../ui/words.js";
import { controlFor } from "./compounds.js";
import { Invalid } from "./text.js";

const MISSING = "This is required.";
// A bound this far out comes from a column's width, and tells nobody anything.
const STORAGE_LIMIT = 2 ** 31 - 1;
const LIMITS = {
  minimum: "At least %",
  exclusiveMinimum: "Above %",
  maximum: "At most %",
  exclusiveMaximum: "Below %",
  multipleOf: "A multiple of %",
  scale: "Up to % decimal places",
  maxLength: "Up to % characters",
  minItems: "% or more items",
  maxItems: "Up to % items",
};

const KINDS = { string: "text", enum: "choice", record: "object", json: "JSON", boolean: "yes or no" };

/** What leaving a field out means, if that is known. Whoever acts for a tenant reaches no other. */
export function blankWords(field) {
  const { tenant } = session.caller;
  if (tenant && field.scope && namesTenant(field.key)) return `${tenant}, your tenant`;
  return field.blank ?? (field.default === undefined ? undefined : toText(field.default));
}

/** A regular expression tells most people nothing, and a type's description usually says the same. */
function reworded(field, message) {
  const words = sole(field.type).doc ?? field.doc;
  return words && /should match pattern/.test(message)
    ? `This is not in the expected form. ${words.replaceAll("`", "")}`
    : message;
}

/** The values that a blank control cannot stand for, by the caption of their switch. */
function specialValues(field) {
  const specials = new Map();
  if (field.fixed || field.described) return specials;
  const type = sole(field.type);
  const text = choices(field.type).find((each) => each.kind === "string");
  if (text && !text.minLength && !text.pattern && field.in !== "path") specials.set("empty", "");
  if (field.optional && !field.in && !type.minItems) {
    if (type.kind === "list" && field.default?.length !== 0) specials.set("empty", []);
    if (type.kind === "map" && toText(field.default) !== "{}") specials.set("empty", {});
  }
  if (nullable(field.type) && (!field.in || field.in === "body")) specials.set("null", null);
  return specials;
}

function notes(field) {
  const type = sole(field.type);
  const limits = Object.entries(LIMITS).filter(
    ([name]) => name in type && !field.brief && Math.abs(toNumber(type[name])) < STORAGE_LIMIT,
  );
  return [
    field.deprecated !== undefined && [badge("deprecated", "warning"), " ", inline(field.deprecated), " "],
    folded(field.doc),
    limits.map(([name, text]) => ` ${text.replace("%", toText(type[name]))}.`),
    type.kind === "boolean" && field.default !== undefined && ` ${field.default ? "Yes" : "No"} by default.`,
  ];
}

/**
 * Gives `{element, read, report}`. `caption` is for an item or a value, whose label is not shown.
 * `read(true)` never complains, and gives `{$typed}` for text that is no value yet. That can be an `initial`.
 */
export function fieldView(field, initial, caption) {
  const unfinished = own(initial, "$typed");
  const specials = specialValues(field);
  const alike = (value) => JSON.stringify(value) === JSON.stringify(initial);
  let special = [...specials.keys()].find((name) => alike(specials.get(name)));
  const unusable =
    special || unfinished !== undefined || (initial === null && sole(field.type).kind !== "json");
  const control = controlFor(
    field.optional ? { ...field, blank: field.default === undefined ? blankWords(field) : undefined } : field,
    unusable ? undefined : initial,
  );
  if (unfinished && control.input?.matches("input, textarea")) {
    control.input.value = unfinished;
    control.input.dispatchEvent(new Event("input"));
  }
  if (field.fixed && control.input)
    control.input[control.input.matches("select") ? "disabled" : "readOnly"] = true;

  const [id, labelId, notesId, errorId] = [newId(), newId(), newId(), newId()];
  const name = caption ?? label(field.name);
  const error = h("p.field-error", { id: errorId });
  const body = h("div.field-control", control.element);
  const standIn = h("div.stand-in");
  const switches = [...specials.keys()].map((each) => {
    const onclick = () => choose(special === each ? undefined : each);
    return button("switch", { onclick, "aria-label": `Send ${each} for ${name}` }, each);
  });
  const element = h(
    `div.field.${sole(field.type).kind}-field${caption ? ".unlabelled" : ""}`,
    { "data-field": field.key },
    h(
      "div.field-head",
      h(
        control.input ? "label" : "span",
        { id: labelId, for: control.input && id, class: "field-name" },
        name,
      ),
      field.showsType &&
        h(
          "span.required",
          sole(field.type).holds ?? KINDS[sole(field.type).kind] ?? sole(field.type).kind,
          !field.optional && ",",
        ),
      !field.optional && !field.fixed && h("span.required", { "aria-hidden": "true" }, "required"),
    ),
    body,
    standIn,
    h("span.switches", switches),
    error,
    h("div.field-notes", { id: notesId }, notes(field)),
  );
  const described = control.input ?? body;
  described.id = id;
  described.setAttribute("aria-describedby", `${errorId} ${notesId}`);
  if (control.input) control.input.ariaRequired = String(!field.optional);
  else Object.assign(body, { role: "group" }).setAttribute("aria-labelledby", labelId);
  element.addEventListener("input", () => {
    complain("");
    // After typing, Tab goes straight on to the next field.
    switches.forEach((each) => (each.tabIndex = control.input?.value ? -1 : 0));
  });

  function choose(chosen) {
    special = chosen;
    complain("");
    switches.forEach((each) => each.setAttribute("aria-pressed", each.textContent === special));
    [body.hidden, standIn.hidden] = [Boolean(special), !special];
    switches.forEach((each) => (each.tabIndex = 0));
    fill(standIn, special && ["Sent as ", h("code", JSON.stringify(specials.get(special)))]);
  }
  choose(special);

  function complain(message) {
    error.textContent = message;
    element.classList.toggle("invalid", Boolean(message));
    element.classList.toggle("missing", message === MISSING);
    if (control.input) control.input.ariaInvalid = String(Boolean(message));
  }

  function read(asTyped) {
    if (!asTyped) complain("");
    if (special) return specials.get(special);
    try {
      const value = control.read(asTyped);
      if (value === undefined && !field.optional) throw new Invalid(MISSING);
      const blank = (Array.isArray(value) || isObject(value)) && control.blank?.(value);
      return blank && field.optional ? undefined : value;
    } catch (failure) {
      if (!(failure instanceof Invalid)) throw failure;
      if (asTyped) return failure.typed === undefined ? undefined : { $typed: failure.typed };
      return void complain(failure.message);
    }
  }

  /** Shows a message at the deepest field on a dotted path. */
  function report(path, message) {
    if (path && !special && control.report?.(path, message)) return true;
    complain(
      [error.textContent, path ? `At ${path}: ${message}` : reworded(field, message)]
        .filter(Boolean)
        .join(" "),
    );
    return true;
  }

  const holds = (key) => Boolean(control.holds?.(key) ?? control.views?.some(([each]) => each === key));
  return { element, read, report, holds };
}

/** Hands a message to the view whose key begins the path. A key may itself hold dots. */
export function reportAmong(views, path, message) {
  const [key, view] =
    views.find(([each]) => each === path) ?? views.find(([each]) => path.startsWith(`${each}.`)) ?? [];
  return Boolean(view) && view.report(path.slice(key.length + 1), message);
}
