// Offers an input's known values, from the list that holds them. Any other value can still be typed.

import { call } from "../core/call.js";
import { loadCapability } from "../core/description.js";
import { own, toText } from "../core/json.js";
import { may } from "../core/session.js";
import { fill, h, newId } from "../ui/dom.js";

const MOST = 200;

export function suggest(control, { suggest: source }) {
  if (!source || !may(source)) return control;
  const options = h("datalist", { id: newId() });
  async function load() {
    const { value } = await call(await loadCapability(source.from), {});
    const values = source.at.reduce(own, value).map((row) => own(row, source.key));
    const texts = new Set(values.filter((each) => each !== undefined && each !== null).map(toText));
    fill(
      options,
      [...texts].slice(0, MOST).map((text) => h("option", { value: text })),
    );
  }
  control.input.setAttribute("list", options.id);
  // Without suggestions the input works as before, so a failure is not worth a message.
  control.input.addEventListener("focus", () => load().catch(() => {}), { once: true });
  return Object.assign(control, { element: h("div", control.element, options) });
}
