//! The parts of a site that the page edits.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use wideberth_core::Zones;
use wideberth_map::{station_entry, zone_entry};

use crate::error::{Error, Result};
use crate::patch::is_same;

/// Each part is written as a site's file has it.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Draft {
    pub(crate) robot: Map<String, Value>,
    /// Pairs of a name and its entry, since JavaScript's objects put names such as "12" first.
    pub(crate) robots: Vec<(String, Value)>,
    pub(crate) places: Vec<(String, Value)>,
    pub(crate) zones: Vec<Value>,
    pub(crate) cases: Vec<Value>,
}

impl Draft {
    /// `written` is the whole file, and `rules` its places and zones as they were understood.
    pub(crate) fn of(written: &Value, rules: &Zones) -> Self {
        let object = |key: &str| written[key].as_object().cloned().unwrap_or_default();
        let places = rules.stations().iter().map(|at| (at.name.clone(), station_entry(at)));
        Self {
            robot: object("robot"),
            robots: object("robots").into_iter().collect(),
            places: places.collect(),
            zones: rules
                .iter()
                .map(|zone| as_written(zone_entry(zone), &written["zones"]))
                .collect(),
            cases: written["cases"].as_array().cloned().unwrap_or_default(),
        }
    }

    /// Its keys in a site's file, with what stands under them. What is empty is left out.
    pub(crate) fn sections(&self) -> Result<Map<String, Value>> {
        let by_name = |what: &str, pairs: &[(String, Value)]| {
            let mut all = Map::new();
            match pairs
                .iter()
                .find(|(name, entry)| all.insert(name.clone(), entry.clone()).is_some())
            {
                Some((name, _)) => {
                    Err(Error::Refused(format!("two {what} have the name `{name}`")))
                }
                None => Ok(Value::Object(all)),
            }
        };
        let sections = [
            ("robot", Value::Object(self.robot.clone())),
            ("robots", by_name("robots", &self.robots)?),
            ("places", by_name("places", &self.places)?),
            ("zones", self.zones.clone().into()),
            ("cases", self.cases.clone().into()),
        ];
        let has_entries = |value: &Value| {
            value.as_array().is_some_and(|all| !all.is_empty())
                || value.as_object().is_some_and(|all| !all.is_empty())
        };
        let filled = sections.into_iter().filter(|(_, value)| has_entries(value));
        Ok(filled.map(|(key, value)| (key.into(), value)).collect())
    }
}

/// A zone may hold its corners in another order than its file does, whose comments go by that.
fn as_written(mut entry: Value, zones: &Value) -> Value {
    let own = zones.as_array().into_iter().flatten().find(|zone| zone["name"] == entry["name"]);
    let reversed =
        Value::from_iter(entry["polygon"].as_array().into_iter().flatten().rev().cloned());
    if own.is_some_and(|own| is_same(&own["polygon"], &reversed)) {
        entry["polygon"] = reversed;
    }
    entry
}

/// The keys of a site's file that a draft stands for.
pub(crate) const SECTIONS: [&str; 5] = ["robot", "robots", "places", "zones", "cases"];
