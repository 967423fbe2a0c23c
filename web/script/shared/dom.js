// Making elements. Text enters the page only as text nodes, never as markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties A text is the class.
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  fill(element, ...children);
  if (typeof properties !== "string") Object.assign(element, properties);
  else if (properties) element.className = properties;
  return element;
}

/** @type {(element: Element, ...children: Child[]) => void} */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/** @type {(id: string) => HTMLElement} */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** @type {(title: string, open: boolean, ...content: Child[]) => HTMLElement} */
export function fold(title, open, ...content) {
  return make("details", { open }, make("summary", "", title), ...content);
}

/** @type {(label: string, onclick: () => unknown, key?: string) => HTMLButtonElement} */
export function button(label, onclick, key) {
  const hint = key && make("kbd", { ariaHidden: "true" }, key);
  return make("button", { type: "button", onclick, ariaKeyShortcuts: key ?? null }, label, hint);
}

/** @type {(error: unknown) => HTMLElement} */
export function errorBox(error) {
  const words = error instanceof Error ? error.message : String(error);
  return make("p", { className: "notice fail", role: "alert" }, words);
}

/** @type {(milliseconds: number) => Promise<void>} */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Has `work` run once the calls have paused for `milliseconds`.
 * @type {(milliseconds: number, work: () => unknown) => () => void}
 */
export function afterPause(milliseconds, work) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}

/**
 * Text with its control characters spelled out, as `src/page` does for all but keys and fields.
 * @type {(text: string) => string}
 */
export function spelled(text) {
  const hex = (/** @type {string} */ found) => found.charCodeAt(0).toString(16).padStart(4, "0");
  return text
    .replaceAll("\r\n", "\n")
    .replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (found) => `\\u${hex(found)}`);
}
