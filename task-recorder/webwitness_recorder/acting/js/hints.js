// What an agent needs and the observation leaves out: who listens for clicks, and where things are drawn.

const SHAPES = "circle, ellipse, rect, polygon, polyline, line, path, text, image";
const DRAGGABLE = "[draggable=true], .ui-draggable, .ui-sortable-handle";
const GRIP = ".ui-resizable-handle";
// A smaller <svg> is an icon.
const LEAST_DRAWING = 48;
const MOST_DELEGATES = 50;

const wordsIn = (element) => (element.innerText ?? element.textContent).replace(/\s+/g, " ").trim();
const rounded = (...numbers) => numbers.map((number) => Math.round(number * 10) / 10);
const hasPaint = (colour) => colour && !/^(none|transparent|rgba\(.*, 0\))$/.test(colour);

function listen(channel) {
  const heard = (webwitness.heard = { channel, handlers: new Map(), listener: null });
  heard.listener = (event) => {
    const [by, ...on] = event.detail.split(" ");
    const before = heard.handlers.get(event.composedPath()[0]);
    heard.handlers.set(event.composedPath()[0], { by: before?.by ?? by, on: [...new Set([...(before?.on ?? []), ...on])] });
  };
  addEventListener(channel, heard.listener, true);
}

function takeHandlers() {
  const { channel, listener, handlers = new Map() } = webwitness.heard ?? {};
  if (listener) removeEventListener(channel, listener, true);
  delete webwitness.heard;
  for (const [element, { by, on }] of [...handlers]) {
    // One listener on a list often stands for each of its items.
    const items = [...element.children].filter((child) => child.checkVisibility());
    const alike = items.length > 1 && items.length <= MOST_DELEGATES && items.every((item) => item.localName === items[0].localName);
    const listLike = alike && (element.matches("ul, ol, tbody") || items.every((item) => item.classList[0] === items[0].classList[0]));
    if (!listLike || element === document.body || element instanceof SVGElement || items.some((item) => handlers.has(item))) continue;
    for (const item of items) handlers.set(item, { by, on });
    handlers.delete(element);
  }
  return handlers;
}

function* onScreen() {
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll(root === document ? "body *, frame" : "*")) {
      if (shadowOf(element)) roots.push(shadowOf(element));
      // Its fields may shadow its methods, and it is never a target itself.
      if (element instanceof HTMLFormElement) continue;
      const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
      if ((width || height) && right > 0 && bottom > 0 && left < innerWidth && top < innerHeight) yield element;
    }
  }
}

function colourOf(element, property) {
  const colour = getComputedStyle(element).getPropertyValue(property);
  if (!hasPaint(colour)) return null;
  // The page's own word for it, if it has one.
  return (
    [element.style?.getPropertyValue(property), element.getAttribute(property)].find(
      (word) => /^[a-z]+$/i.test(word ?? "") && word !== "currentColor",
    ) ?? colour
  );
}

// Places in a drawing count from its top left corner, as the tools' points do.
function describeShape(shape, origin) {
  const { x, y, width, height } = boxOf(shape);
  const onDrawing = (point) => {
    const moved = new DOMPoint(point.x, point.y).matrixTransform(shape.getScreenCTM());
    return rounded(moved.x - origin.x, moved.y - origin.y).join();
  };
  const ends = shape.localName === "line" && [1, 2].map((n) => ({ x: shape[`x${n}`].baseVal.value, y: shape[`y${n}`].baseVal.value }));
  const corners = ends || [...(shape.points ?? [])];
  const details = {
    centre: rounded(x + width / 2 - origin.x, y + height / 2 - origin.y).join(),
    size: rounded(width, height).join("x"),
    points: corners.length <= 12 && corners.map(onDrawing).join(" "),
    fill: !ends && colourOf(shape, "fill"),
    stroke: colourOf(shape, "stroke"),
  };
  return { kind: shape.localName, text: wordsIn(shape), details, inner: true };
}

