// Keeps the keyboard's place when the element that had it is drawn anew, or goes.

const nameOf = (element) => element.ariaLabel ?? element.textContent;
const rowsOfPage = () => [...document.querySelectorAll("main tr.summary")];

export const firstControl = (element) =>
  [...element.querySelectorAll("input, select, textarea, button.button")].find(
    (each) => !each.readOnly && !each.disabled && each.checkVisibility(),
  );

/** Gives a function that puts the focus back: on the same control, its successor, its neighbour or the title. */
export function markFocus() {
  const active = document.activeElement;
  const origin = active.closest(".menu")?.previousElementSibling ?? active;
  const index = rowsOfPage().indexOf(origin.closest("tr.summary"));
  return () => {
    const rows = index < 0 ? [] : rowsOfPage();
    const near = rows[Math.min(index, rows.length - 1)];
    const alike = [...document.querySelectorAll("main :is(a, button)")].filter(
      (each) => nameOf(each) === nameOf(origin),
    );
    const candidates = [
      origin !== document.body && origin,
      alike.find((each) => near?.contains(each)) ?? alike[0],
      near && [...near.querySelectorAll("button:not(.menu *)")].at(-1),
      document.querySelector("main h1"),
    ];
    candidates.find((each) => each && each.checkVisibility())?.focus();
  };
}

export function keepingFocus(container, redraw) {
  const restore = container.contains(document.activeElement) && markFocus();
  redraw();
  if (restore && !container.contains(document.activeElement)) restore();
}

/** For what is no control, such as an answer's first new item. */
export function focusOn(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus();
}

/** The second click of a double click would send a call twice, or land on whatever has replaced the button. */
export function ignoreSecondClicks(event) {
  if (event.detail < 2 || !event.target.closest("[type=submit], .primary, .danger, [role=switch]")) return;
  event.preventDefault();
  event.stopPropagation();
}
