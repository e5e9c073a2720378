// The keyboard, the theme and the buttons of the top bar.

const inTask = () => !one("#task").hidden;

async function copyLink() {
  try {
    await navigator.clipboard.writeText(location.href);
    one("#toast").textContent = "Link copied";
  } catch {
    one("#toast").textContent = "The browser refused. Copy the link from its address bar.";
  }
  setTimeout(() => one("#toast").replaceChildren(), 2500);
}

function stepState(by) {
  const link = opened.viewer.links[opened.viewer.state + by];
  link?.click();
}

function stepItem(by) {
  const links = inTask() ? all(".criterion h3 a") : all("#tasks tbody tr:not([hidden]) th a");
  const at = links.findIndex((link) => link.closest(inTask() ? ".chosen" : "tr:focus-within"));
  const link = links[at < 0 ? 0 : at + by];
  link?.focus();
  if (inTask()) link?.click();
}

const KEYS = { "?": () => one("#keys").showModal(), j: () => stepItem(1), k: () => stepItem(-1), t: toggleTheme, c: copyLink };
const TABLE_KEYS = { "/": () => one("#search").focus() };
const TASK_KEYS = {
  ArrowLeft: () => stepState(-1),
  ArrowRight: () => stepState(1),
  Escape: () => one("#home").click(),
  n: () => one("#next-task").click(),
  p: () => one("#previous-task").click(),
  z: () => opened.viewer.enlarge(),
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || one("dialog[open]")) return;
  const typing = { Enter: () => stepItem(1), ArrowDown: () => stepItem(1) };
  const keys = /** @type {Element} */ (event.target).matches("input") ? typing : { ...KEYS, ...(inTask() ? TASK_KEYS : TABLE_KEYS) };
  if (!Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
});

one("#theme").addEventListener("click", toggleTheme);
one("#copy-link").addEventListener("click", copyLink);
one("#show-keys").addEventListener("click", KEYS["?"]);
for (const dialog of all("dialog")) {
  dialog.addEventListener("click", ({ target }) => (target === dialog || target.closest(".shot")) && dialog.close());
}
