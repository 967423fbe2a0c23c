//! The library, through the names at the crate's root alone.

use std::fs;
use std::sync::{Arc, Mutex};

use tangeul::{
    Adopt, Attempt, ChangedScript, Choice, Conclusion, Cursor, DocumentError, Driver, Entry,
    Environment, Error, ErrorKind, ExportFormat, Fact, JudgedTry, Location, Mismatch, Model,
    ModelCall, ModelError, ModelOptions, ModelReply, Options, Outcome, Places, Plan, Proposal,
    Records, Referee, Request, Results, Script, Session, Stamp, State, Stopped, StoredEntry,
    StoredItem, Streaks, Tally, Tokens, Trouble, TroubleKind, Value, Verdict, Verification,
    Watcher,
};
use tempfile::TempDir;

use crate::support::{GATE, TURN, edit};

/// Each item's key and address. `c` has a private mailbox, which the gate sends to REVIEW.
const ITEMS: [(&str, &str); 3] = [
    ("a", "ann@example.com"),
    ("b", "bo@example.com"),
    ("c", "cy@gmail.com"),
];

/// A folder that holds the items and no document.
struct ItemsFolder(TempDir);

impl ItemsFolder {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let rows = ITEMS.map(|(key, address)| format!("{key},Write to {address} today.\n"));
        let csv = format!("id,source\n{}", rows.concat());
        fs::write(folder.path().join("items.csv"), csv).unwrap();
        Self(folder)
    }

    fn places(&self) -> Places {
        Places::new(self.0.path().join("gate.md"), None, None).unwrap()
    }

    fn session(&self) -> Session {
        Session::from_text(&gate(), None, self.places(), Options::default()).unwrap()
    }

    /// A session in which every item has been answered rightly.
    fn finished_session(&self) -> Session {
        let mut session = self.session();
        for (key, address) in ITEMS {
            session.submit(key, &reply(address)).unwrap();
        }
        session
    }
}

fn gate() -> String {
    edit(GATE, "examples/contacts/items.csv", "items.csv")
}

