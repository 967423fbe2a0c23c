//! `reins init`.

mod columns;
mod draft;
mod fields;
mod repository;
mod sources;
mod toolchain;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::{Exit, Output, SharedArgs};
use crate::turn::{BUILT_IN_TURN, QuestSettings};
use crate::{Error, ErrorKind, Result};
use columns::FileSurvey;
use draft::Draft;
use fields::WantedField;
use sources::ItemFiles;
use toolchain::Language;

const CONTACTS: &str = include_str!("../../../gate.md");
const CONTACT_ITEMS: &str = include_str!("../../../examples/contacts/items.csv");
const CONTACT_ANSWERS: &str = include_str!("../../../examples/contacts/answers.jsonl");
const SKILL: &str = include_str!("../../../skills/reins/SKILL.md");
/// Claude Code looks in the first, and Codex and Gemini CLI in the second.
const SKILL_FOLDERS: [&str; 2] = [".claude/skills/reins", ".agents/skills/reins"];

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write in [default: this one]
    dir: Option<PathBuf>,
    /// The rest of what a shell makes of a glob with no quotes.
    #[arg(hide = true, requires = "from")]
    more_paths: Vec<PathBuf>,
    /// Write the quest around this table, this folder of documents, or a glob in quotes
    #[arg(long, value_name = "PATH")]
    from: Option<PathBuf>,
    /// A value to copy out of each item. It may be repeated. TYPE is text, number or date, printed
    /// beside a LABEL (by default its name), or quote, for words from anywhere
    #[arg(long = "field", value_name = "NAME[:TYPE][=LABEL,…]")]
    #[arg(requires = "from", conflicts_with = "truth")]
    fields: Vec<WantedField>,
    /// That file's encoding if it is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME", requires = "from")]
    #[arg(value_parser = QuestSettings::encoding_named)]
    encoding: Option<&'static Encoding>,
    /// That file's column of right answers, to measure accuracy by and to keep from the model
    #[arg(long, value_name = "COLUMN", requires = "from")]
    truth: Option<String>,
    /// Write a quest for coding agents on the git repository in the folder
    #[arg(long, conflicts_with = "from")]
    repository: bool,
    /// That repository's language [default: what its project files show]
    #[arg(long, requires = "repository")]
    language: Option<Language>,
    /// Write no quest, but a skill that teaches coding agents to write and work quests
    #[arg(long, conflicts_with_all = ["from", "repository"])]
    skill: bool,
}

pub fn run(args: Args, _: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let mut folder = args.dir.clone().unwrap_or_default();
    // So that a folder named like a flag is not taken for one in the commands shown.
    if folder.to_string_lossy().starts_with('-') {
        folder = Path::new(".").join(folder);
    }
    match &args.from {
        Some(from) => write_draft(&folder, from, &args, out)?,
        None if args.repository => repository::write(&folder, args.language, out)?,
        None if args.skill => write_skill(&folder, out)?,
        None => write_sample(&folder, out)?,
    }
    Ok(Exit::Done)
}

/// Writes the sample quest, with its items and their answers.
fn write_sample(folder: &Path, out: &mut Output) -> Result<()> {
    let gate = CONTACTS.replace("examples/contacts/", "");
    let files = [
        ("gate.md", gate.as_str()),
        ("items.csv", CONTACT_ITEMS),
        ("answers.jsonl", CONTACT_ANSWERS),
    ];
    create_folder(folder)?;
    write_new_files(folder, &files, out)?;

    let model = format!("answers:{}", folder.join("answers.jsonl").display());
    out.line(format_args!(
        "Run the quest to its end, with no model or key:\n\n  {} --model {}",
        loop_command(folder),
        shell_words::quote(&model)
    ))
}

