//! The files of code that a command runs, and their hashes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::eval::Question;
use crate::grounds::GroundsConfig;
use crate::platform;
use crate::repository::scripts_in;
use crate::turn::Script;
use crate::value::Text;

/// The scripts that answering `question` would run now.
pub fn scripts_run_by(question: &Question, config: &GroundsConfig) -> Vec<Script> {
    let Question::Command { words, .. } = question else {
        return Vec::new();
    };
    let words: Vec<_> = words.iter().map(Text::as_str).collect();
    let on_path = words.first().and_then(|name| script_on_path(name, config));
    let is_file = |path: &str| config.folder.join(path).is_file();
    let named = scripts_in(&words, &is_file).into_iter();
    let paths = on_path.into_iter().chain(named.map(|it| it.path.into()));

    let with_hash = |path: Text| {
        let hash = hash_of_script(&config.folder.join(path.as_str()))?;
        Some(Script { path, hash })
    };
    paths.filter_map(with_hash).collect()
}

/// The hash that the Log would record for this file now, if it can be read.
pub fn hash_of_script(path: &Path) -> Option<Text> {
    if !path.is_file() {
        return None;
    }
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(File::open(path).ok()?).ok()?;
    Some(hasher.finalize().to_hex().as_str().into())
}

/// The file of a program on PATH, unless it is a compiled tool.
fn script_on_path(program: &str, config: &GroundsConfig) -> Option<Text> {
    if platform::has_folder(program) {
        return None;
    }
    let path = config.environment.exact("PATH").unwrap_or_default();
    let found = platform::find_program(program, &config.folder, path)?;
    let is_script = platform::is_batch_file(&found) || has_shebang(&config.folder.join(&found));
    is_script.then(|| found.to_string_lossy().into())
}

fn has_shebang(path: &Path) -> bool {
    let mut start = [0; 2];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *b"#!"
}
