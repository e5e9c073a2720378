// The tree that the walk builds: blocks, which hold runs of inline content and other blocks.

const STRUCK = 1;
const OPENERS = ["", "[struck: ", "[hidden sr-only: ", "[hidden sr-only: [struck: ", "[hidden: "];
const CLOSERS = ["", "]", "]", "]]", "]"];

function modeOf({ sight, struck, inkless }) {
  const hidden = hiddenBy(sight);
  return inkless || hidden & HIDDEN ? HIDDEN : hidden | struck;
}

class Block {
  constructor(element, tag, base) {
    this.element = element;
    this.tag = tag;
    this.base = base; // The mode that an enclosing mark already states.
    this.children = [];
    this.run = null;
    this.kind = ""; // table, row, cell, header, item, region or frame
    this.key = tag; // Siblings with one key may be cards of one kind.
    this.head = null; // The mark that names a region or a table.
    this.heading = 0;
    this.sideways = false;
    this.grid = false;
    this.placed = false; // By coordinates, so its place in the document says nothing.
    this.code = false;
    this.heavy = false; // Holds a table, a region or a frame, so it cannot be put on one line.
    this.space = false;
    this.leadingSpace = false;
    this.split = false;
    this.indent = "";
    this.sight = this.outerClips = this.missing = null;
    this.name = "";
    this.scrolls = false;
    this.rows = null; // Its content, if all of it is drawn as rows of boxes.
  }

  // Append text or a mark. `node` drew it; `start` and `end` are offsets if that is a text node.
  put(part, context, node, start = -1, end = -1) {
    let run = this.run;
    if (!run) {
      if (!this.children.length) this.leadingSpace = this.space;
      this.children.push((run = this.run = new Run(context.sight)));
      this.space = false;
    }
    const whole = modeOf(context);
    const mode = whole & ~this.base;
    if (mode !== run.mode && run.mode) run.parts.push(CLOSERS[run.mode]);
    if (this.space) run.parts.push(part instanceof LabelText ? part.space() : " ");
    if (mode !== run.mode && mode) run.parts.push(OPENERS[mode]);
    run.parts.push(part);
    run.mode = mode;
    this.space = false;
    if (whole & (HIDDEN | SR_ONLY)) {
      if (whole & SR_ONLY) run.spoken = context.sight.layer ?? node;
      this.split = true;
      return;
    }
    const span = run.spans[run.spans.length - 1];
    if (span && !this.split && start >= 0 && span.start >= 0) {
      span.last = node;
      span.end = end;
    } else {
      run.spans.push({ first: node, start, last: node, end, content: part instanceof Block ? part : (part.content ?? null) });
    }
    this.split = false;
  }

  add(block) {
    this.run = null;
    this.children.push(block);
    if (block.heavy) this.heavy = true;
  }

  // How many runs it holds, counting no further than `limit`.
  size(limit) {
    let count = 0;
    for (let index = 0; index < this.children.length && count <= limit; index++) {
      const child = this.children[index];
      count += child instanceof Run ? 1 : child.size(limit - count);
    }
    return count;
  }

  edgeRun(last) {
    for (const child of last ? this.children.toReversed() : this.children) {
      const run = child instanceof Run ? child : child.edgeRun(last);
      if (run) return run;
    }
    return null;
  }

  // As a part of another run.
  toString() {
    return flatText(this);
  }
}

class Run {
  constructor(sight) {
    this.sight = sight;
    this.parts = [];
    this.spans = [];
    this.mode = 0;
    this.hasText = false;
    this.spoken = null;
    this.indent = "";
  }

  text() {
    const parts = this.parts;
    return ((parts.length === 1 ? String(parts[0]) : parts.join("")) + CLOSERS[this.mode]).trim();
  }

  rects() {
    const rects = [];
    for (const span of this.spans) addSpanRects(rects, span);
    return rects;
  }

  // A control is covered if its words are. A badge on its corner, or a button inside a field, hides nothing.
  isCovered(covers) {
    return this.spans.some((span) => {
      const inner = [];
      if (span.content instanceof Block) forEachRun(span.content, (run) => run.hasText && run.spans.length && inner.push(run));
      if (inner.length) return inner.some((run) => run.isCovered(covers));
      return addSpanRects([], span).some((rect) => {
        const { shown, hidden } = locate(rect, this.sight);
        const over = shown && !hidden ? covers.over(shown, span.start < 0 ? span.first : parentOf(span.first), this.sight) : [];
        return over.some(
          (cover) =>
            span.start >= 0 || (!holds(span.first, cover.element ?? null) && areaOf(intersect(cover.rect, shown)) > areaOf(shown) / 2),
        );
      });
    });
  }

