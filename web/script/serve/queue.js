// Going from item to item among those that an address's filters choose.

import { addressOf, filtersOf } from "../shared/address.js";
import { make } from "../shared/dom.js";
import { gather } from "../shared/search.js";
import { say } from "../shared/words.js";
import { callServer, serverStore } from "./api.js";
import { announce, reviewerName, showWaiting } from "./frame.js";

/**
 * The address of the first item that `query` finds, if there is one. An item that waits only for
 * other people is passed over.
 * @type {(query: Record<string, string>) => Promise<?string>}
 */
export async function firstInQueue(query) {
  const here = location.hash;
  const own = query.review === "waiting" ? { ...query, undecided_by: reviewerName() } : query;
  let hasPaused = false;
  const { rows } = await gather(serverStore, own, 1, ({ searched }) => {
    hasPaused = true;
    announce("", say("Searching: {percent}%", { percent: Math.floor(100 * searched) }));
    return location.hash === here;
  });
  if (hasPaused) announce("");
  return rows.length > 0 ? addressOf("item", { key: rows[0].key, ...filtersOf(query) }) : null;
}

/**
 * The Review view before an item is chosen. It leads to the first that waits, unless it is the
 * `end` of a queue.
 * @type {(query: Record<string, string>) => Promise<View>}
 */
export async function queueView(query) {
  const here = location.hash;
  const first = await firstInQueue({ review: "waiting" });
  if (first && !query.end) {
    if (location.hash === here) location.replace(first);
    return { element: make("div", "") };
  }

  const { waiting } = await callServer("outline");
  showWaiting(waiting);
  const others = say(
    "{count} item waits for another person.|{count} items wait for another person.",
    {
      count: waiting,
    },
  );
  const left = say("{count} item still waits.|{count} items still wait.", { count: waiting });
  const decided = addressOf("items", { review: "decided" });
  const element = make(
    "div",
    "empty",
    make(
      "h1",
      { tabIndex: -1 },
      query.end ? say("That was the last item") : say("Nothing waits for you"),
    ),
    waiting > 0 && make("p", "note", first ? left : others),
    first && make("a", { className: "button", href: first }, say("Go to the first that waits")),
    make("a", { className: "button", href: decided }, say("See the decided items")),
  );
  return { element, keys: { n: () => first && location.assign(first) } };
}
