// The items that a report holds. `src/report/batches.rs` writes them, and says how they are packed.

import { sleep } from "../shared/dom.js";
import { say } from "../shared/words.js";

/** How many items a search looks at before it lets the page be drawn. */
const ITEMS_PER_STEP = 20_000;

/** @typedef {{sampled: boolean, batch: number, place: number}} Position */
/** @typedef {Omit<Row, "source" | "answer"> & Position} Listed */
/** @typedef {{lines: string[], shapes: string[][], stories: unknown[]}} Batch */

/** @implements {ItemStore} */
export class ReportStore {
  /** @type {Listed[]} */
  #items = [];
  #batches = document.querySelectorAll("script.stories");
  /** @type {?{index: number, batch: Batch}} */
  #lastParsed = null;

  constructor() {
    document.querySelectorAll("script.rows").forEach((rows, batch) => {
      let place = 0;
      for (const row of JSON.parse(rows.textContent)) {
        const [key, state, attempts, causes, standing, stale, sampled] = row;
        const id = this.#items.length + 1;
        this.#items.push({
          id,
          key,
          state,
          attempts,
          causes,
          standing,
          stale,
          sampled,
          batch,
          place,
        });
        place += 1;
      }
    });
  }

  causes() {
    return [...new Set(this.#items.flatMap((item) => item.causes))].sort();
  }

  /** @param {string} key */
  item(key) {
    return this.#items.find((item) => item.key === key);
  }

  /**
   * @param {Listed} item
   * @returns {?Story} Null if the page had no room for it.
   */
  story(item) {
    if (this.#lastParsed?.index !== item.batch) {
      const batch = JSON.parse(this.#batches[item.batch].textContent);
      this.#lastParsed = { index: item.batch, batch };
    }
    const { batch } = this.#lastParsed;
    return item.place < batch.stories.length ? unpack(batch.stories[item.place], batch) : null;
  }

  /** @param {Listed} item */
  #row(item) {
    return { source: [], answer: [], ...this.story(item)?.row, ...item };
  }

  /** @type {ItemStore["find"]} */
  async find(query) {
    await sleep(0);
    const sought = folded(query.q?.trim() ?? "");
    const count = this.#items.length;
    const step = query.before ? -1 : 1;
    const start = Math.min(Number(query.before ?? query.after) || 0, count + 1);
    const rows = [];
    let id = start + step;
    for (; id >= 1 && id <= count && Math.abs(id - start) <= ITEMS_PER_STEP; id += step) {
      if (rows.length === Number(query.limit)) break;
      const item = this.#items[id - 1];
      if (!passesFilters(item, query)) continue;
      const row = this.#row(item);
      if (mentions(row, sought)) rows.push(row);
    }

    const exact = sought && !start && this.item(query.q.trim());
    return {
      rows,
      exact: exact && passesFilters(exact, query) ? this.#row(exact) : null,
      resume: id >= 1 && id <= count ? id - step : null,
      searched: step > 0 ? id / count : 1 - id / count,
      total: sought ? null : this.#items.filter((item) => passesFilters(item, query)).length,
    };
  }

  /** @type {ItemStore["attachment"]} */
  async attachment(_key, { hash }) {
    const element = document.getElementById(`attachment-${hash}`);
    if (!element) throw new Error(say("This page does not hold the file. reins serve shows it."));
    const [, base64] = element.textContent.split(",");
    return new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]);
  }
}

/** @type {(text: string) => string} */
const folded = (text) => text.normalize("NFC").toLowerCase();

/** @type {(row: Row, sought: string) => boolean} */
function mentions({ key, source, answer }, sought) {
  const texts = [key, ...[...source, ...answer].map((leaf) => leaf.text)];
  return !sought || texts.some((text) => folded(text).includes(sought));
}

/** @type {(item: Listed, query: Record<string, string>) => boolean} */
function passesFilters(item, { state, review, cause, stale }) {
  if (state && item.state !== state) return false;
  if (cause && !item.causes.includes(cause)) return false;
  if (stale && !item.stale) return false;
  if (review === "sampled") return item.sampled;
  if (review === "decided") return item.standing !== null && item.standing !== "waiting";
  return !review || item.standing === review;
}

const PACKED_TEXT = -1;
const PACKED_LIST = -2;

/** @type {(packed: any, batch: Batch) => any} */
function unpack(packed, batch) {
  if (typeof packed === "number") return batch.lines[packed];
  if (typeof packed === "string") return Number(packed);
  if (!Array.isArray(packed)) return packed;
  const [kind, ...rest] = packed;
  const parts = rest.map((part) => unpack(part, batch));
  if (kind === PACKED_TEXT) return parts.join("\n");
  if (kind === PACKED_LIST) return parts;
  return Object.fromEntries(batch.shapes[kind].map((name, index) => [name, parts[index]]));
}
