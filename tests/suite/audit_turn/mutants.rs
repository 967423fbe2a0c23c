//! Random edits of the turn. Whichever the prover accepts must keep its promises in the real runner.

use std::cell::Cell;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;
use tangeul::Interrupt;
use tangeul::gate::Outcome;
use tangeul::log::{StoredItem, Walk};
use tangeul::proof::{Proof, Standing, prove};
use tangeul::runner::{Options, Places, Plan, Session, State, Stopped, Watcher, verify};
use tangeul::turn::{Driver, Entry, Quest, TroubleKind};

use super::{built_for, bundle, edited, renumbered, step};
use crate::support::{Folder, quest, seeded};

const RULES: [&str; 9] = [
    "`urgent` when `item`.`priority` equals \"high\"",
    "`worn` when count of `log` is at least 2",
    "`second try` when `tries` equals 1",
    "`wrong` when `root cause` equals \"bad\"",
    "`down` when `trouble` equals \"SERVICE\"",
    "`shaky` when `outages in a row` is in 2, 3",
    "`by hand` when `driver` does not equal \"loop\"",
    "`not low` when `item`.`priority` does not equal \"low\" if given",
    "`low` when `item`.`priority` equals \"low\"",
];
/// PASS is locked on a case whose rules must hold.
const VETTING: [(&str, &str); 2] = [
    (
        "`lock as PASS` when `passed`",
        "`lock as PASS` when `vetted`",
    ),
    (
        "- in case of `record`\n",
        "- in case of `vetting`\n  - `passed` must hold\n  - `submitted` must hold\n\n\
         - in case of `record`\n  - `vetted` is a general rule checking `vetting`\n",
    ),
];
/// Any word of a set may take another's place.
const WORDS: [&[&str]; 7] = [
    &["must hold", "is a general rule", "is a counter rule"],
    &[
        "means 3",
        "means 5",
        "means 20",
        "means 0",
        "means 1",
        "means 2.5",
    ],
    &[
        "is at least",
        "is less than",
        "is at most",
        "is greater than",
    ],
    &["equals", "does not equal"],
    &["- and", "- or"],
    &[
        "\"PASS\"",
        "\"REVIEW\"",
        "\"FAIL\"",
        "\"SKIPPED\"",
        "\"BLOCKED\"",
        "\"NONE\"",
    ],
    &["\"SERVICE\"", "\"ITEM\"", "\"NONE\""],
];
const REPLIES: [&str; 6] = ["good", "bad", "bad", "odd", "down", "down"];

/// Gives the script's next line, and for ever its last.
const MODEL: &str = r#"cat >> calls.jsonl
reply=$(head -n $(wc -l < calls.jsonl) script | tail -n 1)
test "$reply" != down && echo "$reply""#;
/// The last has no `text`, so its task cannot be written.
const ITEMS: &str = "id,priority,text\na,high,x\nb,low,x\nc,,x\nskip,,x\nblock,low,x\nblank,low,\n";
const ITEM_SHAPE: &str = "`item` means\n  - may have `priority` as Text";
/// Far more entries than any of these loops needs in order to end.
const ENDLESS: usize = 400;

type Mutation = (u8, Index, Index);

