import { button, fill, h } from "../ui/dom.js";
import { size } from "../ui/words.js";

const WORTH_SHOWING = 2 ** 20;

/** A transfer's bytes, its percentage and Cancel. Unless it is `expected`, it shows once it proves large. */
export function progressView(expected, oncancel) {
  const words = h("span", "Waiting for the service");
  const bar = h("progress", { "aria-label": "Transfer" });
  const element = h(
    "div.card.transfer",
    { hidden: !expected },
    words,
    button("button", { onclick: oncancel }, "Cancel"),
    bar,
  );
  function update({ sending, done, total }) {
    if ((total ?? done) > WORTH_SHOWING) element.hidden = false;
    if (total) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
    const share = total && ` of ${size(total)} (${Math.floor((100 * done) / total)}%)`;
    fill(words, `${sending ? "Sent" : "Received"} ${size(done)}`, share);
  }
  return { element, update };
}
