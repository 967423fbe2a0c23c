//! Nothing is left running, on any system.

use std::io::Read;
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;

use super::commanded;
use crate::quest::Running;
use crate::support::Folder;

/// Starts a child, an orphan in a group of its own, and an orphan in a session of its own. Each
/// connects to the test and waits. The script ends when `go` exists.
const FAMILY: &str = r#"
import os, socket, subprocess, sys, time

def start(role, **how):
    return subprocess.Popen([sys.executable, "t.py", role], stdin=subprocess.DEVNULL, **how)

role = sys.argv[1]
if role == "wait":
    connection = socket.create_connection(("127.0.0.1", int(open("port").read())))
    connection.recv(1)
elif role == "group":
    start("wait", **{"preexec_fn": os.setpgrp} if os.name == "posix" else {})
elif role == "session":
    start("wait")
    time.sleep(2)
elif not os.path.exists("go"):
    start("wait")
    start("group").wait()
    # On Windows: detached, and in a new group.
    apart = {"start_new_session": True} if os.name == "posix" else {"creationflags": 0x208}
    start("session", **apart).wait()
    open("ready", "w").close()
    while not os.path.exists("go"):
        time.sleep(0.01)
"#;

/// A `reins submit` whose command has started its descendants.
struct Family {
    folder: Folder,
    reins: Running,
    /// Each closes when its process dies.
    connections: Vec<TcpStream>,
}

impl Family {
    fn start(prepare: fn(&mut Command)) -> Self {
        let folder = family_quest(600);
        let listener = listen(&folder);
        let mut command = folder.command("submit --key k --in reply");
        prepare(command.stdout(Stdio::null()).stderr(Stdio::null()));
        let reins = Running(command.spawn().unwrap());
        let connections = listener.incoming().take(3).map(Result::unwrap).collect();
        crate::quest::wait_until(|| folder.path("ready").exists());
        Self {
            folder,
            reins,
            connections,
        }
    }

    #[track_caller]
    fn assert_dead(&self) {
        self.connections.iter().for_each(assert_closed);
    }
}

fn family_quest(seconds: u32) -> Folder {
    let fault = "`t`.`exit code` does not equal 0";
    let folder = commanded("python3 t.py top", seconds, fault, json!({"id": "k"}));
    folder.write("t.py", FAMILY);
    folder.write("reply", "x");
    folder
}

fn listen(folder: &Folder) -> TcpListener {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    folder.write("port", listener.local_addr().unwrap().port().to_string());
    listener
}

#[track_caller]
fn assert_closed(mut connection: &TcpStream) {
    let patience = Duration::from_secs(60);
    connection.set_read_timeout(Some(patience)).unwrap();
    match connection.read(&mut [0]) {
        Ok(count) => assert_eq!(count, 0),
        Err(error) => assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset),
    }
}

fn none_outlives_its_command(prepare: fn(&mut Command)) {
    let mut family = Family::start(prepare);
    family.folder.write("go", "");
    assert_eq!(family.reins.code(), Some(0));
    family.assert_dead();
}

fn none_outlives_reins(prepare: fn(&mut Command)) {
    let mut family = Family::start(prepare);
    family.reins.0.kill().unwrap();
    family.assert_dead();

    family.folder.write("go", "");
    family.folder.run("submit --key k --in reply").exits(0);
    family.folder.run("verify").exits(0);
}

#[test]
fn no_descendant_outlives_its_command() {
    none_outlives_its_command(|_| {});
}

#[test]
fn no_descendant_outlives_a_killed_reins_and_the_quest_goes_on() {
    none_outlives_reins(|_| {});
}

#[test]
fn no_descendant_outlives_a_time_limit() {
    let folder = family_quest(5);
    let listener = listen(&folder);
    let run = folder.run("submit --key k --in reply").exits(1);
    assert!(run.stdout.contains("124"), "{run:?}");

    // On a busy machine, not all of them may have started by then.
    listener.set_nonblocking(true).unwrap();
    for connection in listener.incoming().map_while(Result::ok) {
        connection.set_nonblocking(false).unwrap();
        assert_closed(&connection);
    }
}

/// Linux without subreapers takes the path that macOS does.
#[cfg(target_os = "linux")]
#[test]
fn no_descendant_outlives_either_without_a_subreaper() {
    none_outlives_its_command(refuse_prctl);
    none_outlives_reins(refuse_prctl);
}

/// Has the kernel refuse `prctl`, by which a process becomes a subreaper, to all that `command`
/// starts.
#[cfg(target_os = "linux")]
fn refuse_prctl(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, BPF_W};

    let step = |code: u32, k: u32, jf: u8| libc::sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    let mut steps = [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_prctl as u32, 1),
        step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EINVAL as u32, 0),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ];
    // SAFETY: only system calls are made between fork and exec, and `steps` outlives them.
    unsafe {
        command.pre_exec(move || {
            let filter = libc::sock_fprog {
                len: steps.len() as u16,
                filter: steps.as_mut_ptr(),
            };
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            match libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &filter) {
                0 => Ok(()),
                _ => Err(std::io::Error::last_os_error()),
            }
        });
    }
}
