// Names from the spec, and numbers and times, as people read them.

const ACRONYMS =
  /\b(ai|api|cli|csv|db|html|http|id|ip|isbn|json|llm|mcp|pdf|sid|sms|ttl|uri|url|uuid)(s?)\b/g;

const ON_ONE = /^(add|create|delete|get|remove|set|update)$/;

export const phrase = (name) =>
  name
    .replace(/([a-z0-9])([A-Z])/g, "$1 $2")
    .replace(/[_.\s-]+/g, " ")
    .trim()
    .toLowerCase()
    .replace(ACRONYMS, (_, acronym, plural) => acronym.toUpperCase() + plural);

export function label(name) {
  const words = phrase(name);
  return words.charAt(0).toUpperCase() + words.slice(1) || name;
}

/** `books.labels.set` is "Set label", and `books.loans.list` is "Loans". */
export function title(capabilityName) {
  const [, ...subjects] = capabilityName.split(".");
  const verb = subjects.pop();
  if (!subjects.length) return verb === "get" ? "Details" : label(verb);
  if (verb === "list") return label(subjects.join(" "));
  const subject = subjects.join(" ");
  return label(
    `${verb} ${ON_ONE.test(verb) ? subject.replace(/ies$/, "y").replace(/([^aeisu]|[^hsx]e)s$/, "$1") : subject}`,
  );
}

export const fullTitle = (capabilityName) =>
  `${label(capabilityName.split(".")[0])}: ${title(capabilityName)}`;

export const plural = (noun) =>
  /[^s]s$/.test(noun) && !/us$/.test(noun)
    ? noun
    : `${noun.replace(/([^aeiou])y$/, "$1ie").replace(/(s|x|ch|sh)$/, "$1e")}s`;

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  return power ? `${(bytes / 1000 ** power).toFixed(1)} ${"kMG"[power - 1]}B` : counted(bytes, "byte");
}

const DAY = 86400;
const UNITS = [
  ["year", 365 * DAY],
  ["month", 30 * DAY],
  ["day", DAY],
  ["hour", 3600],
  ["minute", 60],
];
const relative = new Intl.RelativeTimeFormat("en", { numeric: "always" });
const absolute = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const moment = (date) => absolute.format(date);

export function age(date, { wholeDays }) {
  const now = Date.now() / 1000;
  const seconds = date / 1000 - (wholeDays ? now - (now % DAY) : now);
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  if (!unit) return wholeDays ? "today" : "just now";
  return relative.format(Math.round(seconds / unit[1]), unit[0]);
}
