//! What is particular to SQLite.

use std::fs;

use super::*;
use crate::log::store::Dialect;

fn listing(place: &Place) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let files = fs::read_dir(place.folder.path())
        .unwrap()
        .map(|file| file.unwrap().path());
    files
        .map(|path| (path.clone(), fs::read(path).unwrap()))
        .collect()
}

#[track_caller]
fn is_refused_untouched(place: &Place, why: &str) {
    let before = listing(place);
    assert!(
        Log::open(&place.location)
            .err()
            .unwrap()
            .cause
            .contains(why)
    );
    assert!(
        Log::create(&place.location)
            .err()
            .unwrap()
            .cause
            .contains(why)
    );
    assert_eq!(listing(place), before);
}

#[test]
fn other_files_and_newer_formats_are_refused_untouched() {
    for bytes in ["x", "{\"items\": []}", &"long ".repeat(2000)] {
        let place = Place::file();
        fs::write(place.location.file().unwrap(), bytes).unwrap();
        is_refused_untouched(&place, "not a reins Log");
    }
    let place = Place::file();
    let theirs = rusqlite::Connection::open(place.location.file().unwrap()).unwrap();
    theirs
        .execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE items (x)")
        .unwrap();
    drop(theirs);
    is_refused_untouched(&place, "not a reins Log");

    let place = Place::file();
    place
        .log()
        .execute("PRAGMA user_version = 99", &[])
        .unwrap();
    is_refused_untouched(&place, "format 99");
}

#[test]
fn reading_and_leasing_leave_no_files() {
    let place = Place::file();
    place.with_items(2).take(1, Lease::Run).unwrap();
    let before = listing(&place);
    assert_eq!(
        Log::open(&place.location)
            .unwrap()
            .unwrap()
            .tally()
            .unwrap()
            .total(),
        2
    );
    assert_eq!((before.len(), listing(&place)), (1, before));
}

#[test]
fn a_full_disk_is_a_clear_error_and_loses_nothing() {
    let place = Place::file();
    let mut log = place.with_items(2);
    record(&mut log, "k0", pass());
    log.execute("PRAGMA max_page_count = 1", &[]).unwrap();
    let attempt = Attempt {
        reply: Some(noise(0, 50_000)),
        ..Attempt::default()
    };
    let commit = prepare(
        &mut log,
        "k1",
        Entry {
            attempt: Some(attempt),
            ..Entry::default()
        },
    );
    assert!(
        log.commit(&[&commit])
            .unwrap_err()
            .help
            .contains("free space")
    );
    assert_eq!(
        (
            log.tally().unwrap().attempts(),
            log.known_item("k1").unwrap().length
        ),
        (1, 0)
    );
    assert_eq!(place.log().commit(&[&commit]).unwrap().outcomes, [Saved]);
}

/// Explains every statement before it runs it.
struct Planner(Box<dyn Store>, std::sync::mpsc::Sender<String>);

impl Store for Planner {
    fn run(
        &mut self,
        sql: &str,
        batch: &[&[SqlValue]],
        row: &mut dyn FnMut(SqlRow) -> Result<()>,
    ) -> Result<Vec<u64>, StoreError> {
        self.0.run(
            &format!("EXPLAIN QUERY PLAN {sql}"),
            &batch[..batch.len().min(1)],
            &mut |step| {
                self.1
                    .send(SqlRow(&step.0[3..]).text()?.to_owned())
                    .unwrap();
                Ok(())
            },
        )?;
        self.0.run(sql, batch, row)
    }

    fn dialect(&self) -> &'static Dialect {
        self.0.dialect()
    }

    fn begin(&mut self, access: Access) -> Result<(), StoreError> {
        self.0.begin(access)
    }

    fn commit(&mut self) -> Result<(), StoreError> {
        self.0.commit()
    }

    fn rollback(&mut self) {
        self.0.rollback();
    }

    fn hold(&mut self, holder: i64) -> Result<(), StoreError> {
        self.0.hold(holder)
    }

    fn is_held(&mut self, holder: i64) -> Result<bool, StoreError> {
        self.0.is_held(holder)
    }
}

