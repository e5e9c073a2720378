// Elements that need more than their text: blocks, controls, regions, fields and frames.

function visitBox(here, kind, context, outer, out) {
  const { node, element, tag, display, role, inline } = here;
  const block = new Block(node, tag, out.base);
  block.outerClips = outer.sight.clips;
  block.sight = context.sight;
  if (!inline) describeBlock(block, here, context, out);
  if (/^(img|image|progressbar|meter)$/.test(role) && putDescribed(here, context, outer, out)) return;

  const control = kind ? newControl(here, kind, context) : null;
  const [composite, set] = [page.composites.byBox.get(node), page.composites.sets.get(node)];
  if (!composite && isEditor(element, kind)) {
    readEditor(control, here, context);
    putBlockOrInline(block, control, here, context, out);
    return;
  }
  const shift = inline && here.may & RAISE ? shiftOf(here) : "";
  const note = control || context.invisible ? null : noteOf(here, block, context);
  if (inline && !control && !note && !shift && !composite && !set && tag !== "svg") {
    visitContent(here, context, out);
    return;
  }

  if (context.label && (control || shift)) context.label.plain = false;
  const marker = display === "list-item" && tag !== "summary" && !context.invisible ? page.generated.marker(node, here.style) : "";
  // Whether the content ends up inside a mark is known only afterwards; a hidden one says so either way.
  if (set && !context.invisible) {
    putMark(set, node, context, block);
    block.run = null;
  }
  // A list inside its own label shows its value, which is no part of its name.
  const label = kind === "combobox" && context.label?.control === node ? null : context.label;
  visitContent(here, control ? { ...context, inControl: control, label } : context, block);
  if (composite?.standsIn) putStandIn(composite, context, block);
  // The segment's own digits are live, and its ARIA value may not be.
  if (
    kind === "spinbutton" &&
    /^\d+$/.test(element.textContent.trim()) &&
    Number(element.textContent) !== Number(element.ariaValueNow ?? element.textContent)
  )
    control.values = [element.textContent.trim()];
  if (tag === "svg") describeSvg(block, here, context);
  if (marker && block.edgeRun()) block.edgeRun().parts.unshift(escapeText(marker) + " ");
  if (block.scrolls || block.kind === "table") noteMissingRows(block, here);

  const small = !block.heavy && block.kind !== "row" && block.size(MAX_INLINE_RUNS) <= MAX_INLINE_RUNS;
  // A pointer cursor on the box around some controls makes no control of its own.
  const inert = () => (here.traits & (CLICKS | ARIA | TITLE) ? here.shadow && repeats(control, block) : holdsOnlyControls(block));
  const unseen = () => !block.children.length && !hasArea(rectOf(node));
  const wrapper = kind === "clickable" && (Boolean(composite || set) || (small && inert()) || unseen());
  const mark = (wrapper ? null : control) ?? note ?? (shift && new Note(shift));
  if (mark && small && (control || block.kind === "header" || block.size(1) <= 1)) {
    mark.content = takeContent(block, modeOf(context));
    putBlockOrInline(block, mark, here, context, out);
    return;
  }
  if (mark && !shift) prependMark(block, mark, context);
  if (!block.children.length && !block.kind) {
    if (
      !inline &&
      !display.startsWith("inline") &&
      !hiddenBy(context.sight) &&
      !/absolute|fixed/.test(here.may & MOVE ? here.style.position : "")
    )
      out.run = null;
    else out.space ||= block.space;
    return;
  }
  // Inline boxes and text for screen readers stay in their sentence.
  const flows = inline || display.startsWith("inline") || display === "math" || hiddenBy(context.sight) !== hiddenBy(outer.sight);
  if (flows && !block.heavy && !block.heading && !block.kind && block.size(1) === 1) {
    const { parts } = block.edgeRun();
    if (parts.length === 1 && parts[0] instanceof Icon) putMark(parts[0], node, outer, out);
    else putFlowing(block, block, here, outer, out);
  } else {
    if (flows) out.sideways = true;
    out.add(block);
  }
}

function partsOf(block) {
  const parts = [];
  forEachRun(block, (run) => parts.push(...run.parts.filter((part) => part !== " ")));
  return parts;
}

