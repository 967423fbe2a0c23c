//! A chain of quests: a card for each, and arrows that say what is passed on.

use super::line::{StyledLine, TextRun, printable};
use super::{Arrow, ArrowKind, Card, CardKind, Picture};
use crate::turn::{FeedStep, Quest, SourceSetting};
use crate::value::Type;

impl Picture {
    /// The quests of a chain, first to last, each with its name.
    pub fn of_chain(chain: &[(String, &Quest)]) -> Self {
        let last = chain.last();
        let mut picture = Self {
            title: last.map(|(name, _)| printable(name)).unwrap_or_default(),
            locale: last
                .map(|(_, quest)| quest.gate.program.locale)
                .unwrap_or_default(),
            cards: Vec::new(),
            arrows: Vec::new(),
            horizontal: false,
        };
        if let Some((_, first)) = chain.first() {
            picture.cards.push(Card {
                kind: CardKind::Entry,
                heading: plain(&source_name(&first.settings.items)),
                lines: Vec::new(),
            });
        }
        for (index, (name, quest)) in chain.iter().enumerate() {
            picture.cards.push(Card {
                kind: CardKind::Case,
                heading: plain(name),
                lines: summary(quest),
            });
            picture.arrows.push(Arrow {
                from: index,
                to: index + 1,
                kind: ArrowKind::Leads,
                label: printable(&how_items_are_made(quest)),
            });
        }
        picture
    }
}

fn source_name(source: &SourceSetting) -> String {
    match source {
        SourceSetting::Command { command, .. } => command.clone(),
        SourceSetting::Unnamed => "reins scan".to_owned(),
        files => files.patterns().join(", "),
    }
}

/// In the front matter's own words.
fn how_items_are_made(quest: &Quest) -> String {
    let settings = &quest.settings;
    let mut parts = Vec::new();
    match settings.items.feed().map(|feed| &feed.step) {
        Some(FeedStep::Each(path)) => parts.push(format!("each: {path}")),
        Some(FeedStep::Group(path)) => parts.push(format!("group: {path}")),
        Some(FeedStep::Whole) | None => {}
    }
    parts.extend(settings.items.chunk().map(|size| format!("chunk: {size}")));
    parts.extend(settings.repeat.map(|count| format!("repeat: {count}")));
    parts.join(", ")
}

/// What the quest answers with, and the rules that can fail an answer.
fn summary(quest: &Quest) -> Vec<StyledLine> {
    let fields = match quest.gate.reply_type() {
        Type::Shape(shape) => shape.keys.join(", "),
        _ => "answer".to_owned(),
    };
    let rules = quest.gate.failing_causes().join(", ");
    vec![
        plain(&format!("submission: {fields}")),
        plain(&format!("Fail: {rules}")),
    ]
}

/// A line that is not read as Markdown, in which a glob's stars would vanish.
fn plain(text: &str) -> StyledLine {
    StyledLine {
        runs: vec![TextRun {
            text: printable(text),
            is_name: false,
        }],
        ..StyledLine::default()
    }
}
