//! What a test says of an optional field that is left out.
//!
//! Every test but `is empty` is false of an absent field. A reader expects that of `equals "bo"`,
//! and not of `is not in` or `is less than`, where leaving the field out would silence the rule. A
//! gate must therefore say that it means it, with `if given`, or deal with absence itself.

use rustc_hash::{FxHashMap, FxHashSet};

use super::codes::{MISPLACED_IF_GIVEN, UNSAID_ABSENCE};
use super::ir::{Check, Condition, ConditionKind, Expr, ExprKind, Origins, Program, Test};
use super::resolver::Resolver;
use super::walk::Part;
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::hints;
use crate::syntax::tree::{Binary, Quantifier, Relation, Unary};
use crate::value::{Text, Type, Value};

/// A place where a test that is false of an absent field has an effect, so that `if given` would
/// not mean "ignore this if the field is absent".
#[derive(Clone, Copy)]
enum Reversal {
    MustHold,
    Claim,
    Not,
    Every,
}

impl Reversal {
    fn consequence(self) -> &'static str {
        match self {
            Self::MustHold => {
                "in a rule that must hold, leaving the field out would break the rule"
            }
            Self::Claim => "in a general rule, leaving the field out would fail the claim",
            Self::Not => "under `not`, leaving the field out would make this true",
            Self::Every => {
                "under `all of` or `none of`, an entry without the field would not be passed over"
            }
        }
    }
}

/// The reversal that each condition stands under, if any, by the condition's id.
type Reversals = FxHashMap<u32, Reversal>;

impl Resolver<'_> {
    /// Makes a test that ends in `if given` false on absence, or refuses it if it cannot be.
    pub(super) fn settle_if_given(&mut self, test: &mut Test, span: Span) {
        let words = hints::if_given(self.locale());
        if matches!(test.check, Check::Empty) && !test.negative {
            let message = format!("an absent field is empty, so this cannot be `{words}`");
            let help = "Remove those words. To find only a blank, \
                        test that the `length of` it, `trimmed`, equals 0.";
            self.report(MISPLACED_IF_GIVEN.at(span, message, help));
        }
        if test.sides().any(|side| side.info.optional) {
            return;
        }
        // Here the words can only be about a list, which then is not taken for an empty one.
        keep_absence(&mut test.left);
        if let Check::Against(_, right, _) = &mut test.check {
            keep_absence(right);
        }
        if !test.sides().any(|side| side.info.optional) && !test.sides().all(is_always_given) {
            let message = format!(
                "nothing here is optional, so `{words}` would not pass over what is missing"
            );
            let help = "Declare the field with `may have`, and test the field itself. \
                        Or remove those words.";
            self.report(MISPLACED_IF_GIVEN.at(span, message, help));
        }
    }
}

/// Makes the count or the sum of an absent list absent, where it would be 0.
fn keep_absence(side: &mut Expr) {
    if let ExprKind::Unary(Unary::Count | Unary::Sum, list) = &side.kind {
        side.info.optional = list.info.optional;
    }
}

/// Whether it is a constant or a field that a shape requires, of which `if given` is merely
/// needless.
fn is_always_given(side: &Expr) -> bool {
    match side.kind {
        ExprKind::Constant(..) | ExprKind::Submitted(_) => true,
        ExprKind::Input(_) | ExprKind::Binder(_) | ExprKind::Field(..) => {
            side.info.ty != Type::Anything
        }
        _ => false,
    }
}

/// Reports each `if given` that reads backwards and, in a gate, each test that does not say what
/// absence means.
pub(super) fn check(program: &Program) -> Vec<Diagnostic> {
    let statements: Vec<_> = program.statements().collect();
    let conditions: Vec<_> = statements.iter().copied().flat_map(conditions_in).collect();
    let reversals = find_reversals(program, &conditions);

    let mut diagnostics = Vec::new();
    for condition in conditions {
        diagnostics.extend(check_if_given(program, condition, &reversals));
    }
    if program.refuses_traps() {
        for statement in statements {
            diagnostics.extend(check_unsaid_absence(program, statement, &reversals));
        }
    }
    // The two halves of an `is between` draw the same findings.
    diagnostics.dedup();
    diagnostics
}

/// The conditions that are written in a rule or a Definition itself.
fn conditions_in(statement: Part<'_>) -> Vec<&Condition> {
    let mut pending = vec![statement];
    let mut conditions = Vec::new();
    while let Some(part) = pending.pop() {
        if let Part::Condition(condition) = part {
            conditions.push(condition);
        }
        pending.extend(part.children());
    }
    conditions
}

