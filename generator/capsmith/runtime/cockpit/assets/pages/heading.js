// A page's title, buttons and tabs. They belong to the group, or to the one thing that the input names:
// at `/books/{isbn}`, every capability under that route, with the ISBN filled in. Each of them also
// gets what the page is narrowed to, such as a tenant.

import { address } from "../core/address.js";
import { contextOf, inContext } from "../core/context.js";
import { objectOf, own, toText } from "../core/json.js";
import { may } from "../core/session.js";
import { button, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { inline } from "../ui/markdown.js";
import { withMenu } from "../ui/overlays.js";
import { label, title } from "../ui/words.js";
import { addressFor, entry, openChange } from "./actions.js";

const MOST_TABS = 8;
const MOST_BUTTONS = 3;
const PLACEHOLDER = /\{([^}]*)\}/g;

const outline = (path) => path.replace(PLACEHOLDER, "{}").replace(/\/?(\?.*)?$/, "/");
const depth = ({ name }) => name.split(".").length;

const routed = (capability) =>
  [...capability.path.matchAll(PLACEHOLDER)].map(([, name]) =>
    capability.input.find((field) => field.in === "path" && field.wire === name),
  );

/** A list outside a thing's route, such as `/pins?key=`, belongs to the thing if it takes its key as a filter. */
const filtersBy = (capability, fields) =>
  capability.method === "GET" &&
  capability.effect === "read" &&
  !routed(capability).length &&
  fields.every(({ scope }) => scope && capability.input.some((field) => field.scope === scope));

function ofThing(allowed, current, opener, input) {
  const context = contextOf(current, input);
  const names = (each) =>
    routed(each).length === 1 &&
    filtersBy(current, routed(each)) &&
    own(context, routed(each)[0].scope) !== undefined;
  const anchor = routed(current).length || current === opener ? current : allowed.find(names);
  const keyFields = anchor ? routed(anchor) : [];
  const keys = keyFields.map((field) =>
    field.secret ? undefined : anchor === current ? own(input, field.key) : context[field.scope],
  );
  if (!keys.length || keys.includes(undefined)) return undefined;
  const route = outline(anchor.path.slice(0, anchor.path.lastIndexOf("}") + 1));
  const members = allowed.filter(
    (each) =>
      each === anchor ||
      (outline(each.path).startsWith(route) &&
        !(each.creates && outline(each.path) === route) &&
        !routed(each).some((field) => field.secret)),
  );
  const direct = members.filter((each) => routed(each).length === keys.length);
  const lists = allowed.filter((each) => each !== opener && filtersBy(each, keyFields));
  return {
    name: keys.map(toText).join(" / "),
    keyFields,
    members: [...members, ...lists],
    tabs: [...direct.filter((each) => each.effect === "read"), ...lists],
    buttons: direct.filter(
      (each) => each.effect !== "read" && depth(each) === Math.min(...direct.map(depth)),
    ),
    keysFor: (each) => objectOf(routed(each).map((field, index) => [field.key, keys[index]])),
  };
}

function ofGroup(allowed, opener) {
  const alone = (each) => each.creates || !routed(each).length;
  const writes = allowed
    .filter((each) => each.effect === "write" && each.method !== "DELETE")
    .sort((a, b) => Boolean(b.creates) - Boolean(a.creates));
  const reads = allowed.filter(
    (each) => each.effect === "read" && each !== opener && (alone(each) || !opener),
  );
  const puts = writes.filter((each) => each.method === "PUT" && depth(each) === 2);
  return {
    members: allowed,
    tabs: opener ? [opener, ...reads] : allowed,
    buttons: !opener ? [] : writes.some(alone) ? writes.filter(alone) : puts,
    keyFields: [],
    keysFor: () => ({}),
  };
}

/** `links` are those of the record that the page shows. Gives the `content`, and the address `above` it. */
export function heading(group, current, opener, input, links) {
  const linkTo = (each) =>
    each.effect !== "read" && links.find((link) => link.to === each.name && !link.title && !link.switch);
  // A list under a thing, such as its history, cannot tell whether the thing meets a change's condition.
  const conditional = [...group.links.values()].flat().filter((link) => link.when && !link.title && !link.switch);
  const unknown = (each) =>
    current.shape === "page" &&
    routed(current).length > 0 &&
    each.effect !== "read" &&
    conditional.some((link) => link.to === each.name);
  const allowed = [...group.capabilities.values()].filter(
    (each) => may(each) && (linkTo(each) ? linkTo(each).allows : !unknown(each)),
  );
  const { name, members, keyFields, keysFor, ...all } =
    ofThing(allowed, current, opener, input) ?? ofGroup(allowed, opener);
  const context = contextOf(current, input);
  const filters = current.input.filter(
    (field) => field.optional && own(input, field.key) !== undefined && field.key !== "limit",
  );
  const inputFor = (each) => ({ ...inContext(each, context), ...keysFor(each) });
  const originOf = (each) =>
    (name && linkTo(each)) || { input: inputFor(each), fixed: Object.keys(keysFor(each)), filters };
  const wider = objectOf(
    Object.entries(context).filter(([scope]) => !keyFields.some((field) => field.scope === scope)),
  );
  const listed = opener ? inContext(opener, wider) : {};
  const above = Object.keys(listed).length ? address(opener.name, listed) : address(group.name);
  const tabs = [...new Set([...all.tabs.slice(0, MOST_TABS), current])];
  const buttons = all.buttons.filter((each) => each !== current).slice(0, MOST_BUTTONS);
  const rest = members.filter((each) => !tabs.includes(each) && !buttons.includes(each));

  const changer = (each, index) => {
    const look = each.effect === "destroy" ? ".destroys" : index || name ? "" : ".primary";
    return button(
      `button${look}`,
      { title: each.summary, onclick: () => openChange(each.name, originOf(each)) },
      each.creates && icon("plus"),
      title(each.name),
    );
  };
  const tab = (each) => {
    const given = inputFor(each);
    const href =
      each === opener
        ? above
        : Object.keys(given).length
          ? addressFor(each.name, each, given)
          : address(each.name);
    return h("a.tab", { href, "aria-current": each === current && "page" }, title(each.name));
  };
  const more =
    rest.length > 0 &&
    withMenu(button("tab", {}, "More", icon("down")), () =>
      rest.map((each) => entry(each.name, each, originOf(each))),
    );
  document.title = [name, title(current.name), label(group.name)].filter(Boolean).join(" · ");
  const content = [
    h(
      "div.page-title",
      h(
        "div",
        h(
          "h1",
          { tabindex: -1 },
          name
            ? [h("a", { href: above }, label(group.name)), h("span.slash", " / "), name]
            : label(group.name),
        ),
        !name && group.summary && h("p.lead", inline(group.summary)),
      ),
      h("div.buttons", buttons.map(changer)),
    ),
    (tabs.length > 1 || more) &&
      h("nav.tabs", { "aria-label": `In ${name ?? label(group.name)}` }, tabs.map(tab), more),
  ];
  return { content, above };
}
