// Runs in the page's own world: a jQuery UI slider tells its value to nothing but jQuery.
function sliderValue() {
  const number = (name) => (this.hasAttribute(name) ? Number(this.getAttribute(name)) : null);
  const track = this.closest(".ui-slider");
  if (this.hasAttribute("aria-valuenow") || !track || !window.jQuery) {
    return { now: number("aria-valuenow"), min: number("aria-valuemin"), max: number("aria-valuemax") };
  }
  const slider = (...question) => window.jQuery(track).slider(...question);
  const place = [...track.querySelectorAll(".ui-slider-handle")].indexOf(this);
  return { now: slider("option", "values")?.[place] ?? slider("value"), min: slider("option", "min"), max: slider("option", "max") };
}
