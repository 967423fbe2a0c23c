//! A ruling as Python sees it. Its facts and feedback are made only when they are asked for.

use std::hash::{DefaultHasher, Hash, Hasher};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use tangeul::{Fact, Outcome, Ruling};

/// What a gate made of a reply. It is true only if that is PASS.
#[pyclass(frozen, eq, module = "tangeul")]
#[derive(PartialEq)]
pub struct Verdict(pub Ruling);

impl Verdict {
    fn given(&self) -> Option<&tangeul::Verdict> {
        match &self.0 {
            Ruling::Verdict(verdict) => Some(verdict),
            Ruling::Trouble(_) => None,
        }
    }
}

#[pymethods]
impl Verdict {
    /// PASS, REVIEW, FAIL, SKIPPED or BLOCKED. It is None if there was trouble.
    #[getter]
    fn verdict(&self) -> Option<&'static str> {
        self.given().map(|verdict| verdict.outcome.name())
    }

    /// The rule that gave the verdict. A PASS has none.
    #[getter]
    fn root_cause(&self) -> Option<&str> {
        self.given()?.root_cause.as_deref()
    }

    /// Why each rule counted, with the root cause first.
    #[getter]
    fn facts<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let facts = self.given().into_iter().flat_map(|verdict| &verdict.facts);
        facts.map(|fact| fact_record(py, fact)).collect()
    }

    /// The verdict and its facts, as a model is shown them.
    #[getter]
    fn feedback(&self) -> String {
        self.0.to_string()
    }

    /// Why there is no verdict: the item or a ground is at fault, and not the reply.
    #[getter]
    fn trouble(&self) -> Option<&str> {
        match &self.0 {
            Ruling::Verdict(_) => None,
            Ruling::Trouble(why) => Some(why),
        }
    }

    /// Every attribute by its name, as for JSON or a row of a table.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let dict = PyDict::new(py);
        dict.set_item("verdict", self.verdict())?;
        dict.set_item("root_cause", self.root_cause())?;
        dict.set_item("facts", self.facts(py)?)?;
        dict.set_item("feedback", self.feedback())?;
        dict.set_item("trouble", self.trouble())?;
        Ok(dict)
    }

    fn __bool__(&self) -> bool {
        self.given().is_some_and(|it| it.outcome == Outcome::Pass)
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.feedback().hash(&mut hasher);
        hasher.finish()
    }

    fn __str__(&self) -> String {
        self.feedback()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let quoted = |text| PyString::new(py, text).repr();
        Ok(match &self.0 {
            Ruling::Trouble(why) => format!("<Verdict None, trouble={}>", quoted(why)?),
            Ruling::Verdict(verdict) => match &verdict.root_cause {
                Some(rule) => format!(
                    "<Verdict {}, root_cause={}>",
                    verdict.outcome,
                    quoted(rule)?
                ),
                None => format!("<Verdict {}>", verdict.outcome),
            },
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        let restore = py.import("_tangeul.native")?.getattr("restore_verdict")?;
        let ruling = self.given().ok_or(self.trouble());
        Ok((
            restore,
            (serde_json::to_string(&ruling).map_err(unreadable)?,),
        ))
    }
}

/// The verdict that was pickled as `json`.
#[pyfunction]
pub fn restore_verdict(json: &str) -> PyResult<Verdict> {
    let ruling: Result<_, String> = serde_json::from_str(json).map_err(unreadable)?;
    Ok(Verdict(
        ruling.map_or_else(Ruling::Trouble, Ruling::Verdict),
    ))
}

fn unreadable(error: serde_json::Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}

fn fact_record<'py>(py: Python<'py>, fact: &Fact) -> PyResult<Bound<'py, PyAny>> {
    let record = py.import("tangeul._records")?.call_method0("Fact")?;
    record.set_item("rule", fact.rule.as_str())?;
    record.set_item("where", &fact.place)?;
    record.set_item("expected", &fact.expected)?;
    record.set_item("actual", &fact.actual)?;
    record.set_item("evidence", &fact.evidence)?;
    Ok(record)
}
