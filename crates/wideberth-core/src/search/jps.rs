//! Jump point search on bit rows, for costmaps whose steps all cost the same.
//!
//! A successor lies along a diagonal and then a straight line from its parent. The cell where
//! the two meet is not queued. Portals are expanded in every direction, like the start.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use wideberth_search::{Graph, Limit, Queue, Search, Visited};

use super::graph::{WeightedGrid, octile};
use super::links::Links;
use super::{Found, Interrupt, Stop};
use crate::Costmap;
use crate::costmap::bans::Flow;
use crate::costmap::bits::BitGrid;
use crate::costmap::node_grid::{DIRECTIONS, Node, direction};

#[derive(Default)]
pub(crate) struct Jps {
    links: Links,
    queue: JumpQueue,
}

/// A binary heap of single words: the key, then the node. The cost follows from both.
#[derive(Default)]
struct JumpQueue {
    heap: BinaryHeap<Reverse<u64>>,
    /// Entries with the key last taken, which need no sorting.
    ties: Vec<Node>,
    least: u32,
    target: Node,
}

impl Queue<Node, u32> for JumpQueue {
    #[inline]
    fn push(&mut self, key: u32, node: Node, _cost: u32) -> Result<(), Limit> {
        if key == self.least {
            self.ties.push(node);
        } else {
            self.heap.push(Reverse(u64::from(key) << 32 | u64::from(node.0)));
        }
        Ok(())
    }

    #[inline]
    fn pop(&mut self) -> Option<(Node, u32)> {
        let node = self.ties.pop().or_else(|| {
            let Reverse(entry) = self.heap.pop()?;
            self.least = (entry >> 32) as u32;
            Some(Node(entry as u32))
        })?;
        Some((node, self.least - octile(node, self.target)))
    }
}

impl Jps {
    pub(crate) fn find(
        &mut self,
        costmap: &Costmap,
        start: Node,
        goal: Node,
        interrupt: Interrupt<'_>,
    ) -> Result<Option<Found>, Stop> {
        self.links.clear();
        self.queue.heap.clear();
        self.queue.ties.clear();
        self.queue.least = 0;
        self.queue.target = start;
        // Searching from the goal makes the parents run from the start.
        let jumps = Jumps::new(costmap, start);
        let rank = |node, cost: u32| cost.checked_add(octile(node, start));
        let mut unobserved = ();
        let mut search =
            Search::new(&jumps, &mut self.links, &mut self.queue, rank, &mut unobserved);
        search.seed(goal)?;
        let Some((mut node, cost)) = interrupt.finish(&mut search, |node| node == start)? else {
            return Ok(None);
        };
        let mut found = Found { corners: vec![node], cost, expanded: search.expanded() };
        while let Some(parent) = self.links.parent(node) {
            found.extend_to(bend(parent, node));
            found.extend_to(parent);
            node = parent;
        }
        Ok(Some(found))
    }
}

/// Where the way from a parent to its successor stops being diagonal.
pub(crate) fn bend(parent: Node, node: Node) -> Node {
    let (px, py) = parent.halves();
    let (nx, ny) = node.halves();
    let (dx, dy) = direction(parent, node);
    let along = px.abs_diff(nx).min(py.abs_diff(ny)) as i32;
    parent.offset(dx * along, dy * along)
}

/// The rows of the grid, or its columns.
#[derive(Clone, Copy)]
struct Lines<'a> {
    safe: &'a BitGrid,
    portals: &'a BitGrid,
    /// The target as (place along a line, line); off every line if it is no centre.
    target: (usize, usize),
}

impl Lines<'_> {
    /// The next jump point after `at` on `line`, going up if `UP`.
    ///
    /// A scan stops at an unsafe cell, a portal, or where a side opens: the cell beside is safe
    /// and the one before that was not.
    #[inline(always)]
    fn scan<const UP: bool>(&self, at: usize, line: usize) -> Option<usize> {
        let stride = self.safe.stride;
        let (before, rest) = self.safe.words[(line - 1) * stride..][..3 * stride].split_at(stride);
        let (own, after) = rest.split_at(stride);
        let portals = &self.portals.words[line * stride..][..stride];
        let mut word = at / 64;
        let mut ahead = if UP { !1u64 << (at % 64) } else { !(!0 << (at % 64)) };
        let mut carry = (0, 0);
        let stop = loop {
            let (a, b) = (before[word], after[word]);
            let behind = if UP {
                (a << 1 | carry.0, b << 1 | carry.1)
            } else {
                (a >> 1 | carry.0, b >> 1 | carry.1)
            };
            let stops = (a & !behind.0 | b & !behind.1 | !own[word] | portals[word]) & ahead;
            if stops != 0 {
                break word * 64 + if UP { stops.trailing_zeros() } else { stops.ilog2() } as usize;
            }
            carry = if UP { (a >> 63, b >> 63) } else { (a << 63, b << 63) };
            word = if UP { word + 1 } else { word - 1 };
            ahead = !0;
        };
        let (place, target_line) = self.target;
        if target_line == line
            && if UP { at < place && place <= stop } else { stop <= place && place < at }
        {
            return Some(place);
        }
        (own[word] >> (stop % 64) & 1 == 1).then_some(stop)
    }
}

