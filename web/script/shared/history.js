// All that happened to an item: its attempts, its decisions and its rounds.

import { diffBox } from "./diff.js";
import { fold, make } from "./dom.js";
import { leafBox } from "./source.js";
import { standingTag, tag } from "./tags.js";
import { verdictBox } from "./verdict.js";
import { say } from "./words.js";

/** @type {(story: Story) => HTMLElement} */
export function historyBox({ row, entries, is_cut }) {
  const box = make("section", "history", make("h2", "", say("History")));
  let attempts = 0;
  let round = 1;
  for (const entry of entries) {
    if (entry.kind === "turn" && entry.attempt) attempts += 1;
    if (entry.kind === "redo") round += 1;
    box.append(entryBox(entry, entryTitle(entry, attempts, round)));
  }
  if (entries.length === 0) box.append(make("p", "note", say("No attempt has been made.")));
  if (is_cut) {
    const command = logCommand(row.key);
    box.append(make("p", "note", say("Long texts are cut short. See: {command}", { command })));
  }
  return box;
}

/** @type {(key: string) => string} */
export function logCommand(key) {
  return `reins log --key '${key.replaceAll("'", "'\\''")}'`;
}

/** @type {(entry: Entry, attempt: number, round: number) => string} */
function entryTitle(entry, attempt, round) {
  switch (entry.kind) {
    case "decision":
      return say("A person's decision");
    case "redo":
      return say("Round {round} was opened", { round });
    case "drawn":
      return say("Drawn for a sample");
    default:
      return entry.attempt ? say("Attempt {attempt}", { attempt }) : say("With no attempt");
  }
}

/** @type {(entry: Entry, title: string) => HTMLElement} */
function entryBox(entry, title) {
  const { attempt, decision } = entry;
  const isLock = entry.kind === "turn" && entry.state !== "TODO";
  return make(
    "div",
    `event ${entry.kind}`,
    make(
      "h3",
      "",
      title,
      " ",
      decision && standingTag(decision.standing),
      decision?.overridden && tag(say("Against the gate"), "outlined fail"),
    ),
    make("small", "", entryNotes(entry).filter(Boolean).join(" · ")),
    decision?.note && make("p", "text", decision.note),
    ...(attempt ? attemptParts(attempt) : []),
    isLock && make("p", "", say("Locked as"), " ", tag(entry.state)),
  );
}

/** @type {(entry: Entry) => unknown[]} */
function entryNotes({ time, by, version, attempt }) {
  return [
    time,
    by,
    version && say("documents version {version}", { version }),
    attempt?.model,
    attempt?.judged_again && say("its earlier reply, judged again"),
    attempt?.prompt_tokens &&
      say("{count} prompt token|{count} prompt tokens", { count: attempt.prompt_tokens }),
    attempt?.reply_tokens &&
      say("{count} reply token|{count} reply tokens", { count: attempt.reply_tokens }),
    attempt?.cost,
  ];
}

/** @type {(attempt: Attempt) => import("./dom.js").Child[]} */
function attemptParts({ system, prompt, reply, change, grounds, verdict }) {
  const lookedUp = grounds.map((leaf) => leafBox(leaf, make("div", "text", leaf.text)));
  return [
    system && fold(say("Standing instructions"), false, make("pre", "", system)),
    prompt && fold(say("Prompt"), false, make("pre", "", prompt)),
    reply !== null && fold(say("Reply"), true, make("pre", "", reply || say("(empty)"))),
    change && fold(say("Diff"), false, diffBox(change)),
    grounds.length > 0 && fold(say("What the gate looked up"), false, ...lookedUp),
    verdict && verdictBox(verdict, ""),
  ];
}
