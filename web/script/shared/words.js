// The page's own words, in its language. `src/page/words.rs` does the same for the templates.

import { byId } from "./dom.js";

/** @type {Record<string, string>} */
const TRANSLATIONS = JSON.parse(byId("translations").textContent);

/** @type {(number: number) => string} */
export const grouped = (number) => number.toLocaleString("en");

/**
 * Translates a phrase, and fills in each `{name}`. A `|` parts the singular from the plural, and
 * `count` chooses between them.
 * @type {(english: string, values?: Record<string, string | number>) => string}
 */
export function say(english, values = {}) {
  const [one, many = one] = (TRANSLATIONS[english] ?? english).split("|");
  return (values.count === 1 ? one : many).replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name];
    return typeof value === "number" ? grouped(value) : value;
  });
}
