// A group's page, at one of its capabilities.

import { address, replaceAddress } from "../core/address.js";
import { addressable, formName } from "../core/context.js";
import { isObject, objectOf, own, same } from "../core/json.js";
import { may } from "../core/session.js";
import { typeOf } from "../core/types.js";
import { fill, h } from "../ui/dom.js";
import { keepingFocus } from "../ui/focus.js";
import { actionsIn, changes } from "./actions.js";
import { heading } from "./heading.js";
import { linksOf } from "./links.js";
import { callPanel } from "./panel.js";

/** The list that the group opens on, if the caller may see one. */
export const openerOf = (group) => group.opensOn.map((name) => group.capabilities.get(name)).find(may);

/** Opening an address never changes anything, nor starts a stream or a download. */
function runsOnArrival(capability, input, meant) {
  const complete = capability.input.every((field) => field.optional || own(input, field.key) !== undefined);
  const answers = ["value", "page"].includes(capability.shape) && capability.answer !== "file";
  return meant && complete && answers && capability.effect === "read";
}

export function groupPage(group, capability, place, signal) {
  const opener = openerOf(group);
  // Any other read, such as a render, may be logged or cost something: Reload and Back only fill in its form.
  const repeatable = capability.method === "GET" || capability === opener;
  const given = addressable(capability, place.input);
  const extra = objectOf(Object.entries(place.input).filter(([key]) => !Object.hasOwn(given, key)));
  const head = h("header.page-head");
  let shown;

  function drawHeading(input, links = []) {
    if (shown && same(shown.seen, [input, links])) return;
    shown = { seen: [input, links], ...heading(group, capability, opener, input, links) };
    keepingFocus(head, () => fill(head, shown.content));
  }

  function showAddress(input, run) {
    const bare = capability === opener && run && !Object.keys(input).length;
    replaceAddress(bare ? address(group.name) : address(capability.name, input, { run }));
  }

  function onsend(input) {
    if (capability.effect !== "read") return;
    const kept = addressable(capability, input);
    showAddress(kept, repeatable);
    panel.reopensWith(kept);
    drawHeading(input);
  }

  function ondone(input, value) {
    if (capability.effect !== "read" || capability.method !== "GET" || !isObject(value)) return;
    drawHeading(input, linksOf(group, capability, input, typeOf(capability.output, value), value));
  }

  const panel = callPanel(capability, {
    given,
    extra,
    fixed: capability.edits
      ? capability.input.filter((field) => field.in === "path").map(({ key }) => key)
      : [],
    nameOf: (input) => formName(capability, input, (field) => repeatable || field.in === "path"),
    signal,
    links: actionsIn(group, capability),
    level: 2,
    onsend,
    ondone,
  });

  function refresh({ detail: change }) {
    if (change?.effect === "destroy" && change.path === capability.path && change.path.endsWith("}"))
      location.hash = shown.above;
    else if (repeatable && capability.shape !== "stream" && capability.answer !== "file") panel.refresh();
  }
  changes.addEventListener("change", refresh, { signal });

  drawHeading(given);
  // A copied link holds the whole input, which now leaves the address and the history.
  if (Object.keys(extra).length) showAddress(given, place.run && repeatable);
  const meant = place.run && (repeatable || Object.keys(place.input).length > 0);
  if (runsOnArrival(capability, panel.opening, meant)) panel.run();
  return [head, panel.element];
}
