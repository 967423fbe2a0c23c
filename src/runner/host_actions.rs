//! Has the host do what a turn asked of it, once that turn is saved and over.

use std::sync::PoisonError;

use crate::eval::{Call, CallKind};
use crate::grounds::SharedHost;
use crate::models::Notify;
use crate::turn::HostAction;
use crate::value::text;

/// Hands a session's [`HostAction`]s to its host.
pub(super) struct HostActor {
    host: Option<SharedHost>,
    notify: Notify,
    /// Set while turns are taken in a throwaway Log, of which nobody should be told.
    pub is_rehearsal: bool,
}

impl HostActor {
    pub fn new(host: Option<SharedHost>, notify: Notify) -> Self {
        Self {
            host,
            notify,
            is_rehearsal: false,
        }
    }

    /// Takes the `actions` of a turn at the item `key`. A failure is only a notice, since what was
    /// saved stands.
    pub async fn perform(&self, key: &str, actions: &[HostAction]) {
        for action in actions {
            let name = &action.name;
            if self.is_rehearsal {
                (self.notify)(&format!("{key}: a real run would do `{name}` here."));
            } else if let Err(why) = self.call(action).await {
                let why = text::escape_controls(&why);
                (self.notify)(&format!("{key}: `{name}` failed: {why}"));
            }
        }
    }

    async fn call(&self, action: &HostAction) -> Result<(), String> {
        let host = self.host.clone();
        let host = host.ok_or("it needs a host; give one with --host")?;
        let HostAction { name, context } = action.clone();
        let call = Call {
            name,
            with: Vec::new(),
            bound: Vec::new(),
        };
        let act = move || {
            let mut host = host.lock().unwrap_or_else(PoisonError::into_inner);
            host.call(CallKind::Action, &call, &context).map(drop)
        };
        let acted = tokio::task::spawn_blocking(act).await;
        acted.unwrap_or_else(|error| Err(error.to_string()))
    }
}
