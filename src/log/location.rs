//! Where a Log is.

use std::fmt;
use std::path::{Path, PathBuf};

#[cfg(feature = "postgres")]
use super::postgres::{Postgres, PostgresServer};
use super::sqlite::Sqlite;
use super::store::Store;
use crate::{Error, ErrorKind, Result};

/// An SQLite file, or one quest in a PostgreSQL database. It is shown without any password.
#[derive(Clone, Debug)]
pub enum Location {
    /// The path of an SQLite file.
    File(PathBuf),
    /// One quest on a PostgreSQL server.
    #[cfg(feature = "postgres")]
    Postgres(#[doc(hidden)] Box<PostgresServer>),
}

impl Location {
    /// Reads the value of `--session`. `quest` names the quest in a database, unless the value
    /// does.
    pub fn parse(session: &str, quest: &str) -> Result<Self> {
        #[cfg(feature = "postgres")]
        if PostgresServer::is_named_by(session) {
            return Ok(Self::Postgres(Box::new(PostgresServer::parse(
                session, quest,
            )?)));
        }
        #[cfg(not(feature = "postgres"))]
        if [
            "postgres://",
            "postgresql://",
            "host=",
            "dbname=",
            "service=",
        ]
        .iter()
        .any(|sign| session.contains(sign))
        {
            let _ = quest;
            return Err(Error::missing_feature(
                "use a Log on PostgreSQL",
                "postgres",
            ));
        }
        // It may hold a password, so it is neither shown nor taken as a file's name.
        if session.is_empty()
            || session.contains("://")
            || session.starts_with("postgres:")
            || session.contains("password=")
        {
            return Err(Error::of(
                ErrorKind::Usage,
                "the session is neither a file nor a PostgreSQL URL",
                "Give a path such as work.db, or postgres://USER@HOST/DATABASE.",
            ));
        }
        Ok(Self::File(session.into()))
    }

    /// On PostgreSQL, the Log of the quest named `feeder` that feeds this Log's, named `quest`.
    #[cfg_attr(not(feature = "postgres"), allow(unused_variables))]
    pub(crate) fn of_feeder(&self, quest: &str, feeder: &str) -> Option<Self> {
        match self {
            Self::File(_) => None,
            #[cfg(feature = "postgres")]
            Self::Postgres(server) => {
                Some(Self::Postgres(Box::new(server.of_feeder(quest, feeder))))
            }
        }
    }

    /// The SQLite file, if it is one.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            #[cfg(feature = "postgres")]
            Self::Postgres(_) => None,
        }
    }

    pub(super) fn connect(&self, create: bool) -> Result<Option<Box<dyn Store>>> {
        Ok(match self {
            Self::File(path) => Sqlite::open(path, create)?.map(|store| Box::new(store) as _),
            #[cfg(feature = "postgres")]
            Self::Postgres(server) => {
                Postgres::open(server, create)?.map(|store| Box::new(store) as _)
            }
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            #[cfg(feature = "postgres")]
            Self::Postgres(server) => server.fmt(f),
        }
    }
}
