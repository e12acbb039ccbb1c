//! Searches between two nodes of a costmap's graph, all on the loop of `wideberth-search`.

mod astar;
pub(crate) mod costs;
pub(crate) mod graph;
pub(crate) mod jps;
mod landmarks;
mod links;
mod relax;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

pub(crate) use landmarks::Landmarks;
use wideberth_search::{Expand, Limit, Observer, Progress, Queue, Search, Visited};

use crate::costmap::lattice::Node;
use crate::{Algorithm, Costmap};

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
            match search.run(&mut is_goal, 2048)? {
                Progress::Found(node, cost) => return Ok(Some((node, cost))),
                Progress::Exhausted => return Ok(None),
                Progress::Paused => self.check()?,
            }
        }
    }
}

/// A path on the graph.
#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    /// Its ends and the nodes where it turns, from start to goal.
    pub(crate) corners: Vec<Node>,
    pub(crate) cost: u32,
    pub(crate) expanded: usize,
}

impl Found {
    /// Appends a node, in place of the last one if the path runs straight on through that.
    #[inline]
    pub(crate) fn extend_to(&mut self, node: Node) {
        match self.corners[..] {
            [.., last] if last == node => return,
            [.., before, last]
                if graph::direction(before, last) == graph::direction(last, node) =>
            {
                self.corners.pop();
            }
            _ => {}
        }
        self.corners.push(node);
    }
}

/// The memory of the searches, kept from one query to the next.
#[derive(Default)]
pub(crate) struct Searcher {
    pub(crate) astar: astar::AStar,
    jps: jps::Jps,
}

impl Searcher {
    /// The cheapest path between two nodes; `None` if they are not connected. With `resume`,
    /// the last search goes on if it was for the same costmap and goal.
    pub(crate) fn find(
        &mut self,
        costmap: &Costmap,
        [start, goal]: [Node; 2],
        algorithm: Algorithm,
        resume: bool,
        interrupt: Interrupt<'_>,
    ) -> Result<Option<Found>, Stop> {
        if algorithm != Algorithm::AStar && costmap.inflation().weights.is_uniform() {
            self.jps.find(costmap, start, goal, interrupt)
        } else {
            self.astar.find(costmap, start, goal, resume, interrupt)
        }
    }
}
