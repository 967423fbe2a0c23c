//! The console's events that reins handles.

use std::io;

use tokio::runtime::{Builder, Runtime};
use tokio::signal::windows::{CtrlBreak, CtrlC, CtrlClose, ctrl_break, ctrl_c, ctrl_close};

/// The events that ask reins to stop. While this exists, Ctrl-C and Ctrl-Break do not end the
/// process. A window that is closed ends it about five seconds later, whatever it does.
pub struct StopSignals {
    interrupt: CtrlC,
    break_key: CtrlBreak,
    close: CtrlClose,
    runtime: Runtime,
}

impl StopSignals {
    /// Starts listening. An event that comes before the first wait is kept for it.
    pub fn listen() -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_io().build()?;
        let entered = runtime.enter();
        let interrupt = ctrl_c()?;
        let break_key = ctrl_break()?;
        let close = ctrl_close()?;
        drop(entered);
        Ok(Self {
            interrupt,
            break_key,
            close,
            runtime,
        })
    }

    /// Blocks until an event comes.
    pub fn wait(&mut self) {
        self.runtime.block_on(async {
            tokio::select! {
                _ = self.interrupt.recv() => {}
                _ = self.break_key.recv() => {}
                _ = self.close.recv() => {}
            }
        });
    }
}
