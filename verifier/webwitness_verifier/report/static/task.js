// A task's page: loading it, and showing the state, criterion and citation that the address names.

let opened = null;

async function loadPage({ name, element }) {
  const held = all("template[data-task]").find((template) => template.dataset.task === name);
  if (held) return held.content.cloneNode(true);
  const script = Object.assign(make("script"), { src: element.dataset.script });
  const html = await new Promise((resolve) => {
    script.addEventListener("page", (event) => resolve(event.detail));
    // A file that was cut short loads, and says nothing.
    script.onload = script.onerror = () => resolve(null);
    document.head.append(script);
  });
  script.remove();
  // The templates made this markup, and escaped all text in it.
  return html && Object.assign(make("template"), { innerHTML: html }).content;
}

function openPage(row, page) {
  const root = one("#task");
  root.replaceChildren(page);
  opened = { row, root, viewer: new Viewer(one(".viewer", root)), criteria: all(".criterion", root) };
  one(".cited button", root)?.addEventListener("click", () => {
    const citation = one(".citation[aria-current]", root);
    citation.scrollIntoView({ block: "center" });
    citation.focus();
  });
}

const spotOf = (citation) => JSON.parse(citation.dataset.spot);

// What best explains a criterion: a loss or a mistake, else a quote from the page.
function keyCitation(citations) {
  const telling = (citation) => spotOf(citation).source !== "answer" && spotOf(citation).quote;
  return citations.find((citation) => "key" in citation.dataset) ?? citations.find(telling) ?? citations[0];
}

// Returns what the address names and the task lacks, if anything.
function showPlace(where) {
  const { root, viewer, criteria } = opened;
  const criterion = criteria.find((element) => element.dataset.criterion === where.criterion);
  const citations = all(".citation", criterion ?? one(".judged", root));
  const citation =
    "citation" in where && (criterion || !where.criterion)
      ? citations.find((element) => element.dataset.number === where.citation)
      : criterion && !("state" in where)
        ? keyCitation(citations)
        : undefined;
  const spot = citation && spotOf(citation);
  const asked = spot?.state ?? ("state" in where ? Number(where.state) : viewer.states.length - 1);
  const known = asked in viewer.states;

  for (const element of criteria) element.classList.toggle("chosen", element === criterion);
  setCurrent(all(".citation", root), citation);
  const answer = one("#answer", root);
  answer?.replaceChildren(...((spot?.source === "answer" && spot.quote && marked(answer.textContent, spot.quote)) || [answer.textContent]));
  if (viewer.states.length) {
    viewer.show(known ? asked : viewer.states.length - 1, known ? spot : null, citation?.dataset.by);
    viewer.markStates(
      criterion
        ? citations
            .map(spotOf)
            .filter(({ source }) => source !== "answer")
            .map(({ state }) => state)
        : [],
    );
    viewer.links.forEach((link, state) => (link.href = addressOf({ task: where.task, criterion: criterion && where.criterion, state })));
  }

  const stacked = getComputedStyle(viewer.root).position !== "sticky";
  if (stacked && ("state" in where || "citation" in where) && spot?.source !== "answer") viewer.root.scrollIntoView();
  else if (spot?.source === "answer" && "citation" in where) one("mark", answer ?? root)?.scrollIntoView({ block: "nearest" });
  else (("citation" in where && citation) || criterion)?.scrollIntoView({ block: "nearest" });

  if (where.criterion && !criterion) return `criterion “${where.criterion}”`;
  if ("citation" in where && !citation) return `citation ${where.citation}`;
  return "state" in where && !known && viewer.states.length ? `state ${where.state}` : null;
}

function showNeighbours(row) {
  const among = listed.includes(row) ? listed : rows;
  const at = among.indexOf(row);
  one("#task-name").textContent = row.label;
  one("#position").textContent = `${at + 1} of ${among.length.toLocaleString("en")}`;
  for (const [id, other] of Object.entries({ "#previous-task": among[at - 1], "#next-task": among[at + 1] })) {
    if (other) one(id).href = addressOf({ task: other.name });
    else one(id).removeAttribute("href");
  }
}
