//! Zone files: the rules of a site.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use serde_saphyr::Spanned;
use wideberth_core::{MAX_ZONES, Zone, ZoneKind, Zones};

use crate::error::quote;
use crate::{Error, did_you_mean, line_of, parse_yaml, read_text, write_atomically};

const VERSION: u32 = 1;
const LIMIT_MIB: u64 = 8;

/// Each kind's name, the key of its number, and how it is made of that.
type Kind = (&'static str, &'static str, fn(f64) -> ZoneKind);
const KINDS: [Kind; 5] = [
    ("keep_out", "", |_| ZoneKind::KeepOut),
    ("one_way", "heading", ZoneKind::OneWay),
    ("slow", "speed", ZoneKind::Slow),
    ("avoid", "cost", ZoneKind::Avoid),
    ("prefer", "cost", ZoneKind::Prefer),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "the keys `version` and `zones`")]
struct File {
    version: Spanned<u32>,
    /// It may be empty, but a file without it was cut short.
    #[serde(deserialize_with = "Option::deserialize")]
    zones: Option<Vec<Spanned<Written>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    name: String,
    kind: String,
    polygon: Vec<Corner>,
    heading: Option<f64>,
    speed: Option<f64>,
    cost: Option<f64>,
}

/// What can still be read of a file with a mistake in it.
#[derive(Deserialize)]
struct Skimmed {
    version: Option<Spanned<u32>>,
    #[serde(default)]
    zones: Vec<Spanned<Value>>,
}

/// Reads a zone file. An error names the line and the zone.
pub fn read_zones(path: impl AsRef<Path>) -> Result<Zones, Error> {
    let path = path.as_ref();
    let text = read_text(path, LIMIT_MIB)?;
    let file: File = parse_yaml(path, &text, false).map_err(|error| explained(error, &text))?;
    check_version(path, &file.version)?;
    let entries = file.zones.unwrap_or_default();
    if entries.len() > MAX_ZONES {
        let count = entries.len();
        return Err(Error::new(path, format!("{count} zones are past the limit of {MAX_ZONES}")));
    }
    let mut zones: Vec<Zone> = Vec::new();
    for entry in &entries {
        let error = |cause: String| Error::at(path, line_of(entry), cause);
        let Written { name, polygon, .. } = &entry.value;
        let in_zone = |cause: &str| error(format!("the zone {}: {cause}", quote(name)));
        let kind = entry.value.kind().map_err(|cause| in_zone(&cause))?;
        if zones.iter().any(|zone| zone.name() == name) {
            return Err(in_zone("another zone has that name"));
        }
        let polygon: Vec<[f64; 2]> = polygon.iter().map(|&Corner(x, y)| [x, y]).collect();
        zones.push(Zone::new(name, kind, &polygon).map_err(|cause| error(cause.to_string()))?);
    }
    Zones::new(zones).map_err(|cause| Error::new(path, cause))
}

/// Writes a zone file that [`read_zones`] reads back.
pub fn write_zones(path: &Path, zones: &Zones) -> Result<(), Error> {
    let written = |zone: &Zone| {
        let polygon: Vec<[f64; 2]> = zone.corners().map(Into::into).collect();
        let mut entry =
            json!({"name": zone.name(), "kind": zone.kind().name(), "polygon": polygon});
        match zone.kind() {
            ZoneKind::OneWay(heading) => entry["heading"] = heading.into(),
            ZoneKind::Slow(speed) => entry["speed"] = speed.into(),
            ZoneKind::Avoid(cost) | ZoneKind::Prefer(cost) => entry["cost"] = cost.into(),
            _ => {}
        }
        format!("  - {entry}\n")
    };
    let entries: String = zones.iter().map(written).collect();
    write_atomically(path, format!("version: {VERSION}\nzones:\n{entries}").as_bytes())
}

fn check_version(path: &Path, version: &Spanned<u32>) -> Result<(), Error> {
    let cause = format!("this Wideberth reads version {VERSION}, not {}", version.value);
    if version.value == VERSION { Ok(()) } else { Err(Error::at(path, line_of(version), cause)) }
}

#[derive(Deserialize)]
#[serde(expecting = "a corner such as [2, 1]")]
struct Corner(f64, f64);

/// The parser's error with the name of its zone. A newer format's keys are no mistakes, so there
/// the version is the error.
fn explained(mut error: Error, text: &str) -> Error {
    let Ok(file) = parse_yaml::<Skimmed>(&error.path, text, true) else { return error };
    if let Some(Err(newer)) = file.version.map(|version| check_version(&error.path, &version)) {
        return newer;
    }
    let zone = file.zones.iter().rfind(|zone| Some(line_of(zone)) <= error.line);
    let name = zone.map(|zone| &zone.value["name"]).filter(|name| !name.is_null());
    if let Some(name) = name.map(|name| name.as_str().map_or(name.to_string(), str::to_owned)) {
        error.cause = format!("the zone {}: {}", quote(&name), error.cause);
    }
    error
}

impl Written {
    fn kind(&self) -> Result<ZoneKind, String> {
        let plain = |word: &str| word.to_lowercase().replace(['_', '-', ' '], "");
        let names = KINDS.map(|kind| kind.0);
        let Some((name, key, make)) = KINDS.iter().find(|kind| plain(kind.0) == plain(&self.kind))
        else {
            let (word, hint) = (quote(&self.kind), did_you_mean(&self.kind, names));
            return Err(format!("its kind {word} is not one of: {}{hint}", names.join(", ")));
        };
        let mut number = 0.0;
        for (other, value) in
            [("heading", self.heading), ("speed", self.speed), ("cost", self.cost)]
        {
            match value {
                Some(value) if other == *key => number = value,
                Some(_) => return Err(format!("the kind {name} takes no `{other}`")),
                None if other == *key => return Err(format!("the kind {name} needs a `{key}`")),
                None => {}
            }
        }
        Ok(make(number))
    }
}
