//! What a picture's colours and arrows mean.

use super::captions::Caption;
use super::{ArrowKind, CardKind, Picture};
use crate::syntax::tree::Level;

/// Something that the legend explains.
#[derive(Clone, Copy)]
pub enum Symbol {
    Card(CardKind),
    Arrow(ArrowKind),
}

const CARDS: [(CardKind, Caption); 8] = [
    (CardKind::Entry, Caption::new("a way in", "진입점")),
    (CardKind::Case, Caption::new("a case", "경우")),
    (
        CardKind::Level(Level::Block),
        Caption::new("blocks the item", "항목을 차단한다"),
    ),
    (
        CardKind::Level(Level::Skip),
        Caption::new("skips the item", "항목을 건너뛴다"),
    ),
    (
        CardKind::Level(Level::Fail),
        Caption::new("fails the reply", "응답을 실패시킨다"),
    ),
    (
        CardKind::Level(Level::Review),
        Caption::new("sends it to a person", "사람에게 보낸다"),
    ),
    (CardKind::Pass, Caption::new("passes it", "통과시킨다")),
    (
        CardKind::Rule,
        Caption::new("a rule with no level", "수준이 없는 규칙"),
    ),
];

const ARROWS: [(ArrowKind, Caption); 3] = [
    (ArrowKind::Leads, Caption::new("leads to", "이어진다")),
    (
        ArrowKind::Attacks,
        Caption::new("weakens or cancels", "약하게 하거나 무효로 한다"),
    ),
    (
        ArrowKind::Supersedes,
        Caption::new(
            "if it counts, the other does not",
            "해당하면 상대는 해당하지 않는다",
        ),
    ),
];

impl Picture {
    /// Each kind of card and arrow that this picture has, with its meaning.
    pub(super) fn legend(&self) -> Vec<(Symbol, &'static str)> {
        let mut legend = Vec::new();
        for (kind, meaning) in CARDS {
            if self.cards.iter().any(|card| card.kind == kind) {
                legend.push((Symbol::Card(kind), meaning.text(self.locale)));
            }
        }
        for (kind, meaning) in ARROWS {
            if self.arrows.iter().any(|arrow| arrow.kind == kind) {
                legend.push((Symbol::Arrow(kind), meaning.text(self.locale)));
            }
        }
        legend
    }
}