function describe(element, handler, control, holder) {
  const details = {};
  let kind = null;
  const box = boxOf(element);
  const tag = element.localName;
  const style = getComputedStyle(element);
  const large = Math.min(box.width, box.height) >= LEAST_DRAWING;
  const draggable =
    element.matches(DRAGGABLE) || (/^(move|grab)$/.test(style.cursor) && getComputedStyle(parentOf(element)).cursor !== style.cursor);
  const room = [
    ["y", "down", "up", "scrollTop", "Height"],
    ["x", "right", "left", "scrollLeft", "Width"],
  ].flatMap(([axis, on, back, place, size]) => {
    if (!scrolls(element, axis === "y")) return [];
    return [element[place] >= 1 && back, element[`scroll${size}`] - element[`client${size}`] - element[place] >= 1 && on].filter(Boolean);
  });
  if (frameKey(element) !== null) kind = "frame";
  else if ((tag === "canvas" || tag === "svg") && large) kind = tag;
  else if (draggable) kind = "draggable";
  else if (element.matches(".ui-slider-handle")) kind = "slider";
  else if (room.length) kind = "scroll";
  else if ((style.resize !== "none" && style.overflow !== "visible") || element.querySelector(`:scope > ${GRIP}`)) kind = "resizable";
  // A part of a control may be a target of its own, such as a row's bin icon or a folder's file.
  else if (handler && !control && !(holder && (holder.matches("a, button") || (wordsIn(element) && wordsIn(element) === wordsIn(holder)))))
    kind = "clickable";
  else if (control === "unnamed" && !element.matches("input, select, textarea")) kind = "clickable";
  // A listener on the whole article is there for something inside it, and a label stands for its field.
  const vague = kind === "clickable" && (element.control || (box.width * box.height > (innerWidth * innerHeight) / 2 && wordsIn(element)));
  if (!kind || vague || element.matches(GRIP)) return null;

  const text = /^(frame|svg|canvas|scroll|resizable)$/.test(kind) ? "" : wordsIn(element);
  const name = ["aria-label", "title", "alt"].map((each) => element.getAttribute(each)).find(Boolean);
  if (handler) Object.assign(details, { on: handler.on.join(), by: handler.by });
  details.more = room.join();
  if (!text && !name && kind === "frame")
    details.href = element
      .getAttribute("src")
      ?.split(/[?#]/)[0]
      .replace(/\/\/[^/]*@/, "//")
      .slice(0, 100);
  if (!text && !name && kind !== "frame" && !control?.startsWith("named")) {
    details.class = [element.getAttribute("id"), ...element.classList].filter(Boolean).slice(0, 6).join(" ");
    details.colour = colourOf(element, "background-color");
    if (kind === "clickable") details.near = lineage(element).slice(1, 5).map(wordsIn).find(Boolean);
  }
  if (kind !== "frame" && (kind !== "clickable" || !text || handler?.on.includes("drop"))) details.box = box;
  return { kind, name, text, details };
}

// A menu's own listener is no news if each of its words belongs to a control.
function onlyWraps(element, known) {
  const inner = [...known.keys()].filter((each) => each && each !== element && element.contains(each));
  const letters = (each) => wordsIn(each).replaceAll(" ", "").length;
  return inner.length > 0 && inner.reduce((sum, each) => sum + letters(each), 0) >= letters(element);
}

// `controls` maps each id that the observation shows on screen to "named" or "unnamed".
function collect(controls) {
  const handlers = takeHandlers();
  const known = new Map(Object.entries(controls).map(([id, naming]) => [byId(id), naming]));
  const [boxes, hints, frames, drawings] = [{}, [], [], new Map()];
  const keep = (element, surface = element) => (boxes[idOf(element)] = boxOf(surface));
  for (const element of known.keys()) {
    if (!element || spotOn(element).error) continue;
    keep(element, [element, ...(element.labels ?? [])].find((each) => boxesOf(each).length) ?? element);
  }
  for (const element of onScreen()) {
    let hint = null;
    const drawing = element.ownerSVGElement && lineage(element).find((each) => drawings.has(each));
    if (drawing && element.matches(SHAPES)) {
      if (element.checkVisibility({ visibilityProperty: true, opacityProperty: true }))
        hint = describeShape(element, drawings.get(drawing));
    } else if (!drawing) {
      const handler = handlers.get(element);
      const holder =
        handler &&
        lineage(element)
          .slice(1)
          .find((each) => known.has(each) && !scrolls(each, true));
      hint = describe(element, handler, known.get(element), holder);
      if (hint && ((hint.kind === "clickable" && onlyWraps(element, known)) || spotOn(element).error)) hint = null;
    }
    if (!hint) continue;
    if (hint.kind === "svg") drawings.set(element, boxOf(element));
    if (hint.kind === "frame") frames.push({ id: idOf(element), key: frameKey(element) });
    else keep(element);
    hints.push({ id: idOf(element), ...hint });
  }
  return { boxes, hints, frames, page: idOf(document.documentElement), viewport: boxOf(document.documentElement) };
}

const main = (verb, argument) => ({ listen, collect })[verb](argument);
