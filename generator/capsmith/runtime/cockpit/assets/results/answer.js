// A successful call's answer: its view and its JSON, with the next pages or a stream's items.

import { pagingOf, withValue } from "../client/paging.js";
import { holdsFile, mapValues, pretty } from "../core/json.js";
import { Problem } from "../core/problem.js";
import { choices, MASK, withoutSecrets } from "../core/types.js";
import { button, fill, h } from "../ui/dom.js";
import { focusOn } from "../ui/focus.js";
import { icon } from "../ui/icons.js";
import { emptyState, notice, switcher } from "../ui/parts.js";
import { counted } from "../ui/words.js";
import { problemView } from "./problem.js";
import { jsonBlock } from "./text.js";
import { save } from "./values.js";
import { fullView, listView } from "./views.js";

const STREAM_ITEMS_KEPT = 1000;
const STREAM_REDRAW = 100;

const describeFile = (value) =>
  value instanceof File ? { name: value.name, media_type: value.type, size: value.size } : value;

/** `scope` has the views' `links` and `level`; `filtered`; a `pager` and `onpage()`; and `stop()`, for a stream. */
export function answerView(capability, answer, scope) {
  if (!capability.output)
    return notice("good", h("p.heading", "Done"), h("p", `The service answered ${answer.status}.`));
  const tally = h("span.tally", { role: "status" });
  const { view, data, type, after, control } = (scope.pager ? page : capability.shape === "stream" ? stream : single)(
    capability,
    answer,
    scope,
    tally,
  );
  const raw = h("div");
  function masked() {
    const value = data();
    if (capability.secret_output && value !== null) return MASK;
    const plain =
      value instanceof File ? describeFile(value) : holdsFile(value) ? mapValues(value, describeFile) : value;
    return withoutSecrets(type, plain, () => MASK);
  }
  const modes = switcher("Show the answer as", ["View", "JSON"], (mode) => {
    view.hidden = mode !== "View";
    fill(raw, view.hidden && jsonBlock(masked()));
  });
  const keep = () => save(new File([`${pretty(masked())}\n`], `${capability.name}.json`));
  const bar = h(
    "div.answer-bar",
    tally,
    control,
    h("span.status", `${answer.status} · ${Math.round(answer.milliseconds)} ms`),
    button(
      "icon-button",
      { onclick: keep, "aria-label": "Save as JSON", title: "Save as JSON" },
      icon("download"),
    ),
    modes,
  );
  const element = h("div.answer", bar, view, raw, after);
  element.addEventListener("grown", () => view.hidden && fill(raw, jsonBlock(masked())));
  return element;
}

const grown = (view) => view.dispatchEvent(new Event("grown", { bubbles: true }));

const nothingFound = ({ filtered }) =>
  h(
    "div.card",
    emptyState(
      "empty",
      filtered ? "Nothing matches" : "Nothing here yet",
      filtered && h("p", "Change or reset the inputs above."),
    ),
  );

function single({ name, output, effect, secret_output: secret }, { value }, scope, tally) {
  const field = { name, type: output, secret };
  const listed = Array.isArray(value);
  fill(tally, listed ? counted(value.length, "item") : effect === "read" ? "" : [icon("check"), "Done"]);
  const view = listed && !value.length ? nothingFound(scope) : fullView(field, value, scope);
  return { view: h("div", view), data: () => value, type: output };
}

/** The field at the end of a path of keys, as far as the types say. */
function fieldAt(field, [key, ...rest]) {
  if (key === undefined) return field;
  const inner = choices(field.type)
    .flatMap((type) => type.fields ?? [])
    .find((each) => each.key === key);
  return fieldAt({ type: inner?.type ?? "json", secret: field.secret || inner?.secret }, rest);
}

function page(capability, { pages }, scope, tally) {
  const { name, output, secret_output } = capability;
  const [{ pager }, path] = [scope, pagingOf(capability).items ?? []];
  const { type, secret } = fieldAt({ type: output, secret: secret_output }, path);
  let items = pages.flat();
  const item = choices(type).find((each) => each.item)?.item ?? "json";
  const list = listView({ name, type: item, secret }, items, scope, pager.hasMore);
  const view = h("div");
  const failure = h("div");
  const more = button("button", { onclick: loadMore }, "Load more");
  let busy = false;
  function update() {
    fill(tally, counted(items.length, "item"), pager.hasMore && " so far");
    if (view.firstChild !== list.element)
      fill(view, items.length || pager.hasMore ? list.element : nothingFound(scope));
    more.hidden = !pager.hasMore;
  }
  async function loadMore() {
    if (busy) return;
    more.ariaBusy = busy = true;
    try {
      await pager.next();
      scope.onpage();
      const [first, focused] = [items.length, document.activeElement === more];
      items = items.concat(pager.items);
      list.add(pager.items);
      fill(failure);
      update();
      grown(view);
      const item = view.querySelectorAll(":scope > * > li, :scope > .table > .scroller > * > * > .summary")[
        first
      ];
      if (focused && item && !view.hidden) focusOn(item.querySelector("button") ?? item);
      else if (focused && more.hidden) focusOn(tally);
    } catch (error) {
      fill(failure, problemView(Problem.of(error)));
    }
    more.ariaBusy = busy = false;
  }
  update();
  const data = () => withValue(pager.output, path, items);
  return { view, data, type: output, after: [failure, h("div.buttons.centred", more)] };
}

function stream({ name, output, secret_output: secret }, answer, scope, tally) {
  const list = listView({ name, type: output, secret }, [], scope, true);
  const view = h("div.feed", { tabindex: 0, role: "group", "aria-label": "Items" }, list.element);
  const ending = h("div.buttons", button("button", { onclick: scope.stop }, "Stop"));
  let [kept, fresh, count, state] = [[], [], 0, "Receiving"];
  function update() {
    if (fresh.length) {
      list.add(fresh.slice(-STREAM_ITEMS_KEPT), STREAM_ITEMS_KEPT);
      [kept, fresh] = [kept.concat(fresh).slice(-STREAM_ITEMS_KEPT), []];
      grown(view);
    }
    fill(
      tally,
      `${state}: ${counted(count, "item")}`,
      count > kept.length && `, of which the last ${kept.length.toLocaleString()} are kept`,
    );
  }
  const failure = h("div");
  async function follow() {
    const timer = setInterval(update, STREAM_REDRAW);
    try {
      for await (const { value: item } of answer.items) {
        count++;
        // A tab in the background draws rarely, and must not hoard meanwhile.
        if (fresh.push(item) > 2 * STREAM_ITEMS_KEPT) fresh = fresh.slice(-STREAM_ITEMS_KEPT);
      }
      state = "Ended";
    } catch (error) {
      state = error.name === "AbortError" ? "Stopped" : "Failed";
      if (state === "Failed") fill(failure, problemView(Problem.of(error)));
    }
    clearInterval(timer);
    if (ending.contains(document.activeElement)) focusOn(tally);
    ending.remove();
    tally.ariaLive = null;
    update();
  }
  tally.ariaLive = "off";
  update();
  follow();
  return { view, data: () => kept, type: { kind: "list", item: output }, after: failure, control: ending };
}
