// Fields that are built from several elements: a box that draws its input's value, and sets of radios or date segments.
// They are found before the walk, since their parts may come in any order.

const TEXT_FIELDS = "input:not([type=hidden]), select, textarea, [role=textbox], [role=combobox]";
const MAX_WRAPPERS = 6;
const MAX_FIELD_HEIGHT = 240;
// Browsers draw a placeholder in mid grey, about 140 from white.
const PLACEHOLDER_CONTRAST = 140;
const WORDY = /[\p{L}\p{N}]/u;
const STAR = /[★☆⭐]|(?<![a-z])(stars?|hearts?|rating|rate)(?![a-z])/i;

const isDrawn = (element) => Element.prototype.checkVisibility.call(element, { opacityProperty: true, visibilityProperty: true });
const findAll = (element, selector) => [...Element.prototype.querySelectorAll.call(element, selector)];

function isInSight(element) {
  const box = rectOf(element);
  return isDrawn(element) && box.width > 2 && box.height > 2 && box.right > -scrollX && getComputedStyle(element).clip === "auto";
}

// An element's ancestors, nearest first, as far as they may be parts of one widget.
function wrappersOf(element, count = MAX_WRAPPERS) {
  const wrappers = [];
  while (wrappers.length < count && (element = parentOf(element)) instanceof Element && !/^(form|body|html)$/.test(localNameOf(element)))
    wrappers.push(element);
  return wrappers;
}

