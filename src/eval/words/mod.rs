//! Puts values and conditions into words, for facts and explanations. It chooses what to say, and
//! `syntax::facts` has the words. Nothing here reads an input.

mod for_model;

use std::cell::Cell;

use self::for_model::EntryScope;
use crate::program::{
    Check, Condition, ConditionKind, Expr, ExprKind, Origins, Program, SUBMISSION, Test,
};
use crate::syntax::facts::{self, FormParts, Template, TestSide, for_author};
use crate::syntax::tree::{Binary, Connective, Quantifier, Unary};
use crate::syntax::{Form, Locale};
use crate::value::{Decimal, Type, Value, text};

/// Its author is told a Definition's meaning if that takes at most this many bytes, and otherwise
/// its name.
const MAX_MEANING_LENGTH: usize = 40;
/// How many Definitions deep a meaning is spelled out for its author.
const MAX_MEANING_DEPTH: u8 = 3;
const MAX_CONSTANT_LENGTH: usize = 200;
/// How many names may be spelled out for a model in one sentence.
const MAX_NAMES: usize = 32;

/// Who the words are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Someone who has the document, and is told in English like all of reins' messages.
    Author,
    /// A model, which knows none of the document's names, and is told in the document's language.
    Model,
}

/// Gives the caller's own name for a part of an expression, if it has a better one.
pub type Namer<'n, 'p> = &'n dyn Fn(&'p Expr) -> Option<String>;

/// Has `write` make one sentence for `audience`.
pub fn sentence<'p>(
    program: &'p Program,
    audience: Audience,
    namer: Namer<'_, 'p>,
    write: impl FnOnce(Describer<'_, 'p>) -> String,
) -> String {
    let locale = match audience {
        Audience::Author => Locale::English,
        Audience::Model => program.locale,
    };
    write(Describer {
        program,
        audience,
        locale,
        namer,
        depth: 0,
        scope: None,
        names_left: &Cell::new(MAX_NAMES),
    })
}

/// A condition, for the document's author.
pub fn condition<'p>(
    program: &'p Program,
    condition: &'p Condition,
    namer: Namer<'_, 'p>,
) -> String {
    sentence(program, Audience::Author, namer, |describer| {
        describer.condition(condition)
    })
}

/// What `test` asks of one `side` when it `holds`, or when it does not: `at most 100`.
/// `describe_other` names the other side.
pub fn demand<'p>(
    locale: Locale,
    test: &'p Test,
    holds: bool,
    side: TestSide,
    describe_other: impl FnOnce(&'p Expr) -> String,
) -> String {
    let is_affirmed = holds != test.negative;
    let demand = match &test.check {
        Check::Empty if is_affirmed => facts::EMPTY.text(locale).to_owned(),
        Check::Empty => facts::NOT_EMPTY.text(locale).to_owned(),
        Check::AlreadyPassed if is_affirmed => facts::ALREADY_PASSED.text(locale).to_owned(),
        Check::AlreadyPassed => facts::NOT_ALREADY_PASSED.text(locale).to_owned(),
        Check::Valid(kind) if is_affirmed => facts::describe_type(locale, kind),
        Check::Valid(kind) => {
            facts::NOT_OF_TYPE.fill(locale, &[&facts::describe_type(locale, kind)])
        }
        Check::Matches(pattern) if is_affirmed => facts::MATCHING.fill(locale, &[pattern.as_str()]),
        Check::Matches(pattern) => facts::NOT_MATCHING.fill(locale, &[pattern.as_str()]),
        Check::Against(relation, right, _) => {
            let other = match side {
                TestSide::Left => describe_other(right),
                TestSide::Right => describe_other(&test.left),
            };
            let template = if test.is_in_time {
                facts::comparison_in_time(*relation, side, is_affirmed)
            } else {
                facts::comparison(*relation, side, is_affirmed)
            };
            template.fill(locale, &[&other])
        }
    };
    if test.ignoring_case {
        facts::IGNORING_CASE.fill(locale, &[&demand])
    } else {
        demand
    }
}

/// The value that an `is between`, a `contains any of` or a `contains all of` tests, and what it
/// asks of that value when it `holds`, or when it does not.
pub fn shorthand_demand<'p>(
    locale: Locale,
    condition: &'p Condition,
    holds: bool,
    describe: impl Fn(&'p Expr) -> String,
) -> Option<(&'p Expr, String)> {
    if let Some(range) = condition.as_range() {
        let template = if holds == range.negative {
            facts::NOT_BETWEEN
        } else {
            facts::BETWEEN
        };
        let demand = template.fill(locale, &[&describe(range.low), &describe(range.high)]);
        return Some((range.value, demand));
    }
    let search = condition.as_entry_search()?;
    let template = match (search.is_of_all == holds, search.test.negative != holds) {
        (true, true) => facts::CONTAINING_ALL,
        (true, false) => facts::CONTAINING_NONE,
        (false, true) => facts::CONTAINING_ANY,
        (false, false) => facts::NOT_CONTAINING_ALL,
    };
    let mut demand = template.fill(locale, &[&describe(search.list)]);
    if search.test.ignoring_case {
        demand = facts::IGNORING_CASE.fill(locale, &[&demand]);
    }
    Some((&search.test.left, demand))
}

