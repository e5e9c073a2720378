// What is copied by keys, by the menu or by `execCommand`. hooks.js tells of the Clipboard API.

function tellCopy(text) {
  // Redaction knows neither a part of a secret nor a short one that the page filled in.
  /** @type {any[]} */
  const roots = [document, focusedElement()?.getRootNode() ?? document];
  const fields = roots.flatMap((root) => [...root.querySelectorAll("input, textarea")]);
  const hidden = fields.some((field) => field.value && (field.value.includes(text) || text.includes(field.value)) && isSecret(field));
  globalThis.webwitnessMessage?.(JSON.stringify({ copied: text.toWellFormed(), hidden }));
}

function focusedElement() {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element;
}

function selectedText() {
  const field = focusedElement();
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return String(getSelection());
  if (field.type === "password") return "";
  return field.selectionStart === null ? String(getSelection()) : field.value.slice(field.selectionStart, field.selectionEnd);
}

function watchCopy(event) {
  if (!event.isTrusted) return;
  // The page may put other text on the clipboard, which can be read only while the event lasts.
  const done = new AbortController();
  const tell = (text) => {
    if (text && !done.signal.aborted) tellCopy(text);
    done.abort();
  };
  const selected = selectedText();
  const afterThePage = ({ currentTarget }) => {
    if (currentTarget === window || event.cancelBubble)
      tell(event.defaultPrevented ? event.clipboardData.getData("text/plain") : selectedText());
  };
  for (const node of event.composedPath()) node.addEventListener(event.type, afterThePage, { signal: done.signal });
  // A listener of the page's kept the event from ours.
  setTimeout(() => tell(event.defaultPrevented ? "" : selected));
}

for (const type of ["copy", "cut"]) addEventListener(type, watchCopy, true);
addEventListener(
  "webwitness-copied",
  (event) => event instanceof CustomEvent && typeof event.detail === "string" && tellCopy(event.detail),
);
