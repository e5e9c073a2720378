// What is painted over what. A hit test alone cannot tell: it finds transparent overlays, and misses
// click-through and inert ones. So paint decides whether a box covers, and the hit test only its order.

const PICTURES = /^(img|video|iframe|embed|object)$/;

function alphaOf(color) {
  const alpha = /^rgba\(.*, ([\d.]+)\)$|\/ ([\d.]+)\)$/.exec(color);
  return alpha ? Number(alpha[1] ?? alpha[2]) : 1;
}

class Covers {
  constructor(outer) {
    this.fromParent = outer?.covers ?? [];
    this.boxes = [];
  }

  add(element, rect, sight) {
    if (hiddenBy(sight) || sight.outside) return;
    // An element's own overflow does not clip its own box.
    const clips = sight.clips;
    if (sight.topLayer === element)
      this.boxes.push({ element, sight, rect: clips.viewport, pseudo: "::backdrop", alpha: null, above: null });
    const shown = intersect(intersect(rect, clips.clip), clips.view);
    if (hasArea(shown)) this.boxes.push({ element, sight, rect: shown, pseudo: null, alpha: null, above: null });
  }

  // The boxes painted over a good part of `rect`, which `element` drew: [{rect, opaque}].
  over(rect, element, sight) {
    const least = Math.min(8, (rect.bottom - rect.top) / 2);
    const narrowest = Math.min(4, rect.right - rect.left);
    const { top, bottom } = rect;
    const overlaps = ({ rect: other }) =>
      Math.min(bottom, other.bottom) - Math.max(top, other.top) >= least &&
      Math.min(rect.right, other.right) - Math.max(rect.left, other.left) >= narrowest;
    const found = this.fromParent.filter(overlaps);
    for (let index = 0; index < this.boxes.length; index++) {
      const box = this.boxes[index];
      if (box.rect.top >= bottom || box.rect.bottom <= top || box.alpha === 0 || !overlaps(box) || box.element === element) continue;
      box.alpha ??= paintOf(box);
      if (box.alpha < 0.08 || holds(box.element, element) || (box.sight.layer === sight.layer && holds(element, box.element))) continue;
      box.above ??= new Map();
      // Within one layer the order varies by element. Between layers it is the same for all.
      const key = box.sight.layer === sight.layer ? element : sight.layer;
      if (!box.above.has(key)) box.above.set(key, isAbove(box, intersect(rect, box.rect), element, sight));
      if (box.above.get(key)) found.push({ rect: box.rect, opaque: box.alpha >= 0.9, element: box.element });
    }
    return found;
  }
}

const isPainted = (style) =>
  style.backgroundColor !== "rgba(0, 0, 0, 0)" || style.backgroundImage !== "none" || style.backdropFilter !== "none";

function paintOf({ element, sight, pseudo, rect }) {
  const style = getComputedStyle(element, pseudo);
  if (style.visibility !== "visible") return 0;
  const fill = alphaOf(style.backgroundColor) * sight.opacity;
  if (fill >= 0.9) return fill;
  if (/blur/.test(style.backdropFilter)) return 1;
  // A click-through layer that is not solid is a tint or a watermark.
  if (!pseudo && style.pointerEvents === "none") return 0;
  // An icon is mostly transparent.
  if (!pseudo && (PICTURES.test(element.localName) || style.backgroundImage.includes("url(")))
    return rect.right - rect.left > LEAST_PICTURE ? sight.opacity : fill;
  return style.backgroundImage === "none" ? fill : Math.max(fill, 0.5 * sight.opacity);
}

function isAbove(box, overlap, element, sight) {
  if (box.sight.topLayer !== sight.topLayer && !(box.sight.topLayer && sight.topLayer)) return Boolean(box.sight.topLayer);
  const [x, y] = [(overlap.left + overlap.right) / 2, (overlap.top + overlap.bottom) / 2];
  const stack = element.getRootNode().elementsFromPoint(x, y);
  const cover = stack.indexOf(box.element);
  const text = stack.findIndex((hit) => hit === element || (holds(element, hit) && !holds(box.element, hit)));
  if (cover >= 0 && text >= 0) return cover < text;
  return paintsLater(box.element, element);
}

// Stacking order from z-index and document order, for what a hit test cannot reach.
function paintsLater(a, b) {
  const chain = (element) => {
    const ancestors = [];
    for (; element instanceof Element; element = parentOf(element)) ancestors.unshift(element);
    return ancestors;
  };
  const [first, second] = [chain(a), chain(b)];
  const fork = first.findIndex((element, depth) => element !== second[depth]);
  if (fork < 0) return false;
  const level = (elements) => {
    const placed = elements.map((element) => getComputedStyle(element)).filter((style) => style.position !== "static");
    const index = placed.find((style) => style.zIndex !== "auto")?.zIndex;
    return index === undefined ? (placed.length ? 0 : -0.5) : Number(index);
  };
  const [over, under] = [level(first.slice(fork)), level(second.slice(fork))];
  // Among boxes that are not positioned, text is painted after every background.
  if (over !== under || over === -0.5) return over > under;
  return !second[fork] || Boolean(second[fork].compareDocumentPosition(first[fork]) & Node.DOCUMENT_POSITION_FOLLOWING);
}