function holdsOnlyControls(block) {
  const parts = partsOf(block);
  return parts.some((part) => part instanceof Control) && parts.every((part) => part instanceof Control || part instanceof ControlSet);
}

// A web component passes its name and its state on to the one real control inside it.
function repeats(host, block) {
  const [inner, ...others] = partsOf(block);
  return (
    inner instanceof Control && !others.length && (inner.name || inner.title) === (host.name || host.title) && inner.flags === host.flags
  );
}

function describeBlock(block, { node, element, tag, style, display, role, classes, may }, context, out) {
  if (classes) block.key = `${tag}.${/\S*/.exec(classes.trimStart())[0]}`;
  block.kind = BLOCK_KINDS.get(role) ?? BLOCK_KINDS.get(tag) ?? (display[0] === "t" ? BLOCK_KINDS.get(display) : "") ?? "";
  if (block.kind === "header" && element.scope?.startsWith("row")) block.kind = "cell";
  if (block.kind === "table") {
    if (role === "presentation" || role === "none") block.kind = "";
    else [block.heavy, block.name] = [tag === "table" || Boolean(role), ariaName(element)];
  }
  block.heading =
    role === "heading" ? Math.min(6, Number(element.ariaLevel) || 2) : tag.length === 2 && tag[0] === "h" ? Number(tag[1]) || 0 : 0;
  block.grid = display.endsWith("grid") || (display === "contents" && out.grid);
  block.sideways = block.grid || display.endsWith("flex");
  if (may & MOVE) block.placed = style.position === "absolute";
  if (may & FLOAT && style.float !== "none") out.sideways = true;
  if (context.invisible || hiddenBy(context.sight)) return;

  const clips = context.sight.clips;
  block.scrolls = clips.owner === node && clips.scrolls;
  const heads = [];
  if (tag === "dialog" || role === "dialog" || role === "alertdialog") {
    const name = ariaName(element);
    heads.push(`[dialog${name ? " " + quote(name) : ""}${isModal(element) ? " modal" : ""}]`);
  }
  if (block.scrolls) {
    const [at, size] = [
      `${Math.round(element.scrollLeft)},${Math.round(element.scrollTop)}`,
      `${element.scrollWidth}x${element.scrollHeight}`,
    ];
    heads.push(`[${idOf(node)} scroll at="${at}" of="${size}"]`);
  }
  // A cell or a button that scrolls a little must stay what it is.
  if (heads.length && !context.inControl && block.kind !== "cell" && block.kind !== "header" && block.kind !== "row") {
    block.head = heads.join(" ");
    block.heavy = true;
  }
}

// It says so, or a backdrop takes every click beside it.
function isModal(dialog) {
  if (dialog.ariaModal === "true" || dialog.matches(":modal")) return true;
  const { clientWidth, clientHeight } = document.documentElement;
  const [width, height] = [Math.min(clientWidth, innerWidth), Math.min(clientHeight, innerHeight)];
  const isBackdrop = (hit) => {
    if (!hit || hit === document.body || hit === document.documentElement) return false;
    const fills = areaOf(intersect(rectOf(hit), { left: 0, top: 0, right: width, bottom: height })) > 0.9 * width * height;
    const floats = [hit, ...wrappersOf(hit)].some((layer) => /fixed|absolute/.test(getComputedStyle(layer).position));
    return fills && floats && (holds(dialog, hit) || !hit.textContent.replace(dialog.textContent, "").trim());
  };
  const hits = [0.02, 0.98].flatMap((x) => [0.02, 0.98].map((y) => dialog.getRootNode().elementFromPoint(x * width, y * height)));
  return hits.some(isBackdrop) && hits.every((hit) => isBackdrop(hit) || holds(dialog, hit));
}

