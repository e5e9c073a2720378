// Plain boxes that line up in columns: labels above, below or beside their values, and tables without the markup.

const MAX_COLUMN_CELL_LINES = 3;
const ALIGNED = 2;

const isFigure = (text) => /^(\p{L}{0,3}\p{Sc})?\P{L}*\d/u.test(text);
const wordsIn = (entry) => wordsOf(flatLine(entry.nodes).text).trim();

// How an entry's first words are drawn. The weight comes last.
function lookOf(entry) {
  const { child } = entry;
  const span = (child instanceof Run ? child : child.edgeRun())?.spans[0];
  if (!span) return "";
  const style = getComputedStyle(holderOf(span));
  return (entry.look ??= [child.tag === "dt", style.fontSize, style.color, style.textTransform, style.fontStyle, style.fontWeight].join());
}

const weightless = (entry) => lookOf(entry).replace(/\d+$/, "");

function namesSomething(entry) {
  const words = wordsIn(entry);
  return (
    entry.lines === 1 &&
    entry.nodes[0].pieces === 1 &&
    words.length <= MAX_LABEL &&
    /\p{L}/u.test(words) &&
    !isFigure(words) &&
    !/\S: \S| = "/.test(entry.nodes[0].text)
  );
}

// Rewrites the entries that line up. Leaves in `block.rows` what its parent may still line up with other rows.
function alignColumns(entries, block) {
  const drawn = block.sideways || entries.every((entry) => entry.child.placed) ? drawnRows(entries) : null;
  const bands =
    drawn?.map((row) => ({ entries: row, rows: [row] })) ?? entries.map((entry) => ({ entries: [entry], rows: entry.child.rows }));
  // A virtual list puts each row in its place, whatever its place in the document.
  if (!drawn && entries.every((entry) => entry.child.placed && entry.rect))
    bands.sort((a, b) => a.entries[0].rect.top - b.entries[0].rect.top);
  const aligned = [];
  let changed = false;
  for (let start = 0, end; start < bands.length; start = end) {
    const rows = [];
    const columns = columnsOf(bands[start].rows, bands[start + 1]?.rows);
    for (end = start; columns && end < bands.length; end++) {
      const fitted = bands[end].rows?.map((row) => fit(row, columns));
      if (!fitted?.every(Boolean)) break;
      for (const row of fitted) rows.push(row);
    }
    const lines = end - start > 1 ? readColumns(rows, Boolean(drawn), block.grid) : null;
    end = Math.max(end, start + 1);
    changed ||= Boolean(lines);
    const around = lines && !drawn ? bands.slice(start, end).flatMap((band) => band.entries[0].child.around ?? []) : [];
    for (const box of around) {
      if (box.head) lines.unshift(new Line(box.head, zoneOfBox(box)));
      if (box.missing) lines.push(new Line(box.missing, zoneOfBox(box)));
    }
    if (lines)
      aligned.push({
        child: Object.assign(new Block(null, "", 0), { kind: "table", heavy: true }),
        nodes: lines,
        lines: lines.length,
        firm: false,
      });
    else for (const band of bands.slice(start, end)) for (const entry of band.entries) aligned.push(entry);
  }
  if (changed) return aligned;
  if (!block.heading && !block.head?.startsWith("[dialog") && bands.every((band) => band.rows?.[0]?.length > 1)) {
    block.rows = bands.flatMap((band) => band.rows);
    // The scrolling boxes around those rows, whose marks go with them.
    block.around = [...(block.head || block.missing ? [block] : []), ...entries.flatMap(({ child }) => child.around ?? [])];
  }
  return entries;
}

// The entries row by row as they are drawn, or null if they are not small boxes side by side.
function drawnRows(entries) {
  if (entries.length < 2 || entries.some(({ child }) => child.heavy)) return null;
  for (const entry of entries)
    entry.rect = entry.child instanceof Run ? entry.child.rects()[0] : entry.child.element && rectOf(entry.child.element);
  if (!entries.every(({ rect }) => rect && hasArea(rect))) return null;
  const rows = [];
  let bottom = -Infinity;
  for (const entry of entries.toSorted((a, b) => a.rect.top - b.rect.top)) {
    if (entry.rect.top >= bottom - ALIGNED) {
      rows.push([]);
      bottom = Infinity;
    }
    bottom = Math.min(bottom, entry.rect.bottom);
    rows.at(-1).push(entry);
  }
  if (rows.length === entries.length) return null;
  const forward =
    getComputedStyle(entries.find(({ child }) => child.element)?.child.element ?? document.documentElement).direction === "rtl" ? -1 : 1;
  return rows.map((row) => row.sort((a, b) => forward * (a.rect.left - b.rect.left)));
}

// A header may leave its corner empty, so the wider of the first two rows gives the columns.
function columnsOf(rows, next) {
  const [first, second] = [rows?.[0], rows?.[1] ?? next?.[0]];
  return first?.length > 1 && second ? (second.length > first.length ? second : first).map((cell) => cell.rect) : null;
}

