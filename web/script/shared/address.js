// Addresses such as `#items?state=REVIEW`. All that a view shows follows from its address.

/** @typedef {{view: string, query: Record<string, string>}} Address */

const FILTER_NAMES = ["q", "state", "review", "cause", "stale"];

/** @type {() => Address} */
export function currentAddress() {
  const [view, ...query] = location.hash.slice(1).split("?");
  return { view, query: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

/** @type {(view: string, query?: Record<string, string>) => string} */
export function addressOf(view, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return given.size > 0 ? `#${view}?${given}` : `#${view}`;
}

/**
 * The part of a query that chooses items.
 * @type {(query: Record<string, string>) => Record<string, string>}
 */
export function filtersOf(query) {
  return Object.fromEntries(Object.entries(query).filter(([name]) => FILTER_NAMES.includes(name)));
}
