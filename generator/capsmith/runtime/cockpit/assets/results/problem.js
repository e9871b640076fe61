import { isObject } from "../core/json.js";
import { h } from "../ui/dom.js";
import { inline } from "../ui/markdown.js";
import { notice } from "../ui/parts.js";
import { label } from "../ui/words.js";
import { jsonBlock } from "./text.js";

const STANDARD = ["type", "title", "status", "detail", "instance", "code"];

const isComplaint = (item) =>
  isObject(item) && typeof item.field === "string" && typeof item.message === "string";
const areComplaints = (value) => Array.isArray(value) && value.every(isComplaint);

/** Each `{field, message}` in the problem: those of `invalid_input`, and those in a declared error's lists. */
export const complaintsIn = ({ document }) =>
  Object.values(document)
    .filter(areComplaints)
    .flat()
    .map(({ field, message }) => ({ field, message, declared: document.code !== "invalid_input" }));

const sentence = (value) =>
  Array.isArray(value)
    ? value.map(sentence).join(", ")
    : isObject(value)
      ? Object.entries(value)
          .map(([key, member]) => `${label(key)}: ${sentence(member)}`)
          .join(" · ")
      : typeof value === "string"
        ? value
        : JSON.stringify(value);

const labelled = (record) =>
  h(
    "dl.labelled",
    Object.entries(record)
      .filter(([, value]) => value !== null)
      .map(([key, value]) => h("div", h("dt", `${label(key)}:`), " ", h("dd", sentence(value)))),
  );

/** `unplaced` are the complaints that no field of the form shows. */
export function problemView(problem, unplaced = complaintsIn(problem), ...actions) {
  const { title, status, detail, code } = problem.document;
  const members = Object.entries(problem.document).filter(
    ([key, value]) =>
      !STANDARD.includes(key) && !areComplaints(value) && value !== null && value?.length !== 0,
  );
  const lines = [
    ...unplaced
      .filter(({ message }) => message !== detail)
      .map(({ field, message }) => [field && [h("code", field), " "], message]),
    ...members.flatMap(([key, value]) =>
      Array.isArray(value) && value.every(isObject)
        ? value.map(labelled)
        : [[h("strong", `${label(key)}: `), sentence(value)]],
    ),
  ];
  return notice(
    "bad",
    h("p.heading", code ? label(code) : title, status && h("span.status", `HTTP ${status}`)),
    h("p.text", inline(String(detail ?? ""))),
    lines.length > 0 &&
      h(
        "ul",
        lines.map((line) => h("li", line)),
      ),
    code && h("details", h("summary", "Problem document"), jsonBlock(problem.document)),
    actions.length > 0 && h("div.buttons", actions),
  );
}