fn reply(address: &str) -> String {
    format!(r#"{{"email": "{address}"}}"#)
}

fn right_reply(request: &Request) -> Result<ModelReply, ModelError> {
    let (_, address) = ITEMS.iter().find(|(key, _)| request.key == *key).unwrap();
    Ok(ModelReply::new(reply(address)))
}

/// A model that has this name, and answers with this function.
struct FnModel<F>(&'static str, F);

impl<F: Fn(&Request) -> Result<ModelReply, ModelError> + Send + Sync> Model for FnModel<F> {
    fn name(&self) -> &str {
        self.0
    }

    fn generate(&self, request: &Request) -> Result<ModelReply, ModelError> {
        self.1(request)
    }
}

fn keys(results: &[Conclusion]) -> Vec<&str> {
    results.iter().map(|result| result.key.as_str()).collect()
}

#[track_caller]
fn error_of<T>(result: tangeul::Result<T>) -> Error {
    result.err().expect("the call should fail")
}

#[test]
fn this_file_names_no_module_of_the_crate() {
    let path = regex::Regex::new(r"tangeul::[a-z_]+::|use tangeul::\{[^}]*::").unwrap();
    assert_eq!(path.find(include_str!("library.rs")), None);
}

#[test]
fn a_referee_loads_from_text_and_finds_its_lists_in_the_folder() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("hosts.txt"), "example.com\n").unwrap();
    let hosts = r#"means ["gmail.com", "naver.com", "outlook.com", "yahoo.com"]"#;
    let without_examples = GATE.split("## reins:Examples").next().unwrap();
    let gate = edit(without_examples, hosts, r#"reads `lines` from "hosts.txt""#);

    let referee = Referee::from_text(&gate, folder.path(), None).unwrap();
    let item = Value::object([("source", "Write to kim@example.com today.".into())]);
    let ruling = referee.judge(&item, &reply("kim@example.com")).to_string();
    assert!(ruling.starts_with("REVIEW"), "{ruling}");
}

#[test]
fn text_and_a_file_with_that_text_are_the_same_documents() {
    let folder = ItemsFolder::new();
    let with_mark = format!("\u{feff}{}", gate());
    let mut from_text =
        Session::from_text(&with_mark, None, folder.places(), Options::default()).unwrap();
    from_text.next(None, false).unwrap();

    fs::write(folder.places().quest, with_mark).unwrap();
    let never = Options {
        adopt: Adopt::Never,
        ..Options::default()
    };
    let mut from_file = Session::open(folder.places(), never.clone()).unwrap();
    assert_eq!(from_file.next(None, false).unwrap().unwrap().key, "a");

    let turn = format!("{TURN}\nOne more line.\n");
    let mut edited = Session::from_text(&gate(), Some(&turn), folder.places(), never).unwrap();
    let error = error_of(edited.next(None, false));
    assert_eq!(error.kind, ErrorKind::DocumentsEdited);
    assert!(error.cause.ends_with("version of turn.md"), "{error}");
}

#[test]
fn an_error_keeps_each_diagnostic_with_its_place() {
    let gate = edit(GATE, "is in `free mail hosts`", "is in `free mail host`");
    let line = gate.lines().position(|line| line.contains("mail host`"));

    let error = error_of(Referee::from_text(&gate, ".", None));
    assert_eq!(error.kind, ErrorKind::Document);
    let [found]: &[DocumentError; 1] = error.diagnostics.as_slice().try_into().unwrap();
    assert_eq!(found.file, "gate.md");
    assert_eq!(found.line, line.unwrap() + 1);
    assert!(found.message.contains("free mail host"), "{found:?}");
    assert!(error.cause.contains(found.code), "{error}");
}

#[test]
fn errors_have_kinds_to_match() {
    let folder = ItemsFolder::new();
    let no_quest = Session::open(folder.places(), Options::default());
    assert_eq!(error_of(no_quest).kind, ErrorKind::NotFound);

    let mut session = folder.session();
    session.submit("a", &reply("ann@example.com")).unwrap();
    assert_eq!(error_of(session.submit("a", "{}")).kind, ErrorKind::Locked);
    assert_eq!(error_of(session.submit("z", "")).kind, ErrorKind::NotFound);

    session.next(Some("b"), true).unwrap();
    let claimed_again = folder.session().next(Some("b"), true);
    assert_eq!(error_of(claimed_again).kind, ErrorKind::Busy);

    let mut no_room: &mut [u8] = &mut [];
    let cut_short = session.export(ExportFormat::Jsonl, None, &mut no_room);
    assert_eq!(error_of(cut_short).kind, ErrorKind::Io);
}

#[test]
fn a_session_runs_with_a_model_of_the_callers() {
    let folder = ItemsFolder::new();
    let mut session = folder.session();
    let tokens = Tokens {
        prompt: Some(10),
        reply: Some(2),
        ..Tokens::default()
    };
    let counted = move |request: &Request| Ok(right_reply(request)?.with_tokens(tokens));
    session.use_model(Arc::new(FnModel("mine", counted)));

    let trial = session.trial(1, &Plan::default(), &mut ()).unwrap();
    assert_eq!(trial.projected_tokens(), Some(36));
    assert!(!session.records().exists().unwrap());

    let summary = session.run(&Plan::default(), &mut ()).unwrap();
    assert_eq!(summary.stopped, Stopped::Finished);
    assert_eq!(summary.progress.tally.in_state(State::Pass), 2);
    assert_eq!(summary.progress.tally.in_state(State::Review), 1);
    assert_eq!(summary.progress.spent.tokens, 36);
}

#[test]
fn the_turn_escalates_to_a_stronger_model_of_the_callers() {
    let folder = ItemsFolder::new();
    let mut session = folder.session();
    let guess = |_: &Request| Ok(ModelReply::new(reply("guess@example.com")));
    session.use_model(Arc::new(FnModel("weak", guess)));
    session.use_stronger_model(Arc::new(FnModel("strong", right_reply)));
    session.run(&Plan::default(), &mut ()).unwrap();

    let item = session.records().item("a").unwrap();
    let attempts = item
        .entries()
        .unwrap()
        .into_iter()
        .filter_map(|entry| entry.attempt);
    let models: Vec<_> = attempts.filter_map(|attempt| attempt.model).collect();
    assert_eq!(models, ["weak", "strong"]);
    assert_eq!(item.state, State::Pass);
}

#[test]
fn a_callers_model_can_stop_the_loop_with_its_own_error() {
    let folder = ItemsFolder::new();
    let mut session = folder.session();
    let error = Error::of(ErrorKind::Model, "the key has expired", "Renew it.");
    let fatal = ModelError::Fatal(error.clone());
    let refuse = move |_: &Request| Err(fatal.clone());
    session.use_model(Arc::new(FnModel("mine", refuse)));

    let summary = session.run(&Plan::default(), &mut ()).unwrap();
    assert_eq!(summary.stopped, Stopped::Failed(error));
    assert_eq!(summary.progress.tally.attempts(), 0);
}

#[test]
fn results_come_in_pages_in_the_order_of_locking() {
    let folder = ItemsFolder::new();
    let mut session = folder.session();
    session.submit("c", &reply("cy@gmail.com")).unwrap();
    session.submit("a", &reply("wrong@example.com")).unwrap();
    session.submit("a", &reply("ann@example.com")).unwrap();

    let first = session.results(Cursor::START, 1).unwrap();
    assert_eq!(keys(&first.results), ["c"]);
    let second = session.results(first.next, 10).unwrap();
    assert_eq!(keys(&second.results), ["a"]);
    let tries: &[JudgedTry] = &second.results[0].log;
    let outcomes: Vec<_> = tries.iter().map(|tried| tried.outcome).collect();
    assert_eq!(outcomes, [Outcome::Fail, Outcome::Pass]);
    let end = session.results(second.next, 10).unwrap();
    assert!(end.results.is_empty());

    // A cursor that was kept gives another reader only what came later.
    let kept = serde_json::to_string(&end.next).unwrap();
    session.submit("b", &reply("bo@example.com")).unwrap();
    let mut records = Records::open(folder.places()).unwrap();
    let cursor = serde_json::from_str(&kept).unwrap();
    assert_eq!(keys(&records.results(cursor, 10).unwrap().results), ["b"]);
}

#[test]
fn a_session_reviews_exports_and_verifies() {
    let folder = ItemsFolder::new();
    let mut session = folder.finished_session();
    let proposal = Proposal {
        by: Some("kim".into()),
        note: "a sole trader".into(),
        ..Proposal::new(" c ", Choice::Accept)
    };
    session.decide(&proposal).unwrap();

    let mut csv = Vec::new();
    let exported = session.export(ExportFormat::Csv, Some(State::Review), &mut csv);
    assert_eq!(exported.unwrap().items, 1);
    let csv = String::from_utf8(csv).unwrap();
    assert!(csv.contains("id,source,email,state,reason,review"), "{csv}");
    assert!(csv.contains("accepted by kim: a sole trader"), "{csv}");

    let verification: Verification = session.verify().unwrap();
    let mismatches: Vec<Mismatch> = verification.mismatches;
    let changed_scripts: Vec<ChangedScript> = verification.changed_scripts;
    assert_eq!(verification.attempts, 3);
    assert_eq!(mismatches, []);
    assert_eq!(changed_scripts, []);
}

#[test]
fn records_need_no_documents() {
    let folder = ItemsFolder::new();
    drop(folder.finished_session());
    let mut records = Records::open(folder.places()).unwrap();

    let results: Results = folder.places().results;
    fs::remove_file(results.path()).unwrap();
    assert_eq!(records.update_results(), Ok(3));

    let mut entries: Vec<StoredEntry> = Vec::new();
    let collect = |_: &str, entry| {
        entries.push(entry);
        Ok(())
    };
    records.each_entry(collect).unwrap();
    assert_eq!(entries.len(), 3);

    let copy = Places {
        log: Location::File(folder.0.path().join("copy.db")),
        ..folder.places()
    };
    assert_eq!(records.copy_to(&copy).unwrap().total(), 3);
    let copied = Records::open(copy).unwrap().verify().unwrap();
    assert_eq!(copied.head, records.verify().unwrap().head);
}

#[test]
fn reading_records_makes_no_log() {
    let folder = ItemsFolder::new();
    let mut records = Records::new(folder.places());
    assert_eq!(records.status(), Ok(Tally::default()));
    assert!(
        records
            .results(Cursor::START, 10)
            .unwrap()
            .results
            .is_empty()
    );
    assert_eq!(records.update_results(), Ok(0));
    assert_eq!(error_of(records.verify()).kind, ErrorKind::NotFound);
    assert_eq!(error_of(records.item("a")).kind, ErrorKind::NotFound);
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 1);

    // It finds a Log that is made later.
    drop(folder.finished_session());
    assert_eq!(records.status().unwrap().concluded(), 3);
}

