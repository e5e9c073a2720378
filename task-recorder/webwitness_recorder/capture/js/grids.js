// Data grids draw one row in several pieces, keep rows and cells in any order, and leave out what is scrolled away.

const rowIndexOf = ({ row, cells }) => Number(row.element.ariaRowIndex ?? cells[0]?.element?.ariaRowIndex) || 0;
const columnSpanOf = ({ element }) =>
  element?.hasAttributes() ? Math.min(1000, element.colSpan ?? (Number(element.ariaColSpan) || 1)) : 1;
const areLevel = (a, b) => hasArea(a) && Math.abs(a.top - b.top) <= ALIGNED && Math.abs(a.bottom - b.bottom) <= ALIGNED;

// Makes whole rows of `parts`, in the order in which they are drawn.
function assembleRows(parts, table) {
  const rows = parts.filter((part) => part.cells);
  const { row } = rows.at(-1);
  // The browser lays out a plain table in the order of the document.
  if (table.tag === "table" && row.tag === "tr" && !row.placed && !row.sideways && !rowIndexOf(rows.at(-1))) return parts;
  const indexed = rows.every(rowIndexOf);
  const places = new Map();
  for (const part of rows) {
    part.rect = boxOf(part.row.element);
    part.place = indexed ? rowIndexOf(part) : Math.round(part.rect.top);
    numberCells(part);
    const whole = (indexed ? [0] : [0, -1, 1]).map((off) => places.get(part.place + off)).find((other) => other && continues(other, part));
    if (whole) whole.pieces.push(part);
    else places.set(part.place, Object.assign(part, { pieces: [part] }));
  }
  const whole = rows.filter((part) => part.pieces);
  for (const part of whole) joinPieces(part);
  // A header or a total stays put while the rows scroll under it, so only neighbours in one box are compared.
  const queues = Map.groupBy(whole, (part) => (part.queue = part.isHeader ? "header" : indexed || parentOf(part.row.element)));
  for (const queue of queues.values()) queue.sort((a, b) => a.place - b.place).reverse();
  return parts.flatMap((part) => (!part.cells ? part : part.pieces ? queues.get(part.queue).pop() : []));
}

// A cell without an index follows the one before it.
function numberCells({ row, cells }) {
  let next = Number(row.element.ariaColIndex) || 0;
  for (const cell of cells) {
    cell.column = Number(cell.element?.ariaColIndex) || next;
    next = cell.column && cell.column + columnSpanOf(cell);
  }
}

// Whether `part` holds other columns of the row that `first` begins.
function continues(first, part) {
  if (first.pieces.some(({ row }) => parentOf(row.element) === parentOf(part.row.element))) return false;
  const taken = new Set(first.pieces.flatMap(({ cells }) => cells.map((cell) => cell.column)));
  if (!part.cells.length || !first.cells.length) return true;
  if (rowIndexOf(part) && !taken.has(0) && part.cells.every((cell) => cell.column))
    return !part.cells.some((cell) => taken.has(cell.column));
  const heads = ({ cells }) => cells.every((cell) => cell.kind === "header");
  return (
    areLevel(first.rect, part.rect) &&
    first.rect.left !== part.rect.left &&
    (heads(first) === heads(part) || first.isHeader === part.isHeader)
  );
}

function joinPieces(part) {
  const forward = getComputedStyle(part.row.element).direction === "rtl" ? -1 : 1;
  const startOf = (element) => (forward > 0 ? rectOf(element).left : -rectOf(element).right);
  // A piece that is scrolled sideways begins where its box cuts it off.
  const edge = ({ row }) => Math.max(startOf(row.element), row.sight.clips.owner ? startOf(row.sight.clips.owner) : -Infinity);
  const pieces = part.pieces.filter(({ cells }) => cells.length).sort((a, b) => edge(a) - edge(b));
  // The row's own mark is said once.
  for (const { row } of pieces.slice(1)) {
    const parts = row.edgeRun()?.parts;
    if (parts?.[0]?.element === row.element && parts[1] === " ") parts.splice(0, 2);
  }
  const numbered = pieces.every(({ cells }) => cells.every((cell) => cell.column));
  const placed = ({ cells }) =>
    cells.every((cell) => cell.placed) ? cells.toSorted((a, b) => startOf(a.element) - startOf(b.element)) : cells;
  const cells = pieces.flatMap(placed);
  if (numbered) cells.sort((a, b) => a.column - b.column);
  const titles = pieces.length > 1 && cells.every((cell) => cell.kind === "header" || !cell.children.length);
  Object.assign(part, {
    cells,
    numbered,
    isHeader: pieces.length > 1 ? titles || pieces.every((piece) => piece.isHeader) : (pieces[0] ?? part).isHeader,
  });
}

// The place in a line of each column index that some row holds.
function columnPlaces(rows) {
  const held = new Set();
  for (const { cells, numbered } of rows) {
    for (const cell of numbered ? cells : []) for (let offset = columnSpanOf(cell); offset--;) held.add(cell.column + offset);
  }
  return new Map([...held].sort((a, b) => a - b).map((column, place) => [column, place]));
}

// What the grid says that it has, against what it holds. A count of -1 is unknown.
function missingFrom({ element }, rows, width) {
  const held = element?.ariaRowCount ? Math.max(rows.length, undrawnToo(element)) : 0;
  return [
    [Number(element?.ariaRowCount), held, "rows"],
    [Number(element?.ariaColCount), width, "columns"],
  ].flatMap(([declared, count, what]) =>
    declared > count || declared === -1
      ? gap(`holds ${count} of ${declared < 0 ? "its" : declared} ${what}; scrolling may show the others`)
      : [],
  );
}

// Rows that a filter hides are in the count, and no scrolling shows them.
function undrawnToo(element) {
  const rows = [...element.querySelectorAll("tr, [role=row]")];
  return new Set(rows.map((row) => row.ariaRowIndex ?? row)).size;
}

// Pinned columns in a table of their own, which touches one that scrolls sideways and has its rows at the same heights.
function pinnedTables(block) {
  const sides = block.children;
  if (!block.heavy || sides.length < 2 || sides.length > 3 || !sides.every((side) => side.heavy && side.element)) return null;
  const boxes = sides.map((side) => rectOf(side.element)).sort((a, b) => a.left - b.left);
  if (!boxes.every((box, index) => !index || Math.abs(box.left - boxes[index - 1].right) <= ALIGNED)) return null;
  const rows = sides.map((side) => {
    const parts = [];
    collectRows({ children: [side] }, parts, false, true);
    return parts.every((part) => part.cells || part.note) ? parts.filter((part) => part.cells).map((part) => part.row) : [];
  });
  if (!rows[0].length || rows.some((own) => own.length !== rows[0].length)) return null;
  const slides = ([{ sight }]) =>
    sight.clips.owner &&
    sight.clips.owner !== block.element &&
    holds(block.element, sight.clips.owner) &&
    sight.clips.owner.scrollWidth > sight.clips.owner.clientWidth;
  if (!rows.some(slides) || !rows.every((own) => own.every((row, index) => areLevel(rectOf(row.element), rectOf(rows[0][index].element)))))
    return null;
  return Object.assign(new Block(block.element, "", 0), { children: sides, sight: block.sight });
}
