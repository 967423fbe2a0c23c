//! A Python function as a model. Each call is handed to Python as an event, and waited for.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use pyo3::prelude::*;
use tangeul::{Error, ErrorKind, Interrupt, Model, ModelError, ModelReply, Request};

use crate::task::TaskEvent;
use crate::value::ReplyText;

/// How soon a call notices that it was given up.
const GIVE_UP_CHECK: Duration = Duration::from_millis(100);

/// What the loop must know of a function.
#[derive(FromPyObject)]
pub struct Function {
    name: String,
    default_jobs: usize,
}

pub struct FunctionModel {
    pub function: Function,
    pub is_stronger: bool,
    pub events: Sender<TaskEvent>,
    pub given_up: Interrupt,
}

impl Model for FunctionModel {
    fn name(&self) -> &str {
        &self.function.name
    }

    fn default_jobs(&self) -> usize {
        self.function.default_jobs
    }

    fn generate(&self, request: &Request) -> Result<ModelReply, ModelError> {
        let (sender, receiver) = mpsc::channel();
        let call = Call {
            key: request.key.to_string(),
            system: request.system.clone(),
            prompt: request.prompt.clone(),
            schema: request.schema().map(|schema| schema.to_json()),
            workspace: request.workspace.as_ref().map(|it| it.path().to_owned()),
            is_stronger: self.is_stronger,
            sender,
        };
        self.events.send(TaskEvent::Call(call)).ok();
        loop {
            match receiver.recv_timeout(GIVE_UP_CHECK) {
                Ok(Some(reply)) => return Ok(reply.into()),
                Err(RecvTimeoutError::Timeout) if !self.given_up.is_raised() => {}
                // A fatal failure stops the loop, and leaves the item as it was.
                Ok(None) | Err(_) => {
                    let cause = format!("`{}` gave no reply", self.name());
                    let error = Error::of(ErrorKind::Model, cause, "Run the quest again.");
                    return Err(ModelError::Fatal(error));
                }
            }
        }
    }
}

/// A request that waits for a function's reply.
#[pyclass(frozen, module = "_tangeul.native")]
pub struct Call {
    #[pyo3(get)]
    key: String,
    #[pyo3(get)]
    system: String,
    #[pyo3(get)]
    prompt: String,
    /// The reply's JSON Schema, as JSON.
    #[pyo3(get)]
    schema: Option<String>,
    #[pyo3(get)]
    workspace: Option<PathBuf>,
    /// Whether it is for the function that the turn escalates to.
    #[pyo3(get)]
    is_stronger: bool,
    sender: Sender<Option<String>>,
}

#[pymethods]
impl Call {
    /// Has the gate judge this reply, unless the call has been given up.
    fn reply(&self, reply: &Bound<'_, PyAny>) -> PyResult<()> {
        let reply = ReplyText::of(reply)?.into_string();
        self.sender.send(Some(reply)).ok();
        Ok(())
    }

    /// Stops the loop, and records nothing for this call.
    fn fail(&self) {
        self.sender.send(None).ok();
    }
}
