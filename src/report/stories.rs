//! Items as data for the page's script, in batches that it parses only when they are opened.
//!
//! A batch is two JSON elements: its rows of the list, and its stories. A text in a story is a list
//! of numbers, each naming a line that the batch stores once, so a repeated prompt costs little.

use std::io::{self, Write};
use std::mem;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::data::{
    AttemptTexts, EntryHeader, ItemField, ListRow, PageText, Story, StoryAttempt, StoryBatch,
    StoryEntry, StoryFact, StoryGround, StoryReview, TokenCounts,
};
use super::{PageCounts, displayable, is_longer_than};
use crate::Result;
use crate::eval::{Answer, Question};
use crate::gate::Fact;
use crate::log::{Adoption, DocumentHashes, StoredItem};
use crate::turn::{Attempt, Entry, Stamp};
use crate::value::Value;

const MAX_BATCH_ITEMS: usize = 500;
const MAX_BATCH_BYTES: usize = 2 << 20;
/// The bytes of stories past which a browser would struggle to open the page.
const MAX_PAGE_BYTES: usize = 200 << 20;
/// The most characters of one text in a story.
const MAX_TEXT_CHARS: usize = 10_000;
/// The most characters of a root cause in the list.
const MAX_CAUSE_CHARS: usize = 200;
/// What each line of a text adds to the size of a batch, besides the line itself.
const BYTES_PER_LINE_NUMBER: usize = 8;

/// Gathers items, and writes them a batch at a time.
pub struct StoryWriter {
    pub counts: PageCounts,
    /// The documents that the Log has adopted, oldest first.
    versions: Vec<DocumentHashes>,
    /// How many more bytes of stories the page can take.
    bytes_left: usize,
    rows: Vec<ListRow>,
    stories: Vec<Story>,
    lines: LineTable,
}

impl StoryWriter {
    pub fn new(adoptions: &[Adoption]) -> Self {
        let versions = adoptions.iter().map(|adoption| adoption.edition.clone());
        Self {
            counts: PageCounts::default(),
            versions: versions.collect(),
            bytes_left: MAX_PAGE_BYTES,
            rows: Vec::new(),
            stories: Vec::new(),
            lines: LineTable::default(),
        }
    }

    /// Adds an item to the batch. Once the page is full, that is only its row.
    pub fn add(&mut self, item: &StoredItem) -> Result<()> {
        let entries = item.entries()?;
        self.rows.push(list_row(item, &entries));
        self.counts.items += 1;
        if self.bytes_left == 0 {
            self.counts.without_story += 1;
            return Ok(());
        }

        let mut fields = Vec::new();
        for (name, value) in item.value()?.fields() {
            fields.push(ItemField {
                name: self.lines.text(name),
                value: self.lines.value(value),
            });
        }
        let entries = entries.iter().map(|entry| self.entry(entry)).collect();
        self.stories.push(Story { fields, entries });
        Ok(())
    }

    pub fn is_batch_full(&self) -> bool {
        self.rows.len() >= MAX_BATCH_ITEMS || self.lines.bytes >= MAX_BATCH_BYTES
    }

    /// Writes what has been added, and begins a new batch.
    pub fn write_batch(&mut self, out: &mut dyn Write) -> io::Result<()> {
        write_element(out, "rows", &mem::take(&mut self.rows))?;
        let batch = StoryBatch {
            lines: self.lines.take_lines(),
            stories: mem::take(&mut self.stories),
        };
        let bytes = write_element(out, "stories", &batch)?;
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        Ok(())
    }

    fn entry(&mut self, entry: &Entry) -> StoryEntry {
        let driver = entry.driver.map_or("", |driver| driver.name());
        StoryEntry {
            header: EntryHeader {
                time: self.lines.text(&entry.stamp.time),
                version: self.version_number(&entry.stamp).unwrap_or(0),
                driver: self.lines.text(driver),
                state: self.lines.text(entry.state.name()),
            },
            attempt: entry.attempt.as_ref().map(|attempt| self.attempt(attempt)),
            review: entry.review.as_ref().map(|review| StoryReview {
                accepted: review.accepted,
                note: self.lines.text(&review.note),
            }),
        }
    }

    /// Which version of the documents an entry was made under, from 1.
    fn version_number(&self, stamp: &Stamp) -> Option<usize> {
        let index = self
            .versions
            .iter()
            .position(|version| version.gate == stamp.gate && version.turn == stamp.turn)?;
        Some(index + 1)
    }

    fn attempt(&mut self, attempt: &Attempt) -> StoryAttempt {
        let texts = self.attempt_texts(attempt);
        let facts = attempt.verdict.iter().flat_map(|verdict| &verdict.facts);
        let facts = facts.map(|fact| self.fact(fact)).collect();

        let mut grounds = Vec::new();
        for (question, answer) in attempt.answers_before.iter() {
            let question = describe_question(question) + ", before the model ran";
            grounds.push(self.ground(&question, answer));
        }
        for (question, answer) in attempt.answers.iter() {
            grounds.push(self.ground(&describe_question(question), answer));
        }

        StoryAttempt {
            texts,
            facts,
            grounds,
            tokens: TokenCounts {
                prompt: attempt.tokens.prompt,
                reply: attempt.tokens.reply,
            },
        }
    }

