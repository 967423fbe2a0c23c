//! A session whose calls are tasks. `tangeul.Session` starts them, and waits for them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{self, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Serialize;
use tangeul::{
    Adopt, Conclusion, Cost, Cursor, Error, ErrorKind, Interrupt, Location, Options, Places,
    Records, Result, Rows, Session, Stopped, Summary, Tally, Value, Watcher,
};

use crate::error::exception;
use crate::function::{Function, FunctionModel};
use crate::plan::{option, read_plan};
use crate::task::{Task, TaskEvent, TaskResult, worker_thread};
use crate::value::{ReplyText, read_item};

/// How many results are read from the Log at once.
const RESULTS_AT_ONCE: usize = 1000;

/// A quest whose documents have been read, with its connection to the Log.
#[pyclass(frozen, module = "_tangeul.native")]
pub struct OpenSession {
    session: Arc<Mutex<Session>>,
    /// Where the session's notices go: to the task that last had it.
    listener: Arc<Mutex<Sender<TaskEvent>>>,
    places: Places,
}

/// What a task's work has beside the session.
struct TaskContext {
    events: Sender<TaskEvent>,
    interrupt: Interrupt,
    given_up: Interrupt,
}

#[pymethods]
impl OpenSession {
    #[new]
    fn new(
        py: Python<'_>,
        quest: PathBuf,
        log: Option<&str>,
        out: Option<PathBuf>,
        turn: Option<PathBuf>,
        adopt: bool,
    ) -> PyResult<Self> {
        let listener = Arc::new(Mutex::new(mpsc::channel().0));
        let notified = listener.clone();
        let options = Options {
            adopt: if adopt { Adopt::Always } else { Adopt::IfLocal },
            notify: Arc::new(move |line| {
                let listener = notified.lock().unwrap_or_else(PoisonError::into_inner);
                listener.send(TaskEvent::Notice(line.into())).ok();
            }),
            ..Options::default()
        };
        let open = || {
            let mut places = Places::new(quest, log, out)?;
            // The caller may change its folder at any time.
            if let Location::File(file) = &mut places.log {
                *file = path::absolute(&file).map_err(|error| Error::file("find", file, &error))?;
            }
            places.turn = turn;
            Session::open(places, options)
        };
        let session = py.detach(open).map_err(|error| exception(py, error))?;
        Ok(Self {
            places: session.places().clone(),
            session: Arc::new(Mutex::new(session)),
            listener,
        })
    }

    /// The absolute path of the Log, if it is a file.
    #[getter]
    fn log_file(&self) -> Option<&str> {
        self.places.log.file()?.to_str()
    }

    fn scan_files(&self, files: Vec<PathBuf>) -> PyResult<Task> {
        self.start(move |session, _| json(&session.scan(&files)?))
    }

    fn scan_rows(&self, source: &Bound<'_, PyAny>) -> PyResult<Task> {
        let py = source.py();
        let mut rows = Rows::default();
        for row in source.try_iter()? {
            let pushed = rows.push(&read_item(&row?)?);
            pushed.map_err(|error| exception(py, error))?;
            py.check_signals()?;
        }
        self.start(move |session, _| json(&session.scan_rows(rows)?))
    }

    fn next(&self, key: Option<String>, claim: bool) -> PyResult<Task> {
        self.start(move |session, _| json(&session.next(key.as_deref(), claim)?))
    }

    fn submit(&self, key: String, reply: &Bound<'_, PyAny>) -> PyResult<Task> {
        let reply = ReplyText::of(reply)?.into_string();
        self.start(move |session, _| session.submit(&key, &reply).map(TaskResult::Submitted))
    }

    fn run(&self, options: &Bound<'_, PyDict>) -> PyResult<Task> {
        let plan = read_plan(options)?;
        let function = option(options, "function")?;
        let stronger_function = option(options, "stronger_function")?;
        self.start(move |session, context| {
            session.use_named_models();
            if let Some(function) = function {
                session.use_model(context.model(function, false));
            }
            if let Some(function) = stronger_function {
                session.use_stronger_model(context.model(function, true));
            }
            summary_json(session.run(&plan, context)?)
        })
    }

    fn status(&self) -> PyResult<Task> {
        let places = self.places.clone();
        spawn(move |_| json(&Records::new(places).status()?))
    }

    /// Like `status`, it has a connection of its own, and so need not wait for a loop.
    fn results(&self) -> PyResult<Task> {
        let places = self.places.clone();
        spawn(move |context| results_json(Records::new(places), &context.interrupt))
    }
}

