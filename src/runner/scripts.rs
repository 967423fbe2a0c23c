//! The files of code that a command runs, and their hashes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::eval::Question;
use crate::grounds::GroundsConfig;
use crate::platform;
use crate::turn::Script;
use crate::value::Text;

/// Programs that run the file which they are given. A version may follow the name.
const INTERPRETERS: [&str; 26] = [
    "sh",
    "bash",
    "dash",
    "zsh",
    "ksh",
    "fish",
    "pwsh",
    "powershell",
    "py",
    "python",
    "pypy",
    "node",
    "nodejs",
    "deno",
    "bun",
    "tsx",
    "ruby",
    "perl",
    "php",
    "lua",
    "Rscript",
    "julia",
    "tclsh",
    "java",
    "go",
    "uv",
];

/// The scripts that answering `question` would run now: a command's program, or an interpreter's
/// first file.
pub fn scripts_run_by(question: &Question, config: &GroundsConfig) -> Vec<Script> {
    let Question::Command { words, .. } = question else {
        return Vec::new();
    };
    let mut paths = Vec::new();
    if let Some(program) = words.first()
        && !is_interpreter(program)
    {
        paths.extend(program_file(program, config));
    }
    paths.extend(interpreted_file(words, &config.folder).cloned());

    let with_hash = |path: Text| {
        let hash = hash_of_script(&config.folder.join(path.as_str()))?;
        Some(Script { path, hash })
    };
    paths.into_iter().filter_map(with_hash).collect()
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

/// The first file that a command gives to an interpreter.
fn interpreted_file<'a>(words: &'a [Text], folder: &Path) -> Option<&'a Text> {
    // The interpreter may stand behind a wrapper, such as `env` or `timeout`.
    let interpreter = words.iter().position(|word| is_interpreter(word))?;
    words[interpreter + 1..]
        .iter()
        // What follows `-m` is a module, and then its data.
        .take_while(|word| *word != "-m")
        .find(|word| !is_interpreter(word) && folder.join(word.as_str()).is_file())
}

fn is_interpreter(word: &str) -> bool {
    let file_name = Path::new(word).file_name().and_then(|name| name.to_str());
    let name = file_name.unwrap_or(word).trim_end_matches(".exe");
    let without_version = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    INTERPRETERS.contains(&without_version)
}

/// A program that is given by its path, or a script on PATH. Compiled tools on PATH are left out.
fn program_file(program: &Text, config: &GroundsConfig) -> Option<Text> {
    let path = config.environment.exact("PATH").unwrap_or_default();
    let found = platform::find_program(program, &config.folder, path)?;
    let is_script = || platform::is_batch_file(&found) || has_shebang(&config.folder.join(&found));
    (platform::has_folder(program) || is_script()).then(|| found.to_string_lossy().into())
}

fn has_shebang(path: &Path) -> bool {
    let mut start = [0; 2];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *b"#!"
}
