// One capability's form with its answer. A page holds one, and so does the dialog of a change.

import { addressOfCall } from "../core/address.js";
import { call } from "../core/call.js";
import { isObject, own } from "../core/json.js";
import { Problem } from "../core/problem.js";
import { MASK, inputType, isFlat, withoutSecrets } from "../core/types.js";
import { askedFields, inputForm } from "../forms/form.js";
import { answerView } from "../results/answer.js";
import { complaintsIn, problemView } from "../results/problem.js";
import { valueView } from "../results/values.js";
import { showSnippets } from "../snippets/dialog.js";
import { button, fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { folded, inline, markdown } from "../ui/markdown.js";
import { confirmed, withMenu } from "../ui/overlays.js";
import { copyButton, loading, notice } from "../ui/parts.js";
import { label, title } from "../ui/words.js";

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

function consent(capability, input) {
  const fields = capability.input.filter((field) => own(input, field.key) !== undefined);
  const open = withoutSecrets(inputType(capability), input, () => MASK);
  const facts = fields.map((field) => {
    const value = open[field.key];
    return h(
      "div.wide",
      h("dt", label(field.name)),
      h(
        "dd",
        valueView(
          isObject(value) || !isFlat(field.type) ? { type: "json" } : { ...field, secret: false },
          value,
        ),
      ),
    );
  });
  return confirmed(
    `${title(capability.name)}?`,
    title(capability.name),
    h("p", inline(capability.summary), " The Cockpit cannot undo this."),
    facts.length > 0 && h("dl.card.facts", facts),
  );
}

/**
 * Gives `{element, form, outcome, run, refresh}`, of which the last reads again as many pages as are shown.
 * `signal` ends whatever is under way, and `links(input)` gives the answer's links.
 * `onsend(input)`, `ondone()` and `onfail()` are optional.
 */
export function callPanel(capability, initial, { signal, links, level, onsend, ondone, onfail }) {
  const reads = capability.effect === "read";
  const inRow = fitsInRow(capability);
  const form = inputForm(capability, initial, { brief: inRow });
  // A page's size alone is not worth a form: there is "Load more".
  const onlySize =
    reads &&
    capability.shape === "page" &&
    askedFields(capability).length === 1 &&
    !Object.keys(initial).length;
  const asks = !onlySize && (askedFields(capability).length > 0 || capability.open);
  const outcome = h("div.outcome");
  const verb = reads
    ? capability.shape === "stream"
      ? "Start"
      : asks
        ? "Run"
        : "Refresh"
    : title(capability.name);
  const submit = h(
    `button.button${capability.effect === "destroy" ? ".danger" : reads && !asks ? "" : ".primary"}`,
    { type: "submit" },
    verb,
  );
  let underWay;
  let pagesShown = 1;

  async function run(pages = 1) {
    // A second click must not make a change twice.
    if (!reads && submit.ariaBusy === "true") return;
    const input = form.read();
    if (!input || (capability.effect === "destroy" && !(await consent(capability, input)))) return;
    underWay?.abort();
    const mine = (underWay = new AbortController());
    // A change goes on when its page is left: breaking off would not undo it.
    const ending =
      reads || capability.shape === "stream" ? AbortSignal.any([signal, mine.signal]) : undefined;
    onsend?.(input);
    outcome.ariaBusy = submit.ariaBusy = "true";
    if (!outcome.firstChild || !reads) fill(outcome, reads && loading());
    try {
      const answer = await call(capability, input, ending);
      const fetchPage = async (cursor) => (await call(capability, { ...input, cursor }, ending)).value;
      const later = [];
      for (let last = answer.value; later.length + 1 < pages && last.next_cursor; later.push(last))
        last = await fetchPage(last.next_cursor);
      pagesShown = later.length + 1;
      const scope = {
        level,
        links: links(input),
        filtered: Object.keys(input).some(
          (key) => capability.input.find((field) => field.key === key)?.optional,
        ),
        fetchPage: (cursor) => fetchPage(cursor).then((page) => (pagesShown++, page)),
        stop: () => mine.abort(),
      };
      fill(outcome, answerView(capability, { ...answer, later }, scope));
      ondone?.();
    } catch (error) {
      if (ending?.aborted) return;
      const problem = Problem.of(error);
      fill(outcome, problemView(problem, form.report(complaintsIn(problem))));
      onfail?.();
    }
    outcome.ariaBusy = submit.ariaBusy = null;
  }

  function withInput(use) {
    const input = form.read();
    return input && use(input);
  }

  function refill(input) {
    form.reset(input);
    if (
      reads &&
      capability.method === "GET" &&
      !askedFields(capability).some((field) => !field.optional && own(input, field.key) === undefined)
    )
      run();
  }

  const kept = () =>
    Object.fromEntries(
      capability.input
        .filter((field) => field.in === "path")
        .map((field) => [field.key, own(initial, field.key)]),
    );
  const entry = (caption, onclick) => button("menu-item", { onclick }, caption);
  const entries = () => [
    entry("Reset", () => refill(kept())),
    entry(form.isJson() ? "Edit as fields" : "Edit as JSON", form.switchEditor),
    (capability.examples ?? []).map(({ name, input }, index) =>
      entry(`Example: ${name ?? index + 1}`, () => refill(input)),
    ),
  ];
  const link = () => withInput((input) => new URL(addressOfCall(capability, input), location.href).href);
  const tools = h(
    "div.buttons.tools",
    reads && copyButton("Copy link", () => link() ?? location.href, "link"),
    button(
      "button.quiet",
      { onclick: () => withInput((input) => showSnippets(capability, input)) },
      icon("code"),
      "Copy as code",
    ),
    asks && withMenu(button("icon-button", { "aria-label": "More for this form" }, icon("more")), entries),
  );
  async function onsubmit(event) {
    event.preventDefault();
    if (unfold) unfold.remove();
    await run();
    const unseen = outcome.getBoundingClientRect().top > innerHeight - 100;
    if (unseen && !form.element.querySelector(".invalid")) outcome.scrollIntoView({ block: "nearest" });
  }
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && onsubmit(event);
  // Choosing from a filter's list is as good as pressing Run, once there is an answer to narrow.
  const onchange = ({ target }) =>
    inRow &&
    capability.method === "GET" &&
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
  const idle = (field) => (own(initial, field.key) === undefined ? field.optional : field.in === "path");
  const unfold =
    inRow &&
    asks &&
    capability.shape !== "stream" &&
    askedFields(capability).every(idle) &&
    button(
      "button.unfold",
      { onclick: () => (unfold.remove(), form.element.querySelector("input, select, button").focus()) },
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
  return { element, form: formElement, outcome, run, refresh: () => run(pagesShown) };
}
