// Elements are built from nodes and text, never from markup, so no value can become markup.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `h("a.button.primary", {href, onclick}, ...children)`. The attributes may be left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== undefined && value !== null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of present(children)) element.append(child);
  return element;
}

let lastId = 0;

export const newId = () => `c${++lastId}`;

export const button = (classes, attributes, ...children) =>
  h(`button.${classes}`, { type: "button", ...attributes }, children);