/// The graph of jump points towards one target.
pub(crate) struct Jumps<'a> {
    rows: Lines<'a>,
    columns: Lines<'a>,
    grid: WeightedGrid<'a>,
}

impl<'a> Jumps<'a> {
    pub(crate) fn new(costmap: &'a Costmap, target: Node) -> Self {
        let node_grid = costmap.node_grid();
        let [safe, portals] = &costmap.inflation().columns;
        let (x, y) = if target.is_centre() { target.cell() } else { (0, 0) };
        Self {
            rows: Lines { safe: node_grid.safe(), portals: &node_grid.portals, target: (x, y) },
            columns: Lines { safe, portals, target: (y, x) },
            grid: WeightedGrid::new(costmap, Flow::Either),
        }
    }

    #[inline(always)]
    fn diagonal<const RIGHT: bool, const UP: bool>(
        &self,
        (mut x, mut y): (usize, usize),
        emit: &mut impl FnMut(usize, usize),
    ) {
        let safe = self.rows.safe;
        loop {
            let next_x = if RIGHT { x + 1 } else { x - 1 };
            let next_y = if UP { y + 1 } else { y - 1 };
            if !(safe.get(next_x, y) & safe.get(x, next_y) & safe.get(next_x, next_y)) {
                return;
            }
            x = next_x;
            y = next_y;
            if (x, y) == self.rows.target || self.rows.portals.get(x, y) {
                return emit(x, y);
            }
            if let Some(stop) = self.rows.scan::<RIGHT>(x, y) {
                emit(stop, y);
            }
            if let Some(stop) = self.columns.scan::<UP>(y, x) {
                emit(x, stop);
            }
        }
    }

    /// A bit for each of `DIRECTIONS` to go on in, after arriving by a straight move: ahead,
    /// to each side that opens here, and along the diagonal between the two.
    #[inline(always)]
    fn onward(&self, parent: Node, node: Node) -> u8 {
        let heading = direction(bend(parent, node), node);
        let Some(ahead) = DIRECTIONS[..4].iter().position(|&straight| straight == heading) else {
            return u8::MAX;
        };
        let mut onward = 1 << ahead;
        for (side, diagonal) in [((ahead + 1) % 4, ahead), ((ahead + 3) % 4, (ahead + 3) % 4)] {
            let (dx, dy) = DIRECTIONS[side];
            let (x, y) = node.offset(2 * (dx - heading.0), 2 * (dy - heading.1)).cell();
            if !self.rows.safe.get(x, y) {
                onward |= 1 << side | 16 << diagonal;
            }
        }
        onward
    }
}

impl Graph for Jumps<'_> {
    type Node = Node;
    type Cost = u32;

    #[inline]
    fn successors(&self, node: Node, parent: Option<Node>, mut edge: impl FnMut(Node, u32)) {
        let (x, y) = node.cell();
        let tight = !node.is_centre() || self.rows.portals.get(x, y);
        if tight {
            self.grid.half_steps(node, &mut edge);
            if !node.is_centre() {
                return;
            }
        }
        let onward = parent.filter(|_| !tight).map_or(u8::MAX, |parent| self.onward(parent, node));
        let mut emit = |x, y| edge(Node::centre(x, y), octile(node, Node::centre(x, y)));
        let wanted = |direction: usize| onward >> direction & 1 == 1;
        let straight = [
            wanted(0).then(|| self.rows.scan::<true>(x, y)).flatten().map(|stop| (stop, y)),
            wanted(1).then(|| self.columns.scan::<true>(y, x)).flatten().map(|stop| (x, stop)),
            wanted(2).then(|| self.rows.scan::<false>(x, y)).flatten().map(|stop| (stop, y)),
            wanted(3).then(|| self.columns.scan::<false>(y, x)).flatten().map(|stop| (x, stop)),
        ];
        straight.into_iter().flatten().for_each(|(x, y)| emit(x, y));
        if wanted(4) {
            self.diagonal::<true, true>((x, y), &mut emit);
        }
        if wanted(5) {
            self.diagonal::<false, true>((x, y), &mut emit);
        }
        if wanted(6) {
            self.diagonal::<false, false>((x, y), &mut emit);
        }
        if wanted(7) {
            self.diagonal::<true, false>((x, y), &mut emit);
        }
    }
}
