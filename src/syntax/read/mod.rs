//! List items to the tree. Each line is parsed on its own, so a bad one costs only itself.
//!
//! There are two levels. [`StatementParser`] walks the nested list items and collects findings.
//! For each item's line it runs a nom parser, which is a plain function of a `TokenStream`.
//!
//! | File | Holds |
//! |---|---|
//! | `document` | all the statements, on one thread or on several |
//! | `line`, `list` | running a parser on one item, and on a nested list of conditions |
//! | `statement`, `ground`, `case`, `condition`, `predicate` | the grammar of statements |
//! | `value`, `choice`, `atom`, `number`, `time` | the grammar of values |
//! | `input`, `phrases` | the tokens as nom's input, and matching a wording against them |
//! | `explain` | the message for a line that no wording matched |

mod atom;
mod case;
mod choice;
mod condition;
mod document;
mod explain;
mod ground;
mod input;
mod line;
mod list;
mod number;
mod phrases;
mod predicate;
mod statement;
mod time;
mod value;

pub use document::{Observed, document};
pub use input::BareReading;

use super::markdown::ListItem;
use super::markdown::token::TokenKind;
use super::tree::{Case, Definition, Endpoint, Name, Rule, See, Trigger};
use super::{Locale, Localized};
use crate::diagnostic::Diagnostic;
use crate::value::Text;
use crate::value::text::nfc;

/// What a top-level item says.
#[derive(Debug)]
pub enum Statement {
    Subject(Name),
    See(See),
    Definition(Definition),
    Rule(Rule),
    Case(Case),
    Endpoint(Endpoint),
    Trigger(Trigger),
}

/// A good line for some place in a document, to show beside a bad one.
type SampleLine = Localized<&'static str>;

/// Parses the list items of a document, or of a part. A method that gives `None` has reported why.
#[derive(Default)]
struct StatementParser {
    locale: Locale,
    reading: BareReading,
    /// Whether any line might say something else under another `reading`.
    depends_on_reading: bool,
    diagnostics: Vec<Diagnostic>,
    /// Becomes the document's `unread_names`.
    unread_names: Vec<Text>,
}

impl StatementParser {
    /// Notes the names in an item that is left out of the tree, and in the items under it.
    fn note_unread(&mut self, item: &ListItem<'_>) {
        for token in &item.tokens {
            if token.kind == TokenKind::Code {
                self.unread_names.push(Text::from(&*nfc(&token.text)));
            }
        }
        for child in item.live_children() {
            self.note_unread(child);
        }
    }

    /// Reports `error`, and gives `None` for the caller to return.
    fn refuse<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.diagnostics.push(error);
        None
    }
}
