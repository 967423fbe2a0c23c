//! Words for a model, which has seen its prompt and its own reply but never the gate.
//!
//! The name of a Definition, a rule or a list's entry means nothing to it, so each is described by
//! what it stands for.

use super::Describer;
use crate::program::{
    Binding, Condition, ConditionKind, Expr, ExprKind, Ground, Origins, Part, change,
};
use crate::syntax::facts::{self, Template};
use crate::syntax::tree::Quantifier;
use crate::value::Text;

/// A meaning of more characters than this is described only by what it is worked out from.
const MAX_MEANING_CHARACTERS: usize = 160;
/// How many of those sources are named.
const MAX_SOURCES: usize = 3;

/// An entry of a list that a sentence has introduced, linked to the one introduced before it.
#[derive(Clone, Copy)]
pub(super) struct EntryScope<'s> {
    /// The document's name for the entry.
    binder: &'s Text,
    /// What the model is told that it is: `entry`, `inner entry` and so on.
    noun: &'s str,
    outer: Option<&'s EntryScope<'s>>,
}

impl<'p> Describer<'_, 'p> {
    /// `some entry of lines where …`: an entry for which `body` holds, or for which it does not.
    pub fn some_entry(self, binding: &'p Binding, body: &'p Condition, holds: bool) -> String {
        let template = if holds {
            facts::SOME_WHERE
        } else {
            facts::SOME_WHERE_NOT
        };
        self.over_entries(template, binding, |inside| inside.condition(body))
    }

    /// Fills a template that introduces the entries of a list. Inside `describe_body`, the binder
    /// is `that entry`.
    fn over_entries(
        self,
        template: Template,
        binding: &'p Binding,
        describe_body: impl FnOnce(Describer<'_, 'p>) -> String,
    ) -> String {
        let noun = match self.scope {
            Some(outer) => self.fill(facts::INNER, &[outer.noun]),
            None => self.fill(facts::ENTRY, &[]),
        };
        let list = self.operand(&binding.list);
        let scope = EntryScope {
            binder: &binding.name,
            noun: &noun,
            outer: self.scope,
        };
        let body = describe_body(Describer {
            scope: Some(&scope),
            ..self
        });
        self.fill(template, &[&noun, &list, &body])
    }

    /// `that entry`, if `expr` is one that this sentence has introduced.
    pub(super) fn introduced_entry(self, expr: &Expr) -> Option<String> {
        let ExprKind::Binder(name) = &expr.kind else {
            return None;
        };
        let mut scopes = std::iter::successors(self.scope, |scope| scope.outer);
        let scope = scopes.find(|scope| scope.binder == name)?;
        Some(self.fill(facts::THAT_ENTRY, &[scope.noun]))
    }

    /// The words for `expr`, if a model needs other ones than its author.
    pub(super) fn value_for_model(self, expr: &'p Expr) -> Option<String> {
        let words = match &expr.kind {
            ExprKind::Constant(..) if expr.info.origins.contains(Origins::FILE) => {
                self.fill(facts::GATES_LIST, &[])
            }
            ExprKind::Constant(value, _) if value.is_null() => self.fill(facts::NOTHING, &[]),
            ExprKind::Binder(_) => self.fill(facts::AN_ENTRY, &[]),
            ExprKind::Field(owner, field) if self.is_described(owner) => {
                self.fill(facts::FIELD_OF, &[&field.name, &self.operand(owner)])
            }
            ExprKind::Where(binding, test) => {
                self.over_entries(facts::EACH_WHERE, binding, |inside| inside.condition(test))
            }
            ExprKind::ForEach(binding, each) => {
                self.over_entries(facts::VALUE_FOR_EACH, binding, |inside| inside.value(each))
            }
            ExprKind::Ground(ground) => self.ground(ground),
            ExprKind::ResultOf(_) => self.fill(facts::LOOKED_UP, &[]),
            _ => return None,
        };
        Some(words)
    }

    fn ground(self, ground: &'p Ground) -> String {
        let around = |template, operand| self.fill(template, &[&self.operand(operand)]);
        match ground {
            Ground::Page(url) => around(facts::PAGE_AT, url),
            Ground::MailServers(domain) => around(facts::MAIL_SERVERS_OF, domain),
            Ground::File(path) => around(facts::FILE_AT, path),
            Ground::Command { .. } | Ground::CommandIn { .. } => {
                self.fill(facts::GATES_COMMAND, &[])
            }
            Ground::BeforeChange(ground) => {
                self.fill(facts::BEFORE_CHANGE, &[&self.ground(ground)])
            }
            Ground::Change => change::NAME.to_owned(),
        }
    }

    /// Whether `expr` is put as a description, which `.field` or `[2]` could not follow.
    pub(super) fn is_described(self, expr: &'p Expr) -> bool {
        let expr = self.program.meaning(expr);
        match &expr.kind {
            ExprKind::Field(owner, _) => self.is_described(owner),
            ExprKind::Constant(..) => expr.info.origins.contains(Origins::FILE),
            ExprKind::Binder(_) => self.introduced_entry(expr).is_some(),
            ExprKind::Ground(Ground::Change) => false,
            ExprKind::Ground(_) | ExprKind::ResultOf(_) => true,
            _ => false,
        }
    }

    /// The words for `condition`, if a model needs other ones than its author.
    pub(super) fn condition_for_model(self, condition: &'p Condition) -> Option<String> {
        let further_check = || self.fill(facts::FURTHER_CHECK, &[]);
        match &condition.kind {
            ConditionKind::Rule(index) => {
                let rule = &self.program.rules[*index].condition;
                let meaning = self.spelled_out(|| self.grouped(rule));
                Some(meaning.unwrap_or_else(further_check))
            }
            ConditionKind::Established(_) | ConditionKind::Predicate(_) => Some(further_check()),
            ConditionKind::Quantified(quantifier, binding, body) => {
                let template = match quantifier {
                    Quantifier::Any => facts::FOR_SOME,
                    Quantifier::All => facts::FOR_EVERY,
                    Quantifier::None => facts::FOR_NO,
                };
                Some(self.over_entries(template, binding, |inside| inside.grouped(body)))
            }
            _ => None,
        }
    }

    /// What a name stands for, unless that is too long to be of use.
    pub(super) fn spelled_out(self, spell_out: impl FnOnce() -> String) -> Option<String> {
        // Names may each use the one before twice, which would double the work at every step.
        self.names_left.set(self.names_left.get().checked_sub(1)?);
        let meaning = spell_out();
        (meaning.chars().count() <= MAX_MEANING_CHARACTERS).then_some(meaning)
    }

    /// Describes a value by the fields that it comes from.
    pub(super) fn by_sources(self, value: &'p Expr) -> String {
        let mut sources = Vec::new();
        for part in self.program.reach([Part::Value(value)]) {
            if let Part::Value(source) = part
                && is_source(source)
                && sources.len() < MAX_SOURCES
            {
                let source = self.value(source);
                if !sources.contains(&source) {
                    sources.push(source);
                }
            }
        }
        if sources.is_empty() {
            return self.fill(facts::WORKED_OUT, &[]);
        }
        let sources = sources.join(facts::SOURCE_SEPARATOR.text(self.locale));
        self.fill(facts::WORKED_OUT_FROM, &[&sources])
    }
}

/// Whether it is a field of the item or of the submission, or a submission that is text.
fn is_source(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Submitted(_) => true,
        ExprKind::Input(_) => value.info.origins == Origins::SUBMISSION,
        ExprKind::Field(owner, _) => matches!(owner.kind, ExprKind::Input(_)),
        _ => false,
    }
}
