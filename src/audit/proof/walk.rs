//! Takes the evaluator down every path of a turn.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use rust_decimal::prelude::ToPrimitive;
use rustc_hash::{FxHashMap, FxHashSet};

use super::reading::{ASSUMED, Counter, Reading, UNBOUNDED, assumed, input};
use super::witness::World;
use crate::diagnostic::Span;
use crate::eval::{Answer, Cascade, Ending, Need, Question};
use crate::gate::Outcome;
use crate::program::{Effect, ExprKind, Order, Origins, Part, Requirement, Step};
use crate::turn::{Driver, Event, Situation, State, Streaks, Turn, Verb};
use crate::value::{Text, Type, Value};

/// How many steps and questions one [`Walker`] may take. It is below the limit on one pass, which
/// no path that was walked can therefore meet.
const BUDGET: usize = 600_000;

/// In a path's situation, a counter holds this plus whatever the turn has added to it. One that
/// holds less has been reset, and holds its true value.
pub(super) const ORIGIN: u32 = 1 << 30;
const ANY_STREAKS: Streaks = Streaks { outages: ORIGIN, losses: ORIGIN };
/// Stands for whichever rule the gate names.
pub(super) const ANY_CAUSE: &str = "some rule";

/// A test that was taken one way.
pub(super) struct Fact<'t> {
    pub test: Rc<Reading<'t>>,
    pub holds: bool,
    /// The context and the reading of the streaks under which it was asked.
    pub context: [Value; 13],
    pub epoch: u32,
    /// Whether it would go the other way, or neither, for a new item with no fields in a new run.
    pub is_notable: bool,
}

impl Fact<'_> {
    /// Facts with the same subject must agree.
    fn subject(&self) -> (Text, Vec<Value>, u32) {
        let read = self.test.slots.iter().map(|slot| self.context[*slot].clone()).collect();
        let reads_streaks = [Situation::OUTAGES, Situation::LOSSES].iter().any(|slot| self.test.slots.contains(slot));
        (self.test.meaning.clone(), read, if reads_streaks { self.epoch } else { 0 })
    }

    fn affirms(&self) -> bool {
        self.holds != self.test.denies
    }
}

/// What a path has settled about the world.
#[derive(Clone, Default)]
pub(super) struct Known<'t> {
    pub ranges: BTreeMap<Counter, RangeInclusive<u64>>,
    pub facts: Vec<Rc<Fact<'t>>>,
    /// An action that is taken again, or by another turn in this one's place, turns out the same.
    pub events: Vec<(Verb, Option<Event>)>,
}

impl Known<'_> {
    pub fn range(&self, counter: Counter) -> RangeInclusive<u64> {
        self.ranges.get(&counter).cloned().unwrap_or(0..=UNBOUNDED)
    }

    pub fn is_unbounded(&self, counter: Counter) -> bool {
        *self.range(counter).end() == UNBOUNDED
    }
}

/// What a turn starts from, apart from its counters.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub driver: Driver,
    pub state: State,
    pub last_verdict: Option<Outcome>,
}

impl Start {
    /// The likeliest come first, and so win among counterexamples of one length.
    pub fn all() -> impl Iterator<Item = Self> {
        use Outcome::{Blocked, Fail, Pass, Review, Skipped};
        let lasts = [None].into_iter().chain([Fail, Review, Pass, Skipped, Blocked].map(Some));
        let of_driver = |last_verdict, driver| State::ALL.map(|state| Self { driver, state, last_verdict });
        lasts.flat_map(move |last| Driver::ALL.into_iter().rev().flat_map(move |driver| of_driver(last, driver)))
    }
}

/// An action that a path took.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub action: usize,
    pub verb: Verb,
    pub event: Option<Event>,
    pub is_ignored: bool,
}

/// One way that a turn can go, as far as it has got.
#[derive(Clone)]
pub(super) struct Path<'t> {
    cascade: Cascade<'t>,
    pub start: Start,
    pub situation: Situation,
    pub known: Known<'t>,
    /// Numbers the present reading of the run's streaks.
    pub epoch: u32,
    pub moves: Vec<Move>,
    /// Whether the ratchet would have refused one of them.
    pub was_refused: bool,
    /// Why the document could not be run to its end.
    pub failure: Option<String>,
}

