//! The values of parameters, and what can be wrong with them.

use std::collections::BTreeMap;
use std::fmt;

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

impl Value {
    /// The truth value that it holds, or that it spells as YAML 1.1 does.
    pub fn flag(&self) -> Option<bool> {
        match self {
            Self::Bool(flag) => Some(*flag),
            Self::Text(word) => match word.to_lowercase().as_str() {
                "true" | "yes" | "on" | "y" => Some(true),
                "false" | "no" | "off" | "n" => Some(false),
                _ => None,
            },
            _ => None,
        }
    }

    /// The number that it holds, whole or not.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Float(number) => Some(number),
            Self::Integer(number) => Some(number as f64),
            _ => None,
        }
    }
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

/// A parameter that cannot be used, and why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(pub(crate) String);

impl From<wideberth_core::Error> for SettingsError {
    fn from(error: wideberth_core::Error) -> Self {
        Self(error.to_string())
    }
}

pub(crate) type Result<T> = std::result::Result<T, SettingsError>;

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Good to know.
    Info,
    /// Something is not as the user wants it.
    Warn,
    /// Obstacles may go unseen, or input was refused.
    Error,
}

pub(crate) type Notices = Vec<(Level, String)>;

/// Something that bears on safety, and that the node cannot put in force.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Unusable {
    /// What `optional_inputs` may call it.
    pub(crate) names: Vec<String>,
    /// What it is, why it cannot be used, and the remedy.
    pub(crate) text: String,
}

/// How messages name a key of one of Nav2's nodes.
pub(crate) fn unused_key(node: &str, name: &str) -> String {
    format!("{node}: `{name}`")
}
