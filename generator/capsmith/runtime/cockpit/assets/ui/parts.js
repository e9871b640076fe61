// Small pieces that forms, results and pages share.

import { button, fill, h } from "./dom.js";
import { icon } from "./icons.js";

const COPIED_FOR = 1500;

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

export const emptyState = (symbol, heading, ...content) =>
  h("div.empty-state", icon(symbol), h("p.heading", heading), content);

export const loading = () =>
  h(
    "div.skeleton.card",
    { role: "status", "aria-label": "Loading" },
    Array.from({ length: 5 }, () => h("div")),
  );

export const notice = (tone, ...content) =>
  h(
    `div.notice.${tone}`,
    { role: tone === "bad" ? "alert" : "status" },
    icon(tone === "good" ? "check" : "alert"),
    h("div", content),
  );

/** Buttons of which one is pressed. `choose` is called with the first at once. */
export function switcher(name, options, choose) {
  const buttons = options.map((option) => button("segment", { onclick: () => press(option) }, option));
  function press(option) {
    buttons.forEach((each, index) => each.setAttribute("aria-pressed", options[index] === option));
    choose(option);
  }
  press(options[0]);
  return h("div.segments", { role: "group", "aria-label": name }, buttons);
}

export function copyButton(caption, text, symbol = "copy") {
  const element = button("button.quiet", { "aria-live": "polite", onclick: copy }, icon(symbol), caption);
  async function copy() {
    const copied = await toClipboard(text()).then(
      () => true,
      () => false,
    );
    fill(element, icon(copied ? "check" : "alert"), copied ? "Copied" : "Not copied");
    setTimeout(() => fill(element, icon(symbol), caption), COPIED_FOR);
  }
  return element;
}

async function toClipboard(text) {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  // Plain HTTP on a private network has no clipboard API.
  const supply = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply, { once: true });
  if (!document.execCommand("copy")) throw new Error("refused");
}
