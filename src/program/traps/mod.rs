//! Values and comparisons that read one way and would act another. Each is made to work, or refused
//! in a gate.

mod constants;
mod lists;
mod measures;
mod notation;

pub(crate) use notation::has_placeholder;

use super::conditions::TestWording;
use super::ir::{Check, Expr, Test};
use super::resolver::Resolver;
use crate::diagnostic::Diagnostic;
use crate::syntax::tree::Relation;

impl Resolver<'_> {
    /// Reports `diagnostic` in a gate. Other documents, and a gate from a Log, run as they are
    /// written.
    pub(super) fn refuse_trap(&mut self, diagnostic: Diagnostic) {
        if self.program.refuses_traps() {
            self.report(diagnostic);
        }
    }

    /// As [`Self::settle_comparison`], for a search of `searched` for each entry of `list`. True if
    /// it must ignore case.
    pub(super) fn settle_entry_search(
        &mut self,
        searched: &mut Expr,
        list: &mut Expr,
        wording: TestWording,
    ) -> bool {
        self.refuse_list_in_one_text(list);
        let is_caseless = constants::match_domain_in_any_case(searched, list);
        let ignoring_case = wording.ignoring_case || is_caseless;
        self.refuse_impossible_constants(searched, Relation::Contains, list, ignoring_case);
        is_caseless
    }

    /// Makes a test do what it reads as, or refuses it.
    pub(super) fn settle_comparison(&mut self, test: &mut Test) {
        self.refuse_list_as_one_value(test);
        let Test {
            left,
            check: Check::Against(relation, right, _),
            ignoring_case,
            ..
        } = test
        else {
            return;
        };
        self.settle_percent(left, right);
        self.settle_percent(right, left);
        match relation {
            Relation::GreaterThan | Relation::LessThan | Relation::AtLeast | Relation::AtMost => {
                return;
            }
            Relation::Contains => self.refuse_search_of_list(left, right),
            Relation::In => self.refuse_list_in_one_text(right),
            _ => {}
        }
        *ignoring_case |= constants::match_domain_in_any_case(left, right);
        self.refuse_impossible_constants(left, *relation, right, *ignoring_case);
    }
}
