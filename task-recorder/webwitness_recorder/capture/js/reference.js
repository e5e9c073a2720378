// The audit's aids: a plain copy of the rendered tree, and where each part of it was drawn.
// It uses none of the observation's selecting or grouping, so that it can show their mistakes. What the observation
// read from styles and positions, which the copy does not hold, is added in attributes beside the plain markup.

const LEFT_OUT = new Set("head script style template noscript defs symbol metadata link meta source track".split(" "));
const KEPT_ATTRIBUTE =
  /^(id|class|role|href|alt|title|placeholder|datetime|type|name|for|colspan|rowspan|scope|label|min|max|size|multiple|required|readonly|contenteditable|aria-[a-z]+)$/;
const BOXED_ATTRIBUTE = /^(role|title|datetime|contenteditable|aria-(?!hidden))/;
const BOXED_TAGS = new Set(
  "a button input select textarea summary label img svg canvas video progress meter iframe frame object embed".split(" "),
);
const CHILDLESS = new Set("input textarea img canvas video audio embed object progress meter br hr".split(" "));
// A word, or one character of a script that is written without spaces.
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{1,24}/gu;
const ARROW_WIDTH = 15;
const XML_WORK = /[&<>"\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;
const XML_ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

const xml = (text) => text.replace(XML_WORK, (character) => XML_ENTITIES[character] ?? " ");

let inferences = new WeakMap();

function noteInferences() {
  inferences = new WeakMap();
  const note = (element, name, texts) => {
    const value = texts.map((text) => xml(text.trim()).replaceAll("\t", " ").replaceAll("\n", "&#10;")).join("&#9;");
    inferences.set(element, { ...inferences.get(element), [name]: value });
  };
  for (const [element, control] of page.controls) {
    const labels = [...control.aliases, control.fallbackName].filter(Boolean);
    if (labels.length) note(element, "ww-label", labels);
    if (page.composites.byField.has(element) || (control.aliases.length && control.values.length))
      note(element, "ww-value", control.values);
  }
  for (const set of page.composites.sets.values()) {
    if (set.name) note(set.box, "ww-label", [set.name]);
    if (String(set)) note(set.box, "ww-value", set.values);
  }
  for (const [node, flags] of page.looks) if (flags) note(node instanceof Element ? node : parentOf(node), "ww-looks", [flags]);
  for (const [header, flag] of page.sorted) note(header, "ww-sort", [flag]);
}

function reference({ outer, origin, first }) {
  const copy = new Reference(outer, origin, first);
  if (document.documentElement) copy.walk(document.documentElement, rootSight(outer));
  return {
    url: location.href,
    html: copy.html.join(""),
    boxes: copy.measure(),
    count: copy.drawn.length,
    frames: copy.frames.map((frame) => frame()),
  };
}

class Reference {
  constructor(outer, origin, first) {
    this.origin = origin;
    this.first = first;
    this.html = [];
    this.drawn = [];
    this.frames = [];
    this.covers = new Covers(outer);
    this.generated = new Generated();
    this.styles = new StyleIndex(document.getElementsByTagName("*").length);
  }

  walk(root, sight) {
    const ink = { ground: paper.blank, doubts: 0 };
    /** @type {(string | Function | [any, any])[]} */
    const stack = [[root, { sight, ink, shown: true, visible: true, struck: false, inShadow: false, depth: 0, parent: null }]];
    while (stack.length) {
      const entry = stack.pop();
      if (typeof entry === "string") this.html.push(entry);
      else if (typeof entry === "function") entry();
      else if (entry[0] instanceof Text) this.text(entry[0].data, entry[1], { node: entry[0] });
      else if (entry[0] instanceof Element) this.element(entry[0], entry[1], stack);
    }
  }

  number(thing, state) {
    return ` n="${this.first + this.drawn.push({ ...thing, sight: state.sight, element: thing.element ?? state.parent }) - 1}"`;
  }

  text(data, state, thing, from = "") {
    if (!/\S/.test(data)) {
      if (data) this.html.push(" ");
      return;
    }
    const blank =
      state.ink.doubts &&
      !CHILDLESS.has(state.parent.localName) &&
      isInkless(state.parent, getComputedStyle(state.parent), thing.node ?? state.parent);
    const number = state.shown && state.visible && !blank ? this.number({ ...thing, data }, state) : "";
    this.html.push(
      `<ww-text${number}${from && ` from="${from}"`}${state.struck ? ' struck=""' : ""}>${xml(data).replaceAll("\r", " ")}</ww-text>`,
    );
  }

  element(node, outer, stack) {
    const element = node instanceof HTMLFormElement ? unshadowed(node) : node;
    const tag = element.localName;
    if (LEFT_OUT.has(tag) || (tag === "input" && element.type === "hidden")) return;
    const names = element.getAttributeNames();
    const shadow = shadowOf(element);
    const state = { ...outer, depth: outer.depth + 1, parent: node, inShadow: outer.inShadow || Boolean(shadow) };
    let attributes = "";
    let may = 0;
    let style = null;
    if (state.shown) {
      style = getComputedStyle(node);
      const display = style.display;
      const inline = display === "inline" || display === "contents";
      const styled = state.inShadow || names.some((name) => TRAITS.get(name) === STYLED);
      may = styled ? EVERYTHING : this.styles.bits(node, tag, element.getAttribute("class"), element.getAttribute("id"));
      state.shown = display === "contents" || element.checkVisibility() || (display !== "none" && /^(option|optgroup|title)$/.test(tag));
      if (state.shown && may) this.restyle(node, style, may, inline && !CHILDLESS.has(tag), state);
      if (!state.shown) attributes += ' ww-hidden=""';
      else if (!inline) attributes += ' ww-block=""';
      if (state.shown && may & PAINT && (!inline || CHILDLESS.has(tag))) this.covers.add(node, rectOf(node), state.sight);
    }
    let boxed = BOXED_TAGS.has(tag);
    for (const name of names) {
      if (!KEPT_ATTRIBUTE.test(name) || (name.startsWith("aria-value") && isSecret(node))) continue;
      const value = element.getAttribute(name);
      attributes += ` ${name}="${xml(name === "href" ? value.replace(/^(data|javascript):.*|^(\w+:\/\/)[^/?#]*@/is, "$1$2") : value)}"`;
      boxed ||= BOXED_ATTRIBUTE.test(name);
    }
    for (const [name, value] of Object.entries(inferences.get(node) ?? {})) {
      attributes += ` ${name}="${value}"`;
      boxed = true;
    }
    if (boxed && state.shown && state.visible)
      attributes += this.number({ element: node }, CHILDLESS.has(tag) || tag === "select" ? ownBox(node, state) : state);
    // The XML parser's depth is limited, so very deep trees go on as siblings.
    const framed = holdsDocument(node, tag);
    const name = framed ? "ww-frame" : /^[a-z][a-z0-9-]*$/i.test(tag) && !tag.startsWith("ww-") ? tag : "span";
    const flat = state.depth > MAX_DEPTH && element.firstElementChild;
    this.html.push(`<${name}${attributes}${liveState(element, tag)}`);
    if (name === "ww-frame") {
      this.frame(node, state);
      return;
    }
    this.html.push(flat ? `></${name}>` : ">");
    if (!flat) stack.push(`</${name}>`);
    if (state.shown) this.drawnText(node, tag, style, may, state, stack);
    if (CHILDLESS.has(tag)) return;
    const slotted = tag === "slot" ? element.assignedNodes?.() : null;
    const children = slotted?.length ? slotted : (shadow ?? element).childNodes;
    const skipped =
      (tag === "details" && !element.open) ||
      tag === "select" ||
      tag === "option" ||
      tag === "title" ||
      (may & SKIP && style.contentVisibility === "hidden");
    const unseen = skipped ? { ...state, visible: false } : state;
    for (let index = children.length; index--;) stack.push([children[index], children[index] instanceof Text ? unseen : state]);
  }

  restyle(node, style, may, inline, state) {
    state.sight = enterSight(node, style, may, inline || (node instanceof SVGElement && node.localName !== "svg"), state.sight);
    if (may & VISIBILITY) state.visible = style.visibility === "visible";
    if ((may & STRIKE && style.textDecorationLine.includes("line-through")) || (may & MOVE && isRuledThrough(node, style)))
      state.struck = true;
    else if (state.struck && !hiddenBy(state.sight) && /^inline-/.test(style.display)) state.struck = false;
    state.ink = enterInk(node, style, may, state.ink);
  }

  // Text that is drawn but is no text node.
  drawnText(node, tag, style, may, state, stack) {
    const put = (data, from, thing = {}) => data && this.text(data, state, { element: node, ...thing }, from);
    if (tag === "li") put(this.generated.marker(node, style), "marker");
    if (tag === "canvas") {
      const box = rectOf(node);
      const [across, down] = [box.width / node.width, box.height / node.height];
      for (const [data, x, y, width, height] of canvasTexts(node)) {
        put(data, "canvas", { rect: new DOMRect(box.left + x * across, box.top + y * down, width * across, height * down) });
        this.html.push(" ");
      }
    } else if (tag === "select") {
      for (const option of node.selectedOptions) put(option.label, "value", { field: !node.multiple && node.size <= 1 });
    } else if (tag === "input" || tag === "textarea") {
      const shows = !/^(checkbox|radio|range|color|image|file)$/.test(node.type);
      if (shows && !node.value) put(node.placeholder, "placeholder");
      else if (shows && !isSecret(node)) put(node.value, "value", { field: true });
      // The browser draws its bubble only at the field that has the focus.
      if (node.validationMessage && !isSecret(node) && (!node.validity.valueMissing || reportedInvalid.has(node))) {
        put(node.validationMessage, "validation", { undrawn: true });
      }
    } else if (may & PSEUDO) {
      put(this.generated.pseudo(node, "::before")?.text, "css");
      stack.push(() => put(this.generated.pseudo(node, "::after")?.text, "css"));
    }
  }

  frame(owner, state) {
    const box = rectOf(owner);
    if (!state.shown || !state.visible || hiddenBy(state.sight) || box.width <= 2 || box.height <= 2) {
      this.html.push("></ww-frame>");
      return;
    }
    this.html.push("\0</ww-frame>");
    this.frames.push(() => ({ key: frameKeyOf(owner), outer: frameSight(owner, state.sight, this.covers) }));
  }

  // The layout's boxes, as JSON without the enclosing brackets.
  measure() {
    return this.drawn
      .map((thing) => {
        let rect = thing.rect ?? (thing.node ? textRect(thing.node, 0, thing.data.length) : boxOf(thing.element));
        // Under `content-visibility: auto`, text has no box of its own until it nears the screen.
        if (!hasArea(rect) && !thing.element.checkVisibility({ contentVisibilityAuto: true })) rect = boxOf(thing.element);
        const place = locate(rect, thing.sight);
        const words = place.shown && !place.hidden && thing.data && !thing.undrawn ? this.words(thing, rect) : "";
        return `[${this.box(rect, thing)}${words && `,[${words}]`}]`;
      })
      .join(",");
  }

  words(thing, whole) {
    const spans = [];
    const text = thing.field ? fieldMetrics(thing.element, whole) : null;
    if (!thing.node && !text) return "";
    let [units, points] = [0, 0];
    for (const { 0: word, index } of thing.data.matchAll(WORD)) {
      const start = points + [...thing.data.slice(units, index)].length;
      [units, points] = [index + word.length, start + [...word].length];
      const rect = text ? text.rect(index, units) : textRect(thing.node, index, units);
      spans.push(`[${start},${points},${this.box(rect, text ? { ...thing, sight: text.sight(thing.sight) } : thing)}]`);
    }
    return spans.join(",");
  }

  box(rect, { sight, element, undrawn, data }) {
    const place = locate(rect, sight);
    let seen = "visible";
    if (place.hidden === HIDDEN) seen = "hidden";
    else if (place.hidden || undrawn) seen = "not_drawn";
    else if (place.clipped && (place.shown || place.zone === "aside")) seen = "clipped";
    // Half a line of text cannot be read, while half of a large picture is still a picture.
    else if (!place.shown || (areaOf(place.shown) < 0.7 * areaOf(rect) && place.shown.bottom - place.shown.top < 40)) seen = "off_screen";
    else {
      const over = this.covers
        .over(place.shown, element, sight)
        .filter(
          (cover) =>
            (data || !holds(element, cover.element ?? null)) && areaOf(intersect(cover.rect, place.shown)) > 0.3 * areaOf(place.shown),
        );
      if (over.length) seen = over.some((cover) => cover.opaque) ? "covered" : "dimmed";
    }
    const [x, y, across, down] = this.origin;
    const drawn = [x + across * rect.left, y + down * rect.top, across * rect.width, down * rect.height];
    return `${drawn.map(Math.round)},"${seen}"`;
  }
}

function textRect(node, start, end) {
  range.setStart(node, start);
  range.setEnd(node, end);
  return range.getBoundingClientRect();
}

// A field's or a picture's own overflow does not clip its box.
function ownBox(node, state) {
  const { clips } = state.sight;
  if (clips.owner !== node || clips.clip === clips.parent.clip) return state;
  return { ...state, sight: { ...state.sight, clips: clips.parent, faded: state.sight.faded || clips.shut } };
}

// A range cannot reach into a field, so a value that overflows one is measured in the field's font.
function fieldMetrics(field, box) {
  const [wide, list] = [field.localName !== "textarea", field.localName === "select"];
  if (!list && (wide ? field.scrollWidth <= field.clientWidth + 1 : field.scrollHeight <= field.clientHeight + 1)) return null;
  const style = getComputedStyle(field);
  const pen = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), {
    font: `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`,
  });
  const left = box.left + field.clientLeft + parseFloat(style.paddingLeft) - field.scrollLeft;
  const height = parseFloat(style.fontSize) * 1.2;
  const value = list ? field.selectedOptions[0].label : field.value;
  // A list does not scroll, so only measuring tells that its choice is cut off.
  const inset = list ? parseFloat(style.paddingRight) + (style.appearance === "none" ? 0 : ARROW_WIDTH) : 0;
  const room = new DOMRect(box.left, box.top, box.width - inset, box.height);
  if (list && left + pen.measureText(value).width <= room.right + 1) return null;
  return {
    rect(start, end) {
      // A text area's lines wrap where we cannot see, so its words are spread evenly over its height.
      if (!wide)
        return new DOMRect(
          box.left,
          box.top - field.scrollTop + (start / field.value.length) * (field.scrollHeight - height),
          box.width,
          height,
        );
      const offset = pen.measureText(value.slice(0, start)).width;
      return new DOMRect(left + offset, box.top + (box.height - height) / 2, pen.measureText(value.slice(start, end)).width, height);
    },
    sight: (sight) => ({ ...sight, clips: { ...sight.clips, clip: intersect(sight.clips.clip, room) } }),
  };
}

function liveState(element, tag) {
  const flag = (name, on) => (on ? ` ${name}=""` : "");
  if (tag === "option") return flag("selected", element.selected) + flag("disabled", element.disabled);
  if (tag === "details" || tag === "dialog") return flag("open", element.open);
  if (tag === "progress" || tag === "meter" || tag === "data") return ` value="${xml(String(element.value))}"`;
  if (tag !== "input" && tag !== "select" && tag !== "textarea" && tag !== "button") return "";
  let state = flag("disabled", element.matches(":disabled"));
  if (tag === "button") return state;
  state += flag(
    "ww-invalid",
    element.willValidate && !element.validity.valid && (!element.validity.valueMissing || reportedInvalid.has(element)),
  );
  if (element.type === "checkbox" || element.type === "radio")
    return state + flag("checked", element.checked) + flag("ww-mixed", element.indeterminate);
  if (isSecret(element)) return state + flag("ww-masked", element.value);
  const value = element.type === "file" ? Array.from(element.files, (file) => file.name).join(", ") : element.value;
  return tag === "select" ? state : `${state} value="${xml(value).replaceAll("\n", "&#10;")}"`;
}
