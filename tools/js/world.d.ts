// What capture/js/api.js offers to the scripts that are sent after it.
declare var webwitness: {
  element(id: string): any;
  idOf(element: any): string;
  shadowOf(element: any): any;
  isSecret(element: any): boolean;
  conceal(field: any): void;
  frameOwner(key: number): any;
  version(): string;
  // scrolling.js counts the page's answers to inputs here.
  answers?: number;
  // hints.js keeps this between its two calls.
  heard?: any;
};
