use std::path::{Path, PathBuf};
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde_json::json;
use wideberth_core::Zones;
use wideberth_map::{parse_zones, station_entry, zone_entry};
use wideberth_settings::SiteFile;

use crate::convert::exception;
use crate::map::Map;

#[pyclass(frozen, module = "wideberth._native")]
pub(crate) struct Site {
    pub(crate) file: SiteFile,
    pub(crate) rules: Zones,
}

#[pymethods]
impl Site {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<(Self, Map)> {
        let read = || {
            let file = SiteFile::read(&path)?;
            let map = Map(Arc::new(file.read_map()?));
            Ok::<_, wideberth_map::Error>((Self { rules: file.read_rules()?, file }, map))
        };
        py.detach(read).map_err(exception)
    }

    fn json(&self) -> String {
        let places = self.rules.stations().iter().map(|it| json!([it.name, station_entry(it)]));
        let contents = json!({
            "places": Vec::from_iter(places),
            "zones": Vec::from_iter(self.rules.iter().map(zone_entry)),
            "robots": Vec::from_iter(self.file.robots.keys()),
        });
        contents.to_string()
    }
}

/// The zones of a zone file's `text`.
pub(crate) fn zones(text: &str) -> PyResult<Zones> {
    parse_zones(Path::new(""), text).map_err(|error| PyValueError::new_err(error.cause))
}
