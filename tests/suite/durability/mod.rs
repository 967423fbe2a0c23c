//! Nothing recorded is lost or doubled, whatever befalls the process, the disk or the server.

mod disk;
mod limits;
mod migration;
mod server;
mod soak;

use std::path::Path;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::quest::wait_until;
use crate::support::{Folder, Run};

/// The attempts, once the Log has verified and the results file has each of `items` once, as the Log does.
#[track_caller]
fn assert_whole(folder: &Folder, items: usize) -> Vec<Value> {
    let results = folder.read("gate-results.jsonl");
    let key = |line| {
        serde_json::from_str::<Value>(line).unwrap()["key"]
            .as_str()
            .unwrap()[1..]
            .parse()
            .unwrap()
    };
    let mut keys: Vec<usize> = results.lines().map(key).collect();
    keys.sort_unstable();
    assert_eq!(keys, Vec::from_iter(0..items));
    assert_eq!(folder.run("export --to -").exits(0).stdout, results);
    folder.run("verify").exits(0);
    folder.run("log --json").exits(0).rows()
}

/// Runs a shell script in the folder, where `reins` is the binary under test.
fn shell(folder: &Folder, script: &str) -> Run {
    let binaries = Path::new(env!("CARGO_BIN_EXE_reins"))
        .parent()
        .unwrap()
        .display();
    let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
    folder.write("script.sh", script);
    let mut sh = Command::new("sh");
    let output = sh
        .arg("script.sh")
        .current_dir(folder.path(""))
        .env_clear()
        .env("PATH", path)
        .output()
        .unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    Run {
        code: output.status.code(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// What an agent sends in order to submit to items, each with a request's id and a reply.
fn mcp_session(submissions: impl IntoIterator<Item = (usize, (usize, String))>) -> String {
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let mut requests = vec![
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
    ];
    for (item, (id, reply)) in submissions {
        let call = json!({"name": "submit", "arguments": {"key": format!("k{item}"), "submission": reply}});
        requests.push(json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": call}));
    }
    requests
        .iter()
        .map(|request| format!("{request}\n"))
        .collect()
}

impl Run {
    /// Asserts that either output has these words.
    #[track_caller]
    fn says(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no {words:?} in {self:?}"
        );
        self
    }
}

#[test]
fn an_item_whose_lease_is_lost_in_mid_call_is_not_paid_for_twice() {
    let folder = Folder::contacts(2);
    let mut running = folder.start_held_loop("--jobs 4");
    wait_until(|| folder.calls().len() == 2);

    let log = rusqlite::Connection::open(folder.path(".reins/gate.db")).unwrap();
    log.execute("UPDATE items SET lease = 0", []).unwrap();
    let free = "SELECT count(*) FROM items WHERE lease = 0";
    wait_until(|| log.query_row(free, [], |row| row.get(0)) == Ok(0));

    folder.write("go", "");
    assert_eq!(running.code(), Some(0));
    assert_eq!(folder.calls().len(), 2);
}

#[test]
fn a_second_interrupt_leaves_no_program_behind() {
    let folder = Folder::contacts(2);
    folder.write("model.sh", "sleep 600 & echo $! >> calls; wait");
    let mut running = folder.start("loop --model 'exec:sh model.sh' --jobs 2");
    wait_until(|| folder.calls().len() == 2);
    let states = format!("ps -o stat= -p {}", folder.calls().join(","));
    let living = || {
        shell(&folder, &states)
            .stdout
            .lines()
            .filter(|state| !state.starts_with('Z'))
            .count()
    };
    assert_eq!(living(), 2);
    kill_process(Pid::from_child(&running.0), Signal::INT).unwrap();
    running.wait_for_notice("Interrupt again");
    kill_process(Pid::from_child(&running.0), Signal::TERM).unwrap();
    assert_eq!(running.code(), Some(130));
    wait_until(|| living() == 0);
}
