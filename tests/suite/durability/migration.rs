//! `kill -9` at every moment of the migration of a Log that release 0.1.0 wrote.

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::log::postgres_url;
use crate::support::{Folder, project};

/// The first command that writes to the Log, and so migrates it.
const WRITE: &str = "review --key choir --accept";

/// Release 0.1.0 is not at hand to write a Log on the server, so one is copied there and taken back.
const TO_FORMAT_1: &str = "
    DROP TABLE passed;
    DROP TABLE uses, blobs, landings;
    DROP TABLE reviews, newer_rows;
    DROP INDEX conclusions_of_items;
    ALTER TABLE conclusions DROP COLUMN outdated;
    DELETE FROM counters WHERE name LIKE 'review %' OR name = 'attempts before costs';
    ALTER TABLE entries DROP COLUMN packed;
    DROP TABLE attachments;
    DROP TABLE waits, claims;
    ALTER TABLE entries RENAME COLUMN attempt TO turn;
    DROP TABLE batches, batched_turns;
    ALTER TABLE items DROP COLUMN stale, DROP COLUMN revision;
    ALTER TABLE contents DROP COLUMN packed, DROP COLUMN file;
    UPDATE reins_format SET format = 1";

/// A folder whose session is a new copy of the old Log.
struct OldLog {
    folder: Folder,
    /// The server's URL and the Log's schema, if it is on PostgreSQL.
    server: Option<(String, String)>,
}

impl OldLog {
    fn in_a_file() -> Option<Self> {
        let mut folder = Folder::empty();
        std::fs::copy(
            project("tests/fixtures/logs/format-1.db"),
            folder.path("old.db"),
        )
        .unwrap();
        folder.env = vec![("REINS_SESSION".into(), "old.db".into())];
        Some(Self {
            folder,
            server: None,
        })
    }

    fn on_the_server() -> Option<Self> {
        let mut log = Self::in_a_file()?;
        let url = postgres_url(&log.folder)?;
        let (server, path) = url.split_once("quest=").unwrap();
        let name: String = path
            .to_lowercase()
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .collect();
        log.folder
            .run(&format!("copy --to '{server}quest={name}'"))
            .exits(0);
        log.folder.env = vec![("REINS_SESSION".into(), format!("{server}quest={name}"))];
        log.server = Some((
            server.trim_end_matches(['?', '&']).to_owned(),
            format!("reins_{name}"),
        ));
        log.on_server(&format!("{TO_FORMAT_1}; SELECT 0"));
        Some(log)
    }

    /// Runs `sql` in the Log's schema, and gives the number that it selects.
    fn on_server(&self, sql: &str) -> Option<i64> {
        let (url, schema) = self.server.as_ref()?;
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let (client, connection) = tokio_postgres::connect(url, tokio_postgres::NoTls)
                .await
                .unwrap();
            tokio::spawn(connection);
            let messages = client
                .simple_query(&format!("SET search_path = {schema}; {sql}"))
                .await
                .unwrap();
            messages.iter().find_map(|message| match message {
                tokio_postgres::SimpleQueryMessage::Row(row) => row.get(0)?.parse().ok(),
                _ => None,
            })
        })
    }

    fn format(&self) -> i64 {
        self.on_server("SELECT format FROM reins_format")
            .unwrap_or_else(|| {
                let file = rusqlite::Connection::open(self.folder.path("old.db")).unwrap();
                file.pragma_query_value(None, "user_version", |row| row.get(0))
                    .unwrap()
            })
    }
}

impl Drop for OldLog {
    fn drop(&mut self) {
        if let Some((_, schema)) = &self.server {
            self.on_server(&format!("DROP SCHEMA {schema} CASCADE"));
        }
    }
}

fn soak(old_log: fn() -> Option<OldLog>, kills: u32) {
    let Some(log) = old_log() else { return };
    let attempts = log.folder.run("log --json").exits(0).stdout;
    assert_eq!(log.format(), 1);
    let started = Instant::now();
    log.folder.run(WRITE).exits(0);

    // A kill that came too early is followed by a later one, and the other way round, so that they
    // gather about the moment of the migration's commit.
    let mut delay = started.elapsed() / 2;
    let mut left_old = 0;
    for _ in 0..kills {
        let log = old_log().unwrap();
        let mut child = log
            .folder
            .command(WRITE)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(delay);
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!(log.folder.run("log --json").exits(0).stdout, attempts);
        let is_old = log.format() == 1;
        left_old += u32::from(is_old);
        delay = delay.mul_f64(if is_old { 1.1 } else { 0.85 }) + Duration::from_micros(10);

        log.folder.run(WRITE).exits(0);
        assert_eq!(log.format(), tangeul::log::FORMAT);
        assert_eq!(log.folder.run("log --json").exits(0).stdout, attempts);
        log.folder.run("verify").exits(0);
    }
    println!("{kills} kills, of which {left_old} left the Log in format 1");
}

#[test]
fn a_few_kills_leave_the_log_whole_in_one_format_or_the_other() {
    soak(OldLog::in_a_file, 8);
    soak(OldLog::on_the_server, 4);
}

#[test]
#[ignore = "takes minutes"]
fn a_thousand_kills_leave_the_log_whole_in_one_format_or_the_other() {
    soak(OldLog::in_a_file, 1000);
    soak(OldLog::on_the_server, 1000);
}
