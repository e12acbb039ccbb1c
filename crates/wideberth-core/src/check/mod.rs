//! The one check of a path, for any robot. It knows nothing of the search, and never samples.

mod body;
mod disc;
mod passage;
mod rules;
mod swept;
mod timing;
mod unknown;
mod verdict;

pub use passage::{Passage, passage};
pub(crate) use passage::{disc_passage, passage_through};
pub use rules::{check, with_escape};
pub(crate) use rules::{check_states, crosses_unknown};
pub use verdict::{Rule, Verdict, Violation};
