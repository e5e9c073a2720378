// Whether text leaves a mark. A quick test of colours picks the suspects; only they are measured, since text is
// hidden only if nothing behind it could set it off.

// Colours this close, of 255 in each channel, cannot be told apart.
const LEAST_CONTRAST = 12;
const WHITE = [255, 255, 255, 1];
const BAND = 256;
// A doubt that no element's own styles can lift.
const UNFOLLOWED = EVERYTHING + 1;
const OWN_PAINT = /^(img|video|canvas|svg|iframe|frame|embed|object|progress|meter)$/;

const colours = new Map();
let swatch = null;
// What the current walk knows of backgrounds. Set by `rootSight`.
let paper = null;

// Any CSS colour as [red, green, blue, alpha].
function rgbaOf(colour) {
  if (!colours.has(colour)) {
    swatch ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    swatch.clearRect(0, 0, 1, 1);
    swatch.fillStyle = colour;
    swatch.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = swatch.getImageData(0, 0, 1, 1).data;
    colours.set(colour, [red, green, blue, alpha / 255]);
  }
  return colours.get(colour);
}

// An unknown colour is null.
function paintOver(top, under) {
  if (top[3] === 1) return top;
  return under && top[3] ? under.map((value, index) => (index < 3 ? top[index] * top[3] + value * (1 - top[3]) : 1)) : under;
}

const blendsInto = (ink, ground) =>
  Boolean(ground) &&
  Math.max(Math.abs(ink[0] - ground[0]), Math.abs(ink[1] - ground[1]), Math.abs(ink[2] - ground[2])) * ink[3] <= LEAST_CONTRAST;

class Paper {
  grounds = new Map();
  bands = null;
  fixed = [];

