//! What a gate asks of a reply before any rule sees it: its shape, its requirements, and the
//! settings that bring rules of their own.

use crate::gate::Gate;
use crate::program::{ExprKind, Part, SUBMISSION};
use crate::search::{Key, Keys};
use crate::value::{Field, Type};

/// The settings that change how a reply is read, or what the built-in rules refuse.
const JUDGING_SETTINGS: [&str; 6] = [
    "reply",
    "repository",
    "protect",
    "setup",
    "recheck",
    "writes",
];

/// Whether the two gates ask the same things, in the same order.
pub(super) fn ask_the_same(a: &Gate, b: &Gate) -> bool {
    let mut keys = KeyPair::of(a, b);
    keys.are_alike(a.reply_type(), b.reply_type())
        && requirements(&mut keys.first, a) == requirements(&mut keys.second, b)
        && judging_settings(a) == judging_settings(b)
}

/// Whether every reply that gets as far as the rules of `narrow` gets as far as those of `wide`.
pub(super) fn asks_no_less(narrow: &Gate, wide: &Gate) -> bool {
    let mut keys = KeyPair::of(narrow, wide);
    let required = requirements(&mut keys.first, narrow);
    let mut also_required = requirements(&mut keys.second, wide).into_iter();
    also_required.all(|it| required.contains(&it))
        && judging_settings(narrow) == judging_settings(wide)
        && (keys.are_alike(narrow.reply_type(), wide.reply_type())
            || has_narrower_shape(&mut keys, narrow, wide))
}

fn has_narrower_shape(keys: &mut KeyPair, narrow: &Gate, wide: &Gate) -> bool {
    let (Type::Shape(ours), Type::Shape(theirs)) = (narrow.reply_type(), wide.reply_type()) else {
        return false;
    };
    let is_narrowed = |theirs: &Field| {
        ours.field(&theirs.name).is_some_and(|(_, ours)| {
            (theirs.optional || !ours.optional)
                && (keys.are_alike(&ours.kind, &theirs.kind)
                    || is_subtype(&ours.kind, &theirs.kind))
        })
    };
    // The submission as a whole has only the declared fields, so it is not the same in the two.
    theirs.fields.iter().all(is_narrowed) && !reads_whole_submission(wide)
}

fn is_subtype(narrow: &Type, wide: &Type) -> bool {
    match (narrow, wide) {
        (Type::OneOf(choices), _) => choices.iter().all(|choice| wide.accepts(choice)),
        (Type::Integer, Type::Number) => true,
        (_, Type::Text) => narrow.is_textual(),
        (Type::List(narrow), Type::List(wide)) => is_subtype(narrow, wide),
        _ => false,
    }
}

fn reads_whole_submission(gate: &Gate) -> bool {
    let mut parts = gate.program.reach(gate.case().parts());
    parts.any(
        |part| matches!(part, Part::Value(it) if matches!(it.kind, ExprKind::Input(SUBMISSION))),
    )
}

fn requirements(keys: &mut Keys, gate: &Gate) -> Vec<Key> {
    gate.requirements().map(|it| keys.requirement(it)).collect()
}

fn judging_settings(gate: &Gate) -> [serde_yaml::Value; 6] {
    let block = gate.program.document.front_matter.as_ref();
    let settings = block.and_then(|block| serde_yaml::from_str(&block.text).ok());
    let settings: serde_yaml::Value = settings.unwrap_or_default();
    JUDGING_SETTINGS.map(|key| match key {
        // Elsewhere it only says where an answer is exported to.
        "writes" if !gate.program.in_repository => serde_yaml::Value::Null,
        key => settings[key].clone(),
    })
}

/// Keys for two gates, which can be compared.
struct KeyPair<'g> {
    first: Keys<'g>,
    second: Keys<'g>,
}

impl<'g> KeyPair<'g> {
    fn of(first: &'g Gate, second: &'g Gate) -> Self {
        let first = Keys::new(&first.program);
        let second = first.for_other(&second.program);
        Self { first, second }
    }

    fn are_alike(&mut self, first: &Type, second: &Type) -> bool {
        self.first.of_type(first) == self.second.of_type(second)
    }
}
