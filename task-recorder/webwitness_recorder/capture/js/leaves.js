// Elements whose children are not page text: fields, pictures, media and frames.

function holdsDocument(node, tag) {
  if (tag !== "object" && tag !== "embed") return tag === "iframe" || tag === "frame";
  const isPdf = node.type ? /pdf/i.test(node.type) : /\.pdf([?#]|$)|^data:application\/pdf/i.test(node.data ?? node.src);
  return isPdf || (tag === "object" && /html|svg|xml/.test(node.type));
}

function visitLeaf(here, context, outer, out) {
  const { node, tag, display } = here;
  if (tag === "br") {
    out.run = null;
    return;
  }
  if (context.invisible) return;
  if (holdsDocument(node, tag)) {
    putFrame(node, context, out);
    return;
  }
  // A leaf's own overflow clips only what is inside it.
  const clips = context.sight.clips;
  if (clips.owner === node && clips.clip !== clips.parent.clip) {
    context = {
      ...context,
      sight: { ...context.sight, clips: clips.parent, faded: context.sight.faded || (clips.parent.shut ? 0 : clips.shut) },
    };
  }
  if (tag === "canvas" && putCanvasTables(node, context, out)) return;
  let mark;
  if (tag === "input" || tag === "select" || tag === "textarea") {
    if (standIn(node)) return;
    context = seeThrough(here, context, outer);
    // A custom widget keeps an unseen twin of its value, for the form's sake.
    if (hiddenBy(context.sight) === HIDDEN && node.ariaHidden === "true" && node.tabIndex < 0) return;
    mark = newField(here, context);
  } else if (tag === "img") mark = clickablePicture(here, context) ?? pictureMark(node);
  else if (tag === "canvas") mark = canvasMark(node);
  else if (tag === "video" || tag === "audio") mark = mediaMark(node);
  else if (tag === "progress" || tag === "meter") mark = gaugeMark(node, tag === "meter" ? tag : "progressbar", isSettable(here, outer));
  else mark = gap(`embedded ${oneLine(node.type) || "content"}`);
  if (!mark || (hiddenBy(context.sight) && String(mark instanceof Icon ? "[gap" : mark).startsWith("[gap"))) return;
  // A leaf that is a block, or is laid out elsewhere, is placed by itself.
  const target = display.startsWith("inline") && context.sight.clips === outer.sight.clips ? out : new Block(node, tag, out.base);
  putMark(mark, node, context, target);
  if (tag === "img" && node.useMap) putAreas(node, context, target);
  if (target !== out) out.add(target);
}

function newField(here, context) {
  const control = newControl(here, CONTROL_ROLES.has(here.role) ? here.role : nativeRole(here.node, here.tag), context);
  readField(control);
  page.fields.push({ control, hidden: hiddenBy(context.sight) });
  return control;
}

// A field that is out of sight is drawn by its box.
function putStandIn({ field, box }, context, out) {
  const here = { node: field, element: field, tag: field.localName, traits: ARIA | TITLE, classes: "", role: field.role ?? "textbox" };
  if (field.localName === "input" && !field.role) here.role = "combobox";
  putMark(newField(here, context), box, context, out);
}

// A gauge that takes clicks works as a slider.
const isSettable = (here, outer) =>
  !outer.inControl && ((here.style.cursor === "pointer" && !outer.pointer) || here.element.tabIndex >= 0 || invitesClicks(here, outer));

function clickablePicture(here, context) {
  const invites =
    CONTROL_ROLES.has(here.role) ||
    (here.style.cursor === "pointer" && !context.pointer) ||
    (here.traits & CLICKS && invitesClicks(here, context));
  if (!invites || context.inControl || context.label) return null;
  const control = newControl(here, CONTROL_ROLES.has(here.role) ? here.role : "clickable", context);
  control.name ||= oneLine(here.node.alt);
  if (!control.name) control.content = pictureGap(here.node, 0);
  return control;
}

function putAreas(picture, context, out) {
  const map = [...picture.getRootNode().querySelectorAll("map")].find((other) => "#" + other.name === picture.useMap);
  for (const area of map?.querySelectorAll("area[href]") ?? []) {
    putMark(Object.assign(new Control(area, "link", TITLE), { name: oneLine(area.alt) }), picture, context, out);
  }
}

// Sites lay a transparent field over their own drawing of it. It is there to be used.
function seeThrough({ node, tag }, context, outer) {
  const inThumb = context.sight.faded === SR_ONLY && (node.type === "range" || node.role === "switch");
  if ((context.sight.faded !== HIDDEN && !inThumb) || hiddenBy(outer.sight) || !hasArea(rectOf(node))) return context;
  const drawnBySite = /^(checkbox|radio|file|range)$/.test(node.type);
  return drawnBySite || tag === "select" ? { ...context, sight: { ...context.sight, faded: drawnBySite ? 0 : SR_ONLY } } : context;
}

// The visible label that draws a tick box or a file button whose own input is not drawn.
function standIn(field) {
  if (!/^(checkbox|radio|file)$/.test(field.type)) return null;
  const drawn = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const box = rectOf(field);
  const parked = box.width <= 2 || box.height <= 2 || box.right < -scrollX || getComputedStyle(field).clip !== "auto";
  return drawn(field) && !parked ? null : ([...field.labels].find(drawn) ?? null);
}

function enterLabel(node, context) {
  const label = Object.assign(new Label(), { control: node.control, hidden: context.invisible || Boolean(hiddenBy(context.sight)) });
  page.labels.set(node, label);
  return { ...context, label };
}

function putHiddenTick(label, context, out) {
  const field = label.control;
  if (field?.localName !== "input" || standIn(field) !== label) return;
  const here = { node: field, element: field, tag: "input", traits: ARIA | TITLE, classes: "", role: field.getAttribute("role") ?? "" };
  out.space = true;
  out.put(newField(here, context), context, label);
  out.space = true;
}

function putFrame(owner, context, out) {
  const box = rectOf(owner);
  // Tracking frames are a pixel or less, and hidden ones show nothing.
  if (box.width <= 2 || box.height <= 2 || hiddenBy(context.sight)) return;
  const block = new Block(owner, "iframe", 0);
  Object.assign(block, { kind: "frame", heavy: true, sight: context.sight, name: ariaName(owner) || oneLine(owner.title) });
  out.add(block);
}