fn mutant(mutations: &[Mutation]) -> String {
    let mut lines: Vec<_> = edited(&RULES, &VETTING)
        .lines()
        .map(str::to_owned)
        .collect();
    let rule = |line: &String| Some(line.strip_prefix("- `")?.split_once("` when")?.0.to_owned());
    let rules: Vec<_> = lines.iter().filter_map(rule).collect();
    let effect = |line: &str| Some(step(line)?.split(" when ").next()?.to_owned());
    let effects: Vec<_> = lines.iter().filter_map(|line| effect(line)).collect();
    for (kind, a, b) in mutations {
        let steps: Vec<_> = (0..lines.len())
            .filter(|n| step(&lines[*n]).is_some())
            .collect();
        let at = *a.get(&steps);
        let own = effect(&lines[at]).unwrap();
        match kind {
            0 => drop(lines.remove(at)),
            1 => lines.swap(at, *b.get(&steps)),
            2 => lines[at] = format!("  1. {own}"),
            3 => lines[at] = format!("  1. {own} when `{}`", b.get(&rules)),
            4 => lines[at] = lines[at].replace(&own, &effects[b.index(effects.len())]),
            5 => lines.insert(
                *b.get(&steps),
                format!("  1. {own} when `{}`", b.get(&rules[4..13])),
            ),
            _ => {
                let words = WORDS
                    .iter()
                    .flat_map(|set| set.iter().map(move |word| (*set, *word)));
                let places =
                    words.flat_map(|(set, word)| (0..lines.len()).map(move |n| (n, set, word)));
                let places: Vec<_> = places
                    .filter(|(n, _, word)| lines[*n].contains(word))
                    .collect();
                let (n, set, word) = *a.get(&places);
                lines[n] = lines[n].replace(word, set[b.index(set.len())]);
            }
        }
    }
    renumbered(&lines.join("\n"))
}

fn gate() -> String {
    let rules = [
        "`bad` when `submission` equals \"bad\"",
        "`odd` when `submission` equals \"odd\"",
        "`skip` when `item`.`id` equals \"skip\"",
        "`block` when `item`.`id` equals \"block\"",
    ];
    let case = [
        "`bad` is a counter rule\n    - coach \"Do better.\"",
        "`odd` is a counter rule, level review",
        "`skip` is a counter rule, level skip",
        "`block` is a counter rule, level block",
    ];
    format!(
        "---\nitems: items.csv\n---\n\n{}",
        quest(&[], &[ITEM_SHAPE], &rules, &case).replace("Answer.", "{{ item.text }}")
    )
}

struct Watchdog(usize, Interrupt);

impl Watcher for Watchdog {
    fn saved(&mut self, _: &StoredItem, _: &Entry) {
        self.0 += 1;
        if self.0 > ENDLESS {
            self.1.raise();
        }
    }
}

