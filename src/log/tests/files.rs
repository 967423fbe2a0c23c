//! What is particular to SQLite.

use std::fs;

use super::*;
use crate::log::store::Dialect;

fn listing(place: &Place) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let files = fs::read_dir(place.folder.path()).unwrap().map(|file| file.unwrap().path());
    files.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

#[track_caller]
fn is_refused_untouched(place: &Place, why: &str) {
    let before = listing(place);
    assert!(Log::open(&place.location).err().unwrap().cause.contains(why));
    assert!(Log::create(&place.location).err().unwrap().cause.contains(why));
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
    theirs.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE items (x)").unwrap();
    drop(theirs);
    is_refused_untouched(&place, "not a reins Log");

    let place = Place::file();
    place.log().execute("PRAGMA user_version = 2", &[]).unwrap();
    is_refused_untouched(&place, "format 2");
}

#[test]
fn reading_and_leasing_leave_no_files() {
    let place = Place::file();
    place.with_items(2).take(1, Lease::Run).unwrap();
    let before = listing(&place);
    assert_eq!(Log::open(&place.location).unwrap().unwrap().tally().unwrap().total(), 2);
    assert_eq!((before.len(), listing(&place)), (1, before));
}

#[test]
fn a_full_disk_is_a_clear_error_and_loses_nothing() {
    let place = Place::file();
    let mut log = place.with_items(2);
    record(&mut log, "k0", pass());
    log.execute("PRAGMA max_page_count = 1", &[]).unwrap();
    let attempt = Attempt { reply: Some("x".repeat(50_000)), ..Attempt::default() };
    let commit = prepare(&mut log, "k1", Entry { attempt: Some(attempt), ..Entry::default() });
    assert!(log.commit(&[&commit]).unwrap_err().help.contains("free space"));
    assert_eq!((log.tally().unwrap().attempts(), log.known_item("k1").unwrap().length), (1, 0));
    assert_eq!(place.log().commit(&[&commit]).unwrap().saved, [true]);
}

/// Explains every statement before it runs it.
struct Planner(Box<dyn Store>, std::sync::mpsc::Sender<String>);

impl Store for Planner {
    fn run(&mut self, sql: &str, batch: &[&[Cell]], row: &mut dyn FnMut(Row) -> Result<()>) -> Result<Vec<u64>, Fault> {
        self.0.run(&format!("EXPLAIN QUERY PLAN {sql}"), &batch[..batch.len().min(1)], &mut |step| {
            self.1.send(Row(&step.0[3..]).text()?.to_owned()).unwrap();
            Ok(())
        })?;
        self.0.run(sql, batch, row)
    }

    fn dialect(&self) -> &'static Dialect {
        self.0.dialect()
    }

    fn begin(&mut self, access: Access) -> Result<(), Fault> {
        self.0.begin(access)
    }

    fn commit(&mut self) -> Result<(), Fault> {
        self.0.commit()
    }

    fn rollback(&mut self) {
        self.0.rollback();
    }

    fn hold(&mut self, holder: i64) -> Result<(), Fault> {
        self.0.hold(holder)
    }

    fn is_held(&mut self, holder: i64) -> Result<bool, Fault> {
        self.0.is_held(holder)
    }
}

#[test]
fn a_turn_reads_no_large_table_through_and_a_walk_sorts_none() {
    let place = Place::file();
    let (sender, steps) = std::sync::mpsc::channel();
    let mut log = place.with_items(3).wrapped(|store| Box::new(Planner(store, sender)));
    log.take(1, Lease::Run).unwrap();
    log.take_item(2, Lease::Seconds(1)).unwrap();
    record(&mut log, "k0", pass());
    record(&mut log, "k1", outage());
    log.release(&[2], &[]).and(log.release_all(true)).and(log.tally()).unwrap();
    Results::at(place.folder.path().join("out.jsonl")).update(&mut log, true).unwrap();
    let small = ["SCAN adoptions", "SCAN counters", "SCAN CONSTANT"];
    let costly = |step: &String| {
        step.contains("B-TREE") || step.starts_with("SCAN") && !small.iter().any(|s| step.starts_with(s))
    };
    assert_eq!(steps.try_iter().filter(costly).collect::<Vec<_>>(), [""; 0]);

    for order in [Walk::All, Walk::InState(State::Pass), Walk::Concluded] {
        walk(&mut log, order).unwrap();
    }
    log.each_entry(|_, _| Ok(())).unwrap();
    assert_eq!(steps.try_iter().filter(|step| step.contains("B-TREE FOR ORDER BY")).collect::<Vec<_>>(), [""; 0]);
}
