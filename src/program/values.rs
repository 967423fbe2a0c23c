//! Computed values, and the binders of quantifiers, filters and `for each`.

use regex::{Regex, RegexBuilder};

use super::codes::{BAD_PATTERN, BARE_WORD, DUPLICATE_NAME, OPTIONAL_ARITHMETIC};
use super::ir::{Binding, Expr, ExprKind, StaticInfo};
use super::resolver::{Binder, Resolver};
use super::types::{Family, OperandKind, common_type, entry_type, list_of};
use crate::diagnostic::Span;
use crate::syntax::hints;
use crate::syntax::tree::{self, Binary, Name, Unary, ValueKind};
use crate::value::moment::WEEKDAYS;
use crate::value::{Decimal, Text, Type, Value, text};

/// An [`Expr`] without its span.
type Computed = (ExprKind, StaticInfo);

impl Resolver<'_> {
    pub(super) fn resolve_value(&mut self, written: &tree::Value) -> Expr {
        let span = written.span;
        let (kind, info) = match &written.kind {
            // Constants and names are already as cheap as they can be, and are not hoisted.
            ValueKind::Number(number) => return Expr::constant((*number).into(), span),
            ValueKind::Percent(percent) => return Expr::percent(*percent, span),
            ValueKind::Bool(truth) => return Expr::constant((*truth).into(), span),
            ValueKind::Text(text) => {
                self.refuse_markup_in_text(text, span);
                return Expr::constant(text.clone().into(), span);
            }
            ValueKind::Words(words) => return self.resolve_bare_words(words, span),
            ValueKind::Path(names) => return self.resolve_path(names),
            ValueKind::Spec(names) => return self.resolve_spec(names),
            ValueKind::Fields(base, names) => {
                let base = self.resolve_value(base);
                return self.resolve_fields(base, names);
            }

            ValueKind::List(entries) => self.resolve_list(entries),
            ValueKind::Today => self.resolve_today(span),
            ValueKind::PercentOf(percent, whole) => self.resolve_percent_of(*percent, whole, span),
            ValueKind::If {
                condition,
                then,
                otherwise,
            } => self.resolve_if(condition, [then, otherwise]),
            ValueKind::ResultOf(function) => self.resolve_result_of(function),
            ValueKind::Unary(form, operand) => self.resolve_unary(*form, operand),
            ValueKind::Binary(form, left, right) => self.resolve_binary(*form, left, right),
            ValueKind::PartsAtPattern(text, pattern) | ValueKind::MatchesOf(pattern, text) => {
                let text = Box::new(self.resolve_operand(text, OperandKind::Text));
                let Some(pattern) = self.compile_pattern(pattern, false) else {
                    return Expr::broken(span);
                };
                let info = StaticInfo::computed(list_of(Type::Text), [&*text]);
                match written.kind {
                    ValueKind::MatchesOf(..) => (ExprKind::MatchesOf(pattern, text), info),
                    _ => (ExprKind::PartsAtPattern(text, pattern), info),
                }
            }
            ValueKind::Where {
                list,
                binder,
                condition,
            } => self.resolve_where(list, binder, condition),
            ValueKind::ForEach {
                value,
                list,
                binder,
            } => self.resolve_for_each(list, binder, value),
        };
        self.hoist(Expr::new(kind, info, span))
    }

    /// Resolves a value, and reports it if it can never be what is `expected`.
    pub(super) fn resolve_operand(&mut self, written: &tree::Value, expected: OperandKind) -> Expr {
        let value = self.resolve_value(written);
        self.expect(&value, expected);
        value
    }

    /// Inside a quantifier, moves a value that reads no binder into a nameless Definition, so that
    /// it is computed once and not for each entry.
    pub(super) fn hoist(&mut self, value: Expr) -> Expr {
        let is_invariant = !self.binders.is_empty() && value.info.binders == 0;
        if !is_invariant || matches!(value.kind, ExprKind::Constant(..)) {
            return value;
        }
        let info = value.info.clone();
        let span = value.span;
        let index = self.add_definition(Text::new(), value);
        Expr::new(ExprKind::Definition(index), info, span)
    }

    /// Words with neither quotes nor backticks are text, except in a gate or a turn.
    fn resolve_bare_words(&mut self, words: &Text, span: Span) -> Expr {
        if !self.is_strict() {
            return Expr::constant(words.clone().into(), span);
        }
        let message = format!("{words} has neither backticks nor quotes");
        let help = if words.contains(char::is_alphabetic) {
            format!(
                "Write `{words}` in backticks if it is a name, \
                 or \"{words}\" in quotes if it is text."
            )
        } else {
            format!(
                "Write a number as digits alone, such as 1000 or 0.2. \
                 If it is text, write \"{words}\"."
            )
        };
        self.report(BARE_WORD.at(span, message, help));
        Expr::broken(span)
    }

    /// A list that is written out. If its entries are all constants, so is the list.
    fn resolve_list(&mut self, written: &[tree::Value]) -> Computed {
        self.refuse_grouped_numbers(written);
        let entries: Vec<_> = written
            .iter()
            .map(|entry| self.resolve_value(entry))
            .collect();
        let entry_type = common_type(entries.iter().map(|entry| entry.info.ty.clone()));
        let mut info = StaticInfo::computed(list_of(entry_type), &entries);
        // An absent entry leaves a gap, and the list itself is still there.
        info.optional_entries = info.optional;
        info.optional = false;

        let constants = entries.iter().map(|entry| match &entry.kind {
            ExprKind::Constant(value, _) if info.origins.is_empty() => Some(value.clone()),
            _ => None,
        });
        match constants.collect() {
            Some(list) => (ExprKind::Constant(list, None), info),
            None => (ExprKind::List(entries), info),
        }
    }

    fn resolve_today(&mut self, span: Span) -> Computed {
        let text = "now".into();
        let now = self.resolve_name(&Name { text, span });
        let info = StaticInfo::computed(Type::Date, [&now]);
        (ExprKind::Unary(Unary::Day, Box::new(now)), info)
    }

    fn resolve_percent_of(
        &mut self,
        percent: Decimal,
        whole: &tree::Value,
        span: Span,
    ) -> Computed {
        let whole = self.resolve_value(whole);
        self.check_arithmetic_operand(&whole);
        let mut info = StaticInfo::computed(Type::Number, [&whole]);
        info.optional = false;
        let share = Box::new(Expr::percent(percent, span));
        (
            ExprKind::Binary(Binary::Times, share, Box::new(whole)),
            info,
        )
    }

    fn resolve_if(&mut self, condition: &tree::Condition, values: [&tree::Value; 2]) -> Computed {
        let condition = self.resolve_condition(condition);
        let values = values.map(|value| self.resolve_value(value));
        let [then, otherwise] = values.each_ref().map(|value| &value.info);
        let families = [then, otherwise].map(|info| Family::of(&info.ty));
        if !families[0].can_equal(families[1]) {
            let message = format!(
                "this is {}, and the other choice is {}",
                families[1], families[0]
            );
            self.report_wrong_type(values[1].span, message, "Make both the same kind of value.");
        }
        let ty = common_type([then.ty.clone(), otherwise.ty.clone()]);
        let mut info = StaticInfo::computed(ty, &values);
        info.origins |= condition.origins;
        info.entry_origins = info.origins;
        info.binders |= condition.binders;
        info.optional_entries = then.optional_entries || otherwise.optional_entries;
        info.is_domain = then.is_domain && otherwise.is_domain;
        info.reads_as_text = then.reads_as_text || otherwise.reads_as_text;
        (ExprKind::If(Box::new(condition), Box::new(values)), info)
    }

    fn resolve_result_of(&mut self, function: &tree::Function) -> Computed {
        let call = self.resolve_host_call(function, &[]);
        let mut info = StaticInfo::of(Type::Anything, self.host_origins());
        info.binders = self.all_binders();
        (ExprKind::ResultOf(call), info)
    }

    fn resolve_where(
        &mut self,
        list: &tree::Value,
        binder: &Name,
        condition: &tree::Condition,
    ) -> Computed {
        let (binding, condition) =
            self.bind(list, binder, |this| this.resolve_condition(condition));
        // The condition only chooses among the entries, so `entry_origins` stays as it is.
        let mut info = binding.list.info.clone();
        info.origins |= condition.origins;
        info.binders |= self.still_in_scope(condition.binders);
        info.optional = false;
        (ExprKind::Where(binding, Box::new(condition)), info)
    }

    fn resolve_for_each(
        &mut self,
        list: &tree::Value,
        binder: &Name,
        value: &tree::Value,
    ) -> Computed {
        let (binding, value) = self.bind(list, binder, |this| this.resolve_value(value));
        let list = &binding.list.info;
        let entry = &value.info;
        let info = StaticInfo {
            entry_origins: entry.origins,
            optional_entries: entry.optional,
            is_domain: entry.is_domain,
            reads_as_text: !entry.is_domain && is_text_of_field(&value),
            binders: list.binders | self.still_in_scope(entry.binders),
            ..StaticInfo::of(list_of(entry.ty.clone()), list.origins | entry.origins)
        };
        (ExprKind::ForEach(binding, Box::new(value)), info)
    }

    fn resolve_unary(&mut self, form: Unary, written: &tree::Value) -> Computed {
        let (expected, result_type) = unary_signature(form);
        let operand = self.resolve_operand(written, expected);
        let entry_type = entry_type(&operand.info.ty);
        match form {
            Unary::Sum | Unary::Average => {
                self.expect_type(&entry_type, OperandKind::Number, operand.span)
            }
            Unary::Sorted => self.expect_type(&entry_type, OperandKind::Sortable, operand.span),
            Unary::Least | Unary::Greatest => {
                self.expect_type(&entry_type, OperandKind::Ordered, operand.span)
            }
            _ => {}
        }
        let mut info = StaticInfo::computed(result_type, [&operand]);
        match form {
            Unary::Distinct | Unary::Sorted => info = operand.info.clone(),
            Unary::Least | Unary::Greatest | Unary::First | Unary::Last => {
                info = operand.info.picked_entry()
            }
            // An absent list counts and sums as an empty one.
            Unary::Count | Unary::Sum => info.optional = false,
            Unary::Domain => info.is_domain = true,
            Unary::Lines | Unary::Sentences | Unary::Paragraphs => info.reads_as_text = true,
            _ => {}
        }
        (ExprKind::Unary(form, Box::new(operand)), info)
    }

    fn resolve_binary(
        &mut self,
        form: Binary,
        left: &tree::Value,
        right: &tree::Value,
    ) -> Computed {
        self.refuse_loose_absolute_value(form, [left, right]);
        let left = self.resolve_value(left);
        let mut right = self.resolve_value(right);
        self.refuse_added_percent(form, &left, &right);
        let mut info = StaticInfo::computed(Type::Number, [&left, &right]);
        match form {
            Binary::Plus
            | Binary::Minus
            | Binary::Times
            | Binary::DividedBy
            | Binary::RoundedTo => {
                self.check_arithmetic_operand(&left);
                self.check_arithmetic_operand(&right);
                info.optional = false;
            }
            Binary::Otherwise => {
                let value = &left.info;
                let fallback = &right.info;
                info.ty = common_type([value.ty.clone(), fallback.ty.clone()]);
                info.optional = fallback.optional;
                info.is_domain = value.is_domain;
                info.reads_as_text = value.reads_as_text;
                info.optional_entries = value.optional_entries || fallback.optional_entries;
            }
            Binary::Entry => {
                self.expect(&left, OperandKind::Number);
                self.expect(&right, OperandKind::List);
                let entry = right.info.picked_entry();
                info.ty = entry.ty;
                info.item_path = entry.item_path;
                info.is_domain = entry.is_domain;
                info.optional |= entry.optional;
            }
            Binary::Parts => {
                self.expect(&left, OperandKind::Text);
                self.expect(&right, OperandKind::Text);
                info.ty = list_of(Type::Text);
            }
            Binary::Occurrences => {
                self.expect(&right, OperandKind::TextOrList);
                self.refuse_search_of_list(&mut right, &left);
            }
            Binary::Days | Binary::Years => {
                self.expect(&left, OperandKind::Date);
                self.expect(&right, OperandKind::Date);
            }
        }
        let kind = ExprKind::Binary(form, Box::new(left), Box::new(right));
        (kind, info)
    }

    fn check_arithmetic_operand(&mut self, operand: &Expr) {
        self.expect(operand, OperandKind::Number);
        if operand.info.optional {
            let message = "this may be left out, which would silence the whole rule";
            let fallback = hints::otherwise(self.locale(), self.program.written(operand.span), "0");
            let help = format!("Say what to use then: ({fallback}).");
            self.report(OPTIONAL_ARITHMETIC.at(operand.span, message, help));
        }
    }

    /// Resolves `body` with `name` standing for each entry of `list`.
    pub(super) fn bind<T>(
        &mut self,
        list: &tree::Value,
        name: &Name,
        body: impl FnOnce(&mut Self) -> T,
    ) -> (Box<Binding>, T) {
        let list = self.resolve_operand(list, OperandKind::List);
        if self.binder_named(&name.text).is_some() {
            let message = format!(
                "`{}` already stands for the entries of another list here",
                name.text
            );
            let help = "Give the inner one another name.";
            self.report(DUPLICATE_NAME.at(name.span, message, help));
        }
        self.bind_resolved(list, name.text.clone(), body)
    }

    /// As [`Self::bind`], for a list that is resolved already.
    pub(super) fn bind_resolved<T>(
        &mut self,
        list: Expr,
        name: Text,
        body: impl FnOnce(&mut Self) -> T,
    ) -> (Box<Binding>, T) {
        self.binders.push(Binder {
            name: name.clone(),
            entry: list.info.bound_entry(self.binders.len()),
        });
        let body = body(self);
        self.binders.pop();
        (Box::new(Binding { list, name }), body)
    }

    /// The innermost binder of this name.
    pub(super) fn binder_named(&self, name: &str) -> Option<&Binder> {
        self.binders.iter().rfind(|binder| binder.name == name)
    }

    /// The binders in scope, as in [`StaticInfo::binders`]: one low bit for each.
    pub(super) fn all_binders(&self) -> u128 {
        !u128::MAX.unbounded_shl(self.binders.len() as u32)
    }

    /// `binders` without those whose body has ended.
    pub(super) fn still_in_scope(&self, binders: u128) -> u128 {
        binders & self.all_binders()
    }

    /// Reports a pattern that cannot be compiled.
    pub(super) fn compile_pattern(&mut self, written: &Name, ignore_case: bool) -> Option<Regex> {
        self.refuse_name_as_pattern(written);
        self.refuse_foreign_pattern(written);
        let mut builder = RegexBuilder::new(&text::nfc(&written.text));
        let error = match builder.case_insensitive(ignore_case).build() {
            Ok(pattern) => return Some(pattern),
            Err(error) => error.to_string(),
        };
        // The lines before the last only quote the pattern.
        let last_line = error.lines().last().unwrap_or_default();
        let why = last_line.trim_start_matches("error: ");
        let message = format!("this pattern cannot be used: {why}");
        let help = "To match one of ( ) [ ] { } . * + ? | ^ $ itself, put \\ before it. \
                    Patterns have no look-around and no back-references.";
        self.report(BAD_PATTERN.at(written.span, message, help));
        None
    }
}

