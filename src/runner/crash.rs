//! A failure at each write of a scan, a submit, a loop, a landing and a migration in turn, on both
//! stores.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::change::QuestRepository;
use super::{Options, Places, Plan, Session, Stopped, Watcher};
use crate::log::store::{Access, Dialect, SqlRow, SqlValue, Store, StoreError};
use crate::log::tests::Place;
use crate::log::{Lease, Results, StoredItem};
use crate::turn::Entry;
use crate::{Environment, Error, Result};

const KEYS: [&str; 2] = ["k0", "k1"];
/// Every item gets these in order, so it ends with a FAIL and a PASS however often it is cut off.
const REPLIES: [&str; 2] = [r#"{"email": "x"}"#, r#"{"email": "kim@example.com"}"#];

#[derive(Clone, Copy, Debug)]
struct InjectedFailure {
    /// The commit is made and only its answer is lost. Otherwise the write is not made.
    is_unanswered: bool,
    /// Nothing gets through afterwards, as if the process had died. Otherwise the connection
    /// comes back.
    is_final: bool,
}

/// A store that fails one write, and passes the rest on.
struct FaultyStore {
    store: Box<dyn Store>,
    failure: InjectedFailure,
    /// How many more writes succeed.
    writes_before: usize,
    has_failed: Arc<AtomicBool>,
    is_writing: bool,
}

impl FaultyStore {
    fn call<T>(
        &mut self,
        is_commit: bool,
        call: impl FnOnce(&mut dyn Store) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let InjectedFailure {
            is_unanswered,
            is_final,
        } = self.failure;
        let error = Error::new("injected", "");
        let fault = if is_final {
            StoreError::Fatal(error)
        } else {
            StoreError::Disconnected(error)
        };
        if self.has_failed.load(Ordering::SeqCst) {
            return if is_final {
                Err(fault)
            } else {
                call(&mut *self.store)
            };
        }

        // Only a commit can go unanswered.
        let may_fail = self.is_writing && (is_commit || !is_unanswered);
        if !may_fail {
            return call(&mut *self.store);
        }
        if self.writes_before > 0 {
            self.writes_before -= 1;
            return call(&mut *self.store);
        }

        self.has_failed.store(true, Ordering::SeqCst);
        if is_unanswered {
            call(&mut *self.store)?;
        }
        Err(fault)
    }
}

impl Store for FaultyStore {
    fn dialect(&self) -> &'static Dialect {
        self.store.dialect()
    }

    fn begin(&mut self, access: Access) -> Result<(), StoreError> {
        self.is_writing = access != Access::Read;
        self.call(false, |store| store.begin(access))
    }

    fn run(
        &mut self,
        sql: &str,
        batch: &[&[SqlValue]],
        row: &mut dyn FnMut(SqlRow) -> Result<()>,
    ) -> Result<Vec<u64>, StoreError> {
        if batch.is_empty() {
            Ok(Vec::new())
        } else {
            self.call(false, |store| store.run(sql, batch, row))
        }
    }

    fn commit(&mut self) -> Result<(), StoreError> {
        // Outside a transaction, any statement may write.
        self.call(true, |store| store.commit())
            .inspect(|()| self.is_writing = true)
    }

    fn rollback(&mut self) {
        self.store.rollback();
    }

    fn hold(&mut self, holder: i64) -> Result<(), StoreError> {
        self.call(false, |store| store.hold(holder))
    }

    fn is_held(&mut self, holder: i64) -> Result<bool, StoreError> {
        self.store.is_held(holder)
    }
}

fn open(place: &Place) -> Session {
    let path = |name| place.folder.path().join(name);
    let results = Results::at(path("results.jsonl"));
    let places = Places {
        quest: path("gate.md"),
        turn: None,
        log: place.location.clone(),
        results,
    };
    let session = Session::open(places, Options::default()).unwrap();
    if let Some(settings) = &session.documents().quest.settings.repository {
        let environment = Environment::from_iter([("XDG_CACHE_HOME", path("cache"))]);
        let repository = QuestRepository::open(settings, session.places(), &environment);
        session
            .runtime
            .opened_repository
            .get_or_init(|| repository.unwrap());
    }
    session
}

