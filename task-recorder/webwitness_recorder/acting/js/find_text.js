// The elements that show a text, for targets that are not controls: a heading, a cell, a picture.
// Python ranks them, so this only has to miss none.
(name, role, near) => {
  const { idOf, shadowOf } = globalThis.webwitness;
  const ROLES = {
    heading: "h1, h2, h3, h4, h5, h6",
    cell: "td, th",
    gridcell: "td",
    columnheader: "th",
    rowheader: "th",
    row: "tr",
    listitem: "li",
    paragraph: "p",
    img: "img, svg, canvas",
    image: "img, svg, canvas, [role=img]",
    table: "table",
    list: "ul, ol",
    label: "label",
    dialog: "dialog",
    region: "section",
    button: "summary",
    frame: "iframe, frame",
    iframe: "iframe, frame",
    canvas: "canvas",
    text: "*",
  };
  const squeeze = (text) => text.normalize("NFKC").toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, "");
  const parentOf = (element) => element.parentElement ?? element.getRootNode().host;
  const labelOf = (element) => ["aria-label", "alt", "title"].map((name) => element.getAttribute(name)).find(Boolean) ?? "";
  const textOf = (element) => (element.innerText ?? element.textContent).replace(/\s+/g, " ").trim();
  const shown = (element) => element.checkVisibility({ visibilityProperty: true, opacityProperty: true });

  // A <select>'s text is that of all its options, shown or not.
  const isOptionsOnly = (element) => element.localName === "select" && !squeeze(labelOf(element)).includes(wanted);

  const wanted = squeeze(name).replace(/[:*]+$/, "");
  const selector = role ? [ROLES[role], `[role="${CSS.escape(role)}"]`].filter(Boolean).join(", ") : "*";
  const found = [];
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll(root === document ? "body *" : "*")) {
      const shadow = shadowOf(element);
      if (shadow) roots.push(shadow);
      if (!element.matches(selector)) continue;
      if (!squeeze(element.textContent + labelOf(element)).includes(wanted) || !shown(element)) continue;
      if (squeeze(textOf(element) + labelOf(element)).includes(wanted)) found.push(element);
    }
  }
  const outer = new Set();
  for (const element of found) {
    for (let up = parentOf(element); up && !outer.has(up); up = parentOf(up)) outer.add(up);
  }

  // The smallest box that holds both the element and the `near` text, never reaching into another row or item.
  const around = (element) => {
    if (!near) return textOf(element.closest("tr, li") ?? element);
    for (let up = element; up; up = parentOf(up)) {
      if (squeeze(up.textContent).includes(squeeze(near))) return textOf(up);
      if (up.matches("tr, li")) break;
    }
    return "";
  };
  return found
    .filter((element) => !outer.has(element) && !(wanted && isOptionsOnly(element)))
    .map((element) => ({ id: idOf(element), texts: [textOf(element), labelOf(element)].filter(Boolean), around: around(element) }));
};
