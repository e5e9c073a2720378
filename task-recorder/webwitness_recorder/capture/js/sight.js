// Geometry: whether something is drawn, and where. A "sight" is what an element's ancestors do to it.

const SR_ONLY = 2,
  HIDDEN = 4;
const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
// Text parked this far off the page is meant for screen readers. Nearer, it is a closed drawer.
const PARKED = 900;
// The usual -9999px that leaves an icon with its words for screen readers only.
const TEXT_INDENT = 9000;
// A block this far from the screen has nothing on it.
const FAR = 200;

const range = document.createRange();
const domRectOf = unbound(Element, "getBoundingClientRect");

// Each read of a DOMRect is a call into the browser, and ours are read many times.
function plainRect({ left, top, width, height }) {
  return { left, top, right: left + width, bottom: top + height, width, height };
}

const rectOf = (element) => plainRect(domRectOf(element));

function intersect(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

const areaOf = (rect) => (rect.right - rect.left) * (rect.bottom - rect.top);
const hasArea = (rect) => rect.right - rect.left > 0.5 && rect.bottom - rect.top > 0.5;
const meets = (a, b) =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.5;

// `outer` is what the parent frame does to this one: see `frameSight`.
function rootSight(outer) {
  paper = new Paper(outer);
  const viewport = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  const root = document.documentElement;
  // A right-to-left page scrolls leftwards from its origin.
  const spill = getComputedStyle(document.body ?? root).direction === "rtl" ? root.scrollWidth - root.clientWidth : 0;
  const reach = { ...EVERYWHERE, left: -scrollX - spill, top: -scrollY };
  const clips = {
    owner: null,
    parent: null,
    viewport,
    reach,
    shut: 0,
    scrolls: false,
    view: outer ? intersect(viewport, outer.view) : viewport,
    clip: EVERYWHERE,
  };
  return {
    clips,
    faded: outer?.hidden ?? 0,
    opacity: 1,
    layer: null,
    topLayer: null,
    far: outer?.zone ?? "",
    near: false,
    outside: outer?.zone ?? "",
  };
}

const hiddenBy = (sight) => sight.faded || sight.clips.shut;

// The sight inside an element. `may` says which of its styles can differ from the default.
function enterSight(element, style, may, inline, sight) {
  if (may & MOVE && !inline) sight = position(element, style, sight);
  else if (may & MOVE && style.position === "relative") sight = { ...sight, layer: element };
  if (may & FADE) {
    const opacity = Number(style.opacity);
    if (opacity < 1) sight = { ...sight, opacity: sight.opacity * opacity, faded: opacity < 0.05 ? HIDDEN : sight.faded };
  }
  if (may & MASK) {
    const masked = /^(inset\((50|100)%\)|inset\([^)]*100%|circle\(0(px|%)|polygon\((0(px|%) 0(px|%),? ?)+\))/.test(style.clipPath);
    const { filter } = style;
    if (masked || filter.includes("opacity(0)")) sight = { ...sight, faded: sight.faded || hiddenKind(rectOf(element)) };
    else if ((filter !== "none" && isBlurred(style)) || (!inline && isFlattened(style))) sight = { ...sight, faded: HIDDEN };
  }
  if (may & OVERFLOW && !inline && style.overflow !== "visible") sight = overflow(element, style, sight);
  return sight;
}

// Past reading, as a spoiler or the text behind a paywall is.
function isBlurred(style) {
  const radius = /blur\(([\d.]+)px/.exec(style.filter)?.[1];
  return Boolean(radius) && Number(radius) >= parseFloat(style.fontSize) / 4;
}

// Scaled to nothing, as a closed menu often is.
function isFlattened({ transform, scale }) {
  if (scale !== "none" && /(^| )0( |$)/.test(scale)) return true;
  if (transform === "none") return false;
  const { a, b, c, d } = new DOMMatrixReadOnly(transform);
  return Math.abs(a * d - b * c) < 1e-4;
}

function hiddenKind(rect) {
  return rect.width <= 2 && rect.height <= 2 ? SR_ONLY : HIDDEN;
}

function position(element, style, sight) {
  const scheme = style.position;
  if (scheme === "static") return sight;
  sight = { ...sight, layer: element };
  if (scheme !== "absolute" && scheme !== "fixed") return sight;
  // Only the containing block and its ancestors clip a positioned element.
  const container = element.offsetParent;
  while (sight.clips.parent && !(container && holds(sight.clips.owner, container))) sight.clips = sight.clips.parent;
  if (Element.prototype.matches.call(element, ":modal, :popover-open")) Object.assign(sight, { topLayer: element, faded: 0, opacity: 1 });
  if (scheme === "fixed" && !sight.clips.parent)
    sight.clips = { ...sight.clips, parent: sight.clips, owner: element, reach: sight.clips.viewport };
  const edges = style.clip === "auto" ? null : style.clip.match(/-?[\d.]+/g);
  if (edges?.length === 4 && (edges[1] - edges[3] <= 1 || edges[2] - edges[0] <= 1)) sight.faded ||= SR_ONLY;
  return sight;
}

function overflow(element, style, sight) {
  const root = document.documentElement;
  // The root's overflow, or else the body's, belongs to the viewport.
  if (element === root || (element === document.body && getComputedStyle(root).overflow === "visible")) return sight;
  if (!(element instanceof HTMLElement) || /^table-(row|.*-group)$/.test(style.display)) return sight;
  const box = rectOf(element);
  const outer = sight.clips;
  const clips = {
    ...outer,
    owner: element,
    parent: outer,
    scrolls: false,
    view: { ...outer.view },
    clip: { ...outer.clip },
    reach: { ...outer.reach },
  };
  const axes = [
    [style.overflowX, "left", "right", element.scrollWidth > element.clientWidth + 1],
    [style.overflowY, "top", "bottom", element.scrollHeight > element.clientHeight + 1],
  ];
  for (const [mode, start, end, overflows] of axes) {
    if (mode === "visible") continue;
    if (box[end] - box[start] < 1 || hiddenKind(box) === SR_ONLY) clips.shut ||= box.width && box.height ? hiddenKind(box) : HIDDEN;
    clips.clip[start] = Math.max(outer.clip[start], box[start]);
    clips.clip[end] = Math.min(outer.clip[end], box[end]);
    if (overflows && (mode === "auto" || mode === "scroll")) {
      // What a scroll region holds can be reached, whatever clips the region itself.
      clips.scrolls = true;
      clips.view[start] = Math.max(outer.view[start], clips.clip[start]);
      clips.view[end] = Math.min(outer.view[end], clips.clip[end]);
      clips.clip[start] = clips.reach[start] = -Infinity;
      clips.clip[end] = clips.reach[end] = Infinity;
    }
  }
  return { ...sight, clips };
}

// Where a rectangle lies, as {zone, hidden, clipped, shown}. `shown` is its part on screen, if any.
function locate(rect, sight) {
  const { view, clip, reach, viewport } = sight.clips;
  const place = { zone: "aside", hidden: hiddenBy(sight), clipped: false, shown: null };
  if (!hasArea(rect)) place.hidden ||= HIDDEN;
  else if (!meets(rect, reach)) {
    // A carousel's earlier slides lie off the page too, but it is their box that hides them.
    const slide =
      clip.left >= reach.left && clip.right < Infinity && meets(clip, reach) && rect.right <= clip.left && rect.left > -TEXT_INDENT;
    if (!slide) place.hidden ||= rect.right < reach.left - PARKED || rect.bottom < reach.top - PARKED ? SR_ONLY : HIDDEN;
  }
  // Glyph boxes stick out of tight line boxes without losing any ink.
  const slack = Math.min(6, (rect.bottom - rect.top) * 0.3);
  place.clipped =
    rect.left < clip.left - 2 || rect.right > clip.right + 2 || rect.top < clip.top - slack || rect.bottom > clip.bottom + slack;
  const kept = clip === EVERYWHERE ? rect : intersect(rect, clip);
  if (place.clipped && !hasArea(kept)) return place;
  const shown = intersect(kept, view);
  if (sight.outside) place.zone = sight.outside;
  else if (hasArea(shown)) Object.assign(place, { zone: "screen", shown });
  else if (kept.top >= viewport.bottom && view.top >= viewport.bottom) place.zone = "below";
  else if (view.bottom <= 0 || kept.bottom <= view.top + 0.5) place.zone = "above";
  else if (kept.top >= view.bottom - 0.5) place.zone = "below";
  return place;
}

// The zone of everything in a block that lies well off screen, so that none of it needs measuring.
function farZone(element, rect, sight) {
  const { viewport, clip, reach } = sight.clips;
  if (sight.outside || !hasArea(rect) || rect.left < reach.left || rect.bottom > reach.bottom) return "";
  const below = rect.top > viewport.bottom + FAR;
  if (!below && rect.bottom > -FAR) return "";
  if (clip !== EVERYWHERE) {
    if (locate(rect, sight).clipped) return "";
    if (element.scrollWidth > element.clientWidth + 1 || element.scrollHeight > element.clientHeight + 1) return "";
  }
  if (below) return "below";
  return rect.top >= reach.top && rect.top + element.scrollHeight < -FAR ? "above" : "";
}

// What a frame's document needs to know of its surroundings, in its own coordinates.
function frameSight(owner, sight, covers) {
  const box = rectOf(owner);
  // A frame may be drawn scaled or zoomed.
  const [across, down] = [(box.right - box.left) / owner.offsetWidth || 1, (box.bottom - box.top) / owner.offsetHeight || 1];
  const style = getComputedStyle(owner);
  const x = box.left + across * (owner.clientLeft + parseFloat(style.paddingLeft));
  const y = box.top + down * (owner.clientTop + parseFloat(style.paddingTop));
  const shift = ({ left, top, right, bottom }) => ({
    left: (left - x) / across,
    top: (top - y) / down,
    right: (right - x) / across,
    bottom: (bottom - y) / down,
  });
  const place = locate(box, sight);
  return {
    origin: [x, y, across, down],
    view: shift(place.shown ?? box),
    zone: place.shown ? "" : place.zone,
    hidden: place.hidden,
    ground: paper.sureGround(owner, box),
    covers: place.shown ? covers.over(place.shown, owner, sight).map(({ rect, opaque }) => ({ rect: shift(rect), opaque })) : [],
  };
}
