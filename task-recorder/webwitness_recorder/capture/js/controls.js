// Controls: their roles, names and live state.

const CONTROL_ROLES = new Set(
  (
    "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem " +
    "textbox searchbox combobox slider spinbutton"
  ).split(" "),
);
const INPUT_ROLES = {
  checkbox: "checkbox",
  radio: "radio",
  range: "slider",
  number: "spinbutton",
  search: "searchbox",
  button: "button",
  submit: "button",
  reset: "button",
  image: "button",
  file: "button",
};
const TICKS = /^(checkbox|radio|switch|menuitemcheckbox|menuitemradio)$/;
const ACTIVE_CLASS = /(?:^|\s)(?:is-|\S+--)?(?:active|selected|current)(?:\s|$)/;

// Many sites mark the chosen tab or filter with a class or a data attribute, and nothing else.
function isMarkedActive(element) {
  if (ACTIVE_CLASS.test(attributeOf(element, "class") ?? "")) return true;
  // On an option, "active" is only where the pointer or the arrow keys are.
  const names = /^(option|menuitem)/.test(attributeOf(element, "role")) ? ["data-selected"] : ["data-selected", "data-active"];
  return (
    names.some((name) => /^(|true)$/.test(attributeOf(element, name))) || /^(active|on|selected)$/.test(attributeOf(element, "data-state"))
  );
}

function nativeRole(element, tag) {
  switch (tag) {
    case "a":
      return element.hasAttribute("href") || element.hasAttribute("xlink:href") ? "link" : "";
    case "button":
    case "summary":
      return "button";
    case "textarea":
      return "textbox";
    case "select":
      return element.multiple || element.size > 1 ? "listbox" : "combobox";
    case "input":
      return INPUT_ROLES[element.type] ?? (element.list ? "combobox" : "textbox");
    default:
      return "";
  }
}

// The text that a label or an aria-labelledby target gives, even if it is not drawn.
function textFor(node, control, depth = 0) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.nodeType !== Node.ELEMENT_NODE || depth > 50 || (node === control && (depth || control.role === "combobox"))) return "";
  if (/^(script|style|select|textarea|input)$/.test(node.localName)) return "";
  const style = getComputedStyle(node);
  if (depth && (style.display === "none" || style.visibility !== "visible" || node.ariaHidden === "true")) return "";
  const children = node.assignedNodes?.({ flatten: true }) ?? (shadowOf(node) ?? node).childNodes;
  const own = (node !== control && node.ariaLabel) || node.getAttribute("alt");
  const text = own || Array.from(children, (child) => textFor(child, control, depth + 1)).join("");
  return style.display === "inline" && !own ? text : ` ${text} `;
}

function targetsText(element, attribute) {
  const targets = element
    .getAttribute(attribute)
    ?.split(/\s+/)
    .map((id) => element.getRootNode().getElementById(id));
  return oneLine(targets?.map((target) => (target ? textFor(target, element) : "")).join(" "));
}

const ariaName = (element) => targetsText(element, "aria-labelledby") || oneLine(element.getAttribute("aria-label"));

function ariaFlags(element, role) {
  const get = (name) => element.getAttribute("aria-" + name)?.toLowerCase();
  const pick = (name, words) => (Object.hasOwn(words, get(name)) ? " " + words[get(name)] : "");
  const isSet = (name) => get(name) && get(name) !== "false";
  const native = element.localName === "input" && /^(checkbox|radio)$/.test(element.type);
  let flags = native ? "" : pick("checked", { true: "checked", false: "unchecked", mixed: "mixed" });
  if (!flags && !native && TICKS.test(role)) flags = " unchecked";
  flags += pick("pressed", { true: "pressed", false: "unpressed", mixed: "mixed" });
  flags += pick("expanded", { true: "expanded", false: "collapsed" });
  flags += pick("sort", { ascending: "ascending", descending: "descending" });
  for (const name of ["selected", "current", "disabled", "readonly", "required", "invalid", "busy"]) {
    if (isSet(name)) flags += " " + name;
  }
  return flags;
}

function rangeValue(element) {
  const [now, min, max] = ["now", "min", "max"].map((name) => element.getAttribute("aria-value" + name));
  const spoken = oneLine(element.getAttribute("aria-valuetext"));
  return { values: [...new Set([spoken, now].filter(Boolean))], details: detail("min", min) + detail("max", max) };
}

