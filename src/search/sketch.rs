//! Atoms as small formulas over variables, before it is known how many values each variable has.
//!
//! Most tests are sketched in two parts. Each side has a *presence*: it is there, left out, or
//! undecided. Where both are there, the test's *core* decides. All the tests of one value share its
//! presence, so they are left out, or undecided, together.

use rustc_hash::FxHashMap;

use super::keys::{Key, Keys};
use super::logic::{Budget, TestResult};
use super::tested_values::{Side, TestSide, TestedValues};
use super::totality::{
    is_total, order_results, reply_can_misfit, reply_can_spoil, types_fit, value_is_total,
};
use crate::program::{
    Binding, Check, Condition, ConditionKind, Expr, ExprKind, Origins, Part, Program, Test,
    with_stack,
};
use crate::syntax::tree::{Binary, Connective, Quantifier, Relation, Unary};
use crate::value::{Type, Value};

/// What sketching one test takes from the budget.
const TEST_COST: usize = 100;
/// A quantifier over a longer constant list is not written out, and nor is a larger `if`.
const MAX_WRITTEN_OUT: usize = 64;

/// What an abstraction is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// To show what one gate never does. Of the ways to be undecided, only a reply's counts.
    Lint,
    /// To compare two gates in full.
    Comparison,
}

pub enum Sketch<'a> {
    Free(FreeVariable),
    Test(Box<TestSketch<'a>>),
    Not(Box<Sketch<'a>>),
    /// Folded from the top.
    Joined(Vec<(Connective, Sketch<'a>)>),
    /// A test of a value that a condition chooses.
    Choice(Box<ChoiceSketch<'a>>),
}

/// A variable that stands for a condition, and what that comes to for each of its values.
#[derive(Clone)]
pub struct FreeVariable {
    pub variable: usize,
    pub results: Vec<TestResult>,
}

#[derive(Clone)]
pub struct TestSketch<'a> {
    pub program: &'a Program,
    pub test: &'a Test,
    pub sides: Vec<Side<'a>>,
    /// The key of each side.
    pub keys: Vec<Key>,
    /// For each side that may not be there: `Holds` where it is, and `Fails` where it is left out.
    pub presences: Vec<FreeVariable>,
    /// Present if a few values of the sides can show the core in full.
    pub operands: Option<Vec<TestSide<'a>>>,
    /// What stands for the test otherwise.
    pub fallback: FreeVariable,
    /// Whether `fallback` is only the core, and not the whole test.
    pub is_core: bool,
}

pub struct ChoiceSketch<'a> {
    pub condition: Sketch<'a>,
    pub then: Sketch<'a>,
    pub otherwise: Sketch<'a>,
    /// That of the side that is not chosen.
    pub other_presence: Option<FreeVariable>,
}

/// A quantifier that is not written out.
pub struct QuantifierSketch<'a> {
    /// It holds where the list has an entry that settles the quantifier.
    pub found: FreeVariable,
    /// It holds of such an entry. It reads variables that stand for any one entry.
    pub settles: Sketch<'a>,
    pub list: Side<'a>,
    pub list_key: Key,
}

/// What a variable stands for.
#[derive(Clone, Copy)]
pub enum VariableKind {
    Tested(usize),
    Free { size: usize },
}

/// What a free variable is about, so that all who ask about that share it.
#[derive(PartialEq, Eq, Hash)]
enum Subject {
    Condition(Key),
    Presence(Key),
    /// The guess for a node with this condition, after so many others of its gate that have it.
    Guess(Key, usize),
}

/// Gathers the variables in the order in which the atoms need them, which keeps the diagrams small.
pub struct Sketchbook<'a> {
    purpose: Purpose,
    budget: &'a Budget,
    pub tested: TestedValues<'a>,
    pub variables: Vec<VariableKind>,
    /// By subject and size.
    shared: FxHashMap<(Subject, usize), usize>,
    /// Every test and quantifier that was sketched for a comparison.
    pub tests: Vec<TestSketch<'a>>,
    pub quantifiers: Vec<QuantifierSketch<'a>>,
    /// The key of each list whose count is a tested value, and the index of that.
    pub counts: Vec<(Key, usize)>,
}

impl<'a> Sketchbook<'a> {
    pub fn new(purpose: Purpose, budget: &'a Budget) -> Self {
        Self {
            purpose,
            budget,
            tested: TestedValues::default(),
            variables: Vec::new(),
            shared: FxHashMap::default(),
            tests: Vec::new(),
            quantifiers: Vec::new(),
            counts: Vec::new(),
        }
    }

