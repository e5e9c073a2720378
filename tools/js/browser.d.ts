// What Chromium or a page has, and TypeScript's own list lacks.
interface CSSStyleDeclaration {
  webkitTextSecurity: string;
}
// Only some kinds of element have these.
interface Element {
  isContentEditable?: boolean;
  ownerSVGElement?: SVGSVGElement;
  blur?(): void;
}
interface Window {
  jQuery?: any;
}
