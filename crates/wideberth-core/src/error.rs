use crate::limits::{MAX_CELLS, MAX_SIDE};

/// A map or a setting that cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The map has no cells.
    #[error("the map is empty: {width} x {height} cells")]
    #[non_exhaustive]
    EmptyMap {
        /// Its columns.
        width: usize,
        /// Its rows.
        height: usize,
    },
    /// The map is past [`MAX_CELLS`] or [`MAX_SIDE`].
    #[error(
        "the map of {width} x {height} cells is past the limit of {MAX_CELLS} cells \
         (16384 x 16384), and {MAX_SIDE} on a side"
    )]
    #[non_exhaustive]
    MapTooLarge {
        /// Its columns.
        width: usize,
        /// Its rows.
        height: usize,
    },
    /// The data is not one value to a cell.
    #[error("the data holds {length} values, but {width} x {height} cells need {}", width * height)]
    #[non_exhaustive]
    DataLength {
        /// The map's columns.
        width: usize,
        /// The map's rows.
        height: usize,
        /// The number of values.
        length: usize,
    },
    /// A partial update does not lie inside the map.
    #[error("the update of {width} x {height} cells at ({x}, {y}) reaches outside the map")]
    #[non_exhaustive]
    PatchOutsideMap {
        /// Its first column.
        x: usize,
        /// Its first row.
        y: usize,
        /// Its columns.
        width: usize,
        /// Its rows.
        height: usize,
    },
    /// A number is NaN or outside its range.
    #[error("{name} is {value}, but must be a number from {least} to {most}")]
    #[non_exhaustive]
    OutOfRange {
        /// The setting or field.
        name: &'static str,
        /// What it was given as.
        value: f64,
        /// The least allowed.
        least: f64,
        /// The most allowed.
        most: f64,
    },
    /// An angle is more than a whole turn.
    #[error("{name} is {yaw}, which looks like degrees; give it in radians, as {:.3}", yaw.to_radians())]
    #[non_exhaustive]
    Degrees {
        /// The setting or field.
        name: String,
        /// What it was given as.
        yaw: f64,
    },
    /// A radius spans more cells than the distance field holds.
    #[error(
        "{name} is {metres} m, past the limit of {limit} cells of {resolution} m; \
         lower it, or use a coarser map"
    )]
    #[non_exhaustive]
    RadiusTooLarge {
        /// The setting.
        name: &'static str,
        /// What it was given as.
        metres: f64,
        /// The limit, in cells.
        limit: usize,
        /// The map's metres to a cell.
        resolution: f64,
    },
    /// A word is none of its choices.
    #[error("`{word}` is not one of: {}", choices.join(", "))]
    #[non_exhaustive]
    UnknownChoice {
        /// What was given.
        word: String,
        /// What is allowed.
        choices: &'static [&'static str],
    },
    /// A footprint is no usable polygon.
    #[error("the footprint {0}")]
    Outline(String),
    /// A zone cannot be used.
    #[error("the zone `{}`: {cause}", name.replace(char::is_control, " "))]
    #[non_exhaustive]
    Zone {
        /// Its name.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A station cannot be used.
    #[error("the place `{}`: {cause}", name.chars().take(100).collect::<String>().replace(char::is_control, " "))]
    #[non_exhaustive]
    Station {
        /// Its name.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// One robot of a fleet cannot be planned for.
    #[error("the robot `{}`: {cause}", name.replace(char::is_control, " "))]
    #[non_exhaustive]
    Robot {
        /// Its place among the robots, from 0.
        index: usize,
        /// Its name.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// Two settings rule each other out.
    #[error("{0}")]
    Conflict(&'static str),
}

impl Error {
    /// Refuses a `value` that is NaN or outside `least..=most`.
    pub fn check_range(name: &'static str, value: f64, least: f64, most: f64) -> Result<(), Self> {
        if (least..=most).contains(&value) {
            Ok(())
        } else {
            Err(Self::OutOfRange { name, value, least, most })
        }
    }
}
