//! The answers of whole tasks, each with its JSON, its text and its picture.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use wideberth_core::Costmap;
use wideberth_site::{Covered, Lanes, Setup, Toured, illustrate};

use crate::convert::exception;
use crate::outcome::{Crop, cropped};

pub(crate) enum Done {
    Cover(Box<Covered>),
    Tour(Box<Toured>),
    Lanes(Lanes),
}

#[pyclass(frozen, module = "wideberth._native")]
pub(crate) struct Task {
    pub(crate) setup: Arc<Setup>,
    pub(crate) costmap: Costmap,
    pub(crate) done: Done,
}

#[pymethods]
impl Task {
    /// Its JSON and its text.
    fn record(&self) -> PyResult<(String, String)> {
        let json = |record| serde_json::to_string(&record).map_err(exception);
        Ok(match &self.done {
            Done::Cover(covered) => {
                (json(covered.record(&self.setup))?, covered.describe(&self.setup))
            }
            Done::Tour(toured) => (json(toured.record(&self.setup))?, toured.describe(&self.setup)),
            Done::Lanes(lanes) => (lanes.record().to_string(), lanes.describe()),
        })
    }

    fn svg(&self, crop: Crop) -> PyResult<String> {
        let (setup, costmap) = (cropped(&self.setup, crop)?, &self.costmap);
        Ok(match &self.done {
            Done::Cover(covered) => covered.picture(&setup, costmap).svg(),
            Done::Tour(toured) => illustrate(
                setup.picture(costmap),
                &setup,
                &toured.tour.request,
                &toured.tour.result,
            )
            .svg(),
            Done::Lanes(lanes) => lanes.picture(&setup, costmap).svg(),
        })
    }

    /// Writes the mask of what a coverage path covers.
    fn write_done(&self, path: std::path::PathBuf) -> PyResult<()> {
        let Done::Cover(covered) = &self.done else {
            return Err(PyValueError::new_err("it covers no floor"));
        };
        covered
            .coverage
            .iter()
            .try_for_each(|it| wideberth_map::write_map(&path, &it.floor.done))
            .map_err(exception)
    }
}
