//! The tests in a site file as they are written, and their cases with the places looked up.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use serde_saphyr::Spanned;
use wideberth_core::{Station, Status};
use wideberth_map::{Error, line_of, or_empty, parse_yaml, position_of, station_named};
use wideberth_settings::{RobotOptions, SiteFile};

use crate::coverage::CoverOptions;
use crate::place::Place;

const MOST_CASES: usize = 200_000;

/// Two opposite corners in the map's frame: `[x0, y0, x1, y1]`.
pub(crate) type Area = [f64; 4];

/// The keys of a site file that [`SiteFile`] passes over.
#[derive(Deserialize)]
struct Keys {
    #[serde(default, deserialize_with = "or_empty")]
    baseline_tolerance: Tolerance,
    /// `None` only without the key. A key with nothing under it was most likely cut short.
    #[serde(default, deserialize_with = "present")]
    cases: Option<Vec<Spanned<Written>>>,
}

fn present<'de, D: serde::Deserializer<'de>>(
    from: D,
) -> Result<Option<Vec<Spanned<Written>>>, D::Error> {
    or_empty(from).map(Some)
}

/// The tests of a site.
pub struct Tests {
    pub(crate) path: PathBuf,
    pub(crate) baseline_tolerance: Tolerance,
    /// Each with its line.
    written: Vec<(usize, Written)>,
    /// By their names.
    stations: BTreeMap<String, Station>,
    /// Whether the file has no `cases`, so that every trip between its places is tested.
    pub is_implied: bool,
}

/// How much worse a result may be than its baseline.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Tolerance {
    /// A share of the old length.
    pub(crate) length: f64,
    pub(crate) clearance: f64,
    /// The greatest distance between the two paths.
    pub(crate) shift: f64,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { length: 0.02, clearance: 0.02, shift: f64::INFINITY }
    }
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Written {
    name: Option<String>,
    from: Option<Value>,
    to: Option<Value>,
    via: Vec<Value>,
    all_pairs: Option<Value>,
    pub(crate) robots: Vec<Member>,
    pub(crate) max_arrival: Option<f64>,
    /// With this the path covers a floor, and `to` may be left out.
    pub(crate) cover: Option<CoverOptions>,
    pub(crate) min_covered: Option<f64>,
    /// A graph to check, in place of any path.
    pub(crate) lanes: Option<PathBuf>,
    pub(crate) level: Option<String>,
    pub(crate) fleet: Option<String>,
    pub(crate) robot: RobotOptions,
    pub(crate) add_obstacles: Vec<Area>,
    pub(crate) remove_obstacles: Vec<Area>,
    expect: Option<String>,
    pub(crate) cause: Option<String>,
    pub(crate) min_length: Option<f64>,
    pub(crate) max_length: Option<f64>,
    pub(crate) min_clearance: Option<f64>,
    pub(crate) max_turning: Option<f64>,
    pub(crate) max_duration: Option<f64>,
    pub(crate) through: Vec<Region>,
    pub(crate) avoid: Vec<Region>,
}

/// One robot of a case's group.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Member {
    pub(crate) name: String,
    from: Value,
    to: Value,
    #[serde(default)]
    pub(crate) robot: RobotOptions,
}

/// What a route must pass, or keep out of.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub(crate) enum Region {
    Area(Area),
    /// By its name.
    Zone(String),
}

impl TryFrom<Value> for Region {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(_) | Value::Number(_) => Ok(Self::Zone(text(&value))),
            _ => Area::deserialize(&value).map(Self::Area).map_err(|_| {
                format!(
                    "{value} is neither the name of a zone nor [x0, y0, x1, y1] in finite numbers"
                )
            }),
        }
    }
}

impl Region {
    pub(crate) fn area(&self) -> Option<&Area> {
        if let Self::Area(area) = self { Some(area) } else { None }
    }
}

impl std::fmt::Display for Region {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Area(area) => write!(f, "{area:?}"),
            Self::Zone(name) => write!(f, "the zone `{name}`"),
        }
    }
}

