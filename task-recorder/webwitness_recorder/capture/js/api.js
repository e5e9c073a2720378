// What Python calls.

// Text that is not valid Unicode cannot be stored, so a lone surrogate becomes U+FFFD.
const reply = (value) => JSON.stringify(value ?? null, (_, item) => (typeof item === "string" ? item.toWellFormed() : item));

globalThis.webwitness = {
  element: elementOf,
  idOf,
  shadowOf,
  isSecret,
  conceal,
  reference,
  unrest,
  reply,
  fetchDocument,
  pdfPageCount,
  observe(options) {
    typingSecret = false;
    return observe(options);
  },
  claim(token, prefix) {
    this.token = token;
    idPrefix = prefix;
    return true;
  },
  frameOwner: (key) => frameOwners[key].deref(),
  version: () => `${performance.timeOrigin}/${changes}/${mutations.takeRecords().length}`,
  addClosedRoot(root) {
    const known = closedRoots.has(root.host);
    closedRoots.set(root.host, root);
    return !known;
  },
};
