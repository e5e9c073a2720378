// Which region a scroll moves, and whether the page answered an input at all.

const roomOf = (region, vertical) => (vertical ? region.scrollHeight - region.clientHeight : region.scrollWidth - region.clientWidth);

// Without a target: the page, unless a dialog lies over it, or it has only its margins to move by.
function mainRegion(vertical) {
  const page = document.scrollingElement;
  const middle = lineage(elementAt(innerWidth / 2, innerHeight / 2));
  // Hit tests count only what is in sight and on top.
  const shares = new Map();
  for (let across = 0.5; across < 12; across++) {
    for (let down = 0.5; down < 8; down++) {
      const under = lineage(elementAt((innerWidth * across) / 12, (innerHeight * down) / 8));
      const region = under.find((each) => each !== page && scrolls(each, vertical));
      if (region) shares.set(region, (shares.get(region) ?? 0) + (middle.includes(region) ? 2 : 1));
    }
  }
  const regions = [...shares.keys()].sort((a, b) => shares.get(b) - shares.get(a));
  const corner = lineage(elementAt(2, innerHeight - 20));
  const modal = middle.find((each) => each.matches(":modal, [aria-modal=true]") || (each.matches(DIALOGS) && corner.some(isVeil)));
  const inModal = modal && regions.find((each) => lineage(each).includes(modal) || middle.includes(each));
  if (inModal || !page || !scrolls(page, vertical)) return inModal || regions[0];
  const slight = roomOf(page, vertical) < 0.15 * (vertical ? innerHeight : innerWidth);
  if (slight && middle[0]?.matches("iframe, frame") && !regions.length) return null;
  return (slight && regions.find((each) => shares.get(each) > 6 && roomOf(each, vertical) > roomOf(page, vertical))) || page;
}

// The distance is `pixels`, or else `screens` of the region that scrolls.
function scrollRegion(element, vertical, pixels, screens) {
  const region = element
    ? [...lineage(element), document.scrollingElement].find((each) => each && scrolls(each, vertical))
    : mainRegion(vertical);
  if (!region) return { scrolled: false };
  const place = () => (vertical ? region.scrollTop : region.scrollLeft);
  const [before, distance] = [place(), pixels ?? screens * (vertical ? region.clientHeight : region.clientWidth)];
  region.scrollBy({ [vertical ? "top" : "left"]: distance, behavior: "instant" });
  return { scrolled: true, moved: place() !== before };
}

// A text that differs once the document has changed, scrolled, or taken a drop or a turn of the wheel for itself.
function pulse() {
  const world = globalThis.webwitness;
  if (world.answers === undefined) {
    world.answers = 0;
    for (const type of ["scroll", "drop", "input"]) addEventListener(type, () => world.answers++, true);
    addEventListener("wheel", (event) => setTimeout(() => (world.answers += Number(event.defaultPrevented))), {
      capture: true,
      passive: true,
    });
  }
  return { pulse: `${world.version()}/${world.answers}` };
}
