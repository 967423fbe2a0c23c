//! What a document declares, as far as a fix needs to know it.

use std::collections::{BTreeMap, BTreeSet};

use crate::program::Program;
use crate::syntax::outline::{Lexeme, Outline};
use crate::value::{Type, Value};

/// What a name holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holding {
    Number,
    Boolean,
    Date,
    List,
    /// Anything else, or different things in different shapes.
    Other,
}

/// The names of a document that may have errors.
#[derive(Default)]
pub struct KnownNames {
    /// The inputs, the Definitions, the entries of quantifiers, and the fields of every shape.
    values: BTreeMap<String, Holding>,
    rules: BTreeSet<String>,
    /// The fields that may be left out.
    pub optional: BTreeSet<String>,
    /// The texts that some field is `one of`.
    pub choices: BTreeSet<String>,
}

impl KnownNames {
    pub fn of(program: &Program, outline: &Outline) -> Self {
        let mut known = Self::default();
        for input in &program.inputs {
            known.add(&input.name, &input.ty);
        }
        for (name, value) in &program.named {
            known.add(name, &value.info.ty);
        }
        for line in &outline.lines {
            let rule = outline.rule_name(line);
            known.rules.extend(rule.map(|name| name.text.clone()));
            for [before, name] in line.lexemes.array_windows() {
                if before.is("as") && name.is_code() {
                    let binder = known.values.entry(name.text.clone());
                    binder.or_insert(Holding::Other);
                }
            }
        }
        known
    }

    fn add(&mut self, name: &str, ty: &Type) {
        let holding = match ty {
            Type::Integer | Type::Number => Holding::Number,
            Type::Boolean => Holding::Boolean,
            Type::Date => Holding::Date,
            Type::List(_) => Holding::List,
            _ => Holding::Other,
        };
        let known = self.values.entry(name.to_owned()).or_insert(holding);
        if *known != holding {
            *known = Holding::Other;
        }
        self.add_parts(ty);
    }

    fn add_parts(&mut self, ty: &Type) {
        crate::program::with_stack(|| match ty {
            Type::List(entry) => self.add_parts(entry),
            Type::Shape(shape) => {
                for field in &shape.fields {
                    self.add(&field.name, &field.kind);
                    if field.optional {
                        self.optional.insert(field.name.to_string());
                    }
                }
            }
            Type::OneOf(choices) => {
                let texts = choices.iter().filter(|it| matches!(it, Value::Text(_)));
                self.choices.extend(texts.map(Value::to_string));
            }
            _ => {}
        });
    }

    /// What the value of this name holds, if there is such a value.
    pub fn holding(&self, name: &str) -> Option<Holding> {
        self.values.get(name).copied()
    }

    /// Whether `lexeme` is a name in backticks that holds this.
    pub fn holds(&self, lexeme: &Lexeme, holding: Holding) -> bool {
        lexeme.is_code() && self.holding(&lexeme.text) == Some(holding)
    }

    pub fn is_rule(&self, name: &str) -> bool {
        self.rules.contains(name)
    }

    /// Whether `name` is that of a value or a rule.
    pub fn has(&self, name: &str) -> bool {
        self.values.contains_key(name) || self.is_rule(name)
    }
}
