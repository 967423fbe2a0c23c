// A verdict with its facts.

import { make } from "./dom.js";
import { tag } from "./tags.js";
import { say } from "./words.js";

/** @type {(verdict: Verdict, title: string) => HTMLElement} */
export function verdictBox({ outcome, cause, facts }, title) {
  const word = outcome ? tag(outcome) : tag(say("No verdict"), "todo");
  return make(
    "div",
    `verdict ${outcome?.toLowerCase() ?? "todo"}`,
    make("p", "title", word, " ", title),
    !outcome && make("pre", "", cause),
    ...facts.map(factBox),
  );
}

/** @type {(fact: Fact) => HTMLElement} */
function factBox(fact) {
  return make(
    "div",
    "fact",
    make("p", "", make("b", "", fact.rule), " ", make("code", "", fact.place)),
    make(
      "dl",
      "",
      make("dt", "", say("Expected")),
      make("dd", "", fact.expected),
      make("dt", "", say("Found")),
      make("dd", "", fact.actual),
    ),
    fact.evidence && make("pre", "", fact.evidence),
  );
}
