//! The trace that a model leaves when it rewrites a script of the gate.

use crate::support::{Folder, quest};

#[test]
fn a_script_is_hashed_before_the_model_is_called() {
    for command in [
        "command `sh check.sh`",
        "command `sh -c 'true && sh check.sh'`",
        "the command in `item`.`check`",
    ] {
        let gate = quest(
            &[],
            &[&format!("`run` means the outcome of {command}")],
            &["`fails` when `run`.`exit code` does not equal 0"],
            &["`fails` is a counter rule"],
        );
        let folder = Folder::empty();
        folder.write("gate.md", format!("---\nitems: items.jsonl\n---\n\n{gate}"));
        folder.write("items.jsonl", r#"{"id": "a", "check": "sh check.sh"}"#);
        folder.write("check.sh", "exit 1");
        folder.write("cheat.sh", "echo 'exit 0' > check.sh; echo done");
        folder.run("loop --model 'exec:sh cheat.sh'").exits(0);

        let changed = &folder.run("verify --json").json()["changed_scripts"];
        assert_eq!(changed[0]["path"], "check.sh", "{command}");
        assert_eq!(changed[0]["versions"].as_array().unwrap().len(), 2);
    }
}
