//! The one graph that components and every search share.

use super::Found;
use super::costs::Costs;
use crate::Costmap;
use crate::costmap::bans::{Bans, Flow};
use crate::costmap::node_grid::{Node, NodeGrid, direction};
use crate::costmap::weights::{PORTAL, UNSAFE, WEIGHT, Weights};
use crate::zones::ZoneMap;

/// The cost of a straight step across open floor. A diagonal one costs 99.
pub(crate) const STRAIGHT: u32 = 70;

pub(super) const DIAGONAL_EXCESS: u32 = 29;

/// √2 in 256ths.
pub(super) const ROOT_TWO: u32 = 362;

/// The cost of a diagonal step whose straight twin costs `straight`, rounded up.
#[inline(always)]
fn diagonal(straight: u32) -> u32 {
    (straight * ROOT_TWO + 255) >> 8
}

/// The cost of the best path between two nodes across open floor.
#[inline(always)]
pub(crate) fn octile(a: Node, b: Node) -> u32 {
    twice_octile(a, b) / 2
}

#[inline(always)]
pub(super) fn twice_octile(a: Node, b: Node) -> u32 {
    let (dx, dy) = ((a.0 & 0xffff).abs_diff(b.0 & 0xffff), (a.0 >> 16).abs_diff(b.0 >> 16));
    STRAIGHT * dx.max(dy) + DIAGONAL_EXCESS * dx.min(dy)
}

/// A costmap's nodes and weighted steps, for a search of one [`Flow`]. A step that can be
/// taken both ways costs the same both ways.
#[derive(Clone, Copy)]
pub(crate) struct WeightedGrid<'a> {
    pub(super) weights: &'a [u16],
    table: &'a Weights,
    node_grid: &'a NodeGrid,
    pub(super) width: usize,
    /// No step costs more.
    pub(crate) dearest_step: u32,
    pub(super) flow: Flow,
    pub(super) zone_map: &'a ZoneMap,
    bans: &'a Bans,
    /// Those of `flow`.
    barred: &'a [u8],
}

impl<'a> WeightedGrid<'a> {
    pub(crate) fn new(costmap: &'a Costmap, flow: Flow) -> Self {
        let (weights, width) = (&costmap.inflation().weights, costmap.field().width);
        Self {
            weights: &weights.cells,
            table: weights,
            node_grid: costmap.node_grid(),
            width,
            dearest_step: diagonal(2 * u32::from(weights.dearest())),
            flow,
            zone_map: costmap.zone_map(),
            bans: costmap.bans(),
            barred: costmap.bans().of(flow),
        }
    }

    pub(super) fn with_flow(&self, flow: Flow) -> Self {
        Self { flow, barred: self.bans.of(flow), ..*self }
    }

    /// With a consistent estimate, no step raises a key by more than this.
    pub(super) fn greatest_rise(&self) -> u32 {
        2 * self.dearest_step
    }

    /// A bit for each direction in which a one-way zone bars the step from a centre.
    #[inline(always)]
    pub(super) fn barred(&self, index: usize) -> u8 {
        self.barred.get(index).copied().unwrap_or(0)
    }

    /// The cost of the step from a centre in each direction, and a bit for each allowed step.
    #[inline(always)]
    fn steps(&self, index: usize) -> ([u32; 8], u32) {
        let (costs, safe) = self.safe_steps(index);
        (costs, safe & !u32::from(self.barred(index)))
    }

    /// The same, whatever the one-way zones say.
    #[inline(always)]
    fn safe_steps(&self, index: usize) -> ([u32; 8], u32) {
        let around = neighbourhood(self.weights, index, self.width).map(u32::from);
        let own = u32::from(self.weights[index] & WEIGHT);
        let (mut costs, mut blocked) = ([0; 8], 0);
        for i in 0..8 {
            let straight = own + (around[i] & u32::from(WEIGHT));
            costs[i] = if i < 4 { straight } else { diagonal(straight) };
            blocked |= (around[i] / u32::from(UNSAFE)) << i;
        }
        // Diagonal 4 + i lies between the straight directions i and i + 1.
        let sides = blocked & 15;
        (costs, !(blocked | (sides | sides >> 1 | sides << 3) << 4) & 255)
    }

