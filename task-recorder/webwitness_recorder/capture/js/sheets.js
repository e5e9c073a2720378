// What a style sheet's rules might set, and on what. It may say too much, never too little.

const PSEUDO = 1,
  FADE = 2,
  VISIBILITY = 4,
  MOVE = 8,
  OVERFLOW = 16,
  STRIKE = 32,
  CASE = 64,
  SPACING = 128,
  CURSOR = 256,
  INK = 512,
  RAISE = 1024,
  FLOAT = 2048,
  SKIP = 4096,
  MASK = 8192,
  PAINT = 16384,
  TINY = 32768,
  EVERYTHING = 65535;

const PROPERTY_BITS = new Map(
  Object.entries({
    all: EVERYTHING,
    content: PSEUDO,
    opacity: FADE,
    visibility: VISIBILITY,
    position: MOVE,
    transform: MOVE | MASK,
    translate: MOVE,
    scale: MOVE | MASK,
    rotate: MOVE,
    "text-indent": MOVE,
    "overflow-x": OVERFLOW,
    "overflow-y": OVERFLOW,
    "overflow-block": OVERFLOW,
    "overflow-inline": OVERFLOW,
    "text-decoration-line": STRIKE,
    "text-transform": CASE,
    "white-space-collapse": SPACING,
    cursor: CURSOR,
    color: INK,
    "-webkit-text-fill-color": INK,
    "font-size": TINY,
    "vertical-align": RAISE,
    float: FLOAT,
    "content-visibility": SKIP,
    "clip-path": MASK,
    filter: MASK,
    "background-color": PAINT | INK,
    "background-image": PAINT,
    "backdrop-filter": PAINT,
  }),
);

// Values that hide no text and add none.
const HARMLESS = {
  // Sizes that shrink multiply, so none of them is.
  "font-size": /^((?!smaller|math)[a-z-]+|[1-9][\d.]*r?em|([2-9]|1\d)[\d.]*p[xt]|[1-9]\d\d[\d.]*%)$/,
  content: /^(""|none)$/,
  "vertical-align": /^(baseline|middle|top|bottom)$/,
  "text-decoration-line": /^(none|underline)$/,
};

// An escape or a string, in which no character has a meaning.
const LITERAL = /\\[0-9a-f]{1,6} ?|\\.|"(?:[^"\\]|\\.)*"/gis;

// Null for a sheet from another origin. The browser's debugger could read it, but only by fetching it again.
function rulesOf(sheet) {
  try {
    return sheet.cssRules;
  } catch {
    return null;
  }
}

class Digest {
  // Bits by a selector's subject: `.class` or `#id`.
  keys = new Map();
  // Other selectors, by a class that the page must have for them to match; "" if there is none.
  guarded = new Map();
  imports = [];
  complete = true;

  constructor(rules) {
    this.addRules(rules, null);
  }

  addRules(rules, outerSelector) {
    for (let index = 0, count = rules.length; index < count; index++) {
      const rule = rules[index];
      if (rule instanceof CSSImportRule) this.imports.push(rule);
      if (rule instanceof CSSKeyframesRule || rule instanceof CSSFontFaceRule || rule instanceof CSSPageRule) continue;
      const style = rule.style;
      const bits = style ? bitsOf(style) : 0;
      const inner = rule.cssRules;
      if (!bits && !inner?.length) continue;
      // What `&` and `:scope` stand for inside @scope is not worked out.
      const selector = rule.start === undefined ? nest(rule.selectorText, outerSelector) : "&";
      if (bits) this.addSelectors(selector ?? "&", bits);
      if (inner?.length) this.addRules(inner, selector);
    }
  }

  addSelectors(list, allBits) {
    // Blank out strings, brackets and parentheses, so that only top-level commas and combinators remain.
    let outline = list;
    if (/[\\"([]/.test(list)) {
      outline = list.replace(LITERAL, (text) => "\x01".repeat(text.length));
      for (let before = ""; before !== outline;) {
        before = outline;
        outline = outline.replace(/\([^()]*\)|\[[^[\]]*\]/g, (text) => "\0".repeat(text.length));
      }
    }
    let start = 0;
    for (const shape of outline.split(",")) {
      this.addSelector(list.slice(start, start + shape.length), shape, allBits);
      start += shape.length + 1;
    }
  }

  addSelector(selector, shape, allBits) {
    const bits = /::(before|after)/.test(shape) ? allBits & PSEUDO : allBits;
    if (!bits) return;
    const start = shape.search(/[^ >+~]*$/);
    const subject = shape.slice(start);
    const key = nameAt(/[.#][\w\x01\x80-\uffff-]+/.exec(subject), selector, start);
    if (key) {
      this.keys.set(key, this.keys.get(key) | bits);
      return;
    }
    // The whole selector is worth matching if it spares most elements of its tag, or the dear look for generated text.
    const scoped = /&|:scope/.test(selector.replace(LITERAL, ""));
    const tag = (bits & PSEUDO || /[.#]/.test(shape)) && !scoped ? "" : /^[\w-]+(?![\w\x01\x80-\uffff|-])/.exec(subject)?.[0].toLowerCase();
    if (!tag && scoped) this.complete = false;
    const guard = nameAt(/\.[\w\x01\x80-\uffff-]+/.exec(shape), selector, 0);
    const pseudo = shape.indexOf("::");
    const owner = pseudo < 0 ? selector : selector.slice(0, pseudo) + (subject.startsWith("::") ? "*" : "");
    if (!this.guarded.has(guard)) this.guarded.set(guard, []);
    this.guarded.get(guard).push({ tag, selector: owner, bits });
  }
}

// A nested rule's selector, made to stand alone.
function nest(selector, outer) {
  if (!selector || !outer) return selector ?? outer;
  // `&:hover` matches a part of what its parent matches.
  if (/^&(:[\w-]+)*$/.test(selector)) return outer;
  return selector.replace(new RegExp(`${LITERAL.source}|&`, "gis"), (token) => (token === "&" ? `:is(${outer})` : token));
}

// The class or id that a match in a selector's outline stands for. Quirks mode matches them in any case.
function nameAt(match, selector, offset) {
  return match ? cssString(selector.substr(offset + match.index, match[0].length)).toLowerCase() : "";
}

function bitsOf(declarations) {
  let bits = 0;
  for (let index = declarations.length; index--;) {
    const property = declarations[index];
    const bit = PROPERTY_BITS.get(property);
    if (bit && !HARMLESS[property]?.test(declarations.getPropertyValue(property))) bits |= bit;
  }
  return bits;
}
