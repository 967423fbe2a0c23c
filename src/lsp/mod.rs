//! `reins lsp`: a language server on standard input and output.
//!
//! It reads documents and the files that they name, and never runs or fetches anything. After an
//! edit it publishes the quick findings at once. A second thread then makes the whole check, with
//! its searches and proofs, whose findings are published if they differ.
//!
//! | File | Holds |
//! |---|---|
//! | `server` | the messages, and which documents are open |
//! | `buffer`, `positions` | one open document, and places in it as the protocol counts them |
//! | `findings` | checking, and findings and fixes as the protocol has them |
//! | `symbols` | what each name in a document stands for |
//! | `navigation`, `completion`, `rename`, `verdicts` | the answers to requests |

mod buffer;
mod completion;
mod findings;
mod navigation;
mod positions;
mod rename;
mod server;
mod symbols;
mod verdicts;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use lsp_server::Message;

use buffer::Buffer;
use findings::BufferFindings;
use server::LanguageServer;

/// How long typing must pause before the whole check begins.
const PAUSE: Duration = Duration::from_millis(150);
/// As much as a main thread has, on which `reins check` does the same work.
const CHECKER_STACK_BYTES: usize = 8 << 20;

/// What the server waits for.
enum ServerEvent {
    /// `None` when the editor has gone.
    Read(io::Result<Option<Message>>),
    Checked(CheckJob, BufferFindings),
}

/// A document as it was at one moment, to be checked in full.
struct CheckJob {
    buffer: Buffer,
    /// Tells a result that is still wanted from one that an edit has overtaken.
    stamp: u64,
}

/// Serves one editor until it leaves. Returns whether it asked for a shutdown first.
pub fn serve(out: &mut dyn Write) -> io::Result<bool> {
    let (send_event, events) = mpsc::channel();
    let (send_job, jobs) = mpsc::channel();
    let send_read = send_event.clone();
    thread::Builder::new().spawn(move || read_messages(&send_read))?;
    let checker = thread::Builder::new().stack_size(CHECKER_STACK_BYTES);
    checker.spawn(move || check_in_pauses(&jobs, &send_event))?;

    let mut server = LanguageServer::new(out, send_job);
    loop {
        // Edits that are already waiting are all taken before anything is checked.
        let event = match events.try_recv() {
            Ok(event) => event,
            Err(_) => {
                server.check_edited()?;
                events.recv().unwrap_or(ServerEvent::Read(Ok(None)))
            }
        };
        match event {
            ServerEvent::Checked(job, findings) => server.take_whole_check(&job, findings)?,
            ServerEvent::Read(read) => match read? {
                Some(Message::Request(request)) => server.answer(request)?,
                Some(Message::Notification(note)) if note.method != "exit" => server.heed(note)?,
                Some(Message::Response(_)) => {}
                Some(Message::Notification(_)) | None => return Ok(server.is_shut_down),
            },
        }
    }
}

fn read_messages(events: &Sender<ServerEvent>) {
    let mut input = io::stdin().lock();
    loop {
        let read = Message::read(&mut input);
        let is_last = !matches!(read, Ok(Some(_)));
        if events.send(ServerEvent::Read(read)).is_err() || is_last {
            return;
        }
    }
}

/// Checks the newest text of each document, whenever no edit has come for a while.
fn check_in_pauses(jobs: &Receiver<CheckJob>, events: &Sender<ServerEvent>) {
    while let Ok(first) = jobs.recv() {
        let later = std::iter::from_fn(|| jobs.recv_timeout(PAUSE).ok());
        let by_uri = |job: CheckJob| (job.buffer.uri.clone(), job);
        let newest: BTreeMap<_, _> = std::iter::once(first).chain(later).map(by_uri).collect();
        for job in newest.into_values() {
            let findings = BufferFindings::whole(&job.buffer);
            events.send(ServerEvent::Checked(job, findings)).ok();
        }
    }
}
