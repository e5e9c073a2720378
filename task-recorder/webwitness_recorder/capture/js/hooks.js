// The only code that runs in the page's own world, and only if asked for. It notes text drawn on canvases,
// copies and short timers, which no other world can see. Proxies keep each function's name, length and behaviour.
(() => {
  const { apply } = Reflect;
  const { addEventListener, dispatchEvent } = EventTarget.prototype;
  const [Answer, Lookup, Weak, now] = [CustomEvent, Map, WeakMap, performance.now.bind(performance)];

  // The script can arrive twice: with a new document, and into one that is already there.
  let installed = false;
  const notice = () => (installed = true);
  apply(addEventListener, window, ["webwitness-answer", notice]);
  apply(dispatchEvent, window, [new Answer("webwitness-timers")]);
  removeEventListener("webwitness-answer", notice);
  if (installed) return;

  function answer(target, question, reply) {
    const respond = () => apply(dispatchEvent, target, [new Answer("webwitness-answer", { detail: reply() })]);
    apply(addEventListener, target, [question, respond]);
  }

  function after(owner, name, note) {
    const wrap = (original) =>
      new Proxy(original, {
        apply(target, self, args) {
          const result = apply(target, self, args);
          try {
            note(self, args, result);
          } catch {
            // Our notes must never break the page's own call.
          }
          return result;
        },
      });
    const property = Object.getOwnPropertyDescriptor(owner, name);
    if (property)
      Object.defineProperty(
        owner,
        name,
        property.set ? { ...property, set: wrap(property.set) } : { ...property, value: wrap(property.value) },
      );
  }

  const drawings = new Weak();

  function textsOf(canvas) {
    if (!drawings.has(canvas)) {
      drawings.set(canvas, new Lookup());
      answer(canvas, "webwitness-canvas", () => {
        let rows = "";
        for (const { x, y, width, height, text } of drawings.get(canvas).values()) rows += `${x} ${y} ${width} ${height} ${text}\n`;
        return rows;
      });
    }
    return drawings.get(canvas);
  }

  function bounds(pen, x, y, width, height) {
    const { a, b, c, d, e, f } = pen.getTransform();
    const [left, top] = [a * x + c * y + e, b * x + d * y + f];
    const [across, down] = [a * width + c * height, b * width + d * height];
    return { x: left + Math.min(0, across), y: top + Math.min(0, down), width: Math.abs(across), height: Math.abs(down) };
  }

  function keep(canvas, text, box) {
    const texts = textsOf(canvas);
    // Text that is drawn for ever without clearing must not grow without bound.
    if (texts.size >= 20000) texts.delete(texts.keys().next().value);
    texts.set(`${Math.round(box.x / 4)} ${Math.round(box.y / 4)} ${text}`, { ...box, text });
  }

  function drawText(pen, [text, x, y]) {
    if (pen.globalAlpha < 0.05) return;
    const size = pen.measureText(text);
    const [left, ascent] = [size.actualBoundingBoxLeft, size.actualBoundingBoxAscent];
    const box = bounds(pen, x - left, y - ascent, left + size.actualBoundingBoxRight, ascent + size.actualBoundingBoxDescent);
    const inside = box.x < pen.canvas.width && box.y < pen.canvas.height && box.x + box.width > 0 && box.y + box.height > 0;
    if (inside) keep(pen.canvas, `${text}`.replace(/\s/g, " "), box);
  }

  function erase(pen, [x, y, width, height]) {
    const texts = drawings.get(pen.canvas);
    if (!texts?.size) return;
    const area = bounds(pen, x, y, width, height);
    for (const [key, box] of texts) {
      const [centreX, centreY] = [box.x + box.width / 2, box.y + box.height / 2];
      const wide = area.width >= box.width * 0.8 && area.height >= box.height * 0.8;
      if (wide && centreX >= area.x && centreX <= area.x + area.width && centreY >= area.y && centreY <= area.y + area.height)
        texts.delete(key);
    }
  }

  function copyText(pen, [source, ...numbers]) {
    const texts = drawings.get(source);
    if (!texts?.size) return;
    const [fromX, fromY, fromWidth, fromHeight] = numbers.length === 8 ? numbers : [0, 0, source.width, source.height];
    const [x, y, width = fromWidth, height = fromHeight] = numbers.length === 8 ? numbers.slice(4) : numbers;
    const [across, down] = [width / fromWidth, height / fromHeight];
    const boxes = [...texts.values()];
    // A grid scrolls by copying itself, or a buffer, over what it showed.
    if (source === pen.canvas || pen.globalCompositeOperation === "copy") erase(pen, [x, y, width, height]);
    for (const box of boxes) {
      if (box.x + box.width < fromX || box.y + box.height < fromY || box.x > fromX + fromWidth || box.y > fromY + fromHeight) continue;
      keep(
        pen.canvas,
        box.text,
        bounds(pen, x + (box.x - fromX) * across, y + (box.y - fromY) * down, box.width * across, box.height * down),
      );
    }
  }

  for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    after(prototype, "fillText", drawText);
    after(prototype, "strokeText", drawText);
    after(prototype, "clearRect", erase);
    after(
      prototype,
      "fillRect",
      (pen, area) => drawings.has(pen.canvas) && pen.globalAlpha === 1 && `${pen.fillStyle}`[0] === "#" && erase(pen, area),
    );
    after(prototype, "drawImage", copyText);
    after(prototype, "reset", (pen) => drawings.get(pen.canvas)?.clear());
  }
  for (const size of ["width", "height"]) after(HTMLCanvasElement.prototype, size, (canvas) => drawings.get(canvas)?.clear());

  // Only a copy that the browser allowed counts. The page gets a promise that ends as its own does.
  function afterCopy(name, textOf) {
    const tell = (text) => apply(dispatchEvent, window, [new Answer("webwitness-copied", { detail: `${text}` })]);
    Clipboard.prototype[name] = new Proxy(Clipboard.prototype[name], {
      apply: (target, self, args) =>
        apply(target, self, args).then(() => {
          textOf(args[0]).then(tell, () => tell(""));
        }),
    });
  }
  // Only a secure page has this interface.
  if (window.Clipboard) {
    afterCopy("writeText", async (text) => text);
    afterCopy("write", async ([item]) => (await item.getType("text/plain")).text());
  }

  // A debounced search or a short delay shows no sign of life until its timer fires. Longer timers
  // dismiss toasts or poll, and so do timers that other timers set, again and again.
  const [LONGEST_WAIT, LONGEST_CHAIN] = [750, 2];
  const timers = new Lookup();
  let lastFired = { at: -Infinity, chain: 0 };
  const schedule = window.setTimeout;
  after(window, "setTimeout", (_, [, delay], id) => {
    if (!(delay > 20 && delay <= LONGEST_WAIT)) return;
    let chain = now() - lastFired.at < 30 ? lastFired.chain + 1 : 1;
    for (const timer of timers.values()) if (timer.due <= now() + 1) chain = Math.max(chain, timer.chain + 1);
    timers.set(id, { due: now() + Number(delay), chain });
    // A twin that fires just after the page's timer, so that the page's own callback runs unwrapped.
    apply(schedule, window, [() => timers.delete(id) && (lastFired = { at: now(), chain }), delay]);
  });
  for (const name of ["clearTimeout", "clearInterval"]) after(window, name, (_, [id]) => timers.delete(id));
  answer(window, "webwitness-timers", () => [...timers.values()].filter((timer) => timer.chain <= LONGEST_CHAIN).length);
})();
