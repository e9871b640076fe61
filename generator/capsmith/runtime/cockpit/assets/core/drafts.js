// What was typed into forms, so that it outlives their pages. It belongs to one caller, in one tab.
//
// It is held in memory. Only while the tab is away, for a reload or a redirect to sign in, does it wait in the
// session storage, without secrets and files, and with the address to come back to.

import { root } from "./connect.js";
import { holdsFile, mapValues, parse } from "./json.js";
import { inputType, withoutSecrets } from "./types.js";

const KEY = `cockpit drafts ${root}`;
const MOST = 100;
const UNSETTLED = "unsettled";

const stored = parse(sessionStorage.getItem(KEY) ?? "{}");
sessionStorage.removeItem(KEY);
let drafts = new Map(stored.drafts);

/** Whose the drafts are, and the address of the page that they last saw. */
export const visit = { owner: stored.owner, address: stored.address };

/** Gives `{values, cleared, over}`: what was entered, the keys that were emptied, and the values underneath. */
export const draftOf = (name) => drafts.get(name);

export function keepDraft(name, capability, draft) {
  drafts.delete(name);
  if (Object.keys(draft.values).length || draft.cleared.length) drafts.set(name, { ...draft, capability });
  if (drafts.size > MOST) drafts.delete(drafts.keys().next().value);
}

export const dropDraft = (name) => drafts.delete(name);

/** The tab's last change, while its outcome is not known. Any later one may undo it, and so takes its place. */
export const keepUnsettled = (capability, { values, key }) =>
  drafts.set(UNSETTLED, { of: capability.name, values, key, capability });

export const unsettledChange = ({ name }) =>
  drafts.get(UNSETTLED)?.of === name ? drafts.get(UNSETTLED) : undefined;

/** Given a change, it leaves any other in place. */
export function dropUnsettled(change) {
  if (!change || change.values === drafts.get(UNSETTLED)?.values) drafts.delete(UNSETTLED);
}

export function forgetDrafts() {
  drafts = new Map();
  visit.owner = visit.address = undefined;
}

function storable({ capability, ...draft }) {
  if (!capability) return draft;
  // Text that is not JSON yet could hold a secret anywhere.
  const { $typed, ...values } = withoutSecrets(inputType(capability), draft.values, () => undefined);
  return { ...draft, values: mapValues(values, (value) => (holdsFile(value) ? undefined : value)) };
}

addEventListener("pagehide", () => {
  if (!visit.owner && !drafts.size) return;
  if (visit.owner) visit.address = location.hash;
  try {
    const kept = [...drafts].map(([name, draft]) => [name, storable(draft)]);
    sessionStorage.setItem(KEY, JSON.stringify({ ...visit, drafts: kept }));
  } catch {
    // More was typed than the storage takes.
  }
});
addEventListener("pageshow", () => sessionStorage.removeItem(KEY));
