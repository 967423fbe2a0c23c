// The coloured words for states, verdicts and decisions.

import { make } from "./dom.js";
import { say } from "./words.js";

/** @type {Record<ReviewStanding, {name: string, tone: string}>} */
export const STANDINGS = {
  waiting: { name: say("Waiting"), tone: "review" },
  accepted: { name: say("Accepted"), tone: "pass" },
  corrected: { name: say("Corrected"), tone: "entry" },
  rejected: { name: say("Rejected"), tone: "fail" },
};

/** @type {(word: string, tone?: string) => HTMLElement} */
export function tag(word, tone = word.toLowerCase()) {
  return make("span", `tag ${tone}`, word);
}

/** @type {(standing: ReviewStanding) => HTMLElement} */
export function standingTag(standing) {
  return tag(STANDINGS[standing].name, `outlined ${STANDINGS[standing].tone}`);
}

/** @type {(row: Row) => HTMLElement} */
export function rowTags(row) {
  return make(
    "span",
    "tags",
    tag(row.state),
    row.standing && standingTag(row.standing),
    row.stale && tag(say("Source changed"), "outlined blocked"),
  );
}
