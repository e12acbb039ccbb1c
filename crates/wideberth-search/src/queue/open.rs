use crate::Limit;

/// Open nodes. A node may be in it more than once; the search skips the outdated entries.
pub trait Queue<N, C> {
    /// Adds `node`, reached at `cost`, with its rank `key`.
    fn push(&mut self, key: C, node: N, cost: C) -> Result<(), Limit>;
    /// Takes the next node, with the cost that it was added with.
    fn pop(&mut self) -> Option<(N, C)>;
}
