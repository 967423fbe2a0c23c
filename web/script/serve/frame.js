// Around every view: the reviewer's name, the count of waiting items and the status line.

import { byId, fill, make } from "../shared/dom.js";
import { grouped } from "../shared/words.js";

const nameField = /** @type {HTMLInputElement} */ (byId("reviewer"));
nameField.value = sessionStorage.getItem("reviewer") ?? nameField.defaultValue;
nameField.oninput = () => sessionStorage.setItem("reviewer", nameField.value);

/** @type {() => string} */
export function reviewerName() {
  return nameField.value.trim() || nameField.defaultValue;
}

/** @type {(count: number) => void} */
export function showWaiting(count) {
  fill(byId("waiting"), count > 0 && grouped(count));
}

/**
 * Says what was just done, to the eye and to a screen reader.
 * @type {(tone: string, ...words: import("../shared/dom.js").Child[]) => void}
 */
export function announce(tone, ...words) {
  fill(byId("announced"), make("span", tone, ...words));
}
