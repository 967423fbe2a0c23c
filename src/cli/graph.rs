//! `reins graph`.

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;

use super::output::destination::Destination;
use super::output::format_from_ending;
use super::{Exit, Output, SharedArgs};
use crate::document::AnyDocument;
use crate::load::load;
use crate::picture::Picture;
use crate::runner::feeders_of;
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The document [default: the quest]
    file: Option<PathBuf>,
    /// [default: by the ending of --to, else svg]
    #[arg(long, value_enum)]
    format: Option<PictureFormat>,
    /// Draw only this case
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    /// Draw the rules of a quest that another feeds, and not their chain
    #[arg(long)]
    rules: bool,
    /// Write to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    to: Option<PathBuf>,
    /// Replace the file even if reins did not write it, or it has been changed since
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum PictureFormat {
    /// A picture that any browser shows
    Svg,
    /// For a Markdown page
    #[value(alias = "mmd")]
    Mermaid,
    /// For Graphviz
    #[value(alias = "gv")]
    Dot,
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let path = args.file.as_ref().unwrap_or(&shared.quest);
    let (document, _) = load(path)?;
    let case = args.case.as_deref();
    let is_whole = case.is_none() && !args.rules;
    let picture = match &document {
        AnyDocument::Quest(quest) if is_whole && quest.settings.items.feed().is_some() => {
            let feeders = feeders_of(quest, path)?;
            let before = feeders.iter().rev().map(|(path, quest)| (path, quest));
            let chain = before.chain([(path, &**quest)]);
            let named = chain.map(|(path, quest)| (path.display().to_string(), quest));
            Picture::of_chain(&named.collect::<Vec<_>>())
        }
        AnyDocument::Quest(quest) => Picture::of_gate(&quest.gate, case)?,
        other => Picture::of(other.program(), case)?,
    };

    let to = args.to.as_deref();
    let format = args.format.or_else(|| format_from_ending(to?));
    let text = match format.unwrap_or(PictureFormat::Svg) {
        PictureFormat::Svg => picture.svg()?,
        PictureFormat::Mermaid => picture.mermaid(),
        PictureFormat::Dot => picture.dot(),
    };

    if let Some(to) = to.filter(|to| *to != "-") {
        let destination = Destination {
            path: to,
            force: args.force,
            has_signature: true,
        };
        destination.write(&shared.places()?, |mut file| {
            file.write_all(text.as_bytes())
                .map_err(|error| Error::file("write", to, &error))
        })?;
    } else {
        out.raw(&text)?;
    }
    Ok(Exit::Done)
}
