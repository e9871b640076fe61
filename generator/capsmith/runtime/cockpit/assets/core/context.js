// What a page is narrowed to, such as a tenant or a version: a value for each scope that the description names.

import { objectOf, own, toText } from "./json.js";
import { choices, isFlat } from "./types.js";

export const contextOf = (capability, input) =>
  objectOf(
    capability.input.filter((field) => field.scope).map((field) => [field.scope, own(input, field.key)]),
  );

/** The inputs of a capability that a context fills. */
export const inContext = (capability, context) =>
  objectOf(
    capability.input.filter((field) => field.scope).map((field) => [field.key, own(context, field.scope)]),
  );

export const namesTenant = (key) => /^(x-)?tenant([_-]?id)?$/i.test(key);

function isAddressable(capability, field) {
  if (field.secret || !isFlat(field.type)) return false;
  if (field.in === "path" || field.scope) return true;
  const kinds = choices(field.type).flatMap((type) => (type.kind === "list" ? choices(type.item) : type));
  const text = kinds.some((type) => ["string", "bytes"].includes(type.kind));
  return ["query", "header"].includes(field.in) && (!text || Boolean(field.suggest));
}

/** The part of an input that may stand in the address and the history: keys and choices, but no text or body. */
export const addressable = (capability, input) =>
  objectOf(
    capability.input
      .filter((field) => isAddressable(capability, field))
      .map((field) => [field.key, own(input, field.key)]),
  );

/** Tells apart the forms of one capability: by the fields that `tells` picks. */
export const formName = (capability, input, tells) =>
  JSON.stringify([
    capability.name,
    ...capability.input.filter(tells).map(({ key }) => toText(own(input, key))),
  ]);
