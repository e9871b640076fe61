// The buttons of a row. A read is a page of its own; a change opens in a dialog over the data that it changes.

import { address } from "../core/address.js";
import { call } from "../core/call.js";
import { formName, namesTenant } from "../core/context.js";
import { groupOf, loadCapability, loadGroup } from "../core/description.js";
import { dropUnsettled } from "../core/drafts.js";
import { mapValues, own } from "../core/json.js";
import { Problem } from "../core/problem.js";
import { owner } from "../core/session.js";
import { currentIn, readCurrent } from "../forms/updates.js";
import { problemView } from "../results/problem.js";
import { button, fill, h } from "../ui/dom.js";
import { firstControl, markFocus } from "../ui/focus.js";
import { openDialog, reopen } from "../ui/overlays.js";
import { loading } from "../ui/parts.js";
import { fullTitle, label, title } from "../ui/words.js";
import { consent, ignoredFilters, openScopes, subjectView } from "./consent.js";
import { linksOf } from "./links.js";
import { callPanel } from "./panel.js";

/** Fires `change` when the data may be out of date. Its `detail` is the capability, if that succeeded. */
export const changes = new EventTarget();

const announce = (capability) => changes.dispatchEvent(new CustomEvent("change", { detail: capability }));

/**
 * `origin` is a link, or as much of one as a page knows: `{input, fixed, filters}`.
 * Closing the dialog does not stop a change under way, so it comes back to say how that ended.
 */
export async function openChange(name, origin) {
  const content = h(
    "div.stack.stretched",
    { onclick: ({ target }) => target.closest("a[href^='#']") && dialog.close() },
    loading(),
  );
  const [refocus, opener] = [markFocus(), owner()];
  const dialog = openDialog("drawer", origin.title ?? fullTitle(name), content);
  const closed = new AbortController();
  dialog.addEventListener("close", () => {
    closed.abort();
    // The row may have been drawn anew, and then the browser cannot hand the focus back.
    if (!document.querySelector("dialog[open]") && document.activeElement.tagName !== "H1") refocus();
  });
  // Nobody who signs in afterwards is to see the answer.
  const comeBack = () => owner() === opener && reopen(dialog);
  try {
    const group = await loadGroup(groupOf(name));
    const capability = group.capabilities.get(name);
    const { input, subject, fixed } = origin;
    const about = subject && capability.effect === "destroy" && subjectView(subject, input);
    function ondone() {
      comeBack();
      if (capability.effect === "read") return;
      announce(capability);
      const { form, outcome } = panel;
      form.hidden = true;
      const edit = () => ((form.hidden = false), after.remove(), firstControl(form).focus());
      const after = h(
        "div.buttons",
        button("button.primary", { onclick: () => dialog.close() }, "Close"),
        button("button", { onclick: edit }, "Back to the form"),
      );
      if (about) about.remove();
      outcome.after(after);
      after.firstChild.focus({ preventScroll: true });
    }
    function onfail(problem) {
      comeBack();
      if (problem.unsure || [404, 409, 412].includes(problem.document.status)) announce();
    }
    const panel = callPanel(capability, {
      given: input,
      current: subject && currentIn(capability, origin.current ?? {}, subject.row),
      fixed,
      nameOf: (given) =>
        formName(capability, given, (field) => field.locates || field.scope || fixed?.includes(field.key)) +
        (origin.title ?? ""),
      origin,
      signal: closed.signal,
      links: actionsIn(group, capability),
      level: 3,
      ondone,
      onfail,
    });
    await panel.ready();
    if (about) panel.form.before(about);
    const tenants = origin.filters?.filter(({ key }) => namesTenant(key));
    if (capability.effect !== "read") panel.form.before(ignoredFilters(capability, tenants));
    fill(content, panel.element);
    panel.focus();
  } catch (error) {
    fill(content, problemView(Problem.of(error)));
  }
}

/** Only a GET runs on arrival: another read, such as a render, usually wants more than a key. */
export const addressFor = (name, { method }, input) => address(name, input, { run: method === "GET" });

/** A menu's entry for a capability, of which `effect` and `method` must be known. */
export function entry(name, target, origin, caption = title(name)) {
  if (target.effect === "read")
    return h("a.menu-item", { href: addressFor(name, target, origin.input) }, caption);
  return button(
    target.effect === "destroy" ? "menu-item.destroys" : "menu-item",
    { onclick: () => openChange(name, origin) },
    caption,
  );
}

/** Sends the opposite value at once. It asks first only where that reaches, say, every tenant. */
function switchFor(link, name) {
  const on = link.subject.row[link.switch];
  const flipped = mapValues(link.fill, (path) => (path === link.switch ? !on : undefined));
  const action = `Switch ${on ? "off" : "on"}`;
  async function flip() {
    const capability = await loadCapability(link.to);
    const { edits } = capability;
    const rest =
      edits &&
      !edits.partial &&
      ((await readCurrent(capability, link.input)) ??
        currentIn(capability, link.current ?? {}, link.subject.row));
    const input = { ...rest, ...link.input, ...flipped };
    if (openScopes(capability, input).length && !(await consent(capability, input, link, action))) return;
    dropUnsettled();
    await call(capability, input);
    element.ariaChecked = String(!on);
    announce(capability);
  }
  async function onclick() {
    if (element.ariaBusy || element.ariaChecked !== String(on)) return;
    element.ariaBusy = "true";
    await flip().catch((error) => {
      openDialog("small", action, problemView(Problem.of(error)));
      announce();
    });
    element.ariaBusy = null;
  }
  const attributes = {
    role: "switch",
    "aria-checked": String(on),
    "aria-label": `${label(link.switch)}: ${name}`,
  };
  const element = button("toggle", { ...attributes, onclick });
  return element;
}

/** Gives, for the input of a call, the `links(type, row)` of its answer. `refill(input)` fills its own form. */
export const actionsIn = (group, capability) => (input, refill) => (type, row) => {
  const all = linksOf(group, capability, input, type, row).filter((link) => link.allows);
  const links = all.filter((link) => !link.switch && !(link.opens && link.to === capability.name));
  const opener = links.find((link) => link.opens);
  // An action's input may hold any text, which must not get into an address.
  const start = (link) => () => (link.again ? refill(link.input) : openChange(link.to, link));
  const item = (link) =>
    link.title
      ? button("menu-item", { onclick: start(link) }, link.caption)
      : entry(link.to, link, link, link.caption);
  return {
    open: opener && addressFor(opener.to, opener, opener.input),
    entries: links.length ? () => links.map(item) : undefined,
    buttons: () =>
      links
        .filter((link) => link.title)
        .map((link) => button("button.primary", { onclick: start(link) }, link.caption)),
    toggle(key, name) {
      const link = all.find((each) => each.switch === key && typeof own(row, key) === "boolean");
      return link && switchFor(link, name);
    },
  };
};