// A script may leave `aria-valuenow` and its text behind when the field's own text changes.
function liveValues(element, live, stated) {
  const [now, number] = [element.getAttribute("aria-valuenow"), parseFloat(live.replace(/[^\d.-]/g, ""))];
  const agrees = now === null ? element.type === "range" : Number(now) === number || Number(now) === parseFloat(live.replace(",", "."));
  return live ? [...new Set([live, ...(agrees ? stated : [])])] : [];
}

// A control's mark. It becomes text only after the walk, since its label may come later in the page.
class Control {
  constructor(element, role, traits) {
    this.element = element;
    this.id = idOf(element);
    this.role = role;
    this.name = traits & ARIA ? ariaName(element) : "";
    this.values = [];
    this.flags = traits & ARIA || TICKS.test(role) ? ariaFlags(element, role) : "";
    this.details = this.placeholder = "";
    this.title = traits & TITLE ? oneLine(element.getAttribute("title")) : "";
    this.content = null;
    this.aliases = []; // Further names: the words beside it, or a placeholder that is no longer drawn.
    this.extras = null; // In place of content: the marks for what an editor's value cannot say.
    this.fallbackName = "";
    this.icon = null;
    this.worded = false; // It shows words, beside which an icon is decoration.
    this.partial = false; // Its value may lack lines.
    this.href = role === "link" || element.localName === "a" ? linkTarget(element) : "";
    if (traits & ARIA) {
      const range = rangeValue(element);
      this.values = range.values;
      this.details = element.localName === "input" ? "" : range.details;
      this.description =
        targetsText(element, "aria-errormessage") || targetsText(element, "aria-describedby") || oneLine(element.ariaDescription);
    }
  }

  flag(name, condition) {
    if (condition && !(this.flags + " ").includes(` ${name} `)) this.flags += " " + name;
  }

  // Once a field is filled, its placeholder is no longer drawn, but it still names the field.
  hint(placeholder, filled) {
    if (filled) this.fallbackName = placeholder;
    else this.placeholder = placeholder;
  }

  labelled() {
    return Boolean(this.name) && this.name !== this.fallbackName;
  }

  words() {
    return this.name || (this.content ? oneLine(wordsOf(flatText(this.content).replace(/\[hidden: [^[\]]*\]/g, ""))) : "");
  }

  toString() {
    let content = this.content ? flatText(this.content) : "";
    let name = this.name;
    // An icon's label or tooltip, or a screen reader's, is the control's name, not content worth a mark of its own.
    const lone =
      content[0] === "[" && /^\[(?:hidden sr-only: ([^[\]]*)|(?:img |note title=)"((?:[^"\\]|\\.)*)"|(icon|gap) "[^"]*")\]$/.exec(content);
    if (lone && !lone[3] && !name) [name, content] = [unescapeText(lone[1] ?? lone[2]), ""];
    else if (lone?.[3] === "icon" && (name || this.title || this.icon?.label) && this.icon?.looks === null)
      [name, content] = [name || this.icon.label, ""];
    if (!name && !content) name = this.title;
    const words = name || this.title || this.description ? wordsOf(content) : "";
    if (name && says(words, name) && name.length * 2 > words.length) name = "";
    const known = `${words} ${name} ${this.href} ${this.placeholder}`;
    let head = this.id;
    if (this.role !== "link" || this.flags) head += " " + this.role;
    if (name) head += " " + quote(name);
    if (this.values.length) head += " = " + this.values.map(quote).join(",");
    head += this.flags + (this.placeholder === name ? "" : detail("placeholder", this.placeholder)) + this.details;
    const aliases = new Set(
      [...this.aliases, this.fallbackName].filter((alias) => alias && alias !== this.placeholder && !says(this.name, alias)),
    );
    if (aliases.size) head += ` label=${Array.from(aliases, quote).join(",")}`;
    if (this.title && !says(known, this.title)) head += detail("title", this.title);
    if (this.description && !says(known, this.description)) head += detail("description", this.description);
    // With nothing else to go by, a field's `name` often says what it is for, and a button's class what it does.
    if (!name && !this.placeholder && /^(textbox|searchbox|spinbutton|combobox|listbox|slider)$/.test(this.role))
      head += detail("field", oneLine(this.element.getAttribute("name")).slice(0, 60));
    // A row goes by its cells, which follow its mark.
    if (!name && !content && /^(button|clickable)$/.test(this.role) && !this.details && !this.element.matches("tr, [role=row]"))
      head += detail("class", oneLine(this.element.getAttribute("class")).slice(0, 60));
    if (this.role !== "link" && this.href !== "#") head += detail("href", this.href);
    const target = this.role === "link" ? `(${this.href.replace(/[\\)]/g, "\\$&")})` : "";
    if (this.extras) content = this.extras.join(" ");
    const rest = this.partial ? " " + gap("the editor holds only the lines near its scroll position") : "";
    return (content ? `[${head}: ${content}]${target}` : `[${head}]${target}`) + rest;
  }
}

