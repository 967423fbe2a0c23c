// `reins serve`: shows the view that the address names.

import { currentAddress } from "../shared/address.js";
import { byId, errorBox, fill, make } from "../shared/dom.js";
import { listenForKeys } from "./keys.js";
import { ItemList } from "../shared/list.js";
import { callServer, serverStore } from "./api.js";
import { documentsView, hasUnsavedDocuments } from "./documents.js";
import { showWaiting } from "./frame.js";
import { progressView } from "./progress.js";
import { queueView } from "./queue.js";
import { goToLastDecided, hasUnrecordedEdits, reviewView } from "./review.js";

const list = new ItemList(serverStore);
const help = /** @type {HTMLDialogElement} */ (byId("help"));

/** @type {(query: Record<string, string>) => Promise<View>} */
async function itemsView(query) {
  const { causes, waiting } = await callServer("outline");
  list.offerCauses(causes);
  showWaiting(waiting);
  const keys = {
    "/": () => list.search.select(),
    j: () => list.move(1),
    k: () => list.move(-1),
    n: () => list.turnPage(1),
    p: () => list.turnPage(-1),
  };
  return { element: list.element, keys, onShown: () => list.show(query) };
}

/** @type {Map<string, (query: Record<string, string>) => Promise<View>>} */
const VIEWS = new Map([
  ["progress", progressView],
  ["items", itemsView],
  ["review", queueView],
  ["item", reviewView],
  ["documents", documentsView],
]);

const KEYS_EVERYWHERE = {
  1: () => location.assign("#progress"),
  2: () => location.assign("#items"),
  3: () => location.assign("#review"),
  4: () => location.assign("#documents"),
  u: goToLastDecided,
  "?": () => help.showModal(),
};

/** @type {?View} Null while a view loads, so that no key acts on an item that is not yet shown. */
let shownView = null;
let visits = 0;

async function route() {
  const { view, query } = currentAddress();
  const name = VIEWS.has(view) ? view : "progress";
  const visit = ++visits;
  const main = byId("view");
  shownView = null;
  main.ariaBusy = "true";
  /** @type {View} */
  const next = await (VIEWS.get(name) ?? progressView)(query).catch((error) => ({
    element: make("div", "", errorBox(error)),
  }));
  if (visit !== visits) return;

  // The list stays in place as its filters change, so that it keeps the focus.
  if (!next.element.isConnected) {
    fill(main, next.element);
    scrollTo(0, 0);
    (main.querySelector("h1") ?? main).focus({ preventScroll: true });
  }
  markCurrentTab(name === "item" ? "review" : name);
  shownView = next;
  next.onShown?.();
  main.ariaBusy = "false";
}

/** @type {(name: string) => void} */
function markCurrentTab(name) {
  for (const link of byId("views").querySelectorAll("a")) {
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  }
}

byId("show-help").onclick = () => help.showModal();
byId("language").onclick = () => {
  const address = new URL(location.href);
  address.searchParams.set("lang", byId("language").lang);
  location.assign(address);
};
addEventListener("beforeunload", (event) => {
  if (hasUnrecordedEdits() || hasUnsavedDocuments()) event.preventDefault();
});
addEventListener("hashchange", route);
listenForKeys(() => ({ ...KEYS_EVERYWHERE, ...shownView?.keys }));
route();
