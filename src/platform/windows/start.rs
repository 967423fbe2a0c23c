//! Setting up the process of the `reins` command.

/// What the main thread has on Linux and macOS. Here it has an eighth of that.
const STACK_BYTES: usize = 8 << 20;

/// Runs `main` in a process that is set up for it.
pub fn run_as_main<T>(main: impl FnOnce() -> T) -> T {
    // Until it is asked, the console shows the codes for colours as text.
    anstyle_query::windows::enable_ansi_colors();
    stacker::grow(STACK_BYTES, main)
}
