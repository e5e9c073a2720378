// From a frame's own pixels to those of the document that holds it.
function frameMatrix(key) {
  const owner = globalThis.webwitness.frameOwner(key);
  let matrix = new DOMMatrix().scale(owner.currentCSSZoom ?? 1);
  for (let up = owner; up; up = up.assignedSlot ?? up.parentElement ?? up.getRootNode().host) {
    const { transform, scale, rotate } = getComputedStyle(up);
    const [across, down = across] = scale === "none" ? [1] : scale.split(" ").map(Number);
    const turned = new DOMMatrix().rotate(parseFloat(rotate) || 0).scale(across, down);
    matrix = turned.multiply(new DOMMatrix(transform)).multiply(matrix);
    if (up.matches(":modal, :popover-open")) break;
  }
  // Whatever the transform, the middle of the box stays the middle of what is drawn.
  const { a, b, c, d } = matrix;
  const [box, style] = [owner.getBoundingClientRect(), getComputedStyle(owner)];
  const x = owner.clientLeft + parseFloat(style.paddingLeft) - owner.offsetWidth / 2;
  const y = owner.clientTop + parseFloat(style.paddingTop) - owner.offsetHeight / 2;
  return [a, b, c, d, box.x + box.width / 2 + a * x + c * y, box.y + box.height / 2 + b * x + d * y];
}
