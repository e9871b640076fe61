import { call } from "../core/call.js";
import { description } from "../core/description.js";
import { Problem } from "../core/problem.js";
import { goToProvider, provider, revoke } from "../core/provider.js";
import { forgetToken, held, session, signIn } from "../core/session.js";
import { problemView } from "../results/problem.js";
import { button, fill, h, newId } from "../ui/dom.js";
import { inline, markdown } from "../ui/markdown.js";
import { openDialog } from "../ui/overlays.js";
import { notice } from "../ui/parts.js";
import { label } from "../ui/words.js";

export const brand = () => h("span.logo", { "aria-hidden": "true" }, label(description.service.name)[0]);

function entry(caption, attributes) {
  const input = h("input", {
    id: newId(),
    required: true,
    autocapitalize: "off",
    spellcheck: "false",
    ...attributes,
  });
  return [
    input,
    h("div.field", h("div.field-head", h("label.field-name", { for: input.id }, caption)), input),
  ];
}

function signInForm(problem) {
  const { scheme, header } = description.service.auth;
  const signInLink = description.session.sign_in;
  const entries =
    scheme === "basic"
      ? [
          entry("User name", { autocomplete: "username" }),
          entry("Password", { type: "password", autocomplete: "current-password", required: false }),
        ]
      : [entry(scheme === "header" ? header : "Token", { type: "password", autocomplete: "off" })];
  const failure = h(
    "div",
    problem ? problemView(problem) : session.refusal && notice("warning", h("p", inline(session.refusal))),
  );
  const submit = h(provider ? "button.button" : "button.button.primary", { type: "submit" }, "Sign in");
  const onclick = () => goToProvider().catch((error) => fill(failure, problemView(Problem.of(error))));
  async function onsubmit(event) {
    event.preventDefault();
    const typed = entries.map(([input]) => input.value).join(":");
    submit.ariaBusy = "true";
    try {
      await signIn(
        scheme === "basic" ? typed : typed.trim().replace(scheme === "bearer" ? /^bearer +/i : /^/, ""),
      );
    } catch (error) {
      fill(failure, problemView(Problem.of(error)));
      entries.at(-1)[0].select();
    }
    submit.ariaBusy = null;
  }
  return h(
    "form.stack.stretched",
    { onsubmit },
    provider && [
      button("button.primary", { onclick, "data-first": "" }, `Sign in with ${provider}`),
      h("p.field-notes", "Or paste a token."),
    ],
    entries.map(([, field]) => field),
    failure,
    submit,
    signInLink && h("div.field-notes", markdown(signInLink.doc ?? "A one-time sign-in link works too.")),
  );
}

export function signInPage(problem) {
  const { service } = description;
  document.title = `Sign in · ${label(service.name)}`;
  return h(
    "div.sign-in",
    brand(),
    h("h1", { tabindex: -1 }, `Sign in to ${label(service.name)}`),
    h("p.lead", inline(service.summary)),
    h("div.card.padded", signInForm(problem)),
    h(
      "p.field-notes",
      "You stay signed in until you close the last tab.",
      service.auth.scheme !== "basic" && " Signing out forgets a pasted token, and does not revoke it.",
    ),
  );
}

/** Over the page, so that what was typed there is still there afterwards. */
export function signInAgain() {
  if (document.querySelector("dialog[data-sign-in]")) return;
  const form = signInForm();
  const dialog = openDialog(
    "small",
    "Your session has ended",
    h("p", "Sign in again to go on where you are."),
    form,
  );
  dialog.dataset.signIn = "";
  form.querySelector("[data-first], input").focus();
  // Closing it loses nothing: the next call that is refused opens it again.
  session.addEventListener("renewed", () => dialog.close(), { once: true });
}

export async function signInWithCode(code) {
  const capability = description.session.sign_in;
  if (!capability)
    throw new Problem({ title: "Not signed in", detail: "This service has no sign-in links." });
  const { value } = await call(capability, { code }, { anonymous: true });
  await signIn(value.token, "own");
}

/** `redeem` trades the provider's answer for a credential. */
export async function signInWithAnswer(redeem) {
  const { token, origin, grant } = await redeem();
  await signIn(token, origin, grant);
}

/** Revokes only the Cockpit's own token. It is forgotten even if the service cannot be told; then this throws. */
export async function signOut() {
  const capability = held()?.origin === "own" && description.session.sign_out;
  try {
    if (capability) await call(capability, {});
    if (held()?.grant) await revoke(held().grant);
  } catch (error) {
    if (error.status === 401) return;
    const detail = `This browser has forgotten the token, but the service has not revoked it. ${error.message}`;
    throw new Problem({ title: "The token may still be valid", detail });
  } finally {
    forgetToken();
  }
}
