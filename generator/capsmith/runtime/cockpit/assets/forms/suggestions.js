// Offers an input's known values, from the list that holds them. Any other value can still be typed.

import { call } from "../core/call.js";
import { loadCapability } from "../core/description.js";
import { own, toText } from "../core/json.js";
import { may } from "../core/session.js";
import { sole, typeOf } from "../core/types.js";
import { fill, h, newId } from "../ui/dom.js";

const MOST = 200;
const LOOK_UP_FOR = 3000;

async function listed({ from, at }, signal) {
  const lister = await loadCapability(from);
  const { value } = await call(lister, {}, { signal });
  const list = at.reduce(
    (type, key) => sole(type).fields.find((each) => each.key === key).type,
    lister.output,
  );
  return { type: sole(list).item, rows: at.reduce(own, value) };
}

export function suggest(control, { suggest: source }) {
  if (!source || !may(source)) return control;
  const options = h("datalist", { id: newId() });
  async function load() {
    const values = (await listed(source)).rows.map((row) => own(row, source.key));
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

/** The `{type, row}` that an input's key names, if the first page of its list has it. */
export async function rowNamedBy(capability, input) {
  const field = capability.input.findLast((each) => each.suggest && !each.optional);
  // Where the key has further parts, such as a tenant, the list may hold another's row.
  const compound = capability.input.some((each) => each.locates && each.optional);
  if (!field || compound || !may(field.suggest) || own(input, field.key) === undefined) return undefined;
  const { type, rows } = await listed(field.suggest, AbortSignal.timeout(LOOK_UP_FOR));
  const named = rows.filter((row) => toText(own(row, field.suggest.key)) === toText(input[field.key]));
  return named.length === 1 ? { type: typeOf(type, named[0]), row: named[0] } : undefined;
}
