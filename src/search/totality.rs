//! Which values are always there and which tests are always decided, given an item of the declared
//! shape. Such a part is *total*, and needs no situation in which it is undecided.

use crate::program::{Check, ConditionKind, Expr, ExprKind, Part, Program, Test};
use crate::syntax::tree::{Binary, Relation, Unary};
use crate::value::Type;

/// False when in doubt. An optional field that is left out decides its tests, so it is total.
pub fn is_total(program: &Program, part: Part) -> bool {
    program.reach([part]).all(|part| match part {
        Part::Value(value) => value_is_total(value),
        Part::Condition(condition) => match &condition.kind {
            ConditionKind::Test(test) => sides_fit(test),
            ConditionKind::Quantified(_, binding, _) => is_list(&binding.list),
            ConditionKind::Predicate(_) | ConditionKind::Established(_) => false,
            _ => true,
        },
    })
}

fn is_list(value: &Expr) -> bool {
    matches!(value.info.ty, Type::List(_))
}

fn value_is_total(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Constant(constant, _) => !constant.is_null(),
        ExprKind::Input(_)
        | ExprKind::Submitted(_)
        | ExprKind::Definition(_)
        | ExprKind::If(..)
        | ExprKind::List(_) => true,
        ExprKind::Binder(_) | ExprKind::Field(..) => value.info.ty != Type::Anything,
        ExprKind::Where(binding, _) | ExprKind::ForEach(binding, _) => is_list(&binding.list),
        ExprKind::PartsAtPattern(whole, _) | ExprKind::MatchesOf(_, whole) => {
            whole.info.ty.is_textual()
        }
        ExprKind::Unary(operator, operand) => match operator {
            Unary::Count | Unary::Distinct => is_list(operand),
            Unary::Length | Unary::Trimmed | Unary::LowerCase | Unary::UpperCase => {
                operand.info.ty.is_textual()
            }
            Unary::Words | Unary::Lines | Unary::Sentences | Unary::EmailAddressesIn => {
                operand.info.ty.is_textual()
            }
            Unary::Paragraphs => operand.info.ty.is_textual(),
            Unary::Weekday => operand.info.ty == Type::Date,
            Unary::Day => true,
            _ => false,
        },
        ExprKind::Binary(operator, ..) => *operator == Binary::Otherwise,
        ExprKind::Ground(_) | ExprKind::ResultOf(_) => false,
    }
}

/// Whether the types of the sides are known to suit the test.
fn sides_fit(test: &Test) -> bool {
    let left = &test.left.info.ty;
    let (relation, right) = match &test.check {
        Check::Empty | Check::Valid(_) => return true,
        Check::AlreadyPassed => return false,
        Check::Matches(_) => return left.is_textual(),
        Check::Against(relation, right, _) => (relation, right),
    };
    let is_number = |kind: &Type| matches!(kind, Type::Integer | Type::Number);
    let numbers = |a, b| is_number(a) && is_number(b);
    let texts = |a: &Type, b: &Type| a.is_textual() && b.is_textual();
    match (relation, left, &right.info.ty) {
        (Relation::In, a, Type::List(b)) => {
            !right.info.optional_entries && (numbers(a, b) || texts(a, b))
        }
        (Relation::In, ..) => false,
        (Relation::Equals, a, b) => numbers(a, b) || texts(a, b) || (*a == Type::Boolean && a == b),
        (
            Relation::GreaterThan | Relation::LessThan | Relation::AtLeast | Relation::AtMost,
            a,
            b,
        ) => numbers(a, b),
        (_, a, b) => texts(a, b),
    }
}
