//! Answers to what a gate asks of the outside world: pages, mail servers, files, commands and
//! hosts.

mod address;
mod checkout;
mod command;
mod dns;
mod file;
mod host;
mod html;
mod outcome;
mod page;
mod retry;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use self::retry::{FetchError, with_retries};
pub use checkout::CheckoutPlace;
pub(crate) use command::passed_variables;
pub(crate) use file::permitted_file;
pub use host::ProcessHost;

use crate::environment::Environment;
use crate::eval::{Answer, Call, CallKind, Host, Question};

use crate::value::Value;

/// The most bytes that a ground may hold.
pub(crate) const MAX_GROUND: usize = 16 << 20;

/// A host that several jobs take turns to call.
pub type SharedHost = Arc<Mutex<dyn Host + Send>>;

/// What a document's grounds may reach, and how.
#[derive(Clone)]
pub struct GroundsConfig {
    /// The document's folder.
    pub folder: PathBuf,
    /// The hosts whose pages may be fetched though their addresses are not public.
    pub allow_hosts: Vec<String>,
    /// The variables that commands are given, beyond the usual few.
    pub pass_env: Vec<String>,
    /// Files that `the file at` must not read. Those that SQLite keeps beside them are covered too.
    pub forbidden: Vec<PathBuf>,
    /// What answers the document's calls to a host.
    pub host: Option<SharedHost>,
    /// The DNS server to ask, in place of the one in `REINS_DNS` or else the system's.
    pub name_server: Option<SocketAddr>,
    /// The limit on fetching one page, with its redirects.
    pub page_timeout: Duration,
    /// Where `REINS_DNS` and the commands' variables come from.
    pub environment: Environment,
}

impl Default for GroundsConfig {
    fn default() -> Self {
        Self {
            folder: PathBuf::from("."),
            allow_hosts: Vec::new(),
            pass_env: Vec::new(),
            forbidden: Vec::new(),
            host: None,
            name_server: None,
            page_timeout: Duration::from_secs(15),
            environment: Environment::default(),
        }
    }
}

/// What is being judged.
#[derive(Clone, Copy)]
pub struct GroundContext<'a> {
    /// What a command gets on its standard input.
    pub reply: &'a str,
    /// What a command finds in the file `$REINS_ITEM`.
    pub item: &'a Value,
    /// What a host is shown.
    pub context: &'a Value,
}

/// The outside world of one document, to be shared by all the jobs of a run.
pub struct Grounds {
    config: GroundsConfig,
    dns: Arc<dns::Dns>,
    pages: page::Pages,
}

impl Grounds {
    /// Opens nothing: each client is built when it is first needed.
    pub fn new(config: GroundsConfig) -> Self {
        let dns = Arc::new(dns::Dns::new(&config));
        Self {
            pages: page::Pages::new(&config, dns.clone()),
            dns,
            config,
        }
    }

    /// How they were set up.
    pub fn config(&self) -> &GroundsConfig {
        &self.config
    }

    /// Begins one attempt's questions.
    pub fn for_attempt(&self) -> AttemptGrounds<'_> {
        AttemptGrounds {
            grounds: self,
            scratch: None,
        }
    }

    async fn ask_host(&self, kind: CallKind, call: &Call, context: &Value) -> Answer {
        let Some(host) = self.config.host.clone() else {
            return Answer::Trouble(format!(
                "`{}` needs a host; give one with --host",
                call.name
            ));
        };
        let call = call.clone();
        let context = context.clone();
        let ask = move || {
            host.lock()
                .unwrap_or_else(PoisonError::into_inner)
                .ask(kind, &call, &context)
        };
        tokio::task::spawn_blocking(ask)
            .await
            .unwrap_or_else(|error| Answer::Trouble(format!("the host failed: {error}")))
    }
}

/// One attempt's dealings with the outside. Dropping it removes the attempt's scratch folder.
pub struct AttemptGrounds<'a> {
    grounds: &'a Grounds,
    scratch: Option<tempfile::TempDir>,
}

impl AttemptGrounds<'_> {
    /// A definite answer, even a bad one, is a value. No answer is trouble.
    pub async fn answer(&mut self, question: &Question, judged: GroundContext<'_>) -> Answer {
        let grounds = self.grounds;
        let config = &grounds.config;
        let found = match question {
            Question::Page(address) => with_retries(|| grounds.pages.fetch(address)).await,
            Question::MailServers(domain) => {
                with_retries(|| grounds.dns.mail_servers(domain)).await
            }
            Question::File(path) => file::read(config, path),
            Question::Command {
                words,
                within_seconds,
            } => command::run(config, &mut self.scratch, words, *within_seconds, judged).await,
            Question::Predicate(call) => {
                return grounds
                    .ask_host(CallKind::Predicate, call, judged.context)
                    .await;
            }
            Question::Value(call) => {
                return grounds
                    .ask_host(CallKind::Value, call, judged.context)
                    .await;
            }
            Question::BeforeChange(_) | Question::Change | Question::Commit | Question::Broken => {
                Err("there is no change to a repository here to judge".to_owned())
            }
            // Whoever has a Log answers this before it gets here.
            Question::AlreadyPassed(_) => Ok(Value::Bool(false)),
            Question::Assumption(_) => Ok(Value::Null),
        };
        match found {
            Ok(value) => Answer::Value(value),
            Err(reason) => Answer::Trouble(reason),
        }
    }
}

fn too_large(what: &str) -> String {
    format!(
        "{what} is larger than the limit of {} MiB for a ground",
        MAX_GROUND >> 20
    )
}