/// One trip to plan and judge.
pub(crate) struct Case<'a> {
    pub(crate) name: String,
    pub(crate) line: usize,
    /// The start, the waypoints and the goal. For a group, the start and the goal of each robot in turn.
    pub(crate) stops: Vec<Place>,
    /// The failure that is expected, if any.
    pub(crate) expect: Option<Status>,
    pub(crate) written: &'a Written,
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Tests {
    /// Refuses all that can be wrong with them on any map.
    pub fn of(site: &SiteFile) -> Result<Self, Error> {
        let path = &site.path;
        let Keys { baseline_tolerance, cases } = parse_yaml(path, &site.text, false)?;
        let Tolerance { length, clearance, shift } = baseline_tolerance;
        if ![length, clearance, shift].iter().all(|bound| *bound >= 0.0) {
            return Err(Error::new(
                path,
                "each part of baseline_tolerance must be a number from 0 up",
            ));
        }
        let stations = site.rules.stations();
        let is_implied = cases.is_none();
        let all_pairs = || (1, Written { all_pairs: Some(true.into()), ..Written::default() });
        let written = match cases {
            Some(cases) => cases.into_iter().map(|case| (line_of(&case), case.value)).collect(),
            None => (stations.len() > 1).then(all_pairs).into_iter().collect(),
        };
        let stations = stations.iter().map(|it| (it.name.clone(), it.clone())).collect();
        Ok(Self { path: path.clone(), baseline_tolerance, written, stations, is_implied })
    }

    /// How many cases there are. An error names the line of one that cannot be run.
    pub fn count(&self) -> Result<usize, Error> {
        self.cases().map(|cases| cases.len())
    }

    /// The cases, with `all_pairs` written out.
    pub(crate) fn cases(&self) -> Result<Vec<Case<'_>>, Error> {
        let path: &Path = &self.path;
        let mut cases = Vec::new();
        let mut names = HashSet::new();
        for &(line, ref written) in &self.written {
            let error = |cause: String| Error::at(path, line, cause);
            let expect = written.expectation().map_err(error)?;
            for stops in self.trips(written, MOST_CASES - cases.len()).map_err(error)? {
                let route = stops.iter().map(text).collect::<Vec<_>>().join(" -> ");
                let name = match &written.name {
                    None if written.cover.is_some() => format!("cover from {route}"),
                    None if written.lanes.is_some() => {
                        format!("lanes of {}", written.lanes.clone().unwrap_or_default().display())
                    }
                    None if !written.robots.is_empty() => written
                        .robots
                        .iter()
                        .map(|robot| &*robot.name)
                        .collect::<Vec<_>>()
                        .join(" and "),
                    Some(name) if written.all_pairs.is_some() => format!("{name}: {route}"),
                    name => name.clone().unwrap_or(route),
                };
                if !names.insert(name.clone()) {
                    return Err(error(format!(
                        "there is already a case `{name}`; give this one another `name`"
                    )));
                }
                let stops = stops
                    .iter()
                    .map(|stop| self.look_up(stop))
                    .collect::<Result<_, _>>()
                    .map_err(|cause| error(format!("in the case `{name}`, {cause}")))?;
                cases.push(Case { name, line, stops, expect, written });
            }
        }
        Ok(cases)
    }

    fn trips(&self, written: &Written, room: usize) -> Result<Vec<Vec<Value>>, String> {
        let too_many = || format!("the file is past the limit of {MOST_CASES} cases");
        let places: Vec<Value> = match (&written.from, &written.to, &written.all_pairs) {
            _ if room == 0 => return Err(too_many()),
            _ if written.cover.is_some() || written.lanes.is_some() => {
                return written.ends_of_a_task().map(|ends| vec![ends]);
            }
            _ if written.min_covered.is_some() => return Err("`min_covered` needs `cover`".into()),
            _ if written.level.is_some() || written.fleet.is_some() => {
                return Err("`level` and `fleet` need `lanes`".into());
            }
            (None, None, None) if !written.robots.is_empty() && written.via.is_empty() => {
                return Ok(vec![
                    written
                        .robots
                        .iter()
                        .flat_map(|robot| [&robot.from, &robot.to])
                        .cloned()
                        .collect(),
                ]);
            }
            _ if !written.robots.is_empty() => {
                return Err(
                    "a case with `robots` has no `from`, `to`, `via` or `all_pairs` of its own"
                        .into(),
                );
            }
            (Some(from), Some(to), None) => {
                return Ok(vec![
                    [from].into_iter().chain(&written.via).chain([to]).cloned().collect(),
                ]);
            }
            (None, None, Some(Value::Array(names))) if written.via.is_empty() => names.clone(),
            (None, None, Some(Value::Bool(true))) if written.via.is_empty() => {
                self.stations.keys().cloned().map(Value::String).collect()
            }
            _ => return Err(
                "a case needs `from` and `to`, or else `all_pairs` with `true` or a list of places"
                    .into(),
            ),
        };
        match places.len() {
            0 | 1 => return Err("all_pairs needs at least two places".into()),
            count if count * (count - 1) > room => return Err(too_many()),
            _ => {}
        }
        let pairs = places.iter().flat_map(|from| {
            places
                .iter()
                .filter(move |to| *to != from)
                .map(move |to| vec![from.clone(), to.clone()])
        });
        Ok(pairs.collect())
    }

    fn look_up(&self, stop: &Value) -> Result<Place, String> {
        if stop.is_array() {
            return position_of(stop).map(|(pose, has_yaw)| Place { pose, has_yaw });
        }
        let name = text(stop);
        match self.stations.get(&name) {
            Some(station) => Ok(station.into()),
            None => station_named(&Vec::from_iter(self.stations.values().cloned()), &name)
                .map(Place::from),
        }
    }
}

