//! The values that gates test, each with a few values that stand for all that it can be.
//!
//! The tests are added first, to learn which constants each value is compared with. Only then can
//! its representatives be chosen: those constants, and something from each gap between them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::calendar::{DAY_ENDS, date_of, day_number, second_number, time_of};
use super::keys::{Key, Keys};
use super::logic::Budget;
use super::numbers::representatives;
use super::sums::{Interval, Sum};
use super::totality::{is_number, order_results};
use super::{drop_repeats, entries_or_self};
use crate::program::{Check, Expr, ExprKind, Program, Test};
use crate::syntax::tree::{Relation, Unary};
use crate::value::{Decimal, Type, Value, text};

/// A test against a longer list is left to a free variable.
const MAX_LIST_LENGTH: usize = 256;

/// A field or a computed value, of a type that a few values can stand for.
pub struct TestedValue<'p> {
    pub program: &'p Program,
    pub expr: &'p Expr,
    /// Its representatives, for where it is there. Empty if none could be found.
    pub values: Vec<Value>,
    class: TypeClass,
    /// The numbers that it is compared with, or the days or seconds. In the end they are its whole group's,
    /// and sorted.
    numbers: Vec<Decimal>,
    /// The texts that it is compared with.
    texts: Vec<Value>,
    /// Numbers that are compared with each other have one group.
    group: usize,
}

/// One side of a test.
#[derive(Clone, Copy)]
pub enum TestSide<'p> {
    Constant(&'p Value),
    /// An index into [`TestedValues::all`].
    Tested(usize),
}

impl TestSide<'_> {
    pub fn tested(&self) -> Option<usize> {
        match self {
            Self::Constant(_) => None,
            Self::Tested(index) => Some(*index),
        }
    }
}

/// A value that a test is made on.
#[derive(Clone, Copy)]
pub struct Side<'p> {
    pub expr: &'p Expr,
    /// What it is known to be. That may be one entry of a list, which `expr` stands for.
    pub constant: Option<&'p Value>,
}

impl<'p> Side<'p> {
    pub fn of(expr: &'p Expr) -> Self {
        let constant = match &expr.kind {
            ExprKind::Constant(value, _) => Some(value),
            _ => None,
        };
        Self { expr, constant }
    }

    pub fn key(self, keys: &mut Keys) -> Key {
        match self.constant {
            Some(value) => keys.constant(value),
            None => keys.value(self.expr),
        }
    }
}

/// The types that can have representatives.
#[derive(Clone, Copy, PartialEq)]
enum TypeClass {
    Choice,
    Number,
    Date,
    Time,
    Text,
}

impl TypeClass {
    fn of(ty: &Type) -> Option<Self> {
        match ty {
            Type::Boolean | Type::OneOf(_) => Some(Self::Choice),
            // Where its size is compared with a number, it is either a number or undecided.
            Type::Integer | Type::Number | Type::Anything => Some(Self::Number),
            Type::Date => Some(Self::Date),
            Type::Time => Some(Self::Time),
            _ => ty.is_textual().then_some(Self::Text),
        }
    }
}

#[derive(Default)]
pub struct TestedValues<'p> {
    pub all: Vec<TestedValue<'p>>,
    pub by_key: FxHashMap<Key, usize>,
}

impl<'p> TestedValues<'p> {
    /// Adds the operands of `test`, if a few values of them can show all that it does.
    pub fn add(
        &mut self,
        keys: &mut Keys,
        program: &'p Program,
        test: &Test,
        sides: &[Side<'p>],
    ) -> Option<Vec<TestSide<'p>>> {
        let class = representable_class(test, sides)?;
        let constants = || {
            sides
                .iter()
                .filter_map(|it| it.constant)
                .flat_map(entries_or_self)
        };
        if constants().count() > MAX_LIST_LENGTH {
            return None;
        }
        let mut operands = Vec::new();
        for side in sides {
            if let Some(value) = side.constant {
                operands.push(TestSide::Constant(value));
                continue;
            }
            let index = self.index_of(side.key(keys), program, side.expr, class);
            let numbers = constants().filter_map(|constant| match class {
                TypeClass::Date => day_number(constant),
                TypeClass::Time => second_number(constant),
                _ => constant.as_number(),
            });
            let texts = constants().filter(|value| value.as_text().is_some());
            self.all[index].numbers.extend(numbers);
            self.all[index].texts.extend(texts.cloned());
            operands.push(TestSide::Tested(index));
        }
        if matches!(class, TypeClass::Number | TypeClass::Date | TypeClass::Time)
            && let [TestSide::Tested(left), TestSide::Tested(right)] = operands[..]
        {
            self.merge_groups(self.all[left].group, self.all[right].group);
        }
        Some(operands)
    }

    fn merge_groups(&mut self, kept: usize, merged: usize) {
        for tested in &mut self.all {
            if tested.group == merged {
                tested.group = kept;
            }
        }
    }

    fn index_of(
        &mut self,
        key: Key,
        program: &'p Program,
        expr: &'p Expr,
        class: TypeClass,
    ) -> usize {
        *self.by_key.entry(key).or_insert_with(|| {
            let index = self.all.len();
            let bounds = match class {
                TypeClass::Time => DAY_ENDS.map(Decimal::from).to_vec(),
                _ => Vec::from_iter(is_never_negative(program, expr).then_some(Decimal::ZERO)),
            };
            self.all.push(TestedValue {
                program,
                expr,
                values: Vec::new(),
                class,
                numbers: bounds,
                texts: Vec::new(),
                group: index,
            });
            index
        })
    }