/// Each type is written out, so this stops compiling if one of them leaves the crate's root.
#[test]
fn all_that_a_watcher_is_shown_can_be_named() {
    struct Saved(Vec<Entry>);

    impl Watcher for Saved {
        fn saved(&mut self, _: &StoredItem, entry: &Entry) {
            self.0.push(entry.clone());
        }
    }

    let folder = ItemsFolder::new();
    let mut session = folder.session();
    let replies = Mutex::new(vec![
        Err(ModelError::Item("too long".into())),
        Ok(ModelReply::new(reply("wrong@example.com"))),
    ]);
    let scripted = move |request: &Request| {
        let next = replies.lock().unwrap().pop();
        next.unwrap_or_else(|| right_reply(request))
    };
    session.use_model(Arc::new(FnModel("mine", scripted)));
    let plan = Plan {
        max_items: Some(1),
        settings: ModelOptions {
            environment: Environment::default(),
            ..ModelOptions::default()
        },
        ..Plan::default()
    };
    let mut saved = Saved(Vec::new());
    session.run(&plan, &mut saved).unwrap();

    let failed = &saved.0[0];
    let stamp: &Stamp = &failed.stamp;
    let attempt: &Attempt = failed.attempt.as_ref().unwrap();
    let calls: &[ModelCall] = &attempt.calls;
    let scripts: &[Script] = &attempt.scripts;
    let verdict: &Verdict = attempt.verdict.as_ref().unwrap();
    let fact: &Fact = &verdict.facts[0];
    assert_eq!(stamp.engine, env!("CARGO_PKG_VERSION"));
    assert_eq!(failed.driver, Some(Driver::Loop));
    assert_eq!(failed.streaks, Streaks::default());
    assert_eq!(calls.len(), 1);
    assert!(scripts.is_empty());
    assert_eq!(fact.rule, "source-lacks-email");

    let trouble: &Trouble = saved.0[1].trouble().unwrap();
    assert_eq!(trouble.kind, TroubleKind::Item);
}
