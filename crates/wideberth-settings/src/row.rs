//! One row of a table of options.

use crate::field::{Field, Kind};
use crate::value::{Result, SettingsError, Value};

/// The largest length or time that an option may hold.
pub(crate) const LARGE: f64 = 1e6;

/// Where an option can be given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// Wherever its table is read, and at any time.
    Anywhere,
    /// As a parameter, when the node starts.
    AtStart,
    /// Anywhere but under the name of a profile or a robot, since those share the map.
    Map,
    /// Only as a parameter, since it means nothing for a single plan.
    Node,
    /// Never as a parameter, since no robot should drive by it.
    Offline,
}

/// An option that sets a field of a `T`. Its type and its default are that field's.
#[non_exhaustive]
pub struct Row<T> {
    /// Its name as a parameter and a key. Its flag has `-` for `_`.
    pub name: &'static str,
    /// What it does.
    pub help: &'static str,
    /// The unit of a number; empty if it has none.
    pub unit: &'static str,
    /// The least and the most that a number may be.
    pub range: [f64; 2],
    /// Where it can be given.
    pub scope: Scope,
    field: fn(&mut T) -> &mut dyn Field,
}

/// Rows that belong together, under their title.
pub type Section<T> = (&'static str, &'static [Row<T>]);

/// The rows of a table for one type: each a name, a field and a help text, and perhaps more.
macro_rules! rows {
    ($target:ty: $(($name:literal, $($field:ident).+, $help:literal) $(.$more:ident $arguments:tt)*,)*) => {
        &[$($crate::row::Row::<$target>::new($name, $help, |target| &mut target.$($field).+) $(.$more $arguments)*),*]
    };
}
pub(crate) use rows;

impl<T> Row<T> {
    pub(crate) const fn new(
        name: &'static str,
        help: &'static str,
        field: fn(&mut T) -> &mut dyn Field,
    ) -> Self {
        Self { name, help, unit: "", range: [0.0, LARGE], scope: Scope::Anywhere, field }
    }

    pub(crate) const fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    pub(crate) const fn range(self, least: f64, most: f64) -> Self {
        Self { range: [least, most], ..self }
    }

    pub(crate) const fn scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Sets it in `target`. An error speaks of it as `name`.
    pub fn set(&self, target: &mut T, name: &str, value: &Value) -> Result<()> {
        assign((self.field)(target), name, value, self.range)
    }
}

impl<T: Clone + Default> Row<T> {
    /// What it holds.
    pub fn kind(&self) -> Kind {
        (self.field)(&mut T::default()).kind()
    }

    /// Its value in `target`.
    pub fn get(&self, target: &T) -> Value {
        (self.field)(&mut target.clone()).get()
    }
}

/// Sets `field`, unless the value is of another kind or a number outside `range`.
pub(crate) fn assign(
    field: &mut dyn Field,
    name: &str,
    value: &Value,
    range: [f64; 2],
) -> Result<()> {
    let [least, most] = range;
    let is_number = field.kind() == Kind::Number;
    let is_in_range = value.number().is_some_and(|number| (least..=most).contains(&number));
    if (!is_number || is_in_range) && field.set(value).is_some() {
        return Ok(());
    }
    let wanted = match (is_number, is_in_range) {
        (true, true) => "a whole number".into(),
        (true, false) if most == f64::MAX => "a finite number".into(),
        (true, false) => format!("a number from {least} to {most}"),
        _ => field.kind().wanted(),
    };
    Err(SettingsError(format!("{name} is {value}, but must be {wanted}")))
}
