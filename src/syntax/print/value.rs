//! Values and types as words.

use super::Printer;
use super::text::{code, escaped, quoted};
use crate::syntax::phrase::Mood;
use crate::syntax::tree::{Binary, Condition, Function, Name, Type, Value, ValueKind};
use crate::syntax::wording::{self, Form, Precedence};
use crate::syntax::{Locale, hints};
use crate::value::Decimal;

/// A computed value, taken apart into what the slots of its wording hold.
#[derive(Clone, Copy)]
struct SlotValues<'a> {
    form: Form,
    first: &'a Value,
    second: Option<&'a Value>,
    /// A binder or a pattern.
    name: Option<&'a Name>,
    condition: Option<&'a Condition>,
}

impl<'a> SlotValues<'a> {
    fn new(form: Form, first: &'a Value) -> Self {
        Self {
            form,
            first,
            second: None,
            name: None,
            condition: None,
        }
    }
}

fn percentage(percent: Decimal) -> String {
    format!("{}%", percent.normalize())
}

pub fn name(name: &Name) -> String {
    code(&name.text)
}

pub fn function(function: &Function) -> String {
    function
        .alias
        .iter()
        .chain([&function.name])
        .map(name)
        .collect::<Vec<_>>()
        .join(".")
}

impl Printer {
    pub(super) fn text(&self, text: &str) -> String {
        quoted(text).unwrap_or_else(|| self.say(&wording::VERBATIM, &[&code(text)]))
    }

    pub(super) fn type_name(&mut self, kind: &Type) -> String {
        match kind {
            Type::Word(word) => escaped(&word.text),
            Type::Shape(shape) => name(shape),
            Type::OneOf(choices) => {
                let choices = self.values(choices);
                self.say(&wording::ONE_OF, &[&choices])
            }
            Type::List(entries) => {
                let entries = self.type_name(entries);
                self.say(&wording::LIST_OF, &[&entries])
            }
        }
    }

    pub(super) fn value(&mut self, value: &Value) -> String {
        self.operand(value, Precedence::Loose, false)
    }

    /// A value that nothing follows on its line.
    pub(super) fn last_value(&mut self, value: &Value) -> String {
        self.operand(value, Precedence::Choice, true)
    }

