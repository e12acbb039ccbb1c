//! Named places, in a file of their own or in a site's.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use wideberth_core::{Approach, Pose, Station};

use crate::columns::PLACES;
use crate::error::quote;
use crate::table::Table;
use crate::{Error, did_you_mean, read_text};

const LIMIT_MIB: u64 = 8;
/// The most places in a file, which makes a million pairs.
pub const MAX_PLACES: usize = 1000;

/// The pose that `[x, y]` or `[x, y, yaw]` stands for, and whether it has a yaw.
pub fn position_of(written: &Value) -> Result<(Pose, bool), String> {
    let numbers = Vec::<f64>::deserialize(written).unwrap_or_default();
    let (&[x, y, yaw], has_yaw) = match numbers[..] {
        [x, y] => (&[x, y, 0.0], false),
        [x, y, yaw] => (&[x, y, yaw], true),
        _ => return Err(format!("{written} is not [x, y] or [x, y, yaw] in finite numbers")),
    };
    Pose::check_yaw("its yaw", yaw).map_err(|cause| format!("{written}: {cause}"))?;
    Ok((Pose::new(x, y, yaw), has_yaw))
}

/// A place as a site's file has it: a position, or `at` and further keys. An error names it.
pub fn station_of(name: &str, written: &Value) -> Result<Station, String> {
    const KEYS: [&str; 4] = ["at", "approach", "backwards", "parking"];
    let refuse = |cause: String| format!("the place {}: {cause}", quote(name));
    let mut keys = written.as_object().into_iter().flat_map(|all| all.keys());
    if let Some(key) = keys.find(|key| !KEYS.contains(&key.as_str())) {
        let hint = Some(did_you_mean(key, KEYS)).filter(|hint| !hint.is_empty());
        let hint = hint.unwrap_or_else(|| format!("; the keys here are {}", KEYS.join(", ")));
        return Err(refuse(format!("unknown key {}{hint}", quote(key))));
    }
    let at = match written.is_object() {
        true => written.get("at").ok_or_else(|| refuse("it needs `at`, its position".into()))?,
        false => written,
    };
    let flag = |key: &str| match &written[key] {
        Value::Null => Ok(false),
        other => other.as_bool().ok_or_else(|| refuse(format!("`{key}` must be true or false"))),
    };
    let (pose, has_yaw) = position_of(at).map_err(refuse)?;
    let mut station = Station::new(name, pose, has_yaw);
    station.parking = flag("parking")?;
    station.approach = match (&written["approach"], flag("backwards")?) {
        (Value::Null, false) => None,
        (Value::Null, true) => return Err(refuse("`backwards` needs an `approach`".into())),
        (length, backwards) => {
            let no_number = || refuse("`approach` must be a number of metres".into());
            Some(Approach { length: length.as_f64().ok_or_else(no_number)?, backwards })
        }
    };
    station.validate().map_err(|error| error.to_string())?;
    Ok(station)
}

/// A station as a site's file has it under its name.
pub fn station_entry(station: &Station) -> Value {
    let Pose { position, yaw, .. } = station.pose;
    let at = Value::from(&[position.x, position.y, yaw][..if station.has_yaw { 3 } else { 2 }]);
    if station.approach.is_none() && !station.parking {
        return at;
    }
    let mut entry = json!({ "at": at });
    if let Some(Approach { length, backwards }) = station.approach {
        entry["approach"] = length.into();
        if backwards {
            entry["backwards"] = true.into();
        }
    }
    if station.parking {
        entry["parking"] = true.into();
    }
    entry
}

/// The station of this name. An error suggests the name that was meant.
pub fn station_named<'a>(stations: &'a [Station], name: &str) -> Result<&'a Station, String> {
    stations.iter().find(|station| station.name == name).ok_or_else(|| {
        let hint = match stations {
            [] => "; only a site file has places with names".into(),
            _ => did_you_mean(name, stations.iter().map(|station| &station.name)),
        };
        format!("there is no place {}{hint}", quote(name))
    })
}

/// Reads a CSV with the columns `id,x,y` and optionally `yaw`. It needs two places, and each an id
/// of its own, which is else its number from 1. `tell` hears which other columns it has.
pub fn read_places(
    path: impl AsRef<Path>,
    tell: impl FnMut(String),
) -> Result<Vec<Station>, Error> {
    let path = path.as_ref();
    let text = read_text(path, LIMIT_MIB)?;
    let table = Table::find(path, &text, &PLACES)?;
    table.ignored().into_iter().for_each(tell);
    let mut lines = BTreeMap::new();
    let mut places = Vec::new();
    for (number, row) in (1..).zip(table.rows()) {
        let row = row?;
        if number > MAX_PLACES {
            return Err(row.error(format!("the file is past the limit of {MAX_PLACES} places")));
        }
        let id = row.text("id").or(row.text("name")).map_or(number.to_string(), str::to_owned);
        if let Some(line) = lines.insert(id.clone(), row.line) {
            return Err(row.error(format!("the id {} is also on line {line}", quote(&id))));
        }
        let yaw = row.yaw("yaw")?;
        let pose = Pose::new(row.number("x")?, row.number("y")?, yaw.unwrap_or(0.0));
        places.push(Station::new(id, pose, yaw.is_some()));
    }
    if places.len() < 2 { Err(Error::new(path, "needs at least two places")) } else { Ok(places) }
}
