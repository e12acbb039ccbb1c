//! `wideberth._native`, on which the package in `python/` is built. `_native.pyi` gives its types.

mod convert;
mod map;
mod outcome;
mod planner;
mod running;
mod shift;
mod site;
mod tasks;

#[pyo3::pymodule]
mod _native {
    use std::path::PathBuf;

    use pyo3::exceptions::{PyOSError, PyValueError};
    use pyo3::prelude::*;
    use wideberth_map::Picture;

    #[pymodule_export]
    use crate::map::Map;
    #[pymodule_export]
    use crate::outcome::{Outcome, Traffic};
    #[pymodule_export]
    use crate::planner::Planner;
    #[pymodule_export]
    use crate::shift::Shifts;
    #[pymodule_export]
    use crate::site::Site;
    #[pymodule_export]
    use crate::tasks::Task;

    /// No picture may take the place of a map that was loaded.
    #[pymodule_init]
    fn init(_module: &Bound<'_, PyModule>) -> PyResult<()> {
        wideberth_map::spare_inputs(None::<PathBuf>);
        Ok(())
    }

    #[pyfunction]
    fn options() -> Vec<(&'static str, &'static str)> {
        wideberth_settings::options::planner_rows().map(|row| (row.name, row.help)).collect()
    }

    #[pyfunction]
    fn save_picture(py: Python<'_>, svg: &str, path: PathBuf) -> PyResult<()> {
        Picture::check_name(&path)
            .and_then(|()| wideberth_map::check_output(&path))
            .map_err(|error| PyValueError::new_err(error.to_string()))?;
        py.detach(|| Picture::save_svg(svg, &path))
            .map_err(|error| PyOSError::new_err(error.to_string()))
    }
}
