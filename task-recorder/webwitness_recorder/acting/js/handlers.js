// Runs in the page's own world, the only one that sees listeners and the frameworks' properties.
// It tells hints.js of each handler on screen by an event, which leaves no trace in the DOM.
function tellHandlers(channel, listenersOf) {
  const EVENTS = {
    click: "click",
    dblclick: "dblclick",
    doubleclick: "dblclick",
    contextmenu: "contextmenu",
    mousedown: "press",
    pointerdown: "press",
    mouseup: "click",
    pointerup: "click",
    mouseenter: "hover",
    mouseover: "hover",
    drop: "drop",
  };
  const ANGULAR = ["ng-click", "data-ng-click"];
  const tell = (element, types, by) => {
    const on = types.map((type) => EVENTS[type.toLowerCase()]).filter((name) => typeof name === "string");
    if (on.length) element.dispatchEvent(new CustomEvent(channel, { detail: [by, ...on].join(" "), composed: true }));
    return on.length > 0;
  };
  const within = (element, key) => element && (key in element || within(element.parentElement, key));

  function look(element) {
    const keys = Reflect.ownKeys(element);
    const own = (pattern) => keys.filter((key) => pattern.test(String(key)));
    // React's root listens to everything, on behalf of the elements in it.
    if (own(/^__reactContainer|^_reactRootContainer|^_reactListening/).length) return;
    const handlersIn = (holder) => Object.keys(holder ?? {}).filter((key) => /^on[A-Z]/.test(key) && holder[key]);
    const named = (pattern) => handlersIn(element[own(pattern)[0]]).map((key) => key.slice(2).replace(/(Capture|Once|Passive)+$/, ""));
    if (tell(element, named(/^__react(Props|EventHandlers)/), "react") || tell(element, named(/^(Symbol\()?_vei/), "vue")) return;
    if (ANGULAR.some((name) => element.hasAttribute(name))) return tell(element, ["click"], "angular");
    if (
      tell(
        element,
        Object.keys(EVENTS).filter((type) => element.hasAttribute(`on${type}`)),
        "inline",
      )
    )
      return;
    // Svelte and Solid keep a handler on the element, for one listener at the root to find.
    const types = [...Object.keys(listenersOf(element)), ...own(/^(__|\$\$)click$/).map(() => "click")];
    if (!types.length) return;
    const angular = own(/^__zone_symbol__/).length || within(element, "__ngContext__");
    tell(element, types, angular ? "angular" : within(element, "__vue__") ? "vue" : "listener");
  }

  // jQuery's `on("click", selector, …)` listens far above the elements that it means.
  function delegated(holder) {
    for (const [type, handlers] of Object.entries(window.jQuery?._data?.(holder, "events") ?? {})) {
      for (const { selector } of handlers) {
        if (selector) for (const element of window.jQuery(holder).find(selector).get()) tell(element, [type], "listener");
      }
    }
  }

  /** @type {any[]} */
  const roots = [document];
  for (const root of roots) {
    for (const element of [root, ...root.querySelectorAll("*")]) {
      try {
        if (element.shadowRoot) roots.push(element.shadowRoot);
        const box = element.getBoundingClientRect?.();
        if (box && (!box.width || box.bottom < 0 || box.top > innerHeight)) continue;
        if (box) look(element);
        delegated(element);
      } catch {
        // The page has changed a built-in, or a form's field shadows one. Its other elements still count.
      }
    }
  }
}
