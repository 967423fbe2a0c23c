//! The results file, as decisions and redos outdate its lines.

use super::*;

#[test]
fn a_file_from_before_a_decision_or_a_redo_is_brought_up_to_date() {
    for folder in worked() {
        let before = folder.read("gate-results.jsonl");
        folder
            .run("review --key k1 --set email=u1@example.com")
            .exits(0);
        folder.write(
            "items.csv",
            folder.read("items.csv").replace("k0,Write", "k0,Do write"),
        );
        folder.run("redo --changed").exits(0);
        let after = folder.read("gate-results.jsonl");
        assert_eq!(after.lines().count(), 2);

        folder.write("gate-results.jsonl", before);
        folder.run("export").exits(0);
        assert_eq!(folder.read("gate-results.jsonl"), after);
        assert_eq!(folder.run("export --json").json()["written"], 0);
    }
}

#[test]
fn a_line_that_a_kill_left_half_blanked_is_mended() {
    for folder in worked() {
        let before = folder.read("gate-results.jsonl");
        folder.run("review --key k1 --reject").exits(0);
        let after = folder.read("gate-results.jsonl");
        let is_outdated = |line: &&str| line.starts_with(r#"{"key":"k1""#);
        let line = before.lines().find(is_outdated).unwrap();
        let with_line =
            |torn: String| folder.write("gate-results.jsonl", before.replace(line, &torn));

        for blanked in [1, line.len() / 2, line.len()] {
            with_line(" ".repeat(blanked) + &line[blanked..]);
            folder.run("export").exits(0);
            assert_eq!(folder.read("gate-results.jsonl"), after);
        }
        with_line("  a note of my own".to_owned());
        folder.run("export").exits(2);
    }
}

#[test]
fn a_large_file_has_each_key_once_without_being_written_again() {
    for folder in on_both_stores(0) {
        let filler = "Hello. ".repeat(6000);
        let rows = (0..60).map(|n| format!("k{n},u{n}@example.com {filler}\n"));
        folder.write(
            "items.csv",
            format!("id,source\n{}", rows.collect::<String>()),
        );
        folder.prepare_answers(60, |n| vec![format!("u{n}@example.com")]);
        folder
            .run("loop --jobs 1 --model answers:answers.jsonl")
            .exits(0);
        let place_of_k30 = || folder.read("gate-results.jsonl").find(r#"{"key":"k30""#);
        let place = place_of_k30();

        for command in [
            "review --key k5 --reject",
            "review --key k0 --accept",
            "review --key k4 --accept",
            "review --key k1 --accept",
            "redo --key k6 --key k2 --key k1",
            "review --key k5 --accept",
        ] {
            folder.run(command).exits(0);
            let snapshot = folder.run("export --to -").rows();
            assert!(folder.results_now() == snapshot, "{command}");
        }
        assert_eq!(place_of_k30(), place);

        folder.run("export").exits(0);
        assert!(folder.read("gate-results.jsonl") == folder.run("export --to -").stdout);
    }
}
