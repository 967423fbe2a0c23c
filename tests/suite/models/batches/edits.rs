//! What becomes of a paid reply when things change while its batch is out.

use super::Batched;
use super::vendor::{Vendor, item_in};
use crate::support::edit;

const TASK: &str = "{{ item.source }}";

impl Batched {
    fn edit(&self, file: &str, old: &str, new: &str) {
        self.folder
            .write(file, edit(&self.folder.read(file), old, new));
    }
}

#[tokio::test]
async fn a_corrected_item_is_asked_again_and_its_old_reply_is_kept_and_counted() {
    let quest = Batched::new(Vendor::Anthropic, 3).await;
    quest.send_and_leave();
    // The old reply would pass the gate, as its address is still in the text.
    quest.edit(
        "items.csv",
        "Write to u1@",
        "Write to u7@example.com and never u1@",
    );
    quest.vendor.account().end_all();
    assert_eq!(quest.run("").exits(0).json()["cost"], 0.22);

    assert_eq!(quest.sizes(), [3, 1]);
    assert_eq!(item_in(&quest.vendor.account().jobs[1].entries[0].body), 7);
    assert!(
        !quest
            .folder
            .read("gate-results.jsonl")
            .contains(r#""email":"u1@"#)
    );
    let unused = quest.folder.run("batches --json").json();
    assert_eq!(unused["key"], "k1");
    assert_eq!(unused["reply"], r#"{"email":"u1@example.com"}"#);
    quest.assert_settled(3, 4);
}

#[tokio::test]
async fn an_edit_that_leaves_the_prompt_alone_judges_the_replies_by_the_new_gate() {
    let quest = Batched::new(Vendor::OpenAi, 2).await;
    quest.send_and_leave();
    let gate = quest.folder.read("gate.md");
    let (rules, _examples) = gate.split_once("## reins:Examples").unwrap();
    quest
        .folder
        .write("gate.md", edit(rules, "naver.com", "example.com"));
    quest.vendor.account().end_all();
    assert_eq!(quest.run("").exits(0).json()["status"]["REVIEW"], 2);
    assert_eq!(quest.sizes(), [2]);
    quest.assert_settled(0, 2);
}

#[tokio::test]
async fn an_edit_of_the_prompt_throws_nothing_away_until_the_user_says() {
    for is_undone in [true, false] {
        let quest = Batched::new(Vendor::Gemini, 2).await;
        quest.send_and_leave();
        let gate = quest.folder.read("gate.md");
        quest.edit("gate.md", TASK, "{{ item.source }} Be brief.");
        quest.vendor.account().end_all();
        let stderr = quest.run("").exits(3).stderr;
        assert!(stderr.contains("undo the edit"), "{stderr}");
        assert_eq!(
            (quest.sizes(), quest.status()["PASS"].clone()),
            (vec![2], 0.into())
        );

        if is_undone {
            quest.folder.write("gate.md", gate);
        } else {
            quest.run("--cancel-batches").exits(0);
        }
        quest.run("").exits(0);
        quest.assert_settled(2, if is_undone { 2 } else { 4 });
    }
}

#[tokio::test]
async fn a_prompt_that_shows_the_time_and_a_ground_still_fits_its_reply_later() {
    let quest = Batched::new(Vendor::Anthropic, 2).await;
    let definitions = "## tangl:Definitions\n\n- `today` means `now`\n- `notes` means the file at \"notes.txt\"\n";
    quest.edit("gate.md", "## tangl:Definitions\n\n", definitions);
    quest.edit(
        "gate.md",
        TASK,
        "{{ item.source }} {{ define.today }} {{ define.notes }}",
    );
    quest.folder.write("notes.txt", "Monday's notes");
    quest.send_and_leave();
    quest.folder.write("notes.txt", "Tuesday's notes");
    std::thread::sleep(std::time::Duration::from_millis(1100));

    quest.vendor.account().end_all();
    quest.run("").exits(0);
    assert_eq!(quest.sizes(), [2]);
    assert!(quest.folder.run("log --key k0").stdout.contains("Monday"));
    quest.assert_settled(2, 2);
}
