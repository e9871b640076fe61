// The Markdown that doc strings use: paragraphs, lists, headings, code, bold text and web links.

import { h } from "./dom.js";

const UNFOLDED_LENGTH = 320;
const INLINE = /(`[^`]+`|\*\*[^*]+\*\*|\[[^[\]]+\]\(https?:\/\/[^\s()]+\))/;
const ITEM = /^ *(?:[-*]|\d+\.) +/m;

export const webLink = (href, text) => h("a", { href, target: "_blank", rel: "noreferrer" }, text);

export const inline = (text = "") =>
  text.split(INLINE).map((piece, index) => {
    if (index % 2 === 0) return piece;
    if (piece.startsWith("`")) return h("code", piece.slice(1, -1));
    if (piece.startsWith("*")) return h("strong", piece.slice(2, -2));
    const middle = piece.indexOf("](");
    return webLink(piece.slice(middle + 2, -1), piece.slice(1, middle));
  });

function block(text) {
  if (/^#+ [^\n]*$/.test(text)) return h("p", h("strong", inline(text.replace(/^#+ /, ""))));
  const [lead, ...items] = text.split(ITEM);
  const list = /^ *\d+\. /m.test(text) ? "ol" : "ul";
  return [
    lead && h("p", inline(lead)),
    items.length > 0 &&
      h(
        list,
        items.map((item) => h("li", inline(item))),
      ),
  ];
}

/** Past a few lines, a doc string shows its beginning and folds the rest away. */
export function folded(text = "", draw = inline) {
  if (text.length <= UNFOLDED_LENGTH) return draw(text);
  const beginning = text
    .slice(0, UNFOLDED_LENGTH / 2)
    .split("\n")[0]
    .replace(/\s\S*$/, "")
    .replace(/[*`#]/g, "");
  return h("details.folded", h("summary", h("span", `${beginning}…`)), markdown(text));
}

export const markdown = (text) =>
  h(
    "div.prose",
    text.split(/^```.*\n?/m).map((part, index) =>
      index % 2
        ? h("pre", part)
        : part
            .trim()
            .split(/\n\s*\n/)
            .map(block),
    ),
  );
