// Media types: which are JSON, which are text, and which of those declared a message has. The twin of media.py.

export const JSON_PATCH = "application/json-patch+json";
const TEXT = /^(text\/.*|application\/(.*[-+.])?(json|xml|yaml|toml|javascript|sql|graphql|jwt))$/;

const essence = (mediaType /*: string */) => mediaType.replace(/;.*/s, "").trim().toLowerCase();

export const isJson = (mediaType /*: string */) => essence(mediaType).endsWith("json");

export const isText = (mediaType /*: string */) => TEXT.test(essence(mediaType));

/** The declared type that this one is, or the range that holds it. */
export function firstMatch(declared /*: readonly string[] */, mediaType /*: string */) {
  const given = essence(mediaType);
  const names = [given, `${given.split("/")[0]}/*`, "*/*"];
  return declared.find((one) => names.includes(essence(one)));
}
