//! The turn's promises, the comparison of two turns, and `reins verify`.

mod differences;
mod guide;
mod mutants;
mod obeyed;
mod operators;
mod promises;
mod recipes;
mod verify;
mod with_gate;
mod world;

use tangeul::diagnostic::{Built, Source};
use tangeul::program::Bundle;
use tangeul::turn::{Quest, Turn};

use crate::support::{TURN, edit};

fn bundle(text: &str) -> Bundle {
    Bundle::read(
        Source {
            name: "turn.md".into(),
            text: text.into(),
        },
        &Vec::<Source>::new(),
    )
}

fn built_for(text: &str, quest: &Quest) -> Built<Turn> {
    Turn::build(bundle(text), Some(quest))
}

fn built(text: &str) -> Built<Turn> {
    Turn::build(bundle(text), None)
}

#[track_caller]
fn turn(text: &str) -> Turn {
    built(text)
        .into_result()
        .unwrap_or_else(|error| panic!("{error}"))
}

/// The shipped turn with these further `rules`, and with each of `edits` made.
#[track_caller]
fn edited(rules: &[&str], edits: &[(&str, &str)]) -> String {
    let rules: String = rules.iter().map(|rule| format!("- {rule}\n")).collect();
    let text = edit(
        TURN,
        "- `unattended` when",
        &format!("{rules}- `unattended` when"),
    );
    renumbered(
        &edits
            .iter()
            .fold(text, |text, (old, new)| edit(&text, old, new)),
    )
}

/// What follows the number of a numbered step.
fn step(line: &str) -> Option<&str> {
    line.strip_prefix("  ")?
        .split_once(". ")
        .filter(|(number, _)| number.parse::<u32>().is_ok())
        .map(|(_, rest)| rest)
}

fn renumbered(text: &str) -> String {
    let mut number = 0;
    let lines = text.lines().map(|line| {
        number = if step(line).is_some() { number + 1 } else { 0 };
        step(line).map_or_else(
            || format!("{line}\n"),
            |rest| format!("  {number}. {rest}\n"),
        )
    });
    lines.collect()
}
