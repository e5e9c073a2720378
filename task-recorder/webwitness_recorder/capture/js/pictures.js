// Pictures, media and gauges: their descriptions, or a gap where there is none.

const ICON_CLASS =
  /(?:^|\s)(?:fa|bi|icon|ico|glyphicon|mdi|ti|octicon|lucide|feather|ri|ion|ph|pi|la|bx)[-_]+(?!(?:fw|lg|sm|xs|xl|\d+x?|solid|regular|light|brands|spin|inverse|stack\S*|icon)(?:\s|$))([a-z][\w-]*)/i;
// Smaller pictures are bullets, borders and icons.
const LEAST_PICTURE = 32;
const LEAST_DECORATION = 100;

// These change the meaning of the words beside them: included or not, up or down.
const TELLING_ICON =
  /^(check|tick|times|xmark|x\b|close|cross|ban|minus|star|lock|unlock|warning|exclamation|triangle|(long-)?(arrow|caret|trend(ing)?|thumbs|sort)(-\w+)?-(up|down|asc|desc))/;

// Any other icon is worth naming only where there are no words.
class Icon {
  constructor(name, colour) {
    this.name = name;
    this.colour = colour;
    this.telling = TELLING_ICON.test(name);
    this.run = null;
    this.spaced = false;
  }

  toString() {
    return this.run.hasText && !this.telling ? "" : `${this.spaced ? " " : ""}[icon ${quote(this.name)}${detail("colour", this.colour)}]`;
  }
}

function iconOf(element) {
  const fromUse = element.localName === "svg" && /#([\w-]+)$/.exec(element.querySelector("use")?.href.baseVal ?? "");
  const name = ICON_CLASS.exec(element.getAttribute("class") ?? "")?.[1] ?? element.getAttribute("data-icon") ?? (fromUse && fromUse[1]);
  return name ? new Icon(oneLine(name), name === "star" ? ratingColour(element) : "") : null;
}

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
  return Math.min(width, height * 3) >= least ? gap("picture without a description") : null;
}

function pictureMark(element) {
  const title = oneLine(
    element.getAttribute("title") ?? (element.localName === "svg" ? element.querySelector(":scope > title")?.textContent : ""),
  );
  const name = ariaName(element) || oneLine(element.getAttribute("alt")) || title;
  if (name) return `[img ${quote(name)}${says(name, title) ? "" : detail("title", title)}]`;
  const decorative = element.getAttribute("alt") === "" || element.ariaHidden === "true";
  return pictureGap(element, decorative ? LEAST_DECORATION : LEAST_PICTURE) ?? iconOf(element);
}

function mediaMark(media) {
  const name = ariaName(media) || oneLine(media.title);
  const state = media.ended ? "ended" : media.paused ? "paused" : "playing";
  const mark = `[${idOf(media)} ${media.localName}${name ? " " + quote(name) : ""} ${state}${media.muted ? " muted" : ""}]`;
  return media.localName === "video" ? `${mark} ${gap("video picture")}` : mark;
}

function gaugeMark(element, role) {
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
  return `[${role}${name ? " " + quote(name) : ""}${value}${details}]`;
}
