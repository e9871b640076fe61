// A successful call's answer: its view and its JSON, with the next pages or a stream's items.

import { holdsFile, mapValues, pretty } from "../core/json.js";
import { Problem } from "../core/problem.js";
import { MASK, sole, withoutSecrets } from "../core/types.js";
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

/** `scope` has the views' `links` and `level`; `filtered`; `fetchPage(cursor)`; and `stop()`, for a stream. */
export function answerView(capability, answer, scope) {
  if (!capability.output)
    return notice("good", h("p.heading", "Done"), h("p", `The service answered ${answer.status}.`));
  const tally = h("span.tally", { role: "status" });
  const { view, data, type, after, control } = (SHAPES[capability.shape] ?? single)(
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

function page({ name, output }, { value, later }, scope, tally) {
  const { type, secret } = sole(output).fields.find((each) => each.key === "items");
  const list = listView(
    { name, type: sole(type).item, secret },
    value.items,
    scope,
    Boolean(value.next_cursor),
  );
  const view = h("div");
  const failure = h("div");
  const more = button("button", { onclick: loadMore }, "Load more");
  let busy = false;
  function update() {
    fill(tally, counted(value.items.length, "item"), value.next_cursor && " so far");
    if (view.firstChild !== list.element)
      fill(view, value.items.length || value.next_cursor ? list.element : nothingFound(scope));
    more.hidden = !value.next_cursor;
  }
  function append(next) {
    value = { ...next, items: value.items.concat(next.items) };
    list.add(next.items);
  }
  async function loadMore() {
    if (busy) return;
    more.ariaBusy = busy = true;
    try {
      const next = await scope.fetchPage(value.next_cursor);
      const [first, focused] = [value.items.length, document.activeElement === more];
      append(next);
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
  later.forEach(append);
  update();
  return { view, data: () => value, type: output, after: [failure, h("div.buttons.centred", more)] };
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

const SHAPES = { page, stream };