impl Path<'_> {
    pub fn did(&self, verb: Verb) -> bool {
        self.moves.iter().any(|taken| taken.verb == verb && !taken.is_ignored)
    }

    /// Whether a new item in a new run could take this path.
    fn suits_new_item(&self) -> bool {
        self.start.last_verdict.is_none()
            && self.known.ranges.values().all(|range| *range.start() == 0)
            && self.known.facts.iter().all(|fact| fact.test.reads_item() || !fact.is_notable)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Moment {
    /// This action, which is this verb, is next.
    Before(usize, Verb),
    End,
}

/// Why a walk could not be finished.
#[derive(Clone, Debug)]
pub(super) struct Obstacle {
    pub span: Span,
    pub why: &'static str,
}

/// Paths with equal outlooks do the same from here on.
#[derive(PartialEq, Eq, Hash)]
struct Outlook {
    steps: Vec<*const Step>,
    orders: usize,
    situation: Situation,
    ranges: BTreeMap<Counter, RangeInclusive<u64>>,
    facts: Vec<((Text, Vec<Value>, u32), bool)>,
    events: Vec<(Verb, Option<Event>)>,
    epoch: u32,
    flags: [bool; 3],
}

/// What running a case can come to read.
#[derive(Default)]
struct Reach {
    meanings: FxHashSet<Text>,
    reads_last_verdict: bool,
}

pub(super) struct Walker<'t> {
    pub turn: &'t Turn,
    pub tests: FxHashMap<u32, Rc<Reading<'t>>>,
    spent: Cell<usize>,
    /// The test that was last taken both ways.
    forked_at: Cell<Span>,
    reaches: RefCell<FxHashMap<usize, Rc<Reach>>>,
    /// If paths are merged: the fewest moves in which each outlook has been come to.
    seen: Option<RefCell<FxHashMap<Outlook, usize>>>,
}

impl<'t> Walker<'t> {
    pub fn new(turn: &'t Turn) -> Self {
        let (tests, forked_at) = (Reading::all(&turn.program), turn.program.span().into());
        Self { turn, tests, forked_at, spent: Cell::new(0), reaches: RefCell::default(), seen: None }
    }

    /// A walker with a new budget, which follows only one of the paths that share an outlook if it is `merging`.
    pub fn again(self, merging: bool) -> Self {
        Self { spent: Cell::new(0), seen: merging.then(RefCell::default), ..self }
    }

