//! The parameter services. r2r's own accept any value; these refuse a bad one with its reason.

use std::sync::mpsc::Sender;

use anyhow::Result;
use r2r::QosProfile;
use r2r::rcl_interfaces::msg::{
    ListParametersResult, Parameter, ParameterDescriptor, ParameterEvent, ParameterValue,
    SetParametersResult,
};
use r2r::rcl_interfaces::srv::*;
use wideberth_service::Event;
use wideberth_settings::{Level, Parameters, Value};

use crate::convert;
use crate::engine::{self, Calls, Engine};
use crate::listener::{Errand, Listener};
use crate::log::log;
use crate::publisher::Publisher;
use crate::roster;

/// The constants of `rcl_interfaces/ParameterType`.
const NOT_SET: u8 = 0;
const BOOL: u8 = 1;
const INTEGER: u8 = 2;
const DOUBLE: u8 = 3;
const STRING: u8 = 4;
const STRING_ARRAY: u8 = 9;

/// Whose parameters they are.
#[derive(Clone, Copy)]
pub(crate) enum Owner {
    Planner,
    /// Nav2's global costmap.
    Costmap,
}

impl Owner {
    fn all(self, engine: &Engine) -> Parameters {
        let settings = engine.service.settings();
        match self {
            Self::Planner => settings.in_effect.clone(),
            Self::Costmap => settings.costmap_parameters(),
        }
    }

    fn change(self, engine: &mut Engine, changes: Vec<(String, Value)>) -> Result<()> {
        if matches!(self, Self::Costmap) {
            return Ok(engine.service.change_costmap_settings(changes)?);
        }
        // The file is read first, so that a bad one leaves both the parameter and the zones.
        let zones = match changes.iter().any(|(name, _)| name == "zones" || name == "site") {
            true => Some(engine.service.settings().changed(changes.clone())?.read_zones()?),
            false => None,
        };
        engine.service.change_settings(changes)?;
        if let Some(zones) = zones {
            log(Level::Info, &format!("zones now in effect: {}", zones.len()));
            engine.handle(Event::Zones(zones));
        }
        Ok(())
    }

    fn get(self, engine: &Engine, names: &[String]) -> Vec<ParameterValue> {
        let all = self.all(engine);
        names.iter().map(|name| all.get(name).map(to_message).unwrap_or_default()).collect()
    }
}

#[derive(Clone)]
struct Setter {
    owner: Owner,
    node: String,
    events: Publisher<ParameterEvent>,
    errands: Sender<Errand>,
    calls: Calls,
}

impl Setter {
    /// Sets all of these, or none.
    fn set(&self, engine: &mut Engine, parameters: &[Parameter]) -> SetParametersResult {
        let changes: Result<Vec<_>, String> = parameters.iter().map(from_message).collect();
        let changed = changes.and_then(|changes| {
            self.owner.change(engine, changes).map_err(|error| error.to_string())
        });
        if let Err(reason) = changed {
            log(
                Level::Warn,
                &format!("a parameter was refused, and its old value stays: {reason}"),
            );
            return SetParametersResult { successful: false, reason: reason.replace('\0', "?") };
        }
        roster::follow(engine, &self.errands, &self.calls);
        engine.follow_settings();
        self.events.send(&ParameterEvent {
            stamp: convert::header("", engine.now().ros).stamp,
            node: self.node.clone(),
            changed_parameters: parameters.into(),
            ..ParameterEvent::default()
        });
        SetParametersResult { successful: true, reason: String::new() }
    }
}

fn from_message(Parameter { name, value }: &Parameter) -> Result<(String, Value), String> {
    let value = match value.type_ {
        BOOL => Value::Bool(value.bool_value),
        INTEGER => Value::Integer(value.integer_value),
        DOUBLE => Value::Float(value.double_value),
        STRING => Value::Text(value.string_value.clone()),
        STRING_ARRAY => {
            Value::List(value.string_array_value.iter().cloned().map(Value::Text).collect())
        }
        _ => return Err(format!("{name} cannot take a value of that type")),
    };
    Ok((name.clone(), value))
}

