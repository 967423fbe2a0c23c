//! Connection parameters, gathered from where libpq gathers them, so that what works in `psql`
//! works here.
//!
//! No error shows any part of the text that it could not read, since any part might be the
//! password.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::{Error, ErrorKind, Result};

/// Every parameter that may be given, and the variable that stands in for it.
const KEYWORDS: &[(&str, Option<&str>)] = &[
    ("application_name", Some("PGAPPNAME")),
    ("channel_binding", Some("PGCHANNELBINDING")),
    ("client_encoding", None),
    ("connect_timeout", Some("PGCONNECT_TIMEOUT")),
    ("dbname", Some("PGDATABASE")),
    ("fallback_application_name", None),
    ("gssdelegation", None),
    ("gssencmode", Some("PGGSSENCMODE")),
    ("gsslib", None),
    ("host", Some("PGHOST")),
    ("hostaddr", Some("PGHOSTADDR")),
    ("keepalives", None),
    ("keepalives_count", None),
    ("keepalives_idle", None),
    ("keepalives_interval", None),
    ("keepalives_retries", None),
    ("krbsrvname", None),
    ("load_balance_hosts", Some("PGLOADBALANCEHOSTS")),
    ("options", Some("PGOPTIONS")),
    ("passfile", Some("PGPASSFILE")),
    ("password", Some("PGPASSWORD")),
    ("port", Some("PGPORT")),
    ("quest", None),
    ("require_auth", Some("PGREQUIREAUTH")),
    ("requirepeer", Some("PGREQUIREPEER")),
    ("service", Some("PGSERVICE")),
    ("ssl_max_protocol_version", Some("PGSSLMAXPROTOCOLVERSION")),
    ("ssl_min_protocol_version", Some("PGSSLMINPROTOCOLVERSION")),
    ("sslcert", Some("PGSSLCERT")),
    ("sslcompression", None),
    ("sslcrl", Some("PGSSLCRL")),
    ("sslcrldir", Some("PGSSLCRLDIR")),
    ("sslkey", Some("PGSSLKEY")),
    ("sslmode", Some("PGSSLMODE")),
    ("sslnegotiation", Some("PGSSLNEGOTIATION")),
    ("sslpassword", None),
    ("sslrootcert", Some("PGSSLROOTCERT")),
    ("sslsni", None),
    ("target_session_attrs", Some("PGTARGETSESSIONATTRS")),
    ("tcp_user_timeout", None),
    ("user", Some("PGUSER")),
];

/// Checks that reins cannot make. Passing over one would accept a server that `psql` refuses.
const UNSUPPORTED: [&str; 4] = ["require_auth", "requirepeer", "sslcrldir", "sslpassword"];

