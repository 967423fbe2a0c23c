//! How paths are spelled, and where caches go.

use std::ffi::OsStr;
use std::io;
use std::path::{self, Component, Path, PathBuf, Prefix};

/// `path` with no links in it, spelled as people and other programs spell it.
///
/// On Windows [`Path::canonicalize`] puts `\\?\` before a path, which git and `cmd` refuse, and
/// which makes it unequal to every path that was typed. So the two must not be compared.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    Ok(without_verbatim_prefix(&real).unwrap_or(real))
}

fn without_verbatim_prefix(path: &Path) -> Option<PathBuf> {
    let mut parts = path.components();
    let Component::Prefix(prefix) = parts.next()? else {
        return None;
    };
    let mut plain = match prefix.kind() {
        Prefix::VerbatimDisk(letter) => PathBuf::from(format!(r"{}:\", char::from(letter))),
        Prefix::VerbatimUNC(server, share) => {
            PathBuf::from(format!(r"\\{}\{}\", server.to_str()?, share.to_str()?))
        }
        _ => return None,
    };
    for part in parts.filter(|part| *part != Component::RootDir) {
        // Without the prefix, such a name would lead somewhere else.
        if !is_ordinary_name(part.as_os_str()) {
            return None;
        }
        plain.push(part);
    }
    Some(plain)
}

/// Whether this system takes `name` for just that file. Windows takes `nul.txt` for a device, `a:b`
/// for a hidden part of `a`, and `a.` for `a`.
pub fn is_ordinary_name(name: &OsStr) -> bool {
    !cfg!(windows) || is_ordinary_on_windows(&name.to_string_lossy())
}

fn is_ordinary_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    let stem = stem.trim_end_matches(' ').to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_device = matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|port| port.chars().count() == 1 && "123456789¹²³".contains(port));
    let is_refused = |c: char| c < ' ' || r#"<>:"/\|?*"#.contains(c);
    !is_device && !name.contains(is_refused) && !name.ends_with(['.', ' '])
}

/// `path` as git and the Log spell it on every system, with `/` between its parts.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(path::MAIN_SEPARATOR, "/")
}

/// Whether `program` is a path, and so is not looked for on PATH.
pub fn has_folder(program: &str) -> bool {
    program.contains(path::is_separator)
}

/// Whether `program` is a script for Windows's `cmd`.
pub fn is_batch_file(program: &Path) -> bool {
    let ending = program.extension().unwrap_or_default();
    ending.eq_ignore_ascii_case("cmd") || ending.eq_ignore_ascii_case("bat")
}

/// The user's folder for caches, by the environment that `variable` reads.
pub fn cache_folder<'a>(variable: impl Fn(&str) -> Option<&'a str>) -> Option<PathBuf> {
    let folder = |name| Some(PathBuf::from(variable(name)?)).filter(|path| path.is_absolute());
    folder("XDG_CACHE_HOME").or_else(|| {
        if cfg!(windows) {
            folder("LOCALAPPDATA")
        } else if cfg!(target_os = "macos") {
            Some(folder("HOME")?.join("Library/Caches"))
        } else {
            Some(folder("HOME")?.join(".cache"))
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_reads_some_names_as_other_things() {
        for name in [
            "a.txt",
            ".env",
            "console",
            "com10",
            "COM",
            "nul-1.md",
            "보고서",
        ] {
            assert!(is_ordinary_on_windows(name), "{name}");
        }
        for name in [
            "nul",
            "Aux.tar.gz",
            "con .md",
            "COM¹",
            "a:b",
            "a.",
            "a ",
            "why?",
        ] {
            assert!(!is_ordinary_on_windows(name), "{name}");
        }
    }
}
