// Offers an input's known values, from the list that holds them. Any other value can still be typed.

import { Pager, pagingOf } from "../client/paging.js";
import { call } from "../core/call.js";
import { contextOf, inContext } from "../core/context.js";
import { loadCapability } from "../core/description.js";
import { own, toText } from "../core/json.js";
import { may } from "../core/session.js";
import { sole, typeOf } from "../core/types.js";
import { fill, h, newId } from "../ui/dom.js";

const MOST = 200;
const LOOK_UP_FOR = 5000;

/** Yields each page's `{type, rows}`. `filtersOf(lister)` gives the list's input. */
async function* pagesOf({ from, at }, filtersOf = () => ({}), signal) {
  const lister = await loadCapability(from);
  const fetchPage = async (asked, page_url) => (await call({ ...lister, page_url }, asked, { signal })).value;
  const list = at.reduce(
    (type, key) => sole(type).fields.find((each) => each.key === key).type,
    lister.output,
  );
  const input = filtersOf(lister);
  const first = await fetchPage(input);
  const pager = pagingOf(lister) && new Pager(pagingOf(lister), input, first, fetchPage);
  do yield { type: sole(list).item, rows: at.reduce(own, pager ? pager.output : first) };
  while (await pager?.next());
}

export function suggest(control, { suggest: source }) {
  if (!source || !may(source)) return control;
  const options = h("datalist", { id: newId() });
  async function load() {
    const { rows } = (await pagesOf(source).next()).value;
    const values = rows.map((row) => own(row, source.key));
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

/** The `{type, row}` that an input's key names. It rejects if the list is too long to search in time. */
export async function rowNamedBy(capability, input) {
  const field = capability.input.findLast((each) => each.suggest && !each.optional);
  const parts = capability.input.filter((each) => each === field || each.locates);
  // With a part of the key left blank, such as a tenant, the list may hold another's row.
  if (!field || !may(field.suggest) || parts.some(({ key }) => own(input, key) === undefined)) return undefined;
  const context = contextOf({ input: parts }, input);
  const pages = pagesOf(field.suggest, (lister) => inContext(lister, context), AbortSignal.timeout(LOOK_UP_FOR));
  const matches = (row) =>
    parts.every((part) => {
      const held = own(row, part === field ? field.suggest.key : part.key);
      return held === undefined ? part !== field && !part.optional : toText(held) === toText(input[part.key]);
    });
  for await (const { type, rows } of pages) {
    const named = rows.filter(matches);
    if (named.length) return named.length === 1 ? { type: typeOf(type, named[0]), row: named[0] } : undefined;
  }
  return undefined;
}
