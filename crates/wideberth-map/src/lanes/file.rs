//! Tells the formats of lanes apart.

use std::path::Path;

use serde_json::Value;
use wideberth_tasks::{LaneGraph, MAX_LANES};

use super::element::Element;
use super::reading::LaneChoice;
use super::{lif, nav2, rmf};
use crate::file::extension;
use crate::{Error, parse_yaml, write_atomically};

/// The formats that lanes are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LaneFormat {
    /// The GeoJSON of Nav2's route server.
    Nav2,
    /// A nav graph of Open-RMF.
    Rmf,
    /// VDMA's LIF 1.0.
    Lif,
}

impl LaneFormat {
    /// By its name, or by an ending of its files.
    pub fn named(name: &str) -> Option<Self> {
        match &*name.to_lowercase() {
            "nav2" | "geojson" => Some(Self::Nav2),
            "rmf" | "yaml" | "yml" => Some(Self::Rmf),
            "lif" | "json" => Some(Self::Lif),
            _ => None,
        }
    }

    /// The one that a file's ending stands for.
    pub fn of(path: &Path) -> Option<Self> {
        Self::named(&extension(path))
    }
}

/// Writes straight lanes. `top_speed` is the robot's, of which Nav2's limits are shares.
pub fn write_lanes(
    path: &Path,
    graph: &LaneGraph,
    format: LaneFormat,
    top_speed: f64,
) -> Result<(), Error> {
    let text = match format {
        LaneFormat::Nav2 => nav2::write(graph, top_speed),
        LaneFormat::Rmf => rmf::write(graph),
        LaneFormat::Lif => lif::write(graph),
    };
    write_atomically(path, text.as_bytes())
}

/// The keys at a file's top tell its format. It is `None` if they are those of no other program's.
pub(crate) fn parse_lanes(
    path: &Path,
    text: &str,
    choice: &LaneChoice,
    mut tell: impl FnMut(String),
) -> Result<Option<LaneGraph>, Error> {
    let value: Value = match LaneFormat::of(path) {
        Some(LaneFormat::Nav2 | LaneFormat::Lif) => serde_json::from_str(text)
            .map_err(|error| Error::at(path, error.line(), format!("is not JSON: {error}")))?,
        _ => match parse_yaml(path, text, false) {
            Ok(value) => value,
            Err(_) => return Ok(None),
        },
    };
    let (file, tell) =
        (Element::root(&value), &mut |notice| tell(format!("{}: {notice}", path.display())));
    let graph = match ["features", "levels", "layouts"].map(|key| value.get(key).is_some()) {
        [true, ..] => nav2::read(&file),
        [_, true, _] => rmf::read(&file, choice, tell),
        [.., true] => lif::read(&file, choice, tell),
        _ => return Ok(None),
    };
    match graph.map_err(|cause| Error::new(path, cause))? {
        graph if graph.lanes.len() > MAX_LANES => {
            Err(Error::new(path, format!("is past the limit of {MAX_LANES} lanes")))
        }
        graph => Ok(Some(graph)),
    }
}
