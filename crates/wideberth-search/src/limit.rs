/// A limit that ended a search before it had an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// A cost does not fit its integer type.
    Cost,
    /// The queue is full.
    Queue,
    /// A node has no room among the records.
    Nodes,
}

impl core::fmt::Display for Limit {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str(match self {
            Self::Cost => "a path's cost does not fit its integer type",
            Self::Queue => "the search's queue is full",
            Self::Nodes => "the search has no room for a node of the graph",
        })
    }
}

impl core::error::Error for Limit {}
