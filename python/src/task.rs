//! One call of a session, on a thread of its own, and what it has to tell Python.

use std::sync::mpsc::Receiver;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::Duration;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use tangeul::{Interrupt, Result, Submitted};

use crate::error::exception;
use crate::function::Call;
use crate::verdict::Verdict;

/// As much as the command's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// A thread to call the library on.
pub fn worker_thread() -> thread::Builder {
    let named = thread::Builder::new().name("tangeul".into());
    named.stack_size(STACK_BYTES)
}

/// What a task tells Python.
pub enum TaskEvent {
    /// A warning, or the reason for a wait.
    Notice(String),
    /// A loop has started with this many jobs.
    Started(usize),
    /// A function is to be called.
    Call(Call),
    Ended(Result<TaskResult>),
}

/// What a task gives at its end.
pub enum TaskResult {
    Json(String),
    Submitted(Submitted),
}

impl TaskResult {
    fn into_python(self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        match self {
            Self::Json(json) => json.into_py_any(py),
            Self::Submitted(it) => {
                (Verdict(it.ruling), &*it.key, it.state.name(), it.tries).into_py_any(py)
            }
        }
    }
}

/// An event for Python: its kind, and its content.
type NamedEvent = (&'static str, Py<PyAny>);

/// Work that has been started. Dropping it stops the work.
#[pyclass(frozen, module = "_tangeul.native")]
pub struct Task {
    pub events: Mutex<Receiver<TaskEvent>>,
    /// The last event. It is given again and again, since Ctrl-C may come just as it is returned.
    pub ending: OnceLock<NamedEvent>,
    pub interrupt: Interrupt,
    /// Raised when no function's reply is to be waited for any longer.
    pub given_up: Interrupt,
}

#[pymethods]
impl Task {
    /// The next event, or None if there is none within `seconds`.
    fn next_event(&self, py: Python<'_>, seconds: f64) -> PyResult<Option<NamedEvent>> {
        let copy = |(kind, content): &NamedEvent| (*kind, content.clone_ref(py));
        if let Some(ending) = self.ending.get() {
            return Ok(Some(copy(ending)));
        }
        let received = py.detach(|| {
            let events = self.events.lock().unwrap_or_else(PoisonError::into_inner);
            events.recv_timeout(Duration::from_secs_f64(seconds))
        });
        let Ok(event) = received else {
            return Ok(None);
        };
        Ok(Some(match event {
            TaskEvent::Notice(line) => ("notice", line.into_py_any(py)?),
            TaskEvent::Started(jobs) => ("started", jobs.into_py_any(py)?),
            TaskEvent::Call(call) => ("call", call.into_py_any(py)?),
            TaskEvent::Ended(result) => {
                let ending = match result.map(|result| result.into_python(py)) {
                    Ok(Ok(content)) => ("done", content),
                    Ok(Err(raised)) => ("failed", raised.into_value(py).into_any()),
                    Err(error) => ("failed", exception(py, error).into_value(py).into_any()),
                };
                copy(self.ending.get_or_init(|| ending))
            }
        }))
    }

    /// Starts nothing further. A loop still records the calls that are in flight.
    fn stop(&self) {
        self.interrupt.raise();
    }

    /// Stops, and waits for no function's reply.
    fn give_up(&self) {
        self.interrupt.raise();
        self.given_up.raise();
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.give_up();
    }
}
