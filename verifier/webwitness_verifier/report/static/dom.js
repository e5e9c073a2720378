// The scripts of this folder are joined into one module, in the order that rendering.py lists them.

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Children that are strings become text nodes, so text from a page is never read as markup.
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

// The place in the report that the address names, such as {task, state, criterion}.
const place = (hash = location.hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));

function addressOf(where) {
  const given = new URLSearchParams(Object.entries(where).filter(([, value]) => value || value === 0));
  return `#${given}`.replace(/%3A|%40/g, decodeURIComponent);
}

// Text with its quote marked, whatever the case and spacing. Null if the quote is not in it.
function marked(text, quote) {
  const exact = text.indexOf(quote);
  const words = quote
    .trim()
    .split(/\s+/)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const found = exact >= 0 ? { index: exact, 0: quote } : new RegExp(words.join("\\s*"), "i").exec(text);
  if (!found) return null;
  return [text.slice(0, found.index), make("mark", "", found[0]), text.slice(found.index + found[0].length)];
}

function setCurrent(elements, current) {
  for (const element of elements) {
    if (element === current) element.setAttribute("aria-current", "true");
    else element.removeAttribute("aria-current");
  }
}

function toggleTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  try {
    localStorage.setItem("webwitness-theme", root.dataset.theme);
  } catch {} // Some browsers give a page from disk no storage.
}

try {
  const theme = localStorage.getItem("webwitness-theme");
  if (theme) document.documentElement.dataset.theme = theme;
} catch {}
