// A page's title, buttons and tabs. They belong to the group, or to the one thing that the input names:
// at `/books/{isbn}`, every capability under that route, with the ISBN filled in.

import { address } from "../core/address.js";
import { objectOf, own, toText } from "../core/json.js";
import { may } from "../core/session.js";
import { button, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { inline } from "../ui/markdown.js";
import { withMenu } from "../ui/overlays.js";
import { label, title } from "../ui/words.js";
import { addressFor, entry, openChange } from "./actions.js";

const MOST_TABS = 6;
const MOST_BUTTONS = 3;
const PLACEHOLDER = /\{([^}]*)\}/g;

const outline = (path) => path.replace(PLACEHOLDER, "{}").replace(/\/?(\?.*)?$/, "/");
const depth = ({ name }) => name.split(".").length;

const routed = (capability) =>
  [...capability.path.matchAll(PLACEHOLDER)].map(([, name]) =>
    capability.input.find((field) => field.in === "path" && field.wire === name),
  );

function ofThing(allowed, current, input) {
  const keys = routed(current).map((field) => (field.secret ? undefined : own(input, field.key)));
  if (!keys.length || keys.includes(undefined)) return undefined;
  const route = outline(current.path.slice(0, current.path.lastIndexOf("}") + 1));
  const members = allowed.filter(
    (each) =>
      each === current ||
      (outline(each.path).startsWith(route) &&
        !(each.creates && outline(each.path) === route) &&
        !routed(each).some((field) => field.secret)),
  );
  const direct = members.filter((each) => routed(each).length === keys.length);
  return {
    name: keys.map(toText).join(" / "),
    members,
    tabs: direct.filter((each) => each.effect === "read"),
    buttons: direct.filter(
      (each) => each.effect !== "read" && depth(each) === Math.min(...direct.map(depth)),
    ),
    inputFor: (each) => objectOf(routed(each).map((field, index) => [field.key, keys[index]])),
  };
}

function ofGroup(allowed, opener) {
  const alone = (each) => each.creates || !routed(each).length;
  const writes = allowed
    .filter((each) => each.effect === "write")
    .sort((a, b) => Boolean(b.creates) - Boolean(a.creates));
  const reads = allowed.filter(
    (each) => each.effect === "read" && each !== opener && (alone(each) || !opener),
  );
  const puts = writes.filter((each) => each.method === "PUT" && depth(each) === 2);
  return {
    members: allowed,
    tabs: opener ? [opener, ...reads] : allowed,
    buttons: !opener ? [] : writes.some(alone) ? writes.filter(alone) : puts,
    inputFor: () => ({}),
  };
}

export function heading(group, current, opener, input) {
  const allowed = [...group.capabilities.values()].filter(may);
  const { name, members, inputFor, ...all } = ofThing(allowed, current, input) ?? ofGroup(allowed, opener);
  const tabs = [...new Set([...all.tabs.slice(0, MOST_TABS), current])];
  const buttons = all.buttons.filter((each) => each !== current).slice(0, MOST_BUTTONS);
  const rest = members.filter((each) => !tabs.includes(each) && !buttons.includes(each));

  const changer = (each, index) => {
    const look = each.effect === "destroy" ? ".destroys" : index || name ? "" : ".primary";
    return button(
      `button${look}`,
      { title: each.summary, onclick: () => openChange(each.name, inputFor(each)) },
      each.creates && icon("plus"),
      title(each.name),
    );
  };
  const tab = (each) => {
    const href = name
      ? addressFor(each.name, each, inputFor(each))
      : address(each === opener ? group.name : each.name);
    return h("a.tab", { href, "aria-current": each === current && "page" }, title(each.name));
  };
  const more =
    rest.length > 0 &&
    withMenu(button("tab", {}, "More", icon("down")), () =>
      rest.map((each) => entry(each.name, each, inputFor(each))),
    );
  document.title = [name, title(current.name), label(group.name)].filter(Boolean).join(" · ");
  return [
    h(
      "div.page-title",
      h(
        "div",
        h(
          "h1",
          { tabindex: -1 },
          name
            ? [h("a", { href: address(group.name) }, label(group.name)), h("span.slash", " / "), name]
            : label(group.name),
        ),
        !name && group.summary && h("p.lead", inline(group.summary)),
      ),
      h("div.buttons", buttons.map(changer)),
    ),
    (tabs.length > 1 || more) &&
      h("nav.tabs", { "aria-label": `In ${name ?? label(group.name)}` }, tabs.map(tab), more),
  ];
}
