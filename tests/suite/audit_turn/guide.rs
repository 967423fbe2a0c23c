//! Follows docs/auditing.md: makes each edit, and runs each command.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::support::{Folder, TURN, edit};

const GUIDE: &str = include_str!("../../../docs/auditing.md");

/// The language and the text of each fenced block.
fn blocks(markdown: &str) -> Vec<(String, String)> {
    let mut blocks = Vec::new();
    let mut events = Parser::new(markdown);
    while let Some(event) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event
            && let Some(Event::Text(block)) = events.next()
        {
            blocks.push((language.to_string(), block.to_string()));
        }
    }
    blocks
}

#[track_caller]
fn patched(turn: &str, diff: &str) -> String {
    let without = |mark| -> String {
        let lines = diff.lines().filter(|line| !line.starts_with(mark));
        lines.map(|line| format!("{}\n", &line[1..])).collect()
    };
    edit(turn, &without('+'), &without('-'))
}

/// Each recipe's title, and the shipped turn with its edits made.
pub fn recipes() -> Vec<(&'static str, String)> {
    let (_, rest) = GUIDE.split_once("\n## Recipes\n").unwrap();
    let (section, _) = rest.split_once("\n## ").unwrap();
    let recipe = |text: &'static str| {
        let diffs = blocks(text).into_iter();
        let turn = diffs.fold(TURN.to_owned(), |turn, (_, diff)| patched(&turn, &diff));
        (text.lines().next().unwrap(), turn)
    };
    section.split("\n### ").skip(1).map(recipe).collect()
}

#[test]
fn the_guide_shows_what_its_edits_do() {
    let folder = Folder::empty();
    folder.write("old-turn.md", TURN);
    let (mut turn, mut exits) = (TURN.to_owned(), Vec::new());
    let (walk_through, _) = GUIDE.split_once("\n## Recipes\n").unwrap();
    for (language, block) in blocks(walk_through) {
        if language == "diff" {
            turn = patched(&turn, &block);
            continue;
        }
        folder.write("turn.md", &turn);
        let (command, shown) = block.split_once('\n').unwrap();
        let run = folder.run(command.strip_prefix("$ reins ").unwrap());
        let printed = &run.stdout;
        for line in shown.lines().filter(|line| *line != "…") {
            assert!(
                printed.contains(line),
                "{command} does not print {line:?}:\n{printed}"
            );
        }
        assert!(
            run.code != Some(0) || !printed.contains("turn-"),
            "{printed}"
        );
        exits.push(run.code.unwrap());
    }
    assert_eq!(exits, [0, 1, 0, 0, 1]);
}
