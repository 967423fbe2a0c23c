//! The tables of declared names, and what is said of a name that is in none of them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::codes::{DUPLICATE_NAME, UNKNOWN_NAME};
use super::resolver::{Declared, Resolver};
use crate::syntax::tree::{self, Name};
use crate::value::{Text, text};

/// How many names are compared with misspelt ones in all, so that many mistakes in a large
/// document do not take quadratic time.
pub(super) const SUGGESTION_BUDGET: usize = 2_000_000;

/// The index of each name.
pub(super) type NameTable<'t> = FxHashMap<&'t str, usize>;

/// The names that one module declares. Definitions, rules and cases are numbered across the whole
/// bundle, and aliases within the module.
pub(super) struct ModuleNames<'t> {
    pub aliases: NameTable<'t>,
    pub definitions: NameTable<'t>,
    pub rules: NameTable<'t>,
    pub cases: NameTable<'t>,
    /// The names in statements that could not be parsed. Any of them may be declared or used there.
    pub unread: FxHashSet<&'t str>,
}

/// The help for a name that is not among `known`: the nearest of them, or else `otherwise`.
pub fn suggest<'a>(
    written: &str,
    known: impl IntoIterator<Item = &'a str>,
    otherwise: &str,
) -> String {
    did_you_mean(text::nearest(written, known), otherwise)
}

pub(super) fn did_you_mean(nearest: Option<&str>, otherwise: &str) -> String {
    match nearest {
        Some(name) => format!("Did you mean `{name}`?"),
        None => otherwise.to_owned(),
    }
}

/// `alias.name`, as a host is given it.
pub(super) fn dotted_name(function: &tree::Function) -> Text {
    match &function.alias {
        Some(alias) => ecow::eco_format!("{}.{}", alias.text, function.name.text),
        None => function.name.text.clone(),
    }
}

impl<'t> Resolver<'t> {
    /// Numbers the aliases, Definitions, rules and cases of every module.
    pub fn declare_names(&mut self) {
        let mut case_count = 0;
        for (index, module) in self.modules.iter().enumerate() {
            let tree = &module.tree;
            let aliases = tree.sees.iter().map(|see| &see.alias);
            let definitions = tree.definitions.iter().map(|definition| &definition.name);
            let rules = tree.rules.iter().map(|rule| &rule.name);
            let cases = tree.cases.iter().map(|case| &case.name);
            let names = ModuleNames {
                aliases: self.name_table("an alias", 0, aliases),
                definitions: self.name_table("a Definition", self.definitions.len(), definitions),
                rules: self.name_table("a rule", self.rules.len(), rules),
                cases: self.name_table("a case", case_count, cases),
                unread: tree.unread_names.iter().map(Text::as_str).collect(),
            };
            for definition in &tree.definitions {
                self.definitions.push(Declared::new(index, definition));
            }
            self.rules.reserve(tree.rules.len());
            for rule in &tree.rules {
                self.rules.push(Declared::new(index, rule));
                let may_be_used = names.unread.contains(rule.name.text.as_str());
                self.used_rules.push(may_be_used);
            }
            case_count += tree.cases.len();
            self.names.push(names);
        }
    }

    /// Numbers `names` from `first`, and reports any that is given twice. `what` is what each
    /// names, such as "a rule".
    pub fn name_table(
        &mut self,
        what: &str,
        first: usize,
        names: impl Iterator<Item = &'t Name>,
    ) -> NameTable<'t> {
        let names: Vec<_> = names.collect();
        let mut table = NameTable::with_capacity_and_hasher(names.len(), Default::default());
        for (position, name) in names.iter().enumerate() {
            let earliest = *table.entry(&name.text).or_insert(first + position) - first;
            if earliest != position {
                let message = format!("there is already {what} named `{}`", name.text);
                let help = "Rename or remove one of the two.";
                let diagnostic = DUPLICATE_NAME.at(name.span, message, help);
                self.report(diagnostic.and(names[earliest].span, "the first"));
            }
        }
        table
    }

    /// The names of the module whose statement is being resolved.
    pub fn scope(&self) -> &ModuleNames<'t> {
        &self.names[self.module]
    }

    /// Whether a statement that could not be parsed may have declared `name`.
    pub fn is_unread(&self, name: &Name) -> bool {
        self.scope().unread.contains(name.text.as_str())
    }

    /// The index of a case of `module`. Reports one that does not exist.
    pub fn case_named(&mut self, module: usize, name: &Name) -> Option<usize> {
        let cases = &self.names[module].cases;
        if let Some(&case) = cases.get(name.text.as_str()) {
            return Some(case);
        }
        let otherwise = "Add the case under Cases, or correct its name.";
        let help = self.suggest(name, cases.keys().copied(), otherwise);
        self.report_unknown(name, "there is no case", help);
        None
    }

    /// The index of a Definition that must exist. Reports one that does not.
    pub fn require_definition(&mut self, name: &Name) -> Option<usize> {
        if let Some(&index) = self.scope().definitions.get(name.text.as_str()) {
            return Some(index);
        }
        let help = self.suggest_definition(name);
        self.report_unknown(name, "there is no Definition", help);
        None
    }

    /// The package that `alias` stands for. Reports an alias that does not exist.
    pub fn package_of(&mut self, alias: &Name) -> Option<Text> {
        let aliases = &self.scope().aliases;
        if let Some(&index) = aliases.get(alias.text.as_str()) {
            let see = &self.modules[self.module].tree.sees[index];
            return Some(see.package.text.clone());
        }
        let otherwise = format!("Under See, add: see `{}` from `its/package`.", alias.text);
        let help = self.suggest(alias, aliases.keys().copied(), &otherwise);
        self.report_unknown(alias, "there is no alias", help);
        None
    }

    /// The module that `alias` stands for, if it names a sibling document.
    pub fn sibling(&self, alias: &Name) -> Option<usize> {
        self.modules[self.module].siblings.get(&alias.text).copied()
    }

    /// The one of `known` that `name` is most likely a misspelling of, while the budget lasts.
    pub fn nearest<'a>(
        &self,
        name: &Name,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Option<&'a str> {
        let budget = self.suggestion_budget.get();
        let mut known: Vec<_> = known.into_iter().take(budget).collect();
        self.suggestion_budget.set(budget - known.len());
        // Ties must not depend on the order of a hash table.
        known.sort_unstable();
        text::nearest(&name.text, known)
    }

    /// As [`suggest`], within the budget.
    pub fn suggest<'a>(
        &self,
        name: &Name,
        known: impl IntoIterator<Item = &'a str>,
        otherwise: &str,
    ) -> String {
        did_you_mean(self.nearest(name, known), otherwise)
    }

    pub fn suggest_definition(&self, name: &Name) -> String {
        let definitions = self.scope().definitions.keys().copied();
        self.suggest(name, definitions, "Add it under Definitions.")
    }

    /// Reports `name` after the words `lead`, unless it [may be declared](Self::is_unread).
    pub fn report_unknown(&mut self, name: &Name, lead: &str, help: String) {
        if !self.is_unread(name) {
            let message = format!("{lead} `{}`", name.text);
            self.report(UNKNOWN_NAME.at(name.span, message, help));
        }
    }
}
