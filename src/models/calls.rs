//! The calls that one turn makes for one reply: when a failed call is repeated, and when it is
//! given up.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use tokio::time::Instant;

use super::blame::NextMove;
use super::failure::CallFailure;
use super::meter::Reservation;
use super::outcome::{Bill, CallOutcome};
use super::received::{ReceivedReply, StopReason};
use super::usage_limit::UsageLimit;
use super::{Halt, ModelClient, Request, StopFlag};
use crate::turn::{Generation, ModelCall, Trouble, TroubleKind};
use crate::{Error, http};

/// How often an `exec:` command that fails is run again within one turn.
const EXEC_REPEATS: usize = 2;
/// The most parts that a reply may come in. Each is billed for the whole prompt.
const MAX_PARTS: usize = 16;

/// Why a turn makes no further call.
enum FinalOutcome {
    /// The model answered, with a fault if the reply cannot be judged.
    Reply {
        fault: Option<String>,
    },
    Trouble(TroubleKind, String),
    Halt(Halt),
}

/// One turn's calls so far.
pub struct Calls<'m> {
    model: &'m ModelClient,
    request: &'m Request,
    stop: &'m StopFlag,
    billed: Vec<ModelCall>,
    /// The parts of the reply that have arrived. Most replies have one.
    parts: Vec<String>,
    continuation: Option<String>,
    /// The failures since the last part arrived.
    repeats: Option<Repeats>,
    /// How often it has slept for a usage limit.
    sleeps: u32,
}

/// A run of failed calls, and the waits between them.
struct Repeats {
    first_start: Instant,
    first_failure: Instant,
    count: usize,
    backoff: Box<dyn Iterator<Item = Duration> + Send>,
}

/// A failure that waiting may mend.
struct Retryable {
    detail: String,
    /// How long the service asked for.
    wait: Option<Duration>,
    is_rate_limit: bool,
}

impl<'m> Calls<'m> {
    pub fn new(model: &'m ModelClient, request: &'m Request, stop: &'m StopFlag) -> Self {
        Self {
            model,
            request,
            stop,
            billed: Vec::new(),
            parts: Vec::new(),
            continuation: None,
            repeats: None,
            sleeps: 0,
        }
    }

    /// Calls until there is a reply, or a reason to give up.
    pub async fn run(mut self) -> Result<Generation, Halt> {
        let outcome = loop {
            if let Break(outcome) = self.call_once().await {
                break outcome;
            }
        };
        let is_lost = matches!(outcome, FinalOutcome::Trouble(TroubleKind::Service, _));
        self.model.blame.end_turn(&self.request.key, is_lost);
        self.into_generation(outcome)
    }

    async fn call_once(&mut self) -> ControlFlow<FinalOutcome> {
        let model = self.model;
        let slot = unless_stopped(self.stop, model.meter.slot()).await?;
        let admission = model.rate_limiter.admit(model.patience);
        if let Err(pause) = unless_stopped(self.stop, admission).await? {
            return Break(FinalOutcome::Trouble(TroubleKind::Service, pause));
        }
        let reservation = self.reserve().await?;

        let started = Instant::now();
        let in_flight = model.blame.start_call();
        let CallOutcome {
            result,
            bill,
            continuation,
        } = model.call(self.request, self.continuation.as_deref()).await;
        if result.is_ok() {
            in_flight.replied();
            model.rate_limiter.replied();
        }
        drop(in_flight);
        let was_paid_for = bill.as_ref().is_some_and(Bill::shows_work);
        let is_fatal = matches!(
            result,
            Err(CallFailure::Fatal(_) | CallFailure::Rejected(_))
        );
        // A fatal failure that cost nothing leaves no trace, so that the item stays untouched.
        if let Some(bill) = bill
            && (was_paid_for || !is_fatal)
        {
            let call = model.charge(self.request.text_bytes(), bill, result.as_ref().err());
            if call.cost.is_none() {
                reservation.presume_spent();
            }
            self.billed.push(call);
        }
        drop(reservation);
        drop(slot);

        match result {
            Ok(received) => self.receive(received, continuation),
            Err(CallFailure::UsedUp(limit)) => self.sleep_through(&limit).await,
            Err(failure) => {
                let retryable = self.assign_blame(failure, was_paid_for).await?;
                self.wait_to_repeat(retryable, started).await
            }
        }
    }

