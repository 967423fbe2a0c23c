//! The models that generate replies: one adapter a file, under one policy for waits and failures.
//!
//! [`ModelClient::generate`] is the way in. `calls` makes one turn's calls, each through an
//! adapter: a `service` over HTTP, an `agent`'s program, `exec`, `answers` or a [`custom`] model.
//! An adapter makes one call and says whose fault a failure is. What to do about it is decided in
//! `calls`, from what all the jobs have told the `meter`, the `rate_limiter` and `blame`.

/// A JSON object in the order written, without the fields that are null.
macro_rules! object {
    ($($name:tt: $value:expr),* $(,)?) => {{
        use $crate::value::Value;
        let fields = [$(($name, Value::from($value))),*];
        Value::object(fields.into_iter().filter(|(_, value)| !value.is_null()))
    }};
}

mod accounts;
mod agent;
mod answers;
mod attachment;
mod batch_client;
mod blame;
mod cache;
mod calls;
pub mod custom;
mod envelope;
mod exec;
mod failure;
mod meter;
mod outcome;
mod price;
mod process;
mod provider_error;
mod rate_limiter;
mod received;
mod schema;
mod service;
mod spec;
mod usage;
mod usage_limit;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::sync::watch;

pub(crate) use self::accounts::BatchForecast;
use self::accounts::{Accounts, ReplyCap, with_estimates};
pub use self::agent::InteractiveAgent;
pub use self::attachment::Attachment;
pub(crate) use self::batch_client::{BatchClient, BatchResult, BatchSearch, LostBatch};
use self::blame::BlameTracker;
use self::cache::CacheWarmer;
use self::calls::Calls;
use self::custom::CustomModel;
use self::failure::{CallFailure, FailedCall};
pub use self::meter::{Meter, Spent};
use self::outcome::{Bill, CallOutcome};
pub use self::price::Price;
use self::price::PriceList;
use self::rate_limiter::RateLimiter;
use self::received::ReceivedReply;
pub(crate) use self::service::batch::{BatchFailure, BatchFile, RemoteBatch};
use self::spec::{Backend, Spec};
use crate::environment::{Environment, Secrets};
use crate::turn::{Generation, ModelCall, Tokens, digest};
use crate::value::{Text, Type, Value, text};
use crate::{Error, Result};

/// The most that is read of a reply with its envelope: well past the longest that a gate judges.
const MAX_ENVELOPE: usize = 64 << 20;
/// How much is kept of a provider's message.
const MAX_MESSAGE_LENGTH: usize = 600;
/// How much is recorded of the name that a service gives for its model.
const MAX_NAME_LENGTH: usize = 200;

/// Becomes true when the run is to start no further call.
pub type StopFlag = watch::Receiver<bool>;
/// Shows a line to the person who is watching.
pub type Notify = Arc<dyn Fn(&str) + Send + Sync>;

/// How a run reaches its models, and how long it waits for them.
#[derive(Clone)]
pub struct ModelOptions {
    /// How long to go on repeating a call that may succeed later.
    pub patience: Duration,
    /// The time limit on one call.
    pub timeout: Duration,
    /// The most calls that may start in a minute.
    pub requests_per_minute: Option<u32>,
    /// The server, in place of the one that the environment names.
    pub base_url: Option<String>,
    /// Where `exec:` runs and the path of `answers:` starts.
    pub folder: PathBuf,
    /// Where servers and keys come from, and what programs are given.
    pub environment: Environment,
    /// Told why calls are waiting, once in ten seconds at most.
    pub notify: Notify,
}

impl Default for ModelOptions {
    fn default() -> Self {
        Self {
            patience: Duration::from_secs(120),
            timeout: Duration::from_secs(900),
            requests_per_minute: None,
            base_url: None,
            folder: PathBuf::from("."),
            environment: Environment::default(),
            notify: Arc::new(|_| {}),
        }
    }
}

/// What a model is asked, for one try at one item.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The item's key.
    pub key: Text,
    /// The system text, which may be empty.
    pub system: String,
    /// How much of the start of `system` is the same for every item, and so worth caching.
    pub shared_bytes: usize,
    /// The prompt, with the feedback on any earlier try.
    pub prompt: String,
    /// The images and PDFs that go with the prompt.
    pub attachments: Vec<Attachment>,
    /// The submission's shape, if the quest declares one.
    #[doc(hidden)]
    pub shape: Option<Type>,
    /// How many of the item's attempts have been judged so far.
    pub judged: usize,
    /// In a quest on a repository, where the change is to be made.
    pub workspace: Option<crate::repository::Workspace>,
    /// There, the programs that the gate runs, and which an agent may therefore run too.
    #[doc(hidden)]
    pub programs: Vec<Text>,
}

