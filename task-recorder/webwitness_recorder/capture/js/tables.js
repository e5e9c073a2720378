// Tables: one line a row, with every cell under its header.

// A cell with more than this in it lays out a page.
const MAX_CELL_LINES = 12;

// Returns null if the block has no rows, as a `display: table` wrapper has none.
function arrangeTable(table) {
  let parts = [];
  // The tables inside a grid, but in none of its cells, are its header, its body and its pinned columns.
  collectRows(table, parts, false, !table.kind || /grid|table/.test(table.element.role ?? ""));
  if (!parts.some((part) => part.cells)) return null;
  parts = assembleRows(parts, table);
  const rows = parts.filter((part) => part.cells);
  const hasHeader = rows.some((row) => row.isHeader);
  const places = columnPlaces(rows);
  const width = rows.reduce((most, row) => Math.max(most, row.cells.length), places.size);
  const spanned = table.element.ariaColCount ? rows.map(({ cells }) => cells.reduce((sum, cell) => sum + columnSpanOf(cell), 0)) : [];
  const missing = missingFrom(
    table,
    rows,
    spanned.reduce((most, count) => Math.max(most, count), width),
  );
  if (missing.length) table.missing = missing.join(" ");
  if (!hasHeader && width < 2) return null;

  const caption = parts.filter((part) => part.block?.tag === "caption").flatMap((part) => leafLines(arrange(part.block)));
  const name = table.name && !caption.length ? " " + quote(table.name) : "";
  const opening = `[table${name}${caption.length ? ": " + caption.map((line) => line.text).join(" ") : ""}]`;
  // Scrolling tables often keep their header in a table of its own, just before.
  let headers = !hasHeader && page.loneHeader?.widths.includes(width) ? page.loneHeader.lines : [];
  let open = false;
  const notes = (kind) => parts.filter((part) => part.note === kind).map(({ block }) => new Line(block[kind], zoneOfBox(block)));
  const nodes = notes("head");
  const spans = [];
  const start = (zone) => {
    nodes.push(new Line(opening, caption[0]?.zone || zone), ...headers);
    open = true;
  };
  for (const part of parts) {
    if (part.note || part.block?.tag === "caption") continue;
    const line = part.cells && rowLine(part, spans, hasHeader, places);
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
  // A header may end in an empty cell over the body's scroll bar.
  const widths = [width, rows[0].cells.findLastIndex((cell) => cell.children.length) + 1];
  page.loneHeader = hasHeader && rows.every((row) => row.isHeader) ? { widths, lines: headers } : null;
  return table.missing && table.kind ? nodes : nodes.concat(notes("missing"));
}

function collectRows(block, parts, inHead, intoTables) {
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
    } else if (child instanceof Block && (intoTables || child.kind !== "table") && holdsRows(child, intoTables)) {
      if (child.head) parts.push({ block: child, note: "head" });
      collectRows(child, parts, child.tag === "thead", intoTables);
      if (child.missing) parts.push({ block: child, note: "missing" });
    } else {
      parts.push({ block: child });
    }
  }
}

const holdsRows = (block, intoTables) =>
  block.children.some(
    (child) =>
      child.kind === "row" ||
      (child instanceof Block && (!child.kind || (intoTables && child.kind === "table")) && holdsRows(child, intoTables)),
  );
const holdsCells = (block) => block.children.some((child) => child.kind === "cell" || child.kind === "header");

function collectCells(block, cells) {
  for (const child of block.children) {
    if (child instanceof Run) cells.push(Object.assign(new Block(null, "", 0), { children: [child] }));
    else if (!child.kind && holdsCells(child)) collectCells(child, cells);
    else cells.push(child);
  }
}

// A row's line; false if it is empty; null if its cells are too large for one line.
function rowLine({ cells, isHeader, numbered }, spans, hasHeader, places) {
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
  const fillTo = (place) => {
    for (fillSpans(); texts.length < place; fillSpans()) texts.push(isHeader ? "" : gap("cell not drawn"));
  };
  for (const cell of cells) {
    fillTo(numbered ? places.get(cell.column) : 0);
    const { text, zone: own } = flatLine(arrange(cell));
    zone = nearer(zone, own);
    const element = cell.element;
    const spanning = element?.hasAttributes();
    const columns = columnSpanOf(cell);
    const rows = spanning ? (element.rowSpan ?? (Number(element.ariaRowSpan) || 1)) || Infinity : 1;
    for (let column = 0; column < columns; column++) {
      texts.push(column ? "[merged]" : text);
      if (rows > 1) spans[texts.length - 1] = { rows: rows - 1, text: texts.at(-1) };
    }
  }
  if (numbered && cells.length > 1) fillTo(places.size);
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
