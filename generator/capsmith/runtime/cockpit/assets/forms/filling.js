// Keeps a form filled: with what was typed into it before, an update's present values, and fields from a schema.

import { draftOf, dropDraft, keepDraft } from "../core/drafts.js";
import { mapValues, objectOf, own, same } from "../core/json.js";
import { Problem } from "../core/problem.js";
import { fill, h } from "../ui/dom.js";
import { notice } from "../ui/parts.js";
import { inputForm } from "./form.js";
import { typeOfInput } from "./schemas.js";
import { changesOnly, readCurrent } from "./updates.js";

/** A draft never moves a change away from what it is opened for, nor a read from a scope that is newer. */
function withDraft(capability, base, draft) {
  if (!draft) return base;
  const places = capability.input.filter((field) => field.scope || field.locates).map(({ key }) => key);
  const yields = (key) =>
    places.includes(key) &&
    own(base, key) !== undefined &&
    (capability.effect !== "read" || !same(own(draft.over, key), own(base, key)));
  const entries = [...Object.entries(draft.values), ...draft.cleared.map((key) => [key, undefined])];
  return objectOf(
    Object.entries({ ...base, ...Object.fromEntries(entries.filter(([key]) => !yields(key))) }),
  );
}

/**
 * An `inputForm` that remembers. `given` is what it can be opened with again, and `extra` what it cannot.
 * `nameOf(given)` names its draft. `current` is what an update starts from, until the service has been asked.
 */
export function filledForm(capability, { given, extra = {}, current = {}, nameOf, brief, fixed = [] }) {
  const fresh = Object.keys(extra).length > 0;
  const base = () => ({ ...current, ...given });
  const opening = fresh ? { ...base(), ...extra } : withDraft(capability, base(), draftOf(nameOf(given)));
  const form = inputForm(capability, opening, {
    brief,
    fixed: fixed.filter((key) => own(given, key) !== undefined),
  });
  const warning = h("div");
  const element = h("div.filled", warning, form.element);
  let underneath = form.asHeld(base());
  let loading = Promise.resolve();
  const asked = new Map();

  function remember() {
    const typed = form.typed();
    keepDraft(nameOf(given), capability, {
      values: mapValues(typed, (value, key) => (same(value, own(underneath, key)) ? undefined : value)),
      cleared: Object.keys(underneath).filter((key) => own(typed, key) === undefined),
      over: objectOf(
        capability.input
          .filter((field) => field.scope || field.locates)
          .map(({ key }) => [key, own(given, key)]),
      ),
    });
  }

  /** Whether the inputs that a source takes have changed since it was last asked. */
  function due(source) {
    const taken = Object.values(source.takes ?? {}).map((key) => own(form.typed(), key));
    if (asked.has(source) && same(asked.get(source), taken)) return false;
    asked.set(source, taken);
    return true;
  }

  async function loadCurrent() {
    const first = !asked.has(capability.edits);
    if (!due(capability.edits)) return;
    let found;
    fill(warning);
    try {
      found = await readCurrent(capability, form.typed());
    } catch (error) {
      // A PUT may well be of something new.
      if (error.status !== 404) {
        const reason = Problem.of(error).document.detail;
        fill(warning, notice("warning", h("p", `The present values could not be read. ${reason ?? ""}`)));
      }
    }
    // Another key's values must not stay in the form.
    if (found || !first) rebase({ ...(first && current), ...found });
  }

  /** Takes new present values into each field that nobody has changed. */
  function rebase(next) {
    const [before, after, typed] = [form.asHeld(current), form.asHeld(next), form.typed()];
    for (const { key } of capability.input) {
      const untouched = same(own(typed, key), own(before, key)) && own(given, key) === undefined;
      if (untouched && !same(own(typed, key), own(after, key))) form.replace(key, own(next, key));
    }
    current = next;
    underneath = form.asHeld(base());
  }

  async function loadSchema(field) {
    if (due(field.schema_from)) form.describe(field.key, await typeOfInput(field, form.typed()));
  }

  function load() {
    const described = capability.input.filter((field) => field.schema_from);
    if (!capability.edits?.current && !described.length) return;
    element.ariaBusy = "true";
    const mine = (loading = loading.then(async () => {
      await Promise.all([capability.edits?.current && loadCurrent(), ...described.map(loadSchema)]);
      if (mine === loading) element.ariaBusy = null;
    }));
  }

  /** Gives what to send, or undefined after showing why there is nothing. */
  function read() {
    const input = form.read();
    if (!input) return undefined;
    const opened = form.asHeld(given);
    const kept = ({ key }) => same(own(input, key), own(opened, key));
    const moved = !capability.input.filter((field) => field.locates).every(kept);
    // The revision that the form opened with is not that of another thing.
    const stale = capability.input.filter((field) => moved && field.guard && field.optional && kept(field));
    stale.forEach(({ key }) => delete input[key]);
    if (!capability.edits?.partial || !Object.keys(current).length) return input;
    const sent = changesOnly(capability.input, form.asHeld(current), input, capability.body_key);
    sent.changed ||= moved;
    fill(warning, !sent.changed && notice("warning", h("p", "Nothing has changed, so nothing was sent.")));
    if (!sent.changed) warning.scrollIntoView({ block: "nearest" });
    form.report(sent.errors);
    return sent.changed && !sent.errors.length ? sent.input : undefined;
  }

  /** After a read: this much of the form can now be opened again without a draft. */
  function reopensWith(input) {
    dropDraft(nameOf(given));
    given = input;
    underneath = form.asHeld(base());
    remember();
  }

  /** After a change: the form is no draft any more, and a further change starts from this one. */
  function stored(answer) {
    for (const { key, guard } of capability.input) {
      if (guard && own(form.typed(), key) !== undefined && own(answer, key) !== undefined)
        form.replace(key, answer[key]);
    }
    underneath = form.typed();
    dropDraft(nameOf(given));
    if (!capability.edits?.partial || !Object.keys(current).length) return;
    current = objectOf(
      capability.input.filter((field) => !field.locates).map(({ key }) => [key, own(underneath, key)]),
    );
  }

  function reset(values) {
    form.reset({ ...current, ...values });
    load();
    remember();
  }

  element.addEventListener("change", load);
  // Rows and switches change on a click.
  for (const type of ["input", "change", "click"]) element.addEventListener(type, remember);
  if (fresh) remember();
  load();
  return { ...form, element, opening, read, reset, reopensWith, stored, ready: () => loading };
}
