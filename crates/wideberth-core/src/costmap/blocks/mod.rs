//! A coarse graph over the node grid, with a node for each square block of cells.
//!
//! A *piece* is a part of a block whose safe centres hang together and lie on like floor, and its
//! cheapest centre stands for it. Most blocks are one piece. A node between centres is a piece of its
//! own. Every step of the node grid from one piece to another is a step of the coarse graph, so
//! that misses no way, and it connects nothing that the node grid does not.

mod build;
mod cut;
mod graph;
mod link;
mod patch;

pub(crate) use graph::{Blocks, Floor, Head, Link, Piece};
