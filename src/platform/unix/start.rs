//! Setting up the process of the `reins` command.

use std::io;

use tokio::runtime::Builder;
use tokio::signal::unix::{SignalKind, signal};

/// Runs `main` in a process that is set up for it.
pub fn run_as_main<T>(main: impl FnOnce() -> T) -> T {
    survive_file_size_limit().ok();
    main()
}

/// Makes a write past `ulimit -f` fail as it would on a full disk, instead of ending the process.
fn survive_file_size_limit() -> io::Result<()> {
    // The handler outlasts its runtime. Unlike ignoring the signal, it is not passed on to
    // children.
    let runtime = Builder::new_current_thread().enable_io().build()?;
    let _entered = runtime.enter();
    signal(SignalKind::from_raw(libc::SIGXFSZ)).map(drop)
}
