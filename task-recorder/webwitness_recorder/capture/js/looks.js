// Meaning that is only style: how siblings that are built alike differ in weight, colour or icon.
// A look counts only if the markup differs with it, so stripes and the pointer's hover say nothing.

// Larger siblings are sections of the page. Of more siblings, only those near the screen are compared.
const MAX_ITEM_ELEMENTS = 60;
const MAX_ITEMS = 200;
const HUES = Object.entries({ red: 15, orange: 40, yellow: 68, green: 170, blue: 255, purple: 300, pink: 345 });
const PROSE = /^(p|h[1-6]|d[ltd]|t[dh]|pre|code|label|option|section|[uo]l|t(head|body)|table|br|input|script|style|path|g)$/;
// What these hold is a part of one phrase, and no list.
const PHRASE = /^(code|kbd|samp|dt|em|h[1-6])$/;
const STATED =
  "[aria-selected=true], [aria-checked=true], [aria-pressed=true], [aria-current]:not([aria-current=false]), [aria-disabled=true], :disabled";
const STATE_VALUE = /^(|true|false|on|off|(in)?active|(un)?read)$/;

const isBold = (style) => Number(style.fontWeight) > 500;
const isChromatic = (name) => !/^(on-)?(black|grey|white|)$/.test(name);

function colourName([red, green, blue], isFill = false) {
  const [most, least] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  const [chroma, light] = [most - least, (most + least) / 510];
  // A pale tint has little colour in it, and many greys have some.
  if (chroma < (light > 0.88 ? 12 : 48))
    return light < (isFill ? 0.15 : 0.25) ? "black" : light > (isFill ? 0.985 : 0.92) ? "white" : "grey";
  const sixth = most === red ? (green - blue) / chroma : most === green ? 2 + (blue - red) / chroma : 4 + (red - green) / chroma;
  return HUES.find(([, end]) => (sixth * 60 + 360) % 360 < end)?.[0] ?? "red";
}

function noteLooks(parent, context, out) {
  if (PHRASE.test(localNameOf(parent))) return;
  const kinds = new Map();
  for (let child = firstChildOf(parent); child; child = nextSiblingOf(child)) {
    const type = nodeTypeOf(child);
    // Words between them make a sentence.
    if (type === TEXT_NODE && WORDY.test(child.data)) return;
    const tag = type === ELEMENT_NODE ? localNameOf(child) : "br";
    if (!PROSE.test(tag) && tag !== "form") (kinds.get(tag) ?? kinds.set(tag, []).get(tag)).push(child);
  }
  for (let items of kinds.values()) {
    if (items.length < 2 || !(items.every(isRow) || shareAClass(items) || areMostlyPlain(items))) continue;
    if (items.length > MAX_ITEMS) items = context.sight.far ? [] : nearScreen(items);
    if (
      items.length < 2 ||
      !items.some(
        (item) => item.hasAttribute("class") || item.hasAttribute("style") || item.querySelector("[class], [style], b, strong, svg"),
      )
    )
      continue;
    items = items.filter(
      (item) => !item.getElementsByTagName("*")[MAX_ITEM_ELEMENTS] && !item.querySelector("ul, ol, pre, table, th, [role=columnheader]"),
    );
    const stars = starSet(parent, items);
    if (stars) page.composites.sets.set(parent, stars);
    if (stars) putMark(stars, parent, context, out);
    else if (items.length > 1) compareItems(items);
  }
}

const isRow = (item) => /^(li|tr)$/.test(item.localName) || /^(row|listitem|option|tab)$/.test(item.role);
const shareAClass = (items) => [...items[0].classList].some((name) => items.every((item) => item.classList.contains(name)));
const areMostlyPlain = (items) => items.filter((item) => item.classList.length).length * 2 <= items.length + 1;

function nearScreen(items) {
  let [first, end] = [0, items.length];
  while (first < end) {
    const middle = (first + end) >> 1;
    if (rectOf(items[middle]).bottom < -FAR) first = middle + 1;
    else end = middle;
  }
  return items.slice(first, first + MAX_ITEMS);
}

