//! The library's errors as the exceptions of `tangeul._errors`.

use pyo3::prelude::*;
use tangeul::Error;

/// The exception of this error's kind.
pub fn exception(py: Python<'_>, error: Error) -> PyErr {
    let diagnostics: Vec<_> = (error.diagnostics.into_iter())
        .map(|it| (it.code, it.file, it.line, it.column, it.message, it.help))
        .collect();
    let kind = format!("{:?}", error.kind);
    let arguments = (kind, error.cause, error.help, diagnostics);
    let module = py.import("tangeul._errors");
    match module.and_then(|module| module.call_method1("error_of_kind", arguments)) {
        Ok(exception) => PyErr::from_value(exception),
        Err(failure) => failure,
    }
}
