// Says in words what a change will hit, and asks.

import { namesTenant } from "../core/context.js";
import { isObject, own, same } from "../core/json.js";
import { session } from "../core/session.js";
import { MASK, inputType, isFlat, sole, withoutSecrets } from "../core/types.js";
import { blankWords } from "../forms/field.js";
import { rowNamedBy } from "../forms/suggestions.js";
import { columnsOf } from "../results/table.js";
import { valueView } from "../results/values.js";
import { h } from "../ui/dom.js";
import { inline } from "../ui/markdown.js";
import { confirmed } from "../ui/overlays.js";
import { notice } from "../ui/parts.js";
import { label, phrase, plural, title } from "../ui/words.js";

const fact = (field, ...content) => h("div", h("dt", label(field.name)), h("dd", content));

const isKeyless = ({ input }) =>
  !input.some((field) => field.in === "path" || (!field.optional && field.suggest));

/** Without a key, a removal takes whatever its filters leave. */
const sweeps = (capability) =>
  capability.effect === "destroy" && capability.method === "DELETE" && isKeyless(capability);

/** A warning, if a change does not take some of the page's filters. */
export function ignoredFilters({ input }, filters = []) {
  const ignored = filters.filter((filter) => !input.some((field) => field.name === filter.name));
  const words = ignored.map(({ name }) => phrase(name)).join(" and ");
  return words && notice("warning", h("p", `Not limited by the page's filter on ${words}.`));
}

/** The scopes that an input leaves open, so that it reaches beyond any one of their kind. */
export const openScopes = (capability, input) =>
  capability.input.filter(
    (field) =>
      field.scope &&
      field.default === undefined &&
      own(input, field.key) === undefined &&
      !["enum", "boolean"].includes(sole(field.type).kind) &&
      !(namesTenant(field.key) && session.caller.tenant),
  );

/** Whether a choice such as `scope: global` sets aside a field such as `tenant`, whoever the caller is. */
const setAside = (capability, input, { key }) =>
  capability.input.some(
    (each) => sole(each.type).values?.includes(key) && (own(input, each.key) ?? key) !== key,
  );

function blankFact(capability, input, field) {
  const all = field.scope && sweeps(capability) && !/date/.test(sole(field.type).kind);
  const words =
    (setAside(capability, input, field) ? field.blank : blankWords(field)) ??
    (all ? `all ${plural(phrase(field.name).replace(/ ID$/, ""))}` : undefined);
  if (words) return fact(field, h("strong", words), h("span.nothing", " (left blank)"));
  const matters = field.scope || (capability.effect === "destroy" && field.doc);
  return matters && fact(field, "Left blank", h("p.field-notes", inline(field.doc)));
}

function givenFact(field, value) {
  if (value === null) return fact(field, h("code", "null"));
  const plain = isFlat(field.type) && !isObject(value);
  return fact(field, valueView(plain ? { ...field, secret: false } : { type: "json" }, value));
}

/** A row by its columns, so that it is known by more than its id. */
export function subjectView({ type, row }, except = {}) {
  const tells = (field) =>
    !field.secret && (own(row, field.key) ?? "") !== "" && !Object.hasOwn(except, field.key);
  const facts = columnsOf(type)
    .filter(tells)
    .map((field) => fact(field, valueView(field, row[field.key], true)));
  return facts.length > 0 && h("dl.card.facts", facts);
}

/** The row that an input names. `origin` is the link or the page that led here, with its `input` and `subject`. */
export async function subjectOf(capability, input, origin = {}) {
  const unmoved = capability.input.every(
    (field) => !field.locates || same(own(input, field.key), own(origin.input, field.key)),
  );
  return (unmoved && origin.subject) || rowNamedBy(capability, input).catch(() => undefined);
}

/** `subject` is the row that will be hit, and `filters` are the page's. */
export function consent(capability, input, { subject, filters }, action = title(capability.name)) {
  const open = withoutSecrets(inputType(capability), input, () => MASK);
  const facts = capability.input
    .filter((field) => !field.guard)
    .map((field) =>
      own(open, field.key) === undefined
        ? blankFact(capability, open, field)
        : givenFact(field, open[field.key]),
    )
    .filter(Boolean);
  const relevant = filters?.filter(({ key }) => isKeyless(capability) || namesTenant(key));
  const about = subject && subjectView(subject, open);
  return confirmed(
    `${action}?`,
    action,
    h("p", inline(capability.summary), capability.effect === "destroy" && " The Cockpit cannot undo this."),
    facts.length > 0 && h("dl.card.facts.terms", facts),
    about && [h("p.field-name", "As it is now"), about],
    ignoredFilters(capability, relevant),
  );
}

export const consentToRepeat = (capability, unsure) =>
  confirmed(
    "Send it again?",
    "Send again",
    h(
      "p",
      `${title(capability.name)} ${unsure ? "may already have happened" : "was just done"} with the same input.`,
    ),
  );