/** @returns {any[]} */
function textNodesIn(root) {
  const nodes = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

const wholeTextRect = (node) => textRect(node, 0, node.length);
const precedes = (a, b) => Boolean(a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING);

function commonWrapper(elements) {
  return wrappersOf(elements[0]).find((wrapper) => elements.every((element) => holds(wrapper, element)));
}

class Composites {
  byField = new Map(); // {field, box, values, placeholder, partial, standsIn, overruled}
  byBox = new Map();
  sets = new Map(); // By the element that holds the set.
  absorbed = new Set(); // Nodes whose text is a field's value, and so no text of the page.

  survey(root) {
    for (const field of root.querySelectorAll("input, textarea, [role=textbox]")) {
      const found = field.localName === "input" ? valueBox(field) : editorBox(field);
      if (!found || this.byBox.has(found.box)) continue;
      this.byField.set(field, found);
      this.byBox.set(found.box, found);
      for (const node of found.nodes) this.absorbed.add(node);
      if (found.standsIn) this.absorbed.add(field);
    }
    for (const set of [...radioSets(root), ...segmentSets(root)]) this.sets.set(set.box, set);
  }
}

function drawsFrame(element) {
  const style = getComputedStyle(element);
  const bordered = parseFloat(style.borderBottomWidth) > 0 && alphaOf(style.borderBottomColor) > 0;
  const filled = !blendsInto(rgbaOf(style.backgroundColor), paper.quickGround(parentOf(element), getComputedStyle(parentOf(element))));
  return bordered || filled || style.boxShadow !== "none";
}

// The box that is drawn as the field, around an input that draws none. Its outline may be a layer of its own.
function frameAround(input) {
  if (isInSight(input) && drawsFrame(input)) return null;
  for (const box of wrappersOf(input)) {
    const { width, height } = rectOf(box);
    if (height > MAX_FIELD_HEIGHT) break;
    if (findAll(box, TEXT_FIELDS).some((other) => other !== input && !holds(other, input) && isInSight(other))) break;
    if (width < 20 || height < 10) continue;
    const isOutline = (layer) =>
      getComputedStyle(layer).position === "absolute" &&
      Math.abs(rectOf(layer).width - width) < 4 &&
      [layer, ...layer.children].some((part) => parseFloat(getComputedStyle(part).borderBottomWidth) > 0);
    const underlined = parseFloat(getComputedStyle(box, "::before").borderBottomWidth) > 0;
    if (drawsFrame(box) || underlined || [...box.children].some(isOutline)) return box;
  }
  return null;
}

// A select or a list of tags, whose input is only for searching: its value is the text or the chips in its box.
function valueBox(field) {
  if (
    !/^(text|search|email)$/.test(field.type) ||
    field.ariaHidden === "true" ||
    !field.checkVisibility({ visibilityProperty: !field.disabled })
  )
    return null;
  const box = frameAround(field);
  if (!box || !isDrawn(box) || isSecret(field)) return null;
  const picks = field.role === "combobox" || /^(listbox|true|tree)$/.test(field.ariaHasPopup) || /list|both/.test(field.ariaAutoComplete);
  const [frame, own, standsIn] = [rectOf(box), rectOf(field), picks && !isInSight(field) && !(isDrawn(field) && rectOf(field).height > 2)];
  // A field that nobody sees or types into may keep an earlier choice, so what is drawn counts.
  const unused = standsIn && field.readOnly;
  const labels = [...field.labels, ...(field.ariaLabelledByElements ?? [])];
  const [chips, shown, hints, copies] = [new Map(), [], [], []];
  for (const node of textNodesIn(box)) {
    const holder = node.parentElement;
    if (!WORDY.test(node.data) || labels.some((label) => holds(label, holder) && !holds(label, box) && label.localName === "label"))
      continue;
    const isCopy = Boolean(field.value) && node.data.trim() === field.value;
    if (isCopy) copies.push(node);
    const rect = wholeTextRect(node);
    const apart = holder.closest("kbd, legend, svg, [aria-live], [aria-haspopup], [role=img]");
    if (!isInSight(holder) || !meets(rect, frame) || (apart && !holds(apart, field))) continue;
    const chip = precedes(node, field) && chipAround(holder, field);
    const under = rect.left < own.right + 4 && rect.right > own.left - 4 && rect.top < own.bottom && rect.bottom > own.top;
    const leads = precedes(node, field) && !field.placeholder && !/:\s*$/.test(node.data);
    const button = holder.closest("button, a[href], [role=button]");
    if (chip) chips.set(chip, (chips.get(chip) ?? "") + node.data);
    else if (picks && (!field.value || unused) && (standsIn || under || leads) && (!button || holds(button, field)))
      if (!labels.includes(holder) || !isInSight(field) || under) (!isCopy && isPlaceholder(holder, field) ? hints : shown).push(node);
  }
  if (!picks && !chips.size) return null;
  const textOf = (nodes) =>
    oneLine(nodes.map((node, at) => (at && node.previousSibling !== nodes[at - 1] ? " " : "") + node.data).join(""));
  const values = chips.size
    ? Array.from(chips.values(), (text) => oneLine(text.replace(/[×✕✖]\s*$/, "")))
    : [textOf(shown)].filter(Boolean);
  // A chip keeps its words, which tell its button from the others'.
  const nodes = [...(chips.size ? [] : [...shown, ...copies]), ...hints];
  const overruled = unused && values.length + hints.length > 0;
  return { field, box, values, placeholder: textOf(hints), nodes, standsIn, overruled, partial: false };
}

// A chosen item in a box of its own, with something to remove it by.
function chipAround(holder, field) {
  const parts = [holder, ...wrappersOf(holder)].filter((part) => !holds(part, field));
  const chip = parts.findLast(drawsFrame);
  const removers = chip && findAll(chip, "svg, i, button, a, [role=button]");
  return chip && holder.textContent.trim() && (removers.length || /[×✕✖]/.test(chip.textContent)) ? chip : null;
}

function isPlaceholder(holder, field) {
  const style = getComputedStyle(holder);
  const [ink, ground] = [rgbaOf(style.color), paper.quickGround(holder, style) ?? WHITE];
  const contrast = Math.max(...[0, 1, 2].map((at) => Math.abs(ink[at] - ground[at]))) * ink[3] * Number(style.opacity);
  // A value, too, is faint while its list is open or the field is disabled.
  const dimmed = field.disabled || field.ariaExpanded === "true";
  return contrast < PLACEHOLDER_CONTRAST && (!dimmed || /placeholder/i.test(holder.className + holder.id));
}

// Several controls that hold one value. Its mark has no id: an action aims at a part.
class ControlSet {
  constructor(kind, box, parts) {
    this.kind = kind;
    this.box = box;
    this.parts = parts;
    this.name = "";
    this.values = [];
    this.details = "";
  }

  toString() {
    const value = this.values.length ? " = " + this.values.map(quote).join(",") : "";
    return this.name || this.details ? `[${this.kind}${this.name && " " + quote(this.name)}${value}${this.details}]` : "";
  }
}

function radioSets(root) {
  const groups = new Map();
  for (const radio of root.querySelectorAll("input[type=radio], [role=radio], [role=group] > [aria-pressed]")) {
    if (radio.localName === "input" && radio.ariaHidden === "true") continue;
    const named = radio.localName === "input" && radio.name;
    const key =
      radio.closest("[role=radiogroup]") ?? (named || wrappersOf(radio, 3).find((box) => findAll(box, "[role=radio], [aria-pressed]")[1]));
    if (key) (groups.get(key) ?? groups.set(key, []).get(key)).push(radio);
  }
  return [...groups].flatMap(([key, radios]) => {
    const box = radios.length > 1 && (key instanceof Element ? key : commonWrapper(radios));
    // The mark needs a line of its own, which a table has no room for.
    if (!box || TABULAR.test(box.role ?? box.localName) || /^t(body|head)$/.test(box.localName)) return [];
    const others = findAll(box, TEXT_FIELDS).filter((field) => !radios.includes(field) && field.ariaHidden !== "true");
    return others.length ? [] : [new ControlSet("radiogroup", box, radios)];
  });
}

// A date or a time that is typed into one segment after another.
function segmentSets(root) {
  const boxes = new Set(Array.from(root.querySelectorAll("[role=spinbutton]:not(input)"), (segment) => segment.closest("[role=group]")));
  return [...boxes].flatMap((box) => {
    const segments = box ? findAll(box, "[role=spinbutton]:not(input)") : [];
    if (segments.length < 2) return [];
    const set = new ControlSet("textbox", box, segments);
    range.setStartBefore(segments[0]);
    range.setEndAfter(segments.at(-1));
    if (segments.some((segment) => segment.ariaValueNow !== null))
      set.values = [oneLine(range.toString().replace(/[\u200b-\u200f\u2066-\u2069]/g, ""))];
    return [set];
  });
}

// Stars that are only drawn: a row of them, of which the first few are lit.
function starSet(box, stars) {
  if (stars.length < 3 || stars.length > 10 || stars.length !== childCountOf(box) || page.composites.sets.has(box)) return null;
  if (WORDY.test(box.textContent) || box.querySelector("input, [role=radio]") || box.closest("[role=img], [role=slider]")) return null;
  const drawings = stars.map((star) => star.querySelector("svg, i") ?? star);
  // Drawings without a name are stars if their box says that it is a rating.
  const unnamed = /(?<![a-z])(stars|rating)(?![a-z])/i.test(attributeOf(box, "class")) ? "star" : "";
  const names = drawings.map(
    (drawing) => drawing.textContent.trim() || (iconOf(drawing)?.name ?? (drawing.localName === "svg" ? unnamed : "")),
  );
  if (!names.every((name) => /^[★☆]$|(?<![a-z])star(?![a-z])/.test(name)) || !stars.every(isDrawn)) return null;
  const inks = drawings.map((drawing) => colourName(rgbaOf(inkOfIcon(drawing) || getComputedStyle(drawing).color)));
  const isHollow = (drawing, at) =>
    /☆|outline|border|empty|-o$/.test(names[at]) ||
    drawing.matches(".far, .fa-regular") ||
    (names[at] === "star" && names.some((name) => name.includes("fill"))) ||
    (drawing.localName === "svg" && paintOfSvg(drawing).fill === "none");
  const worth = drawings.map((drawing, at) =>
    names[at].includes("half") ? 0.5 : Number(!isHollow(drawing, at) && (isChromatic(inks[at]) || !inks.some(isChromatic))),
  );
  // Stars that are all alike may be all lit or all unlit, or lie under a layer that is cut to length.
  if (new Set(worth).size < 2 || worth.some((one, at) => one > worth[at - 1])) return null;
  const set = new ControlSet("rating", box, stars);
  set.values = [String(worth.reduce((sum, one) => sum + one))];
  set.details = detail("max", String(stars.length));
  return set;
}

// After the walk, when each part has its name.
function finishSet(set) {
  const parts = set.parts.map((part) => page.controls.get(part)).filter(Boolean);
  if (!parts.length && set.kind !== "rating") return;
  if (set.kind === "radiogroup" && !readRating(set, parts)) {
    if (!parts.every((part) => part.words())) return;
    set.values = parts.filter((part) => / (checked|pressed)/.test(part.flags)).map((part) => part.words());
  }
  const group = set.box.closest("[role=radiogroup], [role=group], fieldset");
  const own =
    group && findAll(group, "input[type=radio], [role=radio], [role=spinbutton]").length <= 2 * set.parts.length - 1 ? group : set.box;
  const first = set.parts[0];
  const lead = [...(first.labels ?? [])].find((label) => holds(label, first) || precedes(label, first)) ?? first;
  set.name = ariaName(own) || oneLine(own.querySelector(":scope > legend")?.textContent);
  const caption = captionOf(lead, set.parts);
  if (!set.name) set.name = caption;
  else if (caption && !says(set.name, caption)) set.details += detail("label", caption);
}

// Stars: radios without words, which say how many they are or are ticked up to the chosen one.
function readRating(set, parts) {
  const ticked = parts.filter((part) => part.flags.includes(" checked"));
  const numbers = parts.map((part) => parseFloat(part.element.value) || parseFloat(part.words()) || 0);
  const wordless = textNodesIn(set.box).every((node) => !WORDY.test(node.data) || !isInSight(node.parentElement));
  if (parts.length < 3 || !wordless || !(ticked.length > 1 || STAR.test(set.box.outerHTML))) return false;
  const numbered = new Set(numbers).size >= parts.length - 1;
  const worth = (part) => (numbered ? numbers[parts.indexOf(part)] : parts.indexOf(part) + 1);
  const chosen = ticked.at(-1);
  // The last of several ticked stars is half a star if it is not drawn like the first.
  const inks = ({ element }) =>
    findAll(element, "*")
      .map((part) => isDrawn(part) && getComputedStyle(part).color)
      .join();
  const half = ticked.length > 1 && inks(chosen) !== inks(ticked[0]);
  set.values = [String(chosen ? worth(chosen) - (half ? 0.5 : 0) : 0)];
  set.details = detail("max", String(Math.max(...parts.map(worth))));
  for (const part of parts) {
    if (part !== chosen) part.flags = part.flags.replace(" checked", " unchecked");
    if (!/\d/.test(part.words())) [part.name, part.content] = [String(worth(part)), null];
  }
  return true;
}
