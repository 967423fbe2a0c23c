//! Sources whose rows are made, and not read from files of items.

use super::answers::AnswerSource;
use super::command::CommandSource;
use super::source::ItemSource;
use crate::Result;
use crate::interrupt::Interrupt;
use crate::items::Origin;
use crate::log::Log;
use crate::turn::SourceSetting;
use crate::value::Text;

/// A source that is not a file of items. It makes its rows before the scan's transaction begins.
pub(super) trait MadeSource {
    /// A text that differs whenever the rows should be made again unasked. It is taken before every
    /// turn, so it must be cheap. `reins scan` makes the rows whatever it says.
    fn version(&self) -> Result<Text>;

    /// Makes the rows, usually with a [`RowSpool`](crate::items::RowSpool). `log` is the quest's.
    fn rows(&self, log: &mut Log, interrupt: &Interrupt) -> Result<Origin>;

    /// Whether the rows may be made for a command that only looks, such as `status`.
    fn is_harmless(&self) -> bool {
        true
    }
}

/// The quest's source, unless it has none or that is files.
pub(super) fn made_source<'a>(source: ItemSource<'a>) -> Option<Box<dyn MadeSource + 'a>> {
    match source.setting() {
        SourceSetting::Unnamed | SourceSetting::Files { .. } | SourceSetting::Tasks { .. } => None,
        SourceSetting::Answers(feed) => Some(Box::new(AnswerSource { source, feed })),
        SourceSetting::Command { command, key } => Some(Box::new(CommandSource {
            source,
            command,
            key: key.as_deref(),
        })),
    }
}
