// Files as the browser holds them, and as JSON and HTTP carry them.

import { isObject } from "./json.js";

export const BINARY = "application/octet-stream";

export const toBase64 = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(new Blob([blob]));
  });

export function toFile(value) {
  if (value instanceof File) return value;
  const bytes = Uint8Array.from(atob(value.data), (character) => character.charCodeAt(0));
  return new File([bytes], value.name ?? "file", { type: value.media_type ?? BINARY });
}

export const holdsFile = (value) =>
  value instanceof File ||
  ((Array.isArray(value) || isObject(value)) && Object.values(value).some(holdsFile));

export async function withFilesAsJson(value) {
  if (value instanceof File) {
    return { name: value.name, media_type: value.type || BINARY, data: await toBase64(value) };
  }
  if (!holdsFile(value)) return value;
  const members = await Promise.all(Object.values(value).map(withFilesAsJson));
  if (Array.isArray(value)) return members;
  return Object.fromEntries(Object.keys(value).map((key, index) => [key, members[index]]));
}

export function disposition(name) {
  const escaped = encodeURIComponent(name).replace(
    /['()*]/g,
    (each) => `%${each.charCodeAt(0).toString(16)}`,
  );
  return `attachment; ${escaped === name ? `filename="${name}"` : `filename*=UTF-8''${escaped}`}`;
}

export function nameIn(header) {
  const encoded = /filename\*=utf-8'[^']*'([^;\s]+)/i.exec(header ?? "");
  return encoded ? decodeURIComponent(encoded[1]) : /filename="?([^";]+)/i.exec(header ?? "")?.[1];
}
