// The text on a canvas. A data grid draws column by column, so its rows are known only by position.
// A wrong table would tie a value to the wrong name, so whatever is in doubt stays plain text.

const LEAST_GRID_ROWS = 3;
// The labels of a chart may line up too, but leave most cells empty.
const LEAST_GRID_FILL = 0.7;

function canvasMark(canvas, texts = canvasTexts(canvas), hasGrid = false) {
  const name = ariaName(canvas) || oneLine(canvas.title) || oneLine(canvas.textContent);
  const text = escapeText(oneLine(texts.map(([drawn]) => drawn).join(" ")));
  if (!text && !name && !hasGrid) return hasArea(rectOf(canvas)) ? gap("canvas") : null;
  return `[canvas${name ? " " + quote(name) : ""}${text ? ": " + text : ""}]`;
}

// Returns false if the canvas draws no table, or must stay on its line.
function putCanvasTables(canvas, context, out) {
  if (hiddenBy(context.sight) || context.inControl || canvas.closest("td, th")) return false;
  const texts = canvasTexts(canvas);
  const cells = texts.map((source) => {
    const [text, left, top, width, height] = source;
    return { text, left, right: left + width, top, height, middle: top + height / 2, sources: [source] };
  });
  const grids = stretchesOf(linesOf(cells)).map(gridOf).flatMap(sideBySide).filter(isTable);
  if (!grids.length) return false;
  const used = new Set(grids.flat(2).flatMap((cell) => cell?.sources ?? []));
  const block = Object.assign(new Block(canvas, "canvas", out.base), { kind: "item", code: true, heavy: true, sight: context.sight });
  putMark(
    canvasMark(
      canvas,
      texts.filter((text) => !used.has(text)),
      true,
    ),
    canvas,
    context,
    block,
  );
  const box = rectOf(canvas);
  const down = box.height / canvas.height;
  const addLine = (text, marker, row) => {
    const { top, height } = row.find(Boolean);
    const { zone } = locate(plainRect(new DOMRect(box.left, box.top + top * down, box.width, height * down)), context.sight);
    block.children.push(
      Object.assign(new Run(context.sight), { parts: [text], place: () => Object.assign(new Line(text, zone), { marker }) }),
    );
  };
  for (const rows of grids) {
    addLine("[table]", "", rows[0]);
    for (const row of rows) addLine(row.map((cell) => (cell ? escapeText(oneLine(cell.text)) : "")).join(" | "), "| ", row);
  }
  out.add(block);
  return true;
}

function linesOf(cells) {
  const lines = [];
  for (const cell of cells.toSorted((a, b) => a.middle - b.middle)) {
    const first = lines.at(-1)?.[0];
    if (first && cell.middle - first.middle <= Math.max(cell.height, first.height) * 0.6) lines.at(-1).push(cell);
    else lines.push([cell]);
  }
  return lines;
}

// Runs of lines with no title, wide gap or new header between them.
function stretchesOf(lines) {
  const rows = lines.filter((line) => line.length > 1);
  const steps = rows
    .slice(1)
    .map((row, index) => row[0].middle - rows[index][0].middle)
    .sort((a, b) => a - b);
  const pitch = steps[steps.length >> 1] ?? 0;
  const hasFigures = (line) => line.some(({ text }) => /\d/.test(text));
  const stretches = [[]];
  for (const line of lines) {
    const above = stretches.at(-1).at(-1);
    const step = above ? line[0].middle - above[0].middle : 0;
    const wrapped =
      above && line.length === 1 && step < 0.8 * pitch && above.find((cell) => cell.left < line[0].right && line[0].left < cell.right);
    if (wrapped) Object.assign(wrapped, { text: `${wrapped.text} ${line[0].text}`, sources: [...wrapped.sources, ...line[0].sources] });
    else if (line.length === 1) stretches.push([]);
    else if (above && (step > 1.8 * pitch || (hasFigures(above) && !hasFigures(line)))) stretches.push([line]);
    else stretches.at(-1).push(line);
  }
  return stretches.filter((stretch) => stretch.length >= LEAST_GRID_ROWS);
}

// Rows of cells, with null for an empty one. No rows, if the texts do not stand in columns.
function gridOf(rows) {
  const bands = [];
  for (const cell of rows.flatMap((row, index) => row.map((own) => ({ ...own, row: index }))).sort((a, b) => a.left - b.left)) {
    if (!(cell.left < bands.at(-1)?.right)) bands.push({ right: cell.right, cells: rows.map(() => null) });
    const band = bands.at(-1);
    if (band.cells[cell.row]) return [];
    band.cells[cell.row] = cell;
    band.right = Math.max(band.right, cell.right);
  }
  const columns = [];
  for (const { cells } of bands) {
    const last = columns.at(-1);
    // A header set to the left may not reach over its figures, which are set to the right.
    if (last?.[0] && !cells[0] && !last.slice(1).some(Boolean)) columns[columns.length - 1] = [last[0], ...cells.slice(1)];
    else columns.push(cells);
  }
  return rows.map((_, index) => columns.map((column) => column[index]));
}

// A header that comes again begins another table.
function sideBySide(rows) {
  const names = rows[0]?.map((cell) => cell?.text) ?? [];
  const again = names.findIndex((name, index) => name && names.indexOf(name) < index);
  if (again < 0) return [rows];
  const part = (...range) => rows.map((row) => row.slice(...range)).filter((row) => row.some(Boolean));
  return [part(0, again), ...sideBySide(part(again))];
}

// The ticks of an axis may be level with a legend, but have no header of words.
function isTable(rows) {
  const header = rows[0]?.filter(Boolean) ?? [];
  const filled = rows.flat().filter(Boolean).length >= LEAST_GRID_FILL * rows.flat().length;
  return (
    rows.length >= LEAST_GRID_ROWS && filled && header.length > 1 && header.every(({ text }) => /^\P{N}*\p{L}|^(19|20)\d\d$/u.test(text))
  );
}
