// Which fields are secret, and what goes into them. The SECRET_ patterns come from secret_names.py.

const NOT_TYPED = /^(checkbox|radio|button|submit|reset|image|file|range|color|hidden|search)$/;
const BOX_LENGTH = 4;
const BOX_WIDTH = 120;
const secretFields = new WeakSet();
const valueKeys = new WeakMap();
let typingSecret = false;

const isSecret = (element) => isSecretItself(element) || (element.value?.length <= BOX_LENGTH && codeBoxes(element).some(isSecretItself));

function isSecretItself(element) {
  if (secretFields.has(element)) return true;
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return false;
  if (NOT_TYPED.test(element.type)) return false;
  const labels = Array.from(element.labels ?? [], (label) => label.textContent);
  const names = [element.name, element.id, element.placeholder, ariaName(element), ...labels].map((name) => name.trim());
  // A field with a list of its own asks for a "new-password" only to turn the browser's list off.
  const autocomplete = element.getAttribute("autocomplete") ?? "";
  const secret =
    element.type === "password" ||
    (SECRET_AUTOCOMPLETE.test(autocomplete) && !(element.role === "combobox" && autocomplete === "new-password")) ||
    names.some((name) => name.length <= LONGEST_NAME && SECRET_NAME.test(name)) ||
    (getComputedStyle(element).webkitTextSecurity ?? "none") !== "none";
  // Remembered, because "show password" turns the field into plain text.
  if (secret) secretFields.add(element);
  return secret || isCardNumber(element.value);
}

// The small, equal boxes in a row that take one code between them. Often only the first says what it is for.
function codeBoxes(field) {
  if (!(field instanceof HTMLInputElement) || NOT_TYPED.test(field.type) || !field.value || field.offsetWidth > BOX_WIDTH) return [];
  const top = field.getBoundingClientRect().top;
  const isAlike = (other) =>
    other.type === field.type && other.offsetWidth === field.offsetWidth && other.getBoundingClientRect().top === top;
  for (let row = field.parentElement, level = 0; row && level < 3; row = row.parentElement, level++) {
    const inputs = Element.prototype.getElementsByTagName.call(row, "input");
    if (inputs[20]) break;
    const boxes = [...inputs].filter(isAlike);
    if (boxes.length > 2) return boxes;
  }
  return [];
}

function isCardNumber(value) {
  const digits = value.length < 30 ? value.replace(/[ -]/g, "") : "";
  if (!/^([2-6]\d{15}|3[47]\d{13})$/.test(digits)) return false;
  const luhn = Array.from(digits, Number)
    .reverse()
    .map((digit, place) => (place % 2 ? (digit * 2) % 9 || (digit && 9) : digit));
  return luhn.reduce((sum, digit) => sum + digit) % 10 === 0;
}

// Until the next reading, each field that takes a key is secret: the page may pass the focus on.
function conceal(field) {
  secretFields.add(field);
  typingSecret = true;
}

// Told as it is typed, since the step may send the form and leave no field to look at.
function tellSecret(field, typing = true) {
  // An expiry date is masked in its field. Elsewhere, the same year is just a year.
  if (typeof field.value !== "string" || /exp/i.test(field.autocomplete)) return;
  const boxes = codeBoxes(field);
  const first = boxes[0] ?? field;
  if (!valueKeys.has(first)) valueKeys.set(first, String(Math.random()));
  const secret = boxes.length ? boxes.map((box) => box.value).join("") : field.value;
  globalThis.webwitnessMessage?.(JSON.stringify({ key: valueKeys.get(first), secret: secret.toWellFormed(), typing }));
}

addEventListener(
  "input",
  (event) => {
    const field = event.composedPath()[0];
    // What the recorder types may be a sentence around the secret, which it knows already.
    if (typingSecret) secretFields.add(field);
    else if (field instanceof Element && isSecret(field)) tellSecret(field);
  },
  true,
);
