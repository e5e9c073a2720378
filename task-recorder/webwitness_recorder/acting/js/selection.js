// Selecting text, in a field or across the text nodes of an element.

// Lines wrap and paragraphs end wherever they like, so spacing never has to match.
/** @returns {any} */
function placeOf(whole, part, occurrence) {
  if (part === null) return /\S/.test(whole) ? [whole.search(/\S/), whole.trimEnd().length] : { error: "has no text" };
  const words = part
    .trim()
    .split(/\s+/)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const found = [...whole.matchAll(new RegExp(words.join("\\s*"), "g"))];
  const match = found[occurrence - 1];
  if (match) return [match.index, match.index + match[0].length];
  return { error: found.length ? `holds that text only ${found.length} time(s)` : "does not hold that text", kind: "missing" };
}

function selectInField(field, part, occurrence) {
  const place = part === null ? [0, field.value.length] : placeOf(field.value, part, occurrence);
  if (place.error) return place;
  // Email and number fields have no selection range.
  if (part !== null && field.selectionStart === null) return { error: "can only be selected whole" };
  field.focus();
  if (part === null) field.select();
  else field.setSelectionRange(...place);
  return {};
}

function selectText(element, part, occurrence) {
  if (isSecret(element)) return { error: "holds a secret, which cannot be selected", kind: "forbidden" };
  if (element.matches("input, textarea")) return selectInField(element, part, occurrence);
  /** @type {any[]} */
  const nodes = [];
  const walker = document.createTreeWalker(shadowOf(element) ?? element, NodeFilter.SHOW_TEXT);
  for (const range = new Range(); walker.nextNode();) {
    range.selectNodeContents(walker.currentNode);
    if (range.getClientRects().length) nodes.push(walker.currentNode);
  }
  const place = placeOf(nodes.map((node) => node.data).join(""), part, occurrence);
  if (place.error) return place;
  const locate = (offset) => {
    for (const node of nodes) {
      if (offset < node.length) return [node, offset];
      offset -= node.length;
    }
  };
  const [[first, start], [last, end]] = [locate(place[0]), locate(place[1] - 1)];
  const holder = parentOf(first);
  const editor = lineage(holder).findLast((each) => each.isContentEditable);
  if (editor) editor.focus();
  else document.activeElement?.blur();
  getSelection().setBaseAndExtent(first, start, last, end + 1);
  holder.scrollIntoView({ block: "nearest", behavior: "instant" });
  // Pages that react to a selection look at it when the button comes up.
  holder.dispatchEvent(new MouseEvent("mouseup", { bubbles: true, composed: true }));
  return {};
}
