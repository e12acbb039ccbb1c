use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use wideberth_site::{Setup, Study};

use crate::convert::exception;
use crate::outcome::{Crop, cropped};

#[pyclass(frozen, module = "wideberth._native")]
pub(crate) struct Shifts {
    pub(crate) setup: Arc<Setup>,
    pub(crate) study: Study,
    pub(crate) title: String,
}

#[pymethods]
impl Shifts {
    /// Each fleet's JSON, and its line of text.
    fn records(&self) -> Vec<(String, String)> {
        let record = |shift| (self.study.record(shift).to_string(), Study::summary(shift));
        self.study.shifts.iter().map(record).collect()
    }

    fn svg(&self, index: usize, crop: Crop) -> PyResult<String> {
        Ok(self.study.picture(&cropped(&self.setup, crop)?, &self.study.shifts[index]).svg())
    }

    fn save_report(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let write = || {
            wideberth_map::write_atomically(
                &path,
                self.study.report(&self.setup, &self.title).as_bytes(),
            )
        };
        py.detach(write).map_err(exception)
    }
}
