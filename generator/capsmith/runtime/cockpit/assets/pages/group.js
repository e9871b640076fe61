// A group's page, at one of its capabilities.

import { address, addressOfCall } from "../core/address.js";
import { own } from "../core/json.js";
import { may } from "../core/session.js";
import { fill, h } from "../ui/dom.js";
import { changes, linksIn } from "./actions.js";
import { heading } from "./heading.js";
import { callPanel } from "./panel.js";

/** The list that the group opens on, if the caller may see one. */
export const openerOf = (group) => group.opensOn.map((name) => group.capabilities.get(name)).find(may);

/** Opening an address never changes anything, nor starts a stream or a download. */
function runsOnArrival(capability, opener, { input, run }) {
  const complete = capability.input.every((field) => field.optional || own(input, field.key) !== undefined);
  const answers = ["value", "page"].includes(capability.shape) && capability.answer !== "file";
  const meant = capability.method === "GET" || capability === opener || Object.keys(input).length > 0;
  return run && meant && complete && answers && capability.effect === "read";
}

export function groupPage(group, capability, place, signal) {
  const opener = openerOf(group);
  const head = h("header.page-head", heading(group, capability, opener, place.input));
  let ran = false;

  function onsend(input) {
    if (capability.effect !== "read") return;
    ran = true;
    const bare = capability === opener && !Object.keys(input).length;
    history.replaceState(null, "", bare ? address(group.name) : addressOfCall(capability, input));
    const next = heading(group, capability, opener, input);
    if (next[0].textContent !== head.firstChild.textContent) fill(head, next);
  }
  const panel = callPanel(capability, place.input, {
    signal,
    links: linksIn(group, capability),
    level: 2,
    onsend,
  });

  function refresh({ detail: change }) {
    if (change.effect === "destroy" && change.path === capability.path && change.path.endsWith("}"))
      location.hash = address(group.name);
    else if (ran && capability.method === "GET" && capability.shape !== "stream") panel.refresh();
  }
  changes.addEventListener("change", refresh, { signal });

  if (runsOnArrival(capability, opener, place)) panel.run();
  return [head, panel.element];
}
