//! When work gives up, and why.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use wideberth_search::{Expand, Limit, Observer, Progress, Queue, Search, Visited};

use crate::costmap::lattice::Node;

/// A search looks at the clock and the flag after every so many nodes.
pub(crate) const NODES_BETWEEN_LOOKS: usize = 2048;

/// Ends a plan early, from any thread. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Makes every plan that holds this stop soon.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`Cancel::cancel`] was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Why work ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Cancelled,
    Deadline,
    /// A search with headings holds as many stances as it may.
    Effort,
    Limit(Limit),
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// When to give up.
#[derive(Clone, Copy, Default)]
pub(crate) struct Interrupt<'a> {
    pub(crate) cancel: Option<&'a Cancel>,
    pub(crate) deadline: Option<Instant>,
}

impl Interrupt<'_> {
    pub(crate) fn check(&self) -> Result<(), Stop> {
        if self.cancel.is_some_and(Cancel::is_cancelled) {
            return Err(Stop::Cancelled);
        }
        match self.deadline {
            Some(deadline) if Instant::now() >= deadline => Err(Stop::Deadline),
            _ => Ok(()),
        }
    }

    /// Runs a search to its end, looking up every so many nodes. Gives the goal and its cost.
    #[inline(always)]
    pub(crate) fn finish<G, V, Q, R, O>(
        &self,
        search: &mut Search<'_, G, V, Q, R, O>,
        mut is_goal: impl FnMut(Node) -> bool,
    ) -> Result<Option<(Node, u32)>, Stop>
    where
        G: Expand<V>,
        V: Visited<Node = Node, Cost = u32>,
        Q: Queue<Node, u32>,
        R: Fn(Node, u32) -> Option<u32>,
        O: Observer<Node, u32>,
    {
        loop {
            match search.run(&mut is_goal, NODES_BETWEEN_LOOKS)? {
                Progress::Found(node, cost) => return Ok(Some((node, cost))),
                Progress::Exhausted => return Ok(None),
                Progress::Paused => self.check()?,
            }
        }
    }
}