function newControl({ node, element, tag, traits }, role, context) {
  const control = new Control(node instanceof HTMLFormElement ? node : element, role, traits);
  page.controls.set(node, control);
  const header = page.sorted.size ? element.closest("th, [role=columnheader]") : null;
  if (page.sorted.has(header) && !TICKS.test(role) && element.textContent.trim()) control.flag(page.sorted.get(header), true);
  if (tag === "summary") control.flag(node.parentNode.open ? "expanded" : "collapsed", true);
  if (tag !== "a") control.flag("disabled", element.matches(":disabled") || element.closest('[aria-disabled="true"]'));
  if (!/selected|current|checked|pressed/.test(control.flags) && !LEAVES.has(tag)) {
    const parent = parentNodeOf(node);
    control.flag("active", isMarkedActive(node) || (parent.localName === "li" && isMarkedActive(parent)));
  }
  control.flag("focused", node === page.focus && role !== "link" && role !== "button" && role !== "clickable" && !TICKS.test(role));
  if (tag === "button" && element.labels.length) page.fields.push({ control, hidden: true });
  if (context.label && context.label.control !== node) context.label.plain = false;
  return control;
}

// Move a block's content into a mark, which states the mode for all of it.
function takeContent(block, mode) {
  const content = Object.assign(new Block(block.element, block.tag, 0), block, { head: null });
  Object.assign(block, { children: [], run: null, code: false, sideways: false });
  if (mode) forEachRun(content, (run) => dropMode(run, mode));
  return content;
}

function forEachRun(block, act) {
  for (const child of block.children) child instanceof Run ? act(child) : forEachRun(child, act);
}

function dropMode(run, mode) {
  if (run.mode !== mode || run.parts.lastIndexOf(OPENERS[mode]) !== 0) return;
  run.parts.shift();
  run.mode = 0;
}

function putBlockOrInline(block, mark, here, context, out) {
  const content = mark.content;
  const blank = mark instanceof Note && !mark.name && !content.children.length && !block.kind && !mark.details;
  // A status dot or a CSS icon has only its tooltip to say what it is.
  if (blank && !(mark.title && hasArea(rectOf(here.node)))) return;
  // Its own overflow does not clip the element itself.
  const clips = context.sight.clips;
  if (clips.owner === here.node && !clips.shut && clips.clip !== clips.parent.clip)
    context = { ...context, sight: { ...context.sight, clips: clips.parent } };
  if (
    here.inline ||
    (here.display.startsWith("inline") && !/row|cell|header/.test(block.kind)) ||
    (hiddenBy(context.sight) && !block.kind && out.run)
  ) {
    putFlowing(mark, content ?? block, here, context, out);
    return;
  }
  block.put(mark, context, here.node);
  block.run.hasText = true;
  out.add(block);
}

function putFlowing(part, content, { node, inline, tag }, context, out) {
  const run = content.edgeRun();
  const apart = !inline && (!run || part instanceof Control || hiddenBy(run.sight));
  out.space ||= content.leadingSpace || apart;
  const span = run?.spans[0];
  if (!out.space && out.run && span?.start >= 0 && !(part instanceof Note && part.kind !== "note")) {
    out.space = standsApart(out.run, span.first.data.slice(span.start), span.first, span.start);
  }
  if (part instanceof Block) {
    // Its runs state their own modes.
    out.put(part, { ...context, struck: 0 }, node);
    if (!run.spans.length && out.run.spans.at(-1)?.first === node) out.run.spans.pop();
    out.run.spoken ??= run.spoken;
  } else {
    out.put(part, context, node);
  }
  // Measure the text, not the box around it: only the text can be clipped or covered.
  const last = out.run.spans.at(-1);
  if (last?.first === node && run?.spans.length && run.sight.clips === out.run.sight.clips && content.size(1) === 1 && tag !== "button") {
    out.run.spans.splice(-1, 1, ...run.spans.map((own) => ({ ...own })));
  }
  out.split = true;
  if (run?.hasText) out.run.hasText = true;
  out.space = content.space || apart;
}

// Content too large for one mark keeps its lines, and the mark leads the first.
function prependMark(block, mark, context) {
  const run = block.edgeRun();
  if (!run) block.put(mark, context, block.element);
  else if (mark instanceof Control || mark.name || mark.flags || mark.details)
    run.parts.unshift(...(hiddenBy(context.sight) ? ["[hidden: ", mark, "] "] : [mark, " "]));
  if (mark instanceof Control) block.kind ||= "item";
}

// Plain text with something more in its attributes, or raised or lowered.
class Note {
  constructor(kind) {
    this.kind = kind;
    this.name = this.flags = this.details = this.title = "";
    this.content = null;
  }

