//! The hosts of a connection string, each with all that is needed to connect to it.

use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, LoadBalanceHosts, SslMode, SslNegotiation};

use super::parameters::{Parameters, invalid};
use super::password_file::PasswordFile;
use crate::{Error, ErrorKind, Result};

const DEFAULT_PORT: u16 = 5432;
/// Where Linux distributions keep the server's socket. Other builds keep it in `/tmp`.
const SOCKET_FOLDER: &str = "/var/run/postgresql";

/// One of the servers that a session names.
#[derive(Clone, Debug)]
pub struct ServerAddress {
    /// A name, an address, or the folder of a Unix socket.
    pub host: String,
    pub port: u16,
    pub config: Config,
}

/// The hosts in the order given. There is at least one.
pub fn endpoints(
    parameters: &Parameters,
    ssl_mode: SslMode,
    passwords: &PasswordFile,
) -> Result<Vec<ServerAddress>> {
    let list = |name| {
        parameters
            .get(name)
            .map_or_else(Vec::new, |list| list.split(',').map(str::trim).collect())
    };
    let hosts = list("host");
    let addresses = list("hostaddr");
    let ports = list("port");
    let count = hosts.len().max(addresses.len()).max(1);
    if ![0, count].contains(&hosts.len())
        || ![0, count].contains(&addresses.len())
        || ![0, 1, count].contains(&ports.len())
    {
        return Err(Error::of(
            ErrorKind::Usage,
            "the PostgreSQL hosts, addresses and ports do not pair up",
            "Give one port for all the hosts, or one for each.",
        ));
    }

    let shared = shared_config(parameters)?;
    let mut endpoints = Vec::new();
    for index in 0..count {
        let address = given(addresses.get(index));
        let host = given(hosts.get(index))
            .or(address)
            .unwrap_or_else(default_socket_folder);
        let port = match given(ports.get(index).or(ports.first())) {
            Some(port) => port
                .parse()
                .map_err(|_| invalid("port", "Write a number, as in HOST:5432."))?,
            None => DEFAULT_PORT,
        };
        let mut config = shared.clone();
        config.host(host).port(port);
        if let Some(address) = address {
            config.hostaddr(
                address
                    .parse::<IpAddr>()
                    .map_err(|_| invalid("hostaddr", "Write an IP address."))?,
            );
        }
        // A Unix socket never has TLS, whatever the mode.
        let is_socket = host.starts_with('/') && address.is_none();
        config.ssl_mode(if is_socket {
            SslMode::Disable
        } else {
            ssl_mode
        });

        let mut endpoint = ServerAddress {
            host: host.to_owned(),
            port,
            config,
        };
        if let Some(password) = parameters
            .get("password")
            .map(str::to_owned)
            .or_else(|| endpoint.find_in(passwords))
        {
            endpoint.config.password(password);
        }
        endpoints.push(endpoint);
    }
    Ok(endpoints)
}

impl ServerAddress {
    fn find_in(&self, passwords: &PasswordFile) -> Option<String> {
        let host = if self.host == default_socket_folder() {
            "localhost"
        } else {
            &self.host
        };
        let user = self.config.get_user()?;
        passwords.find([
            host,
            &self.port.to_string(),
            self.config.get_dbname().unwrap_or(user),
            user,
        ])
    }
}

/// An empty entry in a list asks for the default.
fn given<'a>(entry: Option<&&'a str>) -> Option<&'a str> {
    entry.copied().filter(|entry| !entry.is_empty())
}

fn default_socket_folder<'a>() -> &'a str {
    if cfg!(windows) {
        "localhost"
    } else if Path::new(SOCKET_FOLDER).is_dir() {
        SOCKET_FOLDER
    } else {
        "/tmp"
    }
}

/// What is the same for every host. `client_encoding` changes nothing, since reins speaks only
/// UTF-8.
fn shared_config(parameters: &Parameters) -> Result<Config> {
    let mut config = Config::new();
    if let Some(user) = parameters
        .get("user")
        .map(str::to_owned)
        .or_else(|| whoami::username().ok())
    {
        config.user(user);
    }
    if let Some(dbname) = parameters.get("dbname") {
        config.dbname(dbname);
    }
    if let Some(options) = parameters.get("options") {
        config.options(options);
    }
    config.application_name(parameters.get("application_name").unwrap_or("reins"));

    // There is no GSSAPI here, so it cannot be required.
    parameters.choice("gssencmode", &[("disable", ()), ("prefer", ())])?;
    let bindings = [
        ("disable", ChannelBinding::Disable),
        ("prefer", ChannelBinding::Prefer),
        ("require", ChannelBinding::Require),
    ];
    if let Some(binding) = parameters.choice("channel_binding", &bindings)? {
        config.channel_binding(binding);
    }
    let negotiations = [
        ("postgres", SslNegotiation::Postgres),
        ("direct", SslNegotiation::Direct),
    ];
    if let Some(negotiation) = parameters.choice("sslnegotiation", &negotiations)? {
        config.ssl_negotiation(negotiation);
    }
    let balancing = [
        ("disable", LoadBalanceHosts::Disable),
        ("random", LoadBalanceHosts::Random),
    ];
    if let Some(balancing) = parameters.choice("load_balance_hosts", &balancing)? {
        config.load_balance_hosts(balancing);
    }
    let seconds = parameters
        .number("connect_timeout")?
        .filter(|seconds| *seconds > 0)
        .unwrap_or(10);
    config.connect_timeout(Duration::from_secs(seconds.into()));

    // A server that has vanished is noticed in about a minute. The leases rely on these, so they
    // are fixed.
    config.keepalives(parameters.number("keepalives")? != Some(0));
    config
        .keepalives_idle(Duration::from_secs(30))
        .keepalives_interval(Duration::from_secs(10));
    config
        .keepalives_retries(3)
        .tcp_user_timeout(Duration::from_secs(60));
    Ok(config)
}
