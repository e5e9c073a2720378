// The text on a canvas. A data grid draws column by column, so its rows are known only by position.

const LEAST_GRID_ROWS = 3;
// The labels of a chart may line up too, but leave most cells empty.
const LEAST_GRID_FILL = 0.7;

function canvasMark(canvas, texts = canvasTexts(canvas), hasGrid = false) {
  const name = ariaName(canvas) || oneLine(canvas.title) || oneLine(canvas.textContent);
  const text = escapeText(oneLine(texts.map(([drawn]) => drawn).join(" ")));
  if (!text && !name && !hasGrid) return hasArea(rectOf(canvas)) ? gap("canvas") : null;
  return `[canvas${name ? " " + quote(name) : ""}${text ? ": " + text : ""}]`;
}

// Returns false if the canvas draws no table.
function putCanvasTable(canvas, context, out) {
  const texts = hiddenBy(context.sight) || context.inControl ? [] : canvasTexts(canvas);
  const rows = gridOf(texts);
  if (!rows) return false;
  const cells = new Set(rows.flat());
  const block = Object.assign(new Block(canvas, "canvas", out.base), { kind: "item", code: true, heavy: true, sight: context.sight });
  putMark(canvasMark(canvas, texts.filter((text) => !cells.has(text)), true), canvas, context, block);
  const box = rectOf(canvas);
  const down = box.height / canvas.height;
  const addLine = (text, marker, row) => {
    const [, , y, , height] = row.find(Boolean);
    const { zone } = locate(plainRect(new DOMRect(box.left, box.top + y * down, box.width, height * down)), context.sight);
    block.children.push(Object.assign(new Run(context.sight), { parts: [text], place: () => Object.assign(new Line(text, zone), { marker }) }));
  };
  addLine("[table]", "", rows[0]);
  for (const row of rows) addLine(row.map((cell) => (cell ? escapeText(oneLine(cell[0])) : "")).join(" | "), "| ", row);
  out.add(block);
  return true;
}

// Rows of cells, with null for an empty one, or null if the texts do not stand in columns.
function gridOf(texts) {
  const middle = ([, , y, , height]) => y + height / 2;
  const lines = [];
  for (const text of texts.toSorted((a, b) => middle(a) - middle(b))) {
    const first = lines.at(-1)?.[0];
    if (first && middle(text) - middle(first) <= Math.max(text[4], first[4]) * 0.6) lines.at(-1).push(text);
    else lines.push([text]);
  }
  // A title or a footnote stands alone on its line.
  const rows = lines.filter((line) => line.length > 1);
  const columns = [];
  for (const [, x, , width] of rows.flat().sort((a, b) => a[1] - b[1])) {
    const last = columns.at(-1);
    if (last && x < last.right) last.right = Math.max(last.right, x + width);
    else columns.push({ right: x + width });
  }
  if (rows.length < LEAST_GRID_ROWS || rows.flat().length < LEAST_GRID_FILL * rows.length * columns.length) return null;
  const grid = rows.map(() => columns.map(() => null));
  for (const [index, row] of rows.entries()) {
    for (const text of row) {
      const column = columns.findIndex(({ right }) => text[1] + text[3] <= right);
      if (grid[index][column]) return null;
      grid[index][column] = text;
    }
  }
  return grid;
}