  toString() {
    const content = this.content ? flatText(this.content) : "";
    const words = wordsOf(content);
    const name = this.name && !says(words, this.name) && !content.includes(quote(this.name)) ? " " + quote(this.name) : "";
    const head = name + this.flags + this.details + (says(`${words} ${this.name}`, this.title) ? "" : detail("title", this.title));
    if (!head && (this.kind === "note" || !content)) return content;
    return content ? `[${this.kind}${head}: ${content}]` : `[${this.kind}${head}]`;
  }
}

function shiftOf({ node, tag, style }) {
  const script = node.previousElementSibling && /^m(sup|sub)$/.exec(node.parentNode.localName)?.[1];
  if (script || tag === "sup" || tag === "sub") return script || tag;
  return { super: "sup", sub: "sub" }[style.verticalAlign] ?? "";
}

function noteOf({ node, element, tag, traits, role, inline }, block, context) {
  let title =
    element instanceof SVGElement && tag !== "svg"
      ? element.querySelector(":scope > title")?.textContent
      : traits & TITLE
        ? element.getAttribute("title")
        : "";
  // Its words are about to become a field's name or value.
  if (title && (context.label || page.composites.absorbed.has(firstChildOf(node))) && says(element.textContent, title)) title = "";
  const sorted = page.sorted.has(node) && !element.querySelector("a[href], button, [role=button]") ? " " + page.sorted.get(node) : "";
  if (!title && !sorted && !(traits & (ARIA | EXACT))) return null;
  const note = new Note(inline && (tag === "sup" || tag === "sub") ? tag : "note");
  note.title = oneLine(title);
  if (traits & ARIA) {
    if (tag !== "svg" && !SECTIONS.test(role || tag) && !page.composites.sets.has(node))
      note.name = oneLine(element.getAttribute("aria-label"));
    note.flags = ariaFlags(element, role).replace(block.kind === "table" ? /.*/ : / (collapsed|expanded)/, (flag) =>
      block.kind === "row" ? flag : "",
    );
  }
  note.flags += sorted;
  if (traits & EXACT)
    note.details = detail("datetime", oneLine(element.getAttribute("datetime"))) + (tag === "data" ? detail("value", element.value) : "");
  return note.title || note.name || note.flags || note.details ? note : null;
}

// A picture or a gauge that is built from other elements. Text in it is still read.
function putDescribed(here, context, outer, out) {
  const { node, element, role, tag } = here;
  if (context.invisible || tag === "svg") return false;
  const mark = role === "progressbar" || role === "meter" ? gaugeMark(element, role, isSettable(here, outer)) : pictureMark(element);
  const textless = !element.textContent.trim();
  if (mark && (textless || !String(mark instanceof Icon ? "[gap" : mark).startsWith("[gap"))) putMark(mark, node, context, out);
  return textless;
}

function describeSvg(block, { node }, context) {
  if (context.invisible) return;
  const mark = pictureMark(node);
  if (!block.children.length && mark) putMark(mark, node, context, block);
  else if (typeof mark === "string" && mark.startsWith("[img")) block.edgeRun()?.parts.unshift(mark + " ");
}

// A virtual list holds only the rows near its scroll position.
function noteMissingRows(block, { element }) {
  const declared = Number(element.ariaRowCount ?? element.querySelector("[aria-setsize]")?.ariaSetSize);
  const held = declared ? element.querySelectorAll(element.ariaRowCount ? "tr, [role=row]" : "[aria-setsize]").length : 0;
  if (declared > held) block.missing = gap(`holds ${held} of ${declared} rows; scrolling may show the others`);
  else if (block.scrolls) block.missing = emptyStretch(block, element.scrollHeight, element.clientHeight);
}

function emptyStretch(block, height, window) {
  if (height < 3 * window || block.size(5) < 5) return null;
  const rects = [block.edgeRun(false), block.edgeRun(true)].flatMap((run) => run.rects());
  const filled =
    rects.reduce((most, rect) => Math.max(most, rect.bottom), -Infinity) -
    rects.reduce((least, rect) => Math.min(least, rect.top), Infinity);
  return filled > 0 && filled < height / 2 && height - filled > 2 * window
    ? gap("most of the scroll range is empty; scrolling may load more")
    : null;
}