impl Request {
    /// The JSON Schema of the reply, if the quest declares a shape.
    pub fn schema(&self) -> Option<Value> {
        self.shape.as_ref().map(Type::json_schema)
    }

    /// The length of the system text and the prompt.
    pub(crate) fn text_bytes(&self) -> usize {
        self.system.len() + self.prompt.len()
    }

    /// A hash of all that a model is shown. A reply to one request answers any with the same.
    pub(crate) fn fingerprint(&self) -> Text {
        let schema = self.schema().unwrap_or_default().to_json();
        let files = self.attachments.iter().map(|it| it.file.hash.as_str());
        digest(
            [&*self.system, &self.prompt, &schema]
                .into_iter()
                .chain(files),
        )
    }
}

/// Why there is no generation to record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    /// No item can succeed until the user changes something, so the run stops.
    Fatal(Error),
    /// [`StopFlag`] was raised, or the budget ran out, before any call that may have been billed.
    Interrupted,
    /// The request is for a batch, and there is no reply to it yet.
    Deferred,
}

enum Adapter {
    Service(Box<service::Service>),
    Agent(agent::AgentCli),
    Exec(exec::Exec),
    Answers(answers::PreparedAnswers),
    Custom(CustomModel),
}

/// One model with the policy for calling it: rate limits, repeats, blame and the budget. All the
/// jobs of a run share it.
pub struct ModelClient {
    name: Text,
    /// The name with its options, as it was written. A caller's own model has none.
    spec: Text,
    cache_warmer: CacheWarmer,
    adapter: Adapter,
    rate_limiter: RateLimiter,
    blame: BlameTracker,
    accounts: Accounts,
    meter: Arc<Meter>,
    secrets: Secrets,
    patience: Duration,
    fatal: OnceLock<Error>,
}

impl ModelClient {
    /// Has a budget expect the first call to use no less than this.
    pub(crate) fn expect_at_least(&self, usual: Tokens) {
        self.accounts.expect_at_least(usual);
    }

    /// Prepares `backend:model[?option=value&…]`. Nothing is called yet.
    pub fn open(written: &str, options: &ModelOptions) -> Result<Self> {
        let spec = Spec::parse(written)?;
        let name = spec.name.clone();
        let mut secrets = match spec.backend {
            Backend::Service(_) | Backend::Answers => Secrets::default(),
            Backend::Agent(_) | Backend::Exec => options.environment.secrets_of_a_model_program(),
        };
        let mut accounts = spec.accounts(None, None);
        let adapter = match spec.backend {
            Backend::Service(api) => {
                let service = service::Service::open(api, spec, options, &mut secrets)?;
                accounts = service.accounts();
                Adapter::Service(Box::new(service))
            }
            Backend::Agent(driver) => Adapter::Agent(agent::AgentCli::new(driver, spec, options)),
            Backend::Exec => Adapter::Exec(exec::Exec::open(&spec.model, options)?),
            Backend::Answers => {
                let path = options.folder.join(spec.model);
                Adapter::Answers(answers::PreparedAnswers::open(&path)?)
            }
        };
        Ok(Self {
            spec: written.trim().into(),
            ..Self::new(name, adapter, accounts, secrets, options)
        })
    }

    /// Prepares a caller's own model. Nothing is called yet.
    pub fn custom(model: Arc<dyn custom::Model>, options: &ModelOptions) -> Self {
        let name = model.name().to_owned();
        let prices = model.price().map_or(PriceList::Unknown, PriceList::Given);
        let accounts = Accounts::new(prices, None, ReplyCap::None);
        let adapter = Adapter::Custom(CustomModel {
            model,
            timeout: options.timeout,
        });
        // Like a program, it may use any key in the environment.
        let secrets = options.environment.secrets_of_a_model_program();
        Self::new(name, adapter, accounts, secrets, options)
    }

    fn new(
        name: String,
        adapter: Adapter,
        accounts: Accounts,
        secrets: Secrets,
        options: &ModelOptions,
    ) -> Self {
        Self {
            name: secrets.hide_in_label(name).into(),
            spec: Text::new(),
            cache_warmer: CacheWarmer::default(),
            adapter,
            rate_limiter: RateLimiter::new(options),
            blame: BlameTracker::default(),
            accounts,
            meter: Arc::default(),
            secrets,
            patience: options.patience,
            fatal: OnceLock::new(),
        }
    }

