//! The scripts that a command runs, told from its words. A script need not exist to be one, or a
//! change could pass by supplying its own check.

use std::path::Path;

use crate::platform::{PROGRAM_ENDINGS, has_folder};
use crate::value::command_line;

/// A file that a command runs as code.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScriptRun {
    /// As the command spells it.
    pub path: String,
    /// Whether it need not be there. A line for a shell may well build it first, and a module may
    /// be an installed one.
    pub may_be_absent: bool,
}

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "ksh", "fish"];
/// Other programs that run the file which they are given. A version may follow the name.
const INTERPRETERS: [&str; 23] = [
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
    "ts-node",
    "ruby",
    "perl",
    "php",
    "lua",
    "Rscript",
    "julia",
    "tclsh",
    "java",
    "awk",
    "gawk",
    "source",
    ".",
];
/// Programs that run the rest of their words as a command.
const WRAPPERS: [&str; 18] = [
    "env", "timeout", "nice", "nohup", "time", "exec", "command", "sudo", "xargs", "xvfb-run",
    "npx", "!", "if", "then", "else", "do", "while", "{",
];
/// Programs that do so after `run` or `exec`.
const RUNNERS: [&str; 13] = [
    "uv", "poetry", "pipenv", "pdm", "hatch", "pixi", "conda", "bundle", "pnpm", "yarn", "go",
    "deno", "bun",
];
/// The options of all those whose value is the next word, and is no script.
const OPTIONS_WITH_VALUES: [&str; 20] = [
    "-W",
    "-X",
    "-o",
    "-I",
    "-r",
    "-cp",
    "-classpath",
    "--require",
    "--import",
    "--loader",
    "--with",
    "--python",
    "--extra",
    "--group",
    "--project",
    "--package",
    "--env-file",
    "--config",
    "--signal",
    "--name",
];
const EXTENSIONS: [&str; 21] = [
    "sh", "bash", "zsh", "fish", "ps1", "py", "js", "mjs", "cjs", "ts", "mts", "rb", "pl", "php",
    "lua", "R", "jl", "tcl", "java", "jar", "go",
];

/// The scripts that the command `words` runs. `is_file` says whether a path names a file.
pub fn scripts_in(words: &[&str], is_file: &dyn Fn(&str) -> bool) -> Vec<ScriptRun> {
    let mut search = ScriptSearch {
        is_file,
        is_in_shell_line: false,
        folders: Vec::new(),
        found: Vec::new(),
    };
    search.command(words, false);
    search.found
}

struct ScriptSearch<'a> {
    is_file: &'a dyn Fn(&str) -> bool,
    is_in_shell_line: bool,
    /// Where a shell line has gone by `cd`. It may have come back, so each stays possible.
    folders: Vec<String>,
    found: Vec<ScriptRun>,
}

