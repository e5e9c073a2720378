// What an action needs from inside a frame. A verb that cannot be done returns {error, kind}.

const TYPED = ["text", "search", "email", "url", "tel", "password", "number"];
// Their keystrokes depend on the locale or open a picker, so they take a value instead.
const PICKED = {
  date: "2026-03-01",
  time: "14:30",
  "datetime-local": "2026-03-01T14:30",
  month: "2026-03",
  week: "2026-W09",
  color: "#3366cc",
  range: "a number that the slider can reach",
};
const CONTROLS = "a[href], button, input, select, textarea, label, [role=combobox], [role=listbox], [role=button]";
const HANDLES = "input[type=range], [role=slider], .ui-slider-handle";

const changed = (element) => {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
};

function reveal(element, block = "center") {
  const drawn = [element, ...(element.labels ?? [])].find((each) => each.getClientRects().length);
  (drawn ?? element.firstElementChild ?? parentOf(element)).scrollIntoView({
    block,
    inline: block === "center" ? "nearest" : "center",
    behavior: "instant",
  });
}

function entryOf(element) {
  if (element.localName === "input") {
    return TYPED.includes(element.type) ? "keys" : element.type in PICKED ? "value" : null;
  }
  if (element.localName === "select") return "select";
  if (element.localName === "textarea" || element.isContentEditable) return "keys";
  return element.matches("[role=textbox], [role=searchbox], [role=combobox]") ? "widget" : null;
}

// Select2 and its like hide the <select>, which then holds only the options that were chosen.
function widgetFor(select) {
  const next = select.nextElementSibling;
  const widget = !boxesOf(select).length && (next?.matches("[role=combobox]") ? next : next?.querySelector("[role=combobox]"));
  return widget ? idOf(widget) : null;
}

const fieldOf = (element) => ({
  id: idOf(element),
  name: nameOf(element),
  entry: entryOf(element),
  secret: isSecret(element),
  number: element.type === "number",
  oneLine: element.localName === "input",
  // A terminal or a code editor passes a click on to a hidden field.
  proxy: !element.matches(CONTROLS) && element.querySelectorAll("input:not([type=checkbox], [type=radio]), textarea").length === 1,
  readonly: element.readOnly === true,
  disabled: isDisabled(element),
});