/// Finds where each reversal starts, and spreads it to the conditions and rules beneath.
///
/// It does not spread into values: a filter keeps the entries of which its test is true, wherever
/// the filter stands.
fn find_reversals(program: &Program, conditions: &[&Condition]) -> Reversals {
    let mut pending = Vec::new();
    for condition in conditions {
        match &condition.kind {
            ConditionKind::Not(inner) => pending.push((&**inner, Reversal::Not)),
            // There the field is what is searched, and not an entry.
            _ if condition.as_entry_search().is_some() => {}
            ConditionKind::Quantified(Quantifier::All | Quantifier::None, _, body) => {
                pending.push((&**body, Reversal::Every));
            }
            _ => {}
        }
    }
    for case in &program.cases {
        for &claim in &case.claims {
            pending.push((case.nodes[claim].stated(), Reversal::Claim));
        }
        for &must in &case.musts {
            pending.push((case.nodes[must].stated(), Reversal::MustHold));
        }
    }
    let mut reversals = Reversals::default();
    while let Some((condition, reversal)) = pending.pop() {
        if reversals.contains_key(&condition.id) {
            continue;
        }
        reversals.insert(condition.id, reversal);
        if let ConditionKind::Rule(rule) = condition.kind {
            pending.push((&program.rules[rule].condition, reversal));
        }
        for part in Part::Condition(condition).children() {
            if let Part::Condition(inner) = part {
                pending.push((inner, reversal));
            }
        }
    }
    reversals
}

/// Reports an `if given` that stands under a reversal.
fn check_if_given(
    program: &Program,
    condition: &Condition,
    reversals: &Reversals,
) -> Option<Diagnostic> {
    let test = condition.as_test().filter(|test| test.if_given)?;
    let reversal = reversals.get(&condition.id)?;
    let field = program.written(optional_fields(program, test.sides()).first()?.span);
    let message = format!(
        "`{}` reads backwards here: {}",
        hints::if_given(program.locale),
        reversal.consequence()
    );
    let help = format!(
        "Remove those words. {}",
        how_to_handle_absence(program, field)
    );
    Some(MISPLACED_IF_GIVEN.at(condition.span, message, help))
}

/// Reports each test in a rule or a Definition that is false of an absent field against
/// expectation, unless the statement says what absence means.
fn check_unsaid_absence<'p>(
    program: &'p Program,
    statement: Part<'p>,
    reversals: &Reversals,
) -> Vec<Diagnostic> {
    // A field is handled if an `is empty` test reads it, here or in a rule that this one names.
    // Those tests are searched lazily, as most statements never ask.
    let mut emptiness_tests = program.reach([statement]).filter_map(as_emptiness_test);
    let mut handled = FxHashSet::default();
    let mut is_handled = |field: &'p Expr| {
        let key = FieldKey::of(program, field);
        while !handled.contains(&key)
            && let Some(test) = emptiness_tests.next()
        {
            for tested in optional_fields(program, test.sides()) {
                handled.insert(FieldKey::of(program, tested));
            }
        }
        handled.contains(&key)
    };

    let conditions = conditions_in(statement);
    // Nobody expects an absent value to be between two others.
    let ranges = conditions
        .iter()
        .filter(|it| it.as_range().is_some_and(|range| !range.negative));
    let in_range: FxHashSet<_> = ranges.map(|range| range.span).collect();

    let mut diagnostics = Vec::new();
    for condition in conditions
        .into_iter()
        .filter(|it| !in_range.contains(&it.span))
    {
        let Some(test) = condition.as_test().filter(|test| !test.if_given) else {
            continue;
        };
        let fields = optional_fields(program, surprising_sides(program, test));
        let Some(field) = fields.into_iter().find(|field| !is_handled(field)) else {
            continue;
        };
        let field = program.written(field.span);
        let message = format!("{field} may be left out, and this test would then be false");
        let mut help = how_to_handle_absence(program, field);
        if !reversals.contains_key(&condition.id) {
            let if_given = hints::if_given(program.locale);
            help = format!("If that is meant, write `{if_given}` in the test. {help}");
        }
        diagnostics.push(UNSAID_ABSENCE.at(condition.span, message, help));
    }
    diagnostics
}

fn as_emptiness_test(part: Part<'_>) -> Option<&Test> {
    let Part::Condition(condition) = part else {
        return None;
    };
    condition
        .as_test()
        .filter(|test| matches!(test.check, Check::Empty))
}

