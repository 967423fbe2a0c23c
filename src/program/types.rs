//! Declared types, and the check that a value can serve where it is used.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::codes::{DUPLICATE_NAME, NEVER_DECIDED, WRONG_TYPE};
use super::definitions::Defined;
use super::ir::{Expr, ExprKind};
use super::resolver::Resolver;
use crate::diagnostic::Span;
use crate::syntax::tree::{self, Meaning, Name};
use crate::value::moment::Moment;
use crate::value::{Field, Shape, Text, Type, Value, plain_decimal, text};

const TYPE_WORDS: [(&str, Type); 12] = [
    ("Text", Type::Text),
    ("Integer", Type::Integer),
    ("Number", Type::Number),
    ("Boolean", Type::Boolean),
    ("Email", Type::Email),
    ("Date", Type::Date),
    ("Time", Type::Time),
    ("URL", Type::Url),
    ("Currency", Type::Number),
    ("Quantity", Type::Number),
    ("Anything", Type::Anything),
    ("JSON", Type::Json),
];

/// A shape is written out whole in a prompt, so shapes of shapes must not multiply without end.
const MAX_SHAPE_FIELDS: usize = 10_000;

/// What an operation can work on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OperandKind {
    Number,
    Text,
    List,
    TextOrList,
    Date,
    /// A time, with or without a date.
    Time,
    /// A date, a time, or both.
    Moment,
    Ordered,
    /// Something ordered, or any text.
    Sortable,
}

impl fmt::Display for OperandKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "a number",
            Self::Text => "text",
            Self::List => "a list",
            Self::TextOrList => "text or a list",
            Self::Date => "a date",
            Self::Time => "a time",
            Self::Moment => "a date or a time",
            Self::Sortable => "a number, a date, a time or text",
            Self::Ordered => "a number, a date or a time",
        })
    }
}

impl OperandKind {
    /// Whether some value of this type could serve.
    fn accepts_type(self, ty: &Type) -> bool {
        let is_number = matches!(ty, Type::Integer | Type::Number);
        let is_list = matches!(ty, Type::List(_));
        // Plain text may turn out to spell a number or a date.
        let may_parse = matches!(ty, Type::Text | Type::OneOf(_));
        match self {
            _ if matches!(ty, Type::Anything) => true,
            Self::Number => is_number || may_parse,
            Self::Date => matches!(ty, Type::Date) || may_parse,
            Self::Time => matches!(ty, Type::Time) || may_parse,
            Self::Moment => matches!(ty, Type::Date | Type::Time) || may_parse,
            Self::Sortable => is_number || may_parse || ty.is_textual(),
            Self::Ordered => is_number || matches!(ty, Type::Date | Type::Time) || may_parse,
            Self::Text => ty.is_textual(),
            Self::List => is_list,
            Self::TextOrList => ty.is_textual() || is_list,
        }
    }

    /// Whether this very text can serve.
    fn accepts_text(self, text: &str) -> bool {
        let is_number = || plain_decimal(text).is_some();
        let is_moment = || Moment::parse(text).is_some();
        match self {
            Self::Number => is_number(),
            Self::Date | Self::Moment => is_moment(),
            Self::Time => Moment::parse(text).and_then(Moment::time).is_some(),
            Self::Ordered => is_number() || is_moment(),
            Self::Text | Self::TextOrList | Self::Sortable => true,
            Self::List => false,
        }
    }
}

/// A group of types whose values can equal one another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Number,
    Boolean,
    List,
    Object,
    Text,
    /// A value that may turn out to be of any family.
    Any,
}

impl Family {
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Integer | Type::Number => Self::Number,
            Type::Boolean => Self::Boolean,
            Type::List(_) => Self::List,
            Type::Shape(_) => Self::Object,
            _ if ty.is_textual() => Self::Text,
            _ => Self::Any,
        }
    }

    pub fn can_equal(self, other: Self) -> bool {
        self == other || self == Self::Any || other == Self::Any
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "a number",
            Self::Boolean => "true or false",
            Self::List => "a list",
            Self::Object => "an object",
            Self::Text => "text",
            Self::Any => "any value",
        })
    }
}

