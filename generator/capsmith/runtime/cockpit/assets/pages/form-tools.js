// What stands beside a form: Copy link, Copy as code, and the menu with Reset and the examples.

import { addressOfCall } from "../core/address.js";
import { showSnippets } from "../snippets/dialog.js";
import { button, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { withMenu } from "../ui/overlays.js";
import { copyButton } from "../ui/parts.js";

/** `refill(input)` puts another input into the form, and `kept` is what it must keep. */
export function formTools(capability, form, { asks, kept, refill }) {
  function withInput(use) {
    const input = form.read();
    return input && use(input);
  }
  const entry = (caption, onclick) => button("menu-item", { onclick }, caption);
  const entries = () => [
    entry("Reset", () => refill(kept)),
    entry(form.isJson() ? "Edit as fields" : "Edit as JSON", form.switchEditor),
    (capability.examples ?? []).map(({ name, input }, index) =>
      entry(`Example: ${name ?? index + 1}`, () =>
        refill(capability.effect === "read" ? input : { ...input, ...kept }),
      ),
    ),
  ];
  const link = () => withInput((input) => new URL(addressOfCall(capability, input), location.href).href);
  return h(
    "div.buttons.tools",
    capability.effect === "read" && copyButton("Copy link", () => link() ?? location.href, "link"),
    button(
      "button.quiet",
      { onclick: () => withInput((input) => showSnippets(capability, input)) },
      icon("code"),
      "Copy as code",
    ),
    asks && withMenu(button("icon-button", { "aria-label": "More for this form" }, icon("more")), entries),
  );
}
