//! Listening on loopback, and turning requests and answers into HTTP.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};

use super::guard::Guard;
use super::routes::{self, Asked, Content};
use super::workbench::Workbench;
use crate::page::assets::PageCode;
use crate::{Error, ErrorKind, Interrupt, Result};

/// Room for the largest document or reply, escaped as JSON.
const MAX_BODY_BYTES: usize = 64 << 20;
/// The pause after a connection could not be taken, as when no file can be opened.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
/// How long requests that are under way may go on once the server is stopped.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);

/// A server that has its port, and is yet to run.
pub struct Server {
    listener: TcpListener,
    site: Arc<Site>,
}

/// What all requests share.
struct Site {
    guard: Guard,
    workbench: Workbench,
    code: PageCode,
    policy: String,
}

impl Server {
    /// Takes `port` on loopback, or any free one if that is 0.
    pub fn bind(workbench: Workbench, port: u16) -> Result<Self> {
        let cannot_listen = |error: io::Error| {
            let cause = format!("cannot listen on port {port}: {error}");
            Error::of(
                ErrorKind::Io,
                cause,
                "Choose another with --port, or leave that out.",
            )
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(cannot_listen)?;
        listener.set_nonblocking(true).map_err(cannot_listen)?;
        let guard = Guard::new(listener.local_addr().map_err(cannot_listen)?.port())?;
        let code = routes::page_code();
        let policy = code.policy() + "; connect-src 'self'; frame-ancestors 'self'";
        let site = Arc::new(Site {
            guard,
            workbench,
            code,
            policy,
        });
        Ok(Self { listener, site })
    }

    /// The page's address, with its token.
    pub fn address(&self) -> String {
        self.site.guard.address()
    }

    /// Answers requests until `interrupt` is raised.
    pub fn run(self, interrupt: &Interrupt) -> Result<()> {
        let cannot_serve = |error: io::Error| {
            Error::of(
                ErrorKind::Io,
                format!("cannot serve: {error}"),
                "Run the command again.",
            )
        };
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build();
        let runtime = runtime.map_err(cannot_serve)?;
        let served = runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            tokio::select! {
                never = accept_all(listener, &self.site) => match never {},
                () = interrupt.raised() => Ok(()),
            }
        });
        runtime.shutdown_timeout(SHUTDOWN_GRACE);
        served.map_err(cannot_serve)
    }
}

async fn accept_all(listener: tokio::net::TcpListener, site: &Arc<Site>) -> Infallible {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(ACCEPT_PAUSE).await;
            continue;
        };
        stream.set_nodelay(true).ok();
        let site = site.clone();
        let service = service_fn(move |request| respond(site.clone(), request));
        // With a timer, a connection that sends no request is closed after a while.
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .serve_connection(TokioIo::new(stream), service);
        tokio::spawn(connection);
    }
}

async fn respond(
    site: Arc<Site>,
    request: Request<Incoming>,
) -> Result<Response<Full<Bytes>>, hyper::http::Error> {
    let is_for_script = request.uri().path().starts_with("/api/");
    let (status, content) = match answer(site.clone(), request).await {
        Ok(content) => (StatusCode::OK, content),
        Err(error) => (status_of(&error), Content::of_error(&error, is_for_script)),
    };
    Response::builder()
        .status(status)
        .header(header::CONTENT_TYPE, content.media_type)
        .header(header::CONTENT_SECURITY_POLICY, &site.policy)
        .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(header::CACHE_CONTROL, "no-store")
        .header(header::REFERRER_POLICY, "same-origin")
        .header("cross-origin-opener-policy", "same-origin")
        .header("cross-origin-resource-policy", "same-origin")
        .body(Full::from(content.bytes))
}

async fn answer(site: Arc<Site>, request: Request<Incoming>) -> Result<Content> {
    let (head, body) = request.into_parts();
    let query = head.uri.query().unwrap_or_default().as_bytes();
    let languages = head.headers.get(header::ACCEPT_LANGUAGE);
    let mut asked = Asked {
        method: head.method,
        path: head.uri.path().to_owned(),
        query: url::form_urlencoded::parse(query).into_owned().collect(),
        prefers_korean: languages
            .map(HeaderValue::as_bytes)
            .is_some_and(|it| it.starts_with(b"ko")),
        body: Bytes::new(),
    };
    site.guard.check(&head.headers, asked.text("token"))?;

    let body = Limited::new(body, MAX_BODY_BYTES).collect().await;
    let unreadable = |error| {
        let cause = format!("cannot read the request: {error}");
        Error::of(ErrorKind::Limit, cause, "Send at most 64 MiB.")
    };
    asked.body = body.map_err(unreadable)?.to_bytes();

    let work = move || routes::answer(&site.workbench, &site.code, &asked);
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| {
            Err(Error::new(
                format!("the request failed: {error}"),
                "Report this as a bug.",
            ))
        })
}

fn status_of(error: &Error) -> StatusCode {
    match error.kind {
        ErrorKind::PermissionDenied => StatusCode::FORBIDDEN,
        ErrorKind::NotFound => StatusCode::NOT_FOUND,
        ErrorKind::Busy | ErrorKind::WouldOverwrite => StatusCode::CONFLICT,
        ErrorKind::Limit => StatusCode::PAYLOAD_TOO_LARGE,
        ErrorKind::Usage
        | ErrorKind::Input
        | ErrorKind::Locked
        | ErrorKind::Document
        | ErrorKind::DocumentsEdited => StatusCode::BAD_REQUEST,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}
