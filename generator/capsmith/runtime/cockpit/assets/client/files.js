// Files as a program holds them, and as JSON and HTTP carry them.
import { BadValue } from "./errors.js";
import { isObject, mapMembers } from "./json.js";

export const BINARY = "application/octet-stream";
// Well under any engine's limit on a call's arguments.
const CHARACTERS_AT_ONCE = 8192;

export function toBase64(bytes /*: Uint8Array */) {
  let binary = "";
  for (let start = 0; start < bytes.length; start += CHARACTERS_AT_ONCE) {
    binary += String.fromCharCode(...bytes.subarray(start, start + CHARACTERS_AT_ONCE));
  }
  return btoa(binary);
}

export function fromBase64(text /*: string */, field /*: string */) {
  let binary;
  try {
    binary = atob(text.replaceAll("-", "+").replaceAll("_", "/")); // Other APIs send the URL-safe alphabet too.
  } catch {
    throw new BadValue(field, "Input should be standard base64");
  }
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

export const readBase64 = async (file /*: Blob */) => toBase64(new Uint8Array(await file.arrayBuffer()));

/** Of any blob, or of a file's record in JSON. */
export function toFile(value /*: unknown */, field = "") /*: File */ {
  if (value instanceof File) return value;
  if (value instanceof Blob) return new File([value], "file", { type: value.type });
  if (!isObject(value)) throw new BadValue(field, "Input should be a File or a Blob");
  const { name = "file", media_type: type = BINARY, data = "" } = value /*:: as Record<string, string> */;
  return new File([fromBase64(data, field)], name, { type });
}

export const fileRecord = (file /*: File */, data /*: string */) => ({
  name: file.name,
  media_type: file.type || BINARY,
  data,
});

/** A copy of the value, with what `replace` gives in place of each file. */
export function mapFiles(value /*: unknown */, replace /*: (file: File) => unknown */) /*: unknown */ {
  if (typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map((item) => mapFiles(item, replace));
  if (isObject(value)) return mapMembers(value, (member) => mapFiles(member, replace));
  return value instanceof Blob ? replace(toFile(value)) : value;
}

export async function withFilesAsJson(value /*: unknown */) {
  const reading /*: Promise<unknown>[] */ = [];
  const copy = mapFiles(value, (file) => {
    const record = fileRecord(file, "");
    reading.push(readBase64(file).then((data) => (record.data = data)));
    return record;
  });
  await Promise.all(reading);
  return copy;
}
