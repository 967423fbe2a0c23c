//! Whether the item or the service is at fault, when the error does not say.
//!
//! A 500 may be an outage, or one prompt that crashes the server. A 403 may be a key without
//! rights, or a firewall that dislikes one item's text. Only the calls for other items tell these
//! apart, so all the jobs on one model pool here what they have seen.

use std::collections::{HashMap, HashSet};

use tokio::sync::watch;
use tokio::time::Instant;

use crate::value::Text;

/// An item is blamed after this many failures in a row. Fewer would blame items for a service that
/// is merely flaky.
const FAILURES_TO_BLAME: u32 = 5;
/// How many of them must come while other items succeed. One could be the tail of an outage.
const LONE_FAILURES_TO_BLAME: u32 = 2;
/// After this many failures that were paid for, an item gets one call a turn.
const MAX_PAID_FAILURES: u32 = 3;
/// A 403 is the key's fault once this many items in a row have met it, if no call has ever
/// succeeded.
const FORBIDDEN_AT_THE_START: usize = 3;
/// The same for a key that has worked.
const FORBIDDEN_LATER: usize = 8;

/// The recent calls to one model.
#[derive(Default)]
pub struct BlameTracker(watch::Sender<CallHistory>);

#[derive(Default)]
struct CallHistory {
    /// The items whose last call failed, by key.
    suspects: HashMap<Text, Suspect>,
    /// The items that have met a 403 since the last reply.
    forbidden: HashSet<Text>,
    last_reply: Option<LastReply>,
    in_flight: usize,
}

/// The latest times at which a call that succeeded started and ended.
#[derive(Clone, Copy)]
struct LastReply {
    started: Instant,
    ended: Instant,
}

/// An item whose last call failed.
struct Suspect {
    first_failure: Instant,
    /// How many calls have failed in a row.
    failures: u32,
    /// The failures that came while other items succeeded.
    lone_failures: u32,
    /// The failures in which the model showed that it had worked.
    paid_failures: u32,
    /// Its present turn is waiting to call again.
    is_waiting: bool,
    /// An earlier turn of its own ended in service trouble.
    has_lost_a_turn: bool,
}

/// What to do about an item whose call has failed.
pub enum NextMove {
    Repeat,
    /// Repeats cost money, so let the other items show whether the service works.
    GiveWay,
    /// The fault is the item's.
    SetAside {
        failures: u32,
    },
}

/// A call in flight, until this is dropped.
pub struct InFlight<'b> {
    blame: &'b BlameTracker,
    started: Instant,
}

impl BlameTracker {
    /// Notes that a call starts now.
    pub fn start_call(&self) -> InFlight<'_> {
        self.update(|history| history.in_flight += 1);
        InFlight {
            blame: self,
            started: Instant::now(),
        }
    }

    /// Notes a failure that could be the service's or the item's.
    pub fn failed(&self, key: &Text, was_paid_for: bool) -> NextMove {
        let mut next = NextMove::Repeat;
        self.update(|history| next = history.failed(key, was_paid_for));
        next
    }

    /// Notes the end of an item's turn. It stays a suspect if the turn was lost to the service.
    pub fn end_turn(&self, key: &Text, is_lost: bool) {
        self.update(|history| match history.suspects.get_mut(key) {
            Some(suspect) if is_lost => {
                suspect.is_waiting = false;
                suspect.has_lost_a_turn = true;
            }
            _ => drop(history.suspects.remove(key)),
        });
    }

    /// Notes a 403, and says whether every item meets one. Refusals come back sooner than replies,
    /// so it waits for the calls in flight.
    pub async fn forbids_all(&self, key: &Text) -> bool {
        self.update(|history| _ = history.forbidden.insert(key.clone()));
        let mut changes = self.0.subscribe();
        let settled = changes
            .wait_for(|history| history.in_flight == 0 || !history.forbidden.contains(key))
            .await;
        settled.is_ok_and(|history| {
            let enough = if history.last_reply.is_some() {
                FORBIDDEN_LATER
            } else {
                FORBIDDEN_AT_THE_START
            };
            history.forbidden.len() >= enough
        })
    }

    /// How many turns are repeating a call to a service that has worked in this run.
    pub fn stuck_turns(&self) -> usize {
        let history = self.0.borrow();
        if history.last_reply.is_none() {
            return 0;
        }
        let is_stuck = |suspect: &&Suspect| suspect.is_waiting && suspect.failures > 1;
        history.suspects.values().filter(is_stuck).count()
    }

    /// Only the items that have met a 403 wait for a change, so otherwise nobody is told of it.
    fn update(&self, change: impl FnOnce(&mut CallHistory)) {
        self.0.send_if_modified(|history| {
            let is_awaited = !history.forbidden.is_empty();
            change(history);
            is_awaited
        });
    }
}

impl CallHistory {
    fn failed(&mut self, key: &Text, was_paid_for: bool) -> NextMove {
        let is_alone = self.suspects.keys().all(|suspect| suspect == key);
        let suspect = self
            .suspects
            .entry(key.clone())
            .or_insert_with(Suspect::new);
        let others_succeed = self
            .last_reply
            .is_some_and(|reply| suspect.is_singled_out_by(reply, is_alone));
        suspect.failures += 1;
        suspect.lone_failures += u32::from(others_succeed);
        suspect.paid_failures += u32::from(was_paid_for);
        suspect.is_waiting = true;
        if suspect.failures >= FAILURES_TO_BLAME && suspect.lone_failures >= LONE_FAILURES_TO_BLAME
        {
            NextMove::SetAside {
                failures: suspect.failures,
            }
        } else if was_paid_for && suspect.paid_failures >= MAX_PAID_FAILURES {
            NextMove::GiveWay
        } else {
            NextMove::Repeat
        }
    }
}

impl Suspect {
    fn new() -> Self {
        Self {
            first_failure: Instant::now(),
            failures: 0,
            lone_failures: 0,
            paid_failures: 0,
            is_waiting: false,
            has_lost_a_turn: false,
        }
    }

    /// Whether another item's `reply` shows that the service works while this item fails.
    fn is_singled_out_by(&self, reply: LastReply, is_alone: bool) -> bool {
        if reply.started > self.first_failure {
            true
        } else if reply.ended > self.first_failure {
            // A slow reply can outlast the start of an outage, so it needs a second sign.
            is_alone || self.has_lost_a_turn
        } else {
            // For the last item of a run, earlier replies are all there will be.
            is_alone && self.has_lost_a_turn
        }
    }
}

impl InFlight<'_> {
    /// Notes that the call brought a reply.
    pub fn replied(&self) {
        self.blame.update(|history| {
            let started = history
                .last_reply
                .map_or(self.started, |last| last.started.max(self.started));
            history.last_reply = Some(LastReply {
                started,
                ended: Instant::now(),
            });
            history.forbidden.clear();
        });
    }
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.blame.update(|history| history.in_flight -= 1);
    }
}
