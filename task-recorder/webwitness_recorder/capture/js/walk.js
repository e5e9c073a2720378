// The first pass: walk the rendered tree, and build blocks and runs from what is there.

// Deeper trees are walked without recursion, and lose only their grouping.
const MAX_DEPTH = 400;
// A control with more runs than this is a card: its content keeps its own lines.
const MAX_INLINE_RUNS = 8;

const ARIA = 1,
  TITLE = 2,
  STYLED = 4,
  ROLE = 8,
  CLICKS = 16,
  EDITABLE = 32,
  CLASS = 64,
  ID = 128,
  EXACT = 256;
const TRAITS = new Map(
  Object.entries({
    class: CLASS,
    id: ID,
    role: ROLE,
    title: TITLE,
    style: STYLED,
    hidden: STYLED,
    popover: STYLED,
    align: STYLED,
    nowrap: STYLED,
    bgcolor: STYLED,
    background: STYLED,
    onclick: CLICKS,
    onmousedown: CLICKS,
    tabindex: CLICKS,
    draggable: CLICKS,
    contenteditable: EDITABLE,
    datetime: EXACT,
    value: EXACT,
    href: 0,
  }),
);
const UNDRAWN = new Set("head script style template noscript defs symbol clipPath mask marker pattern title desc metadata rp".split(" "));
const LEAVES = new Set("input select textarea img canvas video audio progress meter iframe frame embed object br".split(" "));
const BLOCK_KINDS = new Map(
  Object.entries({
    table: "table",
    grid: "table",
    treegrid: "table",
    tr: "row",
    row: "row",
    "table-row": "row",
    td: "cell",
    cell: "cell",
    gridcell: "cell",
    rowheader: "cell",
    "table-cell": "cell",
    th: "header",
    columnheader: "header",
    li: "item",
    listitem: "item",
    article: "item",
  }),
);
const LISTS = new Set(["ul", "ol", "table", "tbody"]);
const TABULAR = /^(t[rdh]|table|grid|treegrid|row|cell|gridcell|rowheader|columnheader)$/;
const SECTIONS =
  /^(nav|main|header|footer|aside|section|form|navigation|banner|contentinfo|complementary|search|region|tabpanel|table|grid|treegrid|dialog|alertdialog|presentation|none)$/;

// What the current walk has found besides the tree. Set by `walkPage`.
let page = null;

function walkPage(outer, elementCount) {
  page = {
    styles: new StyleIndex(elementCount),
    generated: new Generated(),
    covers: new Covers(outer),
    focus: focusedElement(),
    composites: new Composites(),
    hasEditor: hasRichEditor(),
    controls: new Map(),
    looks: new Map(),
    sorted: new Map(),
    labels: new Map(),
    fields: [],
    frames: [],
    shadowRoots: [],
    loneHeader: null,
    origin: location.origin,
    hasBase: Boolean(document.querySelector("base[href]")),
    inFrame: Boolean(outer),
  };
  const context = {
    sight: rootSight(outer),
    invisible: false,
    struck: 0,
    spacing: "collapse",
    recased: !page.styles.complete,
    ink: { ground: paper.blank, doubts: page.styles.complete ? 0 : UNFOLLOWED },
    inkless: false,
    pseudoStyle: null,
    label: null,
    inControl: null,
    pointer: false,
    pointerList: false,
    inShadow: false,
    inSvg: false,
    inMath: false,
  };
  const root = new Block(null, "", 0);
  root.sight = context.sight;
  page.composites.survey(document);
  visit(document.documentElement, context, root, 0);
  nameFields(page.fields, page.labels);
  page.composites.sets.forEach(finishSet);
  captionFields();
  noteInferences();
  return root;
}

function visitNode(node, context, out, depth) {
  const type = nodeTypeOf(node);
  if (page.composites.absorbed.has(node)) return;
  if (type === TEXT_NODE || type === CDATA_SECTION_NODE) putText(node.data, node, context, out);
  else if (type === ELEMENT_NODE) visit(node, context, out, depth);
}

