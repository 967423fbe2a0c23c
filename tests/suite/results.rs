//! The settings `reply`, `export` and `writes`.

use serde_json::{Value, json};

use crate::support::{Folder, quest};

/// A quest whose reply is text, with an item `k0`, `k1`... for each of `paths`.
fn text_quest(settings: &str, definitions: &[&str], paths: &[&str]) -> Folder {
    let folder = Folder::empty();
    let rule = "`wrong` when `submission` starts with \"wrong\"";
    let gate = quest(&[], definitions, &[rule], &["`wrong` is a counter rule"]);
    folder.write(
        "gate.md",
        format!("---\nitems: items.jsonl\n{settings}\n---\n\n{gate}"),
    );
    let item = |(n, path)| format!("{}\n", json!({"id": format!("k{n}"), "path": path}));
    folder.write(
        "items.jsonl",
        paths.iter().enumerate().map(item).collect::<String>(),
    );
    folder
}

fn result_of_k0(folder: &Folder) -> Value {
    folder.run("review --key k0 --json").exits(0).json()
}

#[test]
fn code_is_taken_out_of_its_one_fence() {
    for (reply, code) in [
        ("SELECT 1", Some("SELECT 1")),
        (
            "wrong? No:\r\n```sql\r\nSELECT 1\r\n```\r\nEnjoy.",
            Some("SELECT 1"),
        ),
        (
            "<think>\n```\nx\n```\n</think>\n<a>\n~~~\n y\n~~~\n</a>",
            Some(" y"),
        ),
        (
            "````md\n# A\n```sh\nls\n```\n````",
            Some("# A\n```sh\nls\n```"),
        ),
        ("```py\n'''\n    ```\n'''\n```", Some("'''\n    ```\n'''")),
        ("```\nwrong\n```", None),
        ("```\nSELECT 1\n```\nor\n```\nSELECT 2\n```", None),
        ("```md\n# A\n```sh\nls\n```\nMore.\n```", None),
        ("```sql\nSELECT 1 FROM", None),
    ] {
        let folder = text_quest("reply: code", &[], &["a"]);
        folder
            .pipe("submit --key k0", reply)
            .exits(code.is_none().into());
        assert_eq!(
            result_of_k0(&folder)["submission"].as_str(),
            code,
            "{reply}"
        );
    }
}

#[test]
fn a_correction_keeps_the_fences_inside_it() {
    let folder = text_quest("reply: code", &[], &["a"]);
    folder.pipe("submit --key k0", "fine").exits(0);
    let page = "# A\n```sh\nls\n```\nMore.";
    folder.pipe("review --key k0 --in -", page).exits(0);
    assert_eq!(result_of_k0(&folder)["submission"], page);
}

#[test]
fn exported_values_follow_the_answer_even_if_no_rule_reads_them() {
    let definitions = [
        "`echo` means the outcome of command `cat`",
        "`path` means trimmed `echo`.`output`",
    ];
    let folder = text_quest("reply: code\nexport: [path]", &definitions, &["a"]);
    folder.pipe("submit --key k0", "```\nfirst\n```").exits(0);
    assert_eq!(result_of_k0(&folder)["values"], json!({"path": "first"}));

    folder
        .run("review --key k0 --set submission=wrong --override --note why")
        .exits(0);
    let table = folder.run("export --format csv").exits(0).stdout;
    assert!(
        table.contains("id,path,submission,values.path,state"),
        "{table}"
    );
    assert!(table.contains("k0,a,wrong,wrong,PASS"), "{table}");
    folder.run("verify").exits(0);
}

#[test]
fn settings_that_cannot_be_met_are_refused() {
    for (settings, words) in [
        ("export: [nothing]", "no Definition"),
        ("reply: json", "code, or text"),
        ("writes: {{ item.path }}", "in quotes"),
        ("writes: \"{{ path }}\"", "names `path`"),
    ] {
        let refusal = text_quest(settings, &[], &["a"])
            .run("scan")
            .exits(2)
            .stderr;
        assert!(refusal.contains(words), "{refusal}");
    }
    let shaped = Folder::contacts(1);
    shaped.write(
        "gate.md",
        shaped
            .read("gate.md")
            .replacen("---\n", "---\nreply: code\n", 1),
    );
    assert!(shaped.run("scan").exits(2).stderr.contains("has a shape"));
}

const WRITES: &str = "reply: code\nwrites: \"fr/{{ item.path }}\"";
const EXPORT: &str = "export --format files --to out";

/// A quest that gets its `writes` only once every item has passed.
fn answered(paths: &[&str]) -> Folder {
    let folder = text_quest("reply: code", &[], paths);
    for n in 0..paths.len() {
        folder
            .pipe(&format!("submit --key k{n}"), "```\nBonjour\n```")
            .exits(0);
    }
    folder.write(
        "gate.md",
        folder.read("gate.md").replace("reply: code", WRITES),
    );
    folder
}

#[test]
fn files_follow_their_answers_and_replace_nobodys_work() {
    let folder = answered(&["docs/a.md", "b.md", "c.md"]);
    assert_eq!(
        folder.run(&format!("{EXPORT} --json")).exits(0).json()["written"],
        3
    );
    assert_eq!(folder.read("out/fr/docs/a.md"), "Bonjour\n");

    folder
        .run("review --key k0 --set submission=Salut")
        .exits(0);
    folder.run("review --key k1 --reject").exits(0);
    folder.write("out/fr/c.md", "My own");
    assert!(
        folder
            .run(EXPORT)
            .exits(2)
            .stderr
            .contains("c.md has been changed")
    );
    assert_eq!(folder.read("out/fr/docs/a.md"), "Bonjour\n");

    folder.run("review --key k2 --reject").exits(0);
    folder.run(EXPORT).exits(0);
    assert_eq!(folder.read("out/fr/docs/a.md"), "Salut\n");
    assert!(!folder.path("out/fr/b.md").exists());
    assert_eq!(folder.read("out/fr/c.md"), "My own");
}

#[cfg(unix)]
#[test]
fn a_path_that_leaves_the_folder_or_is_shared_writes_nothing() {
    for (second, words) in [
        ("../../b.md", "leaves the folder"),
        ("x/../A.md", "share the path"),
        ("a.md/b.md", "share the path"),
        (".git/config", "git's own"),
        ("", "names no file"),
    ] {
        let folder = answered(&["a.md", second]);
        let refusal = folder.run(EXPORT).exits(2).stderr;
        assert!(refusal.contains(words), "{refusal}");
        assert!(!folder.path("out").exists());
    }

    let folder = answered(&["a.md"]);
    folder.write("out/other", "");
    std::os::unix::fs::symlink(folder.path(""), folder.path("out/fr")).unwrap();
    assert!(
        folder
            .run(EXPORT)
            .exits(2)
            .stderr
            .contains("a link leads out")
    );

    let folder = answered(&["../items.jsonl"]);
    let refusal = folder.run("export --format files --to . --force").exits(2);
    assert!(refusal.stderr.contains("quest's own files"));
}

#[test]
fn a_loop_pays_for_no_item_without_a_path_and_warns_of_a_shared_one() {
    let folder = text_quest(WRITES, &[], &["a.md", "a.md", "../../b.md"]);
    let run = folder.run("loop --model 'exec:echo Bonjour'").exits(3);
    assert!(
        run.stderr.contains("k0 and k1 share the path"),
        "{}",
        run.stderr
    );
    let attempt = folder.run("log --json --key k2").json();
    assert_eq!(
        (&attempt["trouble"], &attempt["reply"]),
        (&json!("ITEM"), &Value::Null)
    );
}
