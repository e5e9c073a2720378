// The options of a list that is not a <select>, and what its widget shows as chosen.

const SEGMENTS = `${RADIOS}, [role=tab], [aria-pressed]`;
const OPTIONS = `[role=option], [role=treeitem], [role=menuitem], [role=menuitemcheckbox], ${SEGMENTS}`;

function listsOf(opener) {
  const box = opener.closest("[role=combobox], [role=listbox]") ?? opener;
  const holders = [box, ...box.querySelectorAll("input")];
  const ids = holders.flatMap((each) => ["aria-controls", "aria-owns"].flatMap((name) => each.getAttribute(name)?.match(/\S+/g) ?? []));
  return { box, declared: ids.length > 0, lists: [box, ...ids.map((id) => box.getRootNode().getElementById(id)).filter(Boolean)] };
}

function optionsIn(list) {
  const options = [...list.querySelectorAll("[role=option]")];
  if (!options.length) return list.matches("[role=combobox]") ? [] : [...list.querySelectorAll(OPTIONS)];
  if (!isShown(list) || options.some((option) => boxOf(option).width > 1) || boxOf(list).height > 1) return options;
  // A virtual list may keep a few options without size for screen readers, and draw plain rows beside them.
  const popup = list.parentElement;
  if (!popup || popup === document.body || popup.querySelector(OPENERS)) return [];
  return [...new Set(textNodes(popup).map((text) => text.parentElement))].filter((row) => !list.contains(row) && boxesOf(row).length);
}

const labelOfOption = (option) =>
  option.ariaLabel ||
  (option.labels?.[0] ?? option).innerText.trim() ||
  option.ariaLabelledByElements?.[0]?.textContent ||
  option.title ||
  (option.querySelector("[alt]")?.alt ?? "");

// Null if the option does not tell.
function isChosen(option) {
  const box = option.matches(TICK_BOXES) ? option : option.querySelector(TICK_BOXES);
  if (option.ariaSelected === "true" || option.ariaChecked === "true" || (box && isTicked(box) === true)) return true;
  return option.ariaSelected || box ? false : null;
}

// The options on offer now, if the list says which are its own.
function ownOptions(opener) {
  const { box, declared, lists } = listsOf(opener);
  const all = [...new Set(lists.flatMap(optionsIn))];
  const floats = declared || box.ariaExpanded !== null;
  const open =
    all.some((option) => (floats ? !spotOn(option).error : isDrawn(option.labels?.[0] ?? option))) ||
    (box.ariaExpanded === "true" && all.some(isDrawn));
  return {
    shut: !open && (box.ariaExpanded ? box.ariaExpanded === "false" : declared || all.length > 0),
    options: (open ? all.filter(isLive) : []).map((option) => ({
      id: idOf(option),
      label: labelOfOption(option),
      disabled: isDisabled(option),
      chosen: isChosen(option),
      several: option.closest("[aria-multiselectable=true]") !== null,
    })),
  };
}

// Moves a list on by what it shows, or back to a place, since a virtual one holds only the options in sight.
async function turnList(option, opener, place) {
  const isRegion = (each) =>
    each.scrollHeight > each.clientHeight + 8 && each.clientHeight > 0 && getComputedStyle(each).overflowY !== "visible";
  const own = lineage(option)
    .slice(1, 8)
    .filter((each) => each === opener || !each.contains(opener));
  const region = own.find((each) => each !== document.body && each !== document.documentElement && isRegion(each));
  if (!region) return { place: null };
  const before = region.scrollTop;
  region.scrollTo({ top: place ?? before + 0.9 * region.clientHeight, behavior: "instant" });
  await painted();
  await painted();
  return { place: region.scrollTop, moved: Math.abs(region.scrollTop - before) >= 1 };
}

// What the widget itself shows, without its list: each text apart, as tags are.
function shownBy(opener) {
  const shell = shellOf(opener);
  const frame = boxOf(shell);
  const isOwn = ({ parentElement: holder }) => {
    const { y, height } = boxOf(holder);
    const inside = y + height / 2 >= frame.y && y + height / 2 <= frame.y + frame.height;
    return inside && isDrawn(holder) && !shell.contains(holder.closest(`[role=listbox], [aria-live], ${OPTIONS}`));
  };
  const [field] = within(opener, INPUTS);
  const texts = textNodes(shell)
    .filter(isOwn)
    .map((text) => spaced(text.nodeValue));
  // A field that nobody sees or types into may keep an earlier choice.
  const stale = field?.readOnly && !isDrawn(field) && texts.length > 0;
  return {
    texts,
    typed: field && !stale && !isSecret(field) ? field.value : "",
    readonly: field?.readOnly ?? false,
    combobox: opener.matches(OPENERS),
    expanded: listsOf(opener).box.ariaExpanded === "true",
  };
}

// How often the page shows a text outside its lists: a choice may land elsewhere, as a filter or a tag.
function timesShown(label) {
  const wanted = spaced(label).toLowerCase();
  const shows = (text) => spaced(text.nodeValue).toLowerCase().includes(wanted) && isDrawn(text.parentElement);
  return textNodes(document.body).filter((text) => shows(text) && !text.parentElement.closest("[role=listbox], [role=option]")).length;
}

// The browser draws an open <select>'s list outside the page, and does not say where. This box surely holds it.
function openListOf(select) {
  if (select.localName !== "select" || !CSS.supports("selector(:open)") || !select.matches(":open")) return null;
  const style = getComputedStyle(select);
  if (style.appearance === "base-select") return null;
  const { x, y, width, height } = boxOf(select);
  const size = parseFloat(style.fontSize);
  const wider = Math.max(0, size * Math.max(...[...select.options].map((option) => option.label.length + 2)) - width);
  const taller = Math.max(2 * size, 30) * Math.min(21, select.querySelectorAll("option, optgroup").length);
  return { x: x - wider, y: y - taller, width: width + 2 * wider, height: height + 2 * taller };
}