    /// Gives each its representatives, once every test has been added.
    pub fn choose_values(&mut self, budget: &Budget) -> Option<()> {
        let mut groups: FxHashMap<usize, Vec<&mut TestedValue>> = FxHashMap::default();
        for tested in &mut self.all {
            match &tested.expr.info.ty {
                Type::Integer | Type::Number | Type::Anything | Type::Date | Type::Time => {
                    groups.entry(tested.group).or_default().push(tested);
                }
                Type::Boolean => tested.set_values([true.into(), false.into()]),
                Type::OneOf(choices) => tested.set_values(choices.iter().cloned()),
                textual => tested.set_values(text_representatives(&tested.texts, textual)),
            }
        }
        for group in groups.into_values() {
            choose_numbers(group, budget)?;
        }
        Some(())
    }
}

impl TestedValue<'_> {
    fn is_whole(&self) -> bool {
        self.class == TypeClass::Date
            || Sum::of(self.program, self.expr).is_some_and(|sum| sum.is_whole())
            || self.expr.info.ty == Type::Integer
    }

    fn set_values(&mut self, values: impl IntoIterator<Item = Value>) {
        self.values = values.into_iter().collect();
    }

    /// All the numbers that its representative of this index stands for, if it stands for numbers.
    pub fn interval(&self, choice: usize) -> Option<Interval> {
        let Value::Number(number) = self.values.get(choice)? else {
            return None;
        };
        if matches!(self.expr.info.ty, Type::OneOf(_)) {
            return None;
        }
        Some(Interval::around(*number, &self.numbers, self.is_whole()))
    }
}

/// The one class of the sides that are not constants, if representatives can stand for them here.
fn representable_class(test: &Test, sides: &[Side]) -> Option<TypeClass> {
    let variable_sides = || sides.iter().filter(|side| side.constant.is_none());
    let classes: Vec<_> = variable_sides()
        .map(|side| TypeClass::of(&side.expr.info.ty))
        .collect::<Option<_>>()?;
    let class = classes.first().copied().unwrap_or(TypeClass::Choice);
    if classes.iter().any(|other| *other != class) {
        return None;
    }
    let is_of_order = order_results(test).is_some();
    if variable_sides().any(|side| side.expr.info.ty == Type::Anything) {
        let has_number = sides.iter().any(|side| is_number(&side.expr.info.ty));
        return (is_of_order && has_number).then_some(class);
    }
    let is_of_equality = matches!(
        test.check,
        Check::Against(Relation::Equals | Relation::In, ..)
    );
    let mut constants = sides
        .iter()
        .filter_map(|side| side.constant)
        .flat_map(entries_or_self);
    let is_representable = match (&test.check, class) {
        (Check::AlreadyPassed, _) => false,
        (Check::Empty, _) | (_, TypeClass::Choice) | (Check::Against(..), TypeClass::Number) => {
            true
        }
        (_, TypeClass::Date) => {
            (is_of_order || is_of_equality) && constants.all(|it| Type::Date.accepts(it))
        }
        // "9:30" is as late as "09:30" and does not equal it, so one cannot stand for the other.
        (_, TypeClass::Time) => is_of_order && constants.all(|it| Type::Time.accepts(it)),
        (_, TypeClass::Text) => is_of_equality && classes.len() == 1 && !test.ignoring_case,
        _ => false,
    };
    is_representable.then_some(class)
}

/// Gives numbers that are compared with each other enough values to stand in every order.
fn choose_numbers(group: Vec<&mut TestedValue>, budget: &Budget) -> Option<()> {
    let mut constants: Vec<_> = group.iter().flat_map(|it| &it.numbers).copied().collect();
    constants.sort_unstable();
    constants.dedup();
    let wholes = group.iter().filter(|tested| tested.is_whole()).count();
    let others = group.len() - wholes;
    budget.spend((constants.len() + 1) * (wholes + 1) * (others + 1) * group.len())?;
    let Some(numbers) = representatives(&constants, wholes, others) else {
        // They get no values, so their tests are left to free variables.
        return Some(());
    };
    for tested in group {
        let is_whole = tested.is_whole();
        let is_never_negative = is_never_negative(tested.program, tested.expr);
        let possible = numbers
            .iter()
            .filter(|number| !is_never_negative || **number >= Decimal::ZERO)
            .filter(|number| !is_whole || number.is_integer());
        let value_of = match tested.class {
            TypeClass::Date => date_of,
            TypeClass::Time => time_of,
            _ => |number: Decimal| Some(number.into()),
        };
        tested.set_values(possible.copied().filter_map(value_of));
        tested.numbers.clone_from(&constants);
    }
    Some(())
}

/// Each constant, a blank that is none of them, and a text that is none of them.
fn text_representatives(constants: &[Value], ty: &Type) -> Vec<Value> {
    let texts = constants.iter().filter_map(Value::as_text);
    let known: FxHashSet<_> = texts.map(text::nfc).collect();
    let unknown_run_of = |letter: &str, shortest: usize| -> Value {
        let mut runs = (shortest..).map(|length| letter.repeat(length));
        runs.find(|run| !known.contains(run.as_str())).into()
    };
    let mut values = constants.to_vec();
    values.push(unknown_run_of(" ", 0));
    values.retain(|value| ty.accepts(value));
    values.push(unknown_run_of("x", 1));
    drop_repeats(&mut values);
    values
}

fn is_never_negative(program: &Program, expr: &Expr) -> bool {
    matches!(
        program.meaning(expr).kind,
        ExprKind::Unary(Unary::Count | Unary::Length | Unary::AbsoluteValue, _)
    )
}
