ALTER TABLE entries ALTER id ADD GENERATED ALWAYS AS IDENTITY;

-- A B-tree would refuse a long key.
ALTER TABLE contents ADD EXCLUDE USING hash (key WITH =);

-- Workers commit in any order, so a conclusion gets its place afterwards. Places then appear in
-- rising order, which lets a results file carry on from the last one that it has.
CREATE TABLE conclusions (arrival BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, place BIGINT UNIQUE, item BIGINT NOT NULL, outdated BIGINT NOT NULL DEFAULT 0);
CREATE INDEX conclusions_of_items ON conclusions (item);

CREATE FUNCTION place_conclusions() RETURNS BIGINT LANGUAGE plpgsql AS $$
DECLARE
    last BIGINT;
    waiting BIGINT;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext(current_schema()), 2);
    SELECT coalesce(max(place), 0) INTO last FROM conclusions;
    FOR waiting IN SELECT arrival FROM conclusions WHERE place IS NULL ORDER BY arrival LOOP
        last := last + 1;
        UPDATE conclusions SET place = last WHERE arrival = waiting;
    END LOOP;
    RETURN last;
END $$;

CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '%', TG_ARGV[0];
END $$;

CREATE TRIGGER no_removal BEFORE DELETE ON items FOR EACH ROW EXECUTE FUNCTION refuse('an item cannot be removed');

CREATE TABLE reins_format (format BIGINT NOT NULL);