/// What `form` takes, and the type that it gives. Where that depends on the operand, it is
/// [`Type::Anything`] here.
fn unary_signature(form: Unary) -> (OperandKind, Type) {
    match form {
        Unary::AbsoluteValue => (OperandKind::Number, Type::Number),
        Unary::NumbersIn => (OperandKind::Text, list_of(Type::Number)),
        Unary::DatesIn => (OperandKind::Text, list_of(Type::Date)),
        Unary::Hour => (OperandKind::Time, Type::Integer),
        Unary::Day => (OperandKind::Date, Type::Date),
        Unary::Weekday => {
            let names = WEEKDAYS.into_iter().map(Value::from);
            (OperandKind::Date, Type::OneOf(names.collect()))
        }
        Unary::Paragraphs => (OperandKind::Text, list_of(Type::Text)),
        Unary::Sorted => (OperandKind::List, Type::Anything),
        Unary::Length => (OperandKind::Text, Type::Integer),
        Unary::Trimmed | Unary::LowerCase | Unary::UpperCase | Unary::Domain => {
            (OperandKind::Text, Type::Text)
        }
        Unary::Words | Unary::Lines | Unary::Sentences | Unary::EmailAddressesIn => {
            (OperandKind::Text, list_of(Type::Text))
        }
        Unary::Count => (OperandKind::List, Type::Integer),
        Unary::Sum | Unary::Average => (OperandKind::List, Type::Number),
        Unary::Least | Unary::Greatest | Unary::First | Unary::Last | Unary::Distinct => {
            (OperandKind::List, Type::Anything)
        }
    }
}

/// Whether `value` is a field's text, perhaps trimmed or in another letter case.
fn is_text_of_field(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Unary(Unary::Trimmed | Unary::LowerCase | Unary::UpperCase, text) => {
            is_text_of_field(text)
        }
        kind => matches!(kind, ExprKind::Field(..)),
    }
}