    fn variable(&mut self, subject: Subject, size: usize) -> usize {
        *self.shared.entry((subject, size)).or_insert_with(|| {
            self.variables.push(VariableKind::Free { size });
            self.variables.len() - 1
        })
    }

    fn free(&mut self, subject: Subject, results: Vec<TestResult>) -> FreeVariable {
        FreeVariable {
            variable: self.variable(subject, results.len()),
            results,
        }
    }

    /// The variable for the guess of a node. Two gates can share it, as no ruling depends on it.
    pub fn guess(&mut self, condition: Key, earlier_alike: usize) -> usize {
        self.variable(Subject::Guess(condition, earlier_alike), 2)
    }
}

/// Sketches the atoms of one gate.
pub struct Sketcher<'s, 'a> {
    pub book: &'s mut Sketchbook<'a>,
    pub keys: &'s mut Keys<'a>,
    pub program: &'a Program,
}

/// The binder of a quantifier that is being written out, and the entry that it stands for.
type KnownEntry<'a> = Option<(&'a Binding, &'a Value)>;

impl<'a> Sketcher<'_, 'a> {
    pub fn sketch(&mut self, condition: &'a Condition) -> Option<Sketch<'a>> {
        self.sketch_for(condition, None)
    }

    fn sketch_for(
        &mut self,
        condition: &'a Condition,
        entry: KnownEntry<'a>,
    ) -> Option<Sketch<'a>> {
        self.book.budget.spend(TEST_COST)?;
        let is_compared = self.book.purpose == Purpose::Comparison;
        Some(match &condition.kind {
            ConditionKind::Not(inner) => Sketch::Not(Box::new(self.sketch_for(inner, entry)?)),
            ConditionKind::List(list) => {
                let mut members = Vec::new();
                for (connective, member) in list {
                    members.push((*connective, self.sketch_for(member, entry)?));
                }
                Sketch::Joined(members)
            }
            ConditionKind::Test(test) => {
                let side = |expr| match entry {
                    Some((binding, value)) if is_binder(expr, binding) => Side {
                        expr,
                        constant: Some(value),
                    },
                    _ => Side::of(expr),
                };
                self.test(test, test.sides().map(side).collect())?
            }
            ConditionKind::Quantified(quantifier, binding, body) if is_compared => {
                self.quantifier(condition, *quantifier, binding, body)?
            }
            _ => Sketch::Free(self.opaque(condition)),
        })
    }

    /// The ways in which `part` can be undecided, as far as they count.
    fn doubts(&self, part: Part) -> &'static [TestResult] {
        self.doubts_if(!is_total(self.program, part), || {
            reply_can_spoil(self.program, part)
        })
    }

    fn doubts_if(
        &self,
        is_partial: bool,
        reply_can_spoil: impl Fn() -> bool,
    ) -> &'static [TestResult] {
        match self.book.purpose {
            Purpose::Comparison if is_partial => &[
                TestResult::UndecidedBySubmission,
                TestResult::UndecidedOtherwise,
            ],
            Purpose::Lint if is_partial && reply_can_spoil() => {
                &[TestResult::UndecidedBySubmission]
            }
            _ => &[],
        }
    }

    /// A condition of which nothing is known, but that it always says the same.
    fn opaque(&mut self, condition: &Condition) -> FreeVariable {
        let signed = self.keys.signed(condition);
        let mut results = vec![(!signed.is_negated).into(), signed.is_negated.into()];
        results.extend(self.doubts(Part::Condition(condition)));
        self.book.free(Subject::Condition(signed.key), results)
    }

    fn test(&mut self, test: &'a Test, sides: Vec<Side<'a>>) -> Option<Sketch<'a>> {
        if let Some(chosen) = self.chosen_side(test, &sides) {
            return self.choice(test, sides, chosen);
        }
        let program = self.program;
        let keys: Vec<_> = sides.iter().map(|side| side.key(self.keys)).collect();
        let follows_sides = self.follows_sides(test, &sides);
        let fits = types_fit(test, sides[0].expr, sides.get(1).map(|side| side.expr));
        let presences = sides
            .iter()
            .filter_map(|side| self.presence(*side))
            .collect();

        let tested_before = self.book.tested.all.len();
        let operands = follows_sides
            .then(|| self.book.tested.add(self.keys, program, test, &sides))
            .flatten();
        for index in tested_before..self.book.tested.all.len() {
            self.add_tested(index);
        }

        let is_core = fits && follows_sides;
        let fallback = self.fallback(test, &sides, &keys, is_core);
        let sketch = TestSketch {
            program,
            test,
            sides,
            keys,
            presences,
            operands,
            fallback,
            is_core,
        };
        if self.book.purpose == Purpose::Comparison {
            self.book.tests.push(sketch.clone());
        }
        Some(Sketch::Test(Box::new(sketch)))
    }

    /// Whether the test is undecided wherever a side of it is, as other tests of that side are.
    fn follows_sides(&self, test: &Test, sides: &[Side]) -> bool {
        // These can be decided of a value that leaves other tests undecided. And whether a search of
        // a list with gaps in it is decided depends on what is sought.
        let is_lenient = matches!(test.check, Check::Empty | Check::Valid(_));
        sides.iter().all(|side| match side.expr.info.ty {
            Type::Anything => !is_lenient,
            Type::List(_) => is_total(self.program, Part::Value(side.expr)),
            _ => !is_lenient || is_total(self.program, Part::Value(side.expr)),
        })
    }

    /// The variable for a test's core, or for all of it.
    fn fallback(
        &mut self,
        test: &Test,
        sides: &[Side],
        keys: &[Key],
        is_core: bool,
    ) -> FreeVariable {
        let (key, mut results) = match order_results(test) {
            Some(results) => (
                self.keys.order_of(keys.to_vec()),
                results.map(Into::into).to_vec(),
            ),
            None => {
                let signed = self.keys.test_on(test, keys.to_vec());
                (
                    signed.key,
                    vec![(!signed.is_negated).into(), signed.is_negated.into()],
                )
            }
        };
        if !is_core {
            let can_spoil = || {
                let mut values = sides.iter().map(|side| Part::Value(side.expr));
                reply_can_misfit(test) || values.any(|it| reply_can_spoil(self.program, it))
            };
            results.extend(self.doubts_if(true, can_spoil));
            let is_optional = sides.iter().any(|side| side.expr.info.optional);
            if is_optional && !matches!(test.check, Check::Empty) {
                results.push(TestResult::Fails);
            }
        }
        self.book.free(Subject::Condition(key), results)
    }

    fn add_tested(&mut self, index: usize) {
        self.book.variables.push(VariableKind::Tested(index));
        let value = self.program.meaning(self.book.tested.all[index].expr);
        if let ExprKind::Unary(Unary::Count, list) = &value.kind
            && !value.info.optional
            && is_total(self.program, Part::Value(value))
        {
            self.book.counts.push((self.keys.value(list), index));
        }
    }

    /// `None` if the side is always there.
    fn presence(&mut self, side: Side<'a>) -> Option<FreeVariable> {
        if side.constant.is_some_and(|constant| !constant.is_null()) {
            return None;
        }
        let source = source_of_presence(self.program, side.expr);
        let is_untyped = source.info.ty == Type::Anything;
        let is_partial = is_untyped || !is_total(self.program, Part::Value(source));
        let can_spoil = || {
            (is_untyped && source.info.origins.contains(Origins::SUBMISSION))
                || reply_can_spoil(self.program, Part::Value(source))
        };
        let mut results = vec![TestResult::Holds];
        results.extend(self.doubts_if(is_partial, can_spoil));
        results.extend(source.info.optional.then_some(TestResult::Fails));
        let subject = Subject::Presence(self.keys.value(source));
        (results.len() > 1).then(|| self.book.free(subject, results))
    }

    /// The position of a side that an `if` chooses, where the test can be made on each choice.
    fn chosen_side(&self, test: &Test, sides: &[Side<'a>]) -> Option<usize> {
        // `is in` reads more into `dates found in` than into a choice that comes to that.
        if matches!(test.check, Check::Against(Relation::In, ..)) || sides.len() != 2 {
            return None;
        }
        let is_chosen =
            |side: &Side| matches!(self.program.meaning(side.expr).kind, ExprKind::If(..));
        let position = sides.iter().position(is_chosen)?;
        let other = sides[1 - position];
        let is_sure = is_never_absent(self.program, sides[position].expr)
            && types_fit(test, sides[0].expr, Some(sides[1].expr))
            && self.follows_sides(test, &[other]);
        is_sure.then_some(position)
    }

    fn choice(
        &mut self,
        test: &'a Test,
        sides: Vec<Side<'a>>,
        chosen: usize,
    ) -> Option<Sketch<'a>> {
        let ExprKind::If(condition, values) = &self.program.meaning(sides[chosen].expr).kind else {
            return None;
        };
        let condition = self.sketch(condition)?;
        let [then, otherwise] = values.each_ref().map(|value| {
            self.book.budget.spend(TEST_COST)?;
            let mut sides = sides.clone();
            sides[chosen] = Side::of(value);
            with_stack(|| self.test(test, sides))
        });
        Some(Sketch::Choice(Box::new(ChoiceSketch {
            condition,
            then: then?,
            otherwise: otherwise?,
            other_presence: self.presence(sides[1 - chosen]),
        })))
    }

    fn quantifier(
        &mut self,
        whole: &'a Condition,
        quantifier: Quantifier,
        binding: &'a Binding,
        body: &'a Condition,
    ) -> Option<Sketch<'a>> {
        let list = Side::of(&binding.list);
        if let Some(entries) = list.constant.and_then(Value::as_list)
            && (1..=MAX_WRITTEN_OUT).contains(&entries.len())
            && !entries.iter().any(Value::is_null)
            && reads_entry_only_whole(body, binding)
        {
            return self.written_out(quantifier, binding, body, entries);
        }
        let free = self.opaque(whole);
        // An entry of a list that is not total may be absent, whatever its type says.
        if whole.binders == 0 && is_total(self.program, Part::Value(&binding.list)) {
            let is_all = quantifier == Quantifier::All;
            let settles = self.sketch(body)?;
            let mut found = free.clone();
            if quantifier != Quantifier::Any {
                found.results.swap(0, 1);
            }
            self.book.quantifiers.push(QuantifierSketch {
                found,
                settles: if is_all {
                    Sketch::Not(Box::new(settles))
                } else {
                    settles
                },
                list,
                list_key: list.key(self.keys),
            });
        }
        Some(Sketch::Free(free))
    }

    /// A quantifier as the `or` or the `and` of its body on each entry.
    fn written_out(
        &mut self,
        quantifier: Quantifier,
        binding: &'a Binding,
        body: &'a Condition,
        entries: &'a [Value],
    ) -> Option<Sketch<'a>> {
        let mut members = Vec::new();
        for entry in entries {
            let is_or = quantifier != Quantifier::All && !members.is_empty();
            let connective = if is_or {
                Connective::Or
            } else {
                Connective::And
            };
            members.push((connective, self.sketch_for(body, Some((binding, entry)))?));
        }
        let joined = Sketch::Joined(members);
        Some(match quantifier {
            Quantifier::None => Sketch::Not(Box::new(joined)),
            Quantifier::Any | Quantifier::All => joined,
        })
    }
}

