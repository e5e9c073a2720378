// Code and rich-text editors. What they hold is a field's value, and never text of the page.

const INVISIBLE = /[\u200b\ufeff]/g;

const isEditor = (element, kind) =>
  (kind === "textbox" || kind === "searchbox") && (element.isContentEditable || !element.querySelector("input, textarea"));

// The text as lines, and its pieces with their formats.
function editorContent(editor) {
  const lines = [""];
  const pieces = [];
  let [open, partial] = [false, false];
  const breakLine = () => (lines.push(""), (open = false));
  const read = (element, depth) => {
    const style = getComputedStyle(element);
    // A placeholder lets clicks through to the editor.
    const overlay = element.contentEditable === "false" && (style.pointerEvents === "none" || element.ariaHidden === "true");
    if (element !== editor && (overlay || style.display === "none" || style.visibility !== "visible" || UNDRAWN.has(element.localName)))
      return;
    const apart = !/^(inline|contents|ruby|table-cell)/.test(style.display);
    if (element.localName === "br" || (apart && open)) breakLine();
    // Room is kept for the lines that are not drawn.
    if (apart && element.contentEditable === "false" && !element.firstChild && rectOf(element).height > LEAST_DECORATION) partial = true;
    if (style.display === "table-cell" && open) lines[lines.length - 1] += " ";
    for (const node of element.childNodes) {
      if (node instanceof Element && depth < MAX_DEPTH) read(node, depth + 1);
      else if (node instanceof Element || node instanceof Text) {
        const collapses = style.whiteSpaceCollapse === "collapse";
        let text = node.textContent.replace(INVISIBLE, "");
        if (collapses) text = text.replace(/[ \t\r\n]+/g, " ").replace(open ? /^$/ : /^ /, "");
        if (!text) continue;
        pieces.push({ text, element, line: lines.length, formats: formatsOf(element, style, editor) });
        lines[lines.length - 1] += text;
        open = true;
      }
    }
    if (apart && open) breakLine();
  };
  read(editor, 0);
  const text = lines
    .map((line) => line.trimEnd())
    .join("\n")
    .trim();
  return { text, partial, pieces };
}

// Each format's whole reach in its line, so that a bold phrase with one word in italics is still one bold phrase.
function formattedStretches(pieces) {
  const stretches = new Map();
  pieces.forEach((piece, start) => {
    for (const format of piece.formats) {
      const continues = (other) => other?.line === piece.line && other.formats.includes(format);
      if (continues(pieces[start - 1])) continue;
      let [end, text] = [start, ""];
      while (continues(pieces[end])) text += pieces[end++].text;
      const key = `${start}-${end}`;
      if (text.trim()) stretches.set(key, { text, formats: `${stretches.get(key)?.formats ?? ""} ${format}` });
    }
  });
  return [...stretches.values()];
}

// As flags. Code is coloured by its editor, not by its writer.
function formatsOf(element, style, editor) {
  const base = getComputedStyle(editor);
  if (element === editor || base.fontFamily.includes("monospace")) return [];
  const within = (selector) => [element.closest(selector)].find((found) => found && found !== editor && holds(editor, found));
  const [heading, item] = [within("h1, h2, h3, h4, h5, h6"), within("li")];
  const lines = [element, ...wrappersOf(element).filter((part) => holds(editor, part))]
    .map((part) => getComputedStyle(part).textDecorationLine)
    .join();
  const bulleted = item && (item.dataset.list === "bullet" || item.parentElement.localName !== "ol");
  const formats = {
    heading,
    bulleted,
    numbered: item && !bulleted,
    quoted: within("blockquote"),
    code: within("code, pre"),
    centred: /center/.test(style.textAlign) && style.textAlign !== base.textAlign,
    "right-aligned": /right/.test(style.textAlign) && style.textAlign !== base.textAlign,
    bold: !heading && isBold(style) && !isBold(base),
    italic: style.fontStyle !== "normal" && base.fontStyle === "normal",
    underlined: lines.includes("underline") && !within("a"),
    struck: lines.includes("line-through"),
    [colourName(rgbaOf(style.color))]: style.color !== base.color && !within("a") && isChromatic(colourName(rgbaOf(style.color))),
  };
  const flags = Object.keys(formats).filter((name) => formats[name]);
  return heading ? [...flags, `level="${heading.localName[1]}"`] : flags;
}

const hasRichEditor = () =>
  [...document.querySelectorAll("[contenteditable]")].some(
    (editor) => editor.isContentEditable && isDrawn(editor) && !getComputedStyle(editor).fontFamily.includes("monospace"),
  );

// Beside an editor, the page's own formats matter too. They are no flags, so a check of the editor cannot take them for its own.
function withFormats(text, holder) {
  const isProse = (element) => /^(p|h[1-6]|b|strong|i|em|u)$/.test(localNameOf(element));
  const base =
    isProse(holder) &&
    wrappersOf(holder)
      .concat(document.body)
      .find((wrapper) => wrapper && !isProse(wrapper));
  const formats = base
    ? formatsOf(holder, getComputedStyle(holder), base).filter((name) => /bold|italic|underlined|centred|right/.test(name))
    : [];
  return formats.length ? `[style${detail("format", formats.join(" "))}: ${text}]` : text;
}