/// The parameters of one connection, by libpq's keywords.
#[derive(Default)]
pub struct Parameters(BTreeMap<&'static str, String>);

/// Whether `session` is a URL, or is meant as `keyword=value` pairs.
pub fn is_connection_string(session: &str) -> bool {
    let before_each_sign = session.rsplit('=').skip(1);
    let mut names = before_each_sign
        .filter_map(|before| before.trim_end().rsplit([' ', '\t', '\n', ';']).next());
    without_scheme(session).is_some() || names.any(|name| keyword(&name.to_lowercase()).is_some())
}

impl Parameters {
    /// Reads a URL or `keyword=value` pairs. What they leave out comes from the service file, and
    /// then from the environment.
    pub fn gather(session: &str) -> Result<Self> {
        let mut parameters = match without_scheme(session) {
            Some(url) => Self::from_url(url).ok_or_else(unreadable_url)?,
            None => Self::from_pairs(session).ok_or_else(unreadable_pairs)?,
        };
        let environment = Self::from_environment();
        if let Some(service) = parameters.get("service").or(environment.get("service")) {
            parameters.fill_from(Self::from_service(service)?);
        }
        parameters.fill_from(environment);

        if let Some(name) = UNSUPPORTED
            .into_iter()
            .find(|name| parameters.get(name).is_some())
        {
            let cause = format!("reins does not support the PostgreSQL parameter {name}");
            return Err(Error::of(
                ErrorKind::Usage,
                cause,
                "Remove it from the session, and unset its PG… variable.",
            ));
        }
        Ok(parameters)
    }

    /// An empty value asks for the default.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0
            .get(name)
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    }

    /// The parameter, which must be one of `choices`.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(value) = self.0.get(name) else {
            return Ok(None);
        };
        match choices.iter().find(|(spelling, _)| spelling == value) {
            Some((_, choice)) => Ok(Some(*choice)),
            None => {
                let spellings: Vec<_> = choices.iter().map(|(spelling, _)| *spelling).collect();
                Err(invalid(
                    name,
                    &format!("Use one of: {}.", spellings.join(", ")),
                ))
            }
        }
    }

    /// The parameter, which must be a whole number.
    pub fn number(&self, name: &str) -> Result<Option<u32>> {
        let parse = |value: &str| {
            value
                .trim()
                .parse()
                .map_err(|_| invalid(name, "Write a whole number."))
        };
        self.get(name).map(parse).transpose()
    }

    /// The file that the parameter names, or else `usual` in the home folder if there is such a
    /// file.
    pub fn file(&self, name: &str, usual: &str) -> Option<PathBuf> {
        self.get(name)
            .map(PathBuf::from)
            .or_else(|| in_home(usual).filter(|file| file.exists()))
    }

    /// `None` for a name that is no keyword.
    fn set(&mut self, name: &str, value: String) -> Option<()> {
        self.0.insert(keyword(name)?, value);
        Some(())
    }

    fn fill_from(&mut self, defaults: Self) {
        for (name, value) in defaults.0 {
            self.0.entry(name).or_insert(value);
        }
    }

    fn from_environment() -> Self {
        let set = KEYWORDS
            .iter()
            .filter_map(|(name, variable)| Some((*name, std::env::var((*variable)?).ok()?)));
        Self(set.collect())
    }

    /// `[user[:password]@][host[:port][,…]][/dbname][?name=value[&…]]`. It is no ordinary URL: it
    /// may have several hosts, and a `+` is not a space.
    fn from_url(url: &str) -> Option<Self> {
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        // A bare `?` or `@` in a password would make the rest of it a host's name, which is shown.
        if address.matches('@').count() > 1 || (query.contains('@') && !address.contains('/')) {
            return None;
        }
        let (credentials, place) = address.split_once('@').unwrap_or(("", address));
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        let (servers, dbname) = place.split_once('/').unwrap_or((place, ""));
        let (hosts, ports): (Vec<_>, Vec<_>) = servers
            .split(',')
            .map(host_and_port)
            .collect::<Option<_>>()?;

        let mut parameters = Self::default();
        let hosts = hosts.join(",");
        let ports = ports.join(",");
        let parts = [
            ("user", user),
            ("password", password),
            ("host", &hosts),
            ("port", &ports),
            ("dbname", dbname),
        ];
        for (name, value) in parts.into_iter().filter(|(_, value)| !value.is_empty()) {
            parameters.set(name, decoded(value)?)?;
        }
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once('=')? {
                // JDBC's spelling, which libpq takes too.
                ("ssl", "true") => parameters.set("sslmode", "require".to_owned())?,
                // This one is reins's own, and is written as in any other URL.
                ("quest", name) => parameters.set("quest", decoded(&name.replace('+', " "))?)?,
                (name, value) => parameters.set(&decoded(name)?, decoded(value)?)?,
            }
        }
        Some(parameters)
    }

    /// `name = value name = 'a value'`, in which a backslash keeps the next character as it is.
    fn from_pairs(text: &str) -> Option<Self> {
        let mut parameters = Self::default();
        let mut rest = text.trim();
        while !rest.is_empty() {
            let (name, after_sign) = rest.split_once('=')?;
            let (value, after_value) = leading_value(after_sign.trim_start())?;
            // `host=a;password=b` is .NET's form, and the password would be shown as part of the
            // host.
            if name.trim_end() != "password" && value.contains(';') && value.contains('=') {
                return None;
            }
            parameters.set(name.trim_end(), value)?;
            rest = after_value.trim_start();
        }
        Some(parameters)
    }

    /// The section `[service]` of the user's service file.
    fn from_service(service: &str) -> Result<Self> {
        let file = std::env::var_os("PGSERVICEFILE")
            .map(PathBuf::from)
            .or_else(|| in_home(".pg_service.conf"));
        let file = file.unwrap_or_default();
        let text =
            std::fs::read_to_string(&file).map_err(|error| Error::file("read", &file, &error))?;
        let faulty = |problem: &str| {
            let cause = format!(
                "the PostgreSQL service {service} {problem} {}",
                file.display()
            );
            Error::of(
                ErrorKind::Usage,
                cause,
                "Check the service's name, and that each of its lines is like host=db.example.com.",
            )
        };

        let heading = format!("[{service}]");
        let mut lines = text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'));
        lines
            .find(|line| *line == heading)
            .ok_or_else(|| faulty("is not in"))?;
        let mut parameters = Self::default();
        for line in lines.take_while(|line| !line.starts_with('[')) {
            let set = line
                .split_once('=')
                .and_then(|(name, value)| parameters.set(name, value.to_owned()));
            set.ok_or_else(|| faulty("has a line that cannot be read in"))?;
        }
        Ok(parameters)
    }
}