const verbs = {
  // Scrolls only if it must, since scrolling changes the screenshot.
  async point(element, mustBeEnabled, forceScroll) {
    if (mustBeEnabled && isDisabled(element)) return later("is disabled", "disabled");
    let spot = forceScroll ? { error: true } : spotOn(element);
    for (const block of ["center", "end", "start"]) {
      if (!spot.error) break;
      reveal(element, block);
      await painted();
      spot = spotOn(element);
    }
    if (spot.error) return spot;
    await painted();
    const again = spotOn(element);
    const still = Math.abs(again.x - spot.x) < 2 && Math.abs(again.y - spot.y) < 2;
    return still ? again : later("keeps moving", "failed");
  },

  // What lies over a frame is known only to the page around it.
  async frameAt(_, x, y) {
    await painted();
    await painted();
    const hit = elementAt(x, y);
    if (hit?.matches("iframe, frame, object, embed")) return {};
    return later(hit ? `is covered by ${nameOf(hit)}` : "is off screen", "covered");
  },

  reveal: (element) => (reveal(element), {}),

  name: (element) => ({ name: nameOf(element), key: frameKey(element) }),

  box: boxOf,

  // Scrolls until a point, given from the element's top left corner, is in view.
  async revealPoint(element, across, down) {
    for (const region of [...lineage(element).slice(1), document.scrollingElement]) {
      const [own, whole] = [boxOf(element), region === document.scrollingElement];
      const view = boxOf(whole ? document.documentElement : region);
      const [x, y] = [own.x + across - view.x, own.y + down - view.y];
      const left = (x < 0 || x >= view.width) && scrolls(region, false) ? x - view.width / 2 : 0;
      const top = (y < 0 || y >= view.height) && scrolls(region, true) ? y - view.height / 2 : 0;
      if (!left && !top) continue;
      region.scrollBy({ left, top, behavior: "instant" });
      await painted();
    }
    return boxOf(element);
  },

  // Whether a drop would land on the element without scrolling, whatever lies over it.
  inView(element) {
    const { x, y, width, height } = boxOf(element);
    const stack = element.getRootNode().elementsFromPoint(x + width / 2, y + height / 2);
    return { yes: stack.some((hit) => reaches(hit, element)) };
  },

  // The control at a point, or else whatever is there.
  at(_, x, y) {
    const hit = elementAt(x, y) ?? document.documentElement;
    const element = lineage(hit).find((each) => each.matches(CONTROLS)) ?? hit;
    return { id: idOf(element), name: nameOf(element), key: frameKey(element), disabled: isDisabled(element) };
  },

  viewport: () => boxOf(document.documentElement),

  painted: async () => (await painted(), await painted(), {}),

  ticked(element) {
    const box = element.control ?? element;
    const radio = box.matches("input[type=radio], [role=radio], [role=menuitemradio]");
    if (box.matches("input[type=checkbox], input[type=radio]")) return { ticked: box.checked, radio };
    const state = box.ariaChecked ?? box.ariaPressed;
    return state ? { ticked: state === "true", radio } : { error: "is not a tick box, a radio button or a switch" };
  },

  text(target) {
    const element = target ?? document.documentElement;
    if (isSecret(element)) return { error: "holds a secret, which cannot be read", kind: "forbidden" };
    if (element.localName === "select") return { text: [...element.selectedOptions].map((each) => each.label).join(", ") };
    if (element.matches("input, textarea")) return { text: element.value };
    const shadowed = () => [...(shadowOf(element)?.children ?? [])].filter((each) => each.checkVisibility());
    return {
      text: (
        (element.innerText ?? element.textContent) ||
        shadowed()
          .map((each) => each.innerText)
          .join("\n")
      ).trim(),
    };
  },

  // The one change that we make to a page: a secret typed into a plain field would be in the screenshot.
  conceal: (element) => (conceal(element), {}),

  // A blank frame has the origin of the page that made it.
  address: () => ({ url: location.protocol === "about:" ? self.origin : location.href }),

  // The handle of a slider, given the handle, its track or its label.
  slider(element) {
    const own = element.control ?? element;
    const handles = own.matches(HANDLES) ? [own] : [...own.querySelectorAll(HANDLES)];
    if (handles.length !== 1) return { error: handles.length ? "has several handles; name one" : "is not a slider" };
    const [handle] = handles;
    if (isDisabled(handle)) return later("is disabled", "disabled");
    const length = (each) => Math.max(boxOf(each).width, boxOf(each).height);
    const isBar = (each) => length(each) > 3 * Math.min(boxOf(each).width, boxOf(each).height);
    const track = lineage(handle).find((each) => (each === handle ? isBar(each) : length(each) > 2 * length(handle)));
    return { id: idOf(handle), native: handle.localName === "input", track: boxOf(track ?? handle) };
  },

  selectText,

  format(_, command) {
    const anchor = getSelection().anchorNode;
    const editable = (anchor instanceof Element ? anchor : anchor?.parentElement)?.isContentEditable;
    return { done: Boolean(editable) && document.execCommand(command) };
  },

  enter: () => (window.focus(), {}),

  field: (element) => fieldOf(element.control ?? element),

  focused() {
    let element = document.hasFocus() ? document.activeElement : null;
    while (element && shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
    return element && !element.matches("iframe, frame") && (element !== document.body || element.isContentEditable) ? fieldOf(element) : {};
  },

  focus(element) {
    if (isDisabled(element)) return later("is disabled", "disabled");
    (element.control ?? element).focus();
    return { focused: (element.control ?? element).matches(":focus-within") };
  },

  // Selects the value, so that the next key replaces it. Number and email fields have no selection range.
  selectValue(element) {
    if (element.select) element.select();
    else getSelection().selectAllChildren(element);
    return { empty: !(element.value ?? element.textContent) && !element.validity?.badInput };
  },

  // The right arrow would go to the start of a right-to-left text.
  caretToEnd: () => (getSelection().modify("move", "forward", "documentboundary"), {}),

  setValue(element, value) {
    const before = element.value;
    element.value = value;
    const same = element.type === "range" ? Number(element.value) === Number(value) : element.value || !value;
    if (!same || (element.type === "color" && element.value !== value.toLowerCase())) {
      element.value = before;
      const example = PICKED[element.type];
      return { error: `does not take that value; give ${element.type === "range" ? "" : "one such as "}${example}` };
    }
    element.focus();
    changed(element);
    return {};
  },

  options: (element) => ({
    widget: widgetFor(element),
    multiple: element.multiple,
    options: [...element.options].map((option) => ({ label: option.label, value: option.value, disabled: option.matches(":disabled") })),
  }),

  // The options of an ARIA list, if it says which are its own and they are on offer now.
  ownOptions(element) {
    const box = element.closest("[role=combobox], [role=listbox]") ?? element;
    const ids = ["aria-controls", "aria-owns"].flatMap((name) => box.getAttribute(name)?.match(/\S+/g) ?? []);
    const lists = [box, ...ids.map((id) => box.getRootNode().getElementById(id))];
    const all = [...new Set(lists.flatMap((list) => [...(list?.querySelectorAll("[role=option]") ?? [])]))];
    const open = all.some((option) => !spotOn(option).error);
    const shown = open ? all.filter((option) => option.checkVisibility({ visibilityProperty: true })) : [];
    return {
      shut: !open && (box.ariaExpanded ? box.ariaExpanded === "false" : ids.length + all.length > 0),
      options: shown.map((option) => ({
        id: idOf(option),
        label: option.ariaLabel || option.innerText.trim() || option.title || (option.querySelector("[alt]")?.alt ?? ""),
        disabled: isDisabled(option),
        // Another click would take it out again.
        kept: option.ariaSelected === "true" && option.closest("[aria-multiselectable=true]") !== null,
      })),
    };
  },

  // The list of a <select> is drawn outside the page, where no mouse event reaches it.
  choose(element, indexes) {
    element.focus();
    [...element.options].forEach((option, index) => (option.selected = indexes.includes(index)));
    changed(element);
    return {};
  },

  // The distance is `pixels`, or else `screens` of the region that scrolls.
  scroll(element, vertical, pixels, screens) {
    const middle = lineage(elementAt(innerWidth / 2, innerHeight / 2));
    const modal = middle.some((each) => each.matches(":modal, [aria-modal=true]"));
    const page = document.scrollingElement;
    const choices = element ? [...lineage(element), page] : modal ? [...middle, page] : [page, ...middle];
    const region = choices.find((each) => each && scrolls(each, vertical));
    if (!region) return { scrolled: false };
    const place = () => (vertical ? region.scrollTop : region.scrollLeft);
    const [before, distance] = [place(), pixels ?? screens * (vertical ? region.clientHeight : region.clientWidth)];
    region.scrollBy({ [vertical ? "top" : "left"]: distance, behavior: "instant" });
    return { scrolled: true, moved: place() !== before };
  },
};

function main(verb, id, ...args) {
  const element = id === null ? null : byId(id);
  if (id !== null && !element?.isConnected) return later("has left the page", "missing");
  return verbs[verb](element, ...args);
}
