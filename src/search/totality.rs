//! Which values are always there and which tests are always decided, given an item of the declared
//! shape. Such a part is *total*, and needs no situation in which it is undecided.

use super::entries_or_self;
use crate::program::{Check, ConditionKind, Expr, ExprKind, Ground, Origins, Part, Program, Test};
use crate::syntax::tree::{Binary, Relation, Unary};
use crate::value::{Type, Value};

/// False when in doubt. An optional field that is left out decides its tests, so it is total.
pub fn is_total(program: &Program, part: Part) -> bool {
    program.reach([part]).all(|part| match part {
        Part::Value(value) => value_is_total(value),
        Part::Condition(condition) => match &condition.kind {
            ConditionKind::Test(test) => types_fit(test, &test.left, test.right()),
            ConditionKind::Quantified(_, binding, _) => is_list(&binding.list),
            ConditionKind::Predicate(_) | ConditionKind::Established(_) => false,
            _ => true,
        },
    })
}

/// Whether a reply of the right shape can leave `part` undecided, other than with a number so large
/// that a sum overflows.
pub fn reply_can_spoil(program: &Program, part: Part) -> bool {
    program.reach([part]).any(|part| match part {
        Part::Value(value) => {
            is_submitted(value) && !value_is_total(value) && !can_only_overflow(value)
        }
        Part::Condition(condition) => match &condition.kind {
            ConditionKind::Test(test) => reply_can_misfit(test),
            ConditionKind::Quantified(_, binding, _) => {
                is_submitted(&binding.list) && !is_list(&binding.list)
            }
            _ => false,
        },
    })
}

fn is_submitted(value: &Expr) -> bool {
    value.info.origins.contains(Origins::SUBMISSION)
}

/// An undeclared field of the item may be of any type, but that is not the reply's fault.
fn is_number_or_others_fault(value: &Expr) -> bool {
    is_number(&value.info.ty) || !is_submitted(value)
}

fn can_only_overflow(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Binary(Binary::Plus | Binary::Minus | Binary::Times, a, b) => {
            is_number_or_others_fault(a) && is_number_or_others_fault(b)
        }
        ExprKind::Binary(Binary::DividedBy | Binary::RoundedTo, a, b) => {
            is_number_or_others_fault(a) && !is_submitted(b)
        }
        ExprKind::Unary(Unary::Sum, list) => {
            matches!(&list.info.ty, Type::List(entry) if is_number(entry))
        }
        // A command that cannot run is trouble, whatever the reply.
        ExprKind::Ground(ground) => ground.is_command(),
        _ => false,
    }
}

/// Whether the reply can give a side of `test` a value that it cannot be made on.
pub fn reply_can_misfit(test: &Test) -> bool {
    let is_sure = |side: &Expr| match &side.info.ty {
        Type::Anything => false,
        Type::Date | Type::Time => true,
        ty => !(ty.is_textual() && order_results(test).is_some()),
    };
    let mut submitted = test.sides().filter(|side| is_submitted(side));
    !matches!(test.check, Check::Empty | Check::Valid(_)) && !submitted.all(is_sure)
}

/// If `test` compares sizes, whether it holds when its left side is less, equal and greater.
pub fn order_results(test: &Test) -> Option<[bool; 3]> {
    let results = match test.check {
        Check::Against(Relation::LessThan, ..) => [true, false, false],
        Check::Against(Relation::AtMost, ..) => [true, true, false],
        Check::Against(Relation::AtLeast, ..) => [false, true, true],
        Check::Against(Relation::GreaterThan, ..) => [false, false, true],
        _ => return None,
    };
    Some(results.map(|holds| holds != test.negative))
}

pub fn is_number(ty: &Type) -> bool {
    matches!(ty, Type::Integer | Type::Number)
}

fn is_date(value: &Expr) -> bool {
    is_of_type(value, &Type::Date)
}

fn is_time(value: &Expr) -> bool {
    is_of_type(value, &Type::Time)
}

/// Whether `value` is of this type wherever it is there. A constant is typed only as text.
fn is_of_type(value: &Expr, ty: &Type) -> bool {
    match &value.kind {
        ExprKind::Constant(constant, _) => ty.accepts(constant),
        _ => value.info.ty == *ty,
    }
}

fn is_list(value: &Expr) -> bool {
    matches!(value.info.ty, Type::List(_))
}

/// Whether `value` is there whenever its operands are.
pub fn value_is_total(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Constant(constant, _) => !entries_or_self(constant).iter().any(Value::is_null),
        ExprKind::Input(_)
        | ExprKind::Submitted(_)
        | ExprKind::Definition(_)
        | ExprKind::If(..)
        | ExprKind::List(_) => true,
        // A table's cell may be blank.
        ExprKind::Field(..) if value.info.entry_origins.contains(Origins::FILE) => false,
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
            Unary::AbsoluteValue => is_number(&operand.info.ty),
            Unary::Day => true,
            _ => false,
        },
        ExprKind::Binary(Binary::Days | Binary::Years, from, to) => is_date(from) && is_date(to),
        ExprKind::Binary(operator, ..) => *operator == Binary::Otherwise,
        ExprKind::Ground(ground) => matches!(ground, Ground::Change),
        ExprKind::ResultOf(_) => false,
    }
}

/// Whether the types of these sides are known to suit the test.
pub fn types_fit(test: &Test, left: &Expr, right: Option<&Expr>) -> bool {
    let (relation, right) = match (&test.check, right) {
        (Check::Empty | Check::Valid(_), _) => return true,
        (Check::Matches(_), _) => return left.info.ty.is_textual(),
        (Check::Against(relation, ..), Some(right)) => (relation, right),
        _ => return false,
    };
    let numbers = |a, b| is_number(a) && is_number(b);
    let texts = |a: &Type, b: &Type| a.is_textual() && b.is_textual();
    match (relation, &left.info.ty, &right.info.ty) {
        (Relation::In, a, Type::List(b)) => {
            !right.info.optional_entries && (numbers(a, b) || texts(a, b))
        }
        (Relation::In, ..) => false,
        (Relation::Contains, Type::List(a), b) => {
            !left.info.optional_entries && (numbers(a, b) || texts(a, b))
        }
        (Relation::Equals, a, b) => numbers(a, b) || texts(a, b) || (*a == Type::Boolean && a == b),
        (_, a, b) if order_results(test).is_some() => {
            numbers(a, b) || (is_date(left) && is_date(right)) || (is_time(left) && is_time(right))
        }
        (_, a, b) => texts(a, b),
    }
}
