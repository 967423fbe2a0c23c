// One item's page: its source beside its answer, and its history beneath.

import { addressOf, filtersOf } from "./address.js";
import { make, spelled } from "./dom.js";
import { historyBox } from "./history.js";
import { leafBox } from "./source.js";
import { rowTags } from "./tags.js";
import { verdictBox } from "./verdict.js";
import { say } from "./words.js";

/**
 * @param {Story} story
 * @param {Record<string, string>} query
 * @param {{source: HTMLElement, answer: HTMLElement, controls?: HTMLElement}} parts
 */
export function itemPage(story, query, { source, answer, controls }) {
  const list = make("a", { href: addressOf("items", filtersOf(query)) }, say("Items"));
  const title = make("h1", { tabIndex: -1 }, spelled(story.row.key));
  return make(
    "article",
    "item",
    make("header", "", list, make("span", "note", "/"), title, rowTags(story.row), controls),
    make("div", "sides", source, answer),
    historyBox(story),
  );
}

/**
 * An answer that is only to be read.
 * @type {(story: Story, source: import("./source.js").SourcePane) => HTMLElement[]}
 */
export function answerParts({ row, verdict }, source) {
  const leaves = row.answer.map((leaf) => {
    const box = leafBox(leaf, make("div", "text", leaf.text));
    box.onclick = () => source.pointAt(leaf.name);
    return box;
  });
  return [
    ...(verdict ? [verdictBox(verdict, say("The gate's verdict"))] : []),
    make("h2", "", say("Answer")),
    ...(leaves.length > 0 ? leaves : [make("p", "note", say("There is no answer."))]),
  ];
}
