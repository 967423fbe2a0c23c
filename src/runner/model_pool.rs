//! What a loop is asked to do, and the models that it does it with.

use std::path::Path;
use std::sync::Arc;

use tokio::sync::watch;

use crate::models::custom::Model;
use crate::models::{Halt, Meter, ModelClient, ModelOptions, Notify, Request, Spent};
use crate::turn::{Dollars, Generation, Quest};
use crate::value::Type;
use crate::{Error, ErrorKind, Result, platform};

/// The most jobs that a loop runs at once.
const MAX_JOBS: usize = 10_000;
/// The most turns that are started beyond the number of jobs, to learn why the others are stuck.
const MAX_EXTRA_TURNS: usize = 3;
/// How many open files are allowed for beside the models': the Log, the results and the like.
const OTHER_FILES: usize = 64;

/// The options of a loop. The models and `jobs` default to the front matter's.
#[derive(Clone, Default)]
pub struct Plan {
    /// The model, as `backend:model`.
    pub model: Option<String>,
    /// The stronger model that the turn may call, as `backend:model`.
    pub escalate_to: Option<String>,
    /// How many calls to make at once.
    pub jobs: Option<usize>,
    /// How many different items to work on.
    pub max_items: Option<u64>,
    /// No call starts once prompts and replies have used this many tokens.
    pub max_tokens: Option<u64>,
    /// No call starts that is expected to take the cost past this, with the calls in flight. Every
    /// model must then have a price.
    pub max_cost: Option<Dollars>,
    /// Whether to send the requests in batches, at half price. A trial takes no notice of it.
    pub batch: bool,
    /// Whether only to cancel the pending batches, and record the replies that they have.
    pub cancel_batches: bool,
    /// Time limits, pacing, and where servers and keys come from.
    pub settings: ModelOptions,
}

impl Plan {
    /// This plan with what is left of its budgets once `spent` is gone, for runs that share them.
    #[must_use]
    pub fn after(&self, spent: Spent) -> Self {
        Self {
            max_tokens: self
                .max_tokens
                .map(|most| most.saturating_sub(spent.tokens)),
            max_cost: self
                .max_cost
                .map(|most| most.saturating_sub(spent.cost.known)),
            ..self.clone()
        }
    }
}

/// Models that a caller implements. Each takes the place of any that is named.
#[derive(Clone, Default)]
pub(super) struct CustomModels {
    pub model: Option<Arc<dyn Model>>,
    pub stronger: Option<Arc<dyn Model>>,
}

/// The models of one loop, which all its jobs share.
pub(super) struct ModelPool {
    model: ModelClient,
    /// The ladder that a turn may climb, from its lowest rung.
    stronger: Vec<ModelClient>,
    /// The submission's shape, if the quest declares one.
    pub reply_shape: Option<Type>,
    pub jobs: usize,
    /// The first model's.
    options: ModelOptions,
    pub meter: Arc<Meter>,
    /// Once true, no further call starts.
    pub stop: watch::Sender<bool>,
}

