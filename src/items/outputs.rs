//! Telling the files that reins wrote from the ones that hold items.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::picture;

/// How much of a file is looked at. It is enough for the longest key, or a row of headings.
const OPENING: usize = 8192;
const REPORT: &str = "<!doctype html><!-- Written by reins report";

/// The endings of the files that reins writes. Only these, and names with none, are looked into, so
/// that a glob over many documents opens none of them.
const OUTPUT_ENDINGS: [&str; 13] = [
    "db", "sqlite", "sqlite3", "jsonl", "ndjson", "csv", "html", "htm", "svg", "mermaid", "mmd",
    "dot", "gv",
];

/// Whether this is one of the `own` files (given by their real paths), any Log or a file that
/// SQLite keeps beside one, any results or snapshot in text, a report or a graph.
pub fn is_output(path: &Path, own: &[PathBuf]) -> bool {
    // Closing a file ends this process's locks on it, so its own Log must not be opened.
    if is_among(path, own)
        || log_beside(path).is_some_and(|log| is_among(log, own) || is_log(&opening(log)))
    {
        return true;
    }
    let opening = opening(path);
    let line = first_line(&opening);
    let is_graph = line.starts_with(['<', '%', '/']) && line.contains(picture::SIGNATURE);
    is_log(&opening) || line.starts_with(REPORT) || is_graph || opens_a_snapshot(&line)
}

/// Whether a glob looks into a file of this name, to see if reins wrote it.
pub fn has_output_ending(path: &Path) -> bool {
    path.extension().is_none_or(|ending| {
        OUTPUT_ENDINGS
            .iter()
            .any(|known| ending.eq_ignore_ascii_case(known))
    })
}

fn is_among(path: &Path, real_paths: &[PathBuf]) -> bool {
    // Resolving a path costs a system call for each of its parts.
    let may_be = real_paths
        .iter()
        .any(|real| real.file_name() == path.file_name())
        || path.is_symlink();
    may_be
        && path
            .canonicalize()
            .is_ok_and(|real| real_paths.contains(&real))
}

/// Whether this is the start of a SQLite file with reins's application id.
fn is_log(opening: &[u8]) -> bool {
    const APPLICATION_ID: std::ops::Range<usize> = 68..72;
    opening.starts_with(b"SQLite format 3\0") && opening.get(APPLICATION_ID) == Some(b"rein")
}

/// Whether this is the first line of results in CSV, or of a snapshot in JSON Lines.
fn opens_a_snapshot(line: &str) -> bool {
    match line.strip_prefix('\u{feff}') {
        Some(headings) => ends_in_result_columns(headings),
        None => is_snapshot_row(line),
    }
}

/// Whether the last headings are `state`, `reason`, `review`, and perhaps `key` and `version`.
fn ends_in_result_columns(headings: &str) -> bool {
    headings
        .rsplit(',')
        .map(|heading| heading.trim_start_matches("reins."))
        .skip_while(|heading| ["key", "version"].contains(heading))
        .take(3)
        .eq(["review", "reason", "state"])
}

/// Whether the line has a snapshot's fields in their order. It may be cut short, so it is not
/// parsed.
fn is_snapshot_row(line: &str) -> bool {
    let Some(mut rest) = line.strip_prefix(r#"{"key":""#) else {
        return false;
    };
    for field in [
        r#"","state":""#,
        r#"","tries":"#,
        r#","verdict":"#,
        r#","reason":"#,
    ] {
        match rest.split_once(field) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    true
}

/// The Log that a file of this name would be kept beside, as `log.db-wal` is beside `log.db`.
fn log_beside(path: &Path) -> Option<&Path> {
    let (log, ending) = path.to_str()?.rsplit_once('-')?;
    let run = log
        .strip_suffix("-run")
        .filter(|_| ending.parse::<i64>().is_ok());
    run.or(["wal", "shm", "journal"].contains(&ending).then_some(log))
        .map(Path::new)
}

/// Empty if the file has no output's ending, or cannot be read, which is told when it is scanned.
fn opening(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    if has_output_ending(path) && path.is_file() {
        bytes.reserve(OPENING);
        File::open(path)
            .and_then(|file| file.take(OPENING as u64).read_to_end(&mut bytes))
            .ok();
    }
    bytes
}

fn first_line(opening: &[u8]) -> String {
    let end = memchr::memchr2(b'\n', b'\r', opening).unwrap_or(opening.len());
    String::from_utf8_lossy(opening.get(..end).unwrap_or_default()).into_owned()
}
