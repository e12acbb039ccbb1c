//! The way that breaks the one-way rules least, to tell which zone bars a trip.

use wideberth_search::queue::Buckets;
use wideberth_search::{Graph, Search, Visited};

use super::found::Found;
use super::graph::WeightedGrid;
use super::interrupt::{Interrupt, Stop};
use super::links::Links;
use crate::Costmap;
use crate::costmap::bans::Flow;
use crate::costmap::node_grid::Node;

/// A costmap's graph on which only steps against a one-way zone cost anything.
struct Breaches<'a> {
    all: WeightedGrid<'a>,
    lawful: WeightedGrid<'a>,
}

impl Graph for Breaches<'_> {
    type Node = Node;
    type Cost = u32;

    fn successors(&self, node: Node, _parent: Option<Node>, mut edge: impl FnMut(Node, u32)) {
        self.lawful.edges(node, false, |next, _| edge(next, 0));
        self.all.edges(node, false, |next, _| edge(next, 1));
    }
}

/// The corners of a path between two nodes with the fewest steps against one-way zones.
pub(crate) fn fewest_breaches(
    costmap: &Costmap,
    [start, goal]: [Node; 2],
    interrupt: Interrupt<'_>,
) -> Result<Option<Vec<Node>>, Stop> {
    let all = WeightedGrid::new(costmap, Flow::Either);
    let graph = Breaches { all, lawful: all.with_flow(Flow::Backward) };
    let (mut links, mut queue, mut unwatched) = (Links::default(), Buckets::default(), ());
    queue.reset(0, 1);
    let mut search =
        Search::new(&graph, &mut links, &mut queue, |_, cost| Some(cost), &mut unwatched);
    search.seed(goal)?;
    let reached = interrupt.finish(&mut search, |node| node == start)?;
    Ok(reached.map(|_| {
        let mut found = Found::default();
        std::iter::successors(Some(start), |&node| links.parent(node))
            .for_each(|node| found.extend_to(node));
        found.corners
    }))
}
