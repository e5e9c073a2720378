// What element.js and hints.js share. It runs in the isolated world, and adds nothing to the page.

const { element: byId, idOf, shadowOf, isSecret, conceal, frameOwner } = globalThis.webwitness;
const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.05, 0.1],
  [0.95, 0.9],
];

const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
const lineage = (node) => {
  const nodes = [];
  for (; node; node = parentOf(node)) nodes.push(node);
  return nodes;
};
// A frame that is off screen gets no animation frames.
const painted = () =>
  new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, 100);
  });
const isDisabled = (element) => element.matches(":disabled") || lineage(element).some((up) => up.getAttribute("aria-disabled") === "true");

function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && (inner = shadowOf(hit)?.elementFromPoint(x, y)) && inner !== hit;) {
    if (inner.getRootNode() !== shadowOf(hit)) break;
    hit = inner;
  }
  return hit;
}

function nameOf(element) {
  const label = element.ariaLabel || element.labels?.[0]?.innerText || element.getAttribute("placeholder");
  const words = (label || element.innerText || "").trim().split(/\s+/).slice(0, 8).join(" ");
  const id = element.getAttribute("id"); // A form's `id` may be its field of that name.
  return `<${element.localName}${id ? ` id="${id}"` : ""}>${words ? ` "${words}"` : ""}`;
}

function boxesOf(element) {
  let boxes = [...element.getClientRects()].filter((box) => box.width > 1 && box.height > 1);
  if (!boxes.length) {
    // display: contents, or a link around floated content.
    const range = new Range();
    range.selectNodeContents(element);
    boxes = [...range.getClientRects()].filter((box) => box.width > 1 && box.height > 1);
  }
  return boxes;
}

// Text that is slotted into a button is hit as the button's host.
const reaches = (hit, element) =>
  lineage(hit).includes(element) || element.contains(hit) || (hit === element.getRootNode().host && element.querySelector("slot") !== null);

// A styled checkbox is often a pixel wide or under its own drawing, and people click its label.
function spotOn(element, avoids = (_hit) => false) {
  const surfaces = [element, ...(element.labels ?? [])];
  let cover = null;
  for (const surface of surfaces) {
    for (const box of boxesOf(surface)) {
      const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
      const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
      if (width <= 0 || height <= 0) continue;
      for (const [across, down] of SPOTS) {
        const [x, y] = [left + width * across, top + height * down];
        const hit = elementAt(x, y);
        if (!hit || avoids(hit)) continue;
        // A link inside a label would take the click for itself.
        const link = surface !== element && hit.closest("a[href], button");
        if (link && link !== element && surface.contains(link)) continue;
        if (surfaces.some((each) => reaches(hit, each))) return { x, y };
        if (!lineage(element).includes(hit)) cover ??= hit;
      }
    }
  }
  return later(cover ? `is covered by ${nameOf(cover)}` : "is not visible, or takes no clicks", "covered");
}

function scrolls(element, vertical) {
  const page = element === document.scrollingElement;
  const room = vertical ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
  const overflow = (each) => getComputedStyle(each)[vertical ? "overflowY" : "overflowX"];
  if (room < 2) return false;
  // The viewport takes the root's overflow, or else the body's.
  if (page)
    return [document.documentElement, document.body].map((each) => each && overflow(each)).find((how) => how !== "visible") !== "hidden";
  return /auto|scroll/.test(overflow(element)) && (element !== document.body || overflow(parentOf(element)) !== "visible");
}

// A failure that time may cure.
const later = (error, kind) => ({ error, kind, wait: true });

// The root stands for the viewport, so that a point in it is a point on the screen.
function boxOf(element) {
  if (element === document.documentElement) return { x: 0, y: 0, width: innerWidth, height: innerHeight };
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}

// The number by which Python knows an <iframe>, if an observation has met it.
function frameKey(element) {
  if (!element.matches("iframe, frame, object, embed")) return null;
  try {
    for (let key = 0; ; key++) if (frameOwner(key) === element) return key;
  } catch {
    return null;
  }
}
