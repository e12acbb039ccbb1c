//! The files and command-line rules that give ROS nodes their parameters.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use wideberth_map::{Error, parse_yaml, parse_yaml_with_repeats, read_text};

use crate::reader::key;
use crate::value::{Parameters, Value};

const LIMIT_MIB: u64 = 4;

/// The parameters of each node in a file for `--params-file`.
#[derive(Clone, Debug, Default)]
pub struct ParameterFile {
    /// A node's name or pattern, split at its slashes, and its parameters. Later ones win.
    sections: Vec<(Vec<String>, Parameters)>,
}

impl ParameterFile {
    /// Reads a file. A section that appears twice is merged into the first, as rcl does.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut file = Self::default();
        file.collect(&parse_yaml_with_repeats(path, &read_text(path, LIMIT_MIB)?)?, &[]);
        if file.sections.is_empty() {
            let cause = "is not a ROS 2 parameter file: no node in it has `ros__parameters`";
            return Err(Error::new(path, cause));
        }
        Ok(file)
    }

    /// Adds the parameters of a later file, which win over these.
    pub fn append(&mut self, later: Self) {
        self.sections.extend(later.sections);
    }

    /// Adds what `-p NAME:=VALUE` sets for all nodes, or `-p NODE:NAME:=VALUE` for one.
    pub fn add_rule(&mut self, rule: &str) -> Result<(), Error> {
        let place = Path::new(rule);
        let (target, text) =
            rule.split_once(":=").ok_or_else(|| Error::new(place, "is not NAME:=VALUE"))?;
        let (node, name) = target.rsplit_once(':').unwrap_or(("/**", target));
        let mut parameters = Parameters::new();
        flatten(&parse_yaml(place, text, true)?, name, &mut parameters);
        // A rule names a node in whatever namespace.
        let pattern = if node.starts_with('/') { node.into() } else { format!("/**/{node}") };
        self.sections.push((split(&pattern), parameters));
        Ok(())
    }

    fn collect(&mut self, yaml: &Yaml, node: &[String]) {
        let Yaml::Entries(entries) = yaml else { return };
        for (key, inner) in entries {
            if key != "ros__parameters" {
                self.collect(inner, &[node, &split(key)].concat());
                continue;
            }
            let index =
                self.sections.iter().position(|(pattern, _)| pattern == node).unwrap_or_else(
                    || {
                        self.sections.push((node.to_vec(), Parameters::new()));
                        self.sections.len() - 1
                    },
                );
            flatten(inner, "", &mut self.sections[index].1);
        }
    }

    /// The parameters for the node with the full name `node`, such as `/robot/planner_server`.
    /// A section without a namespace serves the node in any namespace, unless it has one of its own.
    pub fn for_node(&self, node: &str) -> Parameters {
        self.serving(node).flat_map(|(_, parameters)| parameters.clone()).collect()
    }

    fn serving(&self, node: &str) -> impl Iterator<Item = &(Vec<String>, Parameters)> {
        let name = split(node);
        let has_its_own = self.sections.iter().any(|(pattern, _)| *pattern == name);
        let stands_in =
            move |pattern: &[String], name: &[String]| name.ends_with(pattern) && !has_its_own;
        self.sections
            .iter()
            .filter(move |(pattern, _)| matches(pattern, &name) || stands_in(pattern, &name))
    }

    /// The names whose value for `node` comes from a section that serves `other` too.
    pub(crate) fn shared(&self, node: &str, other: &str) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for (pattern, parameters) in self.serving(node) {
            if matches(pattern, &split(other)) {
                names.extend(parameters.keys().cloned());
            } else {
                names.retain(|name| !parameters.contains_key(name));
            }
        }
        names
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
    match yaml {
        Yaml::Entries(entries) => {
            entries.iter().for_each(|(inner, yaml)| flatten(yaml, &key(name, inner), out))
        }
        Yaml::Value(value) => drop(out.insert(name.into(), value.clone())),
        Yaml::Nothing => {}
    }
}

/// YAML in which a mapping keeps every entry, those with a repeated key too.
enum Yaml {
    Nothing,
    Value(Value),
    Entries(Vec<(String, Yaml)>),
}

impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(YamlVisitor)
    }
}

struct YamlVisitor;

impl<'de> Visitor<'de> for YamlVisitor {
    type Value = Yaml;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("parameters")
    }

    fn visit_unit<E>(self) -> Result<Yaml, E> {
        Ok(Yaml::Nothing)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Yaml, E> {
        Ok(Yaml::Value(Value::Bool(flag)))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Yaml, E> {
        Ok(Yaml::Value(Value::Integer(number)))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Yaml, E> {
        Ok(Yaml::Value(number.try_into().map_or(Value::Float(number as f64), Value::Integer)))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Yaml, E> {
        Ok(Yaml::Value(Value::Float(number)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Yaml, E> {
        Ok(Yaml::Value(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Yaml, A::Error> {
        let mut values = Vec::new();
        while let Some(item) = items.next_element()? {
            if let Yaml::Value(value) = item {
                values.push(value);
            }
        }
        Ok(Yaml::Value(Value::List(values)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<Yaml, A::Error> {
        let entries = std::iter::from_fn(|| pairs.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Yaml::Entries)
    }
}