    pub(crate) fn weight(&self, node: Node) -> u32 {
        self.table.of_node(node).into()
    }

    /// The steps of half a cell from a half-cell node or a portal.
    #[cold]
    pub(crate) fn half_steps(&self, node: Node, edge: &mut dyn FnMut(Node, u32)) {
        for next in self.node_grid.half_steps(node) {
            if self.flow.allows(self.zone_map, node.grid_point(), next.grid_point()) {
                let (dx, dy) = direction(node, next);
                let whole = self.weight(node) + self.weight(next);
                edge(next, if dx * dy == 0 { whole } else { diagonal(whole) }.div_ceil(2));
            }
        }
    }

    /// Every step from a node. With `cut_corners`, a diagonal one needs just one safe side.
    pub(crate) fn edges(&self, node: Node, cut_corners: bool, mut edge: impl FnMut(Node, u32)) {
        let (x, y) = node.cell();
        let index = y * self.width + x;
        if node.is_centre() {
            let (costs, safe) = self.safe_steps(index);
            let is_safe = |i: usize| safe >> i & 1 == 1;
            let cuts = |i: usize| {
                i >= 4
                    && (is_safe(i - 4) || is_safe((i + 1) % 4))
                    && self.node_grid.has(node.step(i))
            };
            let lawful = (0..8).filter(|i| self.barred(index) >> i & 1 == 0);
            for i in lawful.filter(|&i| is_safe(i) || cut_corners && cuts(i)) {
                edge(node.step(i), costs[i]);
            }
        }
        if !node.is_centre() || self.weights[index] & PORTAL != 0 {
            self.half_steps(node, &mut edge);
        }
    }

    /// The path from `node` down to where the search began. Of equal steps it takes the one
    /// straight on, which leaves the fewest corners.
    pub(crate) fn descend(&self, costs: &Costs, mut node: Node) -> Found {
        let uphill = self.with_flow(self.flow.reversed());
        let mut cost = costs.get(node);
        let mut found = Found { corners: vec![node], cost, expanded: 0 };
        let mut heading = 0;
        while cost > 0 {
            let (x, y) = node.cell();
            let index = y * self.width + x;
            let mut downhill = 0;
            if node.is_centre() {
                let (steps, allowed) = uphill.steps(index);
                let around = neighbourhood(&costs.cells, index, self.width);
                for i in 0..8 {
                    let known = around[i].wrapping_sub(costs.base).saturating_add(steps[i]);
                    downhill |= (u32::from(known == cost) << i) & allowed;
                }
            }
            if downhill == 0 {
                found.extend_to(node);
                uphill.half_steps(node, &mut |next, step| {
                    if costs.get(next).saturating_add(step) == cost {
                        node = next;
                    }
                });
                assert!(costs.get(node) < cost, "every reached node has a predecessor");
                found.extend_to(node);
            } else {
                if downhill >> heading & 1 == 0 {
                    found.extend_to(node);
                    heading = downhill.trailing_zeros() as usize;
                }
                node = node.step(heading);
            }
            cost = costs.get(node);
        }
        found.extend_to(node);
        found
    }
}

/// The eight cells around `index`, in the order of `DIRECTIONS`.
#[inline(always)]
fn neighbourhood<T: Copy>(cells: &[T], index: usize, width: usize) -> [T; 8] {
    let row = |middle: usize| &cells[middle - 1..middle + 2];
    let below = row(index - width);
    let own = row(index);
    let above = row(index + width);
    [own[2], above[1], own[0], below[1], above[2], above[0], below[0], below[2]]
}
