//! One resumable best-first loop, without `std`, floats or a heap.
//!
//! A [`Search`] is put together from a [`Graph`], a record of [`Visited`] nodes, a
//! [`Queue`] and a function that ranks nodes. The feature `alloc` adds containers that grow.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;

mod graph;
pub mod queue;
mod search;
pub mod visited;

pub use graph::{Cost, Expand, Graph};
pub use queue::Queue;
pub use search::{Limit, Observer, Progress, Search};
pub use visited::Visited;
