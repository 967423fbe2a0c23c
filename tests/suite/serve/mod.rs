//! `reins serve`, spoken to over HTTP. `web/tests` drives its page in a browser.

mod documents;
mod guard;
mod items;
mod review;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::Value;
use url::Url;

use crate::support::Folder;

/// A running server, which is killed when this is dropped.
struct Served {
    child: Child,
    /// Such as `127.0.0.1:4000`.
    host: String,
    token: String,
}

#[derive(Debug)]
struct Answered {
    status: u16,
    head: String,
    body: String,
}

impl Served {
    fn start(folder: &Folder) -> Self {
        let mut command = folder.command("serve --json --by kim");
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        let printed: Value = serde_json::from_str(&line).unwrap();
        let address = Url::parse(printed["address"].as_str().unwrap()).unwrap();
        Self {
            child,
            host: address.authority().to_owned(),
            token: address.query_pairs().next().unwrap().1.into_owned(),
        }
    }

    /// Sends exactly this request line and these headers.
    fn send(&self, line: &str, headers: &[String], body: &str) -> Answered {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let headers: String = headers.iter().flat_map(|it| [it, "\r\n"]).collect();
        let length = body.len();
        let request = format!(
            "{line} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        let (head, body) = answer.split_once("\r\n\r\n").unwrap();
        Answered {
            status: head.split(' ').nth(1).unwrap().parse().unwrap(),
            head: head.to_owned(),
            body: body.to_owned(),
        }
    }

    fn call(&self, method: &str, path: &str, query: &[(&str, &str)], body: &str) -> Answered {
        let mut pairs = url::form_urlencoded::Serializer::new(String::new());
        let query = pairs
            .extend_pairs(query)
            .append_pair("token", &self.token)
            .finish();
        let host = format!("Host: {}", self.host);
        self.send(&format!("{method} {path}?{query}"), &[host], body)
    }

    #[track_caller]
    fn get(&self, name: &str, query: &[(&str, &str)]) -> Value {
        self.call("GET", &format!("/api/{name}"), query, "").json()
    }

    fn post(&self, name: &str, body: Value) -> Answered {
        self.call("POST", &format!("/api/{name}"), &[], &body.to_string())
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

impl Answered {
    #[track_caller]
    fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{self:?}");
        serde_json::from_str(&self.body).unwrap()
    }
}

/// The contact quest on SQLite, and on PostgreSQL too if there is a server.
fn on_each_store(items: usize) -> Vec<Folder> {
    let mut folders = vec![Folder::contacts(items)];
    if let Ok(server) = std::env::var("REINS_TEST_POSTGRES") {
        let mut folder = Folder::contacts(items);
        let name = blake3::hash(folder.path("").as_os_str().as_encoded_bytes()).to_hex();
        let mut log = Url::parse(&server).unwrap();
        log.query_pairs_mut()
            .append_pair("quest", &format!("serve{}", &name[..12]));
        folder.env.push(("REINS_SESSION".into(), log.into()));
        folders.push(folder);
    }
    folders
}
