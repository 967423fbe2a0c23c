//! Vendors' prompt caches. Only the text that every item shares is marked for one.
//!
//! Writing to a cache costs more than not using it. Left to themselves, vendors write up to the end
//! of the prompt, which no other item can reuse.

use std::time::Duration;

use tokio::sync::{Mutex, MutexGuard};

use super::{Request, Spec};
use crate::value::Value;

/// No vendor caches fewer than 512 tokens.
const MIN_CACHED_BYTES: usize = 1500;
/// By this time the first call's reply has begun, which is when its text is in the cache.
const MAX_WAIT: Duration = Duration::from_secs(5);

/// The text that other items' calls start with too, unless the option `cache` is false.
pub fn shared_text<'r>(spec: &Spec, request: &'r Request) -> Option<&'r str> {
    let shared = request.system.get(..request.shared_bytes)?;
    let is_wanted = spec.option("cache") != Value::Bool(false);
    (is_wanted && !shared.trim().is_empty()).then_some(shared)
}

/// The system text as a list of blocks, where the shared one has the field `mark`. With nothing to
/// share it is plain text, or null if it is empty.
pub fn marked_system(spec: &Spec, request: &Request, (name, mark): (&str, Value)) -> Value {
    let Some(shared) = shared_text(spec, request) else {
        return Some(&*request.system)
            .filter(|text| !text.is_empty())
            .into();
    };
    let block = |text: &str| object! {"type": "text", "text": text};
    // A block may not be blank.
    let rest = Some(&request.system[shared.len()..]).filter(|rest| !rest.trim().is_empty());
    let marked = block(shared).with_field(name, mark);
    [marked].into_iter().chain(rest.map(block)).collect()
}

/// Sends one call ahead of the rest. Calls that start together would each pay to write the cache.
#[derive(Default)]
pub struct CacheWarmer {
    is_warm: Mutex<bool>,
}

impl CacheWarmer {
    /// Waits for the first call. That one gets a guard, to hold until it has ended.
    pub async fn wait(&self, request: &Request) -> Option<MutexGuard<'_, bool>> {
        if request.shared_bytes < MIN_CACHED_BYTES {
            return None;
        }
        let mut is_warm = tokio::time::timeout(MAX_WAIT, self.is_warm.lock())
            .await
            .ok()?;
        (!std::mem::replace(&mut *is_warm, true)).then_some(is_warm)
    }
}