// The row with a hole for each empty cell, or null if it does not keep to the columns.
function fit(row, columns) {
  if (row.length < 2) return null;
  const cells = columns.map(() => null);
  const near = (a, b) => Math.abs(a - b) <= ALIGNED;
  let column = 0;
  for (const cell of row) {
    const { left, right } = cell.rect;
    // Any two rows that are pushed to both ends share their right edge.
    const holds = (box) =>
      near(box.left, left) || near((box.left + box.right) / 2, (left + right) / 2) || (columns.length > 2 && near(box.right, right));
    while (column < columns.length && !holds(columns[column])) column++;
    if (column === columns.length || cell.lines > MAX_COLUMN_CELL_LINES) return null;
    cells[column++] = cell;
  }
  return cells;
}

const filled = (row) => row.filter(Boolean);
const areLabels = (cells) => cells.every((cell) => namesSomething(cell) && lookOf(cell) === lookOf(cells[0]));
const areFigures = (cells) => cells.length > 0 && cells.every((cell) => cell.lines === 1 && isFigure(wordsIn(cell)));
const standsOut = (labels, row, look = lookOf) =>
  2 * filled(row).filter((cell) => look(cell) !== look(filled(labels)[0])).length > filled(row).length;

// `flat` cells are children of one box. Otherwise each row has a box of its own, which ties its cells.
function readColumns(rows, flat, isGrid) {
  const [head, ...body] = rows;
  const narrow = head.length === 2;
  if (areLabels(filled(head)) && body.every((row) => standsOut(head, row)) && (body.length > 1 || !(flat || narrow))) {
    // A first row that is only bolder may be an unread message, unless it has words over a column of figures.
    const overFigures = head.some((cell, index) => cell && areFigures(filled(body.map((row) => row[index]))));
    return tableOf(rows, overFigures || body.every((row) => standsOut(head, row, weightless)));
  }
  const stacked = pairsDown(rows, flat || !narrow) ?? (flat ? pairsAcross(rows) : null);
  if (stacked)
    return stacked.map((pair) =>
      joinLines(
        filled(pair).map((cell) => flatLine(cell.nodes)),
        " | ",
      ),
    );
  // Nothing says whether these read across or down, and a table without a header keeps both.
  const undecided =
    rows.length === 2 && filled(head).every(namesSomething) && (flat ? isGrid && areLabels(filled(head)) : standsOut(head, body[0]));
  return undecided && !rows.flat().some((cell) => cell && (cell.lines > 1 || /^\[\w*\d|[:：]$/.test(cell.nodes[0].text)))
    ? tableOf(rows, false)
    : null;
}

// Rows of labels that take turns with rows of values. Labels stand below only figures.
function pairsDown(rows, byLook) {
  if (rows.length % 2) return null;
  const pairs = [];
  const below = areFigures(filled(rows[0]));
  for (let index = 0; index < rows.length; index += 2) {
    const [labels, values] = below ? [rows[index + 1], rows[index]] : [rows[index], rows[index + 1]];
    if (!areLabels(filled(labels)) || values.some((value, column) => value && !labels[column])) return null;
    // A word beside a figure may be a total in bold.
    const look = values.length === 2 && areFigures(filled(values.slice(1))) ? weightless : lookOf;
    if (!areFigures(filled(values)) && (below || !byLook || !standsOut(labels, values, look))) return null;
    labels.forEach((label, column) => label && pairs.push([label, values[column]]));
  }
  return pairs;
}

// Several labels in each row, each followed by its value.
function pairsAcross(rows) {
  if (rows[0].length < 4 || rows[0].length % 2) return null;
  const pairs = rows.flatMap((row) =>
    row.flatMap((cell, column) => (column % 2 || !(cell || row[column + 1]) ? [] : [[cell, row[column + 1]]])),
  );
  const labels = pairs.map(([label]) => label);
  if (!labels.every(Boolean) || !areLabels(labels)) return null;
  return pairs.every(([label, value]) => !value || lookOf(value) !== lookOf(label) || /[:：]$/.test(wordsIn(label))) ? pairs : null;
}

function tableOf(rows, hasHeader) {
  const lines = rows.map((row, index) => {
    const line = joinLines(
      row.map((cell) => flatLine(cell?.nodes ?? [])),
      " | ",
    );
    return Object.assign(line, { marker: hasHeader && !index ? "|= " : "| " });
  });
  return [Object.assign(new Line("[table]", lines[0].zone), { flat: "" }), ...lines];
}

// Lines and groups as the one line of a cell.
function flatLine(nodes) {
  const line = new Line("", "");
  for (const { flat, text, zone } of leafLines(nodes)) {
    const words = flat ?? text;
    if (words) line.text = line.text ? `${line.text} ${words}` : words;
    line.zone = nearer(line.zone, zone);
  }
  return line;
}
