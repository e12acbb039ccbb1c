//! Zone files: the rules of a site.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserializer, SeqAccess, Visitor};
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

#[derive(Clone, Debug, Deserialize, PartialEq)]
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

/// What a site's file has under `zones`: the name of a zone file, or the zones themselves.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ZoneSource {
    /// As it is written.
    pub file: Option<PathBuf>,
    listed: Vec<Spanned<Written>>,
}

impl ZoneSource {
    /// The zones that stand in the site's file at `path` itself.
    pub fn listed(&self, path: &Path) -> Result<Zones, Error> {
        zones_of(path, &self.listed)
    }
}

impl<'de> Deserialize<'de> for ZoneSource {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for ZoneSource {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of zones, or the name of a zone file")
    }

    fn visit_str<E>(self, name: &str) -> Result<Self, E> {
        Ok(Self { file: Some(name.into()), ..self })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, entries: A) -> Result<Self, A::Error> {
        Ok(Self { listed: Vec::deserialize(SeqAccessDeserializer::new(entries))?, ..self })
    }
}

/// Reads a zone file. An error names the line and the zone.
pub fn read_zones(path: impl AsRef<Path>) -> Result<Zones, Error> {
    parse_zones(path.as_ref(), &read_text(path.as_ref(), LIMIT_MIB)?)
}

/// The same for the `text` of the file `path`.
pub fn parse_zones(path: &Path, text: &str) -> Result<Zones, Error> {
    let file: File = parse_yaml(path, text, false).map_err(|error| explained(error, text))?;
    check_version(path, &file.version)?;
    zones_of(path, &file.zones.unwrap_or_default())
}

fn zones_of(path: &Path, entries: &[Spanned<Written>]) -> Result<Zones, Error> {
    if entries.len() > MAX_ZONES {
        let count = entries.len();
        return Err(Error::new(path, format!("{count} zones are past the limit of {MAX_ZONES}")));
    }
    let mut zones: Vec<Zone> = Vec::new();
    for entry in entries {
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

/// A zone as its file has it.
pub fn zone_entry(zone: &Zone) -> Value {
    let mut entry = json!({"name": zone.name(), "kind": zone.kind().name()});
    match zone.kind() {
        ZoneKind::OneWay(heading) => entry["heading"] = heading.into(),
        ZoneKind::Slow(speed) => entry["speed"] = speed.into(),
        ZoneKind::Avoid(cost) | ZoneKind::Prefer(cost) => entry["cost"] = cost.into(),
        _ => {}
    }
    entry["polygon"] = zone.corners().map(|corner| json!([corner.x, corner.y])).collect();
    entry
}

/// Writes a zone file that [`read_zones`] reads back.
pub fn write_zones(path: &Path, zones: &Zones) -> Result<(), Error> {
    let entries: String = zones.iter().map(|zone| format!("  - {}\n", zone_entry(zone))).collect();
    write_atomically(path, format!("version: {VERSION}\nzones:\n{entries}").as_bytes())
}

fn check_version(path: &Path, version: &Spanned<u32>) -> Result<(), Error> {
    let cause = format!("this Wideberth reads version {VERSION}, not {}", version.value);
    if version.value == VERSION { Ok(()) } else { Err(Error::at(path, line_of(version), cause)) }
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(expecting = "a corner such as [2, 1]")]
struct Corner(f64, f64);

/// The parser's error with the name of its zone. A newer format's keys are no mistakes, so there
/// the version is the error.
fn explained(mut error: Error, text: &str) -> Error {
    let Ok(file) = crate::parse_yaml_with_repeats::<Skimmed>(&error.path, text) else {
        return error;
    };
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
