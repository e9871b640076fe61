// One capability's form with its answer. A page holds one, and so does the dialog of a change.

import { IN_PROGRESS, newKey } from "../client/idempotency.js";
import { Pager, pagingOf } from "../client/paging.js";
import { call } from "../core/call.js";
import { dropUnsettled, keepUnsettled, unsettledChange } from "../core/drafts.js";
import { holdsFile, objectOf, own, same } from "../core/json.js";
import { Problem } from "../core/problem.js";
import { isFlat } from "../core/types.js";
import { filledForm } from "../forms/filling.js";
import { askedFields } from "../forms/form.js";
import { answerView } from "../results/answer.js";
import { complaintsIn, problemView } from "../results/problem.js";
import { progressView } from "../results/progress.js";
import { button, fill, h } from "../ui/dom.js";
import { firstControl, keepingFocus } from "../ui/focus.js";
import { icon } from "../ui/icons.js";
import { folded, inline, markdown } from "../ui/markdown.js";
import { loading, notice } from "../ui/parts.js";
import { title } from "../ui/words.js";
import { consent, consentToRepeat, subjectOf } from "./consent.js";
import { formTools } from "./form-tools.js";

// An answer that begins nearer than this to the window's lower edge is as good as unseen.
const GLIMPSE = 160;

/** Whether the inputs are small enough to stand in a row above the answer. */
const fitsInRow = (capability) =>
  capability.effect === "read" &&
  askedFields(capability).every((field) => isFlat(field.type) && field.display !== "long_text");

const about = ({ name, summary, method, path, deprecated, doc }) =>
  h(
    "div.about",
    h("p", h("strong", inline(summary)), " ", h("span.route", { title: name }, `${method} ${path}`)),
    doc && folded(doc, markdown),
    deprecated !== undefined && notice("warning", h("p", h("strong", "Deprecated. "), inline(deprecated))),
  );

function submitButton({ name, effect, shape }, asks) {
  const verb = effect !== "read" ? title(name) : shape === "stream" ? "Start" : asks ? "Run" : "Refresh";
  const look = effect === "destroy" ? ".danger" : effect === "read" && !asks ? "" : ".primary";
  return h(`button.button${look}`, { type: "submit" }, verb);
}

function reveal(element) {
  const { top, height } = element.getBoundingClientRect();
  const tall = height > innerHeight - GLIMPSE;
  if (height && (top < 0 || top > innerHeight - Math.min(height, GLIMPSE)))
    element.scrollIntoView({ block: tall ? "start" : "nearest" });
}

/**
 * Gives `{element, form, outcome, run, refresh, focus}`. `refresh` reads again what is shown, all its pages.
 * `signal` ends a read under way, `links(input, refill)` gives the answer's links, and `origin` is what led here.
 * `onsend(input)`, `ondone(input, value)` and `onfail(problem)` are optional. The rest is for `filledForm`.
 */
