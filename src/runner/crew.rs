//! What a loop is asked to do, and the models that it does it with.

use std::cell::Cell;

use tokio::sync::watch;

use super::session::Session;
use crate::models::{self, Halt, Model, Request};
use crate::turn::Generation;
use crate::value::Type;
use crate::{Error, Result};

/// The most jobs that a loop runs at once.
const MAX_JOBS: usize = 10_000;
/// A common rule of thumb, for a model that does not count its tokens.
const BYTES_PER_TOKEN: usize = 4;

/// The options of a loop. The models and `jobs` default to the front matter's.
#[derive(Clone, Default)]
pub struct Plan {
    /// `backend:model`.
    pub model: Option<String>,
    pub escalate_to: Option<String>,
    pub jobs: Option<usize>,
    /// How many different items to work on.
    pub max_items: Option<u64>,
    /// No turn starts once prompts and replies have used this many.
    pub max_tokens: Option<u64>,
    pub settings: models::Settings,
}

/// Tokens used by prompts and replies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spent {
    pub tokens: u64,
    /// Some were not counted by the model, and were reckoned from the text's length.
    pub estimated: bool,
}

pub(super) struct Crew {
    model: Model,
    stronger: Option<Model>,
    pub shape: Option<Type>,
    pub jobs: usize,
    pub spent: Cell<Spent>,
    /// Once true, no further call starts.
    pub stop: watch::Sender<bool>,
}

impl Crew {
    pub fn hire(session: &Session, plan: &Plan) -> Result<Self> {
        let quest = &session.documents().quest;
        let Some(first) = plan.model.as_ref().or(quest.settings.model.as_ref()) else {
            let help = "Name one with --model, as in --model ollama:gemma4:e4b, or as `model` in the front matter.";
            return Err(Error::new("the loop has no model", help));
        };
        let open = |spec: &String, is_from_plan: bool| {
            let mut settings = models::Settings { notify: session.book.notify.clone(), ..plan.settings.clone() };
            if !is_from_plan {
                settings.folder = session.places().folder().to_owned();
            }
            // One backend's key must not go to the server that was named for another.
            settings.base_url.take_if(|_| spec.split(':').next() != first.split(':').next());
            Model::open(spec, &settings)
        };
        let model = open(first, plan.model.is_some())?;
        let stronger = plan.escalate_to.as_ref().or(quest.settings.escalate_to.as_ref());
        let stronger = stronger.map(|spec| open(spec, plan.escalate_to.is_some())).transpose()?;
        let jobs = plan.jobs.or(quest.settings.jobs).unwrap_or(model.default_jobs());
        if !(1..=MAX_JOBS).contains(&jobs) {
            return Err(Error::new(format!("a loop cannot run {jobs} jobs"), format!("Ask for 1 to {MAX_JOBS}.")));
        }
        let shape = Some(quest.gate.reply_type().clone()).filter(|shape| matches!(shape, Type::Shape(_)));
        Ok(Self { model, stronger, shape, jobs, spent: Cell::default(), stop: watch::Sender::new(false) })
    }

    pub fn name(&self) -> &str {
        self.model.name()
    }

    pub async fn generate(&self, request: &Request, stronger: bool) -> Result<Generation, Halt> {
        let model = self.stronger.as_ref().filter(|_| stronger).unwrap_or(&self.model);
        let generation = model.generate(request, &self.stop.subscribe()).await?;
        let mut spent = self.spent.get();
        let asked = generation.reply.as_ref().map(|_| request.system.len() + request.prompt.len());
        let replied = generation.reply.as_ref().map(String::len);
        for (counted, bytes) in [(generation.tokens.prompt, asked), (generation.tokens.reply, replied)] {
            let reckoned = bytes.map(|bytes| bytes.div_ceil(BYTES_PER_TOKEN) as u64);
            spent.tokens = spent.tokens.saturating_add(counted.or(reckoned).unwrap_or(0));
            spent.estimated |= counted.is_none() && reckoned.is_some();
        }
        self.spent.set(spent);
        Ok(generation)
    }
}
