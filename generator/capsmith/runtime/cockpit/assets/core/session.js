// The token and its holder. The token lives in the tab's session storage, and open tabs share it.

import { chosenTenant, connect, getJson, keepTenant, root } from "./connect.js";
import { description } from "./description.js";
import { Problem } from "./problem.js";
import { isDue, provider, refreshed } from "./provider.js";

// A token that the Cockpit got for itself is its own to revoke. A pasted one may be in use elsewhere.
const KEYS = {
  pasted: `cockpit token ${root}`,
  own: `cockpit own token ${root}`,
  provider: `cockpit provider token ${root}`,
};
const GRANT = `cockpit grant ${root}`;
// How long a message may take to reach the other tabs.
const DELIVERY_MS = 100;
const NOBODY = { subject: null, tenant: null, permissions: [] };
const otherTabs = new BroadcastChannel(KEYS.pasted);

/**
 * Fires `change` when the caller becomes another, `expired` when the service drops the token, and `renewed`
 * when a token is accepted. `refusal` is the service's reason for the last one that it dropped, if it gave any.
 */
export const session = Object.assign(new EventTarget(), { caller: NOBODY, refusal: undefined });

export const signedIn = () => session.caller.subject !== null;

/** The same for each token of one person in one tenant. */
export const owner = () =>
  signedIn() ? JSON.stringify([session.caller.subject, session.caller.tenant]) : undefined;

export function may({ access, tenant }) {
  if (tenant && !session.caller.tenant) return false;
  if (access === "public") return true;
  return signedIn() && (access === "authenticated" || session.caller.permissions.includes(access));
}

export const visibleGroups = () => description.groups.filter((group) => group.gates.some(may));

/** Gives `{token, origin, grant}`, or undefined. */
export const held = () =>
  Object.entries(KEYS)
    .map(([origin, key]) => ({ origin, token: sessionStorage.getItem(key) }))
    .map((credential) => ({ ...credential, grant: JSON.parse(sessionStorage.getItem(GRANT)) }))
    .find(({ token }) => token !== null);

function hold(credential) {
  [...Object.values(KEYS), GRANT].forEach((key) => sessionStorage.removeItem(key));
  if (credential) sessionStorage.setItem(KEYS[credential.origin], credential.token);
  if (credential?.grant) sessionStorage.setItem(GRANT, JSON.stringify(credential.grant));
}

/** One tab refreshes for all, since a provider may end the sign-in if a refresh token is used twice. */
export async function freshToken() {
  if (isDue(held())) await navigator.locks.request(GRANT, refresh);
  return held()?.token;
}

async function refresh() {
  if (!isDue(held())) return;
  // Another tab may have refreshed while this one slept, or showed another page.
  otherTabs.postMessage({ latest: held() });
  await new Promise((resolve) => setTimeout(resolve, DELIVERY_MS));
  const old = held();
  if (!isDue(old)) return;
  const next = await refreshed(old);
  if (held()?.token !== old.token) return;
  hold(next);
  otherTabs.postMessage({ latest: next });
}

/** Of two credentials from one sign-in, both tabs keep the later. */
function catchUp(theirs) {
  const mine = held();
  if (mine?.grant?.id !== theirs.grant.id) return;
  if (theirs.grant.generation > mine.grant.generation) hold(theirs);
  if (theirs.grant.generation < mine.grant.generation) otherTabs.postMessage({ latest: mine });
}

async function offerToken() {
  if (await freshToken()) otherTabs.postMessage({ offer: held() });
}

async function identify(token) {
  try {
    return await getJson("/cockpit/caller", connect(description.service.auth, token));
  } catch (error) {
    const forbidden = provider && error.code === "forbidden";
    if (forbidden && chosenTenant()) {
      keepTenant(null);
      return identify(token);
    }
    if (error.status === 401 || forbidden) return { ...NOBODY, refusal: error.body?.detail };
    throw error;
  }
}

function become({ refusal, ...caller }, credential) {
  const changed = JSON.stringify(caller) !== JSON.stringify(session.caller);
  Object.assign(session, { caller, refusal });
  hold(signedIn() ? credential : undefined);
  if (changed) session.dispatchEvent(new Event("change"));
  if (signedIn()) session.dispatchEvent(new Event("renewed"));
}

/** Takes another tab's token, unless this tab has one that works. */
async function consider(offer) {
  const mine = await freshToken();
  if (mine === offer.token || (mine && (await identify(mine)).subject !== null)) return;
  const caller = await identify(offer.token);
  if (caller.subject !== null && held()?.token === mine) become(caller, offer);
}

async function identifyAgain() {
  const caller = await identify(await freshToken());
  become(caller, held());
}

export function chooseTenant(id) {
  keepTenant(id);
  return identifyAgain();
}

export async function resume() {
  otherTabs.onmessage = ({ data }) => {
    if (data.wanted) offerToken();
    // If the service cannot be asked, the tab stays as it is.
    if (data.offer) consider(data.offer).catch(() => {});
    if (data.ended && data.ended === held()?.token) become(NOBODY);
    if (data.latest) catchUp(data.latest);
  };
  if (held()) await identifyAgain();
  if (!signedIn()) otherTabs.postMessage({ wanted: true });
}

/** `origin` is "own" for a token that was issued to the Cockpit itself, or "provider" with a `grant`. */
export async function signIn(token, origin = "pasted", grant = undefined) {
  const sendable = description.service.auth.scheme === "basic" || /^[ -~]+$/.test(token);
  const caller = sendable ? await identify(token) : NOBODY;
  if (caller.subject === null) {
    const detail = caller.refusal ?? "The service does not accept these credentials.";
    throw new Problem({ title: "Not signed in", detail });
  }
  become(caller, { token, origin, grant });
  otherTabs.postMessage({ offer: held() });
}

export function forgetToken() {
  otherTabs.postMessage({ ended: held()?.token });
  keepTenant(null);
  become(NOBODY);
}

/** After a 401, which a handler may also raise for reasons of its own. */
export async function checkToken() {
  const token = held()?.token;
  if (!signedIn()) return;
  const { subject, refusal } = await identify(token).catch(() => session.caller);
  if (subject !== null || held()?.token !== token) return;
  session.refusal = refusal;
  session.dispatchEvent(new Event("expired"));
}
