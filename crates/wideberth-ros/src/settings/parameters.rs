//! ROS parameters as names and values, and the files that hold them.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde_json::Value as Yaml;
use wideberth_map::{Error, parse_yaml, read_text};

/// The value of a parameter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// A number with a fraction.
    Float(f64),
    /// A string.
    Text(String),
    /// A list.
    List(Vec<Value>),
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Text(value) => write!(f, "{value:?}"),
            Self::List(items) => {
                write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

/// Parameters by their full names, such as `GridBased.tolerance`.
pub type Parameters = BTreeMap<String, Value>;

/// The parameters of each node in a file for `--params-file`.
#[derive(Clone, Debug, Default)]
pub struct ParameterFile {
    /// A node's name or pattern, split at its slashes, and its parameters.
    sections: Vec<(Vec<String>, Parameters)>,
}

impl ParameterFile {
    /// Reads a file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut file = Self::default();
        file.collect(&parse_yaml(path, &read_text(path, 4)?, true)?, &[]);
        if file.sections.is_empty() {
            return Err(Error::new(
                path,
                "is not a ROS 2 parameter file: no node in it has `ros__parameters`",
            ));
        }
        Ok(file)
    }

    fn collect(&mut self, yaml: &Yaml, node: &[String]) {
        for (key, inner) in yaml.as_object().into_iter().flatten() {
            if key == "ros__parameters" {
                let mut parameters = Parameters::new();
                flatten(inner, "", &mut parameters);
                self.sections.push((node.to_vec(), parameters));
            } else {
                self.collect(inner, &[node, &split(key)].concat());
            }
        }
    }

    /// The parameters for the node with the full name `node`, such as `/robot/planner_server`.
    /// A section without a namespace serves the node in any namespace.
    pub fn for_node(&self, node: &str) -> Parameters {
        let name = split(node);
        let applies = |pattern: &[String]| matches(pattern, &name) || name.ends_with(pattern);
        self.sections
            .iter()
            .filter(|(pattern, _)| applies(pattern))
            .flat_map(|(_, parameters)| parameters.clone())
            .collect()
    }

    /// The full names of the nodes that it has sections for.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = String> {
        self.sections.iter().map(|(pattern, _)| format!("/{}", pattern.join("/")))
    }
}

fn split(name: &str) -> Vec<String> {
    name.split('/').filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

/// `*` stands for one part of a name, and `**` for any number.
fn matches(pattern: &[String], name: &[String]) -> bool {
    let mut reachable = vec![false; name.len() + 1];
    reachable[0] = true;
    for part in pattern {
        let step = |at: usize| match part.as_str() {
            "**" => reachable[..=at].contains(&true),
            _ => at > 0 && reachable[at - 1] && (part == "*" || *part == name[at - 1]),
        };
        reachable = (0..=name.len()).map(step).collect();
    }
    reachable[name.len()]
}

fn flatten(yaml: &Yaml, name: &str, out: &mut Parameters) {
    match yaml.as_object() {
        Some(entries) => entries.iter().for_each(|(key, inner)| {
            flatten(inner, format!("{name}.{key}").trim_start_matches('.'), out)
        }),
        None => out.extend(value(yaml).map(|value| (name.to_owned(), value))),
    }
}

fn value(yaml: &Yaml) -> Option<Value> {
    Some(match yaml {
        Yaml::Null | Yaml::Object(_) => return None,
        Yaml::Bool(flag) => Value::Bool(*flag),
        Yaml::Number(number) => {
            number.as_i64().map_or(Value::Float(number.as_f64()?), Value::Integer)
        }
        Yaml::String(text) => Value::Text(text.clone()),
        Yaml::Array(items) => Value::List(items.iter().filter_map(value).collect()),
    })
}
