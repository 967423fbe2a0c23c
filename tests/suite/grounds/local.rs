//! Files and commands.

#[cfg(unix)]
use std::os::unix::fs::symlink;
use std::time::Duration;

use tangeul::eval::Question;
use tangeul::grounds::{Grounds, GroundsConfig};
use tangeul::value::Value;

use super::{SUBJECT, ask, expect_trouble, value};
use crate::support::Folder;

#[cfg(unix)]
#[tokio::test]
async fn a_file_is_read_only_from_inside_the_folder() {
    let folder = Folder::empty();
    for name in [
        "outside",
        "q/.env",
        "q/.git/config",
        "q/log.db",
        "q/log.db-wal",
        "q/in/é.txt",
    ] {
        folder.write(name, "\u{feff}Kim");
    }
    for (link, target) in [
        ("out", "../outside"),
        ("env", ".env"),
        ("same", "in/é.txt"),
        (".link", "in/é.txt"),
    ] {
        symlink(target, folder.path("q").join(link)).unwrap();
    }
    std::fs::hard_link(folder.path("q/log.db"), folder.path("q/copy")).unwrap();
    let setup = GroundsConfig {
        folder: folder.path("q"),
        forbidden: vec![folder.path("q/log.db")],
        ..GroundsConfig::default()
    };
    let file = |path: &str| ask(&setup, Question::File(path.into()));

    for path in ["in/é.txt", "./in/../in/é.txt", "same"] {
        assert_eq!(value(file(path).await), "Kim".into(), "{path}");
    }
    let outside = folder.path("outside");
    let refused =
        "../outside out .env env .link .git/config log.db log.db-wal copy in absent a\0b ";
    for path in refused.split(' ').chain(outside.to_str()) {
        assert_eq!(value(file(path).await), Value::Null, "{path}");
    }

    folder.write("q/large", vec![b'x'; (16 << 20) + 1]);
    expect_trouble(file("large").await, "16 MiB");
    folder.write("q/latin", b"caf\xe9");
    expect_trouble(file("latin").await, "not UTF-8");
}

fn shell(script: &str, within_seconds: u64) -> Question {
    Question::Command {
        words: ["sh", "-c", script].map(Into::into).into(),
        within_seconds,
    }
}

fn within(folder: &Folder) -> GroundsConfig {
    let variables = [
        ("PATH", "/usr/bin:/bin"),
        ("LISTED", "a"),
        ("UNLISTED", "b"),
        ("MY_TOKEN", "made-up-for-a-test"),
    ];
    let pass_env = vec!["LISTED".into(), "MY_TOKEN".into()];
    GroundsConfig {
        folder: folder.path(""),
        pass_env,
        environment: variables.into_iter().collect(),
        ..GroundsConfig::default()
    }
}

#[tokio::test]
async fn a_command_s_outcome_is_a_value() {
    let folder = Folder::empty();
    folder.write("here", "[1.50]");
    for (script, outcome) in [
        (
            "cat; echo no >&2; exit 3",
            r#"{"exit code":3,"output":"$(touch made) Kim","errors":"no\n"}"#,
        ),
        (
            "cat $REINS_SUBMISSION $REINS_ITEM",
            r#"{"exit code":0,"output":"$(touch made) Kimtrue","errors":""}"#,
        ),
        (
            "cat here",
            r#"{"exit code":0,"output":"[1.50]","errors":"","data":[1.50]}"#,
        ),
        (
            "printf $LISTED,$UNLISTED,$MY_TOKEN",
            r#"{"exit code":0,"output":"a,,[hidden]","errors":""}"#,
        ),
        ("kill -9 $$", r#"{"exit code":137,"output":"","errors":""}"#),
    ] {
        assert_eq!(
            value(ask(&within(&folder), shell(script, 60)).await).to_json(),
            outcome
        );
    }
    assert!(!folder.path("made").exists());

    let missing = Question::Command {
        words: vec!["./absent".into()],
        within_seconds: 60,
    };
    expect_trouble(
        ask(&within(&folder), missing).await,
        "cannot run `./absent`",
    );
}

#[tokio::test]
async fn a_command_that_prints_without_end_is_stopped_and_judged() {
    for script in ["yes é", "yes >&2", "yes 1 | tr -d '\\n'"] {
        let outcome = value(ask(&within(&Folder::empty()), shell(script, 600)).await);
        assert_eq!(outcome.field("exit code").to_json(), "124", "{script}");
        assert!(
            outcome
                .field("errors")
                .to_string()
                .ends_with("stopped for printing more than 16 MiB.\n")
        );
        assert_eq!(outcome.field("data"), &Value::Null);
        assert!(outcome.to_json().len() < 2 << 20);
    }
}

#[tokio::test]
async fn json_too_deep_to_be_recorded_is_no_data() {
    let folder = Folder::empty();
    for (depth, is_data) in [(120, true), (121, false)] {
        folder.write("deep.json", "[".repeat(depth) + &"]".repeat(depth));
        let outcome = value(ask(&within(&folder), shell("cat deep.json", 60)).await);
        assert_eq!(outcome.field("data") != &Value::Null, is_data);
    }
}

#[tokio::test]
async fn a_scratch_folder_is_one_attempt_s_own() {
    let folder = Folder::empty();
    let grounds = Grounds::new(within(&folder));
    let output = |answer| value(answer).field("output").to_string();
    let mut attempt = grounds.for_attempt();
    let scratch = output(
        attempt
            .answer(
                &shell("cd $REINS_SCRATCH; printf x > kept; printf $PWD", 60),
                SUBJECT,
            )
            .await,
    );
    let read_back = shell("cat $REINS_SCRATCH/kept", 60);
    assert_eq!(output(attempt.answer(&read_back, SUBJECT).await), "x");
    assert_eq!(
        output(grounds.for_attempt().answer(&read_back, SUBJECT).await),
        ""
    );
    drop(attempt);
    assert!(!std::fs::exists(scratch).unwrap());
}

#[tokio::test]
async fn no_child_outlives_a_command() {
    let ends = [("wait", 1, 124), ("exit 0", 60, 0)].map(|(end, limit, code)| async move {
        let folder = Folder::empty();
        let script =
            format!("printf begun; (while sleep 0.02; do printf x >> beats; done) & {end}");
        let outcome = value(ask(&within(&folder), shell(&script, limit)).await);
        assert_eq!(
            (outcome.field("exit code"), outcome.field("output")),
            (&i64::from(code).into(), &"begun".into())
        );
        assert_eq!(
            outcome
                .field("errors")
                .to_string()
                .contains("time limit of 1 s"),
            code == 124
        );
        tokio::time::sleep(Duration::from_millis(100)).await;
        let beats = folder.read("beats");
        tokio::time::sleep(Duration::from_millis(200)).await;
        assert_eq!(folder.read("beats"), beats);
    });
    futures_util::future::join_all(ends).await;
}
