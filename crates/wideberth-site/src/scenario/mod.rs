//! The tests of a site, planned and judged.

mod baseline;
mod blame;
mod fleet;
mod judge;
mod overview;
mod suite;
mod tasks;
mod verdict;

pub use baseline::{Baseline, baseline_path};
pub use suite::Suite;
pub use verdict::Verdict;
