//! A quest's front matter.

use encoding_rs::Encoding;
use serde_yaml::{Mapping, Value as Yaml};

use super::codes::{BAD_SETTING, UNKNOWN_SETTING};
use super::repository::RepositorySettings;
use super::source::{SourceSetting, read_converter, read_repeat};
use super::spans::span_of_key;
use crate::diagnostic::{Diagnostic, Span};
use crate::program::suggest;
use crate::syntax::tree::Block;

const KEYS: &[&str] = &[
    "items",
    "key",
    "after",
    "encoding",
    "repeat",
    "read_with",
    "attach",
    "model",
    "escalate_to",
    "escalate_on",
    "truth",
    "jobs",
    "reviews_needed",
    "reply",
    "export",
    "writes",
    "allow_hosts",
    "pass_env",
    "repository",
    "protect",
    "setup",
    "recheck",
    "silence",
];

const ENCODING_NAMES: &str =
    "the name of an encoding, such as windows-1252, euc-kr, shift_jis or gbk";

/// The settings in a quest's front matter. Each field is named after its key.
#[derive(Clone, Debug, Default)]
pub struct QuestSettings {
    /// Where the items come from.
    pub items: SourceSetting,
    /// The column that tells items apart.
    pub key: Option<String>,
    /// The column that names the items which must be finished first.
    pub after: Option<String>,
    /// The encoding of the quest's files that are not Unicode.
    pub encoding: Option<&'static Encoding>,
    /// How many items are made of each row.
    pub repeat: Option<usize>,
    /// The command that prints the text of a file.
    pub read_with: Option<String>,
    /// The item's field that names the images or PDFs which go with its prompt.
    pub attach: Option<String>,
    pub model: Option<String>,
    /// The stronger models, which a turn may climb in this order.
    pub escalate_to: Vec<String>,
    /// The root causes that call for the stronger model.
    pub escalate_on: Vec<String>,
    /// Each field of the submission that has a right answer, with the item's field that holds it.
    pub truth: Vec<(String, String)>,
    /// How many items are worked on at once.
    pub jobs: Option<usize>,
    /// How many people must agree on an item.
    pub reviews_needed: Option<usize>,
    /// `reply: code`: a reply is taken out of its code fence.
    pub reply_is_code: bool,
    /// The Definitions whose values are added to the results.
    pub export: Vec<String>,
    /// The template of the path at which an item's answer is written.
    pub writes: Option<String>,
    /// Hosts that page grounds may fetch from although they would otherwise be refused.
    pub allow_hosts: Vec<String>,
    /// Environment variables that are passed on to commands.
    pub pass_env: Vec<String>,
    /// `repository`, with `protect`, `setup` and `recheck`.
    pub repository: Option<RepositorySettings>,
    /// Warnings that the author has chosen not to see.
    pub silence: Vec<SilencedLint>,
}

/// A line under `silence`: a warning's code, perhaps followed by the name that it is about.
#[derive(Clone, Debug)]
pub struct SilencedLint {
    pub what: String,
    pub reason: String,
    pub span: Span,
}

/// Why a line of the front matter was not taken.
enum SettingError {
    UnknownKey,
    /// With a description of the value that is wanted.
    WrongValue(&'static str),
}

impl SettingError {
    fn diagnostic(self, key: &str, span: Span) -> Diagnostic {
        match self {
            Self::UnknownKey => {
                let message = format!("`{key}` is not a setting, and does nothing");
                let otherwise = format!("The settings are {}.", KEYS.join(", "));
                UNKNOWN_SETTING.at(
                    span,
                    message,
                    suggest(key, KEYS.iter().copied(), &otherwise),
                )
            }
            Self::WrongValue(wanted) => {
                let message = format!("`{key}` has the wrong kind of value");
                BAD_SETTING.at(span, message, format!("Give it {wanted}."))
            }
        }
    }
}

impl QuestSettings {
    /// Reads the settings. One that is faulty is reported, and keeps its default.
    pub fn read(front_matter: Option<&Block>, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let mut settings = Self::default();
        let Some(block) = front_matter else {
            return settings;
        };
        let mapping = parse_mapping(&block.text).unwrap_or_else(|why| {
            let message = format!("the front matter cannot be read: {why}");
            let help = "Write one setting a line, as in: items: items.csv. \
                        Put a value with * or : in quotes.";
            diagnostics.push(BAD_SETTING.at(block.span, message, help));
            Mapping::new()
        });
        for (key, value) in mapping.iter().filter(|(_, value)| !value.is_null()) {
            let key = scalar(key).unwrap_or_default();
            if let Err(error) = settings.set(&key, value, block) {
                diagnostics.push(error.diagnostic(&key, span_of_key(block, &key)));
            }
        }
        let pathless = settings.repository.take_if(|it| it.path.is_empty());
        diagnostics.extend(pathless.and_then(|it| it.stray_setting(block)));
        settings
    }

    /// The field that orders the items. A task list has one without saying so.
    pub fn order_field(&self) -> Option<&str> {
        let is_task_list = matches!(self.items, SourceSetting::Tasks { .. });
        self.after.as_deref().or(is_task_list.then_some("after"))
    }

