// Finds a capability by its name or its summary. The list of them all is fetched on first use.

import { address } from "../core/address.js";
import { loadSearch } from "../core/description.js";
import { Problem } from "../core/problem.js";
import { may } from "../core/session.js";
import { problemView } from "../results/problem.js";
import { fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { inline } from "../ui/markdown.js";
import { arrowKeys, openDialog } from "../ui/overlays.js";
import { emptyState, loading } from "../ui/parts.js";
import { fullTitle, title } from "../ui/words.js";

const MOST = 50;

function matches(capabilities, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const inName = ([name]) => words.filter((word) => name.includes(word)).length;
  return capabilities
    .filter(([name, { summary }]) =>
      words.every((word) => `${name} ${title(name)} ${summary}`.toLowerCase().includes(word)),
    )
    .sort((a, b) => inName(b) - inName(a));
}

export function openSearch() {
  const found = h("div.found", { onclick: ({ target }) => target.closest("a") && dialog.close() }, loading());
  const input = h("input", {
    type: "text",
    autofocus: true,
    "aria-label": "Search capabilities",
    placeholder: "A name, or what it does",
  });
  const dialog = openDialog(
    "search",
    "Search",
    h("div.stack.stretched", { onkeydown: arrowKeys }, h("label.find", icon("search"), input), found),
  );
  const everything = loadSearch().then((all) => Object.entries(all).filter(([, each]) => may(each)));

  const hit = ([name, { summary }]) =>
    h(
      "a.menu-item",
      { href: address(name) },
      h("span", h("strong", fullTitle(name)), h("code", name)),
      h("span.lead", inline(summary)),
    );
  async function update() {
    try {
      const hits = matches(await everything, input.value);
      const left =
        hits.length > MOST && h("p.field-notes", `${hits.length - MOST} more. Type to narrow them down.`);
      fill(
        found,
        hits.length ? [hits.slice(0, MOST).map(hit), left] : emptyState("search", "Nothing matches"),
      );
    } catch (error) {
      fill(found, problemView(Problem.of(error)));
    }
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
