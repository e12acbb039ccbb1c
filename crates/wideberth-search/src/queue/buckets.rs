use alloc::vec::Vec;

use crate::{Limit, Queue};

/// The end of a chain of links.
const END: u32 = u32::MAX;

/// A ring of buckets, one to a key, each last in, first out.
///
/// It serves searches whose keys never fall and rise by a bounded step, such as A* with a
/// consistent heuristic on a grid. A key outside the ring is refused, never misfiled.
#[derive(Clone, Debug)]
pub struct Buckets<N> {
    /// Each bucket's newest link.
    ring: Vec<u32>,
    /// All buckets share these, and the one freed last is used next, so they stay in the cache.
    links: Vec<Link<N>>,
    free: u32,
    mask: u32,
    least: u32,
    len: usize,
}

#[derive(Clone, Debug)]
struct Link<N> {
    node: N,
    cost: u32,
    next: u32,
}

impl<N> Default for Buckets<N> {
    fn default() -> Self {
        Self { ring: Vec::from([END]), links: Vec::new(), free: END, mask: 0, least: 0, len: 0 }
    }
}

impl<N> Buckets<N> {
    /// Empties the queue, for keys from `least` on that lie at most `spread` apart.
    pub fn reset(&mut self, least: u32, spread: u16) {
        self.mask = (u32::from(spread) + 1).next_power_of_two() - 1;
        self.ring.clear();
        self.ring.resize((self.mask as usize).saturating_add(1), END);
        self.links.clear();
        self.free = END;
        self.least = least;
        self.len = 0;
    }

    /// The key nearest to `key` that the ring can take now.
    #[inline(always)]
    pub fn nearest_key(&self, key: u32) -> u32 {
        key.max(self.least).min(self.least.saturating_add(self.mask))
    }
}

impl<N: Copy> Queue<N, u32> for Buckets<N> {
    #[inline(always)]
    fn push(&mut self, key: u32, node: N, cost: u32) -> Result<(), Limit> {
        if key.wrapping_sub(self.least) > self.mask {
            return Err(Limit::Queue);
        }
        let bucket = &mut self.ring[(key & self.mask) as usize];
        let link = Link { node, cost, next: *bucket };
        if let Some(slot) = self.links.get_mut(self.free as usize) {
            *bucket = self.free;
            self.free = slot.next;
            *slot = link;
        } else {
            *bucket = u32::try_from(self.links.len())
                .ok()
                .filter(|&index| index != END)
                .ok_or(Limit::Queue)?;
            self.links.push(link);
        }
        self.len += 1;
        Ok(())
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(N, u32)> {
        self.len = self.len.checked_sub(1)?;
        loop {
            let bucket = &mut self.ring[(self.least & self.mask) as usize];
            if let Some(link) = self.links.get_mut(*bucket as usize) {
                (*bucket, link.next, self.free) = (link.next, self.free, *bucket);
                return Some((link.node, link.cost));
            }
            self.least = self.least.wrapping_add(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_follows_the_open_nodes_and_not_the_buckets_ever_used() {
        let mut queue = Buckets::default();
        queue.reset(0, 500);
        for key in 0..2000 {
            (0..100).try_for_each(|node| queue.push(key, node, key)).unwrap();
            assert!(core::iter::from_fn(|| queue.pop()).eq((0..100).rev().map(|node| (node, key))));
        }
        assert_eq!(queue.links.len(), 100);
    }
}