/// Works a quest under `turn`, by hand and then in a loop, and holds the Log to what was proved.
fn drive(turn: &str, proof: &Proof, script: &[&str]) {
    let is_proved = |code: &str| {
        proof
            .promises
            .iter()
            .any(|it| it.code == code && it.standing == Standing::Proved)
    };
    let folder = Folder::empty();
    let lines = script.join("\n");
    for (name, text) in [
        ("gate.md", &*gate()),
        ("turn.md", turn),
        ("items.csv", ITEMS),
        ("model.sh", MODEL),
    ] {
        folder.write(name, text);
    }
    folder.write("script", lines + "\n");
    folder.write("calls.jsonl", "");
    let places = Places::new(folder.path("gate.md"), None, None).unwrap();
    let notices = Arc::new(Mutex::new(String::new()));
    let heard = notices.clone();
    let notify = Arc::new(move |notice: &str| heard.lock().unwrap().push_str(notice));
    let mut session = Session::open(
        places.clone(),
        Options {
            notify,
            ..Options::default()
        },
    )
    .unwrap();

    // An unjudged reply is an error to its sender, and is saved all the same.
    session.submit("a", script[0]).ok();
    let shown = session.next(Some("a"), false).unwrap();
    let mut plan = Plan {
        model: Some("exec:sh model.sh".into()),
        jobs: Some(1),
        ..Plan::default()
    };
    (plan.settings.patience, plan.settings.folder) = (Duration::ZERO, folder.path(""));
    let interrupt = Interrupt::default();
    session.stop_on(interrupt.clone());
    let stopped = session
        .run(&plan, &mut Watchdog(0, interrupt))
        .unwrap()
        .stopped;
    assert!(
        matches!(
            stopped,
            Stopped::Finished | Stopped::SetAside | Stopped::Breaker { .. }
        ),
        "{stopped:?}"
    );
    assert!(
        !notices.lock().unwrap().contains("the turn stopped"),
        "{notices:?}"
    );

    let calls: Vec<serde_json::Value> = folder
        .read("calls.jsonl")
        .lines()
        .map(|call| serde_json::from_str(call).unwrap())
        .collect();
    let mut log = places.existing_log().unwrap();
    let check = |item: StoredItem| {
        let entries = item.entries()?;
        check_entries(&entries, is_proved("turn-trouble-costs-try"));
        let attempts = |driver| {
            entries
                .iter()
                .filter(move |it| it.driver == Some(driver))
                .flat_map(|it| &it.attempt)
        };
        let generated: Vec<_> = attempts(Driver::Loop)
            .filter(|attempt| attempt.model.is_some())
            .collect();
        assert_eq!(
            generated.len(),
            calls.iter().filter(|call| call["key"] == *item.key).count()
        );
        assert_eq!(
            attempts(Driver::Submit).count(),
            usize::from(item.key == "a")
        );
        let first = entries
            .iter()
            .find(|entry| entry.driver == Some(Driver::Loop))
            .and_then(|it| it.attempt.as_ref());
        let compared = shown
            .as_ref()
            .zip(first)
            .filter(|(shown, sent)| shown.key == item.key && sent.model.is_some());
        if let Some((shown, sent)) = compared.filter(|_| is_proved("turn-prompts-differ")) {
            let sent = [&sent.system, &sent.prompt].map(|text| text.clone().unwrap_or_default());
            assert_eq!([shown.system.clone(), shown.prompt.clone()], sent);
        }
        Ok(())
    };
    log.each_item(Walk::All, check).unwrap();
    assert_eq!(verify(&mut log).unwrap().mismatches, []);
}

fn check_entries(entries: &[Entry], trouble_is_free: bool) {
    let mut before = (State::Todo, 0);
    for entry in entries {
        assert_eq!(before.0, State::Todo);
        assert!(entry.state != State::Pass || entry.verdict().unwrap().outcome == Outcome::Pass);
        assert!(entry.state != State::Done || entry.tries > 0);
        if let Some(trouble) = entry.trouble() {
            assert!(!trouble.detail.contains("the turn stopped"), "{trouble:?}");
            assert!(!trouble_is_free || entry.tries == before.1);
            assert!(trouble.kind == TroubleKind::Item || entry.driver == Some(Driver::Loop));
        }
        before = (entry.state, entry.tries);
    }
}

#[test]
fn no_accepted_mutant_breaks_a_promise() {
    let (accepted, refused) = (Cell::new(0), Cell::new(0));
    let mutations = vec((0..8u8, any::<Index>(), any::<Index>()), 1..3);
    let script = vec(proptest::sample::select(&REPLIES[..]), 1..10);
    let quest = Quest::build(bundle(&gate())).into_result().unwrap();
    let run = TestRunner::new(seeded(100)).run(&(mutations, script), |(mutations, script)| {
        let text = mutant(&mutations);
        let Some(proof) = built_for(&text, &quest).value().map(prove) else {
            return Ok(());
        };
        let is_accepted = proof
            .findings()
            .iter()
            .all(|it| !it.is_error() && it.code.name != "turn-unproved");
        (if is_accepted { &accepted } else { &refused }).update(|count| count + 1);
        if is_accepted {
            drive(&text, &proof, &script);
        }
        Ok(())
    });
    if let Err(proptest::test_runner::TestError::Fail(why, (mutations, script))) = &run {
        panic!(
            "{why}\nwith the replies {script:?} under\n{}",
            mutant(mutations)
        );
    }
    assert!(
        run.is_ok() && accepted.get() >= 20 && refused.get() >= 20,
        "{accepted:?} {refused:?}"
    );
}
