// Follows the system until someone chooses.

const KEY = "cockpit theme";
const page = document.documentElement;

export function restoreTheme() {
  page.dataset.theme = localStorage.getItem(KEY) ?? "";
}

export function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (page.dataset.theme || system) === "dark" ? "light" : "dark";
  localStorage.setItem(KEY, next === system ? "" : next);
  restoreTheme();
}
