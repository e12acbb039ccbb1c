use crate::{Cost, Limit, Queue, Ties};

/// Room for one open node in a [`List`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry<N, C> {
    key: C,
    node: N,
    cost: C,
}

/// A queue in borrowed memory, for small graphs: each operation reads all of it, but it holds
/// each node once, so the room that it needs can be known.
#[derive(Debug)]
pub struct List<'a, N, C> {
    /// The first `len`, oldest first.
    entries: &'a mut [Entry<N, C>],
    len: usize,
    ties: Ties,
}

impl<'a, N: Copy, C: Copy> List<'a, N, C> {
    /// An empty queue with room for as many nodes as `entries` is long.
    pub fn new(entries: &'a mut [Entry<N, C>], ties: Ties) -> Self {
        Self { entries, len: 0, ties }
    }

    fn remove(&mut self, index: usize) -> Entry<N, C> {
        let entry = self.entries[index];
        self.entries.copy_within(index + 1..self.len, index);
        self.len -= 1;
        entry
    }
}

impl<N: Copy + PartialEq, C: Cost> Queue<N, C> for List<'_, N, C> {
    fn push(&mut self, key: C, node: N, cost: C) -> Result<(), Limit> {
        if let Some(index) = self.entries[..self.len].iter().position(|entry| entry.node == node) {
            // With a heap the older entry would come up as well, and be the one to count.
            let old = self.entries[index];
            if old.cost == cost && (old.key < key || old.key == key && self.ties == Ties::First) {
                return Ok(());
            }
            self.remove(index);
        }
        *self.entries.get_mut(self.len).ok_or(Limit::Queue)? = Entry { key, node, cost };
        self.len += 1;
        Ok(())
    }

    fn pop(&mut self) -> Option<(N, C)> {
        let indices = 0..self.len;
        let key = |&index: &usize| self.entries[index].key;
        let index = match self.ties {
            Ties::First => indices.min_by_key(key),
            Ties::Last => indices.rev().min_by_key(key),
        };
        index.map(|index| self.remove(index)).map(|entry| (entry.node, entry.cost))
    }
}
