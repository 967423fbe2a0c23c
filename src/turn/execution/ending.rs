//! How a turn ends: what it saves, and what follows it.

use super::{TurnExecution, TurnOutcome, TurnRequest};
use crate::eval::{Ending, Need};
use crate::turn::{Attempt, Driver, Entry, Sequel, TroubleKind, Verb};

impl TurnExecution<'_> {
    /// The entry to write, if there is an attempt or a change to the item that the Log lacks.
    pub(super) fn save(&mut self) -> Option<TurnRequest> {
        let has_attempt = self.current.has_unsaved_attempt();
        if !self.current.save() {
            return None;
        }
        let has_prompts = !self.system.is_empty() || !self.prompt.is_empty();
        let attempt = has_attempt.then(|| Attempt {
            system: has_prompts.then(|| self.system.clone()),
            prompt: has_prompts.then(|| self.prompt.clone()),
            ..std::mem::take(&mut self.attempt)
        });
        let state = self.current.state;
        let entry = Entry {
            stamp: self.stamp.clone(),
            driver: Some(self.current.driver),
            streaks: self.initial_streaks,
            state,
            tries: self.current.tries,
            attempt,
            review: None,
            mark: None,
            withheld: !state.is_open() && self.skips_export(),
        };
        Some(TurnRequest::Save(Box::new(entry)))
    }

    /// Whether this turn, whose item is locked, will end without taking its `export` step.
    ///
    /// The Log must learn this together with the lock, as the results file is written from the Log
    /// alone. Nothing after a lock can change what the rules read, so a copy of the cascade can
    /// be run ahead to find out.
    fn skips_export(&self) -> bool {
        if !self.turn.exports() || self.outcome.export {
            return false;
        }
        let context = self.current.context_for(self.turn);
        let mut ahead = self.cascade.clone();
        loop {
            match ahead.advance(&context) {
                Need::Act(action) if self.turn.verbs[action] != Verb::Export => ahead.acted(Ok(())),
                need => return matches!(need, Need::Done(Ending::Ok)),
            }
        }
    }

    /// Ends the turn. Changes to the item that were not saved are dropped, but a reply or trouble
    /// is always saved: then this is called again once that is done.
    ///
    /// A `failure` of the document itself is ITEM trouble, unless other trouble came first.
    pub(super) fn finish(&mut self, failure: Option<String>) -> TurnRequest {
        let (stored_state, stored_tries) = self.current.stored;
        self.current.state = stored_state;
        self.current.tries = stored_tries;

        if let Some(failure) = &failure
            && !self.current.saved
            && self.current.trouble.is_none()
        {
            self.attempt.verdict = None;
            self.attempt.submission = None;
            self.current.verdict = None;
            self.current.root_cause = None;
            self.record_item_trouble(format!("the turn stopped: {failure}"));
        }
        if self.current.owes_attempt()
            && let Some(request) = self.save()
        {
            return request;
        }
        TurnRequest::Finished(self.final_outcome(failure))
    }

    /// Decides what follows the turn. No driver decides this for itself.
    fn final_outcome(&self, mut failure: Option<String>) -> TurnOutcome {
        let current = &self.current;
        let is_halting = self.outcome.halt.is_some();
        let has_trouble = current.trouble.is_some();
        let must_wait = matches!(
            current.trouble,
            Some(TroubleKind::Service | TroubleKind::Conflict)
        );
        let counted_try = current.tries > self.initial_tries;
        let is_manual = current.driver != Driver::Loop;

        let sequel = if !current.state.is_open() {
            Sequel::Concluded
        } else if self.is_set_aside || failure.is_some() {
            Sequel::SetAside
        } else if must_wait || (is_halting && has_trouble) {
            Sequel::Later
        } else if counted_try || is_halting || (is_manual && !has_trouble) {
            Sequel::Again
        } else {
            // Only a turn that could not be proved to end comes here under `loop`.
            failure = Some("it counted no try, locked nothing and set nothing aside".to_owned());
            Sequel::SetAside
        };
        TurnOutcome {
            sequel,
            failure,
            ..self.outcome.clone()
        }
    }
}
