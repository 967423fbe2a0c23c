//! The arguments of `Session.run`, as a plan.

use std::num::NonZeroU32;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tangeul::{Dollars, Error, ErrorKind, ModelOptions, Plan};

use crate::error::exception;

/// The longest time that may be given, as for the command: a year.
const MAX_SECONDS: f64 = 366.0 * 24.0 * 60.0 * 60.0;

/// The plan that these arguments give, by their names.
pub fn read_plan(options: &Bound<'_, PyDict>) -> PyResult<Plan> {
    let defaults = ModelOptions::default();
    Ok(Plan {
        model: option(options, "model")?,
        escalate_to: option(options, "escalate_to")?,
        jobs: option(options, "jobs")?,
        max_items: option(options, "max_items")?,
        max_tokens: option(options, "max_tokens")?,
        max_cost: dollars(options, "max_cost")?,
        batch: option(options, "batch")?.unwrap_or_default(),
        settings: ModelOptions {
            timeout: seconds(options, "timeout")?.unwrap_or(defaults.timeout),
            patience: seconds(options, "patience")?.unwrap_or(defaults.patience),
            requests_per_minute: option::<NonZeroU32>(options, "rpm")?.map(u32::from),
            base_url: option(options, "base_url")?,
            ..defaults
        },
        ..Plan::default()
    })
}

/// The argument `name`, unless it is `None`.
pub fn option<'py, T: FromPyObjectOwned<'py>>(
    options: &Bound<'py, PyDict>,
    name: &str,
) -> PyResult<Option<T>> {
    let given = options.as_any().get_item(name)?;
    given.extract().map_err(|_| unfit(&given, name))
}

fn seconds(options: &Bound<'_, PyDict>, name: &str) -> PyResult<Option<Duration>> {
    match option(options, name)? {
        Some(seconds @ 0.0..=MAX_SECONDS) => Ok(Some(Duration::from_secs_f64(seconds))),
        Some(_) => Err(unfit(&options.as_any().get_item(name)?, name)),
        None => Ok(None),
    }
}

/// An amount is read as it prints, so that a float or a `Decimal` keeps its digits.
fn dollars(options: &Bound<'_, PyDict>, name: &str) -> PyResult<Option<Dollars>> {
    let given = options.as_any().get_item(name)?;
    let amount = (!given.is_none()).then(|| given.to_string().parse());
    amount.transpose().map_err(|_| unfit(&given, name))
}

fn unfit(given: &Bound<'_, PyAny>, name: &str) -> PyErr {
    let error = Error::of(
        ErrorKind::Usage,
        format!("`{name}` cannot be {given:?}"),
        "`reins loop --help` describes each option. A time is in seconds, and a cost in dollars.",
    );
    exception(given.py(), error)
}
