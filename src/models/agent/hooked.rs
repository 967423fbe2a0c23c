//! An agent's own interactive program, with a Stop hook that this one run of it has.
//!
//! The hook is given on the command line, so no setting of the user's or
//! the project's changes, and no other chat gets it.

use std::path::Path;
use std::process::Command;

use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use crate::environment::Environment;
use crate::{Error, ErrorKind, Result, child};

/// How long the hook may take, in seconds. A hook that is cut off lets its agent stop, and the
/// gate's commands have limits of their own.
const HOOK_SECONDS: u64 = 24 * 60 * 60;

/// The programs that take a Stop hook for one run, and let it refuse any number of stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InteractiveAgent {
    Claude,
    Codex,
}

impl InteractiveAgent {
    /// The agent whose program has this name.
    pub fn named(name: &str) -> Result<Self> {
        match name {
            "claude" => Ok(Self::Claude),
            // Its hooks there are lines for another shell.
            "codex" if cfg!(windows) => Err(Error::of(
                ErrorKind::Unsupported,
                "on Windows, `codex` cannot be started with a Stop hook of its own",
                "Have it work under `reins loop`, or name claude.",
            )),
            "codex" => Ok(Self::Codex),
            _ => Err(Error::of(
                ErrorKind::Usage,
                format!("`{name}` cannot be started with a Stop hook of its own"),
                "Name claude or codex. Any other agent can work under `reins loop`.",
            )),
        }
    }

    pub fn program(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }

    /// The program with `hook`, a shell's command line, the user's own `arguments`, and the first
    /// `message`.
    pub fn command(self, hook: &str, arguments: &[String], message: &str) -> Command {
        // If it is not found, running it says so.
        let found = child::command(self.program(), Path::new(""), Environment::default().iter());
        let mut command = found.map_or_else(|_| Command::new(self.program()), |it| it.into_std());
        command.args(arguments);
        match self {
            Self::Claude => command.args(["--settings", &claude_settings(hook)]),
            Self::Codex => command.args(codex_arguments(hook)),
        };
        command.arg(message);
        command
    }
}

fn claude_settings(hook: &str) -> String {
    let handler = json!({"type": "command", "command": hook, "timeout": HOOK_SECONDS});
    let settings = json!({
        "hooks": {"Stop": [{"hooks": [handler]}]},
        // It would otherwise stop at the ninth item or try.
        "env": {"CLAUDE_CODE_STOP_HOOK_BLOCK_CAP": "0"},
    });
    settings.to_string()
}

/// Codex skips a hook whose hash it has not been told to trust. Only this one's is given, since its
/// switch for trusting hooks would also run any that a repository brings.
fn codex_arguments(hook: &str) -> [String; 4] {
    let command = Json::from(hook);
    // The hash is of exactly this text: sorted, with no spaces, and with the defaults filled in.
    let handler =
        format!(r#""async":false,"command":{command},"timeout":{HOOK_SECONDS},"type":"command""#);
    let identity = format!(r#"{{"event_name":"stop","hooks":[{{{handler}}}]}}"#);
    let digest = Sha256::digest(identity);
    let hash: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    let handler = format!(r#"{{type="command",command={command},timeout={HOOK_SECONDS}}}"#);
    let trust =
        format!(r#""/<session-flags>/config.toml:stop:0:0"={{trusted_hash="sha256:{hash}"}}"#);
    [
        "-c".to_owned(),
        format!("hooks.Stop=[{{hooks=[{handler}]}}]"),
        "-c".to_owned(),
        format!("hooks.state={{{trust}}}"),
    ]
}
