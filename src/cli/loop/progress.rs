//! What a loop shows as it runs: a bar on a terminal, and plain lines elsewhere.

use std::sync::Arc;
use std::time::Duration;

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::cli::notice;
use crate::cli::wording::{brief_tally, counted, explanation, headline, indented};
use crate::models::Notify;
use crate::runner::{Progress, StoredItem, Watcher};
use crate::turn::{Entry, State};
use crate::value::text;
use crate::{Interrupt, Tally};

/// With no more open items than this, every attempt is shown.
const MAX_ITEMS_SHOWN: u64 = 50;
/// With more items, only troubles are shown, and only this many.
const MAX_TROUBLES_SHOWN: u64 = 50;
/// How many characters of a submission are shown.
const SUBMISSION_WIDTH: usize = 200;
/// How often progress is printed where there is no bar.
const LINE_INTERVAL: Duration = Duration::from_secs(10);
/// Likewise while batches are waited for, which may take a day.
const BATCH_LINE_INTERVAL: Duration = Duration::from_secs(600);

/// Shows a loop's progress on standard error.
pub struct ProgressView {
    /// It stays hidden unless standard error is a terminal.
    bar: ProgressBar,
    /// `None` once the user has been told of it.
    interrupt: Option<Interrupt>,
    /// A trial's attempts are its output, so they are not shown as they are made.
    is_trial: bool,
    is_in_batches: bool,
    shows_every_attempt: bool,
    troubles: u64,
    /// How many items were concluded before this run. They do not count towards its pace.
    concluded_before: u64,
    /// How far into the run the last line of progress was printed.
    last_line_at: Duration,
}

impl ProgressView {
    pub fn new(is_trial: bool) -> Self {
        let style = ProgressStyle::with_template("{bar:20} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self {
            bar: ProgressBar::hidden().with_style(style),
            interrupt: None,
            is_trial,
            is_in_batches: false,
            shows_every_attempt: false,
            troubles: 0,
            concluded_before: 0,
            last_line_at: Duration::ZERO,
        }
    }

    /// This view, for a loop that sends batches or for one that does not.
    pub fn in_batches(self, is_in_batches: bool) -> Self {
        Self {
            is_in_batches,
            ..self
        }
    }

    /// A callback that prints a session's notices above the bar.
    pub fn notify(&self) -> Notify {
        let bar = self.bar.clone();
        Arc::new(move |line| bar.suspend(|| notice(line)))
    }

    /// Once `interrupt` is raised, the view says that the loop is stopping.
    pub fn announce_when_raised(&mut self, interrupt: Interrupt) {
        self.interrupt = Some(interrupt);
    }

    /// Takes the bar away.
    pub fn close(self) {
        self.bar.finish_and_clear();
    }

    fn line_interval(&self) -> Duration {
        if self.is_in_batches {
            BATCH_LINE_INTERVAL
        } else {
            LINE_INTERVAL
        }
    }

    fn say(&self, line: &str) {
        self.bar.suspend(|| notice(line));
    }

    /// Such as `3/10 | 1.5/s, 5s left | 2,400 tokens | $0.02 | TODO 7, PASS 3`.
    fn status_line(&self, progress: &Progress) -> String {
        let tally = &progress.tally;
        let mut parts = vec![format!("{}/{}", tally.concluded(), tally.total())];
        parts.extend(self.pace(progress).filter(|_| !self.is_in_batches));
        parts.push(format!("{} tokens", HumanCount(progress.spent.tokens)));
        if progress.spent.cost.is_worth_showing() {
            parts.push(progress.spent.cost.to_string());
        }
        parts.push(brief_tally(tally));
        parts.join(" | ")
    }

    /// The pace and the time left. There is none until this run has concluded an item.
    fn pace(&self, progress: &Progress) -> Option<String> {
        let tally = &progress.tally;
        let concluded = tally.concluded().saturating_sub(self.concluded_before);
        let per_second = concluded as f64 / progress.elapsed.as_secs_f64();
        let seconds_left = tally.in_state(State::Todo) as f64 / per_second;
        let left = HumanDuration(Duration::try_from_secs_f64(seconds_left).ok()?);
        Some(if per_second < 1.0 {
            format!("{:.1}/min, {left:#} left", per_second * 60.0)
        } else {
            format!("{per_second:.1}/s, {left:#} left")
        })
    }
}

impl Watcher for ProgressView {
    fn stage_started(&mut self, quest: &std::path::Path) {
        self.last_line_at = Duration::ZERO;
        self.say(&format!("Running {}.", quest.display()));
    }

    fn started(&mut self, tally: &Tally, model: &str, jobs: usize) {
        let open = tally.in_state(State::Todo);
        self.shows_every_attempt = open <= MAX_ITEMS_SHOWN;
        self.concluded_before = tally.concluded();
        self.last_line_at = Duration::ZERO;
        if open > 0 {
            let items = counted(open, "open item");
            let how = match self.is_in_batches {
                true => "in batches".to_owned(),
                false => format!("{jobs} at a time"),
            };
            self.say(&format!("Working on {items} with {model}, {how}."));
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }

    fn saved(&mut self, item: &StoredItem, entry: &Entry) {
        let is_trouble = entry.trouble().is_some();
        self.troubles += u64::from(is_trouble);
        let is_worth_telling = is_trouble && self.troubles <= MAX_TROUBLES_SHOWN;
        if !self.is_trial && (self.shows_every_attempt || is_worth_telling) {
            self.say(&describe_attempt(item, entry));
        }
    }

    fn progressed(&mut self, progress: &Progress) {
        if self.interrupt.as_ref().is_some_and(Interrupt::is_raised) {
            self.interrupt = None;
            self.say(match self.is_in_batches {
                true => "Stopping. The batches that were sent go on, and the next run collects them.",
                false => "Recording the calls in flight, then stopping. Interrupt again to leave at once.",
            });
        }
        if !self.bar.is_hidden() {
            self.bar.set_length(progress.tally.total());
            self.bar.set_position(progress.tally.concluded());
            self.bar.set_message(self.status_line(progress));
        } else if progress.elapsed >= self.last_line_at + self.line_interval() {
            self.last_line_at = progress.elapsed;
            notice(self.status_line(progress));
        }
    }
}

/// An entry's headline, with its submission and its feedback or trouble below.
fn describe_attempt(item: &StoredItem, entry: &Entry) -> String {
    let mut lines = vec![headline(&item.key, item.attempts, entry)];
    if let Some(attempt) = &entry.attempt
        && let Some(submission) = &attempt.submission
        && submission
            .as_text()
            .is_none_or(|reply| !text::is_blank(reply))
    {
        let json = submission.to_json();
        lines.push(indented(&text::truncate(&json, SUBMISSION_WIDTH)));
    }
    lines.extend(explanation(entry));
    lines.join("\n")
}
