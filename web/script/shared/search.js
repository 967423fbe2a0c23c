// Searching a store, which pauses now and then so that the page can show how far it has got.

/**
 * Gathers up to `wanted` rows. It gives up, with what it has, if `onPause` returns false.
 * @param {ItemStore} store
 * @param {Record<string, string>} query
 * @param {number} wanted
 * @param {(found: Found) => boolean} onPause
 * @returns {Promise<Found>}
 */
export async function gather(store, query, wanted, onPause) {
  const cursor = query.before ? "before" : "after";
  let found = await store.find({ ...query, limit: `${wanted}` });
  while (found.resume !== null && found.rows.length < wanted && onPause(found)) {
    const limit = `${wanted - found.rows.length}`;
    const more = await store.find({ ...query, [cursor]: `${found.resume}`, limit });
    found = { ...more, exact: found.exact, rows: [...found.rows, ...more.rows] };
  }
  return found;
}