/// The same items and replies, with each reply written into a repository.
fn write_repository_quest(place: &Place) {
    write_quest(place);
    let gate = "---\nrepository: code\nitems: items.jsonl\nmodel: answers:answers.jsonl\n\
        writes: '{{ item.id }}.txt'\n---\n\n## reins:Task\n\n```\nAnswer.\n```\n\n\
        ## tangl:Subject\n\n- this document is `test`\n\n\
        ## tangl:Rules\n\n- `wrong` when `submission` does not contain \"@\"\n\n\
        ## tangl:Cases\n\n- in case of `can pass`\n  - `wrong` is a counter rule\n";
    fs::write(place.folder.path().join("gate.md"), gate).unwrap();
    fs::create_dir(place.folder.path().join("code")).unwrap();
    git(place, "init -q");
    git(
        place,
        "-c user.name=a -c user.email=b commit -q --allow-empty -m Start",
    );
}

/// What git prints in the repository of [`write_repository_quest`].
fn git(place: &Place, words: &str) -> String {
    let mut git = std::process::Command::new("git");
    git.args(words.split(' '))
        .current_dir(place.folder.path().join("code"))
        .env_clear()
        .envs(std::env::vars().filter(|(name, _)| name == "PATH"));
    String::from_utf8(git.output().unwrap().stdout).unwrap()
}