/// Where a model comes from. The first of these that gives one wins.
enum ModelChoice<'a> {
    Custom(&'a Arc<dyn Model>),
    Plan(&'a str),
    FrontMatter(&'a str),
}

impl<'a> ModelChoice<'a> {
    fn first_of(
        custom: &'a Option<Arc<dyn Model>>,
        plan: &'a Option<String>,
        front_matter: &'a Option<String>,
    ) -> Option<Self> {
        let custom = custom.as_ref().map(Self::Custom);
        custom
            .or(plan.as_deref().map(Self::Plan))
            .or(front_matter.as_deref().map(Self::FrontMatter))
    }

    /// The `backend` of `backend:model`. A caller's own model has none.
    fn backend(&self) -> Option<&'a str> {
        match self {
            Self::Custom(_) => None,
            Self::Plan(spec) | Self::FrontMatter(spec) => spec.split(':').next(),
        }
    }

    fn open(&self, mut options: ModelOptions, quest_folder: &Path) -> Result<ModelClient> {
        match self {
            Self::Custom(model) => Ok(ModelClient::custom(Arc::clone(model), &options)),
            Self::Plan(spec) => ModelClient::open(spec, &options),
            Self::FrontMatter(spec) => {
                // A path in the front matter starts at the quest.
                options.folder = quest_folder.to_owned();
                ModelClient::open(spec, &options)
            }
        }
    }
}

impl ModelPool {
    /// Prepares the models for `quest`, which is in `folder`. Nothing is called yet.
    pub fn open(
        plan: &Plan,
        custom: &CustomModels,
        quest: &Quest,
        folder: &Path,
        notify: &Notify,
    ) -> Result<Self> {
        let front_matter = &quest.settings;
        let choice = ModelChoice::first_of(&custom.model, &plan.model, &front_matter.model)
            .ok_or_else(no_model)?;
        let ladder = match ModelChoice::first_of(&custom.stronger, &plan.escalate_to, &None) {
            Some(given) => vec![given],
            None => Vec::from_iter(
                front_matter
                    .escalate_to
                    .iter()
                    .map(|it| ModelChoice::FrontMatter(it)),
            ),
        };

        let options = ModelOptions {
            notify: notify.clone(),
            ..plan.settings.clone()
        };
        let model = choice.open(options.clone(), folder)?;
        let mut stronger = Vec::new();
        for stronger_choice in ladder {
            let mut options = options.clone();
            // One backend's key must not go to the server that was named for another.
            if stronger_choice.backend() != choice.backend() {
                options.base_url = None;
            }
            stronger.push(stronger_choice.open(options, folder)?);
        }

        let jobs = plan.jobs.or(front_matter.jobs);
        let jobs = jobs.unwrap_or(model.default_jobs());
        if !(1..=MAX_JOBS).contains(&jobs) {
            return Err(Error::of(
                ErrorKind::Usage,
                format!("a loop cannot run {jobs} jobs"),
                format!("Ask for 1 to {MAX_JOBS}."),
            ));
        }

        let models = std::iter::once(&model).chain(&stronger);
        let files_per_job = models.map(ModelClient::files_per_call).sum();
        let jobs = within_file_limit(jobs, files_per_job, notify);

        let reply_type = quest.gate.reply_type();
        let meter = Arc::new(Meter::new(plan.max_tokens, jobs).with_max_cost(plan.max_cost));
        let pool = Self {
            model: model.metered(meter.clone()),
            stronger: Vec::from_iter(stronger.into_iter().map(|it| it.metered(meter.clone()))),
            reply_shape: matches!(reply_type, Type::Shape(_)).then(|| reply_type.clone()),
            jobs,
            options,
            meter,
            stop: watch::Sender::new(false),
        };
        if plan.max_cost.is_some() {
            pool.require_prices("--max-cost")?;
        }
        if plan.batch && !plan.cancel_batches {
            pool.models()
                .try_for_each(|model| model.batches().map(drop))?;
        }
        Ok(pool)
    }

    /// Refuses a model that has no price, on behalf of what `needs` one.
    pub fn require_prices(&self, needs: &str) -> Result<()> {
        let unpriced = self.models().find(|model| !model.has_price());
        unpriced.map_or(Ok(()), |model| Err(no_price(needs, model.name())))
    }

    /// The name of the first model.
    pub fn name(&self) -> &str {
        self.model.name()
    }

    /// Gets one reply: from the model at this `rung`.
    pub async fn generate(&self, request: &Request, rung: usize) -> Result<Generation, Halt> {
        self.at(rung)
            .generate(request, &self.stop.subscribe())
            .await
    }

    /// The model that is `rung` steps up the ladder, or else its top.
    pub fn at(&self, rung: usize) -> &ModelClient {
        let climbed = self.stronger.iter().take(rung).next_back();
        climbed.unwrap_or(&self.model)
    }

    /// Prepares the model that a batch is for, which need not be one of this run's.
    pub fn open_for_batches(&self, spec: &str) -> Result<ModelClient> {
        let mut options = self.options.clone();
        if spec.split(':').next() != self.model.name().split(':').next() {
            options.base_url = None;
        }
        ModelClient::open(spec, &options)
    }

    /// How many turns may run now. When every job is stuck, one more item is tried, as only another
    /// item can show whose fault that is. The meter still allows no more calls at once than `jobs`.
    pub fn turns_at_once(&self) -> usize {
        let stuck: usize = self.models().map(ModelClient::stuck_turns).sum();
        (stuck + 1).clamp(self.jobs, self.jobs + MAX_EXTRA_TURNS)
    }

    /// A fault that a model has met, and that must stop the run.
    pub fn fatal(&self) -> Option<&Error> {
        self.models().find_map(ModelClient::fatal)
    }

    pub fn models(&self) -> impl Iterator<Item = &ModelClient> {
        std::iter::once(&self.model).chain(&self.stronger)
    }
}

/// Raises the limit on open files to suit `jobs`, and gives as many of them as it then allows.
fn within_file_limit(jobs: usize, files_per_job: usize, notify: &Notify) -> usize {
    // A job's grounds may open files too, and so may a caller's own model.
    let wanted = OTHER_FILES + jobs * (files_per_job + 2);
    let limit = platform::allow_open_files(wanted as u64);
    let spare = usize::try_from(limit)
        .unwrap_or(usize::MAX)
        .saturating_sub(OTHER_FILES);
    let allowed = spare
        .checked_div(files_per_job)
        .unwrap_or(jobs)
        .clamp(1, jobs);
    if allowed < jobs {
        notify(&format!(
            "warning: only {limit} files may be open at once, so {allowed} of the {jobs} jobs \
             will run\n  help: Raise the limit that `ulimit -Hn` shows."
        ));
    }
    allowed
}

fn no_price(needs: &str, model: &str) -> Error {
    let help = if model.starts_with("exec:") || model.starts_with("answers:") {
        "This backend has no prices. Use --max-tokens or --max-items instead."
    } else {
        "Add its dollars for a million tokens in and out to its name, as in `?price=3/15`. For a \
         model that is free, add `?price=0/0`."
    };
    let cause = format!("{needs} needs a price, and none is known for `{model}`");
    Error::of(ErrorKind::Usage, cause, help)
}

fn no_model() -> Error {
    Error::of(
        ErrorKind::Usage,
        "the loop has no model",
        "Name one with --model, as in --model ollama:gemma4:e4b, or as `model` in the front \
         matter.",
    )
}