  constructor(outer) {
    const schemes = `${getComputedStyle(document.documentElement).colorScheme} ${document.querySelector("meta[name=color-scheme]")?.getAttribute("content")}`;
    const dark = schemes.includes("dark") && (!schemes.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
    this.blank = dark ? [18, 18, 18, 1] : WHITE;
    // A frame shows its parent's page through.
    if (outer) this.blank = dark ? null : (outer.ground ?? null);
  }

  // The colour that an element's own and its ancestors' background colours add up to.
  quickGround(element, style) {
    const own = rgbaOf(style.backgroundColor);
    if (own[3] === 1) return own;
    const unknown = [];
    let node = parentOf(element);
    for (; node instanceof Element && !this.grounds.has(node); node = parentOf(node)) unknown.push(node);
    let ground = node instanceof Element ? this.grounds.get(node) : this.blank;
    while ((node = unknown.pop())) this.grounds.set(node, (ground = paintOver(rgbaOf(getComputedStyle(node).backgroundColor), ground)));
    return paintOver(own, ground);
  }

  // The one colour behind a rectangle of an element, or null if there may be more to it.
  sureGround(element, rect) {
    const [ancestors, fills] = [new Set(), []];
    let sealed = null;
    for (let node = element; node instanceof Element; node = parentOf(node)) {
      ancestors.add(node);
      if (fills[0]?.[3] === 1) continue;
      const [style, box] = [getComputedStyle(node), rectOf(node)];
      if (isDecorated(node, style) || style.filter !== "none" || style.mixBlendMode !== "normal") return null;
      const whole = node === document.documentElement || node === document.body;
      // What is scrolled out of a region will be seen against the region.
      if (!whole && style.overflow !== "visible" && !meets(rect, box)) rect = box;
      const fill = rgbaOf(style.backgroundColor);
      if (!fill[3] || !(whole || meets(rect, box))) continue;
      if (!whole && areaOf(intersect(rect, box)) < 0.7 * areaOf(rect)) return null;
      fills.unshift(fill);
      // Nothing from outside can come between a stacking context's background and its text.
      if (fill[3] === 1 && (style.position === "fixed" || style.zIndex !== "auto")) sealed = node;
    }
    const ground = fills.reduce((under, fill) => paintOver(fill, under), this.blank);
    const differs = (other) => {
      if (ancestors.has(other) || (sealed && !holds(sealed, other))) return false;
      const style = getComputedStyle(other);
      if (style.visibility !== "visible") return false;
      return OWN_PAINT.test(localNameOf(other)) || !blendsInto(rgbaOf(style.backgroundColor), ground) || isDecorated(other, style);
    };
    return ground && !this.meeting(rect).some(differs) ? ground : null;
  }

  // The elements whose boxes meet a rectangle, or will once it is scrolled to.
  meeting(rect) {
    if (!this.bands) {
      this.bands = new Map();
      this.index(document);
    }
    const boxes = bandsOf(rect).flatMap((band) => this.bands.get(band) ?? []);
    return [...boxes.filter(({ box }) => meets(box, rect)).map(({ element }) => element), ...this.fixed];
  }

  index(root) {
    for (const element of root.querySelectorAll("*")) {
      if (shadowOf(element)) this.index(shadowOf(element));
      let box = rectOf(element);
      // An empty box may still place a ::before anywhere in its parent.
      if (!hasArea(box) && Element.prototype.checkVisibility.call(element) && parentOf(element) instanceof Element)
        box = rectOf(parentOf(element));
      if (!hasArea(box)) continue;
      if (box.height > innerHeight / 2 && box.width > innerWidth / 4 && /fixed|sticky/.test(getComputedStyle(element).position)) {
        this.fixed = this.fixed.concat(element, ...Element.prototype.querySelectorAll.call(element, "img, video, canvas"));
      }
      for (const band of bandsOf(box)) (this.bands.get(band) ?? this.bands.set(band, []).get(band)).push({ element, box });
    }
  }
}

function bandsOf({ top, bottom }) {
  const first = Math.floor(top / BAND);
  return Array.from({ length: Math.floor(bottom / BAND) - first + 1 }, (_, index) => first + index);
}

// Whether an element paints more than a flat colour and a thin border.
function isDecorated(element, own) {
  const ornate = (style) =>
    style.backgroundImage !== "none" ||
    style.backdropFilter !== "none" ||
    style.borderImageSource !== "none" ||
    /inset|(\S+px ){3}[1-9]\d/.test(style.boxShadow) ||
    /\d\d(\.\d+)?px/.test(style.borderWidth.replace(/\.\d+/g, ""));
  return (
    ornate(own) ||
    ["::before", "::after"].some((which) => {
      const style = getComputedStyle(element, which);
      return style.content !== "none" && (ornate(style) || style.content.includes("url(") || rgbaOf(style.backgroundColor)[3] > 0);
    })
  );
}

const isTiny = (style) => parseFloat(style.fontSize) < 1.5;

function isFaint(element, style, ground) {
  const ink = rgbaOf(style.webkitTextFillColor);
  return (ink[3] < 0.05 || blendsInto(ink, ground)) && !(element instanceof SVGElement);
}

// What an element hands down: the colour behind its text, and whether its INK or its TINY size may hide that.
function enterInk(element, style, may, outer) {
  const ground = may & PAINT ? paintOver(rgbaOf(style.backgroundColor), outer.ground) : outer.ground;
  let doubts = outer.doubts & ~may;
  if (may & TINY && isTiny(style)) doubts |= TINY;
  if (may & INK && isFaint(element, style, ground)) doubts |= INK;
  return ground === outer.ground && doubts === outer.doubts ? outer : { ground, doubts };
}

// `node` is the text, or the element if CSS adds the text.
function isInkless(element, style, node) {
  if (isTiny(style)) return true;
  if (!isFaint(element, style, paper.quickGround(element, style))) return false;
  if (style.textShadow !== "none" || style.webkitTextStrokeWidth !== "0px") return false;
  // Gradient text is transparent, and shows the background of the element that is clipped to it.
  for (let above = element; above instanceof Element; above = parentOf(above)) {
    if (getComputedStyle(above).backgroundClip.includes("text")) return false;
  }
  const ink = rgbaOf(style.webkitTextFillColor);
  if (ink[3] < 0.05) return true;
  if (node === element) return false; // Its place is not known.
  range.selectNodeContents(node);
  const rect = plainRect(range.getBoundingClientRect());
  return hasArea(rect) && blendsInto(ink, paper.sureGround(element, rect));
}