impl Written {
    /// The start and perhaps the end of a case with `cover`, and nothing for one with `lanes`.
    fn ends_of_a_task(&self) -> Result<Vec<Value>, String> {
        let ends: Vec<Value> = self.from.iter().chain(&self.to).cloned().collect();
        let bounds = [
            self.min_length,
            self.max_length,
            self.min_clearance,
            self.max_turning,
            self.max_duration,
            self.min_covered,
        ];
        let has_demands = bounds.iter().any(Option::is_some)
            || self.expect.is_some()
            || self.through.len() + self.avoid.len() > 0;
        if !self.via.is_empty() || !self.robots.is_empty() || self.all_pairs.is_some() {
            Err("a case with `cover` or `lanes` has no `via`, `robots` or `all_pairs`".into())
        } else if self.lanes.is_some() && (self.cover.is_some() || !ends.is_empty() || has_demands)
        {
            Err("a case with `lanes` has no path, and so no `from`, `to`, `cover`, `expect` or bounds".into())
        } else if self.cover.is_some() && self.from.is_none() {
            Err("a case with `cover` needs `from`".into())
        } else if self.min_covered.is_some_and(|share| !(0.0..=1.0).contains(&share)) {
            Err("`min_covered` is a share from 0 to 1".into())
        } else {
            Ok(ends)
        }
    }

    /// Also refuses checks that could never fail.
    fn expectation(&self) -> Result<Option<Status>, String> {
        let bounds = [
            self.min_length,
            self.max_length,
            self.min_clearance,
            self.max_turning,
            self.max_duration,
            self.max_arrival,
        ];
        let areas = [&self.add_obstacles, &self.remove_obstacles];
        if !bounds
            .iter()
            .flatten()
            .chain(areas.into_iter().flatten().flatten())
            .all(|number| number.is_finite())
        {
            return Err("a bound or an area holds NaN or an infinity".into());
        }
        let word = self.expect.as_deref().filter(|word| !word.eq_ignore_ascii_case("ok"));
        let status = word.map(|word| {
            word.parse().map_err(|_| {
                format!("expect is `{word}`, not ok or one of: {}", Status::NAMES.join(", "))
            })
        });
        let about_a_path = bounds.iter().any(Option::is_some)
            || !self.through.is_empty()
            || !self.avoid.is_empty();
        match status.transpose()? {
            Some(_) if about_a_path => {
                Err("a case that expects a failure has no path to bound".into())
            }
            None if self.max_arrival.is_some() && self.robots.is_empty() => {
                Err("`max_arrival` needs `robots`".into())
            }
            None if self.cause.is_some() => Err("`cause` needs a failure in `expect`".into()),
            status => Ok(status),
        }
    }
}
