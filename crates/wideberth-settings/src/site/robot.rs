//! The `robot` of a site or of one of its cases: options of the planner, by their names in its table.

use std::fmt;
use std::sync::LazyLock;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, Visitor};

use crate::options::{Kind, Profile, Row, Scope, planner_rows};
use crate::value::{Parameters, Value};

/// Each option was checked as it was read.
#[derive(Clone, Debug, Default)]
pub struct RobotOptions(pub Parameters);

/// The options that it may hold.
pub fn robot_rows() -> impl Iterator<Item = &'static Row<Profile>> {
    planner_rows().filter(|row| row.scope != Scope::Node)
}

static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| robot_rows().map(|row| row.name).collect());

impl<'de> Deserialize<'de> for RobotOptions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(RobotVisitor)
    }
}

struct RobotVisitor;

impl<'de> Visitor<'de> for RobotVisitor {
    type Value = RobotOptions;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("options, such as `radius: 0.22`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<RobotOptions, A::Error> {
        let mut options = Parameters::new();
        while let Some(name) = pairs.next_key::<String>()? {
            let row = robot_rows()
                .find(|row| row.name == name)
                .ok_or_else(|| de::Error::unknown_field(&name, &NAMES))?;
            options.extend(pairs.next_value_seed(ValueOf(row))?.map(|value| (name, value)));
        }
        Ok(RobotOptions(options))
    }
}

/// Reads an option's value as its type, and checks it there, so that an error has its line.
struct ValueOf(&'static Row<Profile>);

impl<'de> DeserializeSeed<'de> for ValueOf {
    type Value = Option<Value>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        let Self(row) = self;
        let value = match row.kind() {
            Kind::Flag => Option::deserialize(from)?.map(Value::Bool),
            Kind::Number => Option::deserialize(from)?.map(Value::Float),
            Kind::Corners => Option::deserialize(from)?.map(|corners: serde_json::Value| {
                Value::Text(corners.as_str().map_or_else(|| corners.to_string(), str::to_owned))
            }),
            _ => Option::deserialize(from)?.map(Value::Text),
        };
        let check =
            |value: Value| row.set(&mut Profile::default(), row.name, &value).map(|()| value);
        value.map(check).transpose().map_err(de::Error::custom)
    }
}