function visit(node, context, out, depth) {
  const tag = localNameOf(node);
  const element = tag === "form" && node instanceof HTMLFormElement ? unshadowed(node) : node;
  if (UNDRAWN.has(tag)) return;
  const style = getComputedStyle(node);
  const display = style.display;
  if (display === "none" || !display) return;

  let traits = 0;
  const names = attributeNamesOf(node);
  for (let index = names.length; index--;) traits |= TRAITS.get(names[index]) ?? (names[index].startsWith("aria-") ? ARIA : 0);
  const classes = traits & CLASS ? attributeOf(node, "class") : "";
  const shadow = shadowOf(element);
  const unindexed = traits & STYLED || shadow || context.inShadow || context.inSvg;
  const may = unindexed ? EVERYTHING : page.styles.bits(node, tag, classes, traits & ID ? element.id : "");
  const leaf = LEAVES.has(tag);
  let inline = context.inSvg
    ? tag !== "text" && tag !== "foreignObject"
    : display === "inline" || display === "contents" || display.startsWith("ruby") || context.inMath;

  const outer = context;
  if (may) {
    const sight = enterSight(node, style, may, (inline && !leaf) || context.inSvg, context.sight);
    if (sight !== context.sight) context = { ...context, sight };
    context = enterText(node, style, may, inline, context);
  }
  if (!inline || leaf) {
    const { sight } = context;
    if (
      sight.far
        ? may & MOVE || sight !== outer.sight
        : !sight.near || (may & PAINT && (leaf || sight.topLayer === node || isPainted(style)))
    )
      context = measure(node, may, depth, context);
  }

  const role = traits & ROLE ? element.getAttribute("role").trim().split(/\s+/)[0].toLowerCase() : "";
  // Rows and cells stay apart however they are laid out: CSS grids give their rows `display: contents`.
  if (inline && !context.inSvg && TABULAR.test(role || tag)) inline = false;
  if (display === "contents" && out.grid && element.childElementCount > 1) inline = false;
  const here = { node, element, tag, style, display, traits, classes, shadow, may, inline, role, depth };
  if (leaf) {
    visitLeaf(here, context, outer, out);
    return;
  }
  let kind = CONTROL_ROLES.has(role) ? role : nativeRole(element, tag);
  if (!kind && traits & EDITABLE && element.isContentEditable && !node.parentElement?.isContentEditable) kind = "textbox";
  if (may & CURSOR || kind || (context.pointerList && (tag === "li" || tag === "tr"))) {
    let pointer = Boolean(kind) || style.cursor === "pointer";
    // A list with a pointer cursor is not one thing to click: its items are.
    if (pointer && !kind && !context.pointer && LISTS.has(tag)) [pointer, context] = [false, { ...context, pointerList: true }];
    if (!kind && pointer && !context.pointer && !context.inControl && !context.label) kind = "clickable";
    if (pointer !== context.pointer) context = { ...context, pointer };
  }
  if (!kind && traits & CLICKS && !context.inControl && invitesClicks(here, context)) kind = "clickable";
  if (tag === "body" || tag === "html") kind = tag === "body" && element.isContentEditable ? "textbox" : "";
  if (context.invisible || (kind === "clickable" && onlyLabels(element, tag))) kind = "";
  if (tag === "tr" ? element.querySelector(":scope > th") : role === "row") noteSorting(element);
  if (tag === "label" && element.control) context = enterLabel(node, context);

  const composite = page.composites.byBox.has(node) || page.composites.sets.has(node);
  if (!kind && inline && !composite && !(traits & (ARIA | TITLE | ROLE | EXACT)) && !(may & RAISE)) visitContent(here, context, out);
  else visitBox(here, kind, context, outer, out);
}

function invitesClicks({ element, role }, { sight }) {
  if (element.hasAttribute("onclick") || element.hasAttribute("onmousedown") || element.getAttribute("draggable") === "true") return true;
  // A tab stop on a scroll region or a panel is there for the keyboard's sake.
  return element.tabIndex >= 0 && sight.clips.owner !== element && (!role || /row|cell|header/.test(role));
}

// A click on a label, or on the box around one and its field, is a click on the field.
function onlyLabels(element, tag) {
  const label = tag === "label" ? element : element.childElementCount <= 4 ? element.querySelector(":scope > label") : null;
  return (
    Boolean(label?.control) &&
    (label === element || (element.contains(label.control) && label.textContent.trim() === element.textContent.trim()))
  );
}

function measure(node, may, depth, context) {
  const rect = rectOf(node);
  const far = farZone(node, rect, context.sight);
  if (!far && may & PAINT) page.covers.add(node, rect, context.sight);
  // In a block that is all near the screen, looking for far parts would cost more than it saves.
  const { viewport, scrolls } = context.sight.clips;
  const near = !far && !scrolls && depth > 1 && hasArea(rect) && rect.top > -3 * FAR && rect.bottom < viewport.bottom + 3 * FAR;
  return far === context.sight.far && near === context.sight.near ? context : { ...context, sight: { ...context.sight, far, near } };
}

