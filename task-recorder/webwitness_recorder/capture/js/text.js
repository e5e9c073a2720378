// Text as it is drawn: its spacing, case and line breaks.

const ONLY_SPACE = /^[ \t\n\r]*$/;
const WORD_END = /[\p{L}\p{N}%)]$/u;
const WORD_START = /^[\p{L}\p{N}\p{Sc}]/u;

// The styles that an element passes on to the text in it.
function enterText(element, style, may, inline, context) {
  let { invisible, struck, spacing, recased, ink } = context;
  if (may & VISIBILITY) invisible = style.visibility !== "visible";
  // A strike is drawn through inline and block children, but not through an inline block.
  if (
    struck &&
    !inline &&
    !hiddenBy(context.sight) &&
    (style.display.startsWith("inline") || style.float !== "none" || /absolute|fixed/.test(style.position))
  )
    struck = 0;
  if (may & STRIKE && style.textDecorationLine.includes("line-through")) struck = STRUCK;
  if (may & MOVE && isRuledThrough(element, style)) struck = STRUCK;
  if (may & SPACING) spacing = style.whiteSpaceCollapse;
  // Case and ink are inherited. Where any element might set them, they are read only where there are words.
  if (page.styles.complete) {
    if (may & CASE) recased = style.textTransform !== "none";
    ink = enterInk(element, style, may, ink);
  }
  const same =
    invisible === context.invisible &&
    struck === context.struck &&
    spacing === context.spacing &&
    recased === context.recased &&
    ink === context.ink;
  return same ? context : { ...context, invisible, struck, spacing, recased, ink };
}