/// Puts the parts of one [`sentence`] into words.
#[derive(Clone, Copy)]
pub struct Describer<'n, 'p> {
    program: &'p Program,
    audience: Audience,
    locale: Locale,
    namer: Namer<'n, 'p>,
    /// How many Definitions deep this part is.
    depth: u8,
    /// The entries of lists that the sentence has introduced so far.
    scope: Option<&'n EntryScope<'n>>,
    /// How many more names may be spelled out for a model.
    names_left: &'n Cell<usize>,
}

impl<'p> Describer<'_, 'p> {
    /// Such as `sum of lines.amount`.
    pub fn value(self, expr: &'p Expr) -> String {
        self.describe(expr, false)
    }

    /// An entry of `list`, which is called `list_words`: `lines[2]`, or `(words of title)[2]`.
    pub fn entry(self, list: &'p Expr, list_words: &str, index: impl std::fmt::Display) -> String {
        use ExprKind::{Binder, Constant, Field, Ground, Input, Submitted};
        let is_path = matches!(
            self.program.meaning(list).kind,
            Constant(..) | Input(_) | Submitted(_) | Binder(_) | Field(..) | Ground(_)
        );
        let is_described = self.audience == Audience::Model && self.is_described(list);
        if is_path && !is_described {
            format!("{list_words}[{index}]")
        } else {
            format!("({list_words})[{index}]")
        }
    }

    fn fill(self, template: Template, slots: &[&str]) -> String {
        template.fill(self.locale, slots)
    }

    /// A value inside another, in brackets if it would otherwise run into its neighbours.
    fn operand(self, expr: &'p Expr) -> String {
        self.describe(expr, true)
    }

    fn describe(self, expr: &'p Expr, is_operand: bool) -> String {
        if let Some(name) = self.introduced_entry(expr).or_else(|| (self.namer)(expr)) {
            return name;
        }
        if let ExprKind::Definition(index) = expr.kind {
            return self.definition(index, is_operand);
        }
        let for_model = match self.audience {
            Audience::Model => self.value_for_model(expr),
            Audience::Author => None,
        };
        let words = for_model.unwrap_or_else(|| self.as_written(expr));
        let is_loose = matches!(
            expr.kind,
            ExprKind::Binary(..) | ExprKind::Where(..) | ExprKind::ForEach(..) | ExprKind::If(..)
        );
        if is_operand && is_loose {
            format!("({words})")
        } else {
            words
        }
    }

    /// A value much as the document spells it.
    fn as_written(self, expr: &'p Expr) -> String {
        let computed = |form, first: &str, second: &str, binder_or_pattern: &str| {
            let parts = FormParts {
                first,
                second,
                binder_or_pattern,
                condition: "",
            };
            facts::computed(self.locale, form, parts)
        };
        match &expr.kind {
            ExprKind::Constant(value, Some(name))
                if expr.info.origins.contains(Origins::FILE) || value.is_null() =>
            {
                name.into()
            }
            ExprKind::Constant(Value::Number(share), _) if expr.info.is_percent => {
                format!("{}%", (share * Decimal::ONE_HUNDRED).normalize())
            }
            ExprKind::Constant(value, _) => text::truncated(value.to_json(), MAX_CONSTANT_LENGTH),
            ExprKind::Input(slot) => self.program.inputs[*slot].name.as_str().to_owned(),
            ExprKind::Submitted(slot) => match &self.program.inputs[SUBMISSION].ty {
                Type::Shape(shape) => shape.keys[*slot].as_str().to_owned(),
                _ => String::new(),
            },
            ExprKind::Binder(name) => name.into(),
            ExprKind::Definition(index) => self.definition(*index, false),
            ExprKind::Field(owner, field) => format!("{}.{}", self.operand(owner), field.name),
            ExprKind::List(entries) => {
                let entries: Vec<_> = entries.iter().map(|entry| self.value(entry)).collect();
                format!("[{}]", entries.join(", "))
            }
            ExprKind::Unary(Unary::Day, _) => self.fill(facts::TODAY, &[]),
            ExprKind::Binary(Binary::Times, share, whole) if share.info.is_percent => self.fill(
                facts::PERCENT_OF,
                &[&self.value(share), &self.operand(whole)],
            ),
            ExprKind::If(test, values) => {
                let [then, otherwise] = values.each_ref().map(|value| self.operand(value));
                self.fill(facts::IF_ELSE, &[&then, &self.grouped(test), &otherwise])
            }
            ExprKind::Unary(form, operand) => {
                computed(Form::Unary(*form), &self.operand(operand), "", "")
            }
            ExprKind::Binary(form, first, second) => {
                let first = self.operand(first);
                computed(Form::Binary(*form), &first, &self.operand(second), "")
            }
            ExprKind::PartsAtPattern(whole, pattern) => {
                let whole = self.operand(whole);
                computed(Form::PartsAtPattern, &whole, "", pattern.as_str())
            }
            ExprKind::MatchesOf(pattern, whole) => {
                computed(Form::MatchesOf, &self.operand(whole), "", pattern.as_str())
            }
            ExprKind::Where(binding, test) => {
                let parts = FormParts {
                    first: &self.operand(&binding.list),
                    second: "",
                    binder_or_pattern: &binding.name,
                    condition: &self.condition(test),
                };
                facts::computed(self.locale, Form::Where, parts)
            }
            ExprKind::ForEach(binding, each) => {
                let each = self.value(each);
                let list = self.operand(&binding.list);
                computed(Form::ForEach, &each, &list, &binding.name)
            }
            ExprKind::Ground(_) => self.fill(for_author::GROUND, &[]),
            ExprKind::ResultOf(call) => self.fill(for_author::RESULT_OF, &[&call.name]),
        }
    }

    /// A Definition by its meaning, or if that is too long, by its name or its sources.
    fn definition(self, index: usize, is_operand: bool) -> String {
        let definition = &self.program.definitions[index];
        if definition.name.is_empty() {
            return self.describe(&definition.value, is_operand);
        }
        let deeper = Self {
            depth: self.depth + 1,
            ..self
        };
        let spell_out = || deeper.describe(&definition.value, is_operand);
        if self.audience == Audience::Model {
            return self
                .spelled_out(spell_out)
                .unwrap_or_else(|| self.by_sources(&definition.value));
        }
        let is_ground = matches!(definition.value.kind, ExprKind::Ground(_));
        if !is_ground && self.depth < MAX_MEANING_DEPTH {
            let meaning = spell_out();
            if meaning.len() <= MAX_MEANING_LENGTH {
                return meaning;
            }
        }
        definition.name.to_string()
    }

    /// A condition inside another, in brackets if it is a list.
    fn grouped(self, condition: &'p Condition) -> String {
        match condition.kind {
            ConditionKind::List(_) if condition.as_range().is_none() => {
                format!("({})", self.condition(condition))
            }
            _ => self.condition(condition),
        }
    }

    fn condition(self, condition: &'p Condition) -> String {
        let describe = |other| self.operand(other);
        if let Some((value, demand)) = shorthand_demand(self.locale, condition, true, describe) {
            return self.fill(facts::IS, &[&self.value(value), &demand]);
        }
        if self.audience == Audience::Model
            && let Some(words) = self.condition_for_model(condition)
        {
            return words;
        }
        match &condition.kind {
            ConditionKind::Always => self.fill(facts::ALWAYS, &[]),
            ConditionKind::Not(inner) => self.fill(facts::NOT, &[&self.grouped(inner)]),
            ConditionKind::Rule(index) => {
                self.fill(for_author::HOLDS, &[&self.program.rules[*index].name])
            }
            ConditionKind::Established(case) => {
                self.fill(for_author::ESTABLISHED, &[&self.program.cases[*case].name])
            }
            ConditionKind::Predicate(call) => self.fill(for_author::HOLDS, &[&call.name]),
            ConditionKind::Test(test) => {
                let left = self.value(&test.left);
                let describe_right = |right| self.value(right);
                let demand = demand(self.locale, test, true, TestSide::Left, describe_right);
                self.fill(facts::IS, &[&left, &demand])
            }
            ConditionKind::List(list) => self.list_of_conditions(list),
            ConditionKind::Quantified(quantifier, binding, body) => {
                let template = match quantifier {
                    Quantifier::Any => for_author::ANY_OF,
                    Quantifier::All => for_author::ALL_OF,
                    Quantifier::None => for_author::NONE_OF,
                };
                let list = self.operand(&binding.list);
                self.fill(template, &[&list, &binding.name, &self.grouped(body)])
            }
        }
    }

    fn list_of_conditions(self, list: &'p [(Connective, Condition)]) -> String {
        let mut words = String::new();
        for (connective, next) in list {
            if !words.is_empty() {
                let separator = match connective {
                    Connective::And => facts::AND,
                    Connective::Or => facts::OR,
                };
                words.push_str(separator.text(self.locale));
            }
            words.push_str(&self.grouped(next));
        }
        words
    }
}
