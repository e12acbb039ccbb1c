//! The order in which a search takes its open nodes.

#[cfg(feature = "alloc")]
mod buckets;
#[cfg(feature = "alloc")]
mod heap;
mod list;
mod open;

#[cfg(feature = "alloc")]
pub use buckets::Buckets;
#[cfg(feature = "alloc")]
pub use heap::Heap;
pub use list::{Entry, List};
pub use open::Queue;