fn write_quest(place: &Place) {
    let write = |name, text: String| fs::write(place.folder.path().join(name), text).unwrap();
    let gate = include_str!("../../gate.md").replace("examples/contacts/items.csv", "items.jsonl");
    write(
        "gate.md",
        gate.replace("ollama:gemma4:e4b", "answers:answers.jsonl"),
    );
    write(
        "items.jsonl",
        KEYS.map(|key| format!(r#"{{"id": "{key}", "source": "kim@example.com"}}"#))
            .join("\n"),
    );
    let answers = REPLIES.join(", ");
    write(
        "answers.jsonl",
        KEYS.map(|key| format!(r#"{{"key": "{key}", "answers": [{answers}]}}"#))
            .join("\n"),
    );
}

fn exported(session: &Session) -> Vec<String> {
    let lines = fs::read_to_string(session.places().results.path()).unwrap_or_default();
    let key = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["key"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let mut keys: Vec<_> = lines.lines().map(key).collect();
    keys.sort();
    keys
}

/// Counts the attempts that a loop reports.
impl Watcher for u64 {
    fn saved(&mut self, _: &StoredItem, _: &Entry) {
        *self += 1;
    }
}

/// Fails each write of `work` in each way, after `before` was done soundly. `work` gives the number
/// of attempts that it reported.
fn fail_each_write(
    write: fn(&Place),
    before: impl Fn(&mut Session),
    work: impl Fn(&mut Session, InjectedFailure) -> u64,
) {
    for (is_final, is_unanswered) in [(false, false), (false, true), (true, false), (true, true)] {
        let failure = InjectedFailure {
            is_unanswered,
            is_final,
        };
        for writes_before in 0.. {
            let failed = Place::both()
                .inspect(write)
                .filter(|place| fail_one_write(place, failure, writes_before, &before, &work))
                .count();
            assert!(failed > 0 || writes_before > 0, "{failure:?} met no write");
            if failed == 0 {
                break;
            }
        }
    }
}

/// Whether there were enough writes for the failure to happen.
fn fail_one_write(
    place: &Place,
    failure: InjectedFailure,
    writes_before: usize,
    before: impl Fn(&mut Session),
    work: impl Fn(&mut Session, InjectedFailure) -> u64,
) -> bool {
    let case = format!(
        "{failure:?} after {writes_before} writes to {}",
        place.location
    );
    let mut session = open(place);
    let has_failed = Arc::new(AtomicBool::new(false));
    before(&mut session);
    let faulty = |store| {
        Box::new(FaultyStore {
            store,
            failure,
            writes_before,
            has_failed: has_failed.clone(),
            is_writing: true,
        }) as _
    };
    session.records.log = Some(place.log().wrapped(faulty));
    let reported = work(&mut session, failure);

    // A new connection, as after a restart.
    session.records.log = None;
    let tally = session.status().unwrap();
    assert!(
        [0, KEYS.len() as u64].contains(&tally.total()),
        "{case}: part of a scan"
    );
    let unreported = u64::from(failure.is_unanswered && failure.is_final);
    assert!(
        (reported..=reported + unreported).contains(&tally.attempts()),
        "{case}: {reported} of {tally:?}"
    );
    if session.next(None, false).unwrap().is_some() {
        assert_eq!(
            session.run(&Plan::default(), &mut ()).unwrap().stopped,
            Stopped::Finished,
            "{case}"
        );
    }
    let verified = session.verify().unwrap();
    assert_eq!(
        (verified.attempts, verified.mismatches),
        (4, Vec::new()),
        "{case}"
    );
    assert_eq!(exported(&session), KEYS, "{case}");
    if session.documents().quest.settings.repository.is_some() {
        let subjects = git(place, "log --format=%s reins/gate");
        assert_eq!(subjects, "k1\nk0\nStart\n", "{case}");
    }
    has_failed.load(Ordering::SeqCst)
}

fn scan(session: &mut Session) {
    session.scan(&[]).unwrap();
}

#[test]
fn a_scan_adds_all_or_nothing() {
    let work = |session: &mut Session, _| {
        // A scan is not repeated by itself, since its input may not come twice.
        assert_eq!(
            session
                .scan(&[])
                .map_or_else(|error| error.cause, |_| "injected".into()),
            "injected"
        );
        0
    };
    fail_each_write(write_quest, |_| {}, work);
}

#[test]
fn a_submit_is_recorded_once_if_it_is_answered() {
    fail_each_write_of_a_submit(write_quest);
}

#[test]
fn a_change_lands_once_if_it_is_recorded() {
    fail_each_write_of_a_submit(write_repository_quest);
}

fn fail_each_write_of_a_submit(write: fn(&Place)) {
    let all_but_the_last = |session: &mut Session| {
        for (key, reply) in [
            (KEYS[0], REPLIES[0]),
            (KEYS[0], REPLIES[1]),
            (KEYS[1], REPLIES[0]),
        ] {
            session.submit(key, reply).unwrap();
        }
    };
    fail_each_write(write, all_but_the_last, |session, failure| {
        let submitted = session.submit(KEYS[1], REPLIES[1]);
        assert!(
            submitted.is_ok() || failure.is_final,
            "{failure:?}: {submitted:?}"
        );
        3 + u64::from(submitted.is_ok())
    });
}

#[test]
fn a_loop_records_each_attempt_that_it_reports_once() {
    fail_each_write(write_quest, scan, |session, failure| {
        let mut reported = 0;
        let stopped = session
            .run(
                &Plan {
                    jobs: Some(1),
                    ..Plan::default()
                },
                &mut reported,
            )
            .map(|it| it.stopped);
        assert!(
            stopped == Ok(Stopped::Finished) || failure.is_final,
            "{failure:?}: {stopped:?}"
        );
        reported
    });
}

#[test]
fn a_migration_is_made_whole_or_not_at_all() {
    let in_format_1 = |session: &mut Session| {
        session.submit(KEYS[0], REPLIES[0]).unwrap();
        session.records.log.take().unwrap().downgrade();
    };
    fail_each_write(write_quest, in_format_1, |session, failure| {
        let claimed = session.records.log().unwrap().take(1, Lease::Run);
        assert!(
            claimed.is_ok() || failure.is_final,
            "{failure:?}: {claimed:?}"
        );
        1
    });
}
