//! How a [keeper](super::keeper) finds its program's descendants once their parents have died.
//!
//! Linux hands such orphans to a *subreaper*, so they become the keeper's children. macOS has no
//! subreapers, but an orphan stays in its session. So there the program gets a session of its own,
//! and the keeper looks every so often for the sessions that its descendants have begun. Only a
//! process that begins one and loses its parent, both between two looks, gets away.
//!
//! As in the keeper, **nothing here may allocate, lock or panic**.

use libc::pid_t;

pub use self::system::{adopt_orphans, die_with_parent};
use super::keeper::kill;

/// More sessions than this, all alive at once, are not followed.
const MAX_SESSIONS: usize = 256;
/// Marks a free place among them.
const NONE: pid_t = 0;

/// Kills the keeper's children, and says whether it could kill any.
pub fn kill_children() -> bool {
    let mut killed_any = false;
    system::each_process(|process| {
        if is_child(process) {
            killed_any |= kill(process);
        }
    });
    killed_any
}

/// Only a child can be waited for. Its number is not given to another process until we reap it.
fn is_child(process: pid_t) -> bool {
    use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

    let only_look = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    Pid::from_raw(process).is_some_and(|pid| waitid(WaitId::Pid(pid), only_look).is_ok())
}

/// The sessions that a program and its descendants are in.
#[derive(Clone, Copy)]
pub struct Sessions([pid_t; MAX_SESSIONS]);

impl Sessions {
    /// The session that `program` leads, or is about to.
    pub fn of(program: pid_t) -> Self {
        let mut sessions = Self([NONE; MAX_SESSIONS]);
        sessions.add(program);
        sessions
    }

    /// Adds the sessions of the members' children, and forgets those that have ended, since their
    /// numbers will be given out again.
    pub fn look(&mut self) {
        let mut found = Self::of(self.0[0]);
        self.each_member(|member| {
            found.add(session_of(member));
            system::each_child(member, |child| found.add(session_of(child)));
        });
        *self = found;
    }

    /// Kills the members, and says whether it could kill any.
    pub fn kill(&mut self) -> bool {
        // A dead parent leads to no child, so every session is found first.
        for _ in 0..MAX_SESSIONS {
            let before = self.count();
            self.look();
            if self.count() <= before {
                break;
            }
        }
        let mut killed_any = false;
        self.each_member(|member| killed_any |= kill(member));
        killed_any
    }

    fn each_member(&self, mut visit: impl FnMut(pid_t)) {
        system::each_process(|process| {
            let session = session_of(process);
            if session > NONE && self.0.contains(&session) {
                visit(process);
            }
        });
    }

    fn add(&mut self, session: pid_t) {
        let mut places = self.0.iter_mut();
        let place = places.find(|place| [session, NONE].contains(place));
        if let Some(place) = place.filter(|_| session > NONE) {
            *place = session;
        }
    }

    fn count(&self) -> usize {
        self.0.iter().filter(|session| **session != NONE).count()
    }
}

/// It is negative for a process that has gone.
fn session_of(process: pid_t) -> pid_t {
    // SAFETY: the call takes no pointer.
    unsafe { libc::getsid(process) }
}

#[cfg(target_os = "linux")]
mod system {
    use std::io::Write;
    use std::mem::MaybeUninit;

    use libc::pid_t;
    use rustix::fs::{Mode, OFlags, RawDir, open};
    use rustix::process::{self, Signal};

    /// Whether orphans will be handed to this process. Emulators and sandboxes may refuse.
    pub fn adopt_orphans() -> bool {
        // Under another name it survives `killall -9 reins`, and can clean up after that.
        // SAFETY: the name ends in a NUL.
        unsafe { libc::prctl(libc::PR_SET_NAME, c"keeper".as_ptr()) };
        process::set_child_subreaper(Some(process::getpid())).is_ok()
    }

    /// For when the keeper itself is killed.
    pub fn die_with_parent() {
        process::set_parent_process_death_signal(Some(Signal::KILL)).ok();
    }

    pub fn each_process(mut visit: impl FnMut(pid_t)) {
        let Ok(processes) = open(c"/proc", OFlags::DIRECTORY, Mode::empty()) else {
            return;
        };
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut entries = RawDir::new(processes, &mut buffer);
        while let Some(Ok(entry)) = entries.next() {
            if let Ok(Ok(process)) = entry.file_name().to_str().map(str::parse) {
                visit(process);
            }
        }
    }

    /// Not every kernel lists a process's children, so all are looked at.
    pub fn each_child(parent: pid_t, mut visit: impl FnMut(pid_t)) {
        each_process(|process| {
            if parent_of(process) == Some(parent) {
                visit(process);
            }
        });
    }

    fn parent_of(process: pid_t) -> Option<pid_t> {
        let mut path = [0; 32];
        write!(&mut path[..], "/proc/{process}/stat").ok()?;
        let path = std::ffi::CStr::from_bytes_until_nul(&path).ok()?;
        let mut line = [0; 128];
        rustix::io::read(open(path, OFlags::RDONLY, Mode::empty()).ok()?, &mut line).ok()?;
        // The line begins `number (name) state parent`, and the name may hold anything.
        let after_name = line.rsplit(|byte| *byte == b')').next()?;
        let parent = after_name.split(|byte| *byte == b' ').nth(2)?;
        str::from_utf8(parent).ok()?.parse().ok()
    }
}

#[cfg(target_os = "macos")]
mod system {
    use libc::{c_int, c_void, pid_t};

    /// As many as the system allows at once.
    const MAX_PROCESSES: usize = 16_384;
    const MAX_CHILDREN: usize = 2048;

    pub fn adopt_orphans() -> bool {
        false
    }

    pub fn die_with_parent() {}

    pub fn each_process(visit: impl FnMut(pid_t)) {
        // SAFETY: the buffer has that many bytes.
        let list = |buffer, bytes| unsafe { libc::proc_listallpids(buffer, bytes) };
        each_listed::<MAX_PROCESSES>(list, visit);
    }

    pub fn each_child(parent: pid_t, visit: impl FnMut(pid_t)) {
        // SAFETY: the buffer has that many bytes.
        let list = |buffer, bytes| unsafe { libc::proc_listchildpids(parent, buffer, bytes) };
        each_listed::<MAX_CHILDREN>(list, visit);
    }

    fn each_listed<const MAX: usize>(
        list: impl FnOnce(*mut c_void, c_int) -> c_int,
        visit: impl FnMut(pid_t),
    ) {
        let mut processes: [pid_t; MAX] = [0; MAX];
        let bytes = size_of_val(&processes) as c_int;
        list(processes.as_mut_ptr().cast(), bytes);
        // Zero is the kernel, or a place that was not filled.
        let listed = processes.iter().copied();
        listed.filter(|process| *process > 0).for_each(visit);
    }
}

/// Here only the program's own process group is killed.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod system {
    use libc::pid_t;

    pub fn adopt_orphans() -> bool {
        false
    }

    pub fn die_with_parent() {}

    pub fn each_process(_: impl FnMut(pid_t)) {}

    pub fn each_child(_: pid_t, _: impl FnMut(pid_t)) {}
}
