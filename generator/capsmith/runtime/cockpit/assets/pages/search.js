// Finds a capability by a task, a name or a route. The server ranks them, as it does for agents.

import { address } from "../core/address.js";
import { connect, getJson } from "../core/connect.js";
import { description } from "../core/description.js";
import { Problem } from "../core/problem.js";
import { freshToken } from "../core/session.js";
import { problemView } from "../results/problem.js";
import { fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { inline } from "../ui/markdown.js";
import { arrowKeys, openDialog } from "../ui/overlays.js";
import { emptyState, loading } from "../ui/parts.js";
import { fullTitle } from "../ui/words.js";

/** Signing in and out have no page. */
async function search(query) {
  const connection = connect(description.service.auth, await freshToken());
  const { results, more } = await getJson(`/cockpit/search?${new URLSearchParams({ query })}`, connection);
  const own = Object.values(description.session).map(({ name }) => name);
  return { hits: results.filter(({ name }) => !own.includes(name)), more };
}

export function openSearch() {
  const found = h("div.found", { onclick: ({ target }) => target.closest("a") && dialog.close() }, loading());
  const input = h("input", {
    type: "text",
    autofocus: true,
    "aria-label": "Search capabilities",
    placeholder: "A task, a name or a route",
  });
  const dialog = openDialog(
    "search",
    "Search",
    h("div.stack.stretched", { onkeydown: arrowKeys }, h("label.find", icon("search"), input), found),
  );

  const hit = ({ name, summary }) =>
    h(
      "a.menu-item",
      { href: address(name) },
      h("span", h("strong", fullTitle(name)), h("code", name)),
      h("span.lead", inline(summary)),
    );
  async function update() {
    const query = input.value;
    let content;
    try {
      const { hits, more } = await search(query);
      const left = more > 0 && h("p.field-notes", `${more} more. Type to narrow them down.`);
      content = hits.length ? [hits.map(hit), left] : emptyState("search", "Nothing matches");
    } catch (error) {
      content = problemView(Problem.of(error));
    }
    if (query === input.value) fill(found, content); // Answers may overtake each other.
  }
  input.addEventListener("input", update);
  input.addEventListener(
    "keydown",
    ({ key }) => key === "Enter" && update().then(() => found.querySelector("a")?.click()),
  );
  update();
}

export function searchOnShortcut(event) {
  const typing = event.target.matches("input, textarea, select");
  const pressed = (event.key === "k" && (event.ctrlKey || event.metaKey)) || (event.key === "/" && !typing);
  if (!pressed || document.querySelector("dialog")) return;
  event.preventDefault();
  openSearch();
}
