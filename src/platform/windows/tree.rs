//! A process tree as a job object.
//!
//! All that a process in a job starts is in the job too, and cannot leave. Only reins has a handle
//! to it, and Windows kills the job's processes when that closes, as it does however reins ends.

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::time::Duration;
use std::{io, ptr};

use tokio::process::{Child, Command};
use tokio::sync::Mutex;
use windows_sys::Win32::Foundation::{
    ERROR_BAD_EXE_FORMAT, ERROR_EXE_MACHINE_TYPE_MISMATCH, ERROR_FILENAME_EXCED_RANGE, HANDLE,
    NTSTATUS,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicAccountingInformation,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_SUSPENDED,
};

use super::checked;
use super::programs::check_batch_arguments;
use crate::platform::{ErrorOutput, Pipes};

/// The exit code of a killed process, as on the other systems.
const KILLED: u32 = 128 + 9;
/// Killed processes get this many pauses to go. One that is stuck in the kernel must not hold reins
/// up for good.
const MAX_PAUSES: u32 = 2000;
const PAUSE: Duration = Duration::from_millis(1);

#[link(name = "ntdll")]
unsafe extern "system" {
    /// The documented way needs the first thread's handle, which the standard library keeps.
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// What a [`ProcessTree`](crate::platform::ProcessTree) is on this system.
pub struct Tree {
    /// The program's number.
    pub root: u32,
    program: Mutex<Child>,
    job: JobObject,
}

impl Tree {
    pub fn spawn(command: &mut Command, errors: ErrorOutput) -> io::Result<(Self, Pipes)> {
        check_batch_arguments(command.as_std())?;
        let job = JobObject::new()?;
        // With a hidden console of its own it outlives our window's closing, so its death is never
        // recorded as its outcome. But it could not write to our console from there.
        let apart = match errors {
            ErrorOutput::Piped => CREATE_NO_WINDOW,
            ErrorOutput::Ours => CREATE_NEW_PROCESS_GROUP,
        };
        // It must start nothing before it is in the job.
        command.creation_flags(CREATE_SUSPENDED | apart);
        let mut program = command.kill_on_drop(true).spawn().map_err(explained)?;
        job.start(program.raw_handle().ok_or(io::ErrorKind::NotFound)?)?;

        let pipes = Pipes {
            stdin: program.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?,
            stdout: program.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?,
            stderr: program.stderr.take(),
        };
        let tree = Self {
            root: program.id().unwrap_or_default(),
            program: Mutex::new(program),
            job,
        };
        Ok((tree, pipes))
    }

    pub async fn exit_code(&self) -> io::Result<i32> {
        let status = self.program.lock().await.wait().await?;
        status.code().ok_or_else(|| io::Error::other("it was lost"))
    }

    /// Until a process has gone, its files and its folder cannot be removed.
    pub fn kill_and_wait(&self) {
        self.job.kill();
        for _ in (0..MAX_PAUSES).take_while(|_| self.job.has_processes()) {
            std::thread::sleep(PAUSE);
        }
    }
}

/// A failure to start, in the kind that it has on other systems and in words that name its cause.
fn explained(error: io::Error) -> io::Error {
    use io::ErrorKind::{ArgumentListTooLong, NotFound};

    let (kind, why) = match error.raw_os_error().map(i32::cast_unsigned) {
        Some(ERROR_FILENAME_EXCED_RANGE) => (
            ArgumentListTooLong,
            "Windows takes at most 32,767 characters of arguments",
        ),
        Some(ERROR_BAD_EXE_FORMAT | ERROR_EXE_MACHINE_TYPE_MISMATCH) => (
            NotFound,
            "it is no Windows program; name a script's interpreter before it",
        ),
        _ => return error,
    };
    io::Error::new(kind, why)
}

struct JobObject(OwnedHandle);

impl JobObject {
    fn new() -> io::Result<Self> {
        // SAFETY: both pointers may be null, and nothing else owns the handle.
        let handle =
            unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
        let job = Self(handle.try_into().map_err(|_| io::Error::last_os_error())?);

        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // A program that crashes would otherwise wait behind a dialog until its time is up.
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        // SAFETY: the pointer and the size are those of the type that the class names.
        checked(unsafe {
            SetInformationJobObject(
                job.0.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                ptr::from_ref(&limits).cast(),
                size_of_val(&limits) as u32,
            )
        })?;
        Ok(job)
    }

    /// Takes in a suspended process, and lets it run.
    fn start(&self, process: HANDLE) -> io::Result<()> {
        // SAFETY: neither call takes a pointer to memory.
        let status = unsafe {
            checked(AssignProcessToJobObject(self.0.as_raw_handle(), process))?;
            NtResumeProcess(process)
        };
        if status < 0 {
            return Err(io::Error::other(format!("it did not start: {status:#x}")));
        }
        Ok(())
    }

    fn kill(&self) {
        // SAFETY: the handle is open for as long as `self` lives.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), KILLED) };
    }

    fn has_processes(&self) -> bool {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: the pointer and the size are those of the type that the class names.
        unsafe {
            QueryInformationJobObject(
                self.0.as_raw_handle(),
                JobObjectBasicAccountingInformation,
                ptr::from_mut(&mut counts).cast(),
                size_of::<JOBOBJECT_BASIC_ACCOUNTING_INFORMATION>() as u32,
                ptr::null_mut(),
            )
        };
        counts.ActiveProcesses > 0
    }
}
