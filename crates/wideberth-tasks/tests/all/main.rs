//! The tests of the tasks, as one program.

mod common;
mod coverage;
mod lanes;
mod shift;
mod tour;
