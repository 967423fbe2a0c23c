//! Judging from Python.

use std::path::{self, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList, PyTuple, PyType};
use tangeul::{Interrupt, Ruling, Text, Value};

use crate::error::exception;
use crate::task::worker_thread;
use crate::value::{ReplyText, read_item, wrong_type};
use crate::verdict::Verdict;

/// How many pairs are read from Python while the ones before them are judged.
const PAIRS_AT_ONCE: usize = 1024;
/// How long Ctrl-C may go unnoticed.
const SIGNAL_CHECK: Duration = Duration::from_millis(50);

/// The gate at `path`, to judge replies with. It records nothing.
///
/// It may be shared between threads, and used after a fork. A pickled one reads its path again.
#[pyclass(frozen, module = "tangeul")]
pub struct Referee {
    /// It is cloned for any work that may wait, so it never has a thread or a socket to lose in a
    /// fork, and is never interrupted itself.
    referee: tangeul::Referee,
    may_wait: bool,
    /// The gate's absolute path.
    #[pyo3(get)]
    path: PathBuf,
}

#[pymethods]
impl Referee {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let path = path::absolute(&path).unwrap_or(path);
        let opened = py.detach(|| tangeul::Referee::open(&path, None));
        let referee = opened.map_err(|error| exception(py, error))?;
        Ok(Self {
            may_wait: referee.may_wait(),
            referee,
            path,
        })
    }

    /// Judges a reply to an item. `now` is the time that the gate reads, in RFC 3339.
    #[pyo3(signature = (item, reply, *, now = None))]
    fn judge(
        &self,
        item: &Bound<'_, PyAny>,
        reply: &Bound<'_, PyAny>,
        now: Option<&str>,
    ) -> PyResult<Verdict> {
        let py = item.py();
        let item = read_item(item)?;
        let reply = ReplyText::of(reply)?;
        let reply = reply.as_str();
        let judge = |referee: &tangeul::Referee| match now {
            Some(now) => referee.judge_at(&item, reply, &now.into()),
            None => referee.judge(&item, reply),
        };
        // This takes microseconds, and getting the interpreter's lock back can take far longer.
        if !self.may_wait {
            return Ok(Verdict(judge(&self.referee)));
        }
        let (referee, interrupt) = self.for_one_call();
        let (ruling, ()) = alongside(py, &interrupt, || judge(&referee), || Ok(()))?;
        Ok(Verdict(ruling))
    }

    /// Judges each pair of an item and a reply, on every core, and gives the verdicts in order.
    #[pyo3(signature = (pairs, *, now = None))]
    fn judge_many<'py>(
        &self,
        pairs: &Bound<'py, PyAny>,
        now: Option<&str>,
    ) -> PyResult<Bound<'py, PyList>> {
        let py = pairs.py();
        let now = now.map_or_else(tangeul::load::now, Text::from);
        let (referee, interrupt) = self.for_one_call();
        let judge = |(item, reply): &(Value, String)| {
            (!interrupt.is_raised()).then(|| referee.judge_at(item, reply, &now))
        };

        let verdicts = PyList::empty(py);
        let keep = |rulings: Vec<Option<Ruling>>| {
            let mut rulings = rulings.into_iter().flatten();
            rulings.try_for_each(|ruling| verdicts.append(Verdict(ruling)))
        };
        let mut pairs = pairs.try_iter()?;
        let mut waiting = read_pairs(&mut pairs)?;
        let mut judged = Vec::new();
        while !waiting.is_empty() {
            let work = || referee.map_on_cores(&waiting, judge);
            let meanwhile = || keep(judged).and_then(|()| read_pairs(&mut pairs));
            (judged, waiting) = alongside(py, &interrupt, work, meanwhile)?;
        }
        keep(judged)?;
        Ok(verdicts)
    }

    fn __repr__(&self) -> String {
        format!("Referee({:?})", self.path)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (PathBuf,)) {
        (py.get_type::<Self>(), (self.path.clone(),))
    }
}

impl Referee {
    /// A referee that stops on an interrupt of its own.
    fn for_one_call(&self) -> (tangeul::Referee, Interrupt) {
        let interrupt = Interrupt::default();
        let mut referee = self.referee.clone();
        referee.stop_on(interrupt.clone());
        (referee, interrupt)
    }
}

/// The next few pairs, or none at the end.
fn read_pairs(pairs: &mut Bound<'_, PyIterator>) -> PyResult<Vec<(Value, String)>> {
    let mut read = Vec::new();
    for pair in pairs.take(PAIRS_AT_ONCE) {
        let pair = pair?;
        let is_sequence = pair.is_instance_of::<PyTuple>() || pair.is_instance_of::<PyList>();
        if !is_sequence || pair.len()? != 2 {
            return Err(wrong_type("each pair must be (item, reply)", &pair));
        }
        let item = read_item(&pair.get_item(0)?)?;
        read.push((item, ReplyText::of(&pair.get_item(1)?)?.into_string()));
    }
    Ok(read)
}

/// Does `work` on another thread, and `meanwhile` on this one. It then waits, without the
/// interpreter's lock. An exception, such as that of Ctrl-C, raises `interrupt` to end the work.
fn alongside<W: Send, M>(
    py: Python<'_>,
    interrupt: &Interrupt,
    work: impl FnOnce() -> W + Send,
    meanwhile: impl FnOnce() -> PyResult<M>,
) -> PyResult<(W, M)> {
    thread::scope(|scope| {
        let (is_working, mut ended) = mpsc::channel::<()>();
        let worker = worker_thread().spawn_scoped(scope, || {
            let _until_it_ends = is_working;
            work()
        })?;
        let waited = meanwhile().and_then(|done| {
            loop {
                let ended = &mut ended;
                let wait = py.detach(move || ended.recv_timeout(SIGNAL_CHECK));
                py.check_signals()?;
                if wait != Err(RecvTimeoutError::Timeout) {
                    return Ok(done);
                }
            }
        });
        if waited.is_err() {
            interrupt.raise();
        }
        match py.detach(|| worker.join()) {
            Ok(worked) => Ok((worked, waited?)),
            Err(panic) => std::panic::resume_unwind(panic),
        }
    })
}