    /// This model, with its calls counted and limited by `meter`.
    #[must_use]
    pub fn metered(self, meter: Arc<Meter>) -> Self {
        Self { meter, ..self }
    }

    /// `backend:model`, as it is shown and logged.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name with its options, from which it can be opened again.
    pub(crate) fn spec(&self) -> &str {
        &self.spec
    }

    /// Whether the cost of its calls will be known.
    pub fn has_price(&self) -> bool {
        // Claude Code says what each call cost, whichever model it chose.
        let reports_cost = self.name.split(':').next() == Some("claude");
        reports_cost || self.accounts.has_price()
    }

    /// Whether it is a vendor's API, which can do nothing but reply.
    pub(crate) fn only_replies(&self) -> bool {
        matches!(self.adapter, Adapter::Service(_))
    }

    /// How many files each call in flight keeps open: a connection, or a program's pipes.
    pub(crate) fn files_per_call(&self) -> usize {
        match &self.adapter {
            Adapter::Service(_) => 1,
            Adapter::Agent(_) | Adapter::Exec(_) => 5,
            Adapter::Answers(_) | Adapter::Custom(_) => 0,
        }
    }

    /// How many calls to make at once when the user does not say.
    pub fn default_jobs(&self) -> usize {
        match &self.adapter {
            Adapter::Service(service) => service.default_jobs(),
            Adapter::Agent(_) => 2,
            Adapter::Exec(_) | Adapter::Answers(_) => 1,
            Adapter::Custom(custom) => custom.model.default_jobs(),
        }
    }

    /// Gets one reply, repeating a call that may succeed later. A call in flight is always
    /// finished, and once a call may have been billed there is always a generation to record.
    pub async fn generate(&self, request: &Request, stop: &StopFlag) -> Result<Generation, Halt> {
        let _first_call = match &self.adapter {
            Adapter::Service(service) if service.marks_cache() => {
                self.cache_warmer.wait(request).await
            }
            _ => None,
        };
        Calls::new(self, request, stop).run().await
    }

    /// A fault that must stop the run, but was given as trouble so that its turn's calls are
    /// recorded.
    pub fn fatal(&self) -> Option<&Error> {
        self.fatal.get()
    }

    /// How many turns keep failing, and wait for other items to show whether the service is at
    /// fault.
    pub fn stuck_turns(&self) -> usize {
        if self.is_patient() {
            self.blame.stuck_turns()
        } else {
            0
        }
    }

    /// Whether an outage is waited out. A user's own command that fails is more likely broken.
    fn is_patient(&self) -> bool {
        !matches!(self.adapter, Adapter::Exec(_) | Adapter::Answers(_))
    }

    async fn call(&self, request: &Request, continuation: Option<&str>) -> CallOutcome {
        match &self.adapter {
            Adapter::Service(service) => service.call(request, continuation).await,
            Adapter::Agent(agent) => CallOutcome::from_result(agent.call(request).await),
            Adapter::Exec(exec) => CallOutcome::from_result(exec.call(request).await),
            Adapter::Answers(answers) => CallOutcome::from_result(answers.call(request)),
            Adapter::Custom(custom) => custom.call(request).await,
        }
    }

    /// Prices a call that has ended and charges it to the budget. The result is for the Log.
    fn charge(&self, prompt_bytes: usize, bill: Bill, failure: Option<&CallFailure>) -> ModelCall {
        let call = ModelCall {
            failure: failure.map(|failure| self.sanitize(failure.detail().to_owned())),
            ..self.price(prompt_bytes, &bill)
        };
        self.meter
            .charge(&call, with_estimates(prompt_bytes, &bill).total());
        call
    }

    /// A call that has ended, with its cost.
    fn price(&self, prompt_bytes: usize, bill: &Bill) -> ModelCall {
        let answered_by = bill.model.as_ref().map(|name| {
            let name = self.secrets.hide_in_label(name.to_string());
            text::truncate(&name, MAX_NAME_LENGTH).into()
        });
        ModelCall {
            model: answered_by,
            tokens: bill.tokens,
            cost: self.accounts.settle(prompt_bytes, bill),
            ..ModelCall::default()
        }
    }

    /// A service's words as one short, safe line. Secrets go first, or the cut could leave half of
    /// one.
    fn sanitize(&self, message: String) -> String {
        let message = text::truncate(&self.secrets.hide_in_message(message), MAX_MESSAGE_LENGTH);
        text::escape_controls(&text::one_line(&message)).into_owned()
    }
}
