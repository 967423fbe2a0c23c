//! Decisions, corrections and samples.

use super::*;

#[test]
fn a_correction_is_judged_and_kept_beside_the_lock() {
    for folder in worked() {
        let refused = folder.run("review --key k2 --set email=made.up@example.com");
        assert!(refused.exits(1).stdout.contains("source-lacks-email"));
        let misspelt = folder.run("review --key k2 --set emial=u2@example.com");
        assert!(misspelt.exits(2).stderr.contains("Did you mean `email`?"));
        assert_eq!(folder.result_of("k2").get("review"), None);

        folder
            .run("review --key k2 --set email=u2@example.com --by kim")
            .exits(0);
        let row = folder.result_of("k2");
        assert_eq!(row["state"], "DONE");
        assert_eq!(row["submission"], json!({"email": "u2@example.com"}));
        let review = json!({"accepted": true, "note": "", "by": "kim", "corrected": true});
        assert_eq!(row["review"], review);

        // Accepting now confirms the correction, and rejecting withdraws it.
        folder.run("review --key k2 --accept").exits(0);
        assert_eq!(folder.result_of("k2")["submission"], row["submission"]);
        folder.run("review --key k2 --reject").exits(0);
        assert_eq!(folder.result_of("k2").get("submission"), None);
        assert_eq!(folder.run("log --json --key k2").rows().len(), 3);
        let decisions = folder.run("log --json --decisions").rows();
        assert_eq!((decisions.len(), &decisions[0]["by"]), (3, &json!("kim")));
        assert_eq!(decisions[0]["submission"], row["submission"]);
        folder.run("verify").exits(0);
    }
}

#[test]
fn the_gate_is_overridden_only_with_a_reason_and_never_on_the_shape() {
    for folder in worked() {
        let set = "review --key k1 --set email=new@example.com --override";
        folder.run(set).exits(2);
        folder.run(&format!("{set} --note ' '")).exits(2);
        let malformed = "review --key k1 --in - --override --note why";
        folder.pipe(malformed, r#"{"email": 7}"#).exits(1);
        folder.run(&format!("{set} --note 'they phoned'")).exits(0);
        let row = folder.result_of("k1");
        assert_eq!(row["submission"]["email"], "new@example.com");
        assert_eq!(row["review"]["overridden"], true);
        folder.run("verify").exits(0);
    }
}

#[test]
fn fields_are_set_by_their_paths_and_types_in_the_last_reply() {
    let folder = Folder::empty();
    let fields = [
        "has `code` as Text",
        "has `total` as Number",
        "may have `memo` as Text",
        "has `amounts` as a list of Number",
    ];
    let rule = "`negative` when `total` is less than 0";
    let gate = crate::support::quest(&fields, &[], &[rule], &["`negative` is a counter rule"]);
    folder.write("gate.md", format!("---\nitems: items.csv\n---\n\n{gate}"));
    folder.write("items.csv", "id,text\na,one\n");
    let reply = r#"Here: {"code": "1", "total": "unknown", "memo": "m", "amounts": [1, 2]}"#;
    for _ in 0..3 {
        folder.pipe("submit --key a", reply).exits(1);
    }
    let ambiguous = folder.run("review --key a --set total=1,234").exits(2);
    assert!(ambiguous.stderr.contains("could be 1234 or 1.234"));
    folder.run("review --key a --set amounts[3]=1").exits(2);

    folder
        .run("review --key a --set total=1.234 --set code=007")
        .exits(0);
    folder
        .run("review --key a --set amounts[1]=5 --set amounts[2]=6 --set memo=")
        .exits(0);
    folder
        .pipe("review --key a --in -", r#"{"total": 12}"#)
        .exits(0);
    assert_eq!(
        folder.result_of("a")["submission"],
        json!({"code": "007", "total": 12, "amounts": [1, 5, 6]})
    );
}

#[test]
fn two_reviews_must_be_by_two_people_who_agree() {
    for folder in worked() {
        folder.add_setting("reviews_needed: 2");
        for decision in [
            "--accept --by kim",
            "--accept --by ' Kim'",
            "--reject --by lee",
            "--set email=u1@example.com --by park",
        ] {
            folder.run(&format!("review --key k1 {decision}")).exits(0);
            let row = folder.result_of("k1");
            assert_eq!(row.get("review"), None, "{decision}");
            assert_eq!(row["submission"]["email"], "u1@gmail.com");
        }
        folder
            .run("review --key k1 --set email=u1@example.com --by lee")
            .exits(0);
        let row = folder.result_of("k1");
        assert_eq!(row["submission"]["email"], "u1@example.com");
        assert_eq!(row["review"]["by"], "park, lee");
        assert_eq!(row["decisions"].as_array().unwrap().len(), 3);

        folder.run("review --key k0 --reject --by kim").exits(0);
        let counts = folder.status_of("reviews");
        assert_eq!([&counts["waiting"], &counts["decided"]], [1, 1]);
        folder.run("verify").exits(0);
    }
}

#[test]
fn a_rejected_pass_fails_the_check() {
    let folder = Folder::contacts(1);
    folder.submit_email("k0", "u0@example.com").exits(0);
    for (decision, code) in [("--reject", 1), ("--accept", 0)] {
        folder.run(&format!("review --key k0 {decision}")).exits(0);
        folder.run("status --check").exits(code);
    }
}

#[test]
fn only_drawn_items_make_the_estimate_and_a_redo_does_not_improve_it() {
    for folder in on_both_stores(40) {
        folder.prepare_answers(40, |n| vec![format!("u{n}@example.com")]);
        folder.run("loop --model answers:answers.jsonl").exits(0);
        let drawn = folder.run("review --sample 10 --json").exits(0).rows();
        let keys: Vec<_> = drawn
            .iter()
            .map(|row| row["key"].as_str().unwrap())
            .collect();
        assert_eq!(
            (keys.len(), folder.status_of("estimate")),
            (10, Value::Null)
        );
        assert_eq!(folder.status_of("reviews")["waiting"], 10);

        let mut all = (0..40).map(|n| format!("k{n}"));
        let other = all.find(|key| !keys.contains(&key.as_str())).unwrap();
        folder
            .run(&format!("review --key {other} --reject"))
            .exits(0);
        for (index, key) in keys.iter().enumerate() {
            let decision = if index < 2 { "--reject" } else { "--accept" };
            folder
                .run(&format!("review --key {key} {decision}"))
                .exits(0);
        }
        let estimate = folder.status_of("estimate");
        assert_eq!([&estimate["wrong"], &estimate["wrong_passes"]], [2, 8]);
        // Wilson's interval for 2 of 10.
        let status = folder.run("status").stdout;
        assert!(status.contains("95% interval 5.7% to 51.0%"), "{status}");

        assert_eq!(folder.run("redo --rejected --json").json()["opened"], 3);
        assert_eq!(folder.status_of("estimate")["rate"], 0.2);
        assert_eq!(folder.run("review --sample 99 --json").rows().len(), 29);
        folder.run("verify").exits(0);
    }
}
