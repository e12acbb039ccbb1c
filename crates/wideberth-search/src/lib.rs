//! One resumable best-first loop and the classic searches on it, without `std`, floats or a heap.
//!
//! Implement [`Graph`] for anything with nodes and weighted edges, and [`Classic`] searches it:
//!
//! ```
//! use wideberth_search::{Classic, Graph, Method, Progress, Strategy};
//!
//! /// From any number, add one at a cost of 1, or double it at a cost of 3.
//! struct Numbers;
//!
//! impl Graph for Numbers {
//!     type Node = u32;
//!     type Cost = u32;
//!
//!     fn successors(&self, node: u32, _parent: Option<u32>, mut edge: impl FnMut(u32, u32)) {
//!         edge(node + 1, 1);
//!         edge(node * 2, 3);
//!     }
//! }
//!
//! let mut search = Classic::new(Strategy::new(Method::Dijkstra), &Numbers, |_| 0, [1, 10]);
//! assert_eq!(search.run(&mut (), usize::MAX), Ok(Progress::Found(10, 7)));
//! assert!(search.way_back().eq([10, 5, 4, 3, 2, 1]));
//! ```
//!
//! [`Classic::within`] does the same in borrowed memory, and needs no feature `alloc`. For a
//! search of your own, put a [`Search`] together from a graph, a record of [`Visited`] nodes,
//! a [`Queue`] and a function that ranks nodes.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;

mod classic;
mod cost;
mod graph;
mod limit;
pub mod queue;
mod search;
mod strategy;
pub mod visited;

pub use classic::{Classic, Guide};
pub use cost::Cost;
pub use graph::{Expand, Graph};
pub use limit::Limit;
pub use queue::Queue;
pub use search::{Observer, Progress, Search};
pub use strategy::{Method, Strategy, Ties};
pub use visited::Visited;
