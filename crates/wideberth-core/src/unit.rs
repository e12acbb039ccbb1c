use std::fmt;

/// What messages call a map's unit of length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    /// That of a robot's map.
    #[default]
    Metres,
    /// That of a benchmark's map, or of ASCII art.
    Cells,
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Metres => "m",
            Self::Cells => "cells",
        })
    }
}

/// A result whose `Display` gives its lengths in a unit.
pub(crate) struct InUnit<'a, T>(pub(crate) &'a T, pub(crate) Unit);
