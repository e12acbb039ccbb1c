//! Reads typed values, and records the value in effect for each name that was asked for.

use std::collections::BTreeMap;

use crate::field::Field;
use crate::row::{Row, Scope, assign};
use crate::value::{Parameters, Result};

pub(crate) struct Reader<'a> {
    pub(crate) given: &'a Parameters,
    pub(crate) in_effect: Parameters,
    /// Those among them that cannot change while the node runs.
    pub(crate) fixed: Parameters,
    /// The help text of each one that is a row of a table.
    pub(crate) help: BTreeMap<String, &'static str>,
}

/// The full name of an option under `prefix`, which may be empty.
pub(crate) fn key(prefix: &str, option: &str) -> String {
    if prefix.is_empty() { option.into() } else { format!("{prefix}.{option}") }
}

impl<'a> Reader<'a> {
    pub(crate) fn new(given: &'a Parameters) -> Self {
        Self {
            given,
            in_effect: Parameters::new(),
            fixed: Parameters::new(),
            help: BTreeMap::new(),
        }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.given.contains_key(name)
    }

    /// The names that were given and never asked for.
    pub(crate) fn unread(&self) -> Vec<&'a str> {
        let is_unread = |name: &&String| !self.in_effect.contains_key(*name);
        self.given.keys().filter(is_unread).map(String::as_str).collect()
    }

    /// `defaults` with those of `rows` that are given under `prefix`.
    pub(crate) fn rows<'r, T: Clone + Default + 'r>(
        &mut self,
        prefix: &str,
        rows: impl IntoIterator<Item = &'r Row<T>>,
        defaults: T,
    ) -> Result<T> {
        let mut target = defaults;
        let is_read = |scope| scope != Scope::Offline && (scope != Scope::Map || prefix.is_empty());
        for row in rows.into_iter().filter(|row| is_read(row.scope)) {
            let name = key(prefix, row.name);
            if let Some(value) = self.given.get(&name) {
                row.set(&mut target, &name, value)?;
            }
            if row.scope == Scope::AtStart {
                self.fixed.insert(name.clone(), row.get(&target));
            }
            self.help.insert(name.clone(), row.help);
            self.in_effect.insert(name, row.get(&target));
        }
        Ok(target)
    }

    /// A single value. A number may be negative.
    pub(crate) fn one<T: Field>(&mut self, name: &str, default: T) -> Result<T> {
        self.within(name, default, [f64::MIN, f64::MAX])
    }

    pub(crate) fn within<T: Field>(
        &mut self,
        name: &str,
        default: T,
        range: [f64; 2],
    ) -> Result<T> {
        let mut field = default;
        if let Some(value) = self.given.get(name) {
            assign(&mut field, name, value, range)?;
        }
        self.in_effect.insert(name.into(), field.get());
        Ok(field)
    }

    pub(crate) fn text(&mut self, name: &str, default: &str) -> Result<String> {
        self.one(name, default.to_owned())
    }

    pub(crate) fn names(&mut self, name: &str, default: &[&str]) -> Result<Vec<String>> {
        self.one(name, default.iter().map(|&name| name.to_owned()).collect())
    }
}
