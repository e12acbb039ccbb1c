//! A scenario file as it is written, and its cases with their places looked up.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_saphyr::Spanned;
use wideberth_core::{Point2, Status};
use wideberth_map::{Error, did_you_mean, line_of, read_yaml};
use wideberth_site::Place;

use super::robot::Robot;

/// The newest format that this program reads, and the one it writes.
pub(crate) const VERSION: u32 = 1;
const MOST_CASES: usize = 200_000;

/// Two opposite corners in the map's frame: `[x0, y0, x1, y1]`.
pub(crate) type Area = [f64; 4];

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "the keys of a scenario, such as `version`, `map` and `cases`"
)]
pub(crate) struct File {
    version: Spanned<u32>,
    pub(crate) map: Option<Spanned<PathBuf>>,
    pub(crate) ascii: Option<Spanned<String>>,
    pub(crate) resolution: Option<f64>,
    pub(crate) params: Option<PathBuf>,
    pub(crate) zones: Option<PathBuf>,
    pub(crate) keep_out: Option<PathBuf>,
    pub(crate) cost_mask: Option<PathBuf>,
    #[serde(default, deserialize_with = "or_empty")]
    pub(crate) robot: Robot,
    #[serde(default, deserialize_with = "or_empty")]
    places: BTreeMap<String, Spanned<Value>>,
    #[serde(default, deserialize_with = "or_empty")]
    pub(crate) baseline_tolerance: Tolerance,
    #[serde(default, deserialize_with = "or_empty")]
    cases: Vec<Spanned<Written>>,
}

/// A key with nothing under it is as good as none.
fn or_empty<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    from: D,
) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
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
    pub(crate) robot: Robot,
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
    pub(crate) robot: Robot,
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
    /// The start, the waypoints and the goal: x, y and perhaps a yaw. For a group, the start
    /// and the goal of each robot in turn.
    pub(crate) stops: Vec<Vec<f64>>,
    /// The failure that is expected, if any.
    pub(crate) expect: Option<Status>,
    pub(crate) written: &'a Written,
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn position(value: &Value) -> Result<Vec<f64>, String> {
    let numbers: Option<Vec<f64>> =
        value.as_array().and_then(|items| items.iter().map(Value::as_f64).collect());
    let numbers = numbers
        .filter(|numbers| (2..=3).contains(&numbers.len()))
        .ok_or_else(|| format!("{value} is not [x, y] or [x, y, yaw] in finite numbers"))?;
    Place::new(&numbers).map_err(|cause| format!("{value}: {cause}"))?;
    Ok(numbers)
}

impl File {
    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Spanned<u32>,
        }
        let check = |version: &Spanned<u32>| match version.value {
            VERSION => Ok(()),
            other => Err(Error::at(
                path,
                line_of(version),
                format!(
                    "the format is version {other}, and this Wideberth reads version {VERSION}"
                ),
            )),
        };
        // A newer format's keys are not spelling mistakes, so its version is the thing to report.
        let newer = |error| {
            read_yaml(path)
                .ok()
                .and_then(|file: Versioned| check(&file.version).err())
                .unwrap_or(error)
        };
        let file: Self = read_yaml(path).map_err(newer)?;
        check(&file.version)?;
        let Tolerance { length, clearance, shift } = file.baseline_tolerance;
        if ![length, clearance, shift].iter().all(|bound| *bound >= 0.0) {
            return Err(Error::new(
                path,
                "each part of baseline_tolerance must be a number from 0 up",
            ));
        }
        Ok(file)
    }

    /// The named places, each with its position.
    pub(crate) fn places(&self) -> impl Iterator<Item = (&str, Point2<f64>)> {
        self.places.iter().filter_map(|(name, place)| {
            let numbers = position(&place.value).ok()?;
            Some((name.as_str(), Point2::new(numbers[0], numbers[1])))
        })
    }

    /// The cases, with `all_pairs` written out.
    pub(crate) fn cases(&self, path: &Path) -> Result<Vec<Case<'_>>, Error> {
        for (name, place) in &self.places {
            position(&place.value).map_err(|cause| {
                Error::at(path, line_of(place), format!("the place `{name}`: {cause}"))
            })?;
        }
        let mut cases = Vec::new();
        let mut names = HashSet::new();
        for entry in &self.cases {
            let line = line_of(entry);
            let written = &entry.value;
            let error = |cause: String| Error::at(path, line, cause);
            let expect = written.expectation().map_err(error)?;
            for stops in self.trips(written, MOST_CASES - cases.len()).map_err(error)? {
                let route = stops.iter().map(text).collect::<Vec<_>>().join(" -> ");
                let name = match &written.name {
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
                    .map_err(error)?;
                cases.push(Case { name, line, stops, expect, written });
            }
        }
        Ok(cases)
    }

    fn trips(&self, written: &Written, room: usize) -> Result<Vec<Vec<Value>>, String> {
        let too_many = || format!("the file is past the limit of {MOST_CASES} cases");
        let places: Vec<Value> = match (&written.from, &written.to, &written.all_pairs) {
            _ if room == 0 => return Err(too_many()),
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
                self.places.keys().cloned().map(Value::String).collect()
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

    fn look_up(&self, stop: &Value) -> Result<Vec<f64>, String> {
        if stop.is_array() {
            return position(stop);
        }
        let name = text(stop);
        self.places.get(&name).map(|place| position(&place.value)).unwrap_or_else(|| {
            Err(format!("there is no place `{name}`{}", did_you_mean(&name, self.places.keys())))
        })
    }
}

impl Written {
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
