//! Commands and files in a checkout of a quest's repository.

use std::path::{self, Path, PathBuf};

use super::{Grounds, GroundsConfig, command, file};
use crate::eval::{Answer, Question};
use crate::platform::with_slashes;

/// Where in a checkout the quest is.
#[derive(Clone, Debug)]
pub struct CheckoutPlace {
    /// The checkout's top folder, as a real and absolute path.
    pub root: PathBuf,
    /// The quest's folder, from there.
    pub prefix: PathBuf,
}

impl CheckoutPlace {
    /// The quest's folder.
    pub fn folder(&self) -> PathBuf {
        self.root.iter().chain(&self.prefix).collect()
    }

    /// `text`, with each path in the checkout as it is reached from the quest's folder.
    pub fn strip(&self, mut text: String) -> String {
        let mut way_up = String::new();
        for folder in self
            .folder()
            .ancestors()
            .take(self.prefix.iter().count() + 1)
        {
            // On Windows, programs print a path in either way.
            for folder in [folder.display().to_string(), with_slashes(folder)] {
                if text.contains(&folder) {
                    text = relative(&text, &folder, &way_up);
                }
            }
            way_up.push_str("../");
        }
        text
    }
}

/// `text`, with `way_up` in place of `folder`.
fn relative(text: &str, folder: &str, way_up: &str) -> String {
    let mut pieces = text.split(folder);
    let mut result = pieces.next().unwrap_or_default().to_owned();
    let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    for after in pieces {
        let (start, rest) = match after.strip_prefix(path::is_separator) {
            Some(rest) => (way_up, rest),
            // It was only the start of another folder's name.
            None if after.starts_with(is_in_name) => (folder, after),
            None => (way_up.strip_suffix('/').unwrap_or("."), after),
        };
        result.push_str(start);
        result.push_str(rest);
    }
    result
}

impl Grounds {
    /// Runs a command or reads a file at `place`. The command is given its words and nothing else,
    /// so what it says is the same for every item.
    pub async fn answer_at(&self, place: &CheckoutPlace, question: &Question) -> Answer {
        let config = GroundsConfig {
            folder: place.folder(),
            ..self.config.clone()
        };
        let found = match question {
            Question::File(path) => file::read(&config, path),
            Question::Command {
                words,
                within_seconds,
            } => match make_folder(&config.folder) {
                Ok(()) => command::run_at(&config, place, words, *within_seconds).await,
                Err(why) => Err(why),
            },
            _ => Err("only a command or a file can be taken from a checkout".to_owned()),
        };
        found.map_or_else(Answer::Trouble, Answer::Value)
    }
}

/// The quest's folder is not in the checkout while nothing in it has been committed.
fn make_folder(folder: &Path) -> Result<(), String> {
    std::fs::create_dir_all(folder)
        .map_err(|error| format!("the quest's folder is not in the checkout: {error}"))
}