// What of an element's markup a style could depend on.
function markupOf(element) {
  let markup = localNameOf(element);
  for (const name of attributeNamesOf(element)) {
    const value = attributeOf(element, name);
    if (/^(class|style|fill|stroke|color|bgcolor)$/.test(name) || (/^(data|aria)-/.test(name) && STATE_VALUE.test(value)))
      markup += ` ${name}=${value}`;
  }
  return markup;
}

// An item's texts and icons by their place in it: [{node, holder, markup, icon}].
function slotsOf(item) {
  const slots = new Map();
  const add = (place, slot) => {
    while (slots.has(place)) place += "+";
    slots.set(place, slot);
  };
  const read = (element, place, outer) => {
    const tag = localNameOf(element);
    const markup = `${outer}>${markupOf(element)}`;
    if (tag === "svg" || (!LEAVES.has(tag) && !firstChildOf(element))) {
      const drawing = tag === "svg" ? findAll(element, "*").map(markupOf).join() + drawingOf(element) : "";
      add(place + "/icon", { node: element, holder: element, markup: markup + drawing, icon: true });
      return;
    }
    let count = 0;
    for (let child = firstChildOf(element); child; child = nextSiblingOf(child)) {
      const type = nodeTypeOf(child);
      const inner = type === ELEMENT_NODE ? localNameOf(child) : "";
      if (type === TEXT_NODE && !ONLY_SPACE.test(child.data)) add(place, { node: child, holder: element, markup, icon: false });
      else if (inner === "b" || inner === "strong") read(child, place, markup);
      // A cell's place is its column. Elsewhere an item may lack a part, so a part goes by its tag and first class.
      else if (inner === "td") read(child, `${place}/${count++}`, markup);
      else if (inner && inner !== "code" && !UNDRAWN.has(inner))
        read(child, `${place}/${inner}${firstChildOf(child) && inner !== "svg" ? "." : ""}`, markup);
    }
  };
  read(item, "", "");
  return slots;
}

const GEOMETRY = ["d", "points", "href", "x", "y", "x1", "y1", "cx", "r"];
const drawingOf = (svg) =>
  findAll(svg, "*")
    .flatMap((part) => GEOMETRY.map((name) => part.getAttribute(name) ?? ""))
    .join();

function compareItems(items) {
  const builds = items.map((item) => ({ item, slots: slotsOf(item) })).filter(({ slots }) => slots.size);
  const places = new Map();
  for (const { item, slots } of builds) {
    for (const [place, slot] of slots) (places.get(place) ?? places.set(place, []).get(place)).push(Object.assign(slot, { item, slots }));
  }
  const differing = [...places.values()].filter(
    (slots) => slots.some((slot) => slot.markup !== slots[0].markup) || (slots[0].icon && slots.length < builds.length),
  );
  if (!differing.length || builds.length < 2 || !areAlike(builds)) return;
  for (const all of differing) {
    const slots = all.filter((slot) => !page.looks.has(slot.node) && isInSight(slot.holder));
    if (slots.length && slots[0].icon) compareIcons(slots, builds.length);
    else if (slots.length > 1) compareTexts(slots);
  }
}

// Rows of a list or a table, things to click, stars, or boxes with the same parts. A label and its value are none of these.
function areAlike(builds) {
  const items = builds.map(({ item }) => item);
  const texts = builds.map(({ slots }) => [...slots.values()].filter((slot) => !slot.icon));
  const simple = texts.every((slots) => slots.length <= 2);
  // Where the page says which is chosen, its looks add nothing.
  if (simple && items.some((item) => [item, item.firstElementChild].some((part) => part && (part.matches(STATED) || isMarkedActive(part)))))
    return false;
  if (texts.every((slots) => slots.length < 2) && items.some((item) => item.querySelector("input:checked"))) return false;
  if (items.every(isRow)) return true;
  if (items.every((item) => item.localName === "button" || getComputedStyle(item).cursor === "pointer")) return true;
  if (texts.every((slots) => slots.every(({ node }) => !WORDY.test(node.data))))
    return items.length > 2 && builds.every(({ slots }) => slots.size === 1);
  const common = [...builds[0].slots.keys()].filter((place) => builds.every(({ slots }) => slots.has(place)));
  return common.length > 1 && (items.length > 2 || builds[0].slots.size === builds[1].slots.size) && shareAClass(items);
}

