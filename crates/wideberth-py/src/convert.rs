//! Python's values in, and its exceptions out.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyList, PyString, PyTuple};
use wideberth_core::Zones;
use wideberth_settings::{Parameters, Value};
use wideberth_site::Place;

pub(crate) type Keywords<'py> = BTreeMap<String, Bound<'py, PyAny>>;

/// A footprint is a list of lists, and nothing is deeper.
const DEEPEST: usize = 2;

/// An `OSError` if a file cannot be opened, and otherwise a `ValueError`.
pub(crate) fn exception(error: impl Into<anyhow::Error>) -> PyErr {
    let error = error.into();
    let message = format!("{error:#}");
    let file = match error.downcast_ref() {
        Some(wideberth_site::Error::File(file)) => Some(file),
        _ => error.downcast_ref::<wideberth_map::Error>(),
    };
    let opened = |path: &Path| match std::fs::metadata(path)? {
        found if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        found if found.is_file() => std::fs::File::open(path).map(drop),
        _ => Ok(()),
    };
    match file.filter(|file| !file.path.as_os_str().is_empty()).map(|file| opened(&file.path)) {
        Some(Err(cause)) => io::Error::new(cause.kind(), message).into(),
        _ => PyValueError::new_err(message),
    }
}

/// A position, or the name of one of the places among `rules`.
pub(crate) fn place(name: &str, given: &Bound<'_, PyAny>, rules: &Zones) -> PyResult<Place> {
    if let Ok(word) = given.extract::<String>() {
        return Place::named(&word, rules)
            .map_err(|cause| PyValueError::new_err(format!("{name}: {cause}")));
    }
    let numbers = given.extract::<Vec<f64>>().unwrap_or_default();
    Place::new(&numbers)
        .map_err(|cause| PyValueError::new_err(format!("{name} is {given:?}, but {cause}")))
}

pub(crate) fn places(name: &str, given: &Bound<'_, PyAny>, rules: &Zones) -> PyResult<Vec<Place>> {
    let items =
        given.try_iter().ok().filter(|_| !given.is_instance_of::<PyString>()).ok_or_else(|| {
            PyValueError::new_err(format!(
                "{name} is {given:?}, but must be a list or an array of positions"
            ))
        })?;
    items
        .enumerate()
        .map(|(index, item)| place(&format!("{name}[{index}]"), &item?, rules))
        .collect()
}

/// The starts, each with its goal.
pub(crate) fn trips(
    starts: &Bound<'_, PyAny>,
    goals: &Bound<'_, PyAny>,
    rules: &Zones,
) -> PyResult<Vec<(Place, Place)>> {
    let starts = places("starts", starts, rules)?;
    let goals = places("goals", goals, rules)?;
    if starts.len() != goals.len() {
        let message = format!("there are {} starts, but {} goals", starts.len(), goals.len());
        return Err(PyValueError::new_err(message));
    }
    Ok(starts.into_iter().zip(goals).collect())
}

pub(crate) fn options(keywords: Keywords<'_>) -> PyResult<Parameters> {
    let option = |(name, given): (String, Bound<'_, PyAny>)| match value(&given, 0) {
        Some(value) => Ok((name, value)),
        None => Err(PyValueError::new_err(format!("{name} is {given:?}, which no option can be"))),
    };
    keywords.into_iter().map(option).collect()
}

fn value(given: &Bound<'_, PyAny>, depth: usize) -> Option<Value> {
    // That makes plain values of numpy's arrays and scalars.
    let given = &given.call_method0("tolist").unwrap_or_else(|_| given.clone());
    if given.is_instance_of::<PyBool>() {
        return given.extract().map(Value::Bool).ok();
    }
    if depth < DEEPEST && (given.is_instance_of::<PyList>() || given.is_instance_of::<PyTuple>()) {
        let items = given.try_iter().ok()?.map(|item| value(&item.ok()?, depth + 1));
        return items.collect::<Option<_>>().map(Value::List);
    }
    let number = given.extract().map(Value::Integer).or_else(|_| given.extract().map(Value::Float));
    number.or_else(|_| given.extract().map(Value::Text)).ok()
}
