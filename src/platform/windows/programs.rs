//! Finding programs, and the environment that they expect.
//!
//! Windows itself finds only `.exe` files, so the search is done here. The standard library runs a
//! `.cmd` or `.bat` file through `cmd`, and quotes its arguments so that none is run.

use std::ffi::{OsStr, OsString};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

use crate::platform::{has_folder, is_batch_file};

/// The variable that names the user's home folder.
pub const HOME_VARIABLE: &str = "USERPROFILE";
/// The variables that hold no secret, and that ordinary programs need.
pub const USUAL_VARIABLES: &[&str] = &[
    "PATH",
    "HOME",
    "LANG",
    "TMPDIR",
    "APPDATA",
    "COMSPEC",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "NUMBER_OF_PROCESSORS",
    "OS",
    "PATHEXT",
    "PROCESSOR_ARCHITECTURE",
    "PROGRAMDATA",
    "PROGRAMFILES",
    "PROGRAMFILES(X86)",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "USERNAME",
    "USERPROFILE",
    "WINDIR",
];
/// The endings that a program's name may leave out: those of PATHEXT that need no other program, in
/// its usual order.
pub const PROGRAM_ENDINGS: &[&str] = &[".com", ".exe", ".bat", ".cmd"];

/// Every program is given these, unless it is given other values.
const DEFAULT_VARIABLES: [(&str, &str); 2] = [
    // Python would read and print in the system's old code page.
    ("PYTHONUTF8", "1"),
    // `cmd` would look in the current folder first, where a change could put a `node.cmd`.
    ("NoDefaultCurrentDirectoryInExePath", "1"),
];

/// The one spelling of a variable's name. Case is ignored, and PATH is usually `Path`.
pub fn variable_name(name: impl Into<OsString>) -> OsString {
    name.into().to_ascii_uppercase()
}

/// `program`, to be run in the absolute `folder` with only these `variables`, and the few without
/// which programs go wrong.
pub fn command(
    program: &str,
    folder: &Path,
    variables: Vec<(OsString, OsString)>,
) -> io::Result<Command> {
    let path = variables.iter().find(|(name, _)| name == "PATH");
    let path = path.map_or(OsStr::new(""), |(_, path)| path);
    let find = |program: &str| {
        let not_found = || io::Error::new(io::ErrorKind::NotFound, "there is no such program");
        let found = find_program(program, folder, path).ok_or_else(not_found)?;
        // This also turns each `/`, which `cmd` would take for an option.
        std::path::absolute(folder.join(found))
    };

    let file = find(program)?;
    let mut command = match NpmShim::read(&file) {
        None => Command::new(file),
        Some(NpmShim::Program(program)) => Command::new(program),
        Some(NpmShim::Script { options, script }) => {
            let beside = Some(file.with_file_name("node.exe")).filter(|node| node.is_file());
            let mut command = Command::new(beside.map_or_else(|| find("node"), Ok)?);
            command.args(options.split_whitespace()).arg(script);
            command
        }
    };
    command.current_dir(folder).env_clear();
    // Without it a program can open no socket.
    command.envs(env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
    command.envs(DEFAULT_VARIABLES).envs(variables);
    Ok(command)
}

/// The file that `program` names when it is run in `folder` with this PATH, as seen from `folder`.
pub fn find_program(program: &str, folder: &Path, path: &OsStr) -> Option<PathBuf> {
    let lower = program.to_ascii_lowercase();
    let has_ending = PROGRAM_ENDINGS.iter().any(|it| lower.ends_with(it));
    let endings = if has_ending { &[""] } else { PROGRAM_ENDINGS };
    let in_place = |place: PathBuf| {
        let mut files = endings
            .iter()
            .map(|it| place.join(format!("{program}{it}")));
        // The programs of the Microsoft Store are links that cannot be followed.
        files.find(|file| (folder.join(file).symlink_metadata()).is_ok_and(|it| !it.is_dir()))
    };
    if has_folder(program) {
        return in_place(PathBuf::new()).or_else(|| Some(program.into()));
    }
    // PATH often ends in a `;`, which does not mean the current folder.
    let places = env::split_paths(path);
    places
        .filter(|place| !place.as_os_str().is_empty())
        .find_map(in_place)
}

/// Refuses an argument that a batch file would not take as text. A line break ends its line, and
/// one that passes its arguments on with `call` expands any variable in them, however it is quoted.
pub(super) fn check_batch_arguments(command: &Command) -> io::Result<()> {
    let is_unsafe = |argument: &OsStr| argument.to_string_lossy().contains(['%', '\r', '\n']);
    if is_batch_file(command.get_program().as_ref()) && command.get_args().any(is_unsafe) {
        let why = "a .cmd or .bat file cannot be given an argument with a % or a line break";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, why));
    }
    Ok(())
}

/// What a `.cmd` file that npm wrote would run. That is run in its place, since `cmd` passes on no
/// line break and only 8,191 characters, and agents take a system prompt as an argument.
enum NpmShim {
    /// A script, and the options of Node.js that its first line names.
    Script {
        options: String,
        script: PathBuf,
    },
    Program(PathBuf),
}

impl NpmShim {
    fn read(file: &Path) -> Option<Self> {
        if !file.extension()?.eq_ignore_ascii_case("cmd") {
            return None;
        }
        let text = fs::read_to_string(file).ok()?;
        let call = regex::regex!(r#"(?m)(^|& "%_prog%")([\w =-]*)"%dp0%\\([^"%]+)" +%\*\s*\z"#);
        let (_, [interpreter, options, target]) = call.captures(&text)?.extract();
        let target = file.parent()?.join(target);
        if !text.contains("CALL :find_dp0") || text.contains("@SET") {
            // It is not npm's, or it also sets variables.
            None
        } else if interpreter.is_empty() {
            (target.extension()? == "exe").then_some(Self::Program(target))
        } else {
            let is_for_node = text.contains(r#"SET "_prog=node""#);
            is_for_node.then(|| Self::Script {
                options: options.to_owned(),
                script: target,
            })
        }
    }
}

/// Keeps a terminal's Ctrl-C from reaching `command`.
pub fn detach_from_terminal(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

/// The text that a program meant by the `bytes` that it printed. Most turn each `\n` into `\r\n` on
/// the way out, and a gate must find the same text as on other systems.
pub fn printed_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace("\r\n", "\n")
}