function readEditor(control, here, context) {
  const { element } = here;
  const { text, pieces, partial } = editorContent(element);
  control.values = text ? [text] : [];
  const hint = element.ariaPlaceholder ?? element.dataset.placeholder ?? element.querySelector("[data-placeholder]")?.dataset.placeholder;
  control.hint(oneLine(hint), Boolean(text));
  const parts = formattedStretches(pieces).map((stretch) => `[style${stretch.formats}: ${escapeText(oneLine(stretch.text))}]`);
  // Links, tick boxes and pictures are more than their text.
  if (element.querySelector("a[href], input, button, img, [role]")) {
    const block = new Block(element, here.tag, 0);
    visitContent(here, { ...context, inControl: control }, block);
    const collect = (part) => {
      if (part instanceof Block) partsOf(part).forEach(collect);
      else if (part instanceof Control || /^\[(img|gap) /.test(typeof part === "string" ? part : "")) parts.push(part);
    };
    collect(block);
  }
  for (const piece of pieces) page.looks.set(piece.element, piece.formats.filter((format) => !format.includes("=")).join(" "));
  control.extras = parts;
  control.partial = partial;
}

// An editor that takes its keys in a text area which is out of sight, and draws the lines itself.
function editorBox(field) {
  const hollow = field.localName === "textarea" || (!field.isContentEditable && !field.textContent && !field.firstElementChild);
  if (!hollow || field.ariaHidden === "true" || !field.checkVisibility({ visibilityProperty: true }) || isSecret(field)) return null;
  const [own, parent] = [rectOf(field), parentOf(field)];
  if (!(parent instanceof Element)) return null;
  const buried = Number(getComputedStyle(field).zIndex) < 0 || rectOf(parent).height <= 2;
  if (isInSight(field) && !buried && !field.editContext) {
    // Or it is in sight, over a coloured copy of its text.
    const copies = field.value
      ? [...parent.children].filter((other) => other !== field && other.textContent.trim() === field.value.trim())
      : [];
    const nodes = copies.filter((copy) => meets(rectOf(copy), own));
    return nodes.length ? { field, box: parent, values: [], placeholder: "", nodes, standsIn: false, partial: false } : null;
  }
  const box = wrappersOf(field, 3).find((wrapper) => rectOf(wrapper).height >= 14 && rectOf(wrapper).width >= 40);
  if (!box || !isDrawn(box) || findAll(box, "textarea, [role=textbox]").some((other) => other !== field && other.ariaHidden !== "true"))
    return null;
  const styleOf = (node) => getComputedStyle(node.parentElement);
  const drawn = textNodesIn(box).filter((node) => !holds(field, node) && isDrawn(node.parentElement) && wholeTextRect(node).height > 2);
  const code = drawn.filter(
    (node) => /mono|courier|consolas|menlo/i.test(styleOf(node).fontFamily) || styleOf(node).whiteSpaceCollapse === "preserve",
  );
  const typeable = findAll(box, "*").some((part) => part !== field && getComputedStyle(part).cursor === "text");
  if (!code.length && !(typeable && !drawn.length)) return null;
  // Line numbers stand where the cursor is not a text cursor, or else left of all the text.
  const isNumber = (node) => /^\s*\d+\s*$/.test(node.data);
  const margin = code.reduce((least, node) => (isNumber(node) ? least : Math.min(least, wholeTextRect(node).left)), Infinity);
  const isText = (node) => (typeable ? styleOf(node).cursor === "text" : !isNumber(node) || wholeTextRect(node).right > margin - 3);
  const numbers = code.filter((node) => !isText(node) && isNumber(node));
  const texts = code.filter(isText);
  const lines = drawnLines(texts);
  const frame = rectOf(box);
  // A map of the text beside it says nothing more.
  const aids = findAll(box, "canvas, textarea[aria-hidden=true]");
  // Only the lines near the scroll position are in the page.
  const overflows = lines.some(({ rect }) => rect.top < frame.top - 2 || rect.bottom > frame.bottom + 2);
  const partial = overflows || (numbers.length > 0 && !numbers.some((node) => Number(node.data) === 1));
  const text = lines
    .map((line) => line.text)
    .join("\n")
    .replace(/^\n+/, "")
    .trimEnd();
  return { field, box, values: text ? [text] : [], placeholder: "", nodes: [...texts, ...numbers, ...aids], standsIn: true, partial };
}

// From top to bottom, which need not be their order in the document. A gap between two is an empty line.
function drawnLines(nodes) {
  const rows = new Map();
  for (const node of nodes) {
    const row = [node.parentElement, ...wrappersOf(node.parentElement)].find(
      (part) => !getComputedStyle(part).display.startsWith("inline"),
    );
    rows.set(row, (rows.get(row) ?? "") + node.data.replace(INVISIBLE, ""));
  }
  // A row without words may be the cursor.
  const lines = [...rows].filter(([row, text]) => row && text.trim()).map(([row, text]) => ({ text, rect: rectOf(row) }));
  lines.sort((a, b) => a.rect.top - b.rect.top);
  lines.slice(1).forEach((line, at) => {
    const blanks = Math.round((line.rect.top - lines[at].rect.bottom) / (line.rect.height || Infinity));
    line.text = "\n".repeat(Math.max(0, blanks)) + line.text;
  });
  return lines;
}

// Whether a change to an element may be only the echo of typing in an editor.
function echoesTyping(element, text, live) {
  const field = focusedElement();
  if (!field) return false;
  const box = field.isContentEditable ? field : field.localName === "input" ? null : editorBox(field)?.box;
  if (!box) return false;
  // An editor reads its own lines out to screen readers, and draws line numbers beside them.
  if (live) return says(oneLine(box.textContent), text) && !isInSight(element);
  return holds(box, element) || holds(element, box) || (holds(parentOf(box), element) && Boolean(element.closest("[aria-hidden=true]")));
}

function focusedElement() {
  let focus = document.activeElement;
  while (focus && shadowOf(focus)?.activeElement) focus = shadowOf(focus).activeElement;
  // With the focus nowhere, it is said to be on the body.
  return focus === document.body && !focus?.matches(":focus") ? null : focus;
}
