//! How what is known of a value, its [`StaticInfo`], follows from what it is computed from.

use super::ir::{Expr, ExprKind, Origins, StaticInfo};
use super::types::{entry_type, list_of, type_of};
use crate::diagnostic::Span;
use crate::value::{Decimal, Text, Type, Value};

/// The last bit of [`StaticInfo::binders`], which all deeper binders share.
const MAX_BINDER_BIT: usize = u128::BITS as usize - 1;

impl StaticInfo {
    /// A value of which only the type and the origins are known.
    pub fn of(ty: Type, origins: Origins) -> Self {
        Self {
            ty,
            origins,
            entry_origins: origins,
            ..Self::default()
        }
    }

    /// A value that is computed from `operands`, and is absent if any of them is.
    pub(super) fn computed<'a>(ty: Type, operands: impl IntoIterator<Item = &'a Expr>) -> Self {
        let mut info = Self::of(ty, Origins::empty());
        for operand in operands {
            info.origins |= operand.info.origins;
            info.optional |= operand.info.optional;
            info.binders |= operand.info.binders;
        }
        info.entry_origins = info.origins;
        info
    }

    /// One entry that is picked from this list, as by `first of`.
    pub(super) fn picked_entry(&self) -> Self {
        Self {
            optional: self.optional || self.optional_entries,
            is_domain: self.is_domain,
            binders: self.binders,
            item_path: self.item_path.clone(),
            ..Self::of(entry_type(&self.ty), self.origins)
        }
    }

    /// Each entry of this list in turn, under a binder that has `depth` others around it.
    pub(super) fn bound_entry(&self, depth: usize) -> Self {
        let origins = self.entry_origins | (self.origins & Origins::SUBMISSION);
        Self {
            optional: self.optional_entries,
            is_domain: self.is_domain,
            binders: 1 << depth.min(MAX_BINDER_BIT),
            item_path: self.item_path.clone().filter(|_| !self.optional),
            ..Self::of(entry_type(&self.ty), origins)
        }
    }

    /// This value's field `name`, given the field's own type and whether it is optional. The field
    /// of a list is a list of each entry's field, and `list_depth` says how many lists are nested.
    pub(super) fn field(&self, name: &Text, ty: Type, optional: bool, list_depth: usize) -> Self {
        let is_list = list_depth > 0;
        let extend = |path: &[Text]| path.iter().chain([name]).cloned().collect();
        Self {
            ty: (0..list_depth).fold(ty, |ty, _| list_of(ty)),
            optional: self.optional || (optional && !is_list),
            optional_entries: is_list && (optional || self.optional_entries),
            is_domain: false,
            reads_as_text: is_list,
            item_path: self.item_path.as_deref().map(extend),
            ..self.clone()
        }
    }
}

impl Expr {
    pub(super) fn new(kind: ExprKind, info: StaticInfo, span: Span) -> Self {
        Self { kind, info, span }
    }

    pub(super) fn constant(value: Value, span: Span) -> Self {
        let info = StaticInfo::of(type_of(&value), Origins::empty());
        Self::new(ExprKind::Constant(value, None), info, span)
    }

    /// The constant that `percent` in a hundred is.
    pub(super) fn percent(percent: Decimal, span: Span) -> Self {
        let mut share = Self::constant((percent / Decimal::ONE_HUNDRED).normalize().into(), span);
        share.info.is_percent = true;
        share
    }

    /// Stands in where an error was reported, and draws no further ones.
    pub(super) fn broken(span: Span) -> Self {
        Self::constant(Value::Null, span)
    }
}
