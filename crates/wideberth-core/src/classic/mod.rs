//! The textbook searches and their options, on a costmap and on a roadmap.

mod grid;
mod options;
mod roadmap;

pub use grid::Step;
pub(crate) use grid::{Exercise, Watcher};
pub use options::{Algorithm, Heuristic, Neighbours, SearchOptions, StepCosts, Ties};
pub use roadmap::{Itinerary, Roadmap};
