//! The promises, and what breaks each of them on one path.

use super::counter::{COUNTER_BASE, Counter};
use super::path::{PathPoint, TurnPath};
use crate::diagnostic::{Code, codes};
use crate::turn::{Driver, Refusal, State, TroubleKind, Verb};

codes! {
    /// The turn can come to `lock as PASS` when the gate has not said PASS in that turn.
    Error PASS_WITHOUT_GATE = "turn-pass-without-gate";
    /// The turn can generate for, judge or change an item that is already locked.
    Error REOPENS_ITEM = "turn-reopens-item";
    /// A reply or trouble can go unsaved or be saved twice, or the item can change after it is
    /// saved.
    Error LOSES_ATTEMPT = "turn-loses-attempt";
    /// The turn can call a model twice, or under `next` or `submit`.
    Error EXTRA_GENERATION = "turn-extra-generation";
    /// The turn can lock as DONE an item that has had no try.
    Error GIVES_UP_UNTRIED = "turn-gives-up-untried";
    /// A loop could go on for ever: tries have no limit, a lasting outage does not halt it, or a
    /// turn can leave its item just as it found it.
    Error NEVER_ENDS = "turn-never-ends";
    /// The turn can come to a host's action before `save`, so the host could act on something that
    /// the Log never gets.
    Error HOST_BEFORE_SAVE = "turn-host-before-save";
    /// The turn counts a try for an attempt that met trouble and so was never judged.
    Warning TROUBLE_COSTS_TRY = "turn-trouble-costs-try";
    /// A person who runs `next` can be shown another prompt than the model is sent under `loop`.
    Warning PROMPTS_DIFFER = "turn-prompts-differ";
    /// The turn can send or show a prompt that lacks the task, so the model is never told the item.
    Warning NO_TASK = "turn-no-task";
    /// An item that the gate blocks can reach a model: it is not screened first, or it is left open
    /// after the verdict BLOCKED.
    Warning BLOCKED_REACHES_MODEL = "turn-blocked-reaches-model";
    /// The turn compares a root cause with a name that no rule of its gate has.
    Warning UNKNOWN_CAUSE = "turn-unknown-root-cause";
    /// The turn reads a field that no item of its quest has. No turn runs until that is mended.
    Warning UNKNOWN_FIELD = "turn-unknown-field";
    /// The turn's quest has errors, so the turn was checked alone.
    Warning QUEST_UNUSABLE = "turn-quest-unusable";
    /// A promise could be neither proved nor shown to be broken, because of the line named. The
    /// turn still runs, and the ratchet still refuses a PASS without the gate.
    Warning UNPROVED = "turn-unproved";
}

/// Each promise, after the code of breaking it.
pub(super) const PROMISES: [(&Code, &str); 9] = [
    (PASS_WITHOUT_GATE, "PASS is locked only on the gate's PASS"),
    (
        REOPENS_ITEM,
        "A locked item is never generated for, judged or changed",
    ),
    (
        LOSES_ATTEMPT,
        "Every reply and every trouble is saved, once, and nothing changes the item after that",
    ),
    (
        EXTRA_GENERATION,
        "A turn calls a model at most once, and only under `loop`",
    ),
    (
        GIVES_UP_UNTRIED,
        "DONE is locked only after at least one try",
    ),
    (
        NEVER_ENDS,
        "The loop ends: tries are bounded, a lasting outage halts it, and every other turn makes \
         progress",
    ),
    (TROUBLE_COSTS_TRY, "Trouble costs no try"),
    (PROMPTS_DIFFER, "`next` and `loop` compose the same prompt"),
    (HOST_BEFORE_SAVE, "A host acts only on what is saved"),
];

/// What a turn is warned of, though it breaks no promise.
pub(super) const CAUTIONS: [&Code; 2] = [NO_TASK, BLOCKED_REACHES_MODEL];

/// A way of breaking a promise, or of earning a caution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Breach {
    Refused(Refusal),
    SavedTwice,
    ChangedAfterSave,
    Unsaved,
    Untried,
    EndlessTries,
    EndlessOutage,
    UncountedOutage,
    NoProgress,
    TroubleCounted,
    OtherPrompt,
    NoTask,
    Unscreened,
    BlockedLeftOpen,
}

