//! A first quest on a repository: a plan, and a gate that is hard to cheat.

use std::path::Path;

use super::toolchain::{Language, Toolchain};
use super::{fill_gaps, loop_command, write_new_files};
use crate::Result;
use crate::cli::{Output, notice};
use crate::repository::UserRepository;

const GATE: &str = include_str!("repository.md");
const PLAN: &str = include_str!("plan.md");

/// Writes the quest for the project in `folder`. A plan that is there already is used as it is.
pub fn write(folder: &Path, language: Option<Language>, out: &mut Output) -> Result<()> {
    let project = Path::new(".").join(folder);
    let repository = UserRepository::find(&project)?;
    let language = language.map_or_else(|| Language::of(&project), Ok)?;
    let toolchain = language.toolchain(&project);

    let gate = gate(&toolchain);
    let plan = fill_gaps(PLAN, &[("suite", &toolchain.suite.command)]);
    let mut files = vec![("gate.md", gate.as_str())];
    if !project.join("PLAN.md").exists() {
        files.push(("PLAN.md", &plan));
    }
    write_new_files(folder, &files, out)?;

    let excluded = repository.exclude(&project, &toolchain.generated)?;
    if !excluded.is_empty() {
        notice(format_args!(
            "Git did not ignore {}, so that is now in .git/info/exclude.",
            excluded.join(", ")
        ));
    }
    out.line(format_args!(
        "See that `{}` runs your tests, and list your tasks in {}. \
         Work starts from the last commit. Then run:\n\n  {} --model claude",
        toolchain.suite.command,
        folder.join("PLAN.md").display(),
        loop_command(folder),
    ))
}

fn gate(toolchain: &Toolchain) -> String {
    let mut settings = Vec::new();
    settings.extend(toolchain.setup.map(|setup| format!("setup: {setup}")));
    settings.push("protect:".to_owned());
    for pattern in toolchain.protect {
        settings.push(format!("  - \"{pattern}\""));
    }
    let suite = &toolchain.suite;
    let fillings = [
        ("settings", &*settings.join("\n")),
        ("suite", &suite.command),
        ("stream", suite.stream),
        ("passed", suite.passed.pattern),
        ("pass", suite.passed.example),
        ("failed", suite.failed.pattern),
        ("fail", suite.failed.example),
        ("ended", suite.ended.pattern),
        ("end", suite.ended.example),
        ("skips", toolchain.skips.pattern),
        ("skip", toolchain.skips.example),
        ("silences", toolchain.silences.pattern),
        ("silence", toolchain.silences.example),
        ("suspicious", toolchain.suspicious.pattern),
        ("exit", toolchain.suspicious.example),
    ];
    fill_gaps(GATE, &fillings)
}
