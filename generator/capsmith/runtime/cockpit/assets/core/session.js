// The token and its holder. The token lives in the tab's session storage, and open tabs share it.

import { connect, getJson, root } from "./connect.js";
import { description } from "./description.js";
import { Problem } from "./problem.js";

const KEY = `cockpit token ${root}`;
const NOBODY = { subject: null, tenant: null, permissions: [] };
const otherTabs = new BroadcastChannel(KEY);

/** Fires `change` when the caller becomes another, and `expired` when the service drops the token. */
export const session = Object.assign(new EventTarget(), { caller: NOBODY });

export const signedIn = () => session.caller.subject !== null;

export function may({ access, tenant }) {
  if (tenant && !session.caller.tenant) return false;
  if (access === "public") return true;
  return signedIn() && (access === "authenticated" || session.caller.permissions.includes(access));
}

export const visibleGroups = () => description.groups.filter((group) => group.gates.some(may));

export const connection = (token = sessionStorage.getItem(KEY) ?? undefined) =>
  connect(description.service.auth, token);

async function identify(token) {
  try {
    return await getJson("/cockpit/caller", connection(token));
  } catch (error) {
    if (error.status === 401) return NOBODY;
    throw error;
  }
}

function become(caller, token) {
  if (caller.subject === null) sessionStorage.removeItem(KEY);
  else sessionStorage.setItem(KEY, token);
  const changed = JSON.stringify(caller) !== JSON.stringify(session.caller);
  session.caller = caller;
  if (changed) session.dispatchEvent(new Event("change"));
}

export async function resume() {
  const token = sessionStorage.getItem(KEY);
  if (token) become(await identify(token), token);
  otherTabs.onmessage = async ({ data }) => {
    const mine = sessionStorage.getItem(KEY);
    if (data.wanted && mine) otherTabs.postMessage({ offered: mine });
    if (data.offered && !mine) become(await identify(data.offered), data.offered);
    if (data.ended && data.ended === mine) become(NOBODY);
  };
  if (!signedIn()) otherTabs.postMessage({ wanted: true });
}

export async function signIn(token) {
  const sendable = description.service.auth.scheme === "basic" || /^[ -~]+$/.test(token);
  const caller = sendable ? await identify(token) : NOBODY;
  if (caller.subject === null) {
    throw new Problem({ title: "Not signed in", detail: "The service does not accept these credentials." });
  }
  become(caller, token);
}

export function forgetToken() {
  otherTabs.postMessage({ ended: sessionStorage.getItem(KEY) });
  become(NOBODY);
}

/** After a 401, which a handler may also raise for reasons of its own. */
export async function checkToken() {
  if (signedIn() && (await identify().catch(() => session.caller)).subject === null) {
    session.dispatchEvent(new Event("expired"));
  }
}
