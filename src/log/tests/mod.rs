//! One suite for both stores. PostgreSQL's half runs when `REINS_TEST_POSTGRES` holds a URL.

mod files;
mod large_texts;
mod migration;
mod results;
mod rules;
mod server;

use std::io::Write;
use std::sync::Once;

use super::CommitOutcome::{Outrun, Saved};
use super::*;
use crate::gate::{Outcome, Verdict};
use crate::turn::{Attempt, Driver, Entry, State, Trouble, TroubleKind};
use crate::value::Value;

/// An empty place for a Log, which is cleared away afterwards.
pub struct Place {
    pub location: Location,
    pub folder: tempfile::TempDir,
}

impl Place {
    fn file() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            location: Location::File(folder.path().join("a log?.db")),
            folder,
        }
    }

    fn postgres() -> Option<Self> {
        static SKIPPED: Once = Once::new();
        let Ok(url) = std::env::var("REINS_TEST_POSTGRES") else {
            // Unlike `eprintln!`, this is not captured.
            let notice =
                b"skipped: the Log's PostgreSQL tests, as REINS_TEST_POSTGRES is not set\n";
            SKIPPED.call_once(|| std::io::stderr().write_all(notice).unwrap());
            return None;
        };
        let folder = tempfile::tempdir().unwrap();
        Some(Self {
            location: Location::parse(&url, &folder.path().to_string_lossy()).unwrap(),
            folder,
        })
    }

    pub fn both() -> impl Iterator<Item = Self> {
        [Some(Self::file()), Self::postgres()].into_iter().flatten()
    }

    pub fn log(&self) -> Log {
        Log::create(&self.location).unwrap()
    }

    /// A Log with the items `k0`, `k1`...
    fn with_items(&self, count: usize) -> Log {
        let mut log = self.log();
        add(
            &mut log,
            (0..count).map(|n| (format!("k{n}"), Value::object([("n", n.into())]))),
        );
        log
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        if let (Location::Postgres(server), Ok(Some(mut log))) =
            (&self.location, Log::open(&self.location))
        {
            log.execute(&format!("DROP SCHEMA {} CASCADE", server.schema()), &[])
                .ok();
        }
    }
}

/// Text that can be compressed to no less than half.
fn noise(seed: usize, bytes: usize) -> String {
    (0..bytes / 64)
        .map(|n| crate::turn::digest([format!("{seed} {n}").as_str()]).to_string())
        .collect()
}

fn row(key: &str, value: Value) -> NewItem {
    NewItem::new(key.into(), Text::new(), value)
}

fn add(log: &mut Log, items: impl IntoIterator<Item = (String, Value)>) -> u64 {
    let rows: Vec<_> = items
        .into_iter()
        .map(|(key, value)| row(&key, value))
        .collect();
    log.scan(|scan| scan.add(&rows, |_, _| Ok(None))).unwrap()
}

fn judged(outcome: Outcome, state: State) -> Entry {
    let root_cause = (outcome != Outcome::Pass).then(|| "rule".into());
    let attempt = Attempt {
        verdict: Some(Verdict {
            outcome,
            root_cause,
            facts: Vec::new(),
        }),
        ..Attempt::default()
    };
    Entry {
        driver: Some(Driver::Submit),
        state,
        attempt: Some(attempt),
        ..Entry::default()
    }
}

fn pass() -> Entry {
    judged(Outcome::Pass, State::Pass)
}

fn fail() -> Entry {
    judged(Outcome::Fail, State::Todo)
}

fn outage() -> Entry {
    let trouble = Some(Trouble {
        kind: TroubleKind::Service,
        detail: "down".into(),
    });
    Entry {
        attempt: Some(Attempt {
            trouble,
            ..Attempt::default()
        }),
        ..Entry::default()
    }
}

fn prepare(log: &mut Log, key: &str, entry: Entry) -> Commit {
    Commit::new(&log.known_item(key).unwrap(), entry).unwrap()
}

fn record(log: &mut Log, key: &str, entry: Entry) {
    let commit = prepare(log, key, entry);
    assert_eq!(log.commit(&[&commit]).unwrap().outcomes, [Saved]);
}

fn keys(items: Result<Vec<StoredItem>>) -> Vec<String> {
    items
        .unwrap()
        .iter()
        .map(|item| item.key.to_string())
        .collect()
}

fn walk(log: &mut Log, walk: Walk) -> Result<Vec<StoredItem>> {
    let mut items = Vec::new();
    let visit = |item| {
        items.push(item);
        Ok(())
    };
    log.each_item(walk, visit).map(|()| items)
}
