// Questions about the spec's types, and about values of them.

import { isNumber, isObject, mapValues, own, toNumber } from "./json.js";

const definitions = new Map();

export const MASK = "********";
const COMPOUND_KINDS = ["record", "union", "list", "map", "file", "json"];

export const withKeys = (fields) => fields.map((field) => ({ key: field.name, ...field }));

export function addTypes(types) {
  for (const [name, type] of Object.entries(types)) {
    definitions.set(name, { ...type, name, fields: type.fields && withKeys(type.fields) });
  }
}

export const inputType = ({ input, open }) => ({ kind: "record", fields: input, open });

/** What a value may be, with aliases and untagged unions opened up. */
function alternatives(ref) {
  const type = typeof ref === "string" ? { kind: ref } : ref.ref ? definitions.get(ref.ref) : ref;
  if (type.kind === "alias")
    return alternatives(type.type).map((each) => (type.doc ? { ...each, doc: type.doc } : each));
  return type.kind === "one_of" ? type.members.flatMap(alternatives) : [type];
}

export const choices = (ref) => alternatives(ref).filter((type) => type.kind !== "null");

export const nullable = (ref) => alternatives(ref).some((type) => type.kind === "null");

/** The one thing that a value is unless it is null; `json` where there are several. */
export function sole(ref) {
  const found = choices(ref);
  return found.length === 1 ? found[0] : { kind: "json" };
}

export const isScalar = (ref) => choices(ref).every((type) => !COMPOUND_KINDS.includes(type.kind));

export const isFlat = (ref) => isScalar(ref) || (sole(ref).kind === "list" && isScalar(sole(ref).item));

export function variantOf(union, tag) {
  const variant = union.variants.find(([value]) => value === tag);
  return variant && definitions.get(variant[1]);
}

export function fits(type, value) {
  switch (type.kind) {
    case "json":
      return true;
    case "boolean":
      return typeof value === "boolean";
    case "integer":
      return isNumber(value) && Number.isInteger(toNumber(value));
    case "number":
      return isNumber(value);
    case "enum":
      return type.values.some((each) => JSON.stringify(each) === JSON.stringify(value));
    case "list":
      return Array.isArray(value);
    case "map":
      return isObject(value);
    case "record":
      return (
        isObject(value) && type.fields.every((field) => field.optional || Object.hasOwn(value, field.key))
      );
    case "union":
      return Boolean(variantOf(type, own(value, type.tag)));
    case "file":
      return value instanceof File || own(value, "data") !== undefined;
    default:
      return typeof value === "string";
  }
}

/** The type that this value has. What the description does not foresee is plain `json`. */
export function typeOf(ref, value) {
  const possible = choices(ref);
  const type =
    possible.find((each) => fits(each, value)) ??
    possible.find((each) => each.kind === "record" && isObject(value));
  return type?.kind === "union" ? variantOf(type, value[type.tag]) : (type ?? { kind: "json" });
}

/** A copy in which `change(kind, value)` stands for each value that holds no others. */
export function mapScalars(ref, value, change) {
  const { kind, item, fields } = typeOf(ref, value);
  if (kind === "list") return value.map((each) => mapScalars(item, each, change));
  if (kind !== "map" && kind !== "record") return change(kind, value);
  const typeAt = (key) => item ?? fields.find((field) => field.key === key)?.type ?? "json";
  return mapValues(value, (member, key) => mapScalars(typeAt(key), member, change));
}

/** A copy in which a whole `number` has no fraction, however it was typed: many servers refuse `42.0` as an id. */
export const withWholeNumbers = (ref, whole) =>
  mapScalars(ref, whole, (kind, value) =>
    ["number", "integer"].includes(kind) && Number.isSafeInteger(toNumber(value)) ? toNumber(value) : value,
  );

/** A copy in which `replace(field)` stands for each secret. Giving undefined leaves it out. */
export function withoutSecrets(ref, value, replace) {
  if (Array.isArray(value)) {
    const lists = choices(ref).filter((type) => type.kind === "list");
    const item = { kind: "one_of", members: lists.map((list) => list.item) };
    return value.map((each) => withoutSecrets(item, each, replace));
  }
  if (!isObject(value)) return value;
  // Every shape that the value could have counts, so that a half-filled one gives nothing away.
  const shapes = choices(ref).flatMap((type) =>
    type.kind === "union"
      ? (variantOf(type, own(value, type.tag)) ?? type.variants.map(([tag]) => variantOf(type, tag)))
      : type,
  );
  return mapValues(value, (member, key) => {
    const fields = shapes.flatMap((shape) =>
      shape.kind === "map"
        ? { type: shape.item }
        : (shape.fields?.filter((field) => field.key === key) ?? []),
    );
    const secret = fields.find((field) => field.secret);
    if (secret && member !== null) return replace(secret);
    return withoutSecrets({ kind: "one_of", members: fields.map((field) => field.type) }, member, replace);
  });
}