export function callPanel(capability, { signal, links, level, origin, onsend, ondone, onfail, ...filling }) {
  const reads = capability.effect === "read";
  const gets = reads && capability.method === "GET";
  const inRow = fitsInRow(capability);
  const form = filledForm(capability, { ...filling, brief: inRow });
  const { opening } = form;
  // A page's size alone is not worth a form: there is "Load more".
  const onlySize =
    reads &&
    capability.shape === "page" &&
    askedFields(capability).length === 1 &&
    !Object.keys(opening).length;
  const asks = !onlySize && (askedFields(capability).length > 0 || capability.open);
  const outcome = h("div.outcome");
  const submit = submitButton(capability, asks);
  let underWay;
  let shown; // The `input` of the last read, and how many `pages` of it there are.
  let made; // What was typed for the last change that succeeded.
  let unsettled; // The `values` of a change whose outcome is not known, and its idempotency `key`.
  let running = false;

  async function run() {
    if (running && !gets) return;
    running = true;
    try {
      await form.ready();
      if (reads && signal.aborted) return;
      const input = form.read();
      // What is shown is not the answer to this input.
      if (!input) return void (underWay?.abort(), fill(outcome), (shown = undefined));
      unsettled = [unsettled, unsettledChange(capability)].find((each) => same(each?.values, input));
      const repeats = unsettled ? !unsettled.key : same(made, form.typed());
      if (capability.effect === "destroy") {
        submit.ariaBusy = "true";
        const subject = await subjectOf(capability, input, origin);
        submit.ariaBusy = null;
        if (signal.aborted || !(await consent(capability, input, { ...origin, subject }))) return;
      } else if (repeats && !(await consentToRepeat(capability, Boolean(unsettled)))) return;
      onsend?.(input);
      await send(input, 1);
    } finally {
      running = false;
    }
  }

  function settle() {
    if (unsettled) dropUnsettled(unsettled);
    unsettled = undefined;
  }

  async function send(input, pages) {
    underWay?.abort();
    const mine = (underWay = new AbortController());
    // A change goes on when its page is left: breaking off would not undo it.
    const ending =
      reads || capability.shape === "stream" ? AbortSignal.any([signal, mine.signal]) : mine.signal;
    const cancel = () => (mine.abort(Problem.cancelled(!reads)), submit.focus());
    const progress = progressView(capability.answer === "file" || holdsFile(input), cancel);
    outcome.ariaBusy = submit.ariaBusy = "true";
    if (!outcome.firstChild || !reads || !progress.element.hidden)
      fill(outcome, reads && progress.element.hidden && loading());
    outcome.prepend(progress.element);
    reveal(progress.element);
    if (reads) shown = { input, pages };
    const retries = Boolean(unsettled);
    if (!reads) {
      unsettled ??= { values: input, key: capability.idempotent ? newKey() : undefined };
      keepUnsettled(capability, unsettled);
    }
    try {
      const onprogress = capability.shape === "stream" ? undefined : progress.update;
      const answer = await call(capability, input, { signal: ending, onprogress, idempotencyKey: unsettled?.key });
      settle();
      const fetchPage = async (asked, page_url) =>
        (await call({ ...capability, page_url }, asked, { signal: ending })).value;
      const paging = typeof answer.value === "object" && !(answer.value instanceof File) && pagingOf(capability);
      const pager = paging && new Pager(paging, input, answer.value, fetchPage);
      const items = pager ? [pager.items] : [];
      while (pager && items.length < pages && (await pager.next())) items.push(pager.items);
      const scope = {
        level,
        links: links(input, follow),
        filtered: capability.input.some((field) => field.optional && own(input, field.key) !== undefined),
        pager,
        onpage: () => shown && shown.pages++,
        stop: () => mine.abort(),
      };
      keepingFocus(outcome, () => fill(outcome, answerView(capability, { ...answer, pages: items }, scope)));
      if (!reads) (form.stored(answer.value), (made = form.typed()));
      ondone?.(input, answer.value);
    } catch (error) {
      if (ending.aborted && !(ending.reason instanceof Problem)) return;
      const problem = Problem.of(error);
      const { status, code } = problem.document;
      const undecided = unsettled?.key && (status >= 500 || code === IN_PROGRESS);
      // Being turned away at the door says nothing of the attempt before.
      if (!problem.unsure && !undecided && !(retries && [401, 429].includes(status))) settle();
      onfail?.(problem);
      keepingFocus(outcome, () => fill(outcome, problemView(problem, form.report(complaintsIn(problem)))));
    } finally {
      progress.element.remove();
      if (underWay === mine) outcome.ariaBusy = submit.ariaBusy = null;
    }
  }

  function focus() {
    const missing = formElement.querySelectorAll(":is(input, select, textarea)[aria-required=true]");
    const editable = (field) => !field.locates && !field.guard && own(opening, field.key) !== undefined;
    const first = capability.effect === "write" && capability.input.find(editable);
    const field = first && formElement.querySelector(`[data-field="${CSS.escape(first.key)}"]`);
    const start = capability.effect === "destroy" ? submit : firstControl(field || formElement);
    ([...missing].find((each) => !each.value && each.checkVisibility()) ?? start ?? submit).focus();
  }

  function refill(input) {
    form.reset(input);
    if (
      gets &&
      askedFields(capability).every((field) => field.optional || own(input, field.key) !== undefined)
    )
      run();
  }

  /** Fills in the call that an answer offers as its next. The answer stays, to be read meanwhile. */
  async function follow(input) {
    refill(input);
    formElement.hidden = false;
    await form.ready();
    focus();
  }

  // A change stays within what it was opened for, while Reset clears a read's filters.
  const stays = (field) =>
    field.in === "path" ||
    filling.fixed?.includes(field.key) ||
    (!reads && (field.scope || field.locates || field.guard));
  const kept = objectOf(capability.input.filter(stays).map(({ key }) => [key, own(filling.given, key)]));
  const tools = formTools(capability, form, { asks, kept, refill });

  async function onsubmit(event) {
    event.preventDefault();
    if (unfold) unfold.remove();
    await run();
    if (!form.element.querySelector(".invalid")) reveal(outcome);
  }
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && onsubmit(event);
  // Choosing from a filter's list is as good as pressing Run, once there is an answer to narrow.
  const onchange = ({ target }) =>
    inRow &&
    gets &&
    capability.shape !== "stream" &&
    outcome.firstChild &&
    target.matches("select, [type=radio], [type=checkbox]") &&
    run();
  const formElement = h(
    asks ? "form.card" : "form",
    { novalidate: true, onsubmit, onkeydown, onchange, "aria-label": title(capability.name) },
    asks && form.element,
    h("div.buttons.form-buttons", submit, !inRow && tools),
  );
  // On a phone, a form that holds no more than the page's title stays out of the data's way.
  const idle = (field) => (own(opening, field.key) === undefined ? field.optional : field.in === "path");
  const unfold =
    inRow &&
    asks &&
    capability.shape !== "stream" &&
    askedFields(capability).every(idle) &&
    button(
      "button.unfold",
      { onclick: () => (unfold.remove(), firstControl(formElement).focus()) },
      "Show the inputs",
      icon("down"),
    );
  const bare = inRow && !asks;
  const element = h(
    inRow ? "div.panel.in-row" : "div.panel.in-column",
    h("div.panel-head", about(capability), inRow && tools, bare && formElement),
    unfold,
    !bare && formElement,
    outcome,
  );
  const refresh = () => shown && send(shown.input, shown.pages);
  const { ready, reopensWith } = form;
  return { element, form: formElement, outcome, opening, run, refresh, focus, ready, reopensWith };
}
