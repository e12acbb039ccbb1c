//! Searches between two nodes of a costmap's graph, all on the loop of `wideberth-search`.

mod astar;
pub(crate) mod attach;
mod breaches;
pub(crate) mod coarse;
mod cost_to_go;
pub(crate) mod costs;
mod found;
pub(crate) mod graph;
mod interrupt;
mod jps;
mod links;
pub(crate) mod one_way;
mod options;
mod pick;
mod potential;
mod refine;
mod relax;
mod roadmap;
mod searcher;
mod textbook;

pub(crate) use breaches::fewest_breaches;
pub(crate) use cost_to_go::{CostToGo, CostToGoMemory, Lookahead};
pub(crate) use found::Found;
pub use interrupt::Cancel;
pub(crate) use interrupt::{Interrupt, Stop};
pub use options::{Algorithm, Heuristic, Neighbours, SearchOptions, StepCosts, Ties};
pub(crate) use pick::{Engine, SearchChoice, pick};
pub use roadmap::{Itinerary, Roadmap};
pub(crate) use searcher::Searcher;
pub use textbook::Step;
pub(crate) use textbook::Watcher;
