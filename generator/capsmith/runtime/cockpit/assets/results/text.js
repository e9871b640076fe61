// Blocks of text: prose, JSON and unified diffs.

import { pretty } from "../core/json.js";
import { h } from "../ui/dom.js";
import { copyButton } from "../ui/parts.js";

// Past this many characters, colouring would make the page slow.
const MOST_COLOURED = 200000;
const JSON_TOKEN = /("(?:[^"\\]|\\.)*":?|-?\d[\d.eE+-]*|true|false|null)/;
const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

export const textBlock = (text, content = text) =>
  h(
    "div.text-block",
    h("pre", { tabindex: 0 }, content),
    copyButton("Copy", () => text),
  );

export function jsonBlock(value) {
  const text = pretty(value);
  if (text.length > MOST_COLOURED) return textBlock(text);
  const kind = (token) => (token.endsWith(":") ? "key" : token.startsWith('"') ? "string" : "literal");
  return textBlock(
    text,
    text.split(JSON_TOKEN).map((piece, index) => (index % 2 ? h(`span.json-${kind(piece)}`, piece) : piece)),
  );
}

export function diffBlock(text) {
  if (!text.trim()) return h("p.card.blank", "No differences.");
  const lines = text.replace(/\n$/, "").split("\n");
  let [before, after] = [];
  const numbered = lines.map((line, index) => {
    const hunk = HUNK.exec(line);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    const names =
      (line.startsWith("--- ") && lines[index + 1]?.startsWith("+++ ")) ||
      (line.startsWith("+++ ") && lines[index - 1]?.startsWith("--- "));
    const kind =
      hunk || names || line.startsWith("\\") ? "note" : ({ "+": "added", "-": "removed" }[line[0]] ?? "same");
    const count = (wanted, next) => (before !== undefined && [wanted, "same"].includes(kind) ? next() : "");
    return { kind, line, numbers: [count("removed", () => before++), count("added", () => after++)] };
  });
  const partners = pairUp(numbered);
  const rows = numbered.map((row) =>
    h(
      `div.${row.kind}`,
      row.numbers.map((number) => h("span.line-number", number)),
      h("span.line", marked(row.line, partners.get(row))),
    ),
  );
  return h("div.diff", { tabindex: 0, role: "group", "aria-label": "Differences" }, rows);
}

/** Where as many lines replace those removed, each is taken for an edit of its counterpart. */
function pairUp(rows) {
  const partners = new Map();
  for (const run of rows
    .map((row) => row.kind[0])
    .join("")
    .matchAll(/(r+)(a*)/g)) {
    const count = run[1].length === run[2].length ? run[1].length : 0;
    for (let index = run.index; index < run.index + count; index++) {
      partners.set(rows[index], rows[index + count].line).set(rows[index + count], rows[index].line);
    }
  }
  return partners;
}

/** Highlights what lies between the words that both lines begin and end with. */
function marked(line, partner) {
  if (partner === undefined) return line;
  const [mine, theirs] = [line, partner].map((text) => text.slice(1).match(/[\p{L}\p{N}_]+|./gsu) ?? []);
  const most = Math.min(mine.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < most && mine[start] === theirs[start]) start++;
  while (end < most - start && mine.at(-1 - end) === theirs.at(-1 - end)) end++;
  const words = (from, to) => mine.slice(from, to).join("");
  return [line[0], words(0, start), h("mark", words(start, mine.length - end)), words(mine.length - end)];
}
