//! People's decisions on changes.

use super::*;

/// A quest whose every change is left for review, once it has been worked.
fn reviewed(front: &str, items: &[(&str, &str, &str)]) -> Repo {
    let rules = [FAILS, "`any` when `change`.`paths` is not empty"];
    let gate = gate(
        front,
        &[RUN],
        &rules,
        &[COUNTS, "`any` is a counter rule, level review"],
    );
    let checks: Vec<_> = items.iter().map(|(key, check, _)| (*key, *check)).collect();
    let mut repo = Repo::new(&gate, &checks, &[("list.txt", "")]);
    // The other tests land on SQLite.
    repo.move_to_postgres();
    for (key, _, script) in items {
        repo.agent(key, &[script]);
    }
    repo.work("").exits(0);
    assert_eq!(repo.landed(), "");
    repo
}

#[test]
fn accepting_lands_a_change_unless_it_conflicts_or_fails() {
    let repo = reviewed(
        "",
        &[
            ("a", "test ! -e poison", "touch a.txt; echo a > list.txt"),
            ("conflicting", "true", "echo b > list.txt"),
            ("failing", "test ! -e a.txt", "touch c.txt"),
            ("breaking", "true", "touch poison"),
            ("later", "true", "touch later.txt"),
        ],
    );
    repo.run("review --key a --accept").exits(0);
    let recorded = || {
        (
            repo.run("verify --json").json(),
            repo.sh("git for-each-ref"),
        )
    };
    let before = recorded();
    for (key, cause) in [
        ("conflicting", "CONFLICT"),
        ("failing", "fails"),
        ("breaking", "breaks-earlier"),
    ] {
        for flags in ["", "--override --note Please"] {
            assert_says(
                &repo
                    .run(&format!("review --key {key} --accept {flags}"))
                    .exits(1),
                cause,
            );
        }
    }
    assert_eq!(recorded(), before);

    repo.run("review --key later --accept").exits(0);
    repo.run("review --key later --accept --by Lee").exits(0);
    assert_eq!(
        repo.sh("git log --format=%s main..reins/gate | xargs"),
        "later a"
    );
    assert_eq!(repo.run("recheck --json").exits(0).json()["items"], 2);
    repo.assert_verifies();
}

#[test]
fn a_change_lands_when_enough_people_have_accepted_it() {
    let repo = reviewed("reviews_needed: 2", &[("a", "true", "touch a.txt")]);
    repo.run("review --key a --accept --by Kim").exits(0);
    assert_eq!(repo.landed(), "");
    repo.run("review --key a --accept --by Lee").exits(0);
    assert_eq!(repo.landed(), "a.txt");
    repo.assert_verifies();
}

#[test]
fn the_rows_of_a_sheet_land_one_on_another_or_not_at_all() {
    let repo = reviewed(
        "",
        &[
            ("a", "test ! -e c.txt", "touch a.txt"),
            ("b", "true", "touch b.txt"),
            ("c", "true", "touch c.txt"),
        ],
    );
    let accept = |keys: &[&str]| {
        repo.run("export --state REVIEW --format csv --to sheet.tmp")
            .exits(0);
        let mut sheet = csv::Reader::from_path(repo.path("sheet.tmp")).unwrap();
        let headings = sheet.headers().unwrap().clone();
        let column = |name| headings.iter().position(|it| it == name).unwrap();
        let mut edited = csv::Writer::from_path(repo.outside.path("edited.csv")).unwrap();
        edited.write_record(&headings).unwrap();
        for row in sheet.records().map(Result::unwrap) {
            let mut cells: Vec<_> = row.iter().collect();
            if keys.contains(&cells[column("id")]) {
                cells[column("review")] = "accept";
            }
            edited.write_record(cells).unwrap();
        }
        edited.flush().unwrap();
        repo.run(&format!(
            "review --from {}",
            repo.outside.path("edited.csv").display()
        ))
    };
    assert_says(&accept(&["a", "b", "c"]).exits(1), "breaks-earlier");
    assert_eq!(repo.landed(), "");
    accept(&["a", "b"]).exits(0);
    assert_eq!(repo.landed(), "a.txt b.txt");
    repo.assert_verifies();
}
