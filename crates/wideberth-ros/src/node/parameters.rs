//! The parameter services. r2r's own accept any value; these refuse a bad one with its reason.

use anyhow::Result;
use r2r::rcl_interfaces::msg::{
    ListParametersResult, Parameter, ParameterDescriptor, ParameterValue, SetParametersResult,
};
use r2r::rcl_interfaces::srv::*;
use wideberth_ros::service::Event;
use wideberth_ros::settings::{Level, Value};

use crate::driver::{Driver, log};
use crate::listener::{Listener, respond};

/// The constants of `rcl_interfaces/ParameterType`.
const BOOL: u8 = 1;
const INTEGER: u8 = 2;
const DOUBLE: u8 = 3;
const STRING: u8 = 4;
const STRING_ARRAY: u8 = 9;

pub(crate) fn from_rcl(value: &r2r::ParameterValue) -> Option<Value> {
    use r2r::ParameterValue::*;
    Some(match value {
        NotSet => return None,
        Bool(flag) => Value::Bool(*flag),
        Integer(number) => Value::Integer(*number),
        Double(number) => Value::Float(*number),
        String(text) => Value::Text(text.clone()),
        StringArray(texts) => Value::List(texts.iter().cloned().map(Value::Text).collect()),
        BoolArray(flags) => Value::List(flags.iter().copied().map(Value::Bool).collect()),
        ByteArray(bytes) => {
            Value::List(bytes.iter().map(|&byte| Value::Integer(byte.into())).collect())
        }
        IntegerArray(numbers) => Value::List(numbers.iter().copied().map(Value::Integer).collect()),
        DoubleArray(numbers) => Value::List(numbers.iter().copied().map(Value::Float).collect()),
    })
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

fn get(driver: &Driver, name: &str) -> ParameterValue {
    let unset = ParameterValue::default();
    match driver.service.settings().in_effect.get(name).cloned() {
        Some(Value::Bool(bool_value)) => ParameterValue { type_: BOOL, bool_value, ..unset },
        Some(Value::Float(double_value)) => ParameterValue { type_: DOUBLE, double_value, ..unset },
        Some(Value::Text(string_value)) => ParameterValue { type_: STRING, string_value, ..unset },
        Some(Value::List(items)) => {
            let texts = items
                .into_iter()
                .filter_map(|item| if let Value::Text(text) = item { Some(text) } else { None });
            ParameterValue { type_: STRING_ARRAY, string_array_value: texts.collect(), ..unset }
        }
        _ => unset,
    }
}

fn set(driver: &mut Driver, parameters: &[Parameter]) -> SetParametersResult {
    let changes: Result<Vec<_>, String> = parameters.iter().map(from_message).collect();
    match changes.and_then(|changes| {
        driver.service.change_settings(changes).map_err(|error| error.to_string())
    }) {
        Ok(()) => {
            driver.handle(Event::Tick);
            SetParametersResult { successful: true, reason: String::new() }
        }
        Err(reason) => {
            log(
                &driver.logger,
                Level::Warn,
                &format!("a parameter was refused, and its old value stays: {reason}"),
            );
            SetParametersResult { successful: false, reason }
        }
    }
}

fn list(driver: &Driver, request: &ListParameters::Request) -> ListParametersResult {
    let shallow =
        |rest: &str| request.depth == 0 || (rest.matches('.').count() as u64) < request.depth;
    let under = |name: &str, prefix: &String| {
        name == prefix || name.strip_prefix(&format!("{prefix}.")).is_some_and(shallow)
    };
    let wanted = |name: &&String| {
        request.prefixes.is_empty() && shallow(name)
            || request.prefixes.iter().any(|prefix| under(name, prefix))
    };
    let names: Vec<String> =
        driver.service.settings().in_effect.keys().filter(wanted).cloned().collect();
    let mut prefixes: Vec<String> =
        names.iter().filter_map(|name| Some(name.rsplit_once('.')?.0.into())).collect();
    prefixes.sort();
    prefixes.dedup();
    ListParametersResult { names, prefixes }
}

pub(crate) fn serve(control: &mut Listener) -> Result<()> {
    control.serve::<GetParameters::Service>("~/get_parameters", |driver, request| {
        let values = request.message.names.iter().map(|name| get(driver, name)).collect();
        respond(request, GetParameters::Response { values });
    })?;
    control.serve::<GetParameterTypes::Service>("~/get_parameter_types", |driver, request| {
        let types = request.message.names.iter().map(|name| get(driver, name).type_).collect();
        respond(request, GetParameterTypes::Response { types });
    })?;
    control.serve::<DescribeParameters::Service>("~/describe_parameters", |driver, request| {
        let describe = |name: &String| ParameterDescriptor {
            name: name.clone(),
            type_: get(driver, name).type_,
            ..Default::default()
        };
        let descriptors = request.message.names.iter().map(describe).collect();
        respond(request, DescribeParameters::Response { descriptors });
    })?;
    control.serve::<ListParameters::Service>("~/list_parameters", |driver, request| {
        let result = list(driver, &request.message);
        respond(request, ListParameters::Response { result });
    })?;
    control.serve::<SetParameters::Service>("~/set_parameters", |driver, request| {
        let results = request.message.parameters.chunks(1).map(|one| set(driver, one)).collect();
        respond(request, SetParameters::Response { results });
    })?;
    control.serve::<SetParametersAtomically::Service>(
        "~/set_parameters_atomically",
        |driver, request| {
            let result = set(driver, &request.message.parameters);
            respond(request, SetParametersAtomically::Response { result });
        },
    )
}
