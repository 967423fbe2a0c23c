//! Which words of a command line are a script, in which a value would be run and not merely read.

use super::command::MARK;

/// How an interpreter is given a script on its command line.
enum ScriptSyntax {
    /// After a short option, as in `sh -ec`.
    AfterOption {
        /// The options that take a script.
        script_letters: &'static str,
        /// The options that take some other value.
        value_letters: &'static str,
    },
    /// As its first operand or after `-e`, unless `-f` names a file. With the other options that
    /// take values, and how many each takes.
    FirstOperand(&'static [(&'static str, usize)]),
    /// All its arguments are joined, and a shell reads them.
    Everything,
}

/// Long options after which any program takes code.
const CODE_OPTIONS: [&str; 5] = ["--command", "--eval", "--exec", "--execute", "--expression"];

/// How `program` takes a script, if it is a known interpreter of any version.
fn script_syntax(program: &str) -> Option<ScriptSyntax> {
    let after_option = |script_letters, value_letters| ScriptSyntax::AfterOption {
        script_letters,
        value_letters,
    };
    // Windows and macOS ignore the case of a program's name.
    let file_name = program.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
    let file_name = file_name.trim_end_matches(".exe");
    let name = file_name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    Some(match name {
        "sh" | "bash" | "dash" | "ash" | "zsh" | "ksh" | "csh" | "tcsh" | "fish" => {
            after_option("c", "oO")
        }
        "python" | "py" | "pypy" => after_option("c", "WX"),
        "node" | "nodejs" | "bun" => after_option("ep", "r"),
        "perl" | "ruby" | "lua" | "rscript" | "julia" | "osascript" => after_option("eE", "Ir"),
        "php" => after_option("r", "d"),
        "awk" | "gawk" | "mawk" => ScriptSyntax::FirstOperand(&[("-v", 1), ("-F", 1)]),
        "sed" => ScriptSyntax::FirstOperand(&[]),
        "jq" => ScriptSyntax::FirstOperand(&[
            ("--arg", 2),
            ("--argjson", 2),
            ("--rawfile", 2),
            ("--slurpfile", 2),
        ]),
        "ssh" | "cmd" | "powershell" | "pwsh" => ScriptSyntax::Everything,
        _ => return None,
    })
}

/// Whether a [`MARK`] stands inside a script. An interpreter may come anywhere, as after `env` or
/// `docker run`.
pub(super) fn has_placeholder(words: &[String]) -> bool {
    let mut rest = words;
    let mut previous = "";
    while let [word, arguments @ ..] = rest {
        if word.contains(MARK) && looks_like_code(previous, word) {
            return true;
        }
        if script_of(word, arguments)
            .iter()
            .any(|word| word.contains(MARK))
        {
            return true;
        }
        previous = word;
        rest = arguments;
    }
    false
}

/// Those of `arguments` that `program` would run as code.
fn script_of<'w>(program: &str, arguments: &'w [String]) -> Vec<&'w String> {
    match script_syntax(program) {
        None => Vec::new(),
        Some(ScriptSyntax::Everything) => arguments.iter().collect(),
        Some(ScriptSyntax::AfterOption {
            script_letters,
            value_letters,
        }) => script_after_option(arguments, script_letters, value_letters),
        Some(ScriptSyntax::FirstOperand(value_options)) => {
            script_as_operand(arguments, value_options)
        }
    }
}

fn script_after_option<'w>(
    arguments: &'w [String],
    script_letters: &str,
    value_letters: &str,
) -> Vec<&'w String> {
    let mut rest = arguments.iter();
    let mut script = Vec::new();
    while let Some(option) = rest.next().filter(|word| word.starts_with('-')) {
        if option.starts_with("--") {
            continue;
        }
        if option.contains(|c| script_letters.contains(c)) {
            // The script is joined to the option, or is the next operand.
            script.push(option);
            script.extend(rest.find(|word| !word.starts_with('-')));
        } else if option.ends_with(|c| value_letters.contains(c)) {
            rest.next();
        }
    }
    script
}

fn script_as_operand<'w>(
    arguments: &'w [String],
    value_options: &[(&str, usize)],
) -> Vec<&'w String> {
    let mut rest = arguments.iter();
    let mut script = Vec::new();
    let mut has_script = false;
    while let Some(word) = rest.next() {
        if let Some((_, value_count)) = value_options.iter().find(|(option, _)| option == word) {
            // Skip the option's values.
            rest.nth(value_count - 1);
        } else if word == "-f" {
            has_script = rest.next().is_some();
        } else if word == "-e" {
            script.extend(rest.next());
            has_script = true;
        } else if !word.starts_with('-') && !has_script {
            script.push(word);
            has_script = true;
        }
    }
    script
}

/// Whether `word` seems to be code, whatever the program: it follows an option that takes code, or
/// it is several words with a shell's punctuation.
fn looks_like_code(previous: &str, word: &str) -> bool {
    let is_code_option = |option: &str| CODE_OPTIONS.contains(&option);
    let joined_option = word.split_once('=').map(|(option, _)| option);
    if is_code_option(previous) || joined_option.is_some_and(is_code_option) {
        return true;
    }
    let has_punctuation = word.contains([';', '|', '&', '$', '`', '\'']);
    word.contains(char::is_whitespace) && (matches!(previous, "-c" | "-e") || has_punctuation)
}
