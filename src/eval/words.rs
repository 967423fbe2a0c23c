//! Values and conditions in words, for facts and explanations. Nothing here reads a context.

use crate::program::{Check, Condition, ConditionKind, Expr, ExprKind, Origins, Program, SUBMISSION, Test};
use crate::syntax::tree::{Connective, Quantifier, Relation};
use crate::syntax::{Form, say};
use crate::value::{Type, text};

/// A Definition is named by what it means while that is this short, and else by its name.
const LONGEST_MEANING: usize = 40;
const DEEPEST_MEANING: u8 = 3;
const LONGEST_CONSTANT: usize = 200;

/// Names the parts of an expression that the caller knows a better name for.
pub type Namer<'n, 'p> = &'n dyn Fn(&'p Expr) -> Option<String>;

pub fn value<'p>(program: &'p Program, expr: &'p Expr, namer: Namer<'_, 'p>) -> String {
    Wording { program, namer, depth: 0 }.value(expr)
}

pub fn condition<'p>(program: &'p Program, condition: &'p Condition, namer: Namer<'_, 'p>) -> String {
    Wording { program, namer, depth: 0 }.condition(condition)
}

/// What `test` asks of one of its sides when it `holds`, or when it does not: `at most 100`.
/// `other` names the other side.
pub fn demand<'p>(test: &'p Test, holds: bool, of_left: bool, other: impl FnOnce(&'p Expr) -> String) -> String {
    let affirmed = holds != test.negative;
    let not = if affirmed { "" } else { "not " };
    let demand = match &test.check {
        Check::Empty => format!("{not}empty"),
        Check::Valid(kind) => format!("{not}{kind}"),
        Check::Matches(pattern) => format!("{not}matching the pattern {pattern}"),
        Check::Against(relation, right, _) => {
            let [[yes, no], [converse_yes, converse_no]] = relation_words(*relation);
            match (of_left, affirmed) {
                (true, _) => format!("{} {}", if affirmed { yes } else { no }, other(right)),
                (false, _) => format!("{} {}", if affirmed { converse_yes } else { converse_no }, other(&test.left)),
            }
        }
    };
    if test.ignoring_case { demand + ", ignoring case" } else { demand }
}

/// Affirmed and denied: first of the left side, then of the right.
fn relation_words(relation: Relation) -> [[&'static str; 2]; 2] {
    const GREATER: [&str; 2] = ["greater than", "at most"];
    const LESS: [&str; 2] = ["less than", "at least"];
    const AT_LEAST: [&str; 2] = ["at least", "less than"];
    const AT_MOST: [&str; 2] = ["at most", "greater than"];
    const CONTAINING: [&str; 2] = ["containing", "not containing"];
    match relation {
        Relation::Equals => [["equal to", "other than"]; 2],
        Relation::In => [["one of", "not one of"], CONTAINING],
        Relation::GreaterThan => [GREATER, LESS],
        Relation::LessThan => [LESS, GREATER],
        Relation::AtLeast => [AT_LEAST, AT_MOST],
        Relation::AtMost => [AT_MOST, AT_LEAST],
        Relation::Contains => [CONTAINING, ["found in", "not found in"]],
        Relation::ContainsWord => [["containing the word", "not containing the word"], ["a word of", "not a word of"]],
        Relation::StartsWith => [["starting with", "not starting with"], ["the start of", "not the start of"]],
        Relation::EndsWith => [["ending with", "not ending with"], ["the end of", "not the end of"]],
        Relation::AppearsIn => [["quoted from", "not quoted from"], CONTAINING],
    }
}

/// An entry of `list`, which is called `whole`: `lines[2]`, or `(words of title)[2]`.
pub fn entry(program: &Program, list: &Expr, whole: &str, index: impl std::fmt::Display) -> String {
    if is_path(program, list) { format!("{whole}[{index}]") } else { format!("({whole})[{index}]") }
}

/// Whether `expr` is named by a path, which an index or a field can follow without brackets.
fn is_path<'p>(program: &'p Program, mut expr: &'p Expr) -> bool {
    while let ExprKind::Definition(index) = expr.kind {
        expr = &program.definitions[index].value;
    }
    use ExprKind::{Binder, Constant, Field, Ground, Input, Submitted};
    matches!(expr.kind, Constant(..) | Input(_) | Submitted(_) | Binder(_) | Field(..) | Ground(_))
}

#[derive(Clone, Copy)]
struct Wording<'n, 'p> {
    program: &'p Program,
    namer: Namer<'n, 'p>,
    /// How many Definitions deep.
    depth: u8,
}

