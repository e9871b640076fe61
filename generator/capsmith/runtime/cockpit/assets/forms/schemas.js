// The fields of a map, from the JSON Schema that another capability gives for it.

import { callWith } from "../core/call.js";
import { isObject, objectOf, own } from "../core/json.js";

const MOST_DEPTH = 6;
const FORMATS = { date: "date", "date-time": "datetime" };
const LIMITS = [
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "multipleOf",
  "minLength",
  "maxLength",
];

const isPlain = (value) => ["string", "number"].includes(typeof value);

function resolved(schema, root) {
  if (!isObject(schema)) return {};
  const target = /^#\//.test(schema.$ref) && schema.$ref.split("/").slice(1).reduce(own, root);
  return isObject(target) ? { ...target, ...schema } : schema;
}

/** Whatever has no control of its own is entered as JSON. The service checks the rest. */
function typeFrom(schema, root, depth) {
  const [kind, ...others] = [schema.type ?? []].flat().filter((each) => each !== "null");
  const inner = (part) => typeFrom(resolved(part, root), root, depth + 1);
  if (Array.isArray(schema.enum) && schema.enum.every(isPlain)) return { kind: "enum", values: schema.enum };
  if (others.length || depth > MOST_DEPTH) return "json";
  if (isObject(schema.properties) && [undefined, "object"].includes(kind)) {
    const fields = Object.entries(schema.properties).map(([key, part]) => {
      const { title, description, writeOnly, format, default: fallback } = resolved(part, root);
      const required = Array.isArray(schema.required) && schema.required.includes(key);
      return objectOf(
        Object.entries({
          key,
          name: typeof title === "string" ? title : key,
          type: inner(part),
          doc: typeof description === "string" ? description : undefined,
          default: fallback ?? undefined,
          optional: !required || fallback !== undefined,
          secret: writeOnly === true || format === "password",
          showsType: true,
        }),
      );
    });
    return { kind: "record", fields, open: schema.additionalProperties !== false };
  }
  if (kind === "array" && isObject(schema.items)) return { kind: "list", item: inner(schema.items) };
  if (["array", "object"].includes(kind)) return { kind: "json", holds: kind === "array" ? "list" : kind };
  if (!["string", "integer", "number", "boolean"].includes(kind)) return "json";
  const limits = objectOf(
    LIMITS.map((name) => [name, typeof schema[name] === "number" ? schema[name] : undefined]),
  );
  return { kind: (kind === "string" && own(FORMATS, schema.format)) || kind, ...limits };
}

/** Gives a record's type. Without one, the input keeps its usual control, so a failure needs no message. */
export async function typeOfInput({ schema_from: source }, values) {
  const answer = await callWith(source, values).catch(() => undefined);
  const schema = source.at.reduce(own, answer);
  const type = typeFrom(resolved(schema, schema), schema, 0);
  return type.kind === "record" ? type : undefined;
}
