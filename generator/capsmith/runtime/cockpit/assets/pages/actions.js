// Where a row leads. A read is a page of its own; a change opens in a dialog over the data that it changes.

import { address } from "../core/address.js";
import { groupOf, loadCapability } from "../core/description.js";
import { objectOf, own } from "../core/json.js";
import { Problem } from "../core/problem.js";
import { may } from "../core/session.js";
import { inputType, withoutSecrets } from "../core/types.js";
import { problemView } from "../results/problem.js";
import { button, fill, h } from "../ui/dom.js";
import { openDialog, reopen } from "../ui/overlays.js";
import { loading } from "../ui/parts.js";
import { fullTitle, label, phrase, title } from "../ui/words.js";
import { callPanel } from "./panel.js";

/** Fires `change`, with the capability as its `detail`, after a dialog has changed something. */
export const changes = new EventTarget();

/** Closing the dialog does not stop a change under way, so it comes back to say how that ended. */
export async function openChange(name, input) {
  const content = h("div.stack.stretched", loading());
  const origin = document.activeElement.closest(".menu")?.previousElementSibling.ariaLabel;
  const dialog = openDialog("drawer", fullTitle(name), content);
  const closed = new AbortController();
  dialog.addEventListener("close", () => {
    closed.abort();
    // The row may have been drawn anew, and then the browser cannot hand the focus back.
    if (origin) document.querySelector(`main [aria-label="${CSS.escape(origin)}"]`)?.focus();
  });
  try {
    const capability = await loadCapability(name);
    function ondone() {
      reopen(dialog);
      changes.dispatchEvent(new CustomEvent("change", { detail: capability }));
      const { form, outcome } = panel;
      form.hidden = true;
      const edit = () => (
        (form.hidden = false),
        after.remove(),
        form.querySelector("input, select, textarea, button").focus()
      );
      const after = h(
        "div.buttons",
        button("button.primary", { onclick: () => dialog.close() }, "Close"),
        button("button", { onclick: edit }, "Back to the form"),
      );
      outcome.after(after);
      after.firstChild.focus();
    }
    const panel = callPanel(capability, input, {
      signal: closed.signal,
      links: () => () => ({}),
      level: 3,
      ondone,
      onfail: () => reopen(dialog),
    });
    fill(content, panel.element);
    const fields = [...content.querySelectorAll("form :is(input, select, textarea, [type=submit])")];
    (fields.find((each) => each.ariaRequired === "true" && !each.value) ?? fields[0]).focus();
  } catch (error) {
    fill(content, problemView(Problem.of(error)));
  }
}

/** Only a GET runs on arrival: another read, such as a render, usually wants more than a key. */
export const addressFor = (name, { method }, input) => address(name, input, { run: method === "GET" });

/** A menu's entry for a capability, of which `effect` and `method` must be known. */
export function entry(name, target, input, caption = title(name)) {
  if (target.effect === "read") return h("a.menu-item", { href: addressFor(name, target, input) }, caption);
  return button(
    target.effect === "destroy" ? "menu-item.destroys" : "menu-item",
    { onclick: () => openChange(name, input) },
    caption,
  );
}

/** Gives, for the input of a call, the `links(type, row)` of its answer. */
export const linksIn = (group, capability) => (input) => (type, row) => {
  const links = (group.links.get(type.name) ?? []).filter(may);
  function inputFor(link) {
    const open = withoutSecrets(type, row, () => undefined);
    const given = withoutSecrets(inputType(capability), input, () => undefined);
    const filled = Object.entries(link.fill).map(([key, member]) => [key, own(open, member)]);
    return objectOf([...(link.carry ?? []).map((key) => [key, own(given, key)]), ...filled]);
  }
  const opener = links.find((link) => link.opens && link.to !== capability.name);
  function caption({ to, narrows }) {
    if (groupOf(to) !== group.name) return to === `${groupOf(to)}.list` ? label(groupOf(to)) : fullTitle(to);
    return narrows ? `${title(to)} with this ${phrase(narrows.replace(/^(from|to)_/, ""))}` : title(to);
  }
  const others = links.filter((link) => !(link.opens && link.to === capability.name));
  return {
    open: opener && addressFor(opener.to, opener, inputFor(opener)),
    entries: others.length
      ? () => others.map((link) => entry(link.to, link, inputFor(link), caption(link)))
      : undefined,
  };
};
