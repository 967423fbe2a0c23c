//! The Log: items and their entries, in SQLite or PostgreSQL.
