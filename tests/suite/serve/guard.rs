//! Who is let in.

use serde_json::json;

use super::Served;
use crate::support::Folder;

#[test]
fn every_request_needs_the_token_the_host_and_no_foreign_origin() {
    let folder = Folder::contacts(1);
    folder.submit_email("k0", "u0@gmail.com");
    let served = Served::start(&folder);
    let Served { host, token, .. } = &served;
    let port = host.strip_prefix("127.0.0.1:").unwrap();
    let decision = json!({
        "key": "k0", "choice": "accept", "by": "kim", "note": "", "overrides": false, "seen": 1
    });

    let own = format!("Host: {host}");
    let from = |origin: &str| vec![own.clone(), format!("Origin: {origin}")];
    let refused = [
        ("", vec![own.clone()]),
        (&token[1..], vec![own.clone()]),
        (token, vec![format!("Host: rebound.example:{port}")]),
        (
            token,
            vec![format!("Host: localhost.rebound.example:{port}")],
        ),
        (token, vec!["Host: 127.0.0.1".to_owned()]),
        (token, from("http://elsewhere.example")),
        (token, from("http://127.0.0.1")),
        (token, from("null")),
    ];
    for (token, headers) in &refused {
        for target in [
            "GET /",
            "GET /api/items",
            "GET /nothing",
            "POST /api/decide",
        ] {
            let line = format!("{target}?token={token}");
            let body = if target.starts_with("POST") {
                decision.to_string()
            } else {
                String::new()
            };
            let answered = served.send(&line, headers, &body);
            assert_eq!(answered.status, 403, "{line} {headers:?}");
            assert!(!answered.body.contains("k0") && !answered.body.contains(&served.token));
        }
    }
    assert_eq!(served.get("outline", &[])["waiting"], 1);

    let line = format!("POST /api/decide?token={token}");
    let headers = [
        format!("Host: localhost:{port}"),
        format!("Origin: http://localhost:{port}"),
    ];
    let recorded = served.send(&line, &headers, &decision.to_string()).json();
    assert_eq!(recorded, json!({"standing": "accepted"}));
}

#[test]
fn the_page_may_run_only_its_own_code_and_each_start_has_a_new_token() {
    let folder = Folder::contacts(1);
    let served = Served::start(&folder);
    let page = served.call("GET", "/", &[], "");
    for header in [
        "default-src 'none'",
        "script-src 'sha256-",
        "nosniff",
        "no-store",
    ] {
        assert!(page.head.contains(header), "{header} in {}", page.head);
    }
    assert!(!page.head.contains("unsafe") && !page.body.contains(&served.token));
    assert_ne!(served.token, Served::start(&folder).token);
    assert!(!folder.path(".reins/gate.db").exists());
}

#[test]
fn bad_requests_are_told_why() {
    let folder = Folder::contacts(1);
    folder.run("scan").exits(0);
    let served = Served::start(&folder);
    for (method, path, query, status) in [
        ("GET", "/api/decide", ("key", "k0"), 404),
        ("GET", "/../gate.md", ("", ""), 404),
        ("GET", "/api/document", ("role", "../items.csv"), 400),
        ("GET", "/api/items", ("state", "' OR 1=1 --"), 400),
        ("GET", "/api/items", ("after", "many"), 400),
        ("GET", "/api/item", ("key", "nobody"), 404),
        ("POST", "/api/save", ("", ""), 400),
    ] {
        let answered = served.call(method, path, &[query], "");
        assert_eq!(answered.status, status, "{path} {query:?}");
        assert!(answered.body.contains("help"));
    }
}

#[test]
fn it_does_not_start_without_a_quest_or_a_free_port() {
    assert!(
        Folder::empty()
            .run("serve")
            .exits(2)
            .stderr
            .contains("there is no quest")
    );
    let folder = Folder::contacts(1);
    let served = Served::start(&folder);
    let port = served.host.strip_prefix("127.0.0.1:").unwrap();
    assert!(
        folder
            .run(&format!("serve --port {port}"))
            .exits(2)
            .stderr
            .contains("--port")
    );
}
