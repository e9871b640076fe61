// Where a record leads, and with which input: the parts of its key, and whatever its page is narrowed to.

import { contextOf, namesTenant } from "../core/context.js";
import { groupOf } from "../core/description.js";
import { mapValues, objectOf, own, same, toText } from "../core/json.js";
import { may, session } from "../core/session.js";
import { inputType, withoutSecrets } from "../core/types.js";
import { fullTitle, label, phrase, title } from "../ui/words.js";

const at = (row, path) => [path].flat().reduce(own, row);

/** The input by which the page is narrowed, if the row lacks it: a global setting among a tenant's. */
const inheritedBy = ({ place = {}, fill, scopes = {} }, row, context) =>
  Object.keys(place).find(
    (key) =>
      at(row, fill[key]) === null &&
      (own(context, own(scopes, key)) !== undefined || (namesTenant(key) && session.caller.tenant)),
  );

function inputFor(link, row, given, context) {
  const { fill = {}, otherwise = {}, scopes = {}, place = {}, carry = [], ask = {} } = link;
  const input = {
    ...mapValues(scopes, (scope) => own(context, scope)),
    ...objectOf(carry.map((key) => [key, own(given, key)])),
    ...mapValues(otherwise, (path) => at(row, path)),
    ...mapValues(fill, (path, key) => (own(place, key) ? (at(row, path) ?? undefined) : at(row, path))),
  };
  // An inherited row's place is not the page's. A change goes to the page's, as in `scope: tenant`.
  const inherited = inheritedBy(link, row, context);
  for (const [key, choices] of Object.entries(inherited ? place : {})) {
    if (at(row, fill[key]) !== null) input[key] = choices.find((choice) => choice === inherited);
  }
  for (const [key, path] of Object.entries(ask)) {
    input[key] = { ...own(given, key), [toText(at(row, path))]: undefined };
  }
  return objectOf(Object.entries(input));
}

function isOffered(link, row, context) {
  if (link.when) return link.when.every(([path, wanted]) => same(at(row, path) ?? null, wanted));
  return link.effect !== "destroy" || !inheritedBy(link, row, context);
}

function captionOf({ to, narrows, title: words }, group) {
  if (words) return words;
  if (groupOf(to) !== group.name) return to === `${groupOf(to)}.list` ? label(groupOf(to)) : fullTitle(to);
  return narrows ? `${title(to)} with this ${phrase(narrows.replace(/^(from|to)_/, ""))}` : title(to);
}

/**
 * The links of a row in the answer to a call. Each gains its `input` and `caption`, whether the row `allows` it,
 * and the row itself as its `subject`.
 */
export function linksOf(group, capability, input, type, row) {
  const links = (group.links.get(type.name) ?? []).filter(may);
  if (!links.length) return [];
  const open = withoutSecrets(type, row, () => undefined);
  const given = withoutSecrets(inputType(capability), input, () => undefined);
  const context = contextOf(capability, given);
  // A change that names a tenant's own row stays in that tenant.
  const filters = capability.input.filter(
    ({ key }) => namesTenant(key) && own(given, key) !== undefined && !same(own(open, key), given[key]),
  );
  return links.map((link) => {
    const again = link.to === capability.name && Boolean(link.title);
    return {
      ...link,
      again,
      filters,
      input: { ...(again && input), ...inputFor(link, open, again ? input : given, context) },
      caption: captionOf(link, group),
      allows: isOffered(link, open, context),
      subject: { type, row: open },
    };
  });
}