// Gives each slot its value of a feature, or nothing if the slots do not differ in it by their markup.
function featureOf(slots, read) {
  const values = slots.map(read);
  const byMarkup = new Map();
  const hovered = slots.findIndex(({ item }) => item.matches(":hover"));
  for (const [at, { markup }] of slots.entries()) {
    if (at !== hovered && (byMarkup.get(markup) ?? values[at]) !== values[at]) return [];
    if (at !== hovered) byMarkup.set(markup, values[at]);
  }
  if (hovered >= 0) values[hovered] = byMarkup.get(slots[hovered].markup) ?? values[hovered];
  return new Set(values).size > 1 ? values : [];
}

// A colour is named unless it is the plain one that most have.
function unusualColours(names) {
  const count = (name) => names.filter((other) => other === name).length;
  const plain = [...new Set(names)].filter((name) => !isChromatic(name)).sort((a, b) => count(b) - count(a))[0];
  return names.map((name) => (name === plain && count(name) * 2 >= names.filter((other) => !isChromatic(other)).length ? "" : name));
}

function compareTexts(slots) {
  const styles = slots.map(({ holder }) => getComputedStyle(holder));
  const heaviest = Math.max(...styles.map((style) => Number(style.fontWeight)));
  const weights = featureOf(slots, (_, at) => (heaviest > 400 && Number(styles[at].fontWeight) >= Math.min(heaviest, 600) ? "bold" : ""));
  const inks = unusualColours(featureOf(slots, (_, at) => colourName(rgbaOf(styles[at].color))));
  let fills = featureOf(slots, ({ holder }, at) => "on-" + colourName(paper.quickGround(holder, styles[at]) ?? WHITE, true));
  if (fills.length > 2 && fills.every((fill, at) => fill === fills[at % 2])) fills = [];
  fills = unusualColours(fills);
  const lines = featureOf(slots, (slot) => (slot.slots.size <= 3 && isUnderlined(slot) ? "underlined" : ""));
  const rare = lines.filter(Boolean).length * 2 <= lines.length;
  slots.forEach((slot, at) => {
    // A whole row's fill is said once. On a fill, the text's colour is only there to be legible.
    const first = [...slot.slots.values()].find((other) => !other.icon && WORDY.test(other.node.data)) ?? slot;
    const own =
      slot === first || paper.quickGround(slot.holder, styles[at]) !== paper.quickGround(first.holder, getComputedStyle(first.holder));
    const ink = fills.length && !isChromatic(inks[at] ?? "") ? "" : inks[at];
    // A menu fills the item that has the focus.
    const fill = own && !slot.item.matches("[role^=menuitem]:focus, [role=option]:focus") && fills[at];
    const flags = [weights[at], fills[at] ? fill : ink, rare && slot === first && lines[at]].filter(Boolean);
    if (flags.length) page.looks.set(slot.node, " " + flags.join(" "));
  });
}

// By a text decoration, or by a bar under the whole item, as a tab is.
function isUnderlined({ holder, item }) {
  return [holder, ...wrappersOf(holder).filter((part) => holds(item, part))].some((part) => {
    const style = getComputedStyle(part);
    const bar = parseFloat(style.borderBottomWidth) >= 2 && !parseFloat(style.borderTopWidth) && alphaOf(style.borderBottomColor) > 0.3;
    return bar || style.textDecorationLine.includes("underline");
  });
}

