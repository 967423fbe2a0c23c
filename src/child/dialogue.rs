//! A program that stays running, and answers each line that it is sent with a line.

use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TryRecvError};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::{Child, LINGER};
use crate::platform::ErrorOutput;

/// A running program whose standard error is ours. Its calls block, but never past their time.
/// Dropping it kills the program.
pub struct Dialogue {
    /// `None` once its input is closed.
    input: Option<UnboundedSender<String>>,
    lines: Receiver<Vec<u8>>,
    exit_code: Receiver<i32>,
    _child: Child,
}

/// Why a program gave no line.
pub enum NoLine {
    NotYet,
    OutputClosed,
}

impl Dialogue {
    /// Starts `command`. A line longer than `cap` is cut a byte after that.
    pub fn start(command: &mut Command, cap: usize) -> io::Result<Self> {
        let (child, pipes) = Child::spawn(command, ErrorOutput::Ours)?;
        let (input, to_write) = unbounded_channel();
        let (line_sender, lines) = mpsc::sync_channel(1);
        let (code_sender, exit_code) = mpsc::channel();
        let tree = child.tree.clone();
        child.runtime.spawn(write_lines(pipes.stdin, to_write));
        child
            .runtime
            .spawn(read_lines(pipes.stdout, cap, line_sender));
        child.runtime.spawn(async move {
            if let Ok(code) = tree.exit_code().await {
                code_sender.send(code).ok();
                tokio::time::sleep(LINGER).await;
            }
            tokio::task::spawn_blocking(move || tree.stop());
        });
        Ok(Self {
            input: Some(input),
            lines,
            exit_code,
            _child: child,
        })
    }

    /// Sends `line`, and waits for the next line that is not blank.
    pub fn exchange(&mut self, line: String, limit: Duration) -> Result<Vec<u8>, NoLine> {
        if let Some(input) = &self.input {
            // A program that has gone is noticed by its output closing.
            input.send(line + "\n").ok();
        }
        self.lines.recv_timeout(limit).map_err(|error| match error {
            RecvTimeoutError::Timeout => NoLine::NotYet,
            RecvTimeoutError::Disconnected => NoLine::OutputClosed,
        })
    }

    /// A line that the program has printed unasked.
    pub fn unread_line(&mut self) -> Result<Vec<u8>, NoLine> {
        self.lines.try_recv().map_err(|error| match error {
            TryRecvError::Empty => NoLine::NotYet,
            TryRecvError::Disconnected => NoLine::OutputClosed,
        })
    }

    /// Closes the program's input, and gives its exit code if it ends within `grace`.
    pub fn finish(mut self, grace: Duration) -> Option<i32> {
        self.input = None;
        self.exit_code.recv_timeout(grace).ok()
    }
}

async fn write_lines(
    mut stdin: ChildStdin,
    mut lines: UnboundedReceiver<String>,
) -> io::Result<()> {
    while let Some(line) = lines.recv().await {
        stdin.write_all(line.as_bytes()).await?;
    }
    Ok(())
}

async fn read_lines(stdout: ChildStdout, cap: usize, lines: SyncSender<Vec<u8>>) -> io::Result<()> {
    let mut reader = BufReader::new(stdout);
    loop {
        let mut line = Vec::new();
        let mut capped = (&mut reader).take(cap as u64 + 1);
        if capped.read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        if line.trim_ascii().is_empty() {
            continue;
        }
        // Sending waits for the line before to be taken, so endless output cannot fill the memory.
        let lines = lines.clone();
        let sent = tokio::task::spawn_blocking(move || lines.send(line)).await?;
        if sent.is_err() {
            return Ok(());
        }
    }
}