// Shops often strike an old price with a thin ::before or ::after, to give the line a colour or a slant.
function isRuledThrough(element, style) {
  if (style.position !== "relative" || element.childElementCount > 3 || element.firstElementChild?.firstElementChild) return false;
  if (element.textContent.length > 80 || !/\d/.test(element.textContent)) return false;
  return ["::before", "::after"].some((which) => {
    const rule = getComputedStyle(element, which);
    if (rule.content !== '""' || rule.position !== "absolute" || rule.display === "none" || rule.visibility !== "visible") return false;
    // A line that is faded or scaled away waits for a hover, and one behind the text is a divider.
    if (Number(rule.opacity) < 0.05 || Number(rule.zIndex) < 0 || /^matrix\(0, 0,/.test(rule.transform)) return false;
    const border = parseFloat(rule.borderTopWidth) + parseFloat(rule.borderBottomWidth);
    const thickness = Math.max(border, parseFloat(rule.height));
    if (!(thickness > 0 && thickness <= 4) || (!border && alphaOf(rule.backgroundColor) < 0.05)) return false;
    const words = document.createRange();
    words.selectNodeContents(element);
    const text = words.getBoundingClientRect();
    const across = parseFloat(rule.width) / text.width;
    const down = (rectOf(element).top + parseFloat(rule.top) + thickness / 2 - text.top) / text.height;
    return across > 0.8 && across < 1.4 && down > 0.3 && down < 0.7;
  });
}

function putText(data, node, context, out) {
  if (context.invisible) {
    out.space = out.split = true;
    return;
  }
  if (context.spacing === "collapse" && ONLY_SPACE.test(data)) {
    out.space ||= data !== "";
    return;
  }
  if (context.spacing === "collapse" || !data.includes("\n")) {
    putWords(data, node, 0, context, out);
    return;
  }
  out.code = true;
  let offset = 0;
  for (const row of data.split("\n")) {
    if (offset) [out.run, out.indent] = [null, ""];
    putWords(row, node, offset, context, out);
    offset += row.length + 1;
  }
}

function putWords(data, node, offset, context, out) {
  let text = data;
  if (NEEDS_WORK.test(text)) text = escapeText(text.replace(/[\xad\ue000-\uf8ff]/g, "").replace(BLANKS, " "));
  const leading = text.charCodeAt(0) === 32;
  const trailing = text.charCodeAt(text.length - 1) === 32;
  if (leading) {
    out.space = true;
    if (!out.run && context.spacing === "preserve") out.indent = out.indent + /^[ \t]*/.exec(data)[0].replaceAll("\t", "    ");
  }
  if (leading || trailing) text = text.slice(+leading, text.length - +trailing);
  if (!text) return;
  const isNode = nodeTypeOf(node) !== ELEMENT_NODE;
  if (context.recased || context.ink.doubts) {
    const element = isNode ? parentOf(node) : node;
    const style = context.pseudoStyle ?? getComputedStyle(element);
    if (context.recased) text = recase(text, style.textTransform, !out.run || out.space);
    if (context.ink.doubts && isInkless(element, style, node)) context = { ...context, inkless: true };
  }
  const starts = !out.run;
  if (!starts && !out.space && isNode && standsApart(out.run, text, node, offset)) out.space = true;
  if (context.inControl) context.inControl.worded ||= /\p{L}/u.test(text);
  const part = context.label ? context.label.add(text, context, starts || out.space) : withLooks(text, node, context.inControl);
  if (isNode) out.put(part, context, node, offset, offset + data.length);
  else out.put(part, context, node);
  if (starts && out.indent) [out.run.indent, out.indent] = [out.indent, ""];
  if (!hiddenBy(context.sight) && !context.inkless) out.run.hasText = true;
  out.space = trailing;
}

// The looks of a control's only text are the control's.
function withLooks(text, node, control) {
  const looks = page.looks.get(node);
  if (node instanceof Element) return text;
  if (!looks) return page.hasEditor && !control ? withFormats(text, parentOf(node)) : text;
  if (control?.element.textContent.trim() !== node.data.trim()) return `[style${looks}: ${text}]`;
  control.flags += looks;
  return text;
}

function recase(text, transform, atWordStart) {
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  if (transform !== "capitalize") return text;
  return text.replace(/(?<![\p{L}\p{N}\p{M}'’_])\p{L}/gu, (letter, at) => (at || atWordStart ? letter.toUpperCase() : letter));
}

// Two inline elements with no space between them are one word, unless a margin or a jump parts them.
function standsApart(run, text, node, offset) {
  const span = run.spans.at(-1);
  if (!span || span.start < 0 || !WORD_START.test(text)) return false;
  const before = String(run.parts.at(-1));
  if (!WORD_END.test(before.startsWith("[style ") ? before.slice(0, -1) : before)) return false;
  range.setStart(span.last, Math.max(0, span.end - 1));
  range.setEnd(span.last, span.end);
  const left = range.getBoundingClientRect();
  range.setStart(node, offset);
  range.setEnd(node, offset + 1);
  const right = range.getBoundingClientRect();
  if (right.top >= left.bottom - 2) return false;
  if (Math.max(right.left - left.right, left.left - right.right) >= 3.5) return true;
  // Small raised cents: 19 and 99 are not 1999.
  return /\d$/.test(before) && /^\d/.test(text) && Math.abs(left.height - right.height) > 3;
}

// A <label> as the walk found it. A plain one becomes its control's name.
class Label {
  parts = [];
  text = "";
  said = ""; // With what only screen readers get.
  plain = true;

  add(text, context, spaced) {
    if (modeOf(context) & ~SR_ONLY) this.plain = false;
    if (!(modeOf(context) & ~SR_ONLY)) this.said += (spaced || modeOf(context) ? " " : "") + text + (modeOf(context) ? " " : "");
    if (modeOf(context)) {
      this.spoken = true;
      return text;
    }
    this.text += (spaced ? " " : "") + text;
    return this.parts[this.parts.push(new LabelText(text)) - 1];
  }
}

function nameFields(fields, labels) {
  for (const { control, hidden } of fields) {
    const own = Array.from(control.element.labels ?? []);
    const label = labels.get(own[0]);
    const drawn = label?.plain && !label.spoken ? oneLine(unescapeText(label.text)) : "";
    if (drawn && !hidden && own.length === 1 && (!control.name || control.name.toLowerCase() === drawn.toLowerCase())) {
      control.name = drawn;
      for (const part of label.parts) part.erase();
    }
    control.name ||=
      oneLine(own.map((other) => labelWords(other, labels.get(other), control.element)).join(" ")) || control.fallbackName || "";
  }
}

// A label that is drawn gives only its current, visible words. One that is not is there just to name its field.
function labelWords(element, label, field) {
  if (!label || label.hidden) return textFor(element, field);
  const pictures = () =>
    Array.from(element.querySelectorAll("img[alt], [aria-label]"), (part) => (part === field ? "" : textFor(part, field)));
  return unescapeText(label.said).trim() || pictures().join(" ");
}