function compareIcons(all, count) {
  const slots = all.filter(({ node }) => inkOfIcon(node) && Math.max(rectOf(node).width, rectOf(node).height) <= LEAST_PICTURE * 1.5);
  const shapes = slots.map(({ node }) => iconOf(node)?.name ?? (node.localName === "svg" ? drawingOf(node) : ""));
  const kinds = new Set(shapes).size + Number(slots.length < count);
  // Where each has an icon of its own, as in a menu or a toolbar, the icons only picture the words.
  if (new Set(shapes).size > 3 || (shapes.length > 1 && new Set(shapes).size === shapes.length)) return;
  const inks = unusualColours(featureOf(slots, ({ node }) => colourName(rgbaOf(inkOfIcon(node)))));
  const solids = featureOf(slots, ({ node }) => (node.localName === "svg" && paintOfSvg(node).fill !== "none" ? "filled" : ""));
  slots.forEach(({ node }, at) => {
    const rare = kinds > 1 && (slots.length < count || shapes.filter((shape) => shape === shapes[at]).length * 2 <= count);
    const ink = inks[at] || (rare && !shapes[at] ? colourName(rgbaOf(inkOfIcon(node))) : "");
    const flags = [solids[at], ink].filter(Boolean).map((flag) => " " + flag);
    if (flags.length || (rare && (count > 2 || iconOf(node)))) page.looks.set(node, flags.join("") || (iconOf(node) ? "" : " distinct"));
  });
}

const paintOfSvg = (svg) =>
  findAll(svg, "path, polygon, circle, rect, use, polyline, line")
    .map((shape) => getComputedStyle(shape))
    .find((style) => style.fill !== "none" || style.stroke !== "none") ?? getComputedStyle(svg);

// The colour of a drawing, an icon font's glyph or a dot. Nothing, if the element draws none of these.
function inkOfIcon(element) {
  if (element.localName === "svg")
    return [paintOfSvg(element).fill, paintOfSvg(element).stroke].find((paint) => /^(rgb|color|okl)/.test(paint)) ?? "";
  const style = getComputedStyle(element);
  if (alphaOf(style.backgroundColor) > 0.3) return style.backgroundColor;
  const glyph = getComputedStyle(element, "::before");
  return glyph.content !== "none" && glyph.content !== '""' ? glyph.color : iconOf(element) ? style.color : "";
}

// A table that does not say how it is sorted shows it by the one header that has an arrow.
function noteSorting(row) {
  const headers = [...row.children].filter((cell) => cell.localName === "th" || cell.role === "columnheader");
  if (headers.length < 2 || headers.some((header) => /ending/.test(header.ariaSort))) return;
  const sorted = headers.map((header) => ({ header, arrows: arrowsIn(header) })).filter(({ arrows }) => arrows.length === 1);
  if (sorted.length !== 1) return;
  const [{ header, arrows }] = sorted;
  page.sorted.set(header, arrows[0].down ? "descending" : "ascending");
  if (arrows[0].icon) page.looks.set(arrows[0].icon, "");
}

function arrowsIn(header) {
  const arrows = [];
  for (const part of [header, ...findAll(header, "*")]) {
    // A menu's arrow says nothing of the order.
    if (!isDrawn(part) || part.closest("[aria-haspopup], [aria-expanded], select")?.closest("th, [role=columnheader]")) continue;
    const name = part.firstElementChild && part.localName !== "svg" ? "" : (iconOf(part)?.name ?? "");
    const ways = /^(sort|arrow|caret|chevron|angle|triangle|long-arrow)/.test(name) ? (name.match(/up|down|asc|desc/g) ?? []) : [];
    for (const way of ways) arrows.push({ icon: part, down: way[0] === "d" });
    const own = [...part.childNodes].map((node) => (node instanceof Text ? node.data : "")).join("");
    const drawn = own + getComputedStyle(part, "::before").content + getComputedStyle(part, "::after").content;
    for (const [glyph] of drawn.matchAll(/[▲▴↑⬆▼▾↓⬇]/g)) arrows.push({ icon: null, down: "▼▾↓⬇".includes(glyph) !== isUpsideDown(part) });
  }
  return arrows;
}

function isUpsideDown(element) {
  const turns = [element, ...wrappersOf(element, 1)].map((part) => getComputedStyle(part));
  return (
    turns.filter(({ transform, rotate }) => rotate === "180deg" || (transform !== "none" && new DOMMatrixReadOnly(transform).d < -0.9))
      .length === 1
  );
}
