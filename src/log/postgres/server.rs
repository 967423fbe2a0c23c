//! A PostgreSQL session: how to connect, and to which quest.

mod connect;
mod endpoint;
mod parameters;
mod password_file;

use std::fmt;
use std::path::PathBuf;

pub(super) use connect::POOLER_HELP;
use connect::ServerRole;
use endpoint::{ServerAddress, endpoints};
pub(super) use parameters::Parameters;
use password_file::PasswordFile;

use super::tls::Tls;
use crate::Result;
use crate::turn::digest;

/// One quest in a database. Neither `Display` nor `Debug` shows the password.
#[derive(Clone, Debug)]
pub struct PostgresServer {
    endpoints: Vec<ServerAddress>,
    role: ServerRole,
    pub(super) tls: Tls,
    /// A password file that was passed over because others can read it.
    open_password_file: Option<PathBuf>,
    quest: String,
}

impl PostgresServer {
    /// Whether `session` is meant for PostgreSQL, as a URL or as `keyword=value` pairs.
    pub(in crate::log) fn is_named_by(session: &str) -> bool {
        parameters::is_connection_string(session)
    }

    /// Reads `session` as `psql` would. `quest` names the quest, unless the session does.
    pub(in crate::log) fn parse(session: &str, quest: &str) -> Result<Self> {
        let parameters = Parameters::gather(session)?;
        let tls = Tls::new(&parameters)?;
        let password_file = parameters.file("passfile", ".pgpass");
        let passwords = password_file
            .map(|file| PasswordFile::read(&file))
            .unwrap_or_default();
        Ok(Self {
            endpoints: endpoints(&parameters, tls.ssl_mode(), &passwords)?,
            role: parameters
                .choice("target_session_attrs", &ServerRole::SPELLINGS)?
                .unwrap_or(ServerRole::Any),
            tls,
            open_password_file: passwords.too_open,
            quest: parameters.get("quest").unwrap_or(quest).to_owned(),
        })
    }

    /// The same database, for the quest named `feeder` that feeds the one named `quest`. A name
    /// that the session gave comes first, so that two runs of one chain stay apart.
    pub(in crate::log) fn of_feeder(&self, quest: &str, feeder: &str) -> Self {
        let quest = if self.quest == quest && feeder != quest {
            feeder.to_owned()
        } else {
            format!("{}_{feeder}", self.quest)
        };
        Self {
            quest,
            ..self.clone()
        }
    }

    /// The quest's schema, in letters that SQL need not quote.
    pub(in crate::log) fn schema(&self) -> String {
        let is_plain = |c: &char| c.is_ascii_lowercase() || c.is_ascii_digit() || *c == '_';
        let plain: String = self.quest.chars().filter(is_plain).take(40).collect();
        match plain == self.quest {
            true => format!("reins_{plain}"),
            false => format!(
                "reins_{plain}_{:.12}",
                digest([self.quest.as_str()]).as_str()
            ),
        }
    }
}

impl fmt::Display for PostgresServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(ServerAddress { host, port, config }) = self.endpoints.first() else {
            return Ok(());
        };
        let host = if host.contains(':') {
            format!("[{host}]")
        } else {
            host.replace('/', "%2F")
        };
        write!(
            f,
            "postgres://{host}:{port}/{}?quest={}",
            config.get_dbname().unwrap_or_default(),
            self.quest
        )
    }
}
