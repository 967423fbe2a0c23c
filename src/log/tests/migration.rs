//! A Log of format 1, on both stores.

use super::*;

/// Takes a Log of short texts back to the tables that release 0.1.0 made.
const TO_FORMAT_1: &[&str] = &[
    "DROP TABLE attachments",
    "DROP TABLE waits",
    "DROP TABLE claims",
    "DROP TABLE passed",
    "DROP TABLE uses",
    "DROP TABLE blobs",
    "DROP TABLE landings",
    "DROP TABLE batches",
    "DROP TABLE batched_turns",
    "DROP TABLE reviews",
    "DROP TABLE newer_rows",
    "DROP INDEX conclusions_of_items",
    "ALTER TABLE conclusions DROP COLUMN outdated",
    "DELETE FROM counters WHERE name LIKE 'review %' OR name = 'attempts before costs'",
    "ALTER TABLE entries DROP COLUMN packed",
    "ALTER TABLE entries RENAME COLUMN attempt TO turn",
    "ALTER TABLE items DROP COLUMN stale",
    "ALTER TABLE items DROP COLUMN revision",
    "ALTER TABLE contents DROP COLUMN packed",
    "ALTER TABLE contents DROP COLUMN file",
];

impl Log {
    pub(crate) fn downgrade(&mut self) {
        let set_format = format!("{} = 1", self.store.dialect().write_format);
        for sql in TO_FORMAT_1.iter().copied().chain([set_format.as_str()]) {
            self.execute(sql, &[]).unwrap();
        }
    }
}

fn stored_format(place: &Place) -> i64 {
    let mut log = place.log();
    log.numbers(log.store.dialect().read_format, &[]).unwrap()[0]
}

#[test]
fn reading_leaves_it_as_it_is_and_the_first_write_migrates_it_under_a_reader() {
    for place in Place::both() {
        let mut log = place.with_items(3);
        record(&mut log, "k0", pass());
        record(&mut log, "k1", fail());
        let before = walk(&mut log, Walk::All).unwrap();
        log.downgrade();

        let mut reader = place.log();
        let copy = Place::file();
        reader.copy_to(&mut copy.log()).unwrap();
        reader.each_entry(|_, link| link.entry().map(drop)).unwrap();
        assert_eq!(
            Results::at(place.folder.path().join("out.jsonl"))
                .repair(&mut reader)
                .unwrap(),
            1
        );
        assert_eq!(walk(&mut reader, Walk::All).unwrap(), before);
        assert_eq!(walk(&mut copy.log(), Walk::All).unwrap(), before);
        assert_eq!(stored_format(&place), 1);

        let attempt = Attempt {
            reply: Some(noise(0, 5000)),
            ..Attempt::default()
        };
        record(
            &mut place.log(),
            "k2",
            Entry {
                attempt: Some(attempt),
                ..Entry::default()
            },
        );
        assert_eq!(stored_format(&place), FORMAT);
        let after = walk(&mut reader, Walk::All).unwrap();
        assert_eq!(after[..2], before[..2]);
        assert_eq!((after[2].links.len(), after[2].breaks()), (1, vec![]));
    }
}

#[test]
fn it_is_not_migrated_under_a_running_loop() {
    for place in Place::both() {
        let mut old_loop = place.with_items(2);
        old_loop.take(1, Lease::Run).unwrap();
        old_loop.downgrade();
        assert!(
            place
                .log()
                .take(1, Lease::Run)
                .unwrap_err()
                .cause
                .contains("older reins")
        );
        assert_eq!(stored_format(&place), 1);
        old_loop.release_all(true).unwrap();
        assert_eq!(keys(place.log().take(1, Lease::Run)), ["k0"]);
    }
}