impl<'p> Wording<'_, 'p> {
    fn value(self, expr: &'p Expr) -> String {
        (self.namer)(expr).unwrap_or_else(|| self.unnamed(expr))
    }

    fn operand(self, expr: &'p Expr) -> String {
        (self.namer)(expr).unwrap_or_else(|| match expr.kind {
            ExprKind::Binary(..) | ExprKind::Where(..) | ExprKind::ForEach(..) => format!("({})", self.unnamed(expr)),
            _ => self.unnamed(expr),
        })
    }

    fn unnamed(self, expr: &'p Expr) -> String {
        match &expr.kind {
            ExprKind::Constant(value, Some(name)) if expr.about.from.contains(Origins::FILE) || value.is_null() => {
                name.into()
            }
            ExprKind::Constant(value, _) => text::cut(&value.to_json(), LONGEST_CONSTANT),
            ExprKind::Input(slot) => self.program.inputs[*slot].name.to_string(),
            ExprKind::Submitted(slot) => match &self.program.inputs[SUBMISSION].kind {
                Type::Shape(shape) => shape.keys[*slot].to_string(),
                _ => String::new(),
            },
            ExprKind::Binder(name) => name.into(),
            ExprKind::Definition(index) => self.definition(*index),
            ExprKind::Field(owner, field) => format!("{}.{}", self.operand(owner), field.name),
            ExprKind::List(entries) => {
                format!("[{}]", entries.iter().map(|e| self.value(e)).collect::<Vec<_>>().join(", "))
            }
            ExprKind::Unary(form, a) => say(Form::Unary(*form), [&self.operand(a), "", "", ""]),
            ExprKind::Binary(form, a, b) => say(Form::Binary(*form), [&self.operand(a), &self.operand(b), "", ""]),
            ExprKind::PartsAtPattern(a, pattern) => {
                say(Form::PartsAtPattern, [&self.operand(a), "", pattern.as_str(), ""])
            }
            ExprKind::MatchesOf(pattern, a) => say(Form::MatchesOf, [&self.operand(a), "", pattern.as_str(), ""]),
            ExprKind::Where(of, test) => {
                say(Form::Where, [&self.operand(&of.list), "", &of.name, &self.condition(test)])
            }
            ExprKind::ForEach(of, each) => {
                say(Form::ForEach, [&self.value(each), &self.operand(&of.list), &of.name, ""])
            }
            ExprKind::Ground(_) => "a ground".to_owned(),
            ExprKind::ResultOf(call) => format!("result of {}", call.name),
        }
    }

    fn definition(self, index: usize) -> String {
        let definition = &self.program.definitions[index];
        if definition.name.is_empty() {
            return self.value(&definition.value);
        }
        let is_ground = matches!(definition.value.kind, ExprKind::Ground(_));
        let deeper = Self { depth: self.depth + 1, ..self };
        let meaning = (!is_ground && self.depth < DEEPEST_MEANING).then(|| match self.depth {
            0 => deeper.value(&definition.value),
            _ => deeper.operand(&definition.value),
        });
        meaning.filter(|meaning| meaning.len() <= LONGEST_MEANING).unwrap_or_else(|| definition.name.to_string())
    }

    fn condition(self, condition: &'p Condition) -> String {
        let grouped = |inner: &'p Condition| match inner.kind {
            ConditionKind::List(_) => format!("({})", self.condition(inner)),
            _ => self.condition(inner),
        };
        match &condition.kind {
            ConditionKind::Always => "always".to_owned(),
            ConditionKind::Not(inner) => format!("not {}", grouped(inner)),
            ConditionKind::Rule(index) => format!("{} holds", self.program.rules[*index].name),
            ConditionKind::Established(case) => format!("{} is established", self.program.cases[*case].name),
            ConditionKind::Predicate(call) => format!("{} holds", call.name),
            ConditionKind::Test(test) => {
                format!("{} is {}", self.value(&test.left), demand(test, true, true, |right| self.value(right)))
            }
            ConditionKind::List(list) => {
                list.iter().fold(String::new(), |so_far, (connective, next)| match connective {
                    _ if so_far.is_empty() => grouped(next),
                    Connective::And => so_far + " and " + &grouped(next),
                    Connective::Or => so_far + " or " + &grouped(next),
                })
            }
            ConditionKind::Quantified(quantifier, binding, body) => {
                let how_many = match quantifier {
                    Quantifier::Any => "any",
                    Quantifier::All => "all",
                    Quantifier::None => "none",
                };
                format!("{how_many} of {} as {} satisfies {}", self.operand(&binding.list), binding.name, grouped(body))
            }
        }
    }
}
