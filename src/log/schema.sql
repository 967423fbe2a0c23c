-- An item's content, which changes only while the item is open. `id` rises in scan order.
-- Here and in `entries`, a long text is in `packed` and its own column is empty.
CREATE TABLE contents (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    hash TEXT NOT NULL,
    file TEXT NOT NULL,
    content TEXT NOT NULL,
    packed BLOB NOT NULL
);

-- Where each item stands, in rows kept small because every turn rewrites one.
CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    state TEXT NOT NULL,
    tries INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    length INTEGER NOT NULL,
    head TEXT NOT NULL,
    lease INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    stale INTEGER NOT NULL
);
CREATE INDEX queue ON items (lease, rank) WHERE state = 'TODO';

-- Which items must be finished before which. `met` says whether the item that is needed is.
CREATE TABLE waits (item INTEGER NOT NULL, needs INTEGER NOT NULL, met INTEGER NOT NULL);
CREATE INDEX waits_of_items ON waits (item, met);
CREATE UNIQUE INDEX waits_on_items ON waits (needs, item);

-- The names under which items were claimed.
CREATE TABLE claims (item INTEGER PRIMARY KEY, holder TEXT NOT NULL);
CREATE INDEX claims_of_holders ON claims (holder);

-- Only ever appended to. `number` counts an item's entries, and `attempt` its attempts.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    item INTEGER NOT NULL,
    number INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    hash TEXT NOT NULL,
    entry TEXT NOT NULL,
    packed BLOB NOT NULL
);
CREATE UNIQUE INDEX chains ON entries (item, number);

-- Large texts, each stored once, and which entries need them.
CREATE TABLE blobs (hash TEXT PRIMARY KEY, packed BLOB NOT NULL);
CREATE TABLE uses (item INTEGER NOT NULL, number INTEGER NOT NULL, role TEXT NOT NULL, hash TEXT NOT NULL);
CREATE INDEX uses_of_entries ON uses (item, number);

-- The items that wait for people or were decided by them, in their newest rounds.
CREATE TABLE reviews (item INTEGER PRIMARY KEY, standing TEXT NOT NULL, drawn INTEGER NOT NULL);
CREATE INDEX waiting ON reviews (item) WHERE standing = 'waiting';
CREATE INDEX decided ON reviews (item) WHERE standing <> 'waiting';
CREATE INDEX rejected ON reviews (item) WHERE standing = 'rejected';
CREATE INDEX drawn ON reviews (item) WHERE drawn = 1;

-- The row of each stale item as it is now, which the item takes if it is redone.
CREATE TABLE newer_rows (item INTEGER PRIMARY KEY, content TEXT NOT NULL);

-- The index behind `was already passed`. It is worked out from the answers, so it is never copied.
CREATE TABLE passed (item INTEGER NOT NULL, tests INTEGER NOT NULL, digest BLOB NOT NULL);
CREATE INDEX passed_values ON passed (digest, item);
CREATE INDEX passed_of_items ON passed (item);

-- Batches that are with a vendor, the turns that wait for their replies, and replies never judged.
CREATE TABLE batches (label TEXT PRIMARY KEY, holder INTEGER NOT NULL, record TEXT NOT NULL);
CREATE TABLE batched_turns (label TEXT NOT NULL, item INTEGER NOT NULL, request TEXT NOT NULL, start TEXT NOT NULL, reply TEXT NOT NULL, unused INTEGER NOT NULL, PRIMARY KEY (label, item));

-- The files that go with each item's prompt. Their bytes are in `blobs`, as they are.
CREATE TABLE attachments (item INTEGER NOT NULL, place INTEGER NOT NULL, path TEXT NOT NULL, media_type TEXT NOT NULL, hash TEXT NOT NULL);
CREATE UNIQUE INDEX attachments_of_items ON attachments (item, place);

CREATE TABLE documents (hash TEXT PRIMARY KEY, sources TEXT NOT NULL);

-- The last row names the current documents.
CREATE TABLE adoptions (id INTEGER PRIMARY KEY, time TEXT NOT NULL, gate TEXT NOT NULL, turn TEXT NOT NULL);

-- Each commit that has been a repository's tip: an entry's, or a base, whose `item` is 0.
CREATE TABLE landings (
    id INTEGER PRIMARY KEY,
    base INTEGER NOT NULL,
    item INTEGER NOT NULL,
    number INTEGER NOT NULL,
    tip TEXT NOT NULL,
    parent TEXT NOT NULL,
    paths TEXT NOT NULL,
    time TEXT NOT NULL
);

-- A count is the sum over its shards, so that workers seldom write the same row.
CREATE TABLE counters (name TEXT NOT NULL, shard INTEGER NOT NULL, amount INTEGER NOT NULL, PRIMARY KEY (name, shard));

-- The items' field names, and the fingerprints of scanned files and of results files.
CREATE TABLE notes (name TEXT PRIMARY KEY, note TEXT NOT NULL);
