// Starts the Cockpit, and draws the page that the address names.

import { claimAddress, currentAddress, replaceAddress, takeCode } from "./core/address.js";
import { description, groupOf, loadGroup, loadIndex } from "./core/description.js";
import { forgetDrafts, visit } from "./core/drafts.js";
import { Problem } from "./core/problem.js";
import { takeAnswer } from "./core/provider.js";
import { may, owner, resume, session, signedIn, visibleGroups } from "./core/session.js";
import { groupPage, openerOf } from "./pages/group.js";
import { searchOnShortcut } from "./pages/search.js";
import { SIGN_IN, markGroup, sidebar } from "./pages/sidebar.js";
import { signInAgain, signInPage, signInWithAnswer, signInWithCode, signOut } from "./pages/sign-in.js";
import { problemView } from "./results/problem.js";
import { button, fill, h } from "./ui/dom.js";
import { ignoreSecondClicks } from "./ui/focus.js";
import { closeDialogs } from "./ui/overlays.js";
import { emptyState, loading } from "./ui/parts.js";
import { restoreTheme } from "./ui/theme.js";

const main = h("main", { tabindex: -1 });
let leaving = new AbortController();

const deadEnd = (symbol, heading, text) => [
  h("h1.unseen", { tabindex: -1 }, heading),
  h("div.card", emptyState(symbol, heading, h("p", text))),
];

const failurePage = (error, onclick) => [
  h("h1.unseen", { tabindex: -1 }, "Failure"),
  problemView(Problem.of(error), undefined, button("button", { onclick }, "Try again")),
];

function refusal(gate) {
  if (!signedIn()) return signInPage();
  const lacksTenant = gate?.tenant && !session.caller.tenant;
  const need = !gate
    ? "Your token has no permission that this needs."
    : lacksTenant
      ? "This needs a caller who acts for a tenant."
      : `This needs the permission ${gate.access}.`;
  return deadEnd("lock", "You may not do this", need);
}

async function pageAt(place, signal) {
  const name = place.name === SIGN_IN && signedIn() ? "" : place.name;
  if (name === SIGN_IN) return signInPage();
  const groupName = name ? groupOf(name) : visibleGroups()[0]?.name;
  markGroup(groupName);
  if (!groupName) return refusal();
  const missing = () =>
    deadEnd("search", "There is no such page", `This service has no group or capability ${name}.`);
  if (!description.groups.some((group) => group.name === groupName)) return missing();
  const { hash } = location;
  const group = await loadGroup(groupName);
  // The address may have moved on before its event has come, and a page that runs would write over it.
  if (signal.aborted || location.hash !== hash) return loading();
  if (!name.includes(".")) {
    const opener = openerOf(group);
    const allowed = [...group.capabilities.values()].filter(may);
    const first = opener ?? allowed.find((each) => each.effect === "read") ?? allowed[0];
    return first ? groupPage(group, first, { ...place, run: Boolean(opener) }, signal) : refusal();
  }
  const capability = group.capabilities.get(name);
  if (!capability) return missing();
  return may(capability) ? groupPage(group, capability, place, signal) : refusal(capability);
}

/** `problem` is a failure to sign in or out, which takes the place of the page. */
async function show(problem) {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const moved = main.hasChildNodes();
  if (signedIn()) claimAddress(owner());
  fill(main, loading());
  const content = problem
    ? signInPage(problem)
    : await pageAt(currentAddress(), signal).catch((error) => failurePage(error, () => show()));
  if (signal.aborted) return;
  fill(main, content);
  scrollTo(0, 0);
  const start = main.querySelector(".sign-in :is([data-first], input)") ?? (moved && main.querySelector("h1"));
  if (start && !document.querySelector("dialog")) start.focus({ preventScroll: true });
}

function drawShell() {
  const skip = button("button.skip", { onclick: () => main.focus() }, "Skip to the page");
  const onsignout = () => signOut().catch(show);
  document.querySelectorAll("body > :not(main, dialog)").forEach((old) => old.remove());
  document.body.prepend(...(signedIn() || visibleGroups().length ? [skip, sidebar(onsignout)] : []), main);
}

/** Nothing that one person typed or saw is left for the next. */
function handOver() {
  if (visit.owner && visit.owner !== owner()) {
    closeDialogs();
    forgetDrafts();
    if (!signedIn()) replaceAddress("#/");
  }
  visit.owner = owner();
}

/** With the `code` of a link or the provider's `answer`, it signs in first. */
async function arrive(code, answer) {
  if (code === undefined && !answer) {
    // The answer of a change may hold what is shown only once, so its dialog outlives the page.
    if (!document.querySelector("dialog.drawer form[hidden]")) closeDialogs();
    return show();
  }
  leaving.abort();
  fill(main, loading());
  await (answer ? signInWithAnswer(answer) : signInWithCode(code)).then(
    () => show(),
    (error) => (closeDialogs(), show(Problem.of(error))),
  );
}

async function start() {
  const code = takeCode(visit);
  const answer = takeAnswer(visit);
  restoreTheme();
  try {
    await loadIndex();
  } catch (error) {
    return fill(
      document.body,
      fill(
        main,
        failurePage(error, () => location.reload()),
      ),
    );
  }
  const failure = await resume().catch(Problem.of);
  if (signedIn()) handOver();
  session.addEventListener("change", () => {
    handOver();
    drawShell();
    show();
  });
  session.addEventListener("expired", signInAgain);
  addEventListener("hashchange", ({ oldURL }) =>
    arrive(takeCode({ owner: visit.owner, address: new URL(oldURL).hash || "#/" })),
  );
  addEventListener("click", ignoreSecondClicks, { capture: true });
  addEventListener("keydown", searchOnShortcut);
  drawShell();
  if (failure && code === undefined && !answer)
    fill(
      main,
      failurePage(failure, () => location.reload()),
    );
  else await arrive(code, answer);
}

start();