impl Resolver<'_> {
    pub(super) fn resolve_shape(&mut self, name: &Name, written: &[tree::Field]) -> Arc<Shape> {
        let mut fields: Vec<Field> = Vec::new();
        let mut total_fields = 0;
        for field in written {
            let ty = self.resolve_type(&field.kind);
            total_fields += 1 + field_count(&ty);
            if total_fields > MAX_SHAPE_FIELDS {
                let message = format!(
                    "`{}` holds more than {MAX_SHAPE_FIELDS} fields in all",
                    name.text
                );
                let help = "Use lists in place of repeated fields.";
                self.report(WRONG_TYPE.at(name.span, message, help));
                return Arc::new(Shape::new(name.text.clone(), Vec::new()));
            }
            if fields.iter().any(|earlier| earlier.name == field.name.text) {
                let message = format!("`{}` already has a field `{}`", name.text, field.name.text);
                let help = "Rename or remove one of the two.";
                self.report(DUPLICATE_NAME.at(field.name.span, message, help));
            }
            fields.push(Field {
                name: field.name.text.clone(),
                kind: ty,
                optional: field.optional,
            });
        }
        Arc::new(Shape::new(name.text.clone(), fields))
    }

    pub(super) fn resolve_type(&mut self, written: &tree::Type) -> Type {
        match written {
            tree::Type::List(entry) => list_of(self.resolve_type(entry)),
            tree::Type::OneOf(choices) => self.resolve_choices(choices),
            tree::Type::Word(name) => {
                built_in_type(&name.text).unwrap_or_else(|| self.resolve_shape_name(name))
            }
            tree::Type::Shape(name) => self.resolve_shape_name(name),
        }
    }

    fn resolve_shape_name(&mut self, name: &Name) -> Type {
        match self.definition_named(name) {
            Some(Defined::Shape(shape)) => Type::Shape(shape),
            Some(Defined::Broken) => Type::Anything,
            _ => {
                let help = self.help_for_unknown_type(name);
                self.report_unknown(name, "there is no type or shape", help);
                Type::Anything
            }
        }
    }

    fn help_for_unknown_type(&self, name: &Name) -> String {
        let words = TYPE_WORDS.map(|(word, _)| word);
        if words.contains(&name.text.as_str()) {
            return format!("Write {} without backticks.", name.text);
        }
        let definitions = self.modules[self.module].tree.definitions.iter();
        let shapes = definitions
            .filter(|definition| matches!(definition.meaning, Meaning::Shape(_)))
            .map(|definition| definition.name.text.as_str());
        let otherwise = format!(
            "The types are {}, or the name of a shape.",
            words.join(", ")
        );
        self.suggest(name, shapes.chain(words), &otherwise)
    }

    /// Reports `value` if it can never be what is `expected`.
    pub(super) fn expect(&mut self, value: &Expr, expected: OperandKind) {
        let ty = &value.info.ty;
        match &value.kind {
            ExprKind::Constant(Value::Text(text), _) => {
                if !expected.accepts_text(text) {
                    self.report_unexpected(ty, expected, value.span);
                }
            }
            _ => self.expect_type(ty, expected, value.span),
        }
    }

    /// Reports the value at `span` if nothing of the type `ty` can be what is `expected`.
    pub(super) fn expect_type(&mut self, ty: &Type, expected: OperandKind, span: Span) {
        if !expected.accepts_type(ty) {
            self.report_unexpected(ty, expected, span);
        }
    }

    fn report_unexpected(&mut self, ty: &Type, expected: OperandKind, span: Span) {
        let message = format!("this is {}, where {expected} is needed", Family::of(ty));
        let help = match (expected, ty) {
            (_, Type::List(_)) => "Take `count of` the list, or test its entries with `any of`.",
            (OperandKind::List, _) if ty.is_textual() => {
                "Take the text's `words of` or `lines of`, or use `length of`."
            }
            (OperandKind::Moment, Type::Integer | Type::Number) => {
                "Compare numbers with `is less than` or `is greater than`."
            }
            (OperandKind::Moment, Type::Text) => {
                "Write a date as \"2027-01-31\", or a time as \"09:30\"."
            }
            (OperandKind::Number | OperandKind::Date | OperandKind::Ordered, Type::Text) => {
                "Write a plain number with no unit, a date as \"2027-01-31\", \
                 or a time as \"09:30\"."
            }
            _ => "Change this, or the type that it is declared with.",
        };
        self.report_wrong_type(span, message, help);
    }

    /// Reports an error in a gate or a turn, and a warning in any other document.
    pub(super) fn report_wrong_type(&mut self, span: Span, message: String, help: &str) {
        let code = if self.is_strict() {
            WRONG_TYPE
        } else {
            NEVER_DECIDED
        };
        self.report(code.at(span, message, help));
    }
}

