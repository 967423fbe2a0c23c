//! ollama's own chat API.

use std::net::{Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

use super::access::{append_path, bearer};
use super::{Api, PartialReply, messages, system, whole_address};
use crate::models::attachment::ollama_message;
use crate::models::envelope::text_of;
use crate::models::usage::tokens;
use crate::models::{Request, Spec};
use crate::value::{Type, Value};

pub static API: Api = Api {
    example: "qwen3:8b",
    options: &[
        "max_output_tokens",
        "temperature",
        "think",
        "effort",
        "num_ctx",
        "schema",
        "stream",
    ],
    default_base: "http://127.0.0.1:11434",
    base_variable: "OLLAMA_HOST",
    base,
    key_variables: &["OLLAMA_API_KEY"],
    default_cap: None,
    route: |_, url| append_path(url, "api/chat"),
    headers: |_, key, _| Ok(bearer(key)),
    body,
    read,
    tokens: |usage| tokens(usage, &["prompt_eval_count"], &["eval_count"]),
    marks_cache: |_| false,
    batches: None,
};

/// Reads `OLLAMA_HOST` as ollama does. The variable also tells the server where to listen.
fn base(written: &str) -> Option<Url> {
    let address = if written.contains("://") {
        written.to_owned()
    } else if written == "ollama.com" {
        format!("https://{written}")
    } else if written.parse::<Ipv6Addr>().is_ok() {
        format!("http://[{written}]:11434")
    } else {
        let (authority, path) = written.split_once('/').unwrap_or((written, ""));
        let has_port = |(_, port): &(&str, &str)| !port.contains([']', '@']);
        let (host, port) = authority
            .rsplit_once(':')
            .filter(has_port)
            .unwrap_or((authority, ""));
        let host = if host.is_empty() { "127.0.0.1" } else { host };
        format!(
            "http://{host}:{}/{path}",
            port.parse::<u16>().unwrap_or(11434)
        )
    };
    let mut url = whole_address(&address)?;
    match url.host()? {
        Host::Ipv4(Ipv4Addr::UNSPECIFIED) => url.set_ip_host(Ipv4Addr::LOCALHOST.into()).ok()?,
        Host::Ipv6(Ipv6Addr::UNSPECIFIED) => url.set_ip_host(Ipv6Addr::LOCALHOST.into()).ok()?,
        _ => {}
    }
    Some(url)
}

fn body(spec: &Spec, _: &Url, request: &Request) -> Value {
    let think = match spec.option("effort") {
        Value::Null => spec.option("think"),
        effort if effort.as_text() == Some("none") => false.into(),
        effort => effort,
    };
    object! {
        "model": &*spec.model,
        "messages": messages(system(request), ollama_message(request)),
        "stream": spec.streams(),
        // Left to itself, ollama drops the start of a long prompt and reports success.
        "truncate": false,
        "shift": false,
        "think": think,
        "format": spec.shape(request).map(Type::json_schema),
        "options": object! {
            "num_predict": spec.option("max_output_tokens"),
            "num_ctx": spec.option("num_ctx"),
            "temperature": spec.option("temperature"),
        },
    }
}

fn read(event: &Value, reply: &mut PartialReply) {
    reply.set_model(event.field("model"));
    let message = event.field("message");
    if message.as_object().is_some() {
        reply.push_text(&text_of(message.field("content")));
        reply.add_reasoning(message.field("thinking"));
    }
    if *event.field("done") != Value::Bool(false) {
        reply.update_usage(event);
        reply.set_stop_reason(event.field("done_reason"));
    }
    if *event.field("done") == Value::Bool(true) {
        reply.close();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_is_read_as_ollama_reads_it() {
        for (written, meant) in [
            ("box", "http://box:11434/"),
            ("box:1234", "http://box:1234/"),
            ("box:80", "http://box/"),
            ("box:99999", "http://box:11434/"),
            ("me:pw@box", "http://me:pw@box:11434/"),
            ("::1", "http://[::1]:11434/"),
            ("[::1]", "http://[::1]:11434/"),
            ("[::1]:1234", "http://[::1]:1234/"),
            ("http://box", "http://box/"),
            ("https://box/prefix", "https://box/prefix"),
            ("ollama.com", "https://ollama.com/"),
            ("0.0.0.0", "http://127.0.0.1:11434/"),
            ("::", "http://[::1]:11434/"),
            (":1234", "http://127.0.0.1:1234/"),
        ] {
            assert_eq!(base(written).unwrap().as_str(), meant);
        }
    }
}
