// Tables: one line a row, with every cell under its header.

// A cell with more than this in it lays out a page.
const MAX_CELL_LINES = 12;

// Returns null if the block has no rows, as a `display: table` wrapper has none.
function arrangeTable(table) {
  const parts = [];
  collectRows(table, parts, false);
  if (!parts.some((part) => part.cells)) return null;
  const rows = parts.filter((part) => part.cells);
  const hasHeader = rows.some((row) => row.isHeader);
  const width = rows.reduce((most, row) => Math.max(most, row.cells.length), 0);
  if (!hasHeader && width < 2) return null;

  const caption = parts.filter((part) => part.block?.tag === "caption").flatMap((part) => leafLines(arrange(part.block)));
  const name = table.name && !caption.length ? " " + quote(table.name) : "";
  const opening = `[table${name}${caption.length ? ": " + caption.map((line) => line.text).join(" ") : ""}]`;
  // Scrolling tables often keep their header in a table of its own, just before.
  let headers = !hasHeader && page.loneHeader?.width === width ? page.loneHeader.lines : [];
  let open = false;
  const nodes = [];
  const spans = [];
  const start = (zone) => {
    nodes.push(new Line(opening, caption[0]?.zone || zone), ...headers);
    open = true;
  };
  for (const part of parts) {
    if (part.block?.tag === "caption") continue;
    const line = part.cells && rowLine(part, spans, hasHeader);
    if (line === undefined || line === null) {
      // Not a row of cells: it keeps its own lines, and the table starts again after it.
      const inner = arrangeChildren(Object.assign(new Block(null, "", 0), { children: [part.block ?? part.row] }));
      for (const node of inner) nodes.push(node);
      open &&= !inner.length;
    } else if (line) {
      if (!open) start(line.zone);
      if (part.isHeader) headers = nodes.at(-1).marker === "| " ? [line] : [...headers, line];
      nodes.push(line);
    }
  }
  if (caption.length && !nodes.some((node) => node.text === opening)) nodes.unshift(...caption);
  page.loneHeader = hasHeader && rows.every((row) => row.isHeader) ? { width, lines: headers } : null;
  return nodes;
}

function collectRows(block, parts, inHead) {
  for (const child of block.children) {
    if (child.kind === "row") {
      const cells = [];
      collectCells(child, cells);
      const titles = cells.filter((cell) => cell.kind === "header").length;
      const allTitles = titles > 0 && cells.every((cell) => cell.kind === "header" || !cell.children.length);
      // One <th> in the body heads its row or a section, not the columns.
      const isHeader =
        inHead ||
        (allTitles && (titles > 1 || !parts.some((part) => part.cells)) && (cells.length === titles || !cells[0].children.length));
      parts.push({ row: child, cells, isHeader });
    } else if (child instanceof Block && child.kind !== "table" && child.kind !== "frame" && holdsRows(child)) {
      if (child.head) parts.push({ block: regionNote(child, child.head) });
      collectRows(child, parts, child.tag === "thead");
      if (child.missing) parts.push({ block: regionNote(child, child.missing) });
    } else {
      parts.push({ block: child });
    }
  }
}

function regionNote(block, text) {
  return Object.assign(new Run(block.sight), { parts: [text], place: () => new Line(text, zoneOfBox(block)) });
}

const holdsRows = (block) =>
  block.children.some((child) => child.kind === "row" || (child instanceof Block && !child.kind && holdsRows(child)));
const holdsCells = (block) => block.children.some((child) => child.kind === "cell" || child.kind === "header");

function collectCells(block, cells) {
  for (const child of block.children) {
    if (child instanceof Run) cells.push(Object.assign(new Block(null, "", 0), { children: [child] }));
    else if (!child.kind && holdsCells(child)) collectCells(child, cells);
    else cells.push(child);
  }
}

// A row's line; false if it is empty; null if its cells are too large for one line.
function rowLine({ cells, isHeader }, spans, hasHeader) {
  const limit = hasHeader && cells.length > 1 ? Infinity : MAX_CELL_LINES;
  if (cells.some((cell) => cell.heavy || (limit < Infinity && cell.size(limit) > limit))) {
    spans.length = 0;
    return null;
  }
  const texts = [];
  let zone = "";
  const fillSpans = () => {
    for (let span; (span = spans[texts.length])?.rows > 0; span.rows--) texts.push(span.text);
  };
  for (const cell of cells) {
    fillSpans();
    const { text, zone: own } = flatLine(arrange(cell));
    zone = nearer(zone, own);
    const element = cell.element;
    const spanning = element?.hasAttributes();
    const columns = spanning ? Math.min(1000, element.colSpan ?? (Number(element.ariaColSpan) || 1)) : 1;
    const rows = spanning ? (element.rowSpan ?? (Number(element.ariaRowSpan) || 1)) || Infinity : 1;
    for (let column = 0; column < columns; column++) {
      texts.push(column ? "[merged]" : text);
      if (rows > 1) spans[texts.length - 1] = { rows: rows - 1, text: texts.at(-1) };
    }
  }
  while (texts.length < spans.length && spans.slice(texts.length).some((span) => span?.rows > 0)) {
    if (spans[texts.length]?.rows > 0) fillSpans();
    else texts.push("");
  }
  // A span ends with its row group.
  const row = cells[0]?.element?.parentNode;
  if (spans.length && row && !row.nextElementSibling) spans.length = 0;
  if (texts.every((text) => !text || text === "[merged]")) return false;
  const line = new Line(texts.join(" | "), zone);
  line.marker = isHeader ? "|= " : "| ";
  return line;
}

function leafLines(nodes) {
  return nodes.length === 1 && nodes[0] instanceof Line
    ? nodes
    : nodes.flatMap((node) => (node instanceof Line ? node : leafLines(node.nodes)));
}
