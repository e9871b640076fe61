import { address } from "../core/address.js";
import { chosenTenant } from "../core/connect.js";
import { description } from "../core/description.js";
import { chooseTenant, session, signedIn, visibleGroups } from "../core/session.js";
import { button, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { switchTheme } from "../ui/theme.js";
import { label } from "../ui/words.js";
import { openSearch } from "./search.js";
import { brand } from "./sign-in.js";

export const SIGN_IN = "sign-in";

const tool = (name, symbol, onclick) =>
  button("icon-button", { onclick, "aria-label": name, title: name }, icon(symbol));

/** For a caller who has a choice. */
function tenantPicker() {
  const { tenant, tenants = [] } = session.caller;
  if (!tenants.length || (tenants.length === 1 && tenant && !chosenTenant())) return undefined;
  const onchange = ({ target }) => chooseTenant(target.value).catch(() => location.reload());
  const option = (id) => h("option", { value: id, selected: id === (tenant ?? "") }, id || "No tenant");
  return h("select.tenant", { onchange, "aria-label": "Tenant" }, ["", ...tenants].map(option));
}

/** On a phone it is a bar, which its menu button unfolds. */
export function sidebar(onsignout) {
  const { service } = description;
  const { subject, tenant } = session.caller;
  const fold = (open) => (folder.ariaExpanded = String(element.classList.toggle("open", open)));
  const folder = tool("Menu", "menu", () => fold());
  const groups = visibleGroups().map(({ name }) =>
    h("a", { href: address(name), "data-group": name }, label(name)),
  );
  const who = signedIn()
    ? [
        h(
          "div.who",
          h("strong", { title: subject }, subject),
          h("span", tenant ? `Tenant ${tenant}` : "Signed in"),
        ),
        tool("Sign out", "leave", onsignout),
      ]
    : h("a.button.who", { href: address(SIGN_IN) }, "Sign in");
  const element = h(
    "aside.sidebar",
    { onclick: ({ target }) => target.closest("a") && fold(false) },
    h(
      "div.brand",
      brand(),
      h("a", { href: "#/" }, label(service.name)),
      h("span.version", service.version),
      folder,
    ),
    button(
      "search-button",
      { onclick: openSearch, "aria-keyshortcuts": "/" },
      icon("search"),
      "Search",
      h("kbd", { "aria-hidden": "true" }, "/"),
    ),
    h("nav", { "aria-label": "Groups" }, groups),
    tenantPicker(),
    h("div.account", who, tool("Switch between light and dark", "theme", switchTheme)),
  );
  fold(false);
  return element;
}

export function markGroup(name) {
  document.querySelector(".sidebar.open [aria-expanded]")?.click();
  for (const link of document.querySelectorAll(".sidebar [data-group]")) {
    link.ariaCurrent = link.dataset.group === name ? "page" : null;
    if (link.ariaCurrent) link.scrollIntoView({ block: "nearest" });
  }
}
