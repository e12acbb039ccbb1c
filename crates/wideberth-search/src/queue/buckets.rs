use alloc::vec::Vec;

use crate::{Limit, Queue};

/// A ring of buckets, one to a key, each last in, first out.
///
/// It serves searches whose keys never fall and rise by a bounded step, such as A* with a
/// consistent heuristic on a grid. A key outside the ring is refused, never misfiled.
#[derive(Clone, Debug)]
pub struct Buckets<N> {
    ring: Vec<Vec<(N, u32)>>,
    mask: u32,
    least: u32,
    len: usize,
}

impl<N> Default for Buckets<N> {
    fn default() -> Self {
        Self { ring: Vec::from([Vec::new()]), mask: 0, least: 0, len: 0 }
    }
}

impl<N> Buckets<N> {
    /// Empties the queue, for keys from `least` on that lie at most `spread` apart.
    pub fn reset(&mut self, least: u32, spread: u16) {
        self.drain(|_, _| {});
        let buckets = (u32::from(spread) + 1).next_power_of_two();
        self.mask = buckets - 1;
        self.least = least;
        let needed = (self.mask as usize).saturating_add(1);
        if self.ring.len() < needed {
            self.ring.resize_with(needed, Vec::new);
        }
    }

    /// Empties the queue, handing over each node and its cost.
    pub fn drain(&mut self, mut entry: impl FnMut(N, u32)) {
        while self.len > 0 {
            let bucket = &mut self.ring[(self.least & self.mask) as usize];
            self.len -= bucket.len();
            bucket.drain(..).for_each(|(node, cost)| entry(node, cost));
            self.least = self.least.wrapping_add(1);
        }
    }
}

impl<N> Queue<N, u32> for Buckets<N> {
    #[inline(always)]
    fn push(&mut self, key: u32, node: N, cost: u32) -> Result<(), Limit> {
        if key.wrapping_sub(self.least) > self.mask {
            return Err(Limit::Queue);
        }
        self.ring[(key & self.mask) as usize].push((node, cost));
        self.len += 1;
        Ok(())
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(N, u32)> {
        self.len = self.len.checked_sub(1)?;
        loop {
            if let Some(entry) = self.ring[(self.least & self.mask) as usize].pop() {
                return Some(entry);
            }
            self.least = self.least.wrapping_add(1);
        }
    }
}