function visitContent(here, context, out) {
  const { node, element, tag, may, shadow, depth } = here;
  if (may & SKIP && here.style.contentVisibility === "hidden" && !here.inline) return;
  const before = out.run?.parts.length ?? -out.children.length;
  if (tag === "label" && context.label) putHiddenTick(node, context, out);
  if (may & PSEUDO) putPseudo(node, "::before", context, out);
  if (shadow || tag === "svg" || tag === "math" || tag === "foreignObject") {
    context = { ...context, inShadow: context.inShadow || Boolean(shadow), inSvg: tag === "svg", inMath: tag === "math" };
  }
  const slotted = tag === "slot" ? element.assignedNodes?.() : null;
  if (shadow) {
    page.shadowRoots.push(shadow);
    page.composites.survey(shadow);
  }
  if (!context.inSvg && !context.inMath && context.spacing === "collapse" && childCountOf(node) > 1) noteLooks(node, context, out);
  if (depth > MAX_DEPTH) {
    visitDeep(shadow ?? element, context, out);
  } else if (slotted?.length || shadow) {
    // One range cannot reach from one tree into another.
    for (const child of shadow?.childNodes ?? slotted) {
      out.split = true;
      visitNode(child, context, out, depth + 1);
    }
    out.split = true;
  } else if (tag === "details" && !element.open) {
    const summary = element.querySelector(":scope > summary");
    if (summary) visit(summary, context, out, depth + 1);
  } else {
    for (let child = firstChildOf(node); child; child = nextSiblingOf(child)) {
      if (tag === "mfrac" && child === element.children[1]) out.put("/", context, child);
      visitNode(child, context, out, depth + 1);
    }
  }
  if (may & PSEUDO) putPseudo(node, "::after", context, out);
  const empty = before === (out.run?.parts.length ?? -out.children.length);
  if (empty && !context.invisible && !context.inSvg && (here.classes || here.traits & STYLED) && !element.firstElementChild)
    putDrawing(here, context, out);
}

function visitDeep(root, context, out) {
  const stack = [...root.childNodes].reverse();
  // The wrappers' colours are not followed.
  context = { ...context, ink: { ground: null, doubts: UNFOLLOWED } };
  while (stack.length) {
    const node = stack.pop();
    const wrapper = node.firstElementChild && !shadowOf(node) && !LEAVES.has(node.localName) && !nativeRole(node, node.localName);
    if (wrapper && node.checkVisibility({ opacityProperty: true, visibilityProperty: true })) {
      if (getComputedStyle(node).display !== "inline") out.run = null;
      for (let child = node.lastChild; child; child = child.previousSibling) stack.push(child);
    } else {
      visitNode(node, context, out, MAX_DEPTH - 1);
    }
  }
}

function putPseudo(node, which, context, out) {
  const pseudo = page.generated.pseudo(node, which);
  if (!pseudo?.text) return;
  const apart = pseudo.style.display !== "inline" || parseFloat(pseudo.style[which === "::before" ? "marginRight" : "marginLeft"]) >= 2;
  out.space ||= apart;
  putText(
    pseudo.text,
    node,
    { ...enterText(node, pseudo.style, EVERYTHING, true, context), spacing: "collapse", pseudoStyle: pseudo.style },
    out,
  );
  out.space ||= apart;
}

// An element with nothing in it may still draw an icon or a background picture.
function putDrawing({ node, style, inline, traits, may }, context, out) {
  if (traits & ARIA && node.hasAttribute("aria-label")) return;
  const mark =
    iconMark(node) ?? (!inline && may & PAINT && style.backgroundImage.includes("url(") ? pictureGap(node, LEAST_DECORATION) : null);
  if (mark) putMark(mark, node, context, out);
}

function putMark(mark, node, context, out) {
  if (context.label && !(mark instanceof Icon) && context.label.control !== node) context.label.plain = false;
  const isIcon = mark instanceof Icon;
  if (isIcon && hiddenBy(context.sight)) return;
  if (isIcon) mark.telling &&= !context.inControl || mark.name.startsWith("check");
  if (isIcon) {
    mark.control = context.inControl;
    // The looks are those of the drawing, which may lie inside the element that names it.
    if (!mark.colour) mark.looks ??= page.looks.get(node) ?? page.looks.get(node.firstElementChild) ?? null;
    if (mark.control) mark.control.icon = mark;
  }
  if (isIcon) mark.spaced = Boolean(out.run) && !out.space;
  else out.space = true;
  out.put(mark, context, node);
  if (isIcon) mark.run = out.run;
  else out.space = true;
}
