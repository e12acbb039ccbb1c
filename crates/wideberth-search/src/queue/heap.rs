use alloc::collections::BinaryHeap;
use core::cmp::Ordering;

use crate::{Cost, Limit, Queue, Ties};

/// A binary heap, for keys that come in any order.
#[derive(Debug)]
pub struct Heap<N, C> {
    entries: BinaryHeap<Ranked<N, C>>,
    ties: Ties,
    pushed: u64,
}

#[derive(Debug)]
struct Ranked<N, C> {
    /// The key, then the place among equal keys. The least goes first.
    rank: (C, u64),
    node: N,
    cost: C,
}

impl<N, C: Ord> Ord for Ranked<N, C> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.rank.cmp(&self.rank)
    }
}

impl<N, C: Ord> PartialOrd for Ranked<N, C> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<N, C: Ord> PartialEq for Ranked<N, C> {
    fn eq(&self, other: &Self) -> bool {
        self.rank == other.rank
    }
}

impl<N, C: Ord> Eq for Ranked<N, C> {}

impl<N, C: Cost> Heap<N, C> {
    /// An empty queue.
    pub fn new(ties: Ties) -> Self {
        Self { entries: BinaryHeap::new(), ties, pushed: 0 }
    }
}

impl<N, C: Cost> Queue<N, C> for Heap<N, C> {
    fn push(&mut self, key: C, node: N, cost: C) -> Result<(), Limit> {
        self.pushed += 1;
        let place = if self.ties == Ties::First { self.pushed } else { !self.pushed };
        self.entries.push(Ranked { rank: (key, place), node, cost });
        Ok(())
    }

    fn pop(&mut self) -> Option<(N, C)> {
        self.entries.pop().map(|entry| (entry.node, entry.cost))
    }
}
