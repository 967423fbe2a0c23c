//! `reins --help`, with the commands under headings.
//!
//! clap can list subcommands only under one heading, so the list is written here, from the names
//! and descriptions that clap has.

use clap::Command;

use super::commands::GROUPS;

/// The optional Cargo features, and whether this build has each.
const FEATURES: [(&str, bool); 7] = [
    ("documents", cfg!(feature = "documents")),
    ("graph", cfg!(feature = "graph")),
    ("lsp", cfg!(feature = "lsp")),
    ("mcp", cfg!(feature = "mcp")),
    ("postgres", cfg!(feature = "postgres")),
    ("serve", cfg!(feature = "serve")),
    ("xlsx", cfg!(feature = "xlsx")),
];

/// Gives `reins` its grouped help. Each command's own help is left to clap.
pub fn with_grouped_commands(reins: Command) -> Command {
    let header = reins.get_styles().get_header();
    // `before-help` is the one slot of a template that is free to hold the list.
    let template = format!(
        "{{about-with-newline}}\n\
         {{usage-heading}} {{usage}}\n\n\
         {{before-help}}\
         {header}Shared options:{header:#}\n\
         {{options}}{{after-help}}"
    );
    let commands = list_commands(&reins);
    reins
        .help_template(template)
        .before_help(commands)
        .after_help(footer(&FEATURES))
}

fn list_commands(reins: &Command) -> String {
    let header = reins.get_styles().get_header();
    let literal = reins.get_styles().get_literal();
    let names = reins.get_subcommands().map(Command::get_name);
    let width = names.map(str::len).max().unwrap_or(0);

    let mut sections = Vec::new();
    for group in GROUPS {
        let mut section = format!("{header}{}:{header:#}", group.heading);
        for command in reins.get_subcommands() {
            let name = command.get_name();
            if (group.contains)(name) {
                let about = command.get_about().cloned().unwrap_or_default();
                section += &format!("\n  {literal}{name:width$}{literal:#}  {about}");
            }
        }
        sections.push(section);
    }
    sections.join("\n\n")
}

/// Where to go next, after any features that this build lacks.
fn footer(features: &[(&str, bool)]) -> String {
    let missing: Vec<&str> = features
        .iter()
        .filter(|(_, is_built)| !is_built)
        .map(|(name, _)| *name)
        .collect();

    let mut footer = String::new();
    if !missing.is_empty() {
        let missing = missing.join(", ");
        footer += &format!("This build lacks these Cargo features: {missing}.\n\n");
    }
    footer += "`reins help COMMAND` shows a command's flags and an example.\n\n";
    footer + "Start with:\n  reins init my-quest"
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::CommandLine;

    fn help() -> String {
        with_grouped_commands(CommandLine::command())
            .render_help()
            .to_string()
    }

    #[test]
    fn every_command_is_listed_once_with_its_description() {
        let help = help();
        for command in CommandLine::command().get_subcommands() {
            let start = format!("  {} ", command.get_name());
            let about = command.get_about().unwrap().to_string();
            let lines = help
                .lines()
                .filter(|line| line.starts_with(&start) && line.ends_with(&about));
            assert_eq!(lines.count(), 1, "{start}\n{help}");
        }
    }

    #[test]
    fn commands_stand_under_those_who_use_them() {
        let help = help();
        for (heading, command) in [
            ("Running a quest:", "\n  loop "),
            ("Writing a gate:", "\n  check "),
            ("Auditing:", "\n  verify "),
            ("Agents and programs:", "\n  submit "),
            ("Shared options:", "--quest <FILE>"),
        ] {
            let mut sections = help.split("\n\n");
            let section = sections.find(|section| section.starts_with(heading));
            assert!(section.unwrap().contains(command), "{command}\n{help}");
        }
    }

    #[test]
    fn only_missing_features_are_named() {
        let some = footer(&[("graph", false), ("mcp", true), ("xlsx", false)]);
        assert!(some.starts_with("This build lacks these Cargo features: graph, xlsx.\n"));
        assert!(!footer(&[("mcp", true)]).contains("lacks"));
    }
}