function linkTarget(element) {
  let href = oneLine(element.getAttribute("href") ?? element.getAttribute("xlink:href"));
  if (/^(javascript|data):/i.test(href)) return href.slice(0, href.indexOf(":") + 1);
  // A relative target is read against the header's URL, which <base> would make wrong.
  if (href && page.hasBase && typeof element.href === "string") href = element.href;
  if (href.startsWith(page.origin + "/") && href[page.origin.length + 1] !== "/" && !page.inFrame) href = href.slice(page.origin.length);
  return href.replace(/^(\w+:\/\/)[^/?#]*@/, "$1");
}

// Fill in what an <input>, <select> or <textarea> holds now.
function readField(control) {
  const field = control.element;
  const type = field.localName === "input" ? field.type : field.localName;
  if (type === "checkbox" || type === "radio") {
    control.flags = (field.indeterminate && type === "checkbox" ? " mixed" : field.checked ? " checked" : " unchecked") + control.flags;
  } else if (type === "select") {
    const label = (option) => oneLine(option.label || option.text);
    control.values = Array.from(field.selectedOptions, label).filter(Boolean);
    const options = Array.from(field.options).filter((option) => !option.hidden && label(option));
    const listed = (key, some) => (some.length ? ` ${key}=${some.map((option) => quote(label(option))).join(",")}` : "");
    control.details += listed(
      "options",
      options.filter((option) => !option.disabled),
    );
    control.details += listed(
      "disabled-options",
      options.filter((option) => option.disabled),
    );
    const groups = Array.from(field.querySelectorAll("optgroup[label]"));
    if (groups.length) control.details += ` groups=${groups.map((group) => quote(oneLine(group.label))).join(",")}`;
  } else if (type === "file") {
    control.values = Array.from(field.files, (file) => file.name);
    control.details += ' type="file"';
  } else if (control.role === "button") {
    const caption = oneLine(type === "image" ? field.alt : field.value) || { submit: "Submit", reset: "Reset" }[type] || "";
    if (type === "image") control.name ||= caption;
    else control.content = escapeText(caption);
  } else if (isSecret(field)) {
    control.values = [];
    control.flag("masked", field.value);
    // The site may have filled it in, or an agent before this frame was watched. A plain word there is no key.
    if (field.type === "password" || (field.value.length >= 12 && /\d/.test(field.value))) tellSecret(field, false);
    if (type === "password" && !field.value && !/passw/i.test(control.name + field.placeholder + field.labels[0]?.textContent))
      control.details += ' type="password"';
    if (!field.value) control.placeholder = oneLine(field.placeholder);
    else if (!field.placeholder.includes(field.value) && /\p{L}/u.test(field.placeholder)) control.aliases.push(oneLine(field.placeholder));
  } else {
    const drawn = page.composites.byField.get(field);
    // An editor's text area holds only the last keys, or a part of the text for screen readers.
    const typed = drawn?.overruled || (drawn?.standsIn && type !== "text" && type !== "search") ? "" : (field.value ?? "");
    // Beside chosen items, what is typed is only a search so far.
    control.values = drawn?.values.length ? drawn.values : liveValues(field, typed, control.values);
    if (drawn?.values.length) control.details += detail("typed", typed);
    control.partial = Boolean(drawn?.partial);
    control.hint(drawn?.placeholder || oneLine(field.placeholder), Boolean(typed) || (control.values.length > 0 && !isInSight(field)));
    if (type === "range") control.details += detail("min", field.min || "0") + detail("max", field.max || "100");
    else if (/^(date|time|month|week|color)/.test(type)) control.details += detail("type", type);
  }
  control.flag("readonly", field.readOnly);
  control.flag("required", field.required);
  // An untouched empty field is invalid too, but the browser shows that only after a try.
  const invalid =
    field.willValidate &&
    !field.validity.valid &&
    (!field.validity.valueMissing || field.matches(":user-invalid") || reportedInvalid.has(field));
  control.flag("invalid", invalid);
  if (invalid && !(field.value && isSecret(field) && field.validationMessage.includes(field.value))) {
    control.details += detail("error", oneLine(field.validationMessage));
  }
}
