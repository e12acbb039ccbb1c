//! What a search remembers of the nodes it has seen.

use crate::Cost;

/// The best known way to each node.
pub trait Visited {
    /// A place in the graph.
    type Node: Copy;
    /// The cost of a path.
    type Cost: Cost;

    /// Records this way to `node` if it is the best so far, and says whether it was.
    fn improve(&mut self, node: Self::Node, cost: Self::Cost, parent: Option<Self::Node>) -> bool;
    /// Says whether a queue entry is still the best way to its node, which is then expanded.
    fn settle(&mut self, node: Self::Node, cost: Self::Cost) -> bool;
    /// The node before `node` on the best way to it, where that is recorded.
    fn parent(&self, node: Self::Node) -> Option<Self::Node>;
}

/// What a [`Classic`](crate::Classic) search knows of one node.
#[derive(Clone, Copy, Debug)]
pub struct Record<N, C>(State<N, C>);

/// The cost and the parent of a node that was seen. The start is its own parent.
#[derive(Clone, Copy, Debug)]
enum State<N, C> {
    Unseen,
    Open(C, N),
    Closed(N),
}

impl<N, C> Record<N, C> {
    /// To fill a buffer with.
    pub const UNSEEN: Self = Self(State::Unseen);
}

/// Where records are kept.
pub trait Records {
    /// A place in the graph.
    type Node: Copy + PartialEq;
    /// The cost of a path.
    type Cost: Cost;

    /// A node's record, if it has one.
    fn get(&self, node: Self::Node) -> Option<&Record<Self::Node, Self::Cost>>;
    /// A node's record, which is made if need be; `None` if there is no room for it.
    fn slot(&mut self, node: Self::Node) -> Option<&mut Record<Self::Node, Self::Cost>>;
}

impl<N: Copy + PartialEq + Into<usize>, C: Cost> Records for &mut [Record<N, C>] {
    type Node = N;
    type Cost = C;

    fn get(&self, node: N) -> Option<&Record<N, C>> {
        <[_]>::get(self, node.into())
    }

    fn slot(&mut self, node: N) -> Option<&mut Record<N, C>> {
        self.get_mut(node.into())
    }
}

/// Records for the nodes that were seen, and no others.
#[cfg(feature = "alloc")]
#[derive(Debug)]
pub struct Sparse<N, C>(hashbrown::HashMap<N, Record<N, C>>);

#[cfg(feature = "alloc")]
impl<N, C> Default for Sparse<N, C> {
    fn default() -> Self {
        Self(hashbrown::HashMap::new())
    }
}

#[cfg(feature = "alloc")]
impl<N: Copy + Eq + core::hash::Hash, C: Cost> Records for Sparse<N, C> {
    type Node = N;
    type Cost = C;

    fn get(&self, node: N) -> Option<&Record<N, C>> {
        self.0.get(&node)
    }

    fn slot(&mut self, node: N) -> Option<&mut Record<N, C>> {
        Some(self.0.entry(node).or_insert(Record::UNSEEN))
    }
}

/// Which way to an open node is kept when another is found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keep {
    First,
    Latest,
    Cheapest,
}

/// The open and the closed set.
pub(crate) struct Table<S> {
    records: S,
    keep: Keep,
    /// A node had no room.
    pub(crate) overflowed: bool,
}

impl<S: Records> Table<S> {
    pub(crate) fn new(records: S, keep: Keep) -> Self {
        Self { records, keep, overflowed: false }
    }

    fn state(&self, node: S::Node) -> State<S::Node, S::Cost> {
        self.records.get(node).map_or(State::Unseen, |record| record.0)
    }

    pub(crate) fn is_closed(&self, node: S::Node) -> bool {
        matches!(self.state(node), State::Closed(_))
    }

    /// The cost of a node that is open.
    pub(crate) fn open_at(&self, node: S::Node) -> Option<S::Cost> {
        if let State::Open(cost, _) = self.state(node) { Some(cost) } else { None }
    }
}

impl<S: Records> Visited for Table<S> {
    type Node = S::Node;
    type Cost = S::Cost;

    fn improve(&mut self, node: S::Node, cost: S::Cost, parent: Option<S::Node>) -> bool {
        let Some(Record(state)) = self.records.slot(node) else {
            self.overflowed = true;
            return false;
        };
        let is_better = match (*state, self.keep) {
            (State::Unseen, _) | (State::Open(..), Keep::Latest) => true,
            (State::Open(known, _), Keep::Cheapest) => cost < known,
            _ => false,
        };
        if is_better {
            *state = State::Open(cost, parent.unwrap_or(node));
        }
        is_better
    }

    fn settle(&mut self, node: S::Node, cost: S::Cost) -> bool {
        let Some(Record(state)) = self.records.slot(node) else { return false };
        let State::Open(known, parent) = *state else { return false };
        if known == cost {
            *state = State::Closed(parent);
        }
        known == cost
    }

    fn parent(&self, node: S::Node) -> Option<S::Node> {
        match self.state(node) {
            State::Open(_, parent) | State::Closed(parent) if parent != node => Some(parent),
            _ => None,
        }
    }
}
