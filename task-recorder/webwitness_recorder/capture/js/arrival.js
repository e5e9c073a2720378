// How this document arrived. Chromium's own error page keeps the address and the status too.
() => {
  const entry = /** @type {PerformanceNavigationTiming} */ (performance.getEntriesByType("navigation")[0]);
  const challenge = /captcha|turnstile|challenges\.cloudflare|arkoselabs|_Incapsula_|challenge-(form|stage|running)/i;
  // A badge in a corner asks nothing of the visitor.
  const widget = [...document.querySelectorAll("iframe, div, form")].some(
    (element) =>
      challenge.test(["src", "id", "class"].map((name) => element.getAttribute(name)).join(" ")) &&
      !element.closest(".grecaptcha-badge, [data-size=invisible]") &&
      !element.matches("[src*='size=invisible']") &&
      element.checkVisibility({ visibilityProperty: true }),
  );
  return {
    url: entry?.name ?? location.href,
    status: entry?.responseStatus ?? 0,
    failed: location.protocol === "chrome-error:",
    began: performance.timeOrigin,
    // Beside a button of the page's own, a captcha guards a form and not the site.
    challenge: widget && !document.querySelector("button, [type=submit]"),
  };
};
