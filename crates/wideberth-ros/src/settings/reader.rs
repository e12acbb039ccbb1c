use std::cell::RefCell;
use std::str::FromStr;

use super::{Parameters, SettingsError, Value};

/// Reads typed values, and records the value in effect for each name that was asked for.
pub(super) struct Reader<'a> {
    given: &'a Parameters,
    pub(super) in_effect: RefCell<Parameters>,
}

type Read<T> = Result<T, SettingsError>;

impl<'a> Reader<'a> {
    pub(super) fn new(given: &'a Parameters) -> Self {
        Self { given, in_effect: RefCell::default() }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.given.contains_key(name)
    }

    /// The names that were given and never asked for.
    pub(super) fn unread(&self) -> Vec<&'a str> {
        self.given
            .keys()
            .filter(|name| !self.in_effect.borrow().contains_key(*name))
            .map(String::as_str)
            .collect()
    }

    fn read<T: Clone>(
        &self,
        name: &str,
        default: T,
        wanted: &str,
        parse: impl Fn(&Value) -> Option<T>,
        wrap: impl Fn(T) -> Value,
    ) -> Read<T> {
        let value = match self.given.get(name) {
            Some(given) => parse(given)
                .ok_or_else(|| SettingsError(format!("{name} is {given}, but must be {wanted}")))?,
            None => default,
        };
        self.in_effect.borrow_mut().insert(name.into(), wrap(value.clone()));
        Ok(value)
    }

    pub(super) fn flag(&self, name: &str, default: bool) -> Read<bool> {
        let parse = |value: &Value| match value {
            Value::Bool(flag) => Some(*flag),
            Value::Text(word) => match word.to_lowercase().as_str() {
                "true" | "yes" | "on" => Some(true),
                "false" | "no" | "off" => Some(false),
                _ => None,
            },
            _ => None,
        };
        self.read(name, default, "true or false", parse, Value::Bool)
    }

    /// A whole number will do as well.
    pub(super) fn number(&self, name: &str, default: f64, least: f64, most: f64) -> Read<f64> {
        let parse = |value: &Value| match *value {
            Value::Float(number) => Some(number),
            Value::Integer(number) => Some(number as f64),
            _ => None,
        };
        let in_range =
            |value: &Value| parse(value).filter(|number| (least..=most).contains(number));
        self.read(
            name,
            default,
            &format!("a number from {least} to {most}"),
            in_range,
            Value::Float,
        )
    }

    pub(super) fn text(&self, name: &str, default: &str) -> Read<String> {
        let parse =
            |value: &Value| if let Value::Text(text) = value { Some(text.clone()) } else { None };
        self.read(name, default.to_owned(), "a string", parse, Value::Text)
    }

    /// A list of strings, or one string with spaces between the names.
    pub(super) fn names(&self, name: &str, default: &[&str]) -> Read<Vec<String>> {
        let words = |value: &Value| match value {
            Value::Text(text) => {
                Some(text.split_whitespace().map(str::to_owned).collect::<Vec<_>>())
            }
            _ => None,
        };
        let parse = |value: &Value| match value {
            Value::List(items) => {
                items.iter().map(words).collect::<Option<Vec<_>>>().map(|lists| lists.concat())
            }
            single => words(single),
        };
        let distinct = |value: &Value| {
            parse(value).filter(|names| {
                names.len() <= 1000 && (1..names.len()).all(|i| !names[..i].contains(&names[i]))
            })
        };
        let wrap = |names: Vec<String>| Value::List(names.into_iter().map(Value::Text).collect());
        self.read(
            name,
            default.iter().map(|&name| name.into()).collect(),
            "a list of at most 1000 different names",
            distinct,
            wrap,
        )
    }

    pub(super) fn choice<T>(&self, name: &str, default: T) -> Read<T>
    where
        T: FromStr<Err = wideberth_core::Error> + ToString,
    {
        self.text(name, &default.to_string())?
            .parse()
            .map_err(|error| SettingsError(format!("{name}: {error}")))
    }
}
