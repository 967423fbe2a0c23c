//! Search and filters.

use super::{Served, on_each_store};
use crate::support::Folder;

/// The keys that a query finds, going on wherever the search pauses.
fn keys(served: &Served, query: &[(&str, &str)]) -> Vec<String> {
    let is_backwards = query.iter().any(|(name, _)| *name == "before");
    let cursor = if is_backwards { "before" } else { "after" };
    let mut keys = Vec::new();
    let mut found = served.get("items", query);
    loop {
        let rows = found["rows"].as_array().unwrap();
        keys.extend(
            rows.iter()
                .map(|row| row["key"].as_str().unwrap().to_owned()),
        );
        let Some(resume) = found["resume"].as_i64().map(|id| id.to_string()) else {
            return keys;
        };
        found = served.get("items", &[query, &[(cursor, &resume)]].concat());
    }
}

#[test]
fn filters_combine_on_either_store() {
    for folder in on_each_store(12) {
        for (key, email) in [
            ("k1", "nobody"),
            ("k1", "u1@example.com"),
            ("k2", "u2@gmail.com"),
            ("k3", "u3@gmail.com"),
            ("k10", "u10@gmail.com"),
        ] {
            folder.submit_email(key, email);
        }
        folder.run("review --key k3 --reject").exits(0);
        folder
            .run("review --key k2 --set email=x@elsewhere.example --override --note n")
            .exits(0);
        let served = Served::start(&folder);
        let finds = |query: &[(&str, &str)], expected: &[&str]| {
            assert_eq!(keys(&served, query), expected, "{query:?}");
        };

        finds(&[("state", "REVIEW"), ("limit", "1")], &["k2", "k3", "k10"]);
        finds(&[("state", "REVIEW"), ("before", "11")], &["k3", "k2"]);
        finds(&[("review", "waiting")], &["k10"]);
        finds(&[("review", "decided")], &["k2", "k3"]);
        finds(&[("review", "corrected"), ("state", "PASS")], &[]);
        finds(&[("cause", "email-format")], &["k1"]);
        finds(&[("q", "K1"), ("cause", "freemail")], &["k10"]);
        finds(&[("q", "U11@")], &["k11"]);
        finds(&[("q", "elsewhere")], &["k2"]);
        // Prompts, names of fields and patterns are not searched for.
        for words in ["e-mail address", "source", ".*", "%"] {
            finds(&[("q", words)], &[]);
        }
        assert_eq!(served.get("items", &[("q", " k11")])["exact"]["key"], "k11");
        assert!(served.get("items", &[("q", "k11"), ("state", "PASS")])["exact"].is_null());
        assert_eq!(served.get("items", &[("state", "TODO")])["total"], 8);
    }
}

#[test]
fn words_are_found_however_they_are_stored() {
    let folder = Folder::contacts(0);
    let long = "filler ".repeat(500);
    let decomposed = "\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af}";
    let rows = format!("a,{long}ÉCOLE\nb,\"say \"\"hi\"\" C:\\tmp\"\nc,{decomposed}\n");
    folder.write("items.csv", format!("id,source\n{rows}"));
    folder.run("scan").exits(0);
    let served = Served::start(&folder);
    for (words, key) in [("école", "a"), ("\"hi\" c:\\t", "b"), ("한글", "c")] {
        assert_eq!(keys(&served, &[("q", words)]), [key]);
    }
}
