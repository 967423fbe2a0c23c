// The list of items, with its search and filters. The address alone says what it shows.

import { addressOf, currentAddress, filtersOf } from "./address.js";
import { afterPause, errorBox, fill, make, spelled } from "./dom.js";
import { gather } from "./search.js";
import { STANDINGS, rowTags } from "./tags.js";
import { say } from "./words.js";

const PAGE_SIZE = 25;
const PREVIEW_LENGTH = 160;
const STATES = ["PASS", "REVIEW", "DONE", "SKIPPED", "BLOCKED", "TODO"];

export class ItemList {
  search = make("input", { type: "search", name: "q", autocomplete: "off" });
  #form;
  #cause = make("select", { name: "cause" });
  #rows = make("tbody", "");
  #status = make("span", { role: "status" });
  #earlier = make("a", "button", say("Previous"));
  #later = make("a", "button", say("Next"));
  /** Counts the searches, so that one which has been overtaken stops. */
  #searches = 0;
  /** The address of the item that was opened last. Its row gets the focus back. */
  #opened = "";
  #store;

  /** @param {ItemStore} store */
  constructor(store) {
    this.#store = store;
    this.#form = this.#filterForm();
    this.#rows.onclick = ({ target }) => {
      if (target instanceof HTMLAnchorElement) this.#opened = target.href;
    };
    const headings = [say("Item"), say("State"), say("Source"), say("Answer"), say("Root causes")];
    const head = make("tr", "", ...headings.map((heading) => make("th", "", heading)));
    this.element = make(
      "div",
      "list",
      this.#form,
      make("table", "stacked", make("thead", "", head), this.#rows),
      make("div", "pager", this.#earlier, this.#later, this.#status),
    );
  }

  #filterForm() {
    const state = make("select", { name: "state" });
    const review = make("select", { name: "review" });
    setOptions(state, STATES);
    setOptions(review, []);
    review.append(
      ...Object.entries(STANDINGS).map(([value, { name }]) => new Option(name, value)),
      new Option(say("Decided"), "decided"),
      new Option(say("Drawn for a sample"), "sampled"),
    );
    const stale = make("input", { type: "checkbox", name: "stale", value: "yes" });
    const form = make(
      "form",
      { className: "filters", role: "search", autocomplete: "off" },
      make("label", "grow", say("Search keys, sources and answers"), this.search),
      make("label", "", say("State"), state),
      make("label", "", say("Review"), review),
      make("label", "", say("Root cause of any attempt"), this.#cause),
      make("label", "check", stale, say("Source changed")),
    );
    const applySoon = afterPause(200, () => this.#apply());
    form.oninput = (event) => (event.target === this.search ? applySoon() : this.#apply());
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#apply();
      this.search.blur();
    };
    return form;
  }

  /** Goes to the address that the form describes. */
  #apply() {
    if (!this.element.checkVisibility()) return;
    const filters = Object.fromEntries([...new FormData(this.#form)].map(([k, v]) => [k, `${v}`]));
    const before = filtersOf(currentAddress().query);
    const address = addressOf("items", filters);
    if (address === addressOf("items", before)) return;
    // Back should not have to pass every letter of a search.
    if (before.q && filters.q && before.q !== filters.q) location.replace(address);
    else location.assign(address);
  }

  /** @param {string[]} causes Those that can be chosen. */
  offerCauses(causes) {
    const chosen = currentAddress().query.cause ?? "";
    setOptions(this.#cause, new Set([...causes, chosen].filter(Boolean)));
    this.#cause.value = chosen;
  }

  /** @param {Record<string, string>} query */
  async show(query) {
    this.#fillForm(query);
    const search = ++this.#searches;
    const isCurrent = () => search === this.#searches && this.element.isConnected;
    const onPause = (/** @type {Found} */ found) => {
      if (isCurrent()) this.#showRows(found, query, false);
      return isCurrent();
    };
    this.element.ariaBusy = "true";
    try {
      // One row more than a page tells whether there is another page.
      const found = await gather(this.#store, query, PAGE_SIZE + 1, onPause);
      if (isCurrent()) this.#showRows(found, query, true);
    } catch (error) {
      if (!isCurrent()) return;
      fill(this.#rows);
      fill(this.#status, errorBox(error));
    }
    if (isCurrent()) this.element.ariaBusy = "false";
  }

  /** @param {Record<string, string>} query */
  #fillForm(query) {
    this.offerCauses([...this.#cause.options].map((option) => option.value));
    for (const control of this.#form.querySelectorAll("input, select")) {
      if (!(control instanceof HTMLInputElement || control instanceof HTMLSelectElement)) continue;
      const value = query[control.name] ?? "";
      if (control.type === "checkbox" && "checked" in control) control.checked = Boolean(value);
      // To set the same text again would end a Korean syllable that is half typed.
      else if (control.value !== value) control.value = value;
    }
  }

  /**
   * @param {Found} found
   * @param {Record<string, string>} query
   * @param {boolean} isFinished
   */
  #showRows(found, query, isFinished) {
    const filters = filtersOf(query);
    const page = found.rows.slice(0, PAGE_SIZE).sort((a, b) => a.id - b.id);
    const { exact } = found;
    const rows = exact ? [exact, ...page.filter((row) => row.id !== exact.id)] : page;
    const focused = this.#links().findIndex((link) => link === document.activeElement);
    fill(this.#rows, ...rows.map((row) => listRow(row, filters)));
    const opened = this.#links().find((link) => link.href === this.#opened);
    (opened ?? this.#links()[focused])?.focus();
    if (opened || isFinished) this.#opened = "";

    const hasMore = found.rows.length > PAGE_SIZE;
    const hasEarlier = query.before ? hasMore : Boolean(query.after);
    const hasLater = query.before ? true : hasMore;
    const before = page.length > 0 ? `${page[0].id}` : "";
    const after = `${page.at(-1)?.id ?? ""}`;
    setLink(this.#earlier, hasEarlier && addressOf("items", { ...filters, before }));
    setLink(this.#later, hasLater && addressOf("items", { ...filters, after }));
    fill(this.#status, isFinished ? countOf(found, rows.length) : progressOf(found));
  }

  #links() {
    return [...this.#rows.querySelectorAll("a")];
  }

  /** @param {1 | -1} step Moves the focus down or up the list. */
  move(step) {
    const links = this.#links();
    const focused = links.findIndex((link) => link === document.activeElement);
    links[Math.max(0, focused + step)]?.focus();
  }

  /** @param {1 | -1} step */
  turnPage(step) {
    (step > 0 ? this.#later : this.#earlier).click();
  }
}

/** @type {(select: HTMLSelectElement, values: Iterable<string>) => void} */
function setOptions(select, values) {
  const options = [...values].map((value) => new Option(value, value));
  select.replaceChildren(new Option(say("Any"), ""), ...options);
}

/** @type {(link: HTMLAnchorElement, address: string | false) => void} */
function setLink(link, address) {
  if (address) link.href = address;
  else link.removeAttribute("href");
}

/** @type {(found: Found, shown: number) => string} */
function countOf({ total }, shown) {
  if (shown === 0) return say("No item matches.");
  if (total === null) return say("{count} item shown|{count} items shown", { count: shown });
  return say("{shown} of {count} item|{shown} of {count} items", { shown, count: total });
}

/** @type {(found: Found) => string} */
function progressOf({ searched }) {
  return say("Searching: {percent}%", { percent: Math.floor(100 * searched) });
}

/** @type {(row: Row, filters: Record<string, string>) => HTMLElement} */
function listRow(row, filters) {
  const href = addressOf("item", { key: row.key, ...filters });
  const attempts = say("{count} attempt|{count} attempts", { count: row.attempts });
  const source = row.source.filter((leaf) => leaf.text !== row.key);
  return make(
    "tr",
    "",
    make("td", "key", make("a", { href }, spelled(row.key))),
    make("td", "state", rowTags(row)),
    make("td", "preview", make("div", "", preview(source))),
    make("td", "preview", make("div", "", preview(row.answer))),
    make("td", "causes", row.causes.join(", "), make("small", "", attempts)),
  );
}

/** @type {(leaves: Leaf[]) => string} */
function preview(leaves) {
  const texts = leaves.map((leaf) => leaf.text.slice(0, PREVIEW_LENGTH)).filter(Boolean);
  return texts.join(" · ").slice(0, PREVIEW_LENGTH).replace(/\s+/g, " ");
}
