// The task table: search, filters and sorting. Their state is in the address, so it can be shared.

const FIRST_ROWS = 100;
const ARM_NAMES = { screenshot: "Screenshot", dom: "DOM text", dom_page: "DOM text, whole page", dom_viewport: "DOM text, viewport" };
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

const rows = all("#tasks tbody tr").map((element, order) => ({
  element,
  order,
  name: element.dataset.task,
  label: one("th a", element).textContent,
  tags: element.dataset.tags.split(" "),
}));
let listed = rows;
let listing = {};

function matches(row, words) {
  row.words ??= fold(`${one("th", row.element).textContent} ${row.element.dataset.words}`);
  return words.every((word) => row.words.includes(word));
}

function sorted(sort = "task") {
  const [sign, key] = sort.startsWith("-") ? [-1, sort.slice(1)] : [1, sort];
  const value = (row) => (key === "task" ? row.order : Number(row.element.dataset[key] ?? -1));
  return rows.toSorted((first, second) => sign * (value(first) - value(second)));
}

function showTable({ q = "", show = "", sort = undefined }, limit = FIRST_ROWS) {
  const words = fold(q).split(/\s+/).filter(Boolean);
  const ordered = sorted(sort);
  if (sort !== listing.sort) one("#tasks tbody").append(...ordered.map((row) => row.element));
  listing = { q, show, sort };
  listed = ordered.filter((row) => (!show || row.tags.includes(show)) && (!words.length || matches(row, words)));
  const shown = new Set(listed.slice(0, limit));
  for (const row of rows) row.element.hidden = !shown.has(row);

  one("#search").value = q;
  one("#show-all").hidden = shown.size === listed.length;
  one("#shown").textContent = !listed.length
    ? "No task matches."
    : shown.size < listed.length
      ? `The first ${shown.size} of ${listed.length.toLocaleString("en")} tasks.`
      : `${listed.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")} task${rows.length === 1 ? "" : "s"}.`;
  const filters = all("[data-show]");
  for (const button of filters) button.ariaPressed = button.dataset.show === show;
  const [arm, word = ""] = show.split(":");
  one("#other-filter").hidden = filters.some((button) => button.dataset.show === show);
  one("#other-filter").textContent = `${ARM_NAMES[arm] ?? arm}: ${word.replaceAll("_", " ")} ✕`;
  for (const button of all("[data-sort]")) {
    const key = button.dataset.sort;
    button.parentElement.ariaSort = sort === key ? "ascending" : sort === `-${key}` ? "descending" : null;
  }
}

function relist(change) {
  showTable({ ...listing, ...change });
  history.replaceState(null, "", addressOf(listing));
}

one("#search").addEventListener("input", (event) => relist({ q: event.target.value }));
one("#show-all").addEventListener("click", () => {
  showTable(listing, Infinity);
  one("th a", listed[FIRST_ROWS].element).focus();
});
one("#tasks").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const key = button?.dataset.sort;
  if (key) relist({ sort: listing.sort === `-${key}` ? key : `-${key}` });
  else if (button?.closest(".filters")) relist({ show: button.ariaPressed === "true" ? "" : button.dataset.show });
  else if (!target.closest("a") && getSelection().isCollapsed) target.closest("tbody tr")?.querySelector("a").click();
});