impl ScriptSearch<'_> {
    /// Looks at one command. After a runner, a bare `check.py` is a program too.
    fn command(&mut self, words: &[&str], is_after_runner: bool) {
        let Some((&program, arguments)) = from_first_operand(words).split_first() else {
            return;
        };
        let name = &*name_of(program);
        let is_known = is_interpreter(name) || WRAPPERS.contains(&name) || RUNNERS.contains(&name);
        // A project's own `./do` or `./go` only shares its name with one of those.
        if is_known && has_folder(program) && !Path::new(program).has_root() {
            self.as_possible(|search| search.program(program));
        }

        if RUNNERS.contains(&name)
            && let ["run" | "exec", rest @ ..] = from_first_operand(arguments)
        {
            self.command(rest, true);
        } else if WRAPPERS.contains(&name) {
            self.command(arguments, false);
        } else if is_interpreter(name) {
            let is_python = matches!(name, "python" | "py");
            // Python's `-I` has no value, unlike Ruby's and Perl's. Nor does `<` hide a script.
            let mut arguments = arguments.to_vec();
            arguments.retain(|&word| word != "<" && (word != "-I" || !is_python));
            self.interpreter(SHELLS.contains(&name), &arguments);
            if is_python {
                self.python_module(&arguments);
            }
        } else if name == "cmd" {
            let is_switch = |word: &&&str| word.starts_with('/');
            let line: Vec<_> = arguments.iter().skip_while(is_switch).copied().collect();
            self.shell_line(&line.join(" "));
        } else if name == "cd"
            && let Some(&folder) = arguments.first()
        {
            let deeper = self.folders.last().map(|last| format!("{last}/{folder}"));
            self.folders.push(folder.to_owned());
            self.folders.extend(deeper);
        } else {
            if has_folder(program) {
                self.program(program);
            } else if is_after_runner && self.is_script(program) {
                self.add(program);
            }
            self.wrapped_command(from_first_operand(words));
        }
    }

    /// An unknown program may start an interpreter, as in `docker run image python check.py`.
    fn wrapped_command(&mut self, words: &[&str]) {
        for start in 1..words.len() {
            let (before, word) = (words[start - 1], words[start]);
            // After an option it names a language, as in `shellcheck -s bash fix.sh`.
            let is_value = before.starts_with('-') && before != "--" && !before.contains('=');
            let is_shell_builtin = matches!(word, "." | "source");
            if is_interpreter(&name_of(word)) && !is_value && !is_shell_builtin {
                self.as_possible(|search| search.command(&words[start..], false));
            }
        }
    }

    /// On Windows `./check` is whichever of `check.exe`, `check.cmd` and so on comes first, so a new
    /// one could stand in for it.
    fn program(&mut self, path: &str) {
        let has_ending = |ending: &&str| path.to_ascii_lowercase().ends_with(ending);
        if PROGRAM_ENDINGS.is_empty() || PROGRAM_ENDINGS.iter().any(has_ending) {
            return self.add(path);
        }
        let files = PROGRAM_ENDINGS.iter().map(|end| format!("{path}{end}"));
        self.add_possible(files.chain([path.to_owned()]));
    }

    fn interpreter(&mut self, is_shell: bool, arguments: &[&str]) {
        let operands = from_first_operand(arguments);
        let options = &arguments[..arguments.len() - operands.len()];
        let Some(&operand) = operands.first() else {
            return;
        };
        let has_code = |option: &&str| !option.starts_with("--") && option.ends_with('c');
        let runs_no_file = |option: &&str| ["-m", "-c", "-e", "--check"].contains(option);
        if is_shell && options.iter().any(has_code) {
            self.shell_line(operand);
        } else if is_shell || (!options.iter().any(runs_no_file) && self.is_script(operand)) {
            self.add(operand);
        }
    }

    /// `python -m NAME` looks in the current folder first, so a new file there could stand in for
    /// an installed module.
    fn python_module(&mut self, arguments: &[&str]) {
        let operands = from_first_operand(arguments);
        let options = &arguments[..arguments.len() - operands.len()];
        let (Some(&"-m"), Some(module)) = (options.last(), operands.first()) else {
            return;
        };
        let path = module.replace('.', "/");
        let files = [".py", "/__init__.py", "/__main__.py"];
        self.add_possible(files.map(|file| format!("{path}{file}")));
    }

    fn add_possible(&mut self, paths: impl IntoIterator<Item = String>) {
        self.as_possible(|search| paths.into_iter().for_each(|path| search.add(&path)));
    }

    /// The scripts that `look` adds need not be there.
    fn as_possible(&mut self, look: impl FnOnce(&mut Self)) {
        let first_added = self.found.len();
        look(self);
        for script in &mut self.found[first_added..] {
            script.may_be_absent = true;
        }
    }

    fn shell_line(&mut self, line: &str) {
        self.is_in_shell_line = true;
        let line = line.replace('>', " >");
        for command in line.split([';', '&', '|', '(', ')', '`', '\n']) {
            let words = command_line::words(command).unwrap_or_else(|| words_before_quote(command));
            let words: Vec<_> = words.iter().map(String::as_str).collect();
            self.command(&words, false);
        }
    }

    fn is_script(&self, word: &str) -> bool {
        let extension = word.rsplit_once('.').map(|(_, extension)| extension);
        extension.is_some_and(|extension| EXTENSIONS.contains(&extension)) || (self.is_file)(word)
    }

    fn add(&mut self, path: &str) {
        let in_folders = self.folders.iter().map(|folder| format!("{folder}/{path}"));
        for path in std::iter::once(path.to_owned()).chain(in_folders) {
            self.found.push(ScriptRun {
                path,
                may_be_absent: self.is_in_shell_line,
            });
        }
    }
}

fn is_interpreter(name: &str) -> bool {
    SHELLS.contains(&name) || INTERPRETERS.contains(&name)
}

/// The first words of a piece of a shell line that was cut in the middle of some quoted text.
fn words_before_quote(piece: &str) -> Vec<String> {
    let words = piece.split_whitespace();
    let plain = words.take_while(|word| !word.contains(['"', '\'']));
    plain.map(str::to_owned).collect()
}

/// The words from the first that is no option, variable or length of time.
fn from_first_operand<'w>(mut words: &'w [&'w str]) -> &'w [&'w str] {
    while let [word, rest @ ..] = words {
        let is_variable = word
            .split_once('=')
            .is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
        let number = word.trim_end_matches(['s', 'm', 'h']);
        // `bash -euo pipefail` ends with `-o`.
        let has_value = OPTIONS_WITH_VALUES.contains(word) || rest.first() == Some(&"pipefail");
        if word.starts_with('-') && has_value {
            words = rest.get(1..).unwrap_or_default();
        } else if word.starts_with('-') || is_variable || number.parse::<f64>().is_ok() {
            words = rest;
        } else {
            break;
        }
    }
    words
}

/// A program's name, without its folder, its ending or its version.
fn name_of(program: &str) -> String {
    let name = program.rsplit(std::path::is_separator).next();
    let mut name = name.unwrap_or(program).to_owned();
    // Windows ignores the case of both the name and the ending.
    if cfg!(windows) && !INTERPRETERS.contains(&&*name) {
        name.make_ascii_lowercase();
    }
    let mut stems = PROGRAM_ENDINGS.iter().map(|end| name.strip_suffix(end));
    let stem = stems.find_map(|stem| stem).unwrap_or(&name);
    match stem.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "" => stem.to_owned(),
        without_version => without_version.to_owned(),
    }
}
