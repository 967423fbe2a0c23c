// The report: the summary with the list of items, or else one item.

import { currentAddress } from "../shared/address.js";
import { byId, errorBox, fill, make } from "../shared/dom.js";
import { logCommand } from "../shared/history.js";
import { answerParts, itemPage } from "../shared/item.js";
import { ItemList } from "../shared/list.js";
import { SourcePane } from "../shared/source.js";
import { say } from "../shared/words.js";
import { ReportStore } from "./store.js";

const store = new ReportStore();
const list = new ItemList(store);

/** @type {(query: Record<string, string>) => void} */
function showItem(query) {
  const { key } = query;
  const item = store.item(key);
  const story = item && store.story(item);
  if (!story) {
    const why = item
      ? say("This page had no room for the item. See: {command}", { command: logCommand(key) })
      : say("No item has this key.");
    fill(byId("opened"), errorBox(why));
    return;
  }
  const source = new SourcePane(story, store);
  const answer = make("section", "answer", ...answerParts(story, source));
  fill(byId("opened"), itemPage(story, query, { source: source.element, answer }));
  scrollTo(0, 0);
  byId("opened").querySelector("h1")?.focus();
  source.pointAtVerdict();
}

/** Where the summary was left for an item, so that Back returns to the same place. */
let leftAt = { address: "", top: 0 };

/** @param {HashChangeEvent} [event] */
async function route(event) {
  const { view, query } = currentAddress();
  const summary = byId("summary");
  const wasShown = !summary.hidden;
  if (view === "item" && wasShown) leftAt = { address: event?.oldURL ?? "", top: scrollY };
  summary.hidden = view === "item";
  fill(byId("opened"));
  if (view === "item") return showItem(query);

  const isFiltering = wasShown && list.element.contains(document.activeElement);
  await list.show(view === "items" ? query : {});
  if (!wasShown && leftAt.address === location.href) scrollTo(0, leftAt.top);
  else if (!isFiltering) document.getElementById(view)?.scrollIntoView();
}

byId("unscripted").replaceWith(list.element);
list.offerCauses(store.causes());
addEventListener("hashchange", route);
route();
