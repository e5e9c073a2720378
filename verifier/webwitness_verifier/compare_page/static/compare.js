// Shows the list, or the task and the step that the address names. This follows the report's viewer.

const pageTitle = document.title;
const views = all("template[data-task]");
let pair = null;
let listScroll = 0;

// Where the runs part, the lines that only this one has are marked, and the first is brought into view.
function markOwnLines({ viewer, only, parted }) {
  const pane = one(".observation", viewer.root);
  const own = viewer.state === parted ? [...pane.children].filter((line) => only.has(line.textContent)) : [];
  for (const line of own) line.classList.add("own");
  const first = own.find((line) => !line.matches(".head")) ?? own[0];
  if (first) pane.scrollTop = first.offsetTop - 40;
  one(".right .tally", viewer.root).textContent = own.length ? "marked: not in the other run" : "";
}

function showState(half, state) {
  if (!half?.viewer.states.length) return;
  half.viewer.show(state ?? half.viewer.states.length - 1, null);
  markOwnLines(half);
}

// In two texts that are mostly alike, such as with "Mabel" and "Maple", the words that differ are marked.
function markOwnWords(texts) {
  const words = texts.map(({ textContent }) => textContent.split(/([\p{L}\p{N}]+)/u));
  if (texts.length < 2) return;
  texts.forEach((text, side) => {
    const own = words[side].map((word, at) => at % 2 && !words[1 - side].includes(word));
    if (own.filter(Boolean).length <= 3) text.replaceChildren(...words[side].map((word, at) => (own[at] ? make("mark", "", word) : word)));
  });
}

function openPair(view) {
  one("#task").replaceChildren(view.content.cloneNode(true));
  const steps = all(".steps a");
  const kinds = new Set(all(".steps .parts b").map(({ textContent }) => textContent));
  if (kinds.size < 2) markOwnWords(all(".steps .parts > span > span > bdi:first-of-type"));
  markOwnWords(all(".said bdi"));
  const parting = Number(one(".pair").dataset.parting);
  const halves = all(".half").map((element, side) => {
    if (!one(".viewer", element)) return null;
    const only = new Set(JSON.parse(one(".only", element).textContent));
    const half = { viewer: new Viewer(one(".viewer", element)), only, parted: statesOf(steps[parting])[side] };
    half.viewer.links.forEach((link, state) => (link.onclick = () => (showState(half, state), false)));
    return half;
  });
  pair = { view, steps, parting, halves, step: parting };

  const at = views.indexOf(view);
  one("#task-name").textContent = view.dataset.task;
  one("#position").textContent = `${at + 1} of ${views.length}`;
  for (const [id, other] of Object.entries({ "#previous-task": views[at - 1], "#next-task": views[at + 1] })) {
    if (other) one(id).href = addressOf({ task: other.dataset.task });
    else one(id).removeAttribute("href");
  }
  scrollTo(0, 0);
  one("#task h1").focus({ preventScroll: true });
}

const statesOf = (step) => step?.dataset.states.split(" ").map(Number) ?? [];

function showStep(asked) {
  pair.step = asked in pair.steps ? asked : pair.parting;
  const step = pair.steps[pair.step];
  pair.halves.forEach((half, side) => showState(half, statesOf(step)[side]));
  setCurrent(pair.steps, step);
  if (step) one(".steps ol").scrollTop = step.offsetTop - (one(".steps ol").clientHeight - step.offsetHeight) / 2;
}

function show() {
  const where = place();
  const view = views.find(({ dataset }) => dataset.task === where.task);
  if (!pair) listScroll = scrollY;
  one("#zoom").close();
  one("#overview").hidden = Boolean(view);
  one("#task").hidden = one("#neighbours").hidden = !view;
  one("#bad-link").hidden = !where.task || Boolean(view);
  one("#bad-link").textContent = `This page does not have the runs of “${where.task}”.`;
  document.title = view ? `${where.task} · ${pageTitle}` : pageTitle;
  if (view && pair?.view !== view) openPair(view);
  if (view) return showStep(Number(where.step));
  scrollTo(0, listScroll);
  const left = all("tr[data-task]").find(({ dataset }) => dataset.task === pair?.view.dataset.task);
  if (left) one("a", left).focus();
  pair = null;
}

function stepBy(by) {
  if (pair?.steps.length) pair.steps[pair.step + by]?.click();
  else for (const half of pair?.halves ?? []) half?.viewer.links[half.viewer.state + by]?.click();
}

const SHORTCUTS = {
  ArrowLeft: () => stepBy(-1),
  ArrowRight: () => stepBy(1),
  Escape: () => pair && one("#home").click(),
  n: () => one(pair ? "#next-task" : ".tasks a")?.click(),
  p: () => pair && one("#previous-task").click(),
  t: toggleTheme,
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || one("dialog[open]") || !Object.hasOwn(SHORTCUTS, event.key)) return;
  event.preventDefault();
  SHORTCUTS[event.key]();
});
// A step is no entry in the history, so that Back leaves the task.
one("#task").addEventListener("click", (event) => {
  const step = event.target.closest(".steps a");
  if (!step || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.replaceState(null, "", step.hash);
  show();
});
one("#overview").addEventListener("click", ({ target }) => {
  if (!target.closest("a") && getSelection().isCollapsed) target.closest("tr[data-task]")?.querySelector("a")?.click();
});
one("#zoom").addEventListener("click", ({ target }) => target.matches("dialog, .shot *") && one("#zoom").close());
one("#theme").addEventListener("click", toggleTheme);
history.scrollRestoration = "manual";
addEventListener("hashchange", show);
show();