    /// Waits until the budget covers one more call.
    async fn reserve(&mut self) -> ControlFlow<FinalOutcome, Reservation<'m>> {
        let accounts = &self.model.accounts;
        let request = self.request;
        let forecast = || accounts.forecast(request, accounts.usual_rate());
        let reservation = unless_stopped(self.stop, self.model.meter.reserve(forecast)).await?;
        self.check_budget()?;
        reservation.map_or(Break(FinalOutcome::Halt(Halt::Interrupted)), Continue)
    }

    fn check_budget(&self) -> ControlFlow<FinalOutcome> {
        if self.model.meter.is_exhausted() {
            Break(FinalOutcome::Halt(Halt::Interrupted))
        } else {
            Continue(())
        }
    }

    /// Takes in a reply, or a part of one. It goes on only if there is another part to ask for.
    fn receive(
        &mut self,
        received: ReceivedReply,
        continuation: Option<String>,
    ) -> ControlFlow<FinalOutcome> {
        self.parts.push(received.text);
        if continuation.is_none() {
            return Break(FinalOutcome::Reply {
                fault: received.stop_reason.fault(),
            });
        }
        if self.parts.len() == MAX_PARTS {
            let stop_reason =
                StopReason::Other(format!("it was still unfinished after {MAX_PARTS} calls"));
            return Break(FinalOutcome::Reply {
                fault: stop_reason.fault(),
            });
        }
        self.continuation = continuation;
        self.repeats = None;
        Continue(())
    }

    /// Decides whose fault a failure is. It goes on only if a repeat may help.
    async fn assign_blame(
        &mut self,
        failure: CallFailure,
        was_paid_for: bool,
    ) -> ControlFlow<FinalOutcome, Retryable> {
        let model = self.model;
        let key = &self.request.key;
        let fatal = |error: Error| {
            let cause = model.sanitize(error.cause.clone());
            FinalOutcome::Halt(Halt::Fatal(Error { cause, ..error }))
        };
        let item = |detail| FinalOutcome::Trouble(TroubleKind::Item, detail);
        let service = |detail| FinalOutcome::Trouble(TroubleKind::Service, detail);
        let set_aside = |failures, detail| {
            item(format!(
                "{failures} calls failed for this item alone: {detail}"
            ))
        };
        Break(match failure {
            // The same options have worked for another item, so the fault is this one's.
            CallFailure::Rejected(error) if model.rate_limiter.last_reply().is_some() => {
                item(error.cause)
            }
            CallFailure::Fatal(error) | CallFailure::Rejected(error) => fatal(error),
            CallFailure::Forbidden(error) if model.blame.forbids_all(key).await => fatal(error),
            CallFailure::Forbidden(error) => item(error.cause),
            CallFailure::Item(detail) => item(detail),
            CallFailure::UsedUp(limit) => service(limit.detail),
            CallFailure::Limited { detail, wait } if !was_paid_for => {
                return Continue(Retryable {
                    detail,
                    wait,
                    is_rate_limit: true,
                });
            }
            CallFailure::Lasting(detail) => match model.blame.failed(key, was_paid_for) {
                NextMove::SetAside { failures } => set_aside(failures, detail),
                NextMove::GiveWay | NextMove::Repeat => service(detail),
            },
            CallFailure::Outage { detail, wait } | CallFailure::Limited { detail, wait } => {
                match model.blame.failed(key, was_paid_for) {
                    NextMove::SetAside { failures } => set_aside(failures, detail),
                    NextMove::GiveWay => service(detail),
                    NextMove::Repeat => {
                        return Continue(Retryable {
                            detail,
                            wait,
                            is_rate_limit: false,
                        });
                    }
                }
            }
        })
    }

    /// Waits for a usage limit to reset, however long that takes. It is nobody's fault.
    async fn sleep_through(&mut self, limit: &UsageLimit) -> ControlFlow<FinalOutcome> {
        let model = self.model;
        if self.sleeps == 0 {
            let detail = model.sanitize(limit.detail.clone());
            let notice = || format!("{}: sleeping until a limit resets ({detail})", model.name);
            model.rate_limiter.notice(notice);
        }
        let sleep = limit.sleep(self.sleeps);
        self.sleeps += 1;
        unless_stopped(self.stop, tokio::time::sleep(sleep)).await
    }

    /// Waits before the next call, unless patience has run out. The failed call began at `started`.
    async fn wait_to_repeat(
        &mut self,
        retryable: Retryable,
        started: Instant,
    ) -> ControlFlow<FinalOutcome> {
        let model = self.model;
        let rate_limiter = &model.rate_limiter;
        let repeats = self.repeats.get_or_insert_with(|| Repeats {
            first_start: started,
            first_failure: Instant::now(),
            count: 0,
            backoff: Box::new(http::backoff()),
        });
        let backoff = repeats.backoff.next().unwrap_or_default();
        let wait = backoff.max(retryable.wait.unwrap_or_default());
        if retryable.is_rate_limit {
            rate_limiter.slow_down(wait);
        } else if let Some(asked) = retryable.wait {
            rate_limiter.pause(asked);
        }

        // A service that has shown that it is there is waited for. Any other gets a few seconds.
        let is_known_to_work =
            retryable.is_rate_limit || (model.is_patient() && rate_limiter.has_answered());
        let is_brief = repeats.first_start.elapsed() + wait <= http::BRIEF_RETRY_WINDOW
            && (model.is_patient() || repeats.count < EXEC_REPEATS);
        // While other jobs get replies, a rate limit is a queue and not an outage.
        let failing_since = match rate_limiter.last_reply() {
            Some(reply) if retryable.is_rate_limit => reply.max(repeats.first_failure),
            _ => repeats.first_failure,
        };
        let is_out_of_patience = failing_since.elapsed() + wait > model.patience;
        if is_out_of_patience || !(is_known_to_work || is_brief) {
            return Break(FinalOutcome::Trouble(
                TroubleKind::Service,
                retryable.detail,
            ));
        }
        repeats.count += 1;

        self.check_budget()?;
        let why = if retryable.is_rate_limit {
            "waiting for a rate limit"
        } else {
            "trying again"
        };
        rate_limiter.notice(|| {
            format!(
                "{}: {why} ({})",
                model.name,
                model.sanitize(retryable.detail)
            )
        });
        unless_stopped(self.stop, tokio::time::sleep(wait)).await
    }

    fn into_generation(self, outcome: FinalOutcome) -> Result<Generation, Halt> {
        let model = self.model;
        let trouble = match outcome {
            FinalOutcome::Reply { fault } => fault.map(|detail| (TroubleKind::Item, detail)),
            FinalOutcome::Trouble(kind, detail) => Some((kind, detail)),
            FinalOutcome::Halt(halt) if self.billed.is_empty() => return Err(halt),
            // What may have been billed must reach the Log, so the halt becomes trouble.
            FinalOutcome::Halt(Halt::Fatal(error)) => Some((
                TroubleKind::Service,
                model.fatal.get_or_init(|| error).cause.clone(),
            )),
            FinalOutcome::Halt(Halt::Interrupted | Halt::Deferred) => {
                let failure = self.billed.last().and_then(|call| call.failure.clone());
                let detail = failure
                    .unwrap_or_else(|| "the run stopped before the reply's last part".to_owned());
                Some((TroubleKind::Service, detail))
            }
        };
        let text = self.parts.concat();
        let has_reply = trouble.is_none() || !text.is_empty();
        Ok(Generation {
            model: model.name.clone(),
            reply: has_reply.then(|| model.secrets.hide_in_content(text)),
            trouble: trouble.map(|(kind, detail)| Trouble {
                kind,
                detail: model.sanitize(detail),
            }),
            tokens: self.billed.iter().map(|call| call.tokens).sum(),
            calls: self.billed,
        })
    }
}

/// Waits for `wait`, unless the run is stopped first.
async fn unless_stopped<T>(
    stop: &StopFlag,
    wait: impl Future<Output = T>,
) -> ControlFlow<FinalOutcome, T> {
    let mut stop = stop.clone();
    // A flag whose sender is gone can never be raised. Then only `wait` counts.
    let is_raised = async { stop.wait_for(|stopped| *stopped).await.is_ok() };
    tokio::select! {
        biased;
        true = is_raised => Break(FinalOutcome::Halt(Halt::Interrupted)),
        done = wait => Continue(done),
    }
}
