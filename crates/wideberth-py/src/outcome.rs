//! Results, which become Python's values only as they are asked for.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use wideberth_core::{Costmap, Request};
use wideberth_site::{Mission, Record, Setup, illustrate, summary};

use crate::convert::exception;

/// Two opposite corners of what a picture shows.
pub(crate) type Crop = Option<[f64; 4]>;

pub(crate) fn cropped(setup: &Setup, crop: Crop) -> PyResult<Setup> {
    let mut setup = setup.clone();
    let cropping = crop.map_or(Ok(()), |area| setup.crop_to(area));
    cropping.map(|()| setup).map_err(|error| PyValueError::new_err(error.to_string()))
}

#[pyclass(frozen, module = "wideberth._native")]
pub(crate) struct Outcome {
    pub(crate) setup: Arc<Setup>,
    pub(crate) costmap: Costmap,
    pub(crate) request: Request,
    pub(crate) result: wideberth_site::Outcome,
}

#[pymethods]
impl Outcome {
    #[getter]
    fn is_ok(&self) -> bool {
        self.result.is_ok()
    }

    fn poses<'py>(&self, py: Python<'py>) -> Bound<'py, PyByteArray> {
        let poses = self.result.iter().flat_map(|plan| &plan.path.poses);
        let numbers = poses.flat_map(|pose| [pose.position.x, pose.position.y, pose.yaw]);
        PyByteArray::new(py, numbers.map(f64::to_ne_bytes).collect::<Vec<_>>().as_flattened())
    }

    fn json(&self) -> PyResult<String> {
        serde_json::to_string(&Record::on(&self.setup, &self.result).without_poses())
            .map_err(exception)
    }

    fn summary(&self) -> String {
        summary(&self.result, &self.setup)
    }

    fn svg(&self, py: Python<'_>, crop: Crop) -> PyResult<String> {
        let mut setup = cropped(&self.setup, crop)?;
        // In traffic, a robot may have a size of its own.
        setup.costmap = self.costmap.options().clone();
        let picture =
            || illustrate(setup.picture(&self.costmap), &setup, &self.request, &self.result);
        Ok(py.detach(|| picture().svg()))
    }
}

#[pyclass(frozen, module = "wideberth._native")]
pub(crate) struct Traffic {
    pub(crate) setup: Arc<Setup>,
    pub(crate) mission: Mission,
}

/// Where a robot waits, for whom, and how far that one must have come.
type Hold = (f64, String, f64);

#[pymethods]
impl Traffic {
    fn journeys(&self) -> Vec<(Outcome, Option<f64>, Vec<Hold>)> {
        let Mission { robots, journeys } = &self.mission;
        let all = robots.iter().zip(journeys).map(|(robot, journey)| {
            let outcome = Outcome {
                setup: Arc::clone(&self.setup),
                costmap: robot.costmap.clone(),
                request: robot.request.clone(),
                result: journey.result.clone(),
            };
            let holds = journey
                .holds
                .iter()
                .map(|hold| (hold.at, robots[hold.robot].name.clone(), hold.passed));
            (outcome, journey.arrival(), holds.collect())
        });
        all.collect()
    }

    fn svg(&self, py: Python<'_>, seconds: f64, crop: Crop) -> PyResult<String> {
        let setup = cropped(&self.setup, crop)?;
        Ok(py.detach(|| {
            self.mission.picture(&setup, seconds).caption(format!("{seconds:.1} s")).svg()
        }))
    }
}