impl OpenSession {
    /// Starts `work`, which has the session once no other task does.
    fn start(
        &self,
        work: impl FnOnce(&mut Session, &mut TaskContext) -> Result<TaskResult> + Send + 'static,
    ) -> PyResult<Task> {
        let session = self.session.clone();
        let listener = self.listener.clone();
        spawn(move |context| {
            let mut session = session.lock().map_err(|_| panicked())?;
            stop_if_raised(&context.interrupt)?;
            *listener.lock().unwrap_or_else(PoisonError::into_inner) = context.events.clone();
            session.stop_on(context.interrupt.clone());
            work(&mut session, context)
        })
    }
}

fn spawn(
    work: impl FnOnce(&mut TaskContext) -> Result<TaskResult> + Send + 'static,
) -> PyResult<Task> {
    let (sender, receiver) = mpsc::channel();
    let task = Task {
        events: Mutex::new(receiver),
        ending: OnceLock::new(),
        interrupt: Interrupt::default(),
        given_up: Interrupt::default(),
    };
    let mut context = TaskContext {
        events: sender,
        interrupt: task.interrupt.clone(),
        given_up: task.given_up.clone(),
    };
    worker_thread().spawn(move || {
        let result = catch_unwind(AssertUnwindSafe(|| work(&mut context)));
        let result = result.unwrap_or_else(|_| Err(panicked()));
        context.events.send(TaskEvent::Ended(result)).ok();
    })?;
    Ok(task)
}

impl TaskContext {
    fn model(&self, function: Function, is_stronger: bool) -> Arc<FunctionModel> {
        Arc::new(FunctionModel {
            function,
            is_stronger,
            events: self.events.clone(),
            given_up: self.given_up.clone(),
        })
    }
}

impl Watcher for TaskContext {
    fn started(&mut self, _tally: &Tally, _model: &str, jobs: usize) {
        self.events.send(TaskEvent::Started(jobs)).ok();
    }
}

fn summary_json(summary: Summary) -> Result<TaskResult> {
    #[derive(Serialize)]
    struct SummaryJson<'a> {
        stopped: &'static str,
        status: &'a Tally,
        attempts: u64,
        tokens: u64,
        tokens_estimated: bool,
        cost: Cost,
        last_trouble: Option<&'a str>,
        rechecked: Option<&'a tangeul::Rechecked>,
    }

    if let Stopped::Failed(error) = summary.stopped {
        return Err(error);
    }
    let progress = &summary.progress;
    json(&SummaryJson {
        stopped: summary.stopped.name(),
        status: &progress.tally,
        attempts: progress.own.attempts(),
        tokens: progress.spent.tokens,
        tokens_estimated: progress.spent.estimated,
        cost: progress.spent.cost,
        last_trouble: progress.last_trouble.as_ref().map(|it| &*it.detail),
        rechecked: summary.rechecked.as_ref(),
    })
}

/// A line for each concluded item that the turn did not withhold.
fn results_json(mut records: Records, interrupt: &Interrupt) -> Result<TaskResult> {
    #[derive(Serialize)]
    struct ResultJson<'a> {
        #[serde(flatten)]
        conclusion: &'a Conclusion,
        answer: Option<&'a Value>,
    }

    let mut lines = String::new();
    let mut cursor = Cursor::START;
    loop {
        stop_if_raised(interrupt)?;
        let page = records.results(cursor, RESULTS_AT_ONCE)?;
        if page.results.is_empty() {
            return Ok(TaskResult::Json(lines));
        }
        for conclusion in page.results.iter().filter(|it| !it.withheld) {
            let answer = conclusion.answer();
            lines += &json_text(&ResultJson { conclusion, answer })?;
            lines.push('\n');
        }
        cursor = page.next;
    }
}

fn json(value: &impl Serialize) -> Result<TaskResult> {
    json_text(value).map(TaskResult::Json)
}

fn json_text(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::new(error.to_string(), "Report this bug."))
}

fn stop_if_raised(interrupt: &Interrupt) -> Result<()> {
    if interrupt.is_raised() {
        let cause = "the call was interrupted";
        return Err(Error::of(ErrorKind::Interrupted, cause, "Make it again."));
    }
    Ok(())
}

fn panicked() -> Error {
    let help = "Report this bug, and open the session again. The Log is whole.";
    Error::new("reins has panicked", help)
}
