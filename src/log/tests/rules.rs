//! The rules that both stores share.

use super::*;
use crate::diagnostic::Source;

#[test]
fn a_scan_adds_only_new_keys_and_all_or_none() {
    for place in Place::both() {
        assert!(Log::open(&place.location).unwrap().is_none());
        let mut log = place.with_items(2);
        let item = |json| Value::from_json(json).unwrap();
        let failed = log.scan::<()>(|scan| {
            let rows: Vec<_> = (0..5000)
                .map(|n| row(&format!("x{n}"), item(r#"{"lost":1}"#)))
                .collect();
            scan.add(&rows, |_, _| Ok(None))?;
            scan.mark("file")?;
            Err(Error::new("a bad row", ""))
        });
        assert_eq!(failed.unwrap_err().cause, "a bad row");
        assert_eq!(
            (log.tally().unwrap().total(), log.has_mark("file").unwrap()),
            (2, false)
        );

        let rows = [
            ("k0", r#"{"n":0}"#),
            ("k1", r#"{"n":7}"#),
            ("a", r#"{"x":[{"y":1}],"z":2}"#),
            ("a", r#"{"z":2,"x":[{"y":1}]}"#),
        ];
        assert_eq!(
            add(
                &mut log,
                rows.map(|(key, json)| (key.to_owned(), item(json)))
            ),
            1
        );
        assert_eq!(log.known_item("k1").unwrap().content, r#"{"n":1}"#);
        let fields = log.fields().unwrap();
        assert_eq!(
            (fields.lacks(["x", "y"]), fields.lacks(["lost"])),
            (None, Some(("lost", vec!["n", "x", "z"])))
        );
    }
}

#[test]
fn a_corrected_item_keeps_its_chain_and_refuses_a_turn_begun_on_the_old_row() {
    for place in Place::both() {
        let mut log = place.with_items(2);
        let correct = |log: &mut Log, key: &str, n: usize| {
            let item = log.known_item(key).unwrap();
            log.scan(|scan| scan.correct(&item, &row(key, Value::object([("n", n.into())]))))
                .unwrap()
        };
        for n in [10, 20] {
            record(&mut log, "k0", fail());
            let late = prepare(&mut log, "k0", pass());
            assert!(correct(&mut log, "k0", n));
            assert_eq!(log.commit(&[&late]).unwrap().outcomes, [Outrun]);
        }
        record(&mut log, "k0", pass());
        assert!(!correct(&mut log, "k0", 30));
        let item = log.known_item("k0").unwrap();
        let seen: Vec<_> = item
            .values_of_entries()
            .unwrap()
            .iter()
            .map(Value::to_json)
            .collect();
        assert_eq!(seen, [r#"{"n":0}"#, r#"{"n":10}"#, r#"{"n":20}"#]);
        assert_eq!(item.breaks(), []);

        log.take(1, Lease::Run).unwrap();
        assert!(!correct(&mut log, "k1", 5), "a loop is working on it");
        log.release_all(true).unwrap();
        assert!(correct(&mut log, "k1", 5));
        assert_eq!(log.known_item("k1").unwrap().breaks(), []);
    }
}

#[test]
fn any_text_can_be_a_key() {
    let long: String = (0..400)
        .map(|n| crate::turn::digest([n.to_string().as_str()]).to_string())
        .collect();
    let odd = [
        "\0",
        "\u{1}0",
        "\u{1}",
        "a\0b",
        "a",
        "",
        "'; --?1",
        "한글🙂",
        &long,
    ];
    for place in Place::both() {
        let mut log = place.log();
        add(&mut log, odd.map(|key| (key.to_owned(), key.into())));
        assert_eq!(keys(walk(&mut log, Walk::All)), odd);
        for key in odd {
            assert_eq!(log.known_item(key).unwrap().value().unwrap(), key.into());
        }
    }
}

#[test]
fn a_commit_needs_the_item_as_it_was_and_can_be_repeated() {
    for place in Place::both() {
        let (mut log, mut other) = (place.with_items(3), place.log());
        let (first, second) = (
            prepare(&mut log, "k0", fail()),
            prepare(&mut log, "k1", pass()),
        );
        let (late, free) = (
            prepare(&mut other, "k0", pass()),
            prepare(&mut other, "k2", pass()),
        );
        for _ in 0..2 {
            assert_eq!(
                log.commit(&[&first, &second]).unwrap().outcomes,
                [Saved, Saved]
            );
        }
        assert_eq!(
            other.commit(&[&late, &free]).unwrap().outcomes,
            [Outrun, Saved]
        );
        let tally = log.tally().unwrap();
        assert_eq!(
            (
                tally.in_state(State::Todo),
                tally.in_state(State::Pass),
                tally.attempts()
            ),
            (1, 2, 3)
        );
        assert_eq!(
            (tally.root_causes(), tally.passes()),
            (vec![("rule", 1)], [(1, 2)].into())
        );
        assert_eq!(keys(walk(&mut log, Walk::Concluded)), ["k1", "k2"]);
        assert_eq!(keys(walk(&mut log, Walk::InState(State::Todo))), ["k0"]);
    }
}

#[test]
fn a_locked_item_takes_nothing_but_a_review() {
    for place in Place::both() {
        let mut log = place.with_items(3);
        record(&mut log, "k0", pass());
        record(&mut log, "k1", judged(Outcome::Review, State::Review));
        assert!(Commit::new(&log.known_item("k0").unwrap(), fail()).is_err());
        assert!(
            Commit::new(
                &log.known_item("k2").unwrap(),
                judged(Outcome::Fail, State::Pass)
            )
            .is_err()
        );
        let reviewed = ["k0", "k1", "k2"].map(|key| {
            let item = log.known_item(key).unwrap();
            let entry = Entry {
                state: item.state,
                review: Some(crate::turn::Decision::default()),
                ..Entry::default()
            };
            let commit = Commit::new(&item, entry);
            commit.and_then(|commit| log.commit(&[&commit])).is_ok()
        });
        assert_eq!(reviewed, [true, true, false]);
        let tally = log.tally().unwrap();
        assert_eq!((tally.concluded(), tally.reviews().rejected), (2, 2));
        for sql in ["UPDATE items SET state = 'TODO'", "DELETE FROM items"] {
            assert!(
                log.execute(sql, &[])
                    .unwrap_err()
                    .into_error()
                    .cause
                    .contains("item cannot"),
                "{sql}"
            );
        }
    }
}

#[test]
fn the_chain_shows_every_change() {
    for sql in [
        "UPDATE entries SET entry = replace(entry, 'rule', 'other') WHERE number = 1",
        "DELETE FROM entries WHERE number = 1",
        "DELETE FROM entries WHERE number = 3",
        "UPDATE entries SET number = 9 WHERE number = 1",
        "UPDATE contents SET content = '{}'",
        "UPDATE contents SET key = 'other'",
    ] {
        for place in Place::both() {
            let mut log = place.with_items(1);
            for entry in [fail(), outage(), pass()] {
                record(&mut log, "k0", entry);
            }
            assert_eq!(log.known_item("k0").unwrap().breaks(), []);
            log.execute(sql, &[]).unwrap();
            assert_ne!(walk(&mut log, Walk::All).unwrap()[0].breaks(), [], "{sql}");
        }
    }
}

#[test]
fn trouble_waits_behind_least_recently_tried_first() {
    for place in Place::both() {
        let mut log = place.with_items(4);
        for (key, entry) in [
            ("k1", outage()),
            ("k0", outage()),
            ("k2", outage()),
            ("k1", outage()),
            ("k2", fail()),
        ] {
            record(&mut log, key, entry);
        }
        assert_eq!(keys(log.take(9, Lease::None)), ["k2", "k3", "k0", "k1"]);
    }
}

#[test]
fn a_lease_ends_with_its_connection_or_its_time() {
    for place in Place::both() {
        let (mut log, mut other) = (place.with_items(5), place.log());
        let taken = other.take(2, Lease::Run).unwrap();
        other.release(&[], &[taken[0].id]).unwrap();
        assert_eq!(keys(log.take(1, Lease::Seconds(1800))), ["k2"]);
        assert_eq!(keys(log.take(1, Lease::Seconds(-1))), ["k3"]);
        assert_eq!(keys(log.take(9, Lease::None)), ["k3", "k4"]);
        assert_eq!(
            log.sweep().unwrap(),
            Leases {
                free: true,
                worked: true,
                claimed: true,
                set_aside: true,
                obstructed: false,
            }
        );

        record(&mut log, "k1", fail());
        record(&mut log, "k2", fail());
        assert_eq!(
            keys(log.take(9, Lease::None)),
            ["k2", "k3", "k4"],
            "an entry ends a claim, not a run's lease"
        );
        drop(other);
        while log.sweep().unwrap()
            != (Leases {
                free: true,
                ..Leases::default()
            })
        {
            std::thread::yield_now();
        }
        assert_eq!(
            keys(log.take(9, Lease::Run)),
            ["k0", "k1", "k2", "k3", "k4"]
        );
    }
}

#[test]
fn workers_that_start_together_share_the_work() {
    for place in Place::both() {
        let work = || {
            let (mut log, results) = (
                place.with_items(120),
                Results::at(place.folder.path().join("out.jsonl")),
            );
            while let taken @ [_, ..] = log.take(3, Lease::Run).unwrap().as_slice() {
                let commits: Vec<_> = taken
                    .iter()
                    .map(|item| Commit::new(item, pass()).unwrap())
                    .collect();
                assert!(
                    log.commit(&commits.iter().collect::<Vec<_>>())
                        .unwrap()
                        .outcomes
                        .iter()
                        .all(|outcome| *outcome == Saved)
                );
                results.update(&mut log, true).unwrap();
            }
        };
        std::thread::scope(|scope| {
            [(); 4]
                .map(|()| scope.spawn(work))
                .map(|worker| worker.join().unwrap())
        });
        let tally = place.log().tally().unwrap();
        assert_eq!((tally.total(), tally.in_state(State::Pass)), (120, 120));
        let results = std::fs::read_to_string(place.folder.path().join("out.jsonl")).unwrap();
        assert_eq!(
            (
                results.lines().count(),
                results
                    .lines()
                    .collect::<std::collections::BTreeSet<_>>()
                    .len()
            ),
            (120, 120)
        );
    }
}

fn adoption(gate: &str) -> Adoption {
    Adoption {
        time: "now".into(),
        edition: DocumentHashes {
            gate: gate.into(),
            turn: "turn".into(),
        },
    }
}

#[test]
fn a_commit_says_which_documents_are_current() {
    for place in Place::both() {
        let mut log = place.with_items(1);
        let (old, new, sources) = (
            adoption("old"),
            adoption("new"),
            [Source {
                name: "a.md".into(),
                text: "\0".into(),
            }],
        );
        assert_eq!(log.adopt(&old, &sources, &[], false).unwrap(), None);
        for replace in [false, true] {
            assert_eq!(
                log.adopt(&new, &[], &[], replace).unwrap(),
                Some(old.edition.clone())
            );
        }
        let commit = prepare(&mut log, "k0", pass());
        assert_eq!(
            log.commit(&[&commit]).unwrap().edition,
            Some(new.edition.clone())
        );
        assert_eq!(log.adoptions().unwrap(), [old, new]);
        assert_eq!(log.documents("old").unwrap().unwrap(), sources);
    }
}

#[test]
fn a_snapshot_does_not_move() {
    for place in Place::both() {
        let (mut log, mut other) = (place.with_items(1), place.log());
        let seen = log.snapshot(|log| {
            log.tally()?;
            record(&mut other, "k0", pass());
            log.known_item("k0")
        });
        assert_eq!(seen.unwrap().state, State::Todo);
    }
}

#[test]
fn a_copy_is_whole_and_needs_an_empty_target() {
    for source in Place::both() {
        let mut log = source.with_items(5);
        log.adopt(&adoption("gate"), &[], &[], false).unwrap();
        for (key, entry) in [
            ("k3", pass()),
            ("k1", outage()),
            ("k0", outage()),
            ("k2", fail()),
            ("k2", pass()),
        ] {
            record(&mut log, key, entry);
        }
        log.take(1, Lease::Seconds(1800)).unwrap();
        let results = Results::at(source.folder.path().join("out.jsonl"));
        results.update(&mut log, true).unwrap();
        for target in Place::both() {
            let mut copy = target.log();
            assert_eq!(log.copy_to(&mut copy).unwrap(), copy.tally().unwrap());
            for order in [Walk::All, Walk::Concluded] {
                assert_eq!(walk(&mut copy, order), walk(&mut log, order));
            }
            assert_eq!(
                (copy.adoptions(), copy.fields()),
                (log.adoptions(), log.fields())
            );
            assert_eq!(results.update(&mut copy, true).unwrap(), 0);
            record(&mut copy, "k4", outage());
            assert_eq!(keys(copy.take(9, Lease::None)), ["k1", "k0", "k4"]);
            assert!(
                log.copy_to(&mut copy)
                    .unwrap_err()
                    .cause
                    .contains("has items")
            );
        }
    }
}

#[test]
fn a_conclusion_that_was_moved_is_found() {
    for place in Place::both() {
        let mut log = place.with_items(3);
        record(&mut log, "k0", pass());
        record(&mut log, "k1", pass());
        log.execute("UPDATE conclusions SET item = 3 WHERE item = 1", &[])
            .unwrap();
        let mut found = Vec::new();
        log.each_misplaced(|_, key, times| found.push(format!("{key} {times}")))
            .unwrap();
        found.sort();
        assert_eq!(found, ["k0 0", "k2 1"]);
    }
}
