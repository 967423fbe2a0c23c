// A change to a repository, as a unified diff.

import { make } from "./dom.js";
import { say } from "./words.js";

/** @type {Record<string, string>} */
const LINE_CLASSES = { "+": "added", "-": "removed", "@": "hunk" };

/** @type {(change: Change) => HTMLElement} */
export function diffBox({ commit, diff }) {
  const lines = make("pre", "diff");
  // Inside a hunk, a line that begins with `---` is a removed one and not a file's name.
  let isInHunk = false;
  for (const line of diff.split("\n")) {
    if (line.startsWith("diff ")) isInHunk = false;
    if (line.startsWith("@@")) isInHunk = true;
    lines.append(make("span", isInHunk ? (LINE_CLASSES[line[0]] ?? "") : "file", `${line}\n`));
  }
  return make(
    "div",
    "leaf",
    make("h3", "", say("The change"), " ", make("code", "", commit.slice(0, 12))),
    diff ? lines : make("p", "note", say("No file was changed.")),
  );
}