  // The finished text and its zone. Hidden text has no zone.
  place(covers) {
    const text = this.text();
    if (!text) return null;
    if (!this.spans.length) return new Line(text, this.spoken ? zoneNear(this.spoken, this.sight) : "");
    if (this.sight.far && !this.sight.outside) return new Line(text, this.sight.far);
    const { first, start } = this.spans[0];
    const element = start < 0 ? first : parentOf(first);
    let zone = "",
      spoken = false,
      clipped = false,
      covered = false;
    for (const rect of this.rects()) {
      const place = hasArea(rect) ? locate(rect, this.sight) : null;
      spoken ||= place?.hidden === SR_ONLY;
      if (!place || place.hidden) continue;
      zone = nearer(zone, place.zone);
      clipped ||= place.clipped;
      covered ||= Boolean(place.shown) && covers.over(place.shown, element, this.sight).length > 0;
    }
    if (!zone) return new Line(`${OPENERS[spoken ? SR_ONLY : HIDDEN]}${text}]`, spoken ? zoneNear(element, this.sight) : "");
    const marked = clipped ? `[clipped: ${text}]` : text;
    return new Line(covered && this.isCovered(covers) ? `[covered: ${marked}]` : marked, zone);
  }
}

class Line {
  constructor(text, zone) {
    this.text = text;
    this.zone = zone;
    this.marker = "";
    this.pieces = 1;
    this.stacked = false; // Its pieces are drawn one above the other.
    this.flat = null;
    this.frame = null;
  }
}

// A label's text. It is emptied if it becomes its control's name, so that it is said once.
class LabelText {
  constructor(text) {
    this.text = text;
    this.spaces = [];
  }

  space() {
    return this.spaces[this.spaces.push(new LabelText(" ")) - 1];
  }

  erase() {
    for (const part of [this, ...this.spaces]) part.text = "";
  }

  toString() {
    return this.text;
  }
}

function addSpanRects(rects, { first, start, last, end }) {
  if (start < 0) {
    rects.push(boxOf(first));
    return rects;
  }
  range.setStart(first, start);
  range.setEnd(last, end);
  const list = range.getClientRects();
  for (let index = 0, count = list.length; index < count; index++) addRect(rects, plainRect(list[index]));
  return rects;
}

// Pieces that touch on one line count as one, since a sentence full of markup has very many.
function addRect(rects, rect) {
  const last = rects[rects.length - 1];
  if (!last || rect.top < last.top - 2 || rect.bottom > last.bottom + 2 || rect.left < last.left || rect.left > last.right + 1)
    rects.push(rect);
  else if (rect.right > last.right) Object.assign(last, { right: rect.right, width: rect.right - last.left });
}

const ZONE_ORDER = ["screen", "above", "below", "aside", ""];
const nearer = (a, b) => (a === b || ZONE_ORDER.indexOf(a) < ZONE_ORDER.indexOf(b) ? a : b);

// An element with `display: contents` has no box of its own.
function boxOf(element) {
  const box = rectOf(element);
  if (hasArea(box)) return box;
  range.selectNodeContents(element);
  const content = range.getBoundingClientRect();
  const parent = parentOf(element);
  return hasArea(content) || !(parent instanceof Element) ? content : boxOf(parent);
}

// Text for screen readers has no place of its own, so it goes with what holds it.
function zoneNear(node, sight) {
  const parent = parentOf(node);
  if (sight.outside || !(parent instanceof Element)) return sight.outside;
  const { top, bottom } = boxOf(parent);
  const { viewport } = sight.clips;
  return bottom <= 0 ? "above" : top >= viewport.bottom ? "below" : "screen";
}

// A block's content on one line, inside a mark or another run.
function flatText(block, clips = block.outerClips) {
  if (typeof block === "string") return block;
  let flat = "";
  for (const child of block.children) {
    let text = child instanceof Run ? child.text() : flatText(child, clips);
    // The enclosing run is placed as a whole. Only a clip of this run's own is news.
    if (text && child instanceof Run && child.sight.clips !== clips && !child.sight.far) {
      const own = { ...child.sight, clips: { ...child.sight.clips, clip: ownClip(child.sight.clips, clips) } };
      if (child.rects().some((rect) => hasArea(rect) && locate(rect, own).clipped)) text = `[clipped: ${text}]`;
    }
    if (text) flat = flat ? `${flat} ${text}` : text;
  }
  return flat;
}

function ownClip(clips, outer) {
  let clip = EVERYWHERE;
  for (; clips.parent && clips !== outer; clips = clips.parent) {
    if (clips.clip !== clips.parent.clip && !clips.scrolls) clip = intersect(clip, rectOf(clips.owner));
  }
  return clip;
}
