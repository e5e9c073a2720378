// Which computed styles are worth reading on which element.
// Reading them all costs as much as the rest of our work on an element, and most of the properties that
// matter are set by a handful of rules. The sheets' digests say which elements those rules might match.

// What the browser's own style sheet sets. On any other tag, everything is read.
const BUILT_IN = new Map([
  ...(
    "abbr address article aside b blockquote cite code dd div dl dt em figcaption figure footer form h1 h2 h3 h4 h5 h6 " +
    "header i kbd li main nav ol p samp section small span strong tbody td th thead time tr tt u ul var"
  )
    .split(" ")
    .map((tag) => /** @type {const} */ ([tag, 0])),
  ["a", INK],
  ["label", CURSOR],
  ["pre", SPACING],
  ["table", SPACING],
  ["button", CASE | CURSOR | INK | PAINT | SPACING],
  ["br", 0],
]);

// A script may edit any rule unnoticed, so the sheets are read for each capture. Reading a rule costs about a third
// of reading everything on an element, which is done instead if there are too many.
const RULES_PER_ELEMENT = 2;

class StyleIndex {
  digests = [];
  byTag = new Map();
  byClassList = new Map();
  byElement = new Map();

  constructor(elementCount) {
    this.budget = elementCount * RULES_PER_ELEMENT;
    this.complete = [...document.styleSheets, ...document.adoptedStyleSheets].every((sheet) => this.addSheet(sheet));
    if (!this.complete) return;
    try {
      this.matchClasses();
    } catch {
      this.complete = false; // A selector that only a style sheet may use.
    }
    for (const animation of document.getAnimations())
      this.byElement.set(/** @type {KeyframeEffect} */ (animation.effect)?.target, EVERYTHING);
  }

  addSheet(sheet) {
    const rules = rulesOf(sheet);
    if (!rules || (this.budget -= rules.length) < 0) return false;
    const digest = new Digest(rules);
    this.digests.push(digest);
    return digest.complete && digest.imports.every((rule) => !rule.styleSheet || this.addSheet(rule.styleSheet));
  }

  matchClasses() {
    const guards = new Set([""]);
    const classed = document.querySelectorAll("[class]");
    for (let index = classed.length; index--;) {
      const classList = attributeOf(classed[index], "class");
      if (this.byClassList.has(classList)) continue;
      let bits = 0;
      for (const name of classList.toLowerCase().split(/[ \t\n\f\r]+/)) {
        guards.add("." + name);
        bits |= this.bitsOfKey("." + name);
      }
      this.byClassList.set(classList, bits);
    }
    for (const { guarded } of this.digests) {
      for (const guard of guarded.size < guards.size ? guarded.keys() : guards) {
        if (guards.has(guard)) guarded.get(guard)?.forEach((rule) => this.match(rule));
      }
    }
  }

  match({ tag, selector, bits }) {
    if (tag) this.byTag.set(tag, this.byTag.get(tag) | bits);
    else document.querySelectorAll(selector).forEach((element) => this.byElement.set(element, this.byElement.get(element) | bits));
  }

  bitsOfKey(key) {
    let bits = 0;
    for (let index = this.digests.length; index--;) bits |= this.digests[index].keys.get(key);
    return bits;
  }

  // The properties that might be set on an element that has no `style` attribute.
  bits(element, tag, classList, id) {
    const builtIn = this.complete ? BUILT_IN.get(tag) : undefined;
    if (builtIn === undefined) return EVERYTHING;
    const bits = builtIn | this.byTag.get(tag) | this.byElement.get(element) | (classList ? this.byClassList.get(classList) : 0);
    return id ? bits | this.bitsOfKey("#" + id.toLowerCase()) : bits;
  }
}
