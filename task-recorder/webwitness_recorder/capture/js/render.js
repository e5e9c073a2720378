// The third pass: write the lines out. A frame's place is held by a NUL, which no page text contains.

// Deeper groups would spend more on indentation than they say.
const MAX_INDENT = 16;

function observe({ outer, depth, limit }) {
  const elementCount = document.getElementsByTagName("*").length;
  if (elementCount > limit) return { refusal: `the page has ${elementCount} elements; the limit is ${limit}` };
  const root = document.documentElement;
  const result = {
    url: location.href,
    title: oneLine(document.title),
    ...pageGeometry(),
    text: "",
    frames: [],
    standing: [],
    nodes: 0,
    blank: false,
    pdf: document.contentType === "application/pdf",
  };
  if (!root) return result;
  const tree = walkPage(outer, elementCount);
  const nodes = arrange(tree);
  const missing = outer ? null : emptyStretch(tree, result.page[1], innerHeight);
  if (missing) nodes.push(new Line(missing, ""));
  const out = { rows: [], zone: "", frames: result.frames, fallback: outer?.zone || "screen" };
  writeNodes(nodes, "  ".repeat(depth), "", depth, out);
  result.text = out.rows.join("\n");
  result.blank = !out.rows.some((row) => !/^@|^[ -]*\[hidden: /.test(row));
  result.standing = standingMessages();
  result.nodes = countNodes(page.shadowRoots);
  for (const shadow of page.shadowRoots) watchRoot(shadow);
  page = null;
  return result;
}

function pageGeometry() {
  const root = document.scrollingElement ?? document.documentElement;
  return {
    viewport: [innerWidth, innerHeight],
    scroll: [Math.round(scrollX), Math.round(scrollY)],
    page: [Math.max(root?.scrollWidth ?? 0, innerWidth), Math.max(root?.scrollHeight ?? 0, innerHeight)],
  };
}

// `indent` starts each line; `opening` holds the dashes of the groups that the first line opens.
function writeNodes(nodes, indent, opening, depth, out) {
  for (const node of nodes) {
    if (node instanceof Line) writeLine(node, indent + opening, depth, out);
    else if (depth < MAX_INDENT) writeNodes(node.nodes, indent, opening + "- ", depth + 1, out);
    else writeNodes(node.nodes, indent, opening, depth, out);
    if (opening) [indent, opening] = [indent + " ".repeat(opening.length), ""];
  }
}

function writeLine(line, prefix, depth, out) {
  const zone = line.zone || out.zone || out.fallback;
  if (zone !== out.zone) out.rows.push("@" + (out.zone = zone));
  if (line.frame) {
    out.frames.push({ ...line.frame, depth });
    out.rows.push(prefix + "\0");
    out.zone = "";
    return;
  }
  const first = line.text[0];
  const escape = !line.marker && (first === "#" || first === "-" || first === "@" || first === " ");
  out.rows.push(prefix + line.marker + (escape ? "\\" : "") + line.text);
}

// The browser counts the nodes in closed shadow roots too, so a different count means that there may be one.
function countNodes(shadowRoots) {
  const inside = document.createExpression("count(.//node()) - count(.//processing-instruction())");
  const tops = [document.documentElement, ...shadowRoots.flatMap((root) => [...root.childNodes])];
  return tops.reduce((count, top) => count + 1 + inside.evaluate(top, XPathResult.NUMBER_TYPE).numberValue, 0);
}