/// The innermost value that is there exactly when `value` is, as a text is for its length.
fn source_of_presence<'p>(program: &'p Program, value: &'p Expr) -> &'p Expr {
    let mut source = program.meaning(value);
    while let ExprKind::Unary(_, operand) = &source.kind
        && value_is_total(source)
        && source.info.optional == operand.info.optional
        && is_total(program, Part::Value(operand))
    {
        source = program.meaning(operand);
    }
    source
}

/// Whether no choice in `value` is absent, unless as an optional field. Whose fault an absence is
/// depends on what chose it, so a test of such a choice is not the same as a test of the whole.
fn is_never_absent(program: &Program, value: &Expr) -> bool {
    let mut pending = vec![value];
    for _ in 0..MAX_WRITTEN_OUT {
        let Some(value) = pending.pop() else {
            return true;
        };
        match &program.meaning(value).kind {
            ExprKind::If(_, choices) => pending.extend(choices.iter()),
            ExprKind::Binary(
                Binary::Plus | Binary::Minus | Binary::Times | Binary::DividedBy,
                ..,
            ) => {}
            _ if is_total(program, Part::Value(value)) => {}
            _ => return false,
        }
    }
    false
}

fn is_binder(value: &Expr, binding: &Binding) -> bool {
    matches!(&value.kind, ExprKind::Binder(name) if *name == binding.name)
}

/// Whether the binder is never more than a side of one of the tests that `body` joins.
fn reads_entry_only_whole(body: &Condition, binding: &Binding) -> bool {
    match &body.kind {
        ConditionKind::Not(inner) => reads_entry_only_whole(inner, binding),
        ConditionKind::List(list) => list
            .iter()
            .all(|(_, it)| reads_entry_only_whole(it, binding)),
        ConditionKind::Test(test) => test
            .sides()
            .all(|side| is_binder(side, binding) || !reads_entry(Part::Value(side), binding)),
        _ => !reads_entry(Part::Condition(body), binding),
    }
}

fn reads_entry(part: Part, binding: &Binding) -> bool {
    matches!(part, Part::Value(value) if is_binder(value, binding))
        || part
            .children()
            .into_iter()
            .any(|child| reads_entry(child, binding))
}
