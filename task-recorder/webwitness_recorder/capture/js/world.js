// What lives as long as the document: ids and closed shadow roots.
// All of it stays in this isolated world, where the page can neither see nor change it.

// A global is looked up among the window's frames and named elements first.
// @ts-expect-error The checker takes the joined scope for the global one, where these names exist.
const { getComputedStyle, Element, HTMLElement, HTMLFormElement, SVGElement, Text } = window;

const ids = new WeakMap();
const elements = new Map();
const closedRoots = new WeakMap();
const frameKeys = new WeakMap();
const frameOwners = [];
let idPrefix = "";

function idOf(element) {
  let number = ids.get(element);
  if (!number) {
    number = elements.size + 1;
    ids.set(element, number);
    elements.set(number, new WeakRef(element));
  }
  return idPrefix + number;
}

function elementOf(id) {
  const element = elements.get(Number(String(id).slice(idPrefix.length)))?.deref();
  return element?.isConnected ? element : null;
}

function frameKeyOf(owner) {
  if (!frameKeys.has(owner)) frameKeys.set(owner, frameOwners.push(new WeakRef(owner)) - 1);
  return frameKeys.get(owner);
}

function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element) ?? null;
}

// A form's fields shadow its own properties: in <form><input name="id">, form.id is the input.
function unshadowed(form) {
  return new Proxy(form, {
    get(target, key) {
      const value = Reflect.get(HTMLFormElement.prototype, key, target);
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
}

// Unbound, these are safe from that, and need no lookup in each of the many kinds of element.
const unbound = (type, name) => {
  const { get, value } = Object.getOwnPropertyDescriptor(type.prototype, name);
  return Function.prototype.call.bind(get ?? value);
};
const parentNodeOf = unbound(Node, "parentNode");
const firstChildOf = unbound(Node, "firstChild");
const nextSiblingOf = unbound(Node, "nextSibling");
const childCountOf = unbound(Element, "childElementCount");
const nodeTypeOf = unbound(Node, "nodeType");
const localNameOf = unbound(Element, "localName");
const attributeOf = unbound(Element, "getAttribute");
const attributeNamesOf = unbound(Element, "getAttributeNames");
const { ELEMENT_NODE, TEXT_NODE, CDATA_SECTION_NODE, DOCUMENT_FRAGMENT_NODE } = Node;

function parentOf(node) {
  const parent = node.assignedSlot ?? parentNodeOf(node);
  return parent && nodeTypeOf(parent) === DOCUMENT_FRAGMENT_NODE ? (parent.host ?? null) : parent;
}

function holds(ancestor, node) {
  while (node && node !== ancestor) node = parentOf(node);
  return node === ancestor;
}

// The main world's hooks answer by event, the only channel between worlds that leaves no trace in the DOM.
function askPage(target, question) {
  let answer = null;
  const listen = (event) => (answer = event.detail);
  target.addEventListener("webwitness-answer", listen);
  target.dispatchEvent(new CustomEvent(question));
  target.removeEventListener("webwitness-answer", listen);
  return answer;
}

// Text drawn on a canvas, as [text, x, y, width, height] in the canvas's own pixels.
/** @returns {any[][]} */
function canvasTexts(canvas) {
  const answer = askPage(canvas, "webwitness-canvas");
  if (typeof answer !== "string") return [];
  return answer.split("\n").flatMap((row) => {
    const match = /^(\S+) (\S+) (\S+) (\S+) (.*\S.*)$/s.exec(row);
    return match ? [[match[5], ...match.slice(1, 5).map((number) => Number(number) || 0)]] : [];
  });
}