    pub(super) fn values(&mut self, values: &[Value]) -> String {
        values
            .iter()
            .map(|value| self.value(value))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn path(&self, start: Option<String>, names: &[Name]) -> String {
        let joint = if self.locale == Locale::English {
            "."
        } else {
            " 의 "
        };
        start
            .into_iter()
            .chain(names.iter().map(name))
            .collect::<Vec<_>>()
            .join(joint)
    }

    /// A value, in brackets if it holds together less tightly than `loosest`. `is_last` says that
    /// nothing follows it on its line.
    fn operand(&mut self, value: &Value, loosest: Precedence, is_last: bool) -> String {
        let parts = match &value.kind {
            ValueKind::Number(number) => return number.normalize().to_string(),
            ValueKind::Percent(percent) => return percentage(*percent),
            ValueKind::PercentOf(percent, whole) => {
                return self.bracketed_if(
                    loosest < Precedence::Tight,
                    is_last,
                    |printer, is_last| {
                        let is_last = is_last && printer.locale == Locale::English;
                        let whole = printer.operand(whole, Precedence::Tight, is_last);
                        printer.say(&wording::PERCENT_OF, &[&percentage(*percent), &whole])
                    },
                );
            }
            ValueKind::If {
                condition,
                then,
                otherwise,
            } => {
                // In the middle of a line, it would be hard to see where a choice ends.
                let is_bracketed = loosest < Precedence::Choice || !is_last;
                return self.bracketed_if(is_bracketed, is_last, |printer, _| {
                    printer.choice(condition, then, otherwise)
                });
            }
            ValueKind::Today => return self.say(&wording::TODAY, &[]),
            ValueKind::Bool(true) => return self.say(&wording::TRUE, &[]),
            ValueKind::Bool(false) => return self.say(&wording::FALSE, &[]),
            // In quotes, a gate would take the braces for a placeholder.
            ValueKind::Text(text) if text.contains("{{") && !text.contains(['\n', '\r']) => {
                return self.say(&wording::VERBATIM, &[&code(text)]);
            }
            ValueKind::Text(text) => return self.text(text),
            ValueKind::Words(words) => return escaped(words),
            ValueKind::List(entries) => return format!("[{}]", self.values(entries)),
            ValueKind::Path(names) if matches!(&names[..], [only] if only.text == "now") => {
                return self.say(&wording::NOW, &[]);
            }
            ValueKind::Path(names) => return self.path(None, names),
            ValueKind::Fields(owner, names) => {
                let owner = self.mid_line(|printer| printer.last_value(owner));
                return self.path(Some(format!("({owner})")), names);
            }
            ValueKind::Spec(names) => return self.say(&wording::SPEC, &[&self.path(None, names)]),
            ValueKind::ResultOf(called) => {
                return self.say(&wording::RESULT_OF, &[&function(called)]);
            }
            ValueKind::Unary(unary, operand) => SlotValues::new(Form::Unary(*unary), operand),
            ValueKind::Binary(binary, first, second) => SlotValues {
                second: Some(second),
                ..SlotValues::new(Form::Binary(*binary), first)
            },
            ValueKind::PartsAtPattern(text, pattern) => SlotValues {
                name: Some(pattern),
                ..SlotValues::new(Form::PartsAtPattern, text)
            },
            ValueKind::MatchesOf(pattern, text) => SlotValues {
                name: Some(pattern),
                ..SlotValues::new(Form::MatchesOf, text)
            },
            ValueKind::ForEach {
                value,
                list,
                binder,
            } => SlotValues {
                second: Some(list),
                name: Some(binder),
                ..SlotValues::new(Form::ForEach, value)
            },
            ValueKind::Where {
                list,
                binder,
                condition,
            } => SlotValues {
                name: Some(binder),
                condition: Some(condition),
                ..SlotValues::new(Form::Where, list)
            },
        };
        // No English word closes a `where`, so it would take in whatever follows it.
        let is_open = parts.form == Form::Where && self.locale == Locale::English && !is_last;
        let is_bracketed = parts.form.precedence() > loosest || is_open;
        self.bracketed_if(is_bracketed, is_last, |printer, is_last| {
            printer.form(parts, is_last)
        })
    }

    /// Has `print` write a value, and tells it whether that ends its line or its brackets.
    fn bracketed_if(
        &mut self,
        is_bracketed: bool,
        is_last: bool,
        print: impl FnOnce(&mut Self, bool) -> String,
    ) -> String {
        if is_bracketed {
            format!("({})", self.mid_line(|printer| print(printer, true)))
        } else if is_last {
            print(self, true)
        } else {
            self.mid_line(|printer| print(printer, false))
        }
    }

    fn choice(&mut self, condition: &Condition, then: &Value, otherwise: &Value) -> String {
        self.mid_line(|printer| {
            let then = printer.value(then);
            let condition = printer.condition(condition, Mood::Sentence);
            // A further choice needs no brackets here, in either locale.
            let is_choice = matches!(otherwise.kind, ValueKind::If { .. });
            let otherwise = printer.operand(otherwise, Precedence::Choice, is_choice);
            printer.say(&wording::IF_ELSE, &[&then, &condition, &otherwise])
        })
    }

    /// Prints a part that more of the line will follow.
    fn mid_line(&mut self, print: impl FnOnce(&mut Self) -> String) -> String {
        let outer = std::mem::replace(&mut self.mid_line, true);
        let printed = print(self);
        self.mid_line = outer;
        printed
    }

    fn form(&mut self, parts: SlotValues<'_>, is_last: bool) -> String {
        let form = parts.form;
        let words = wording::of(&wording::TIGHT_FORMS, &form)
            .or_else(|| wording::of(&wording::OPERATORS, &form));
        let Some(words) = words else {
            return String::new();
        };
        let last_piece = words.canonical(Locale::English).last();
        let last_slot = last_piece.and_then(|piece| piece.slot());
        let misleading_slot = match (form, parts.second) {
            (Form::Binary(binary), Some(second)) => {
                hints::loose_absolute_value(self.locale, binary, [parts.first, second])
            }
            _ => None,
        };
        let mut print_operand = |slot, value| {
            let loosest = if misleading_slot == Some(slot) {
                Precedence::Atom
            } else {
                form.loosest_operand(words, slot, self.locale)
            };
            self.operand(value, loosest, is_last && last_slot == Some(slot))
        };
        let mut first = print_operand(0, parts.first);
        // The `of` that follows would be taken for the percentage's.
        if form == Form::Binary(Binary::Entry) && first.ends_with('%') {
            first = format!("({first})");
        }
        let second = parts
            .second
            .map(|second| print_operand(1, second))
            .unwrap_or_default();
        let name = parts.name.map(name).unwrap_or_default();
        let condition = parts
            .condition
            .map(|condition| self.body(condition))
            .unwrap_or_default();
        self.say(words, &[&first, &second, &name, &condition])
    }
}
