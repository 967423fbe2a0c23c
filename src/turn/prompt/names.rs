//! What a template names, found and checked before any item is seen.

use minijinja::Environment;

use super::tags::Tags;
use crate::program::{ITEM, Origins, Program, suggest};
use crate::value::{Text, Type};

const VARIABLES: [&str; 3] = ["item", "shape", "define"];
pub(super) const RAW_HELP: &str =
    "To write the marks themselves, put them between {% raw %} and {% endraw %}.";

/// The names in one template.
pub(super) struct TemplateNames<'t> {
    /// Each variable with its fields, such as `item.source`, in order.
    paths: Vec<String>,
    tags: Tags<'t>,
}

/// A name that a template cannot use.
pub(super) struct BadName<'n> {
    pub name: &'n str,
    /// What follows the template's title in the message.
    pub fault: String,
    pub help: String,
}

impl<'t> TemplateNames<'t> {
    /// The names in `template`, whose source is `text`.
    pub fn of(template: &minijinja::Template, text: &'t str) -> Self {
        let mut paths: Vec<_> = template.undeclared_variables(true).into_iter().collect();
        let tags = Tags::of(text);
        let sliced = tags.paths_beside_slices().into_iter();
        let ours = sliced.filter(|path| VARIABLES.contains(&first_name(path)));
        paths.extend(ours.map(str::to_owned));
        paths.sort();
        paths.dedup();
        Self { paths, tags }
    }

    pub fn uses(&self, variable: &str) -> bool {
        self.variables().any(|used| used == variable)
    }

    /// The variables and Definitions that it names and cannot have.
    pub fn bad_names(&self, program: &Program, templates: &Environment) -> Vec<BadName<'_>> {
        let mut bad_names = Vec::new();
        for name in self.variables() {
            let is_global = templates.globals().any(|(global, _)| global == name);
            if VARIABLES.contains(&name) || is_global {
                continue;
            }
            let otherwise =
                format!("A column of the item is written {{{{ item.{name} }}}}. {RAW_HELP}");
            bad_names.push(BadName {
                name,
                fault: format!("names `{name}`, but it can name only item, shape and define"),
                help: suggest(name, VARIABLES, &otherwise),
            });
        }
        let usable: Vec<_> = usable_definitions(program).map(|(_, name)| name).collect();
        for name in self.members_of("define") {
            if usable.contains(&name) {
                continue;
            }
            let otherwise = "A prompt can use only Definitions that need no submission.";
            bad_names.push(BadName {
                name,
                fault: format!("cannot use a Definition `{name}`"),
                help: suggest(name, usable.iter().copied(), otherwise),
            });
        }
        bad_names
    }

    /// The Definitions that it may read, as indexes into [`Program::named`].
    pub fn definitions_read(&self, program: &Program) -> Vec<usize> {
        if !self.uses("define") {
            return Vec::new();
        }
        let members = self.members_of("define");
        usable_definitions(program)
            // A quoted name may reach `define` through a variable.
            .filter(|(_, name)| members.contains(name) || self.tags.quote(name))
            .map(|(index, _)| index)
            .collect()
    }

    /// The item's columns that it cannot do without: they are not optional, and no tag tests for
    /// them.
    pub fn needed_columns(&self, program: &Program) -> Vec<Text> {
        let is_optional = |column: &str| match &program.inputs[ITEM].ty {
            Type::Shape(shape) => shape.field(column).is_some_and(|(_, field)| field.optional),
            _ => false,
        };
        let columns = self.members_of("item").into_iter();
        columns
            .filter(|column| !is_optional(column) && !self.tags.guard(column))
            .map(Text::from)
            .collect()
    }

    /// Each path below `item` that it spells out, whether or not it can do without it.
    pub fn item_paths(&self) -> Vec<Vec<&str>> {
        let members = self.members_of("item").into_iter();
        let looked_up = members.chain(self.tags.lookups_in("item"));
        let mut paths: Vec<_> = looked_up.map(|name| vec![name]).collect();
        let dotted = self.paths.iter().filter_map(|it| it.strip_prefix("item."));
        paths.extend(dotted.map(|path| path.split('.').collect()));
        paths.sort();
        paths.dedup();
        paths
    }

    /// The variable that each path starts from.
    fn variables(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().map(|path| first_name(path))
    }

    /// Each name in `variable.name` that is not a method, and then each in `variable["name"]`.
    fn members_of(&self, variable: &str) -> Vec<&str> {
        let mut members = Vec::new();
        for path in &self.paths {
            let mut names = path.split('.');
            if names.next() == Some(variable)
                && let Some(name) = names.next()
                && !self.tags.calls(variable, name)
            {
                members.push(name);
            }
        }
        if self.uses(variable) {
            members.extend(self.tags.subscripts_of(variable));
        }
        members
    }
}

/// The Definitions that need no submission, each with its index in [`Program::named`].
fn usable_definitions(program: &Program) -> impl Iterator<Item = (usize, &str)> {
    let definitions = program.named.iter().enumerate();
    definitions
        .filter(|(_, (_, value))| !value.info.origins.contains(Origins::SUBMISSION))
        .map(|(index, (name, _))| (index, name.as_str()))
}

fn first_name(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}
