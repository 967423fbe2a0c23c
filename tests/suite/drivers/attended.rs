//! Agents that drive themselves: from a shell, under the hook and over MCP.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::{Value, json};

use super::Project;

impl Project {
    /// The key and the workspace that `next` gives.
    fn claim(&self, flags: &str) -> (Value, PathBuf) {
        let next = self.folder.run(&format!("next --json {flags}")).exits(0);
        let next = next.json();
        let workspace = next["workspace"].as_str().unwrap().into();
        (next["key"].clone(), workspace)
    }
}

fn write(path: PathBuf, content: &str) {
    std::fs::write(path, content).unwrap();
}

#[test]
fn a_holder_keeps_its_workspace_from_try_to_try_and_from_item_to_item() {
    let project = Project::with_tasks(&["a", "b", "c"]);
    let (_, workspace) = project.claim("--as kim");
    write(workspace.join("a.txt"), "bad");
    // Nothing is read from standard input, which an agent's shell may leave open.
    let mut submit = project.folder.command("submit --as kim");
    let submit = submit.stdin(Stdio::piped()).stdout(Stdio::null());
    let mut submit = submit.stderr(Stdio::null()).spawn().unwrap();
    let _open = submit.stdin.take();
    assert_eq!(submit.wait().unwrap().code(), Some(1));

    assert_eq!(project.claim("--as lee").0, "b");
    assert_eq!(project.claim("--as kim"), (json!("a"), workspace.clone()));
    write(workspace.join("a.txt"), "good");
    project.folder.run("submit --key a").exits(0);
    assert_eq!(project.claim("--as kim"), (json!("c"), workspace.clone()));
    assert!(workspace.join("a.txt").exists());
}

#[test]
fn a_claim_lasts_until_it_is_taken_over_or_released() {
    let project = Project::with_tasks(&["a"]);
    write(project.claim("--as kim").1.join("a.txt"), "good");
    let run = project.work(&[]).exits(3);
    assert!(run.stderr.contains("a is held by kim"), "{run:?}");

    let (_, workspace) = project.claim("--as lee --key a");
    assert!(workspace.join("a.txt").exists());
    assert_eq!(project.folder.next_key("--as kim"), Value::Null);
    project.folder.run("submit --as kim --key a").exits(2);

    project.folder.run("next --release --key a").exits(0);
    project.work(&[("a", &["echo good > a.txt"])]).exits(0);
}

#[test]
fn the_hook_names_the_workspace_and_starts_afresh_after_a_conflict() {
    let project = Project::with_tasks(&["a", "b"]);
    let first = project.folder.stop("one", "Hello.");
    let (_, ours) = project.claim("--as one");
    let reason = first["reason"].as_str().unwrap();
    assert!(reason.contains(ours.to_str().unwrap()), "{reason}");

    let (_, theirs) = project.claim("--as two");
    for (workspace, key) in [(&ours, "a"), (&theirs, "b")] {
        write(workspace.join(format!("{key}.txt")), "good");
        write(workspace.join("shared.txt"), key);
    }
    assert_eq!(project.folder.stop("two", "Done."), json!({}));
    let again = project.folder.stop("one", "Done.");
    assert!(again["reason"].as_str().unwrap().contains("start again"));
    assert!(ours.join("b.txt").exists() && !ours.join("a.txt").exists());

    write(ours.join("a.txt"), "good");
    assert_eq!(project.folder.stop("one", ""), json!({}));
    assert_eq!(project.story("a"), ["CONFLICT", "PASS"]);
}

#[test]
fn work_starts_an_agent_in_its_workspace_and_gives_it_back_to_the_next() {
    let project = Project::with_tasks(&["a"]);
    project.install("claude", "echo good > a.txt");
    let run = project.folder.run("work claude").exits(3);
    assert!(run.stderr.contains("claude-1 keeps a"), "{run:?}");

    let stop = r#"import json, subprocess, sys
hook = json.loads(sys.argv[3])["hooks"]["Stop"][0]["hooks"][0]["command"]
assert sys.argv[1] == "--verbose" and "Mend a.txt" in sys.argv[4]
subprocess.run(hook, shell=True, input=b"{}")"#;
    project.home.write("stop.py", stop);
    project.install("claude", "exec python3 $here/stop.py \"$@\"");
    project.folder.run("work claude -- --verbose").exits(0);
    assert_eq!(project.landed(), ["a.txt"]);
    project.folder.run("work grok").exits(2);
}

#[cfg(feature = "mcp")]
#[test]
fn an_mcp_client_holds_its_item_and_submits_no_reply() {
    let project = Project::with_tasks(&["a", "b"]);
    let mut server = project.folder.command("mcp");
    let server = server.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = server.spawn().unwrap();
    let mut requests = server.stdin.take().unwrap();
    let mut responses = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut ask = |method: &str, params: Value| -> Value {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        writeln!(requests, "{request}").unwrap();
        serde_json::from_str(&responses.next().unwrap().unwrap()).unwrap()
    };
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    ask("initialize", hello);
    let mut call = |name: &str, arguments: Value| -> Value {
        let response = ask("tools/call", json!({"name": name, "arguments": arguments}));
        let text = response["result"]["content"][0]["text"].as_str().unwrap();
        serde_json::from_str(text).unwrap_or_else(|_| panic!("{text}"))
    };

    let first = call("next", json!({}));
    assert_eq!(call("submit", json!({"key": "a"}))["verdict"], "FAIL");
    assert_eq!(call("next", json!({"as": "helper"}))["key"], "b");
    let again = call("next", json!({}));
    assert_eq!(again["key"], "a");
    assert_eq!(again["workspace"], first["workspace"]);
    let workspace = PathBuf::from(first["workspace"].as_str().unwrap());
    write(workspace.join("a.txt"), "good");
    assert_eq!(call("submit", json!({"key": "a"}))["state"], "PASS");

    drop(requests);
    assert!(server.wait().unwrap().success());
}
