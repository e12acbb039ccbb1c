//! When work gives up, and why.

use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use wideberth_search::{Expand, Limit, Observer, Progress, Queue, Search, Visited};

use crate::costmap::node_grid::Node;

/// A search looks at the clock and the flag after every so many nodes.
pub(crate) const NODES_BETWEEN_LOOKS: usize = 2048;

/// Ends a plan early, from any thread. Clones share one flag.
#[derive(Clone, Default)]
pub struct Cancel {
    flag: Arc<AtomicBool>,
    question: Option<Arc<dyn Fn() -> bool + Send + Sync + RefUnwindSafe>>,
}

impl Cancel {
    /// One that is also cancelled once `should_stop` says so. A plan calls that now and then, on
    /// the thread on which it runs.
    pub fn when(should_stop: impl Fn() -> bool + Send + Sync + RefUnwindSafe + 'static) -> Self {
        Self { question: Some(Arc::new(should_stop)), ..Self::default() }
    }

    /// Makes every plan that holds this stop soon.
    pub fn cancel(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    /// Whether [`Cancel::cancel`] was called, or the function of [`Cancel::when`] has said so.
    pub fn is_cancelled(&self) -> bool {
        let is_set = || self.flag.load(Ordering::Relaxed);
        if !is_set() && self.question.as_ref().is_some_and(|should_stop| should_stop()) {
            self.cancel();
        }
        is_set()
    }
}

impl std::fmt::Debug for Cancel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Cancel").field(&self.flag).finish()
    }
}

/// Why work ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Cancelled,
    Deadline,
    /// A search with headings holds as many states as it may.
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
    pub(crate) fn without_deadline(self) -> Self {
        Self { deadline: None, ..self }
    }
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

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;

    use super::*;

    #[test]
    fn one_yes_cancels_all_clones_for_good() {
        let calls = AtomicUsize::new(0);
        let cancel = Cancel::when(move || calls.fetch_add(1, Ordering::Relaxed) == 1);
        let answers = [cancel.is_cancelled(), cancel.clone().is_cancelled(), cancel.is_cancelled()];
        assert_eq!(answers, [false, true, true]);
    }
}
