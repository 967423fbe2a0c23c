//! A document shown to people: its cases as cards and arrows, and a gate's rules as a list.
//!
//! `draw` makes a [`Picture`] of a program. `notation` writes that as Mermaid or DOT, and `svg`
//! lays it out itself. A card holds the document's own statements, so it reads as the document does
//! in either locale.

mod captions;
mod chain;
mod draw;
mod legend;
mod line;
mod notation;
mod rules;
mod statements;
#[cfg(feature = "graph")]
mod svg;

pub use rules::Rules;

use line::StyledLine;

use crate::gate::Gate;
use crate::program::{Program, suggest};
use crate::syntax::Locale;
use crate::syntax::tree::Level;
use crate::value::text::nfc;
use crate::{Error, ErrorKind, Result};

/// Every picture says this in its first line, by which it is known from other files.
pub const SIGNATURE: &str = "Drawn by reins graph";

/// Cards joined by arrows, with no positions yet.
#[derive(Debug)]
pub struct Picture {
    title: String,
    /// The language of its legend.
    locale: Locale,
    cards: Vec<Card>,
    arrows: Vec<Arrow>,
    /// Many rules side by side read best as a column, with arrows going across.
    #[cfg_attr(not(feature = "graph"), allow(dead_code))]
    horizontal: bool,
}

/// A box of text.
#[derive(Debug)]
struct Card {
    kind: CardKind,
    heading: StyledLine,
    lines: Vec<StyledLine>,
}

/// What a card stands for, which decides its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum CardKind {
    /// An endpoint or a trigger.
    Entry,
    Case,
    Rule,
    /// The Definitions that the other cards name.
    Terms,
    Pass,
    /// A rule of this level, or the verdict that such rules lead to.
    Level(Level),
}

/// It joins two cards, by their indexes.
#[derive(Debug)]
struct Arrow {
    from: usize,
    to: usize,
    kind: ArrowKind,
    label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ArrowKind {
    Leads,
    Attacks,
    Supersedes,
}

impl Picture {
    /// The cases of `program` with the endpoints that enter them, or `only` the case of this name.
    pub fn of(program: &Program, only: Option<&str>) -> Result<Self> {
        let only = only.map(|name| case_named(program, name)).transpose()?;
        Ok(draw::cases(program, None, only))
    }

    /// As [`Picture::of`], and the rules of the gate's case lead to its verdicts.
    pub fn of_gate(gate: &Gate, only: Option<&str>) -> Result<Self> {
        let program = &gate.program;
        let only = only.map(|name| case_named(program, name)).transpose()?;
        Ok(draw::cases(program, Some(gate), only))
    }

    /// Fails, since this build has no graph layout.
    #[cfg(not(feature = "graph"))]
    pub fn svg(&self) -> Result<String> {
        Err(Error::missing_feature("draw a picture as SVG", "graph"))
    }
}

/// The index of the document's own case of this name.
fn case_named(program: &Program, name: &str) -> Result<usize> {
    let name = nfc(name);
    if let Some((index, _)) = program.own_cases().find(|(_, case)| case.name == *name) {
        return Ok(index);
    }
    let names = program.own_cases().map(|(_, case)| case.name.as_str());
    let help = suggest(&name, names, "Write the name that follows `in case of`.");
    let cause = format!("there is no case `{name}`");
    Err(Error::of(ErrorKind::Usage, cause, help))
}

struct CardColours {
    fill: &'static str,
    outline: &'static str,
}

impl CardKind {
    fn colours(self) -> CardColours {
        let (fill, outline) = match self {
            Self::Entry => ("#e8effb", "#3564b0"),
            Self::Case => ("#f6f7f9", "#5b6675"),
            Self::Rule => ("#ffffff", "#7c8694"),
            Self::Terms => ("#ffffff", "#c3c9d2"),
            Self::Pass => ("#e6f4ec", "#22784c"),
            Self::Level(Level::Review) => ("#fdf4dd", "#96680a"),
            Self::Level(Level::Fail) => ("#fcedea", "#b43f30"),
            Self::Level(Level::Skip) => ("#e8f3f5", "#1f7280"),
            Self::Level(Level::Block) => ("#f2ebfa", "#7349a8"),
        };
        CardColours { fill, outline }
    }
}

impl ArrowKind {
    fn colour(self) -> &'static str {
        match self {
            Self::Leads => "#5b6675",
            Self::Attacks => "#b43f30",
            Self::Supersedes => "#3564b0",
        }
    }
}
