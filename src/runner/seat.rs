//! Names for the agents that reins itself starts or serves.

use std::fs::{File, TryLockError};

use super::session::Session;
use crate::{Error, Result};

/// A holder's name that no other running agent has.
pub struct Seat {
    pub holder: String,
    /// Keeps the name from others until this process ends.
    _lock: Option<File>,
}

impl Session {
    /// A name that begins with `kind`. On a repository, where a claim never runs out, it is the
    /// first that is not in use, so that an agent which is started again gets its work back.
    #[doc(hidden)]
    pub fn take_seat(&mut self, kind: &str) -> Result<Seat> {
        if self.documents().quest.settings.repository.is_none() {
            // Agents on several machines may share the Log.
            let holder = format!("{kind}-{}", self.records.log()?.run());
            return Ok(Seat {
                holder,
                _lock: None,
            });
        }
        let places = self.places();
        let mut number = 0;
        loop {
            number += 1;
            let holder = format!("{kind}-{number}");
            let path = places.own_folder().join(format!("{holder}.lock"));
            let failed = |error| Error::file("lock", &path, &error);
            places.make_own_folder().map_err(failed)?;
            let file = File::create(&path).map_err(failed)?;
            match file.try_lock() {
                Ok(()) => {
                    let _lock = Some(file);
                    return Ok(Seat { holder, _lock });
                }
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(error)) => return Err(failed(error)),
            }
        }
    }
}
