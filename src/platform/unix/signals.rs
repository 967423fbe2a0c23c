//! The signals that reins handles.

use std::io;

use tokio::runtime::{Builder, Runtime};
use tokio::signal::unix::{Signal, SignalKind, signal};

/// The signals that ask reins to stop. While this exists, and afterwards, they do not end the
/// process.
pub struct StopSignals {
    interrupt: Signal,
    terminate: Signal,
    /// `None` when reins was started with SIGHUP ignored, as under `nohup`.
    hangup: Option<Signal>,
    runtime: Runtime,
}

impl StopSignals {
    /// Starts listening. A signal that comes before the first wait is kept for it.
    pub fn listen() -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_io().build()?;
        let entered = runtime.enter();
        let interrupt = signal(SignalKind::interrupt())?;
        let terminate = signal(SignalKind::terminate())?;
        let hangup = if is_ignored(libc::SIGHUP) {
            None
        } else {
            Some(signal(SignalKind::hangup())?)
        };
        drop(entered);
        Ok(Self {
            interrupt,
            terminate,
            hangup,
            runtime,
        })
    }

    /// Blocks until a signal comes. SIGHUP counts only for the first wait: a closing terminal sends
    /// it twice, once from the shell and once from the kernel, and nobody means that as "hurry".
    pub fn wait(&mut self) {
        let hangup = self.hangup.take();
        let hung_up = async { hangup?.recv().await };
        self.runtime.block_on(async {
            tokio::select! {
                // systemd sends SIGTERM and SIGHUP together, and they are one request.
                biased;
                _ = self.interrupt.recv() => {}
                _ = self.terminate.recv() => {}
                Some(()) = hung_up => {}
            }
        });
    }
}

fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
