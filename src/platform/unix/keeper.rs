//! The keeper: a small process between reins and each program, which sees that nothing is left
//! running.
//!
//! ```text
//! reins <--lifeline--> keeper --> program --> its descendants
//! ```
//!
//! Killing a process group is not enough: `timeout` and `setsid` leave the group, and a reins that
//! gets SIGKILL can kill nothing. So the keeper follows the program's
//! [descendants](super::descendants), and waits for the lifeline, a socket, to close, as it does
//! when reins asks or dies. Then it kills them, in rounds, until none is left.
//!
//! The keeper is a fork of reins that never calls exec, so programs that use reins as a library
//! need no helper on disk. Another thread may have held any lock at the fork. **Nothing here may
//! allocate, lock or panic**; it makes system calls only.

use std::os::fd::RawFd;
use std::time::Duration;
use std::{io, mem, ptr};

use libc::{c_int, pid_t, sigset_t, timespec};

use super::descendants::{self, Sessions};

/// Where the keeper moves its end of the lifeline. It has no other file open.
const LIFELINE: RawFd = 0;
/// The keeper waits this many pauses for killed processes to go. One that is stuck in the kernel
/// must not hold reins up for good.
const MAX_PAUSES: u32 = 2000;
const PAUSE: Duration = Duration::from_millis(1);
/// How often [`Sessions`] are looked for.
const BETWEEN_LOOKS: timespec = timespec {
    tv_sec: 0,
    tv_nsec: 100_000_000,
};

/// Forks. The new process returns, to become the program. The calling one becomes its keeper.
///
/// # Safety
///
/// Call it only between fork and exec, with `lifeline` open.
pub(super) unsafe fn fork_program(lifeline: RawFd) -> io::Result<()> {
    // The keeper has reins's signal handlers, which must not run, and has to outlive `killall
    // reins`.
    let usual_signals = set_blocked_signals(&all_signals());
    let adopts_orphans = descendants::adopt_orphans();
    // SAFETY: the handler does nothing, and this process has one thread.
    let program = unsafe {
        libc::signal(libc::SIGCHLD, wake_up as *const () as libc::sighandler_t);
        libc::fork()
    };
    match program {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            // A program that signals its own group must not hit its keeper.
            if adopts_orphans {
                rustix::process::setpgid(None, None)?;
            } else {
                rustix::process::setsid()?;
            }
            descendants::die_with_parent();
            set_blocked_signals(&usual_signals);
            Ok(())
        }
        // SAFETY: nothing that owns one of this process's files will run again.
        _ => unsafe {
            // Copies of reins's pipes, sockets and locks would keep them open.
            libc::dup2(lifeline, LIFELINE);
            close_files_from(LIFELINE + 1);
            keep(program, (!adopts_orphans).then(|| Sessions::of(program)));
            libc::_exit(0)
        },
    }
}

/// Reports the program's exit code, waits until reins lets go, and then kills all that is left.
/// There are `sessions` to follow if orphans are not handed to the keeper.
fn keep(program: pid_t, mut sessions: Option<Sessions>) {
    let mut has_ended = false;
    loop {
        match reap() {
            Reaped::Child { pid, code } if pid == program => {
                has_ended = true;
                // SAFETY: the buffer is the one byte that is written.
                unsafe { libc::write(LIFELINE, ptr::from_ref(&code).cast(), 1) };
            }
            Reaped::Child { .. } => {}
            Reaped::NoChildren if sessions.is_none() => break,
            Reaped::AllRunning | Reaped::NoChildren => {
                if wait_for_lifeline(sessions.is_some().then_some(&BETWEEN_LOOKS)) {
                    break;
                }
                sessions.iter_mut().for_each(Sessions::look);
            }
        }
    }
    // This comes first, while the descendants still have their parents.
    if let Some(sessions) = &mut sessions {
        kill_in_rounds(|_| sessions.kill());
    }
    kill(-program);
    if !has_ended {
        // It may have left its group, or not have made it yet.
        kill(program);
    }
    kill_in_rounds(|has_children| has_children && descendants::kill_children());
}

/// Calls `kill_some` until it kills nothing, since what is dying may yet leave more behind. What
/// cannot be killed belongs to another user, as after `sudo`. It is told whether the keeper has
/// children left.
fn kill_in_rounds(mut kill_some: impl FnMut(bool) -> bool) {
    let mut pauses = 0;
    while pauses < MAX_PAUSES {
        let has_children = match reap() {
            Reaped::Child { .. } => continue,
            Reaped::AllRunning => true,
            Reaped::NoChildren => false,
        };
        if !kill_some(has_children) {
            return;
        }
        std::thread::sleep(PAUSE);
        pauses += 1;
    }
}

/// Whether the signal could be sent. A negative `pid` names a process group.
pub(super) fn kill(pid: pid_t) -> bool {
    // SAFETY: the call takes no pointer.
    unsafe { libc::kill(pid, libc::SIGKILL) == 0 }
}

enum Reaped {
    /// `code` is 128 + n after signal n.
    Child {
        pid: pid_t,
        code: u8,
    },
    AllRunning,
    NoChildren,
}

/// Collects one child that has ended, without waiting.
fn reap() -> Reaped {
    let mut status = 0;
    // SAFETY: `status` is valid for the call.
    match unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG) } {
        -1 => Reaped::NoChildren,
        0 => Reaped::AllRunning,
        pid => {
            let code = if libc::WIFEXITED(status) {
                libc::WEXITSTATUS(status)
            } else {
                128 + libc::WTERMSIG(status)
            };
            Reaped::Child {
                pid,
                code: code as u8,
            }
        }
    }
}

/// Waits until the lifeline closes, a child ends or the time is up, and says whether it was the
/// first. SIGCHLD is let through only during the wait, so none is missed just before it.
fn wait_for_lifeline(time: Option<&timespec>) -> bool {
    let mut blocked = all_signals();
    // SAFETY: all zeros is an empty `fd_set`, and every pointer is valid or null.
    let ready = unsafe {
        libc::sigdelset(&mut blocked, libc::SIGCHLD);
        let mut readable: libc::fd_set = mem::zeroed();
        libc::FD_SET(LIFELINE, &mut readable);
        libc::pselect(
            LIFELINE + 1,
            &mut readable,
            ptr::null_mut(),
            ptr::null_mut(),
            time.map_or(ptr::null(), ptr::from_ref),
            &blocked,
        )
    };
    let was_signalled =
        ready == -1 && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted;
    // reins never writes to the lifeline, so it is readable only once it is closed.
    ready != 0 && !was_signalled
}

/// A signal interrupts a wait only if it has a handler.
extern "C" fn wake_up(_signal: c_int) {}

fn all_signals() -> sigset_t {
    // SAFETY: the set is filled before it is read.
    unsafe {
        let mut signals = mem::zeroed();
        libc::sigfillset(&mut signals);
        signals
    }
}

/// Gives the signals that were blocked before.
fn set_blocked_signals(signals: &sigset_t) -> sigset_t {
    let mut before = *signals;
    // SAFETY: both sets are valid for the call.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, signals, &mut before) };
    before
}

/// # Safety
///
/// None of the files may be used again.
unsafe fn close_files_from(first: RawFd) {
    // SAFETY: the caller gives the files up.
    unsafe {
        #[cfg(target_os = "linux")]
        if libc::syscall(libc::SYS_close_range, first, c_int::MAX, 0) == 0 {
            return;
        }
        // The limit on open files may be in the billions. Numbers are given out from the lowest.
        for file in first..libc::getdtablesize().min(1 << 16) {
            libc::close(file);
        }
    }
}
