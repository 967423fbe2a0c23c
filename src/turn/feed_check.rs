//! Holding what a quest reads against the shape of the answers that feed it.

use super::Quest;
use super::codes::{BAD_SETTING, NOT_FED};
use super::feed::{Feed, FeedStep, MissingField, field_type, type_at, with_field};
use super::spans::span_of_key;
use super::truth::refuse_reader_in_chain;
use crate::diagnostic::{Diagnostic, Span};
use crate::program::suggest;
use crate::value::{Text, Type};

impl Quest {
    /// What this quest needs and its items cannot have. `feeders` are the quests before it, nearest
    /// first.
    pub fn check_feeding(&self, feeders: &[&Quest]) -> Vec<Diagnostic> {
        let (Some(feed), Some(answers)) = (self.settings.items.feed(), answer_type(feeders)) else {
            return Vec::new();
        };
        if let Some(fault) = self.check_step(feed, &answers) {
            return vec![fault];
        }
        let items = self.item_type(feed, &answers);
        let mut faults = self.check_declared(feed, &items);
        for (path, span) in self
            .gate
            .program
            .item_paths
            .iter()
            .chain(&self.prompts.named_paths)
        {
            faults.extend(refuse_reader_in_chain(feeders, path, *span));
        }
        if let FeedStep::Each(path) | FeedStep::Group(path) = &feed.step {
            let path: Vec<_> = path.split('.').map(Text::from).collect();
            faults.extend(refuse_reader_in_chain(feeders, &path, self.span_of_items()));
        }
        for (path, span) in self
            .gate
            .program
            .item_paths
            .iter()
            .chain(self.prompt_paths())
        {
            if let Err(missing) = follow(&items, path) {
                let what = format!("`item`.`{}` is read", path.join("`.`"));
                faults.push(not_fed(feed, &what, &missing, *span));
            }
        }
        faults
    }

    /// A fault of the front matter's `items`.
    pub fn source_fault(&self, message: String, help: &str) -> Diagnostic {
        BAD_SETTING.at(self.span_of_items(), message, help)
    }

    fn item_type(&self, feed: &Feed, answers: &Type) -> Type {
        let made = feed.item_type(answers);
        match self.settings.repeat {
            Some(_) => with_field(&made, "repeat", Type::Integer),
            None => made,
        }
    }

    fn check_step(&self, feed: &Feed, answers: &Type) -> Option<Diagnostic> {
        let (setting, path) = match &feed.step {
            FeedStep::Whole => return None,
            FeedStep::Each(path) => ("each", path),
            FeedStep::Group(path) => ("group", path),
        };
        let what = format!("`{setting}` names `{path}`");
        match type_at(answers, path) {
            Err(missing) => Some(not_fed(feed, &what, &missing, self.span_of_items())),
            Ok(Type::List(_) | Type::Anything) => None,
            Ok(_) if setting == "group" => None,
            Ok(kind) => Some(NOT_FED.at(
                self.span_of_items(),
                format!("{what}, but {} gives that as {kind}", feed.quest),
                "Name a list.",
            )),
        }
    }

    /// Checks the fields of the shape `item`.
    fn check_declared(&self, feed: &Feed, items: &Type) -> Vec<Diagnostic> {
        let span = self.span_of_items();
        let mut faults = Vec::new();
        for field in self.gate.item_shape().iter().flat_map(|it| &it.fields) {
            let what = format!("`item` has `{}` as {}", field.name, field.kind);
            match field_type(items, &field.name) {
                Err(_) if field.optional => {}
                Err(missing) => faults.push(not_fed(feed, &what, &missing, span)),
                Ok(given) if may_convert(given, &field.kind) => {}
                Ok(given) => faults.push(NOT_FED.at(
                    span,
                    format!("{what}, but {} gives that as {given}", feed.quest),
                    "Give it the same type in both quests.",
                )),
            }
        }
        faults
    }

    fn span_of_items(&self) -> Span {
        let program = &self.gate.program;
        match &program.document.front_matter {
            Some(front_matter) => span_of_key(front_matter, "items"),
            None => program.span(),
        }
    }
}

/// The type of the answers of the first of `feeders`, each of which is fed by the next.
fn answer_type(feeders: &[&Quest]) -> Option<Type> {
    let (nearest, earlier) = feeders.split_first()?;
    let parent = match (nearest.settings.items.feed(), answer_type(earlier)) {
        (Some(feed), Some(answers)) => nearest.item_type(feed, &answers),
        // A file may have more columns than are declared.
        _ => Type::Anything,
    };
    Some(Feed::answer_type(nearest, parent))
}

/// Follows `path`, on which a list stands for its entries.
fn follow<'t>(mut kind: &'t Type, path: &'t [Text]) -> Result<(), MissingField<'t>> {
    for name in path {
        while let Type::List(entry) = kind {
            kind = entry;
        }
        kind = field_type(kind, name)?;
    }
    Ok(())
}

/// Whether a scan could take some value of the type `given` as one of the type `wanted`.
fn may_convert(given: &Type, wanted: &Type) -> bool {
    match (given, wanted) {
        (Type::Anything | Type::Json, _) | (_, Type::Anything | Type::Json) => true,
        (Type::List(given), Type::List(wanted)) => may_convert(given, wanted),
        (Type::Shape(_), Type::Shape(wanted)) => wanted.fields.iter().all(|field| {
            field_type(given, &field.name)
                .map_or(field.optional, |given| may_convert(given, &field.kind))
        }),
        (Type::List(_) | Type::Shape(_), _) | (_, Type::List(_) | Type::Shape(_)) => false,
        _ => true,
    }
}

fn not_fed(feed: &Feed, what: &str, missing: &MissingField, span: Span) -> Diagnostic {
    let MissingField { name, known } = missing;
    let otherwise = match known.as_slice() {
        [] => "What it gives there has no fields.".to_owned(),
        _ => format!("There it gives: {}.", known.join(", ")),
    };
    NOT_FED.at(
        span,
        format!("{what}, but {} gives no `{name}`", feed.quest),
        suggest(name, known.iter().copied(), &otherwise),
    )
}
