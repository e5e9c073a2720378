// A PDF's document holds only the browser's viewer. pdfs.py reads the file.

// As base64, or as much of it as shows that it is over the limit.
async function fetchDocument(limit) {
  const reader = (await fetch(location.href, { cache: "force-cache" })).body.getReader();
  let bytes = "";
  for (let piece; bytes.length <= limit && !(piece = await reader.read()).done;) {
    for (let start = 0; start < piece.value.length; start += 8192)
      bytes += String.fromCharCode(...piece.value.subarray(start, start + 8192));
  }
  reader.cancel();
  return btoa(bytes);
}

// Asked of the viewer's own frame. It is 0 until the file is open.
function pdfPageCount() {
  /** @type {ParentNode} */
  let root = document;
  for (const host of ["pdf-viewer", "viewer-toolbar", "viewer-page-selector"]) root = root?.querySelector(host)?.shadowRoot;
  return Number(root?.querySelector("#pagelength")?.textContent) || 0;
}
