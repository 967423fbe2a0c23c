-- Format 2 only adds to format 1, so no stored row is rewritten and no hash changes.
ALTER TABLE contents ADD COLUMN file TEXT NOT NULL DEFAULT '';
ALTER TABLE contents ADD COLUMN packed BLOB NOT NULL DEFAULT x'';
ALTER TABLE items ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN stale INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entries RENAME COLUMN turn TO attempt;
ALTER TABLE entries ADD COLUMN packed BLOB NOT NULL DEFAULT x'';
CREATE TABLE passed (item INTEGER NOT NULL, tests INTEGER NOT NULL, digest BLOB NOT NULL);
CREATE INDEX passed_values ON passed (digest, item);
CREATE INDEX passed_of_items ON passed (item);
ALTER TABLE conclusions ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;
CREATE INDEX conclusions_of_items ON conclusions (item);
CREATE TABLE reviews (item INTEGER PRIMARY KEY, standing TEXT NOT NULL, drawn INTEGER NOT NULL);
CREATE INDEX waiting ON reviews (item) WHERE standing = 'waiting';
CREATE INDEX decided ON reviews (item) WHERE standing <> 'waiting';
CREATE INDEX rejected ON reviews (item) WHERE standing = 'rejected';
CREATE INDEX drawn ON reviews (item) WHERE drawn = 1;
CREATE TABLE newer_rows (item INTEGER PRIMARY KEY, content TEXT NOT NULL);
INSERT INTO counters SELECT 'attempts before costs', shard, amount FROM counters WHERE name = 'attempts';
-- Results files are read again, since their lines now have reviews.
DELETE FROM notes WHERE name LIKE 'results %';
CREATE TABLE waits (item INTEGER NOT NULL, needs INTEGER NOT NULL, met INTEGER NOT NULL);
CREATE INDEX waits_of_items ON waits (item, met);
CREATE UNIQUE INDEX waits_on_items ON waits (needs, item);
CREATE TABLE claims (item INTEGER PRIMARY KEY, holder TEXT NOT NULL);
CREATE INDEX claims_of_holders ON claims (holder);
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
CREATE TABLE batches (label TEXT PRIMARY KEY, holder INTEGER NOT NULL, record TEXT NOT NULL);
CREATE TABLE batched_turns (label TEXT NOT NULL, item INTEGER NOT NULL, request TEXT NOT NULL, start TEXT NOT NULL, reply TEXT NOT NULL, unused INTEGER NOT NULL, PRIMARY KEY (label, item));
CREATE TABLE blobs (hash TEXT PRIMARY KEY, packed BLOB NOT NULL);
CREATE TABLE uses (item INTEGER NOT NULL, number INTEGER NOT NULL, role TEXT NOT NULL, hash TEXT NOT NULL);
CREATE INDEX uses_of_entries ON uses (item, number);
CREATE TABLE attachments (item INTEGER NOT NULL, place INTEGER NOT NULL, path TEXT NOT NULL, media_type TEXT NOT NULL, hash TEXT NOT NULL);
CREATE UNIQUE INDEX attachments_of_items ON attachments (item, place);
