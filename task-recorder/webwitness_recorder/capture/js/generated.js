// Text that CSS adds: ::before, ::after, list numbers and counters.

const CONTENT_TOKEN =
  /url\((?:"(?:[^"\\]|\\.)*"|[^)])*\)|"((?:[^"\\]|\\.)*)"|counters?\(([\w-]+)(?:, "((?:[^"\\]|\\.)*)")?(?:, ([\w-]+))?\)|(open|close)-quote|\//gs;
// Icon fonts draw their pictures with these, which mean nothing as text.
const PRIVATE_USE = /[\ue000-\uf8ff\u{f0000}-\u{10ffff}]/gu;

const cssString = (source) =>
  source.replace(/\\([0-9a-f]{1,6}) ?|\\(.)/gis, (_, code, character) => character ?? String.fromCodePoint(parseInt(code, 16)));

class Generated {
  counters = null;
  ordinals = new Map();

  // The text of ::before or ::after as {text, style}, or null if there is none.
  pseudo(element, which) {
    const style = getComputedStyle(element, which);
    const content = style.content;
    if (content === "none" || content === "normal" || content === '""') return null;
    if (style.display === "none" || style.visibility !== "visible" || Number(style.opacity) < 0.05) return null;
    let text = "";
    for (const [token, string, counter, separator, numbering, quote] of content.matchAll(CONTENT_TOKEN)) {
      if (token === "/") break; // What follows is for screen readers, and not drawn.
      if (string !== undefined) text += cssString(string);
      else if (quote) text += quote === "open" ? "“" : "”";
      else if (counter) {
        const values = counter === "list-item" ? [this.ordinal(element.closest("li") ?? element)] : this.count(element, which, counter);
        text += (separator === undefined ? values.slice(-1) : values)
          .map((value) => numeral(value, numbering))
          .join(cssString(separator ?? ""));
      }
    }
    return { text: text.replace(PRIVATE_USE, ""), style };
  }

  // A list item's number or string marker. Bullets say nothing.
  marker(item, style) {
    const type = style.listStyleType;
    if (/^(none|disc|circle|square|disclosure)/.test(type)) return "";
    return type.startsWith('"') ? cssString(type.slice(1, -1)).trim() : numeral(this.ordinal(item), type) + ".";
  }

  ordinal(item) {
    if (!this.ordinals.has(item)) {
      const list = item.closest("ol, ul, menu") ?? item.parentNode;
      const all = list.localName === "ol" ? list.getElementsByTagName("li") : list.children;
      const items = [...all].filter(
        (other) => (other.closest("ol, ul, menu") ?? list) === list && (other === item || other.checkVisibility()),
      );
      const step = list.reversed ? -1 : 1;
      let next = list.hasAttribute?.("start") ? list.start : list.reversed ? items.length : 1;
      for (const other of items) {
        if (other.localName === "li" && other.hasAttribute("value")) next = other.value;
        this.ordinals.set(other, next);
        next += step;
      }
    }
    return this.ordinals.get(item) ?? 1;
  }

  // Computed styles do not give a counter's value, so the first use counts through the whole page.
  count(element, which, name) {
    if (!this.counters) {
      this.counters = { "::before": new Map(), "::after": new Map() };
      this.countIn(document.documentElement, [], 0);
    }
    const values = (this.counters[which].get(element) ?? []).filter(([other]) => other === name);
    return values.length ? values.map(([, value]) => value) : [0];
  }

  countIn(element, scope, depth) {
    const style = getComputedStyle(element);
    if (style.display === "none" || depth > MAX_DEPTH) return;
    applyCounters(style, scope, depth);
    const inherited = scope.length;
    const pseudo = (which) => {
      const own = getComputedStyle(element, which);
      if (own.content === "none" || own.display === "none") return;
      applyCounters(own, scope, depth + 1);
      this.counters[which].set(
        element,
        scope.map((counter) => [counter.name, counter.value]),
      );
    };
    pseudo("::before");
    for (const child of (shadowOf(element) ?? element).children) this.countIn(child, scope, depth + 1);
    pseudo("::after");
    scope.length = inherited;
  }
}

function applyCounters(style, scope, depth) {
  const pairs = (value) => value.matchAll(/([\w-]+) (-?\d+)/g);
  const current = (name) => scope.findLast((counter) => counter.name === name) ?? scope[scope.push({ name, value: 0, depth }) - 1];
  for (const [, name, value] of pairs(style.counterReset)) {
    const sibling = scope.find((counter) => counter.name === name && counter.depth === depth);
    if (sibling) sibling.value = Number(value);
    else scope.push({ name, value: Number(value), depth });
  }
  for (const [, name, value] of pairs(style.counterIncrement)) current(name).value += Number(value);
  for (const [, name, value] of pairs(style.counterSet)) current(name).value = Number(value);
}

const ROMAN = Object.entries({ m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 });

function numeral(value, type = "decimal") {
  let text = "";
  if (value > 0 && /-(alpha|latin)$/.test(type)) {
    for (; value > 0; value = Math.floor((value - 1) / 26)) text = String.fromCharCode(97 + ((value - 1) % 26)) + text;
  } else if (value > 0 && value < 4000 && type.endsWith("-roman")) {
    for (const [letters, worth] of ROMAN) for (; value >= worth; value -= worth) text += letters;
  } else {
    return String(value).padStart(type === "decimal-leading-zero" ? 2 : 1, "0");
  }
  return type.startsWith("upper") ? text.toUpperCase() : text;
}
