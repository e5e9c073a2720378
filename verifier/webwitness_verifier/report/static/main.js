// Shows whatever the address names. Every view has one, so links, reloading and the back button all work.

const reportTitle = document.title;
let overviewScroll = 0;

function complain(message) {
  one("#bad-link").hidden = !message;
  one("#bad-link").textContent = message ?? "";
}

function switchTo(row) {
  one("#overview").hidden = Boolean(row);
  one("#task").hidden = one("#neighbours").hidden = !row;
  one("#home").href = addressOf(row ? listing : {});
  document.title = row ? `${row.label} · ${reportTitle}` : reportTitle;
}

function showOverview(where) {
  const left = inTask() && opened.row;
  switchTo(null);
  showTable(where);
  if (left) {
    if (left.element.hidden && listed.includes(left)) showTable(where, Infinity);
    scrollTo(0, overviewScroll);
    one("th a", left.element).focus();
  } else if (where.show || where.q) {
    one("#tasks").scrollIntoView();
  }
}

async function route() {
  const address = location.hash;
  const where = place();
  const row = rows.find(({ name }) => name === where.task) ?? rows.find(({ label }) => label === where.task);
  complain(where.task && !row ? `This report has no task “${where.task}”.` : null);
  if (!row) return showOverview(where);

  const arriving = !inTask() || opened.row !== row;
  if (opened?.row !== row) {
    const page = await loadPage(row);
    if (location.hash !== address) return;
    if (!page) {
      showOverview(listing);
      scrollTo(0, 0);
      return complain(
        `The page of “${row.label}” is in ${decodeURIComponent(row.element.dataset.script)}, which cannot be read. ` +
          "Keep this file in its folder, and unpack a zip before opening it.",
      );
    }
    if (!inTask()) overviewScroll = scrollY;
    openPage(row, page);
  } else if (arriving) {
    overviewScroll = scrollY;
  }
  if (arriving) {
    switchTo(row);
    showNeighbours(row);
    scrollTo(0, 0);
    one("#task h1").focus({ preventScroll: true });
    // Coming through a filter, start at the criterion that passed it.
    const passed = opened.criteria.find(({ dataset }) => listing.show && dataset.tags.split(" ").includes(listing.show));
    if (passed && Object.keys(where).length === 1) where.criterion = passed.dataset.criterion;
  }
  const lacking = showPlace(where);
  complain(lacking && `This task has no ${lacking}. The link may be from an earlier report.`);
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
// A link to the present address changes nothing, yet the reader may have scrolled away from its target.
addEventListener("click", ({ target }) => /** @type {Element} */ (target).closest("a")?.href === location.href && route());
showTable({});
route();