#[test]
fn a_turn_reads_no_large_table_through_and_a_walk_sorts_none() {
    let place = Place::file();
    let (sender, steps) = std::sync::mpsc::channel();
    let mut log = place
        .with_items(3)
        .wrapped(|store| Box::new(Planner(store, sender)));
    log.take(1, Lease::Run).unwrap();
    log.take_item(2, Lease::Seconds(1)).unwrap();
    record(&mut log, "k0", pass());
    record(&mut log, "k1", outage());
    log.release(&[2], &[])
        .and(log.release_all(true))
        .and(log.tally())
        .unwrap();
    Results::at(place.folder.path().join("out.jsonl"))
        .update(&mut log, true)
        .unwrap();
    let small = ["SCAN adoptions", "SCAN counters", "SCAN CONSTANT"];
    let costly = |step: &String| {
        step.contains("B-TREE")
            || step.starts_with("SCAN") && !small.iter().any(|s| step.starts_with(s))
    };
    assert_eq!(steps.try_iter().filter(costly).collect::<Vec<_>>(), [""; 0]);

    for order in [Walk::All, Walk::InState(State::Pass), Walk::Concluded] {
        walk(&mut log, order).unwrap();
    }
    log.each_entry(|_, _| Ok(())).unwrap();
    assert_eq!(
        steps
            .try_iter()
            .filter(|step| step.contains("B-TREE FOR ORDER BY"))
            .collect::<Vec<_>>(),
        [""; 0]
    );
}

/// The Log's file and its write-ahead log, as they are now.
fn files_of(place: &Place) -> [(std::path::PathBuf, Vec<u8>); 2] {
    ["", "-wal"].map(|suffix| {
        let path = std::path::PathBuf::from(format!("{}{suffix}", place.location));
        // `cat` reads it, as closing a file of the Log would drop this process's locks.
        (
            path.clone(),
            std::process::Command::new("cat")
                .arg(path)
                .output()
                .unwrap()
                .stdout,
        )
    })
}

#[test]
fn a_log_that_is_removed_in_use_is_put_back_whole() {
    let place = Place::file();
    let mut log = place.with_items(3);
    record(&mut log, "k0", pass());
    let in_flight = [
        prepare(&mut log, "k1", pass()),
        prepare(&mut log, "k2", pass()),
    ];
    fs::remove_dir_all(place.folder.path()).unwrap();
    for commit in &in_flight {
        assert!(
            log.commit(&[commit])
                .unwrap_err()
                .cause
                .contains("was removed")
        );
    }
    drop(log);
    assert_eq!(place.log().tally().unwrap().in_state(State::Pass), 3);
}

#[test]
fn a_log_that_is_replaced_in_use_is_kept_beside_the_other() {
    let place = Place::file();
    drop(place.with_items(2));
    let [(path, older), _] = files_of(&place);
    let mut log = place.log();
    record(&mut log, "k0", pass());
    let commit = prepare(&mut log, "k1", pass());
    fs::remove_file(&path)
        .and_then(|()| fs::write(&path, &older))
        .unwrap();
    let help = log.commit(&[&commit]).unwrap_err().help;
    drop(log);
    let (kept, _) = listing(&place)
        .into_iter()
        .find(|(other, _)| *other != path)
        .unwrap();
    assert!(help.contains(kept.to_str().unwrap()), "{help}");
    assert_eq!(
        Log::create(&Location::File(kept))
            .unwrap()
            .tally()
            .unwrap()
            .in_state(State::Pass),
        2
    );
    assert_eq!(fs::read(&path).unwrap(), older);
}

#[test]
fn a_write_ahead_log_of_another_copy_is_named_and_one_left_by_a_kill_is_taken_in() {
    let place = Place::file();
    drop(place.with_items(400));
    let [(path, oldest), _] = files_of(&place);
    let work = |keys: std::ops::Range<usize>| {
        let mut log = place.log();
        keys.for_each(|n| record(&mut log, &format!("k{n}"), pass()));
        files_of(&place)
    };
    let [_, (wal, early_commits)] = work(0..2);
    work(2..300);
    let [(_, before_last), (_, last_commits)] = work(300..302);
    let [(_, newest), _] = files_of(&place);

    for (log, commits) in [(&newest, &early_commits), (&oldest, &last_commits)] {
        fs::write(&path, log)
            .and_then(|()| fs::write(&wal, commits))
            .unwrap();
        assert!(
            Log::open(&place.location)
                .err()
                .unwrap()
                .cause
                .contains("-wal is stale")
        );
        assert!(files_of(&place) == [(path.clone(), log.clone()), (wal.clone(), commits.clone())]);
    }
    fs::write(&path, before_last).unwrap();
    assert_eq!(place.log().tally().unwrap().in_state(State::Pass), 302);
}
