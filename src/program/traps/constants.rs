//! Constants that a value could never match as they are written.

use crate::program::codes::NEVER_MATCHES;
use crate::program::ir::{Expr, ExprKind, NOW, Origins};
use crate::program::resolver::Resolver;
use crate::program::types::entry_type;
use crate::syntax::tree::{Relation, Unary};
use crate::value::{Type, Value};

/// Why a constant can never match, and the fix.
struct NeverMatches {
    why: &'static str,
    help: &'static str,
}

impl Resolver<'_> {
    /// Refuses a comparison with a constant, on either side, that the other side can never match.
    pub(super) fn refuse_impossible_constants(
        &mut self,
        left: &Expr,
        relation: Relation,
        right: &Expr,
        ignoring_case: bool,
    ) {
        if !self.program.refuses_traps() {
            return;
        }
        // Whether whole values are compared, as opposed to one text being sought in another.
        let is_whole = match relation {
            Relation::Equals | Relation::In => true,
            Relation::Contains => matches!(left.info.ty, Type::List(_)),
            _ => false,
        };
        for (value, other, is_left) in [(left, right, true), (right, left, false)] {
            // A constant that is searched, and not sought, may hold anything besides the value.
            let is_other_sought = if relation == Relation::AppearsIn {
                !is_left
            } else {
                is_left
            };
            if is_whole || is_other_sought {
                self.refuse_impossible_text(value, other, is_whole, ignoring_case);
            }
            let is_now = matches!(self.program.meaning(other).kind, ExprKind::Input(NOW));
            if is_whole && is_now && value.info.ty == Type::Date {
                let help = "Compare it with today.";
                let message = "now is a date and a time, so no date equals it";
                self.refuse_trap(NEVER_MATCHES.at(other.span, message, help));
            }
        }
    }

    /// Refuses a constant, or an entry of one, that `value` can never be or hold.
    fn refuse_impossible_text(
        &mut self,
        value: &Expr,
        other: &Expr,
        is_whole: bool,
        ignoring_case: bool,
    ) {
        let ExprKind::Constant(constant, _) = &other.kind else {
            return;
        };
        // A file may list more than is needed.
        let must_fit_type = is_whole && !other.info.origins.contains(Origins::FILE);
        for entry in constant.as_list().unwrap_or(std::slice::from_ref(constant)) {
            let Some(text) = entry.as_text() else {
                continue;
            };
            let mut mismatch = self.text_mismatch(value, text, ignoring_case);
            if mismatch.is_none() && must_fit_type {
                mismatch = type_mismatch(value, entry);
            }
            if let Some(NeverMatches { why, help }) = mismatch {
                let message = format!("{} never matches, as {why}", entry.to_json());
                self.refuse_trap(NEVER_MATCHES.at(other.span, message, help));
                return;
            }
        }
    }

    /// Why `value` can neither be nor hold `text`.
    fn text_mismatch(&self, value: &Expr, text: &str, ignoring_case: bool) -> Option<NeverMatches> {
        match self.program.meaning(value).kind {
            _ if value.info.is_domain && text.contains(['@', '/']) => Some(NeverMatches {
                why: "a domain has no @ and no /",
                help: "Write the domain alone, as in \"example.com\".",
            }),
            ExprKind::Unary(Unary::LowerCase, _)
                if !ignoring_case && text.to_lowercase() != text =>
            {
                Some(NeverMatches {
                    why: "lower case has no capitals",
                    help: "Write it in lower case.",
                })
            }
            ExprKind::Unary(Unary::UpperCase, _)
                if !ignoring_case && text.to_uppercase() != text =>
            {
                Some(NeverMatches {
                    why: "upper case has only capitals",
                    help: "Write it in upper case.",
                })
            }
            ExprKind::Unary(Unary::Words, _) if text.contains(' ') => Some(NeverMatches {
                why: "it is more than one word",
                help: "Test that the text itself `contains the word`, which takes a phrase.",
            }),
            _ => None,
        }
    }
}

/// Why `constant` is not of the type that `value` or its entries have.
fn type_mismatch(value: &Expr, constant: &Value) -> Option<NeverMatches> {
    let ty = match &value.info.ty {
        list @ Type::List(_) => entry_type(list),
        ty => ty.clone(),
    };
    match ty {
        _ if ty.accepts(constant) => None,
        Type::Date => Some(NeverMatches {
            why: "it is not written as a date is here",
            help: "Write a date as \"2027-01-31\".",
        }),
        Type::Time => Some(NeverMatches {
            why: "it is not written as a time is here",
            help: "Write a time as \"09:30\".",
        }),
        Type::Email => Some(NeverMatches {
            why: "it is not a whole email address",
            help: "Write the whole address, or test its `domain of`.",
        }),
        Type::Url => Some(NeverMatches {
            why: "it is not a whole URL",
            help: "Write it from https:// on, or test its `domain of`.",
        }),
        _ => None,
    }
}

/// A domain is in lower case, so a constant compared with one is put in lower case too. True if the
/// other side is known only while judging, so that the test itself must ignore case.
pub(super) fn match_domain_in_any_case(left: &mut Expr, right: &mut Expr) -> bool {
    let other = match (left.info.is_domain, right.info.is_domain) {
        (true, false) => right,
        (false, true) => left,
        _ => return false,
    };
    let ExprKind::Constant(constant, _) = &mut other.kind else {
        return true;
    };
    let lower = |value: &Value| {
        value
            .as_text()
            .map_or_else(|| value.clone(), |text| text.to_lowercase().into())
    };
    *constant = match constant.as_list() {
        Some(entries) => entries.iter().map(lower).collect(),
        None => lower(constant),
    };
    false
}
