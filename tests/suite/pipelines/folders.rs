//! A folder of files, of which only those that have changed are read again.

use std::fs::{self, File};

use super::with_settings;
use crate::support::Folder;

/// Changes a file so that only reading it would show.
fn edit_unseen(folder: &Folder, name: &str, text: &str) {
    let time = folder.path(name).metadata().unwrap().modified().unwrap();
    folder.write(name, text);
    let file = File::options().write(true).open(folder.path(name)).unwrap();
    file.set_modified(time).unwrap();
}

fn texts(folder: &Folder) -> Vec<String> {
    let items = folder.keyed_items("gate.md").into_iter();
    items
        .map(|(key, item)| format!("{key} {}", item["text"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_new_file_has_no_other_read_until_a_scan_is_asked_for() {
    let folder = with_settings("items: in/*.txt");
    folder.write("in/a.txt", "one");
    folder.write("in/b.txt", "two");
    folder.run("next").exits(0);

    edit_unseen(&folder, "in/a.txt", "uno");
    folder.write("in/b.txt", "second");
    folder.write("in/c.txt", "one");
    assert_eq!(folder.run("status --json").json()["unscanned"], 1);
    folder.run("next").exits(0);
    assert_eq!(
        texts(&folder),
        ["in/a.txt one", "in/b.txt second", "in/c.txt one"]
    );

    folder.run("scan").exits(0);
    assert_eq!(texts(&folder)[0], "in/a.txt uno");
}

#[test]
fn pieces_stay_as_they_are_while_other_files_come_and_go() {
    let folder = with_settings("items: {files: in/*.txt, chunk: 5}");
    folder.write("in/a.txt", "One. Two.");
    folder.pipe("submit --key in/a.txt#1", "read").exits(0);
    folder.write("in/a.txt", "One. ");
    folder.write("in/b.txt", "Six.");
    folder.pipe("submit --key in/b.txt#1", "read").exits(0);

    folder.write("in/c.txt", "Ten.");
    assert_eq!(folder.run("next --json").json()["key"], "in/c.txt#1");
    assert_eq!(folder.states(), "PASS 2, TODO 2");
}

#[test]
fn a_new_file_may_take_the_name_of_one_that_was_renamed() {
    let folder = with_settings("items: in/*.txt");
    folder.write("in/a.txt", "one");
    folder.run("next").exits(0);
    fs::rename(folder.path("in/a.txt"), folder.path("in/b.txt")).unwrap();
    folder.run("next").exits(0);

    folder.write("in/a.txt", "other");
    folder.run("next").exits(0);
    assert_eq!(texts(&folder), ["in/a.txt other", "in/b.txt one"]);
}
