//! A `postgres://` URL: how to connect, and to which quest.

use std::fmt;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::Host;

use super::tls::Tls;
use crate::turn::digest;
use crate::{Error, Result};

/// One quest in a database. Neither `Display` nor `Debug` shows the password.
#[derive(Clone, Debug)]
pub struct Server {
    pub(super) config: Config,
    pub(super) tls: Tls,
    quest: String,
}

impl Server {
    pub(in crate::log) fn parse(url: &str, quest: &str) -> Result<Self> {
        // No part of a URL that cannot be read is shown, since any part might be the password.
        let unreadable = || {
            Error::new(
                "the PostgreSQL URL cannot be read",
                "Write postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, check the options' names, and \
                 percent-encode any @, /, ? or & in a value (@ is %40).",
            )
        };
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        if address.matches('@').count() > 1 || query.contains('@') {
            return Err(unreadable());
        }
        let (mut quest, mut tls, mut others) = (quest.to_owned(), Tls::from_environment(), Vec::new());
        for pair in query.split('&') {
            let Some((name, value)) = url::form_urlencoded::parse(pair.as_bytes()).next() else { continue };
            match &*name {
                "quest" => quest = value.into(),
                "sslmode" => tls.mode = Some(value.into()),
                "sslrootcert" => tls.roots = Some(value.into()),
                "sslcert" => tls.certificate = Some(value.into()),
                "sslkey" => tls.key = Some(value.into()),
                _ => others.push(pair),
            }
        }
        let mut config: Config = format!("{address}?{}", others.join("&")).parse().map_err(|_| unreadable())?;
        config.ssl_mode(tls.ssl_mode()?);
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        if config.get_application_name().is_none() {
            config.application_name("reins");
        }
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(Duration::from_secs(10));
        }
        // A server that has vanished is noticed in about a minute.
        config.keepalives_idle(Duration::from_secs(30)).keepalives_interval(Duration::from_secs(10));
        config.keepalives_retries(3).tcp_user_timeout(Duration::from_secs(60));
        Ok(Self { config, tls, quest })
    }

    /// The quest's schema, in letters that SQL need not quote.
    pub(in crate::log) fn schema(&self) -> String {
        let is_plain = |c: &char| c.is_ascii_lowercase() || c.is_ascii_digit() || *c == '_';
        let plain: String = self.quest.chars().filter(is_plain).take(40).collect();
        match plain == self.quest {
            true => format!("reins_{plain}"),
            false => format!("reins_{plain}_{:.12}", digest([self.quest.as_str()]).as_str()),
        }
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let host = match self.config.get_hosts().first() {
            Some(Host::Tcp(name)) => name.as_str(),
            _ => "",
        };
        let port = self.config.get_ports().first().unwrap_or(&5432);
        write!(f, "postgres://{host}:{port}/{}?quest={}", self.config.get_dbname().unwrap_or_default(), self.quest)
    }
}
