//! Looking up a server's name once for all the connections that are opened together.
//!
//! Each look-up takes a thread and a socket. A loop opens a connection for each of its jobs as it
//! starts, and a thousand look-ups at once would be dropped by many a name server.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, WeakShared};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};

type Lookup = BoxFuture<'static, Result<Vec<SocketAddr>, Arc<io::Error>>>;

/// The system's resolver, for a client that calls one server. No answer is kept for later.
#[derive(Default)]
pub struct SharedLookups {
    /// The latest name, and its look-up for as long as any connection waits for it.
    latest: Mutex<Option<(String, WeakShared<Lookup>)>>,
}

impl SharedLookups {
    fn join_or_start(&self, host: &str) -> Shared<Lookup> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((name, lookup)) = &*latest
            && name == host
            && let Some(lookup) = lookup.upgrade()
        {
            return lookup;
        }
        let lookup = look_up(host.to_owned()).boxed().shared();
        *latest = lookup.downgrade().map(|weak| (host.to_owned(), weak));
        lookup
    }
}

impl Resolve for SharedLookups {
    fn resolve(&self, name: Name) -> Resolving {
        let lookup = self.join_or_start(name.as_str());
        Box::pin(async { Ok(Box::new(lookup.await?.into_iter()) as Addrs) })
    }
}

async fn look_up(host: String) -> Result<Vec<SocketAddr>, Arc<io::Error>> {
    Ok(tokio::net::lookup_host((host, 0)).await?.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lookup_is_shared_only_while_it_is_waited_for() {
        let lookups = SharedLookups::default();
        let first = lookups.join_or_start("localhost");
        assert!(lookups.join_or_start("localhost").ptr_eq(&first));
        assert!(!lookups.join_or_start("127.0.0.1").ptr_eq(&first));
        assert_eq!(lookups.join_or_start("127.0.0.1").strong_count(), Some(1));
    }
}