fn to_message(value: &Value) -> ParameterValue {
    let unset = ParameterValue::default();
    match value.clone() {
        Value::Bool(bool_value) => ParameterValue { type_: BOOL, bool_value, ..unset },
        Value::Integer(integer_value) => ParameterValue { type_: INTEGER, integer_value, ..unset },
        Value::Float(double_value) => ParameterValue { type_: DOUBLE, double_value, ..unset },
        Value::Text(string_value) => ParameterValue { type_: STRING, string_value, ..unset },
        Value::List(items) => {
            let text = |item| if let Value::Text(text) = item { text } else { item.to_string() };
            ParameterValue {
                type_: STRING_ARRAY,
                string_array_value: items.into_iter().map(text).collect(),
                ..unset
            }
        }
        _ => unset,
    }
}

fn list(all: Parameters, request: &ListParameters::Request) -> ListParametersResult {
    let shallow =
        |rest: &str| request.depth == 0 || (rest.matches('.').count() as u64) < request.depth;
    let under = |name: &str, prefix: &String| {
        name == prefix || name.strip_prefix(&format!("{prefix}.")).is_some_and(shallow)
    };
    let wanted = |name: &String| {
        request.prefixes.is_empty() && shallow(name)
            || request.prefixes.iter().any(|prefix| under(name, prefix))
    };
    let names: Vec<String> = all.into_keys().filter(wanted).collect();
    let mut prefixes: Vec<String> =
        names.iter().filter_map(|name| Some(name.rsplit_once('.')?.0.into())).collect();
    prefixes.sort();
    prefixes.dedup();
    ListParametersResult { names, prefixes }
}

pub(crate) fn serve(listener: &mut Listener, calls: &Calls, owner: Owner) -> Result<()> {
    engine::serve::<GetParameters::Service>(
        listener,
        calls,
        "~/get_parameters",
        move |engine, request| GetParameters::Response {
            values: owner.get(engine, &request.names),
        },
    )?;
    engine::serve::<GetParameterTypes::Service>(
        listener,
        calls,
        "~/get_parameter_types",
        move |engine, request| {
            let types = owner.get(engine, &request.names).iter().map(|value| value.type_).collect();
            GetParameterTypes::Response { types }
        },
    )?;
    engine::serve::<DescribeParameters::Service>(
        listener,
        calls,
        "~/describe_parameters",
        move |engine, request| {
            let describe = |(name, value): (&String, ParameterValue)| ParameterDescriptor {
                name: name.clone(),
                type_: value.type_,
                description: match value.type_ {
                    NOT_SET => String::new(),
                    _ => engine.service.settings().help(name),
                },
                ..Default::default()
            };
            let descriptors =
                request.names.iter().zip(owner.get(engine, &request.names)).map(describe).collect();
            DescribeParameters::Response { descriptors }
        },
    )?;
    engine::serve::<ListParameters::Service>(
        listener,
        calls,
        "~/list_parameters",
        move |engine, request| ListParameters::Response {
            result: list(owner.all(engine), request),
        },
    )?;
    let events =
        Publisher::new(&mut listener.node, "/parameter_events", QosProfile::parameter_events())?;
    let setter = Setter {
        errands: listener.errands(),
        calls: calls.clone(),
        owner,
        node: listener.node.fully_qualified_name()?,
        events,
    };
    let one_by_one = setter.clone();
    engine::serve::<SetParameters::Service>(
        listener,
        calls,
        "~/set_parameters",
        move |engine, request| SetParameters::Response {
            results: request.parameters.chunks(1).map(|one| one_by_one.set(engine, one)).collect(),
        },
    )?;
    let name = "~/set_parameters_atomically";
    engine::serve::<SetParametersAtomically::Service>(
        listener,
        calls,
        name,
        move |engine, request| SetParametersAtomically::Response {
            result: setter.set(engine, &request.parameters),
        },
    )
}