impl Breach {
    /// The promise that it breaks, what has gone wrong, and the next step.
    pub fn describe(self) -> (&'static Code, &'static str, &'static str) {
        const SAVE_ONCE: &str =
            "Save once on every path, after the attempt and after every lock and `count a try`.";
        match self {
            Self::Refused(Refusal::PassWithoutGate) => (
                PASS_WITHOUT_GATE,
                "the item is locked as PASS, though the gate has not said PASS",
                "Lock as PASS only when `verdict` equals \"PASS\". To have a person decide, lock \
                 as REVIEW.",
            ),
            Self::Refused(Refusal::Locked) => (
                REOPENS_ITEM,
                "an item that is already locked is worked on or changed",
                "Take this step only when `state` equals \"TODO\". A case looks at its rules once, \
                 as it starts, so a step that must see a lock just made belongs in a case of its \
                 own.",
            ),
            Self::Refused(Refusal::ExtraGeneration) => (
                EXTRA_GENERATION,
                "a model is called outside `loop`, or a second time in one turn",
                "Generate once, and only when `driver` equals \"loop\". The next turn is the next \
                 try.",
            ),
            Self::Refused(Refusal::AlreadySaved) => (
                LOSES_ATTEMPT,
                "the attempt goes on after it is saved, so the rest of it is lost",
                SAVE_ONCE,
            ),
            Self::Refused(Refusal::HostBeforeSave) => (
                HOST_BEFORE_SAVE,
                "a host is asked to act before the turn is saved",
                "Move this step below `ratchet`.`save`.",
            ),
            Self::SavedTwice => (
                LOSES_ATTEMPT,
                "the attempt is saved a second time",
                SAVE_ONCE,
            ),
            Self::ChangedAfterSave => (
                LOSES_ATTEMPT,
                "the item is changed after its attempt is saved",
                SAVE_ONCE,
            ),
            Self::Unsaved => (
                LOSES_ATTEMPT,
                "the turn ends without saving its reply or trouble",
                SAVE_ONCE,
            ),
            Self::Untried => (
                GIVES_UP_UNTRIED,
                "the item is locked as DONE without having had one try",
                "Lock as DONE only when `tries` is at least 1. To pass over an item untried, lock \
                 it as SKIPPED.",
            ),
            Self::EndlessTries => (
                NEVER_ENDS,
                "the item stays open for another try, however many it has had",
                "Lock as DONE when `tries` is at least some number.",
            ),
            Self::EndlessOutage => (
                NEVER_ENDS,
                "the loop is not halted, however long the outage lasts",
                "Halt the loop when `outages in a row` is at least some number, whatever else is \
                 true.",
            ),
            Self::UncountedOutage => (
                NEVER_ENDS,
                "the outage is not saved, so `outages in a row` never grows and the loop is never \
                 halted",
                SAVE_ONCE,
            ),
            Self::NoProgress => (
                NEVER_ENDS,
                "the turn saves no lock and no try, sets nothing aside and does not halt, so the \
                 loop could repeat it for ever",
                "On this path, lock the item or count a try before the save, or else set the item \
                 aside.",
            ),
            Self::TroubleCounted => (
                TROUBLE_COSTS_TRY,
                "a try is counted for an attempt that met trouble",
                "Count a try only when the gate has given a verdict.",
            ),
            Self::OtherPrompt => (
                PROMPTS_DIFFER,
                "`next` shows one prompt and `loop` sends another",
                "Compose from the item and its log alone, not from `driver` or the run's counts.",
            ),
            Self::NoTask => (
                NO_TASK,
                "the prompt has no task",
                "Take `prompt`.`add the task` on every path that leads to a model or to the end of \
                 `next`.",
            ),
            Self::Unscreened => (
                BLOCKED_REACHES_MODEL,
                "an item that the gate would block on sight is given to a model",
                "Take `gate`.`screen` before composing, under every driver, and lock as BLOCKED \
                 what it blocks.",
            ),
            Self::BlockedLeftOpen => (
                BLOCKED_REACHES_MODEL,
                "an item that the gate has BLOCKED stays open, so a later turn gives it to a model",
                "Lock the item when `verdict` equals \"BLOCKED\".",
            ),
        }
    }

    /// Those that `path` commits at this point.
    pub fn at(path: &TurnPath, point: PathPoint) -> Vec<Self> {
        match point {
            PathPoint::Before(_, verb) => Self::by_doing(verb, path),
            PathPoint::End => Self::by_ending(path),
        }
    }

    fn by_doing(verb: Verb, path: &TurnPath) -> Vec<Self> {
        let now = &path.turn_state;
        let mut breaches: Vec<_> = now.refusals(verb).map(Self::Refused).collect();
        if now.saved && verb == Verb::Save {
            breaches.push(Self::SavedTwice);
        }
        if now.saved && matches!(verb, Verb::Lock(_) | Verb::CountTry) {
            breaches.push(Self::ChangedAfterSave);
        }
        let may_be_untried =
            now.tries == COUNTER_BASE && path.constraints.can_be_zero(Counter::Tries);
        if may_be_untried && verb == Verb::Lock(State::Done) {
            breaches.push(Self::Untried);
        }
        breaches
    }

    fn by_ending(path: &TurnPath) -> Vec<Self> {
        let now = &path.turn_state;
        let is_open = path.stored_state().is_open();
        let is_counted = path.tries_saved() > 0;
        let mut breaches = Vec::new();
        if now.owes_attempt() {
            breaches.push(Self::Unsaved);
        }
        if is_open && is_counted && path.constraints.is_unbounded(Counter::Tries) {
            breaches.push(Self::EndlessTries);
        }
        let loop_goes_on = now.driver == Driver::Loop && !path.did(Verb::Halt);
        let is_outage = now.trouble == Some(TroubleKind::Service);
        if loop_goes_on && is_outage {
            if now.saved {
                breaches.push(Self::EndlessOutage);
            } else if path.constraints.can_be_zero(Counter::Outages(0)) {
                breaches.push(Self::UncountedOutage);
            }
        }
        let is_idle = is_open && !is_counted && !path.did(Verb::SetAside);
        // A conflict means that another item has landed, and there are only so many to land.
        let is_conflict = now.trouble == Some(TroubleKind::Conflict);
        if loop_goes_on && !is_outage && !is_conflict && is_idle {
            breaches.push(Self::NoProgress);
        }
        if now.trouble.is_some() && now.tries > COUNTER_BASE {
            breaches.push(Self::TroubleCounted);
        }
        breaches
    }
}