    pub fn open(&self, start: Start, known: Known<'t>, epoch: u32) -> Path<'t> {
        let situation = Situation {
            item: Value::object([("any field", Value::from(true))]),
            last_verdict: start.last_verdict,
            streaks: ANY_STREAKS,
            ..Situation::new(start.driver, start.state, ORIGIN)
        };
        let cascade = Cascade::new(&self.turn.program, self.turn.orders(start.driver)).assuming(ASSUMED);
        Path { cascade, start, situation, known, epoch, moves: Vec::new(), was_refused: false, failure: None }
    }

    /// The evaluator cannot be made to assume a requirement, so one that some item or history might not meet stops a walk.
    pub fn check_requirements(&self) -> Result<(), Obstacle> {
        let program = &self.turn.program;
        let of_endpoints =
            program.endpoints.iter().flat_map(|endpoint| &endpoint.orders).filter_map(|order| match order {
                Order::Require(requirement) => Some(&**requirement),
                _ => None,
            });
        let is_open = |Requirement { value, kind, .. }: &&Requirement| match value.kind {
            ExprKind::Input(_) if *kind == Type::Anything => false,
            ExprKind::Input(slot) if slot != Situation::ITEM && *kind == program.inputs[slot].kind => false,
            _ => value.about.from.intersects(ASSUMED),
        };
        let open = program.cases.iter().flat_map(|case| &case.requirements).chain(of_endpoints).find(is_open);
        open.map_or(Ok(()), |it| Err(Obstacle { span: it.value.span, why: "this requirement may or may not be met" }))
    }

    /// Shows `visit` every moment of every path from `path` on. A path is dropped when it says false.
    pub fn walk(
        &self,
        path: Path<'t>,
        visit: &mut dyn FnMut(&Path<'t>, Moment) -> Result<bool, Obstacle>,
    ) -> Result<(), Obstacle> {
        let mut pending = vec![path];
        while let Some(mut path) = pending.pop() {
            let (context, steps) = (path.situation.context(), path.cascade.steps);
            let need = if path.failure.is_some() { Need::Done(Ending::Ok) } else { path.cascade.advance(&context) };
            self.spend(1 + (path.cascade.steps - steps) as usize + (path.known.facts.len() + path.moves.len()) / 32)?;
            let forks = pending.len();
            match need {
                Need::Ask(Question::Assumption(id)) if let Some(test) = self.tests.get(&id) => {
                    self.decide(path, test, context, &mut pending);
                }
                Need::Ask(_) => pending.push(Path { failure: Some("its rules need a host".to_owned()), ..path }),
                Need::Act(action) => {
                    let verb = self.turn.verbs[action];
                    if !self.was_here(&path) && visit(&path, Moment::Before(action, verb))? {
                        act(path, action, verb, &mut pending);
                    }
                }
                Need::Done(Ending::Failed(failure) | Ending::Review { failure, .. }) => {
                    pending.push(Path { failure: Some(failure), ..path });
                }
                Need::Done(Ending::Ok) => drop(visit(&path, Moment::End)?),
            }
            pending[forks..].reverse();
        }
        Ok(())
    }

    fn spend(&self, work: usize) -> Result<(), Obstacle> {
        self.spent.set(self.spent.get() + work);
        let why = "from here the turn can go more ways than can be tried";
        if self.spent.get() > BUDGET { Err(Obstacle { span: self.forked_at.get(), why }) } else { Ok(()) }
    }

    /// Answers `test` in each way that it can still go.
    fn decide(&self, path: Path<'t>, test: &Rc<Reading<'t>>, context: [Value; 13], forks: &mut Vec<Path<'t>>) {
        let answered = |mut path: Path<'t>, truth: Option<bool>| {
            let answer = truth.map_or(Answer::Trouble("it is undecided".to_owned()), |it| Answer::Value(it.into()));
            path.cascade.answer(Question::Assumption(test.condition.id), answer);
            path
        };
        if !test.slots.iter().any(|slot| is_unknown(*slot, &context, &path.situation)) {
            return forks.push(answered(path, test.truth(&context)));
        }
        if let (Some(runs), &[slot]) = (&test.runs, test.slots.as_slice())
            && let (Some(counter), Some(added)) = (Counter::at(slot, path.epoch), added(&context[slot]))
        {
            let (least, most) = path.known.range(counter).into_inner();
            let ends = runs.iter().skip(1).map(|(start, _)| start.saturating_sub(added)).chain([UNBOUNDED + 1]);
            let pieces = runs.iter().zip(ends).filter_map(|((start, truth), end)| {
                let piece = start.saturating_sub(added).max(least)..=end.checked_sub(1)?.min(most);
                (!piece.is_empty()).then_some((piece, *truth))
            });
            return fork(path, pieces, forks, |mut path, (piece, truth)| {
                path.known.ranges.insert(counter, piece);
                answered(path, Some(truth))
            });
        }
        let blank = World::default().context(&context, path.epoch);
        let (usual, epoch) = (test.truth(&blank), path.epoch);
        let fact = |holds| Fact {
            test: test.clone(),
            holds,
            context: context.clone(),
            epoch,
            is_notable: usual != Some(holds),
        };
        let same = path.known.facts.iter().filter(|known| known.test.meaning == test.meaning);
        if let Some(known) = same.into_iter().find(|known| known.subject() == fact(true).subject()) {
            let holds = known.affirms() != test.denies;
            return forks.push(answered(path, Some(holds)));
        }
        self.forked_at.set(test.condition.span);
        // An item's field may leave a rule undecided, and the attempt is then saved as trouble.
        // A rule that is undecided for every new item is a fault of the document.
        if usual.is_none() && !test.reads_item() && path.suits_new_item() {
            if let Need::Done(Ending::Failed(failure)) = path.cascade.clone().assuming(Origins::ITEM).advance(&blank) {
                forks.push(Path { failure: Some(failure), ..path.clone() });
            }
        }
        let first = usual.unwrap_or(false);
        fork(path, [first, !first], forks, |mut path, holds| {
            path.known.facts.push(Rc::new(fact(holds)));
            answered(path, Some(holds))
        });
    }

    /// Whether a path that was no longer has come to the same outlook. Whatever no later rule
    /// can read is left out of it, so tests in different cases add to the work and do not multiply it.
    fn was_here(&self, path: &Path<'t>) -> bool {
        let Some(seen) = &self.seen else { return false };
        let (steps, orders) = path.cascade.ahead();
        let steps: Vec<_> = steps.collect();
        let run = steps.iter().filter_map(|step| if let Effect::Run(case) = step.effect { Some(case) } else { None });
        let ordered = orders.iter().filter_map(|order| match order {
            Order::Run(case) | Order::Check(case) => Some(*case),
            Order::Require(_) => None,
        });
        let reaches: Vec<_> = run.chain(ordered).map(|case| self.reach(case)).collect();
        let is_read = |fact: &&Rc<Fact>| reaches.iter().any(|reach| reach.meanings.contains(&fact.test.meaning));
        let keeps_last = !orders.is_empty() || reaches.iter().any(|reach| reach.reads_last_verdict);
        let outlook = Outlook {
            steps: steps.into_iter().map(std::ptr::from_ref).collect(),
            orders: orders.len(),
            situation: Situation {
                last_verdict: path.start.last_verdict.filter(|_| keeps_last),
                ..path.situation.clone()
            },
            ranges: path.known.ranges.clone(),
            facts: path.known.facts.iter().filter(is_read).map(|fact| (fact.subject(), fact.affirms())).collect(),
            events: path.known.events.clone(),
            epoch: path.epoch,
            flags: [path.did(Verb::SetAside), path.did(Verb::Halt), path.suits_new_item()],
        };
        let mut seen = seen.borrow_mut();
        let fewest = seen.entry(outlook).or_insert(usize::MAX);
        std::mem::replace(fewest, path.moves.len().min(*fewest)) <= path.moves.len()
    }

    fn reach(&self, case: usize) -> Rc<Reach> {
        let program = &self.turn.program;
        let survey = || {
            let steps = program.steps_from(&[Order::Run(case)]).into_iter();
            let run = steps.filter_map(|(_, step)| if let Effect::Run(case) = step.effect { Some(case) } else { None });
            let parts: Vec<Part> =
                program.reach(run.chain([case]).flat_map(|case| program.cases[case].parts())).collect();
            let tests = parts.iter().filter_map(|part| self.tests.get(&assumed(*part)?.id));
            Rc::new(Reach {
                meanings: tests.map(|test| test.meaning.clone()).collect(),
                reads_last_verdict: parts.iter().any(|part| input(*part) == Some(Situation::LAST_VERDICT)),
            })
        };
        self.reaches.borrow_mut().entry(case).or_insert_with(survey).clone()
    }
}

/// Takes an action in each way that it can turn out. One that the ratchet would refuse is taken too.
fn act<'t>(mut path: Path<'t>, action: usize, verb: Verb, forks: &mut Vec<Path<'t>>) {
    let is_ignored = path.situation.ignores(verb);
    path.was_refused |= path.situation.refusals(verb).next().is_some();
    path.cascade.acted(Ok(()));
    path.situation.change(verb);
    if verb == Verb::Save {
        let mut saved = Situation { streaks: ANY_STREAKS, ..path.situation.clone() };
        if saved.save() {
            (path.situation, path.epoch) = (saved, path.epoch + 1);
        }
    }
    let earlier = path.known.events.iter().find(|(of, _)| *of == verb).map(|(_, event)| *event);
    let events = if is_ignored { &[None] } else { verb.events() };
    let is_new = earlier.is_none() && events.len() > 1;
    let events = events.iter().copied().filter(|event| is_ignored || earlier.is_none_or(|earlier| earlier == *event));
    fork(path, events, forks, |mut path, event| {
        path.known.events.extend(is_new.then_some((verb, event)));
        path.moves.push(Move { action, verb, event, is_ignored });
        if let Some(event) = event {
            path.situation.meet(verb, event);
        }
        if matches!(event, Some(Event::Verdict(outcome)) if outcome != Outcome::Pass) {
            path.situation.root_cause = Some(ANY_CAUSE.into());
        }
        path
    });
}

/// Adds a path for each of `ways`. The last needs no copy, and usually it is the only one.
fn fork<'t, W>(
    path: Path<'t>,
    ways: impl IntoIterator<Item = W>,
    forks: &mut Vec<Path<'t>>,
    take: impl Fn(Path<'t>, W) -> Path<'t>,
) {
    let mut ways = ways.into_iter().peekable();
    while let Some(way) = ways.next() {
        if ways.peek().is_none() {
            return forks.push(take(path, way));
        }
        forks.push(take(path.clone(), way));
    }
}

/// What the turn has added to a counter, unless it has reset it.
pub(super) fn added(counter: &Value) -> Option<u64> {
    counter.as_number()?.to_u64()?.checked_sub(ORIGIN.into())
}

fn is_unknown(slot: usize, context: &[Value], situation: &Situation) -> bool {
    match slot {
        Situation::ITEM | Situation::LOG | Situation::QUEST => true,
        Situation::ROOT_CAUSE => situation.root_cause.is_some(),
        _ => Counter::at(slot, 0).is_some() && added(&context[slot]).is_some(),
    }
}
