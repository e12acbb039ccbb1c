//! The tests of the tasks, as one program.

mod common;
mod shift;
