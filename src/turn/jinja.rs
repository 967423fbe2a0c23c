//! Exact values as a Jinja template sees them.

use minijinja::value::Value as Jinja;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};

use crate::value::{Decimal, Text, Type, Value, plain_decimal};

/// Bounds a template's loops.
const FUEL: u64 = 10_000_000;
/// The variable that says how each decimal was written. No template can spell this name.
const SPELLINGS: &str = "decimals as written";

/// None prints as nothing, and a decimal as it was written: `12.50`, not `12.5`.
pub(super) fn environment() -> Environment<'static> {
    let mut templates = Environment::new();
    minijinja_contrib::add_to_environment(&mut templates);
    templates.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    templates.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    templates.set_auto_escape_callback(|_| AutoEscape::None);
    templates.set_fuel(Some(FUEL));
    templates.set_formatter(|out, state, value| {
        let is_fraction = value.is_number() && !value.is_integer();
        let written = is_fraction.then(|| state.lookup(SPELLINGS)?.get_attr(&value.to_string()).ok()).flatten();
        let shown = written.as_ref().filter(|written| !written.is_undefined()).unwrap_or(value);
        if shown.is_none() { Ok(()) } else { minijinja::escape_formatter(out, state, shown) }
    });
    templates
}

/// Builds one rendering's context.
#[derive(Default)]
pub(super) struct Variables {
    spellings: Vec<(String, String)>,
}

impl Variables {
    /// An absent field is undefined, unless `kind` declares it optional: then it is none.
    pub fn convert(&mut self, value: &Value, kind: &Type) -> Jinja {
        match value {
            Value::Null => Jinja::from(()),
            Value::Bool(truth) => Jinja::from(*truth),
            Value::Text(text) | Value::LongNumber(text) => Jinja::from(text.as_str()),
            Value::Number(number) if number.scale() == 0 => Jinja::from(number.mantissa()),
            Value::Number(number) => self.fraction(*number),
            Value::List(list) => {
                let entry = if let Type::List(entry) = kind { entry } else { &Type::Anything };
                Jinja::from(list.iter().map(|value| self.convert(value, entry)).collect::<Vec<_>>())
            }
            Value::Object(object) => {
                let fields = if let Type::Shape(shape) = kind { shape.fields.as_slice() } else { &[] };
                let kind =
                    |name: &Text| fields.iter().find(|field| field.name == *name).map_or(&Type::Anything, |f| &f.kind);
                let present = object.iter().filter(|(_, value)| !value.is_null());
                let omitted = fields.iter().filter(|field| field.optional && value.field(&field.name).is_null());
                let present = present.map(|(name, value)| (name.as_str(), self.convert(value, kind(name))));
                Jinja::from_pairs(present.chain(omitted.map(|field| (field.name.as_str(), Jinja::from(())))))
            }
        }
    }

    /// A float where that loses no digit, and else text.
    fn fraction(&mut self, number: Decimal) -> Jinja {
        let written = number.to_string();
        let exact = written.parse::<f64>().ok().filter(|float| plain_decimal(&float.to_string()) == Some(number));
        let Some(float) = exact.map(Jinja::from) else { return written.into() };
        self.spellings.push((float.to_string(), written));
        float
    }

    pub fn context(self, variables: impl Iterator<Item = (&'static str, Jinja)>) -> Jinja {
        Jinja::from_pairs(variables.chain([(SPELLINGS, Jinja::from_pairs(self.spellings))]))
    }
}