/// The error for a parameter with a wrong value.
pub fn invalid(name: &str, help: &str) -> Error {
    Error::of(
        ErrorKind::Usage,
        format!("the PostgreSQL parameter {name} has a value that reins cannot use"),
        help,
    )
}

fn keyword(name: &str) -> Option<&'static str> {
    KEYWORDS
        .iter()
        .map(|(keyword, _)| *keyword)
        .find(|keyword| *keyword == name)
}

fn without_scheme(session: &str) -> Option<&str> {
    session
        .strip_prefix("postgres://")
        .or_else(|| session.strip_prefix("postgresql://"))
}

/// Where libpq looks for one of the user's files, by its name on Unix.
fn in_home(file: &str) -> Option<PathBuf> {
    if cfg!(windows) {
        let name = file
            .trim_start_matches(".postgresql/")
            .replace(".pgpass", "pgpass.conf");
        return Some(
            Path::new(&std::env::var_os("APPDATA")?)
                .join("postgresql")
                .join(name),
        );
    }
    Some(std::env::home_dir()?.join(file))
}

fn decoded(part: &str) -> Option<String> {
    Some(percent_decode_str(part).decode_utf8().ok()?.into_owned())
}

fn host_and_port(server: &str) -> Option<(&str, &str)> {
    let Some(bracketed) = server.strip_prefix('[') else {
        return Some(server.split_once(':').unwrap_or((server, "")));
    };
    match bracketed.split_once(']')? {
        (address, "") => Some((address, "")),
        (address, rest) => Some((address, rest.strip_prefix(':')?)),
    }
}

/// The value that `text` starts with, and the text after it. `None` if a quote is left open.
fn leading_value(text: &str) -> Option<(String, &str)> {
    let is_quoted = text.starts_with('\'');
    let mut characters = text.strip_prefix('\'').unwrap_or(text).chars();
    let mut value = String::new();
    loop {
        match characters.next() {
            None if is_quoted => return None,
            None => break,
            Some('\\') => value.extend(characters.next()),
            Some('\'') if is_quoted => break,
            Some(space) if space.is_whitespace() && !is_quoted => break,
            Some(other) => value.push(other),
        }
    }
    Some((value, characters.as_str()))
}

fn unreadable_url() -> Error {
    Error::of(
        ErrorKind::Usage,
        "the PostgreSQL URL cannot be read",
        "Write postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, check the options' \
         names, and percent-encode any @, /, ? or & in a value (@ is %40).",
    )
}

fn unreadable_pairs() -> Error {
    Error::of(
        ErrorKind::Usage,
        "the PostgreSQL connection string cannot be read",
        "Write it as for psql, like \"host=HOST dbname=DATABASE user=USER\", and check the names. \
         For an SQLite file, give a name with no such word=value in it.",
    )
}
