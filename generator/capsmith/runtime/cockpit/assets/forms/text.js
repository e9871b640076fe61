// Controls that are typed into. Each gives `{element, input, read}`.

import { toText } from "../core/json.js";
import { h } from "../ui/dom.js";

/** A value that cannot be sent. `typed` is the text that stood for it. */
export class Invalid extends Error {
  constructor(message, typed) {
    super(message);
    this.typed = typed;
  }
}

const PLAIN = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

export const fallback = (field) =>
  field.default === undefined || field.default === "" ? undefined : toText(field.default);

export const line = (field, attributes) =>
  h("input", {
    ...PLAIN,
    type: field.secret ? "password" : "text",
    placeholder: fallback(field) ?? field.blank,
    ...attributes,
  });

export const area = (classes, field, rows) =>
  h(`textarea.${classes}${field.secret ? ".masked" : ""}`, {
    ...PLAIN,
    rows,
    placeholder: fallback(field) ?? field.blank,
  });

/** Text that nobody has edited gives back the very value it was made from, which an input might alter. */
export function textual(input, initial, { show = toText, convert = (text) => text } = {}) {
  if (initial !== undefined) input.value = show(initial);
  const shown = input.value;
  let edited = false;
  input.addEventListener("input", () => (edited = true));
  function read() {
    if (input.validity.badInput) throw new Invalid("Complete this, or clear it.");
    if (!edited && typeof initial === "string" && initial && input.value === shown) return initial;
    return input.value === "" ? undefined : convert(input.value);
  }
  return { element: input, input, read };
}

/**
 * A line that becomes a box when it is given a line break, which an input would turn into a space.
 * In a `token`, such as a key, a break at the very end only comes from copying a whole line.
 */
export function growingLine(field, initial, { token }) {
  let current = textual(line(field), initial);
  const { input } = current;
  function take(event, text) {
    if (input.readOnly || !/[\r\n]/.test(token ? text?.trimEnd() : text)) return;
    event.preventDefault();
    const box = area("long", field, 5);
    for (const { name, value } of input.attributes)
      if (/^(id$|aria-)/.test(name)) box.setAttribute(name, value);
    box.value = input.value;
    box.setRangeText(text, input.selectionStart, input.selectionEnd, "end");
    current = textual(box);
    input.replaceWith(box);
    box.focus();
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }
  input.addEventListener("paste", (event) => take(event, event.clipboardData.getData("text")));
  input.addEventListener("drop", (event) => take(event, event.dataTransfer.getData("text")));
  input.addEventListener("beforeinput", (event) => take(event, event.data));
  input.addEventListener("keydown", (event) => event.key === "Enter" && event.shiftKey && take(event, "\n"));
  return {
    element: input,
    get input() {
      return current.input;
    },
    read: () => current.read(),
  };
}
