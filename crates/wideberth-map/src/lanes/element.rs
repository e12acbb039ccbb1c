//! A value of a file, with the way to it, so that an error can name it.

use serde_json::Value;

/// An error names the element and the cause.
pub(super) type Result<T> = std::result::Result<T, String>;

#[derive(Clone)]
pub(super) struct Element<'a> {
    pub(super) value: &'a Value,
    path: String,
}

impl<'a> Element<'a> {
    pub(super) fn root(value: &'a Value) -> Self {
        Self { value, path: String::new() }
    }

    pub(super) fn error(&self, cause: impl std::fmt::Display) -> String {
        format!("{} {cause}", self.path.trim_start_matches('.'))
    }

    fn lacks(&self, what: &str) -> String {
        self.error(if self.value.is_null() {
            "is missing".into()
        } else {
            format!("must be {what}")
        })
    }

    /// It is null if it is missing.
    pub(super) fn get(&self, key: &str) -> Self {
        Self { value: &self.value[key], path: format!("{}.{key}", self.path) }
    }

    pub(super) fn at(&self, index: usize) -> Self {
        Self { value: &self.value[index], path: format!("{}[{index}]", self.path) }
    }

    pub(super) fn given(self) -> Option<Self> {
        (!self.value.is_null()).then_some(self)
    }

    /// A list that is missing is empty.
    pub(super) fn items(&self) -> Result<Vec<Self>> {
        match self.value {
            Value::Array(all) => Ok((0..all.len()).map(|index| self.at(index)).collect()),
            Value::Null => Ok(Vec::new()),
            _ => Err(self.lacks("a list")),
        }
    }

    pub(super) fn entries(&self) -> Vec<(String, Self)> {
        self.value
            .as_object()
            .into_iter()
            .flat_map(|all| all.keys())
            .map(|key| (key.clone(), self.get(key)))
            .collect()
    }

    /// It may be written as text, as in LIF's own examples.
    pub(super) fn number(&self) -> Result<f64> {
        let number = self.value.as_f64().or_else(|| self.value.as_str()?.trim().parse().ok());
        number
            .filter(|number: &f64| number.abs() < 1e8)
            .ok_or_else(|| self.lacks("a number within 1e8"))
    }

    pub(super) fn optional(self) -> Result<Option<f64>> {
        self.given().map(|element| element.number()).transpose()
    }

    pub(super) fn text(&self) -> Result<String> {
        match self.value {
            Value::String(text) => Ok(text.clone()),
            Value::Number(number) => Ok(number
                .as_f64()
                .filter(|_| number.is_f64())
                .map_or(number.to_string(), |it| it.to_string())),
            _ => Err(self.lacks("text or a number")),
        }
    }

    /// `None` if it is missing or empty.
    pub(super) fn name(&self) -> Option<String> {
        self.text().ok().filter(|name| !name.is_empty())
    }

    pub(super) fn is_true(&self) -> bool {
        self.value.as_bool() == Some(true)
            || self.value.as_str().is_some_and(|text| text.eq_ignore_ascii_case("true"))
    }
}
