//! `reins mcp`, spoken to in JSON-RPC.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{Folder, edit, quest};

pub struct Agent {
    server: Child,
    replies: BufReader<ChildStdout>,
    greeting: Value,
}

impl Agent {
    pub fn start(folder: &Folder) -> Self {
        let mut command = folder.command("mcp");
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut agent = Self {
            replies: BufReader::new(server.stdout.take().unwrap()),
            server,
            greeting: Value::Null,
        };
        let client = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        agent.greeting = agent.request("initialize", &hello.to_string())["result"].take();
        agent.send(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
        agent
    }

    fn send(&mut self, line: &str) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// Anything on standard output but the reply fails to parse.
    pub fn request(&mut self, method: &str, params: &str) -> Value {
        self.send(&format!(
            r#"{{"jsonrpc": "2.0", "id": 1, "method": "{method}", "params": {params}}}"#
        ));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    fn call(&mut self, tool: &str, arguments: impl std::fmt::Display) -> Result<String, String> {
        let reply = self.request(
            "tools/call",
            &format!(r#"{{"name": "{tool}", "arguments": {arguments}}}"#),
        );
        let text = reply["result"]["content"][0]["text"]
            .as_str()
            .unwrap()
            .to_owned();
        if reply["result"]["isError"] == true {
            Err(text)
        } else {
            Ok(text)
        }
    }

    #[track_caller]
    fn json(&mut self, tool: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.call(tool, arguments).unwrap()).unwrap()
    }
}

/// The server ends when its input does.
impl Drop for Agent {
    fn drop(&mut self) {
        let ended = self.server.wait().unwrap();
        assert!(ended.success() || std::thread::panicking());
    }
}

#[test]
fn an_agent_works_a_quest_to_its_end() {
    let folder = Folder::contacts(1);
    let mut agent = Agent::start(&folder);
    assert!(
        agent.greeting["instructions"]
            .as_str()
            .unwrap()
            .contains("Call `next`")
    );
    let tools = agent.request("tools/list", "{}")["result"]["tools"].take();
    let names: Vec<_> = tools
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| &tool["name"])
        .collect();
    assert_eq!(names, ["next", "submit", "status", "rules"]);
    assert_eq!(
        agent.call("rules", "{}").unwrap() + "\n",
        folder.run("rules").stdout
    );

    assert_eq!(agent.json("next", json!({}))["key"], "k0");
    let failed = agent.json(
        "submit",
        json!({"key": "k0", "submission": r#"{"email": "nobody"}"#}),
    );
    assert_eq!(
        (&failed["verdict"], &failed["tries"]),
        (&json!("FAIL"), &json!(1))
    );
    let again = agent.json("next", json!({}));
    assert!(
        again["prompt"]
            .as_str()
            .unwrap()
            .ends_with(failed["feedback"].as_str().unwrap())
    );
    let passed = agent.json(
        "submit",
        json!({"key": "k0", "submission": {"email": "u0@example.com"}}),
    );
    assert_eq!(passed["state"], "PASS");
    assert_eq!(
        agent.json("next", json!({})),
        json!({"key": null, "note": "No item is open. The quest is finished."})
    );
    assert_eq!(
        agent.json("status", json!({})),
        folder.run("status --json").json()
    );
    assert!(folder.read("gate-results.jsonl").contains("u0@example.com"));
}

#[test]
fn only_a_gate_that_reaches_outside_makes_submit_open_world() {
    for (value, is_open) in [
        ("`submission`", false),
        ("the file at `submission`", false),
        ("the mail servers of `submission`", true),
    ] {
        let folder = Folder::empty();
        let definition = format!("`found` means {value}");
        let rules = ["`missing` when `found` is empty"];
        folder.write(
            "gate.md",
            quest(
                &[],
                &[&definition],
                &rules,
                &["`missing` is a counter rule"],
            ),
        );
        let tools = Agent::start(&folder).request("tools/list", "{}")["result"]["tools"].take();
        let hints: Vec<_> = tools
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| &tool["annotations"]["openWorldHint"])
            .collect();
        assert_eq!(hints, [false, is_open, false, false], "{value}");
    }
}

#[test]
fn no_two_agents_are_given_one_item() {
    let folder = Folder::contacts(3);
    let (mut first, mut second) = (Agent::start(&folder), Agent::start(&folder));
    let keys = [
        first.json("next", json!({})),
        second.json("next", json!({})),
        first.json("next", json!({})),
    ];
    assert_eq!(keys.map(|mut next| next["key"].take()), ["k0", "k1", "k2"]);
    let none = second.json("next", json!({}));
    assert!(
        none["key"].is_null()
            && none["note"]
                .as_str()
                .unwrap()
                .contains("Item k1 was given out here")
    );
    assert_eq!(second.json("next", json!({"key": "k1"}))["key"], "k1");
}

#[test]
fn mistakes_are_tool_errors_that_cost_no_try() {
    let folder = Folder::contacts(1);
    let mut agent = Agent::start(&folder);
    for (arguments, cause) in [
        (json!({"key": "k0"}), "missing field `submission`"),
        (json!({"key": "k0", "submission": null}), "is null"),
        (
            json!({"key": "k0", "submission": "x", "verdict": "PASS"}),
            "unknown field `verdict`",
        ),
        (
            json!({"key": ["k0"], "submission": "x"}),
            "`key` is not a string",
        ),
        (json!({"key": 77, "submission": "x"}), "77"),
    ] {
        let error = agent.call("submit", arguments).unwrap_err();
        assert!(error.contains(cause) && error.contains("help: "), "{error}");
    }
    assert_eq!(
        agent.request("tools/call", r#"{"name": "lock"}"#)["error"]["code"],
        -32602
    );
    assert_eq!(folder.run("log --json").stdout, "");
}

#[test]
fn an_edited_gate_is_never_adopted() {
    let folder = Folder::contacts(1);
    let mut early = Agent::start(&folder);
    early.json("next", json!({}));
    let gate = folder.read("gate.md");
    folder.write(
        "gate.md",
        edit(
            gate.split("## reins:Examples").next().unwrap(),
            r#""gmail.com", "#,
            "",
        ),
    );
    let private = json!({"key": "k0", "submission": {"email": "u0@gmail.com"}});

    let mut late = Agent::start(&folder);
    for (tool, arguments) in [
        ("next", json!({})),
        ("submit", private.clone()),
        ("rules", json!({})),
    ] {
        assert!(
            late.call(tool, arguments)
                .unwrap_err()
                .contains("another version of gate.md")
        );
    }
    assert_eq!(early.json("submit", private)["verdict"], "REVIEW");
    assert!(folder.run("mcp --adopt").exits(2).stdout.is_empty());
}

#[test]
fn numbers_are_exact_or_refused() {
    let folder = Folder::empty();
    let rules = ["`negative` when `n` is less than 0"];
    folder.write(
        "gate.md",
        quest(
            &["has `n` as Number"],
            &[],
            &rules,
            &["`negative` is a counter rule"],
        ),
    );
    folder.write("items.csv", "id,x\na,1\nb,2\nc,3\n");
    folder.run("scan items.csv").exits(0);
    let mut agent = Agent::start(&folder);
    let long = "1234567890.1234567891";
    let submission =
        |key, number| format!(r#"{{"key": "{key}", "submission": {{"n": {number}}}}}"#);
    assert!(
        agent
            .call("submit", submission("a", long))
            .unwrap_err()
            .contains("as a string")
    );
    agent.json(
        "submit",
        json!({"key": "a", "submission": format!(r#"{{"n": {long}}}"#)}),
    );
    agent
        .call("submit", submission("b", "9007199254740993"))
        .unwrap();
    agent.call("submit", submission("c", "1019.99")).unwrap();
    let results = folder.read("gate-results.jsonl");
    for number in [long, "9007199254740993", "1019.99"] {
        assert!(
            results.contains(&format!(r#"{{"n":{number}}}"#)),
            "{results}"
        );
    }
}

#[test]
fn calls_sent_together_are_taken_in_order_and_all_answered() {
    let folder = Folder::contacts(3);
    let mut agent = Agent::start(&folder);
    let next = |id| {
        json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": "next"}})
            .to_string()
    };
    agent.send(&[10, 11, 12].map(next).join("\n"));
    drop(agent.server.stdin.take());
    let replies = (&mut agent.replies)
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let given = replies.map(|reply| {
        let next: Value =
            serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap()).unwrap();
        format!("{} {}", reply["id"], next["key"].as_str().unwrap())
    });
    assert_eq!(
        given.collect::<BTreeSet<_>>(),
        ["10 k0", "11 k1", "12 k2"].map(String::from).into()
    );
}
