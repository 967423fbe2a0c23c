//! Rules and their conditions.

use std::sync::OnceLock;

use super::codes::{IMPOSSIBLE_CHOICE, MIXED_AND_OR, NEVER_MATCHES, NODE_NEEDS_HOST};
use super::ir::{
    Binding, Check, Condition, ConditionKind, Expr, ExprKind, HostCall, Origins, Test,
};
use super::names::did_you_mean;
use super::resolver::{Declared, Resolution, Resolver};
use super::types::{Family, OperandKind, entry_type};
use crate::diagnostic::Span;
use crate::syntax::tree::{self, Connective, Function, Quantifier, Relation, RuleBody};
use crate::value::{Type, Value, text};

/// The words around a test, and where it all stands.
#[derive(Clone, Copy)]
pub(super) struct TestWording {
    pub negative: bool,
    pub ignoring_case: bool,
    pub if_given: bool,
    pub span: Span,
}

impl TestWording {
    pub fn test(self, left: Expr, check: Check) -> Test {
        Test {
            left,
            check,
            negative: self.negative,
            ignoring_case: self.ignoring_case,
            if_given: self.if_given,
            is_in_time: false,
        }
    }
}

impl Resolver<'_> {
    /// Resolves the rule numbered `index`, which is named at `mention`, unless that is done
    /// already. Returns what it depends on.
    pub(super) fn resolve_rule(&mut self, index: usize, mention: Span) -> Origins {
        let Declared {
            module, written, ..
        } = self.rules[index];
        match &self.rules[index].progress {
            Resolution::Done(condition) => return condition.origins,
            Resolution::Started => {
                let message = format!("whether `{}` holds depends on itself", written.name.text);
                self.report_cycle(mention, message);
                return Origins::empty();
            }
            Resolution::NotStarted => self.rules[index].progress = Resolution::Started,
        }
        let condition = self.in_module(module, |this| match &written.body {
            RuleBody::When(condition) => this.resolve_condition(condition),
            RuleBody::Uses { function, with, .. } => {
                let call = this.resolve_host_call(function, with);
                this.predicate(call, written.span)
            }
        });
        let origins = condition.origins;
        self.rules[index].progress = Resolution::Done(condition);
        origins
    }

    /// The condition that the rule numbered `index` holds.
    pub(super) fn rule_holds(&mut self, index: usize, span: Span) -> Condition {
        self.used_rules[index] = true;
        let origins = self.resolve_rule(index, span);
        self.new_condition(ConditionKind::Rule(index), origins, 0, span)
    }

    /// The condition that a host answers true.
    pub(super) fn predicate(&mut self, call: HostCall, span: Span) -> Condition {
        let origins = self.host_origins();
        let binders = self.all_binders();
        self.new_condition(ConditionKind::Predicate(call), origins, binders, span)
    }

    /// The condition that is always true. It also stands in where an error was reported.
    pub(super) fn always(&mut self, span: Span) -> Condition {
        self.new_condition(ConditionKind::Always, Origins::empty(), 0, span)
    }

    /// A condition with the next id.
    pub(super) fn new_condition(
        &mut self,
        kind: ConditionKind,
        origins: Origins,
        binders: u128,
        span: Span,
    ) -> Condition {
        self.last_condition_id += 1;
        Condition {
            kind,
            origins,
            binders,
            id: self.last_condition_id,
            span,
        }
    }

    pub(super) fn resolve_condition(&mut self, written: &tree::Condition) -> Condition {
        let span = written.span;
        match &written.kind {
            tree::ConditionKind::List { first, rest } => {
                self.resolve_condition_list(first, rest, span)
            }
            tree::ConditionKind::Not(inner) => {
                let inner = self.resolve_condition(inner);
                let origins = inner.origins;
                let binders = inner.binders;
                self.new_condition(ConditionKind::Not(Box::new(inner)), origins, binders, span)
            }
            tree::ConditionKind::Holds(function) => self.resolve_holds(function, span),
            tree::ConditionKind::Quantified {
                quantifier,
                list,
                binder,
                body,
            } => {
                let (binding, body) = self.bind(list, binder, |this| this.resolve_condition(body));
                self.quantified(*quantifier, binding, body, span)
            }
            tree::ConditionKind::Test {
                left,
                test,
                negative,
                ignoring_case,
                if_given,
            } => {
                let wording = TestWording {
                    negative: *negative,
                    ignoring_case: *ignoring_case,
                    if_given: *if_given,
                    span,
                };
                self.resolve_test(left, test, wording)
            }
        }
    }

    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        binding: Box<Binding>,
        body: Condition,
        span: Span,
    ) -> Condition {
        let list = &binding.list.info;
        let origins = list.origins | body.origins;
        let binders = list.binders | self.still_in_scope(body.binders);
        let kind = ConditionKind::Quantified(quantifier, binding, Box::new(body));
        self.new_condition(kind, origins, binders, span)
    }

    fn resolve_test(
        &mut self,
        written: &tree::Value,
        test: &tree::Test,
        mut wording: TestWording,
    ) -> Condition {
        let left = self.resolve_value(written);
        let check = match test {
            tree::Test::Empty => Check::Empty,
            tree::Test::AlreadyPassed => {
                self.check_already_passed(&left);
                Check::AlreadyPassed
            }
            tree::Test::Valid(ty) => Check::Valid(self.resolve_type(ty)),
            tree::Test::Matches(pattern) => {
                // A domain has no letter case, so neither has a pattern for one.
                wording.ignoring_case |= left.info.is_domain;
                self.expect(&left, OperandKind::Text);
                match self.compile_pattern(pattern, wording.ignoring_case) {
                    Some(pattern) => Check::Matches(pattern),
                    None => return self.always(wording.span),
                }
            }
            tree::Test::Against(relation, right) => {
                let right = self.resolve_value(right);
                self.comparison(&left, *relation, right, wording)
            }
            tree::Test::Between(ends) => return self.resolve_between(written, left, ends, wording),
            tree::Test::InTime(order, right) => {
                return self.resolve_time_order(left, *order, right, wording);
            }
            tree::Test::ContainsEntries(quantifier, list) => {
                return self.resolve_entry_search(left, *quantifier, list, wording);
            }
        };
        self.finish_test(wording.test(left, check), wording.span)
    }

    /// The check that `left` stands in `relation` to `right`.
    pub(super) fn comparison(
        &mut self,
        left: &Expr,
        relation: Relation,
        right: Expr,
        wording: TestWording,
    ) -> Check {
        self.check_sides(left, relation, &right, wording.ignoring_case);
        Check::Against(relation, right, OnceLock::new())
    }

    pub(super) fn finish_test(&mut self, mut test: Test, span: Span) -> Condition {
        self.settle_comparison(&mut test);
        if test.if_given {
            self.settle_if_given(&mut test, span);
        }
        let mut origins = match test.check {
            // The Log is asked, and only about an item that has a submission.
            Check::AlreadyPassed => Origins::GROUND | Origins::SUBMISSION,
            _ => Origins::empty(),
        };
        let mut binders = 0;
        for side in test.sides() {
            origins |= side.info.origins;
            binders |= side.info.binders;
            self.tests_optional_field |= side.info.optional;
        }
        self.new_condition(ConditionKind::Test(Box::new(test)), origins, binders, span)
    }

    fn resolve_condition_list(
        &mut self,
        first: &tree::Condition,
        rest: &[(Connective, tree::Condition)],
        span: Span,
    ) -> Condition {
        self.warn_of_mixed_connectives(rest);
        let mut list = vec![(Connective::And, self.resolve_condition(first))];
        for (connective, next) in rest {
            list.push((*connective, self.resolve_condition(next)));
        }
        self.joined(list, span)
    }

    /// The conditions of `list`, folded from the top.
    pub(super) fn joined(&mut self, list: Vec<(Connective, Condition)>, span: Span) -> Condition {
        let mut origins = Origins::empty();
        let mut binders = 0;
        for (_, condition) in &list {
            origins |= condition.origins;
            binders |= condition.binders;
        }
        self.new_condition(ConditionKind::List(list), origins, binders, span)
    }

    fn warn_of_mixed_connectives(&mut self, lines: &[(Connective, tree::Condition)]) {
        let Some((first, _)) = lines.first() else {
            return;
        };
        if let Some((_, line)) = lines.iter().find(|(connective, _)| connective != first) {
            let message =
                "this list has both `and` and `or`, so this line joins everything above it";
            let help =
                "Show the grouping: put the lines that belong together under `either` or `both`.";
            self.report(MIXED_AND_OR.at(line.span, message, help));
        }
    }

    /// `name holds`: a rule of this document or of a sibling, or else a host's predicate.
    fn resolve_holds(&mut self, function: &Function, span: Span) -> Condition {
        let name = &function.name;
        let module = match &function.alias {
            Some(alias) => self.sibling(alias),
            None => Some(self.module),
        };
        if let Some(module) = module {
            let rules = &self.names[module].rules;
            if let Some(&index) = rules.get(name.text.as_str()) {
                return self.rule_holds(index, span);
            }
            let similar_rule = self.nearest(name, rules.keys().copied());
            let otherwise = "Add it under Rules. A host's predicate is clearer as `alias`.`name`.";
            let help = did_you_mean(similar_rule, otherwise);
            let is_misspelt = self.is_strict() && similar_rule.is_some();
            if is_misspelt || function.alias.is_some() || self.is_unread(name) {
                self.report_unknown(name, "there is no rule", help);
                return self.always(span);
            }
            if self.is_strict() || similar_rule.is_some() {
                let message = format!(
                    "there is no rule `{}`, so the host will be asked for it",
                    name.text
                );
                self.report(NODE_NEEDS_HOST.at(name.span, message, help));
            }
        }
        let call = self.resolve_host_call(function, &[]);
        self.predicate(call, span)
    }

    /// Reports sides whose types do not suit `relation`, or one another.
    fn check_sides(&mut self, left: &Expr, relation: Relation, right: &Expr, ignoring_case: bool) {
        let left_type = &left.info.ty;
        let right_type = &right.info.ty;
        match relation {
            Relation::Equals => {
                self.check_choices(left, right, ignoring_case);
                self.check_choices(right, left, ignoring_case);
                self.check_comparable(left_type, right_type, right.span);
            }
            Relation::In => {
                self.expect(right, OperandKind::List);
                self.check_choices(left, right, ignoring_case);
                self.check_choices(right, left, ignoring_case);
                self.check_comparable(left_type, &entry_type(right_type), right.span);
            }
            Relation::Contains if matches!(left_type, Type::List(_) | Type::Anything) => {
                self.check_choices(left, right, ignoring_case);
                self.check_comparable(&entry_type(left_type), right_type, right.span);
            }
            Relation::GreaterThan | Relation::LessThan | Relation::AtLeast | Relation::AtMost => {
                if ignoring_case {
                    let message = "a comparison of size cannot ignore case".to_owned();
                    let help =
                        "Remove `ignoring case`, and take the `lower case of` the text instead.";
                    self.report_wrong_type(right.span, message, help);
                }
                self.expect(left, OperandKind::Ordered);
                self.expect(right, OperandKind::Ordered);
            }
            _ => {
                self.expect(left, OperandKind::Text);
                self.expect(right, OperandKind::Text);
            }
        }
    }

    fn check_comparable(&mut self, left: &Type, right: &Type, span: Span) {
        let left = Family::of(left);
        let right = Family::of(right);
        if !left.can_equal(right) {
            let message = format!("this compares {left} with {right}, which are never equal");
            let help = "Text is written in quotes, and numbers, true and false without. \
                        Check the declared types too. \
                        To make a number of text such as a table's cell, add: plus 0.";
            self.report_wrong_type(span, message, help);
        }
    }

    /// If `chosen` is declared `one of` some choices and `other` is a constant, reports a value of
    /// that constant which is not among them.
    pub(super) fn check_choices(&mut self, chosen: &Expr, other: &Expr, ignoring_case: bool) {
        let ty = match &chosen.info.ty {
            Type::List(entry) => entry,
            ty => ty,
        };
        let Type::OneOf(choices) = ty else {
            return;
        };
        let ExprKind::Constant(constant, name) = &other.kind else {
            return;
        };
        let is_stray = |value: &&Value| {
            let is_same = |choice: &Value| choice.same_as(value, ignoring_case) == Some(true);
            !value.is_null() && !choices.iter().any(is_same)
        };
        let values = constant.as_list().unwrap_or(std::slice::from_ref(constant));
        let Some(stray) = values.iter().find(is_stray) else {
            return;
        };

        let message = format!(
            "{} is not one of the choices, so it never matches",
            stray.to_json()
        );
        let texts = choices.iter().filter_map(Value::as_text);
        let help = match text::nearest(&stray.to_string(), texts) {
            Some(choice) => format!("Did you mean \"{choice}\"?"),
            None => format!("The value is always {ty}."),
        };
        // A named list may serve other fields too, so it draws only a warning.
        let is_named_list = name.is_some() && constant.as_list().is_some();
        let code = if self.program.refuses_traps() && !is_named_list {
            NEVER_MATCHES
        } else {
            IMPOSSIBLE_CHOICE
        };
        self.report(code.at(other.span, message, help));
    }
}
