//! Setting up the process of the `reins` command.

use std::{panic, thread};

/// What the main thread has on Linux and macOS. Here it has an eighth of that.
const STACK_BYTES: usize = 8 << 20;

/// Runs `main` in a process that is set up for it.
pub fn run_as_main<T: Send>(main: impl FnOnce() -> T + Send) -> T {
    // Until it is asked, the console shows the codes for colours as text.
    anstyle_query::windows::enable_ansi_colors();
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES);
        let thread = thread.name("main".to_owned()).spawn_scoped(scope, main);
        let ended = thread.expect("a new process can start a thread").join();
        ended.unwrap_or_else(|why| panic::resume_unwind(why))
    })
}