    /// The encoding that the web, Windows or Python calls `name`.
    pub fn encoding_named(name: &str) -> Result<&'static Encoding, String> {
        let name = name.trim().to_lowercase().replace(['_', ' '], "-");
        let label = match name.as_str() {
            "cp874" => "windows-874",
            "cp932" => "shift-jis",
            "cp936" => "gbk",
            "cp949" => "euc-kr",
            "cp950" => "big5",
            "latin-1" => "latin1",
            "mac-roman" | "macroman" => "macintosh",
            "utf-8-sig" => "utf-8",
            label => label,
        };
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| format!("give {ENCODING_NAMES}"))
    }

    fn set(&mut self, key: &str, value: &Yaml, block: &Block) -> Result<(), SettingError> {
        match key {
            "items" => {
                self.items = SourceSetting::read(value).map_err(SettingError::WrongValue)?;
                if let Some(count) = value.get("repeat") {
                    self.set("repeat", count, block)?;
                }
            }
            "repeat" => self.repeat = Some(read_repeat(value).map_err(SettingError::WrongValue)?),
            "read_with" => {
                self.read_with = Some(read_converter(value).map_err(SettingError::WrongValue)?)
            }
            "attach" => self.attach = Some(read_name(value)?),
            "key" => self.key = Some(read_name(value)?),
            "after" => self.after = Some(read_name(value)?),
            "encoding" => self.encoding = Some(read_encoding(value)?),
            "model" => self.model = Some(read_name(value)?),
            "escalate_to" => self.escalate_to = read_names(value)?,
            "escalate_on" => self.escalate_on = read_names(value)?,
            "truth" => self.truth = read_truth(value)?,
            "jobs" => self.jobs = Some(read_count(value)?),
            "reply" => self.reply_is_code = read_is_code(value)?,
            "export" => self.export = read_names(value)?,
            "writes" => self.writes = Some(read_path_template(value)?),
            "reviews_needed" => self.reviews_needed = Some(read_count(value)?),
            "allow_hosts" => self.allow_hosts = read_names(value)?,
            "pass_env" => self.pass_env = read_names(value)?,
            "repository" | "protect" | "setup" | "recheck" => {
                let repository = self.repository.get_or_insert_default();
                repository
                    .set(key, value)
                    .map_err(SettingError::WrongValue)?;
            }
            "silence" => self.silence = read_silenced_lints(value, block)?,
            _ => return Err(SettingError::UnknownKey),
        }
        Ok(())
    }
}

/// The keys and values of the front matter, or why it has none.
fn parse_mapping(text: &str) -> Result<Mapping, String> {
    match serde_yaml::from_str(text) {
        Ok(Yaml::Mapping(mapping)) => Ok(mapping),
        Ok(Yaml::Null) => Ok(Mapping::new()),
        Ok(_) => Err("it is not a list of settings".to_owned()),
        Err(error) => Err(error.to_string()),
    }
}

fn read_name(value: &Yaml) -> Result<String, SettingError> {
    scalar(value).ok_or(SettingError::WrongValue("one name"))
}

fn read_names(value: &Yaml) -> Result<Vec<String>, SettingError> {
    let entries = match value.as_sequence() {
        Some(entries) => entries.as_slice(),
        None => std::slice::from_ref(value),
    };
    let names: Option<_> = entries.iter().map(scalar).collect();
    names.ok_or(SettingError::WrongValue(
        "a name, or a list of names such as [a, b]",
    ))
}

fn read_truth(value: &Yaml) -> Result<Vec<(String, String)>, SettingError> {
    let read_pair = |(field, label)| scalar(field).zip(scalar(label));
    let pairs = value.as_mapping();
    let pairs = pairs.and_then(|pairs| pairs.iter().map(read_pair).collect());
    pairs.ok_or(SettingError::WrongValue(
        "the reply's field and then the item's, as in: {intent: label}",
    ))
}

fn read_is_code(value: &Yaml) -> Result<bool, SettingError> {
    match value.as_str() {
        Some("code") => Ok(true),
        Some("text") => Ok(false),
        _ => Err(SettingError::WrongValue("code, or text")),
    }
}

fn read_path_template(value: &Yaml) -> Result<String, SettingError> {
    let wanted = "a path in quotes, such as \"fr/{{ item.path }}\"";
    scalar(value).ok_or(SettingError::WrongValue(wanted))
}

fn read_count(value: &Yaml) -> Result<usize, SettingError> {
    match scalar(value).and_then(|text| text.parse().ok()) {
        Some(0) | None => Err(SettingError::WrongValue("a whole number above 0")),
        Some(count) => Ok(count),
    }
}

fn read_encoding(value: &Yaml) -> Result<&'static Encoding, SettingError> {
    let name = scalar(value).unwrap_or_default();
    QuestSettings::encoding_named(&name).map_err(|_| SettingError::WrongValue(ENCODING_NAMES))
}

fn read_silenced_lints(value: &Yaml, block: &Block) -> Result<Vec<SilencedLint>, SettingError> {
    let read_line = |(what, reason): (&Yaml, &Yaml)| {
        let what = scalar(what)?;
        let reason = scalar(reason).filter(|reason| !reason.trim().is_empty())?;
        let span = span_of_key(block, &what);
        Some(SilencedLint { what, reason, span })
    };
    let lints = value
        .as_mapping()
        .and_then(|lines| lines.iter().map(read_line).collect());
    let wanted = "an indented line for each warning, as in: unused-rule: the reason";
    lints.ok_or(SettingError::WrongValue(wanted))
}

/// The text of a YAML string or number.
pub(super) fn scalar(value: &Yaml) -> Option<String> {
    match value {
        Yaml::String(text) => Some(text.clone()),
        Yaml::Number(number) => Some(number.to_string()),
        _ => None,
    }
}
