// Writing page text and marks so that the page cannot forge either. marks.py reads them back.

// Whatever a terminal or str.splitlines() would act on, and the blanks that only look like a space.
const BLANKS = /[\0-\x20\x7f-\xa0\u2028\u2029]+/g;
const NEEDS_WORK = /[\\[\]|\0-\x1f\x7f-\xa0\xad\u2028\u2029\ue000-\uf8ff]| {2}/;

const oneLine = (text) => (text ? text.replace(BLANKS, " ").trim() : "");
const escapeText = (text) => text.replace(/[\\[\]|]/g, "\\$&");
const unescapeText = (text) => text.replace(/\\(.)/g, "$1");

function quote(text) {
  const escaped = text.replace(/[\\"]/g, "\\$&").replace(/\r\n?|[\n\u2028\u2029]/g, "\\n");
  return `"${escaped.replace(/[\0-\x1f\x7f-\xa0]/g, " ")}"`;
}

const detail = (key, text) => (text ? ` ${key}=${quote(text)}` : "");
const gap = (what) => `[gap ${quote(what)}]`;

// The words of finished text without its marks, for comparing with a name or a tooltip.
function wordsOf(text) {
  if (!/[[\\]/.test(text)) return text;
  return unescapeText(
    text.replace(/\\.|\[(?:[^"\]:]|"(?:[^"\\]|\\.)*")*(?:: )?|\](?:\((?:[^)\\]|\\.)*\))?/g, (token) => (token[0] === "\\" ? token : "")),
  );
}

const says = (text, phrase) => text.toLowerCase().includes(phrase.toLowerCase());
