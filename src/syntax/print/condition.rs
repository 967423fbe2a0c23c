//! Conditions as words, and as nested lists.

use super::value::{function, name};
use super::{PrintedItem, Printer};
use crate::syntax::phrase::Mood;
use crate::syntax::tree::{Condition, ConditionKind, Connective, Relation, Test, Value, ValueKind};
use crate::syntax::{Locale, wording};

impl Printer {
    /// The condition of a quantifier or a filter. A further quantifier is easier to read on a line
    /// of its own.
    pub(super) fn body(&mut self, body: &Condition) -> String {
        let mut inner = body;
        while let ConditionKind::Not(negated) = &inner.kind {
            inner = negated;
        }
        let can_nest = !self.flat && !self.mid_line && self.nested.is_empty();
        if can_nest && matches!(inner.kind, ConditionKind::Quantified { .. }) {
            self.nest(body, &[]);
            return wording::THE_FOLLOWING.say(self.locale, Mood::BeforeNoun, &[]);
        }
        self.condition(body, Mood::BeforeNoun)
    }

    /// A condition that is not part of another.
    pub(super) fn whole_condition(&mut self, condition: &Condition) -> String {
        match &condition.kind {
            ConditionKind::List { first, rest } if self.flat => {
                self.inline_list(first, rest, Mood::Sentence)
            }
            _ => self.condition(condition, Mood::Sentence),
        }
    }

    pub(super) fn condition(&mut self, condition: &Condition, mood: Mood) -> String {
        let locale = self.locale;
        match &condition.kind {
            ConditionKind::List { first, rest } if self.flat => {
                format!("({})", self.inline_list(first, rest, mood))
            }
            ConditionKind::List { first, rest } => {
                self.nest(first, rest);
                wording::THE_FOLLOWING.say(locale, mood, &[])
            }
            ConditionKind::Not(inner) => self.negation(inner, mood),
            ConditionKind::Test {
                left,
                test,
                negative,
                ignoring_case,
                if_given,
            } => {
                let is_plain = !ignoring_case && !if_given;
                let stands_alone = locale == Locale::Korean
                    && is_plain
                    && is_equals_true(test)
                    && wording::may_stand_alone(left);
                let left = self.value(left);
                if stands_alone {
                    return self.say_row(&wording::TRUTH, *negative, mood, &[&left]);
                }
                let predicate = self.predicate(test, *negative, mood);
                let ignoring_case = self.say_when(*ignoring_case, &wording::IGNORING_CASE);
                let if_given = self.say_when(*if_given, &wording::IF_GIVEN);
                self.say(
                    &wording::TEST,
                    &[&left, &predicate, &ignoring_case, &if_given],
                )
            }
            ConditionKind::Holds(called) => wording::HOLDS.say(locale, mood, &[&function(called)]),
            ConditionKind::Quantified {
                quantifier,
                list,
                binder,
                body,
            } => {
                let list = self.value(list);
                let body = self.body(body);
                self.say_row(
                    &wording::QUANTIFIERS,
                    *quantifier,
                    mood,
                    &[&list, &name(binder), &body],
                )
            }
        }
    }

    fn negation(&mut self, inner: &Condition, mood: Mood) -> String {
        match (&inner.kind, self.locale) {
            (ConditionKind::List { first, rest }, Locale::Korean) if !self.flat => {
                self.nest(first, rest);
                wording::NOT_THE_FOLLOWING.say(self.locale, mood, &[])
            }
            _ => {
                let inner = self.condition(inner, Mood::BeforeNoun);
                wording::NOT.say(self.locale, mood, &[&inner])
            }
        }
    }

    /// What a test says of its left side.
    fn predicate(&mut self, test: &Test, negative: bool, mood: Mood) -> String {
        match test {
            Test::Empty => self.say_row(&wording::EMPTY, negative, mood, &[]),
            Test::AlreadyPassed => self.say_row(&wording::ALREADY_PASSED, negative, mood, &[]),
            Test::Valid(kind) => {
                let kind = self.type_name(kind);
                self.say_row(&wording::VALID, negative, mood, &[&kind])
            }
            Test::Matches(pattern) => {
                self.say_row(&wording::MATCHES, negative, mood, &[&name(pattern)])
            }
            Test::Against(Relation::In, right) => {
                let right = self.members(right);
                self.say_row(
                    &wording::MEMBERSHIP,
                    (Relation::In, negative),
                    mood,
                    &[&right],
                )
            }
            Test::ContainsEntries(quantifier, list) => {
                let list = self.members(list);
                self.say_row(
                    &wording::CONTAINS_ENTRIES,
                    (*quantifier, negative),
                    mood,
                    &[&list],
                )
            }
            Test::Between(ends) => {
                let [low, high] = ends.each_ref().map(|end| self.value(end));
                self.say_row(&wording::BETWEEN, negative, mood, &[&low, &high])
            }
            Test::InTime(order, right) => {
                let right = self.value(right);
                self.say_row(&wording::TIME_ORDERS, (*order, negative), mood, &[&right])
            }
            Test::Against(relation, right) => {
                let right = self.value(right);
                let row = wording::canonical_relation(*relation, negative);
                self.say_row(&wording::RELATIONS, row, mood, &[&right])
            }
        }
    }

    /// A list on the right of a test. Literals need no square brackets there.
    fn members(&mut self, list: &Value) -> String {
        match &list.kind {
            ValueKind::List(all) if !all.is_empty() && all.iter().all(wording::is_literal) => {
                self.values(all)
            }
            _ => self.value(list),
        }
    }

    fn connective(&self, connective: Connective) -> String {
        self.say_row(&wording::CONNECTIVES, connective, Mood::Sentence, &[])
    }

    /// A list on one line, with brackets that show how it folds.
    fn inline_list(
        &mut self,
        first: &Condition,
        rest: &[(Connective, Condition)],
        mood: Mood,
    ) -> String {
        let mut line = self.condition(first, mood);
        let mut previous = None;
        for (connective, next) in rest {
            if previous.is_some_and(|previous| previous != connective) {
                line = format!("({line})");
            }
            previous = Some(connective);
            let next = self.condition(next, mood);
            line.extend([" ", &self.connective(*connective), " ", &next]);
        }
        line
    }

    /// Prints a list, to be nested under the current line.
    fn nest(&mut self, first: &Condition, rest: &[(Connective, Condition)]) {
        let entry = |connective, condition| Self::new(self.locale).entry(connective, condition);
        let mut entries = vec![entry(None, first)];
        for (connective, condition) in rest {
            entries.push(entry(Some(*connective), condition));
        }
        self.nested = entries;
    }

    fn entry(&mut self, connective: Option<Connective>, condition: &Condition) -> PrintedItem {
        let mut text = self.whole_condition(condition);
        if let ConditionKind::List { rest, .. } = &condition.kind {
            let only_and = rest
                .iter()
                .all(|(connective, _)| *connective == Connective::And);
            let words = if only_and {
                &wording::BOTH
            } else {
                &wording::EITHER
            };
            text = self.say(words, &[]);
        }
        if let Some(connective) = connective {
            text = format!("{} {text}", self.connective(connective));
        }
        self.item(text, condition.span.start)
    }
}

fn is_equals_true(test: &Test) -> bool {
    matches!(test, Test::Against(Relation::Equals, right) if right.kind == ValueKind::Bool(true))
}