/// Writes a quest around the items that `from` names, for the user to edit.
fn write_draft(folder: &Path, from: &Path, args: &Args, out: &mut Output) -> Result<()> {
    if folder.is_file() || !args.more_paths.is_empty() {
        return Err(Error::of(
            ErrorKind::Usage,
            "--from was given several paths, and takes one",
            "Name their folder, or put the glob in quotes: --from \"invoices/*.pdf\".",
        ));
    }
    fields::check_names(&args.fields)?;
    let files = ItemFiles::named(from)?;
    let survey = FileSurvey::of(&files.origins, from, args.encoding, args.truth.as_deref())?;
    // The path from the folder to the files can be worked out only once the folder exists.
    create_folder(folder)?;
    let draft = Draft {
        items: files.as_seen_from(folder),
        encoding: args.encoding,
        survey: &survey,
    };
    let gate = if args.fields.is_empty() {
        draft.topic_gate()
    } else {
        fields::gate(&draft, &args.fields)
    };
    write_new_files(folder, &[("gate.md", &gate)], out)?;

    let gate_path = quoted_gate_path(folder);
    let source = &survey.source;
    if args.fields.is_empty() {
        out.line(format_args!(
            "The quest asks for the topic of each item's `{source}`. (To copy values out of it \
             instead, start again with --field.)\n\
             Edit the task, the submission and the rules in {gate_path}."
        ))?;
    } else {
        out.line(format_args!(
            "The quest copies the fields out of each item's `{source}`. A value that is not \
             beside its label is left for you to review.\n\
             If your items use other labels, add them in {gate_path}."
        ))?;
    }
    out.line(format_args!(
        "Then check it, and try a few items with a model of yours:\n\n  \
         reins check {gate_path}\n  \
         {} --trial 3 --model ollama:gemma4:e4b",
        loop_command(folder)
    ))
}

fn write_skill(folder: &Path, out: &mut Output) -> Result<()> {
    let paths = SKILL_FOLDERS.map(|skills| format!("{skills}/SKILL.md"));
    for skills in SKILL_FOLDERS {
        create_folder(&folder.join(skills))?;
    }
    write_new_files(folder, &paths.each_ref().map(|path| (&**path, SKILL)), out)
}

/// Fills each `§name§` of a template in one pass, so that no filling is taken for a gap. A quest
/// holds a Jinja prompt, so Jinja cannot fill it.
fn fill_gaps(template: &str, fillings: &[(&str, &str)]) -> String {
    let mut filled = String::new();
    for piece in template.split('§') {
        match fillings.iter().find(|(gap, _)| *gap == piece) {
            Some((_, filling)) => filled += filling,
            None => filled += piece,
        }
    }
    filled
}

/// The new quest's path, as it would be typed in a shell.
fn quoted_gate_path(folder: &Path) -> String {
    shell_words::quote(&folder.join("gate.md").to_string_lossy()).into_owned()
}

fn loop_command(folder: &Path) -> String {
    if folder.as_os_str().is_empty() {
        "reins loop".to_owned()
    } else {
        format!("reins loop --quest {}", quoted_gate_path(folder))
    }
}

/// An empty path is the current folder.
fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(Path::new(".").join(folder))
        .map_err(|error| Error::file("create", folder, &error))
}

/// Writes all of `files`, each a name and its text, or none of them, and lists them on `out`.
/// Beside a gate the built-in turn is written too, unless the folder has a turn already.
fn write_new_files(folder: &Path, files: &[(&str, &str)], out: &mut Output) -> Result<()> {
    let is_taken = |name: &str| folder.join(name).symlink_metadata().is_ok();
    if let Some((name, _)) = files.iter().find(|(name, _)| is_taken(name)) {
        let path = folder.join(name);
        return Err(Error::of(
            ErrorKind::WouldOverwrite,
            format!("{} exists already, so nothing was written", path.display()),
            "Move it away, or name a new folder, as in: reins init my-quest",
        ));
    }
    let mut files = files.to_vec();
    if files.iter().any(|(name, _)| *name == "gate.md") && !is_taken("turn.md") {
        files.push(("turn.md", BUILT_IN_TURN));
    }

    let mut created = Vec::new();
    for (name, text) in files {
        let path = folder.join(name);
        let result = fs::File::create_new(&path).and_then(|mut file| {
            created.push(path.clone());
            file.write_all(text.as_bytes())
        });
        if let Err(error) = result {
            for path in &created {
                fs::remove_file(path).ok();
            }
            return Err(Error::file("write", &path, &error));
        }
    }
    let paths: Vec<_> = created.iter().map(|path| path.to_string_lossy()).collect();
    out.line(format_args!("Wrote {}.", paths.join(", ")))
}
