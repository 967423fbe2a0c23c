//! Who is let in. A gate can run commands, so whoever may edit it can run them too.
//!
//! The token keeps out the machine's other users. The Host keeps out a site whose name has been
//! made to resolve to loopback, and the Origin keeps out the scripts and forms of any other page.

use hyper::HeaderMap;
use hyper::header::{HOST, ORIGIN};

use crate::{Error, ErrorKind, Result};

const TOKEN_BYTES: usize = 24;

/// What a request must show.
pub struct Guard {
    port: u16,
    token: String,
}

impl Guard {
    /// A guard with a new random token, for a server on this port.
    pub fn new(port: u16) -> Result<Self> {
        let mut random = [0; TOKEN_BYTES];
        getrandom::fill(&mut random).map_err(|error| {
            let cause = format!("cannot get random bytes for the token: {error}");
            Error::of(ErrorKind::Io, cause, "Run the command again.")
        })?;
        let token = random.iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { port, token })
    }

    /// The address at which a browser is let in.
    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    /// Refuses a request unless it has the token, and comes from our own page or from none.
    pub fn check(&self, headers: &HeaderMap, token: &str) -> Result<()> {
        let host = headers.get(HOST).and_then(|host| host.to_str().ok());
        let Some(host) = host.filter(|host| self.is_own_host(host)) else {
            return Err(refusal("the request names another host"));
        };
        let own_origin = format!("http://{host}");
        if headers
            .get_all(ORIGIN)
            .iter()
            .any(|origin| *origin != own_origin)
        {
            return Err(refusal("the request comes from another page"));
        }
        if !constant_time_eq::constant_time_eq(token.as_bytes(), self.token.as_bytes()) {
            return Err(refusal("the address lacks this server's token"));
        }
        Ok(())
    }

    fn is_own_host(&self, host: &str) -> bool {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        matches!(name, "127.0.0.1" | "localhost") && port == self.port.to_string()
    }
}

fn refusal(cause: &str) -> Error {
    Error::of(
        ErrorKind::PermissionDenied,
        cause,
        "Open the whole address that `reins serve` printed. It is new at each start.",
    )
}
