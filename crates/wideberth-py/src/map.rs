use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use wideberth_core::{Geometry, OccupancyGrid, Pose, Zones};
use wideberth_map::{MapFile, read_map};

use crate::convert::exception;

#[pyclass(frozen, module = "wideberth._native")]
pub(crate) struct Map(pub(crate) Arc<MapFile>);

#[pymethods]
impl Map {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Ok(Self(Arc::new(py.detach(|| read_map(path)).map_err(exception)?)))
    }

    #[staticmethod]
    fn from_bytes(
        values: &[u8],
        shape: [usize; 2],
        resolution: f64,
        origin: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let [height, width] = shape;
        let origin = crate::convert::place("origin", origin, &Zones::default())?.pose;
        let geometry = Geometry::new(width, height, resolution, origin).map_err(exception)?;
        let values = values.iter().map(|&value| value as i8).collect();
        let grid = OccupancyGrid::new(geometry, values).map_err(exception)?;
        Ok(Self(Arc::new(MapFile::of_occupancies(grid))))
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }

    fn values<'py>(&self, py: Python<'py>) -> Bound<'py, PyByteArray> {
        PyByteArray::new(
            py,
            &self.0.values().cells().map(|cell| cell.value() as u8).collect::<Vec<_>>(),
        )
    }

    fn geometry(&self) -> ((usize, usize), f64, (f64, f64, f64)) {
        let geometry = self.0.grid.geometry();
        let Pose { position, yaw, .. } = geometry.origin();
        (
            (geometry.height(), geometry.width()),
            geometry.resolution(),
            (position.x, position.y, yaw),
        )
    }
}