/// The sides of `test` in whose absence a reader would expect it to be true.
fn surprising_sides<'t>(program: &Program, test: &'t Test) -> impl Iterator<Item = &'t Expr> {
    let is_surprising = move |side: &Expr, is_right: bool| match &test.check {
        Check::Empty => false,
        // `is not before` and `is not after`, and then `is before` and `is after`.
        Check::Against(Relation::AtLeast | Relation::AtMost, ..) if test.is_in_time => true,
        Check::Against(..) if test.is_in_time => false,
        Check::Against(Relation::LessThan | Relation::AtMost, ..) => true,
        // `5 is greater than score` is `score is less than 5`. A limit that the item lacks is
        // simply no limit.
        Check::Against(Relation::GreaterThan | Relation::AtLeast, ..) => {
            is_right && side.info.origins.contains(Origins::SUBMISSION)
        }
        Check::Against(Relation::Equals, ..) => {
            test.negative || test.sides().any(|other| means_none(program, side, other))
        }
        _ => test.negative,
    };
    let left = Some(&test.left).filter(|left| is_surprising(left, false));
    let right = test.right().filter(|right| is_surprising(right, true));
    left.into_iter().chain(right)
}

/// Whether `side` being equal to `other` is a way to say that there is none: false, blank, or of no
/// length.
fn means_none(program: &Program, side: &Expr, other: &Expr) -> bool {
    match &other.kind {
        ExprKind::Constant(Value::Bool(truth), _) => !truth,
        ExprKind::Constant(Value::Number(number), _) => {
            number.is_zero()
                && matches!(
                    program.meaning(side).kind,
                    ExprKind::Unary(Unary::Length, _)
                )
        }
        ExprKind::Constant(constant, _) => constant.is_empty(),
        _ => false,
    }
}

fn how_to_handle_absence(program: &Program, field: &str) -> String {
    let locale = program.locale;
    format!(
        "Say what absence means in a nested list, with \"{}\" or with \"{}\". \
         Or give a value for it: ({}).",
        hints::or_is_empty(locale, field),
        hints::and_is_not_empty(locale, field),
        hints::otherwise(locale, field, "…"),
    )
}

/// The optional fields whose absence makes any of `values` absent.
fn optional_fields<'p>(
    program: &'p Program,
    values: impl Iterator<Item = &'p Expr>,
) -> Vec<&'p Expr> {
    let mut pending: Vec<_> = values.filter(|value| value.info.optional).collect();
    let mut entered = FxHashSet::default();
    let mut fields = Vec::new();
    while let Some(value) = pending.pop() {
        let inner = match &value.kind {
            ExprKind::Definition(index) if !entered.insert(*index) => continue,
            ExprKind::Definition(index) => vec![Part::Value(&program.definitions[*index].value)],
            ExprKind::Binary(Binary::Otherwise, _, fallback) => vec![Part::Value(fallback)],
            _ => Part::Value(value).children(),
        };
        let mut has_optional_operand = false;
        for part in inner {
            if let Part::Value(operand) = part
                && operand.info.optional
            {
                has_optional_operand = true;
                pending.push(operand);
            }
        }
        // Absence starts at a field that is declared optional, or where no operand explains it.
        let is_declared_optional =
            matches!(&value.kind, ExprKind::Field(_, field) if field.optional);
        if is_declared_optional || !has_optional_operand {
            fields.push(value);
        }
    }
    fields
}

/// Identifies a field, so that two mentions of it are equal even through Definitions.
#[derive(PartialEq, Eq, Hash)]
struct FieldKey<'p> {
    root: Root<'p>,
    /// The names of the fields below the root, the last one first.
    names: Vec<&'p Text>,
}

#[derive(PartialEq, Eq, Hash)]
enum Root<'p> {
    Submitted(usize),
    Input(usize),
    /// Any other value, as it is written.
    Written(&'p str),
}

impl<'p> FieldKey<'p> {
    fn of(program: &'p Program, field: &'p Expr) -> Self {
        let mut names = Vec::new();
        let mut value = program.meaning(field);
        while let ExprKind::Field(owner, field) = &value.kind {
            names.push(&field.name);
            value = program.meaning(owner);
        }
        let root = match value.kind {
            ExprKind::Submitted(slot) => Root::Submitted(slot),
            ExprKind::Input(slot) => Root::Input(slot),
            _ => Root::Written(program.written(value.span)),
        };
        Self { root, names }
    }
}
