//! Shifts of one site and one list of jobs, for fleets of several sizes.

mod chart;
mod report;
mod study;

pub use study::Study;
