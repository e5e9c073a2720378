// Pictures, media and gauges: their descriptions, or a gap where there is none.

const ICON_CLASS =
  /(?:^|\s)(?:\w+-icon|anticon|fa|bi|icon|ico|glyphicon|mdi|ti|octicon|lucide|feather|ri|ion|ph|pi|la|bx)[-_]+(?!(?:fw|lg|sm|xs|xl|\d+x?|solid|regular|light|brands|spin|inverse|stack\S*|icon)(?:\s|$))([a-z][\w-]*)/i;
// Smaller pictures are bullets, borders and icons.
const LEAST_PICTURE = 32;
const LEAST_DECORATION = 100;
const LARGEST_LOGO = 64;

// These change the meaning of the words beside them: included or not, up or down.
const TELLING_ICON =
  /^(check|tick|times|xmark|x\b|close|cross|ban|minus|star|lock|unlock|warning|exclamation|triangle|(long-)?(arrow|caret|chevron|trend(ing)?|thumbs|sort)(-\w+)?-(up|down|asc|desc))/;

// Any other icon is worth naming only where there are no words.
class Icon {
  constructor(name, colour) {
    this.name = name;
    this.colour = colour;
    this.telling = TELLING_ICON.test(name);
    this.run = this.control = null;
    this.looks = null; // Its flags, if it is unlike its siblings' icons.
    this.spaced = false;
    this.label = "";
  }

  toString() {
    if (this.looks === null && !this.telling && (this.run.hasText || this.control?.worded)) return "";
    return `${this.spaced ? " " : ""}[icon${this.name && " " + quote(this.name)}${this.looks ?? ""}${detail("colour", this.colour)}]`;
  }
}

const OPPOSITE = { up: "down", down: "up" };

function iconOf(element) {
  const fromUse = element.localName === "svg" && /#([\w-]+)$/.exec(element.querySelector("use")?.href.baseVal ?? "");
  const fromTests = /^(\w+)Icon$/
    .exec(element.getAttribute("data-testid"))?.[1]
    .replace(/(?<=.)(?=[A-Z])/g, "-")
    .toLowerCase();
  let name = ICON_CLASS.exec(element.getAttribute("class") ?? "")?.[1] ?? element.getAttribute("data-icon") ?? (fromUse?.[1] || fromTests);
  // One arrow often serves for both ways.
  if (/-(up|down)/.test(name) && isUpsideDown(element)) name = name.replace(/(?<=-)(up|down)/, (way) => OPPOSITE[way]);
  return name ? new Icon(oneLine(name), name === "star" ? ratingColour(element) : "") : null;
}

// The icon that an element draws. One without a name is worth a mark only if its looks tell something.
const iconMark = (element) => iconOf(element) ?? (page.looks.has(element) ? new Icon("", "") : null);

// A rating is often five stars that differ only in colour. Without it, every rating would read as full marks.
function ratingColour(star) {
  if (![star.previousElementSibling, star.nextElementSibling].some((other) => other?.localName === star.localName)) return "";
  const style = getComputedStyle(star);
  const colour = star.localName === "svg" ? style.fill : style.color;
  const rgb = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(colour);
  return rgb
    ? "#" +
        rgb
          .slice(1)
          .map((part) => Number(part).toString(16).padStart(2, "0"))
          .join("")
    : colour;
}

function pictureGap(element, least) {
  const { width, height } = rectOf(element);
  const logo = least > 0 && Math.max(width, height) <= LARGEST_LOGO && standsBesideWords(element);
  return Math.min(width, height * 3) >= least && !logo ? gap("picture without a description") : null;
}

// A small picture right before a few words, with no other picture among them, is their icon or logo.
function standsBesideWords(picture) {
  const box = rectOf(picture);
  const holder = wrappersOf(picture, 3).find((wrapper) => wrapper.textContent.trim());
  if (!holder || holder.textContent.trim().length > MAX_CAPTION || findAll(holder, "img, svg").length > 1) return false;
  const words = textNodesIn(holder).filter((node) => WORDY.test(node.data) && isDrawn(node.parentElement));
  const isBeside = (rect) => rect.top < box.bottom && rect.bottom > box.top && Math.max(rect.left - box.right, box.left - rect.right) < 24;
  // After words, it may be their value: a flag, a tick or a colour.
  return words.length > 0 && precedes(picture, words[0]) && isBeside(wholeTextRect(words[0]));
}

function pictureMark(element) {
  const title = oneLine(
    element.getAttribute("title") ?? (element.localName === "svg" ? element.querySelector(":scope > title")?.textContent : ""),
  );
  const name = ariaName(element) || oneLine(element.getAttribute("alt")) || title;
  // A small drawing that is kept from screen readers is an icon, and its label the icon's name.
  const unspoken = name && element.localName !== "img" && [element, ...wrappersOf(element, 1)].some((part) => part.ariaHidden === "true");
  if (unspoken && rectOf(element).width < LEAST_PICTURE) return Object.assign(new Icon(name, ""), { label: name });
  if (name) return `[img ${quote(name)}${says(name, title) ? "" : detail("title", title)}]`;
  const decorative = element.getAttribute("alt") === "" || element.ariaHidden === "true";
  return pictureGap(element, decorative ? LEAST_DECORATION : LEAST_PICTURE) ?? iconMark(element);
}

function mediaMark(media) {
  const name = ariaName(media) || oneLine(media.title);
  const state = media.ended ? "ended" : media.paused ? "paused" : "playing";
  const mark = `[${idOf(media)} ${media.localName}${name ? " " + quote(name) : ""} ${state}${media.muted ? " muted" : ""}]`;
  return media.localName === "video" ? `${mark} ${gap("video picture")}` : mark;
}

function gaugeMark(element, role, settable) {
  const name = ariaName(element) || oneLine(Array.from(element.labels ?? [], (label) => textFor(label, element)).join(" "));
  let { values, details } = rangeValue(element);
  if (element.localName === "progress" && element.position >= 0) {
    values = [`${Number((element.position * 100).toFixed(2))}%`];
    if (element.max !== 1 && element.max !== 100) details = detail("value", String(element.value)) + detail("max", String(element.max));
  } else if (element.localName === "meter") {
    values = [String(element.value)];
    details = (element.min ? detail("min", String(element.min)) : "") + detail("max", String(element.max));
  }
  const value = values.length ? " = " + values.map(quote).join(",") : " busy";
  return `[${settable ? idOf(element) + " " : ""}${role}${name ? " " + quote(name) : ""}${value}${details}]`;
}
