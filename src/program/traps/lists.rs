//! Lists that a test would treat as one value, where a reader takes it to be about their entries.

use crate::program::codes::LIST_AS_ONE_VALUE;
use crate::program::ir::{Check, Expr, ExprKind, Proviso, Test};
use crate::program::resolver::Resolver;
use crate::program::types::entry_type;
use crate::syntax::hints;
use crate::syntax::tree::Unary;
use crate::value::Type;

impl Resolver<'_> {
    /// Refuses a search for text in a list that reads as one text. Where no type says whether it is
    /// a list, marks the field so that this is checked while judging.
    pub(in crate::program) fn refuse_search_of_list(&mut self, searched: &mut Expr, sought: &Expr) {
        let could_be_part =
            |ty: &Type| matches!(ty, Type::Text | Type::Email | Type::Url | Type::Anything);
        let may_seek_text = sought.info.ty.is_textual() || sought.info.ty == Type::Anything;
        if !self.program.refuses_traps() || !may_seek_text {
            return;
        }
        if searched.info.reads_as_text && could_be_part(&entry_type(&searched.info.ty)) {
            let list = self.program.written(searched.span);
            let sought = self.program.written(sought.span);
            let message = format!(
                "{list} is a list, so only an entry that is exactly {sought} would be found"
            );
            let help = format!(
                "To look inside each entry, write: {}. For a whole entry, write: {}.",
                hints::any_contains(self.locale(), list, sought),
                hints::is_in(self.locale(), sought, list),
            );
            self.report(LIST_AS_ONE_VALUE.at(searched.span, message, help));
        } else if let ExprKind::Field(owner, field) = &mut searched.kind
            && owner.info.ty == Type::Anything
            && sought.info.ty.is_textual()
        {
            field.proviso = Some(Proviso::OneOwner);
        }
    }

    /// Refuses `lines.receipt is empty` and `guests is a valid Email`.
    pub(super) fn refuse_list_as_one_value(&mut self, test: &Test) {
        let list = self.program.written(test.left.span);
        let is_list = matches!(test.left.info.ty, Type::List(_));
        let message = match &test.check {
            Check::Empty if self.is_column(&test.left) => {
                format!("{list} is a list, which is not empty even if all its entries are")
            }
            Check::Valid(ty) if is_list && !matches!(ty, Type::List(_) | Type::Anything) => {
                format!("{list} is a list, so it is never {ty}")
            }
            Check::AlreadyPassed if is_list && !self.is_sorted(&test.left) => {
                format!("{list} is a list, so only the same list as a whole would be found")
            }
            _ => return,
        };
        let help = format!(
            "To test each entry, write: {}. For the list as a whole, take its `count of`.",
            hints::any_of(self.locale(), list, "…")
        );
        self.refuse_trap(LIST_AS_ONE_VALUE.at(test.left.span, message, help));
    }

    /// A list is sorted so that it can be compared as a whole.
    fn is_sorted(&self, value: &Expr) -> bool {
        matches!(
            self.program.meaning(value).kind,
            ExprKind::Unary(Unary::Sorted, _)
        )
    }

    /// Whether `value` is written as one field of every entry of a list that is not filtered.
    fn is_column(&self, value: &Expr) -> bool {
        let is_whole_list = |list: &Expr| {
            let is_filtered = matches!(self.program.meaning(list).kind, ExprKind::Where(..));
            matches!(list.info.ty, Type::List(_)) && !is_filtered
        };
        matches!(&value.kind, ExprKind::Field(owner, _) if is_whole_list(owner))
    }
}
