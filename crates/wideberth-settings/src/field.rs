//! How each type that an option can have is read from a value, and written as one.

use std::time::Duration;

use wideberth_core::{
    Algorithm, Drive, GoalHeading, Heuristic, KeepSide, Neighbours, Objective, PathShape,
    StepCosts, Ties, Unknown,
};
use wideberth_layers::Combination;

use crate::value::Value;

const MOST_NAMES: usize = 1000;

/// What an option holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// True or false.
    Flag,
    /// A number.
    Number,
    /// A string.
    Text,
    /// A list of names, or one string with spaces between them.
    Names,
    /// The corners of a polygon: `[[x, y], ...]`, or a string that spells that.
    Corners,
    /// One of these words.
    Choice(&'static [&'static str]),
}

impl Kind {
    /// What a value must be, for a message.
    pub(crate) fn wanted(self) -> String {
        match self {
            Self::Flag => "true or false".into(),
            Self::Number => "a number".into(),
            Self::Text => "a string".into(),
            Self::Corners => "corners, as in \"[[x, y], ...]\"".into(),
            Self::Names => format!("a list of at most {MOST_NAMES} different names"),
            Self::Choice(words) => format!("one of: {}", words.join(", ")),
        }
    }
}

/// The corners of a polygon, as they were written.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CornersText(pub(crate) String);

pub(crate) trait Field {
    fn kind(&self) -> Kind;
    fn get(&self) -> Value;
    /// `None` if the value is not of its kind.
    fn set(&mut self, value: &Value) -> Option<()>;
}

/// Implements [`Field`] from a kind, a way to a value, and a way back.
macro_rules! field {
    ($type:ty: $kind:expr, $get:expr, $parse:expr) => {
        impl Field for $type {
            fn kind(&self) -> Kind {
                $kind
            }

            fn get(&self) -> Value {
                let get: fn(&Self) -> Value = $get;
                get(self)
            }

            fn set(&mut self, value: &Value) -> Option<()> {
                let parse: fn(&Value) -> Option<Self> = $parse;
                *self = parse(value)?;
                Some(())
            }
        }
    };
}

macro_rules! choices {
    ($($type:ty),*) => {
        $(field!($type: Kind::Choice(Self::NAMES), |own| own.name().into(), |value| text(value)?.parse().ok());)*
    };
}

field!(bool: Kind::Flag, |own| Value::Bool(*own), Value::flag);
field!(f64: Kind::Number, |own| Value::Float(*own), Value::number);
field!(u32: Kind::Number, |own| Value::Integer((*own).into()), whole);
field!(String: Kind::Text, |own| Value::Text(own.clone()), |value| text(value).map(str::to_owned));
field!(CornersText: Kind::Corners, |own| Value::Text(own.0.clone()), |value| match value {
    Value::List(_) => Some(Self(value.to_string())),
    _ => text(value).map(|text| Self(text.into())),
});
field!(Vec<String>: Kind::Names, |own| Value::List(own.iter().cloned().map(Value::Text).collect()), names);
field!(Duration: Kind::Number, |own| Value::Float(own.as_secs_f64()), seconds);
// A time of 0 switches the thing off.
field!(Option<Duration>: Kind::Number, |own| own.unwrap_or_default().get(), |value| {
    seconds(value).map(|time| (!time.is_zero()).then_some(time))
});
// A negative number leaves the choice to Wideberth.
field!(Option<f64>: Kind::Number, |own| Value::Float(own.unwrap_or(-1.0)), |value| {
    value.number().map(|number| (number >= 0.0).then_some(number))
});
field!(Neighbours: Kind::Choice(Self::NAMES),
    |own| Value::Float(if *own == Self::Four { 4.0 } else { 8.0 }),
    |value| value.number().or_else(|| text(value)?.parse().ok())?.to_string().parse().ok()
);
field!(Combination: Kind::Number,
    |own| Value::Integer(METHODS.iter().take_while(|method| *method != own).count() as i64),
    |value| METHODS.get(whole(value)? as usize).copied()
);
choices!(
    Algorithm,
    Drive,
    GoalHeading,
    Heuristic,
    KeepSide,
    Objective,
    PathShape,
    StepCosts,
    Ties,
    Unknown
);

/// In the order of Nav2's `combination_method`.
const METHODS: [Combination; 3] =
    [Combination::Overwrite, Combination::Max, Combination::MaxKeepingUnknown];

fn text(value: &Value) -> Option<&str> {
    if let Value::Text(text) = value { Some(text) } else { None }
}

fn whole(value: &Value) -> Option<u32> {
    value.number().filter(|number| number.fract() == 0.0).map(|number| number as u32)
}

fn seconds(value: &Value) -> Option<Duration> {
    Duration::try_from_secs_f64(value.number()?).ok()
}

fn names(value: &Value) -> Option<Vec<String>> {
    let items = if let Value::List(items) = value { items } else { std::slice::from_ref(value) };
    let texts: Vec<&str> = items.iter().map(text).collect::<Option<_>>()?;
    let names: Vec<String> =
        texts.into_iter().flat_map(str::split_whitespace).map(str::to_owned).collect();
    let is_new = |index: usize| !names[..index].contains(&names[index]);
    (names.len() <= MOST_NAMES && (0..names.len()).all(is_new)).then_some(names)
}