    fn attempt_texts(&mut self, attempt: &Attempt) -> AttemptTexts {
        let (outcome, cause) = match (&attempt.verdict, &attempt.trouble) {
            (Some(verdict), _) => (Some(verdict.outcome.name()), verdict.root_cause.as_deref()),
            (None, Some(trouble)) => (Some(trouble.kind.name()), Some(trouble.detail.as_str())),
            (None, None) => (None, None),
        };
        let again = if attempt.judged_again {
            " (its earlier reply, judged again)"
        } else {
            ""
        };
        let model = attempt.model.as_ref().map(|name| format!("{name}{again}"));

        let mut optional = |text: Option<&str>| text.map(|text| self.lines.text(text));
        AttemptTexts {
            model: optional(model.as_deref()),
            system: optional(attempt.system.as_deref()),
            prompt: optional(attempt.prompt.as_deref()),
            reply: optional(attempt.reply.as_deref()),
            outcome: optional(outcome),
            cause: optional(cause),
        }
    }

    fn fact(&mut self, fact: &Fact) -> StoryFact {
        StoryFact {
            rule: self.lines.text(&fact.rule),
            place: self.lines.text(&fact.place),
            expected: self.lines.text(&fact.expected),
            actual: self.lines.text(&fact.actual),
            evidence: self.lines.text(&fact.evidence.join("\n")),
        }
    }

    fn ground(&mut self, question: &str, answer: &Answer) -> StoryGround {
        let answer = match answer {
            Answer::Value(result) | Answer::Explained { result, .. } => self.lines.value(result),
            Answer::Trouble(why) => self.lines.text(why),
        };
        StoryGround {
            question: self.lines.text(question),
            answer,
        }
    }
}

/// The distinct lines of one batch, numbered in the order that they were met.
#[derive(Default)]
struct LineTable {
    numbers: FxHashMap<String, usize>,
    /// Roughly how large the batch's texts are.
    bytes: usize,
}

impl LineTable {
    /// Stores the lines of `text`, and gives their numbers.
    fn text(&mut self, text: &str) -> PageText {
        let shown = displayable(text, MAX_TEXT_CHARS);
        let lines: Vec<_> = shown.split('\n').map(|line| self.number(line)).collect();
        let is_cut = is_longer_than(text, MAX_TEXT_CHARS);
        self.bytes += (lines.len() + usize::from(is_cut)) * BYTES_PER_LINE_NUMBER;
        PageText { lines, is_cut }
    }

    fn value(&mut self, value: &Value) -> PageText {
        if value.is_null() {
            self.text("")
        } else {
            self.text(&value.to_string())
        }
    }

    fn number(&mut self, line: &str) -> usize {
        if let Some(number) = self.numbers.get(line) {
            return *number;
        }
        let number = self.numbers.len();
        self.numbers.insert(line.to_owned(), number);
        self.bytes += line.len();
        number
    }

    /// Empties the table, and gives its lines in the order of their numbers.
    fn take_lines(&mut self) -> Vec<String> {
        self.bytes = 0;
        let mut lines: Vec<_> = self.numbers.drain().collect();
        lines.sort_unstable_by_key(|(_, number)| *number);
        lines.into_iter().map(|(line, _)| line).collect()
    }
}

fn list_row(item: &StoredItem, entries: &[Entry]) -> ListRow {
    let root_causes = entries
        .iter()
        .filter_map(|entry| entry.verdict()?.root_cause.as_ref())
        .map(|cause| displayable(cause, MAX_CAUSE_CHARS));
    let last_review = entries.iter().rev().find_map(|entry| entry.review.as_ref());
    ListRow {
        key: displayable(&item.key, usize::MAX),
        state: item.state,
        attempts: item.attempts,
        root_causes: root_causes.collect(),
        accepted: last_review.map(|review| review.accepted),
    }
}

fn describe_question(question: &Question) -> String {
    match question {
        Question::Page(url) => format!("the page at {url}"),
        Question::MailServers(domain) => format!("the mail servers of {domain}"),
        Question::File(path) => format!("the file at {path}"),
        Question::Command { words, .. } => format!("the command {}", shell_words::join(words)),
        Question::Predicate(call) | Question::Value(call) => format!("the host's {}", call.name),
        Question::BeforeChange(ground) => {
            format!("{} before the change", describe_question(ground))
        }
        Question::Change => "the change".to_owned(),
        Question::Commit => "the commit".to_owned(),
        Question::Broken => "the earlier items that it breaks".to_owned(),
        Question::AlreadyPassed(tested) => format!("whether {} was already passed", tested.name),
        Question::Assumption(_) => String::new(),
    }
}

/// Writes `data` as a JSON element, and gives the length of the JSON.
fn write_element(out: &mut dyn Write, class: &str, data: &impl Serialize) -> io::Result<usize> {
    // With no `<` in it, no text can close the element.
    let json = serde_json::to_string(data)?.replace('<', "\\u003c");
    writeln!(
        out,
        "<script type=\"application/json\" class=\"{class}\">{json}</script>"
    )?;
    Ok(json.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::turn::State;
    use crate::value::Text;

    #[test]
    fn a_full_page_still_lists_every_item() {
        let mut stories = StoryWriter {
            bytes_left: 1,
            ..StoryWriter::new(&[])
        };
        let mut page = Vec::new();
        for key in ["first", "second"] {
            let item = StoredItem {
                id: 1,
                file: Text::new(),
                revision: 0,
                stale: false,
                key: key.into(),
                content: format!(r#"{{"text": "story of {key}"}}"#),
                hash: Text::new(),
                state: State::Todo,
                tries: 0,
                attempts: 0,
                length: 0,
                head: Text::new(),
                links: Vec::new(),
            };
            stories.add(&item).unwrap();
            stories.write_batch(&mut page).unwrap();
        }
        let page = String::from_utf8(page).unwrap();
        assert!(
            page.contains("story of first")
                && page.contains("\"second\"")
                && !page.contains("story of second")
        );
        assert_eq!((stories.counts.items, stories.counts.without_story), (2, 1));
    }
}
