// Dialogs and menus. The browser's own elements bring the focus handling and the Escape key.

import { button, fill, h, newId } from "./dom.js";
import { icon } from "./icons.js";

const MARGIN = 8;

export function openDialog(kind, heading, ...content) {
  const id = newId();
  const close = button(
    "icon-button",
    { "aria-label": "Close", onclick: () => dialog.close() },
    icon("close"),
  );
  const dialog = h(
    `dialog.${kind}`,
    { "aria-labelledby": id, onclose: () => dialog.open || dialog.remove() },
    h("div.dialog-head", h("h2", { id }, heading), close),
    h("div.dialog-body", content),
  );
  reopen(dialog);
  return dialog;
}

export function reopen(dialog) {
  if (!dialog.isConnected) document.body.append(dialog);
  if (!dialog.open) dialog.showModal();
}

export const closeDialogs = () => document.querySelectorAll("dialog").forEach((dialog) => dialog.close());

export const confirmed = (heading, action, ...content) =>
  new Promise((resolve) => {
    const answers = h(
      "div.buttons.end",
      button("button", { autofocus: true, onclick: () => dialog.close() }, "Cancel"),
      // At once: `close` fires a frame later, and until then the form would not show that it is busy.
      button("button.danger", { onclick: () => (dialog.close(), resolve(true)) }, action),
    );
    const dialog = openDialog("small", heading, content, answers);
    dialog.setAttribute("role", "alertdialog");
    dialog.addEventListener("close", () => resolve(false));
  });

/** Up and down move among the links, buttons and inputs of the element that listens. */
export function arrowKeys(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  const stops = [...event.currentTarget.querySelectorAll("a, button, input")];
  stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
  event.preventDefault();
}

/** Makes a button open a menu. `entries` is called only then. */
export function withMenu(trigger, entries) {
  const menu = h("div.menu", { popover: true, onkeydown: arrowKeys, onclick: () => menu.hidePopover() });
  trigger.popoverTargetElement = menu;
  menu.addEventListener("beforetoggle", ({ newState }) => {
    if (newState !== "open") return;
    fill(menu, entries());
    requestAnimationFrame(() => {
      place(menu, trigger.getBoundingClientRect());
      menu.firstElementChild.focus({ preventScroll: true });
    });
  });
  return [trigger, menu];
}

function place(menu, anchor) {
  const within = (wanted, most) => `${Math.max(MARGIN, Math.min(wanted, most - MARGIN))}px`;
  menu.style.left = within(anchor.right - menu.offsetWidth, innerWidth - menu.offsetWidth);
  menu.style.top = within(anchor.bottom + MARGIN / 2, innerHeight - menu.offsetHeight);
}