/// The names of the built-in types.
pub fn type_words() -> impl Iterator<Item = &'static str> {
    TYPE_WORDS.into_iter().map(|(word, _)| word)
}

fn built_in_type(name: &str) -> Option<Type> {
    let mut types = TYPE_WORDS.into_iter();
    types.find_map(|(word, ty)| word.eq_ignore_ascii_case(name).then_some(ty))
}

/// How many fields a type holds, with those of its nested shapes.
fn field_count(ty: &Type) -> usize {
    super::with_stack(|| match ty {
        Type::List(entry) => field_count(entry),
        Type::Shape(shape) => {
            let fields = shape.fields.iter();
            fields.map(|field| 1 + field_count(&field.kind)).sum()
        }
        _ => 0,
    })
}

/// The type of an object that has all of these fields.
pub(crate) fn object_type<'a>(
    name: &str,
    fields: impl IntoIterator<Item = (&'a str, Type)>,
) -> Type {
    let fields = fields.into_iter().map(|(name, ty)| Field {
        name: name.into(),
        kind: ty,
        optional: false,
    });
    Type::Shape(Arc::new(Shape::new(name, fields.collect())))
}

/// The type of a list whose entries have the type `entry`.
pub(crate) fn list_of(entry: Type) -> Type {
    Type::List(Arc::new(entry))
}

/// The type of a list's entries, as far as it is known.
pub(super) fn entry_type(list: &Type) -> Type {
    match list {
        Type::List(entry) => Type::clone(entry),
        _ => Type::Anything,
    }
}

/// The narrowest type that holds values of all of these.
pub(super) fn common_type(types: impl IntoIterator<Item = Type>) -> Type {
    let widen = |a: Type, b: Type| match (&a, &b) {
        _ if a == b => a,
        (Type::Integer | Type::Number, Type::Integer | Type::Number) => Type::Number,
        // A list that says nothing of its entries, such as an empty one, widens nothing.
        (Type::List(_), Type::List(entry)) if **entry == Type::Anything => a,
        _ if a.is_textual() && b.is_textual() => Type::Text,
        _ => Type::Anything,
    };
    types.into_iter().reduce(widen).unwrap_or_default()
}

pub(super) fn type_of(constant: &Value) -> Type {
    match constant {
        Value::Bool(_) => Type::Boolean,
        Value::Number(_) => Type::Number,
        Value::Text(_) => Type::Text,
        Value::List(rows)
            if !rows.is_empty() && rows.iter().all(|row| row.as_object().is_some()) =>
        {
            list_of(row_type(rows))
        }
        Value::List(list) => list_of(common_type(list.iter().map(type_of))),
        Value::Null | Value::LongNumber(_) | Value::Object(_) => Type::Anything,
    }
}

/// The shape of a table's rows, so that a misspelt column is an error at load.
fn row_type(rows: &[Value]) -> Type {
    // A column has no type until one of its cells has a value.
    let mut columns = BTreeMap::<&Text, Option<Type>>::new();
    for (name, cell) in rows.iter().flat_map(Value::fields) {
        let column = columns.entry(name).or_default();
        if !cell.is_null() {
            let types = column.take().into_iter().chain([type_of(cell)]);
            *column = Some(common_type(types));
        }
    }
    let fields = columns.into_iter().map(|(name, ty)| Field {
        name: text::nfc(name).into(),
        kind: ty.unwrap_or_default(),
        optional: false,
    });
    Type::Shape(Arc::new(Shape::new("row", fields.collect())))
}
