// The words that a reader takes for a field's label, where the page ties none to it.

const CAPTIONED = /^(textbox|searchbox|spinbutton|combobox|listbox|slider|checkbox|radio|switch|meter|progressbar)$/;
const ANY_FIELD = `${TEXT_FIELDS}, [role=slider], [role=spinbutton], [role=checkbox], [role=radio], [role=switch], [contenteditable]`;
const MAX_CAPTION = 60;
const MAX_CAPTION_GAP = 32;
// Beside a switch, these are its state.
const STATE_WORD = /^(on|off|yes|no|enabled|disabled)$/i;

function captionFields() {
  for (const control of page.controls.values()) {
    if (!CAPTIONED.test(control.role)) continue;
    const { element, role } = control;
    const boxes = codeRow(element);
    // An editor's own name is often its maker's, such as "Editor content".
    const edits = element.isContentEditable || (element.localName !== "input" && page.composites.byField.get(element)?.standsIn);
    if (boxes ? boxes[0] !== element : (control.labelled() && !edits) || (TICKS.test(role) && control.words())) continue;
    const start = page.composites.byField.get(element)?.box ?? element;
    // A range's two thumbs share one caption.
    const mates = boxes ?? (role === "slider" ? wrappersOf(element, 2).flatMap((box) => findAll(box, "[role=slider], [type=range]")) : []);
    const after = TICKS.test(role) ? captionOf(start, [element], true) : "";
    const before = !after || (role !== "radio" && STATE_WORD.test(after)) ? captionOf(start, [element, ...mates]) : "";
    const caption = before || after;
    if (!caption) continue;
    control.aliases.unshift(caption);
    if (boxes && control.values.length && !boxes.some(isSecret)) control.values = [boxes.map((box) => box.value).join("")];
  }
}

// The boxes that take one code between them, a character each.
function codeRow(field) {
  const isBox = (input) => input.localName === "input" && !NOT_TYPED.test(input.type) && input.offsetWidth < 1.5 * input.offsetHeight;
  if (!isBox(field)) return null;
  const rows = wrappersOf(field, 3).map((row) => findAll(row, "input").filter(isInSight));
  const boxes = rows.find((inputs) => inputs.length > 3);
  return boxes?.every((box) => isBox(box) && box.value.length <= 1 && rectOf(box).top === rectOf(field).top) ? boxes : null;
}

// The short text right before `start`, above it or in its row; or with `after`, right after it in its row.
function captionOf(start, mates, after = false) {
  const isOther = (field) =>
    !mates.some((mate) => holds(field, mate)) && !holds(start, field) && field.ariaHidden !== "true" && field.checkVisibility();
  const fieldsIn = (node) =>
    node instanceof Element &&
    [...(Element.prototype.matches.call(node, ANY_FIELD) ? [node] : []), ...findAll(node, ANY_FIELD)].some(isOther);
  for (const box of [start, ...wrappersOf(start, 8)]) {
    // A cell goes by its row and its column.
    if (TABULAR.test(attributeOf(box, "role") ?? localNameOf(box)) || (box !== start && fieldsIn(box))) break;
    const step = (node, forward) => (forward ? nextSiblingOf(node) : node.previousSibling);
    let edge = boxOf(box);
    for (let node = step(box, after), skipped = 0; node; node = step(node, after)) {
      if (node instanceof Element && [node, node.firstElementChild].some((part) => part?.role === "toolbar") && !after) {
        edge = { ...edge, top: Math.min(edge.top, rectOf(node).top) };
        continue;
      }
      if (fieldsIn(node)) return "";
      const found = wordsDrawnBy(node);
      if (!found) continue;
      const { rect, lines } = found;
      const level = rect.top < edge.bottom && rect.bottom > edge.top;
      const above = !after && edge.top - rect.bottom < MAX_CAPTION_GAP && rect.left < edge.right && rect.right > edge.left;
      if (!level && !above) return "";
      const isCaption = lines.length <= 2 && lines[0].length <= MAX_CAPTION && /\p{L}/u.test(lines[0]) && !/[.!。]$/.test(lines[0]);
      if (isCaption) return isAnothers(node, box, after, fieldsIn) ? "" : lines[0].replace(/\s*[:：*]+$/, "");
      // A hint or the field's own number may stand between.
      if (skipped++ || after || lines.length > 1 || rect.height > 2 * MAX_CAPTION_GAP) return "";
      if (!level) edge = { ...edge, top: rect.top };
    }
  }
  return "";
}

function wordsDrawnBy(node) {
  const isText = nodeTypeOf(node) === TEXT_NODE;
  if ((!isText && !(node instanceof HTMLElement && isDrawn(node))) || page.composites.absorbed.has(node) || !node.textContent.trim())
    return null;
  const rect = isText ? wholeTextRect(node) : boxOf(node);
  if (rect.width <= 2 || rect.height <= 2) return null;
  // Reading a large block would be slow, and it is no caption.
  const text = isText ? oneLine(node.data) : node.textContent.length > 10 * MAX_CAPTION ? "." : node.innerText;
  const lines = text.split("\n").map(oneLine).filter(Boolean);
  return lines.length ? { rect, lines } : null;
}

// Whether the words are a title, a control of their own, or the label of the field on their other side.
function isAnothers(node, box, after, fieldsIn) {
  if (node instanceof Element) {
    const parts = [node, ...findAll(node, "*")];
    const control = parts.find((part) => page.controls.has(part) && part.textContent.trim() === node.textContent.trim());
    if (
      control ||
      parts.some((part) => /^h[12]$/.test(localNameOf(part)) || (part.control && !holds(box, part.control) && isInSight(part.control)))
    )
      return true;
  }
  // In a run of fields and words, each word belongs to the side that the run's end shows.
  const run = [...parentNodeOf(box).childNodes].filter((other) => other === box || fieldsIn(other) || wordsDrawnBy(other));
  const beyond = run[run.indexOf(node) + (after ? 1 : -1)];
  const isField = (other) => other === box || fieldsIn(other);
  return Boolean(beyond) && fieldsIn(beyond) && isField(after ? run.at(-1) : run[0]) && !isField(after ? run[0] : run.at(-1));
}
