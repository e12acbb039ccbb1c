//! A site file, read and checked. The files that it names are read when they are asked for.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_saphyr::Spanned;
use wideberth_core::Zones;
use wideberth_map::{
    AsciiMap, Error, MapFile, MapKind, ZoneSource, did_you_mean, line_of, or_empty, parse_yaml,
    parse_yaml_with_repeats, read_map, read_yaml_text, read_zones, station_of,
};

use super::robot::RobotOptions;
use crate::value::Parameters;

/// The newest format that this program reads, and the one it writes.
pub const SITE_VERSION: u32 = 1;
/// The side of a cell of ASCII art, in metres, unless the file says.
const ASCII_RESOLUTION: f64 = 0.1;

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "the keys of a site or a scenario, such as `version`, `map` and `places`"
)]
struct Written {
    version: Spanned<u32>,
    map: Option<PathBuf>,
    ascii: Option<Spanned<String>>,
    resolution: Option<f64>,
    params: Option<PathBuf>,
    #[serde(default, deserialize_with = "or_empty")]
    zones: ZoneSource,
    keep_out: Option<PathBuf>,
    cost_mask: Option<PathBuf>,
    #[serde(default, deserialize_with = "or_empty")]
    robot: RobotOptions,
    #[serde(default, deserialize_with = "or_empty")]
    robots: IndexMap<String, RobotOptions>,
    #[serde(default, deserialize_with = "or_empty")]
    places: IndexMap<String, Spanned<serde_json::Value>>,
    // Only a run of the tests reads these two.
    #[serde(rename = "baseline_tolerance")]
    _baseline_tolerance: Option<IgnoredAny>,
    #[serde(rename = "cases")]
    _cases: Option<IgnoredAny>,
}

/// What can be told of a file of any kind or version.
#[derive(Deserialize)]
struct Skimmed {
    version: Option<Spanned<u32>>,
}

/// The keys that tell a site from a map, whatever stands under them.
#[derive(Deserialize)]
struct Keys {
    version: Option<IgnoredAny>,
    image: Option<IgnoredAny>,
    map: Option<IgnoredAny>,
}

/// A site file. The paths in it lead from the working folder.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SiteFile {
    /// Its own.
    pub path: PathBuf,
    /// All of it, its tests too.
    pub text: String,
    /// `None` if the map is ASCII art in the file itself.
    pub map: Option<PathBuf>,
    /// A parameter file, which `robot` overrides.
    pub params: Option<PathBuf>,
    /// `None` if the zones are in the file itself.
    pub zone_file: Option<PathBuf>,
    /// A keep-out mask.
    pub keep_out: Option<PathBuf>,
    /// A mask of terrain costs.
    pub cost_mask: Option<PathBuf>,
    /// The options of its robot.
    pub robot: Parameters,
    /// Further kinds of robot, each with the options in which it differs from `robot`.
    pub robots: IndexMap<String, Parameters>,
    /// Its places, with the zones that stand in the file itself.
    pub rules: Zones,
    /// The art, its line, and the side of its cells.
    ascii: Option<(String, usize, f64)>,
}

impl SiteFile {
    /// Whether a file is meant as a site, and not as a map.
    pub fn is_one(path: &Path) -> bool {
        let is_text_map =
            |ending: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
        let skimmed = || parse_yaml_with_repeats::<Keys>(path, &read_yaml_text(path).ok()?).ok();
        // A pipe can be read only once.
        path.is_file()
            && !["map", "txt"].into_iter().any(is_text_map)
            && skimmed().is_some_and(|file| {
                file.image.is_none() && (file.version.is_some() || file.map.is_some())
            })
    }

    /// An error names the line.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(path, read_yaml_text(path)?)
    }

    /// The same for a `text` that is, or will be, that of the file `path`.
    pub fn parse(path: &Path, text: String) -> Result<Self, Error> {
        // A newer format's keys are not spelling mistakes, so its version is the thing to report.
        let newer = |error| {
            let version =
                parse_yaml_with_repeats(path, &text).ok().and_then(|file: Skimmed| file.version);
            version.and_then(|version| check_version(path, &version).err()).unwrap_or(error)
        };
        let file: Written = parse_yaml(path, &text, false).map_err(newer)?;
        check_version(path, &file.version)?;
        if file.map.is_some() == file.ascii.is_some()
            || file.map.is_some() && file.resolution.is_some()
        {
            let cause = "a site needs either `map`, or `ascii` and perhaps its `resolution`";
            return Err(Error::new(path, cause));
        }
        let stations = file.places.iter().map(|(name, place)| {
            station_of(name, &place.value).map_err(|cause| Error::at(path, line_of(place), cause))
        });
        let rules = file.zones.listed(path)?.with_stations(stations.collect::<Result<_, _>>()?);
        let beside = |name: Option<PathBuf>| {
            Some(path.parent()?.join(name?.to_string_lossy().replace('\\', "/")))
        };
        let resolution = file.resolution.unwrap_or(ASCII_RESOLUTION);
        Ok(Self {
            path: path.into(),
            text,
            map: beside(file.map),
            params: beside(file.params),
            zone_file: beside(file.zones.file),
            keep_out: beside(file.keep_out),
            cost_mask: beside(file.cost_mask),
            robot: file.robot.0,
            robots: file.robots.into_iter().map(|(name, kind)| (name, kind.0)).collect(),
            rules: rules.map_err(|cause| Error::new(path, cause))?,
            ascii: file.ascii.map(|art| (art.value.clone(), line_of(&art), resolution)),
        })
    }

    /// Its map.
    pub fn read_map(&self) -> Result<MapFile, Error> {
        let Some((art, line, resolution)) = &self.ascii else {
            return read_map(self.map.as_ref().expect("a site without art names a map"));
        };
        let art = AsciiMap::in_metres(&self.path, art, *resolution).map_err(|error| {
            let (row, cause) = (error.line.unwrap_or(1), error.cause);
            Error::new(&self.path, format!("ascii (from line {line}), row {row}: {cause}"))
        })?;
        Ok(MapFile::new(art.grid, MapKind::MapServer))
    }

    /// Its places and all its zones.
    pub fn read_rules(&self) -> Result<Zones, Error> {
        let Some(path) = &self.zone_file else { return Ok(self.rules.clone()) };
        read_zones(path)?.joined(&self.rules).map_err(|cause| Error::new(path, cause))
    }

    /// The options of one of its `robots`.
    pub fn kind(&self, name: &str) -> Result<&Parameters, Error> {
        self.robots.get(name).ok_or_else(|| {
            let hint = did_you_mean(name, self.robots.keys());
            Error::new(&self.path, format!("there is no robot `{name}` under `robots`{hint}"))
        })
    }
}

fn check_version(path: &Path, version: &Spanned<u32>) -> Result<(), Error> {
    match version.value {
        SITE_VERSION => Ok(()),
        other => Err(Error::at(
            path,
            line_of(version),
            format!(
                "the format is version {other}, and this Wideberth reads version {SITE_VERSION}"
            ),
        )),
    }
}
