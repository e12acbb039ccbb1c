//! Finds the steps between pieces.

use std::ops::Range;

use super::graph::{Blocks, Floor, Head, Link, Piece};
use super::patch::{Frame, Patch, bits_of, stepped, with_step};
use crate::costmap::bans::Flow;
use crate::costmap::node_grid::Node;

/// Where one piece weighs this many times as much as the next, an edge lies between them.
const STEEP: f64 = 1.5;

const DIRECTED: [Flow; 2] = [Flow::Forward, Flow::Backward];

impl Link {
    fn new(from: Piece, to: Piece, flows: u8) -> Self {
        Self { from, to, weights: from.weight + to.weight, flows }
    }

    /// A step over an edge pays the dearer weight only as far as the edge. Else a thin strip would
    /// cost as much as a block. `cells` are those of each end.
    fn over_an_edge(self, frame: Frame, cells: [Patch; 2]) -> Option<Self> {
        let (dear, cheap, cheap_cells) = match self.from.weight > self.to.weight {
            true => (self.from, self.to, cells[1]),
            false => (self.to, self.from, cells[0]),
        };
        if f64::from(dear.weight) < STEEP * f64::from(cheap.weight) {
            return None;
        }
        let distance = |node: Node| (node.grid_point() - dear.node.grid_point()).norm();
        let centres =
            bits_of(cheap_cells).map(|bit| frame.cell(bit)).map(|(x, y)| Node::centre(x, y));
        let to_the_edge = centres.map(distance).fold(f64::MAX, f64::min) - 0.5;
        let share = (to_the_edge / distance(cheap.node)).min(0.5);
        let weight = f64::from(cheap.weight) + share * f64::from(dear.weight - cheap.weight);
        Some(Self { weights: (2.0 * weight) as u16, ..self })
    }
}

impl Blocks {
    /// Finds the steps of the blocks that are intricate, or beside one that is.
    pub(super) fn link_strip(&mut self, floor: Floor<'_>, [left, bottom]: [usize; 2]) {
        let side = 1 << self.shift;
        let strip = self.strip_of(Node::centre(left, bottom));
        let mut links = std::mem::take(&mut self.strips[strip].links);
        links.clear();
        for (index, left) in self.indices([left, bottom]).zip((left..).step_by(side)) {
            let is_intricate = |index: usize| self.all[index].is_intricate;
            if is_intricate(index)
                || self.heads[index] != 0 && (0..8).any(|way| is_intricate(self.next(index, way)))
            {
                let (first, frame) = (links.len(), Frame { left, bottom, side });
                self.all[index].exits = self.link_centres(floor, frame, &mut links);
                if self.all[index].is_intricate {
                    self.link_half_nodes(floor, frame, &mut links);
                }
                if links.len() > first {
                    self.all[index].links = [first as u16, links.len() as u16];
                    self.heads[index] |= Head::HAS_LINKS;
                }
            }
        }
        self.strips[strip].links = links;
    }

    /// Appends a block's links by whole steps, and gives its exits.
    fn link_centres(&self, floor: Floor<'_>, frame: Frame, links: &mut Vec<Link>) -> [u8; 3] {
        let safe = frame.read(floor.node_grid.safe());
        let mut open = [std::array::from_fn::<_, 8, _>(|way| with_step(safe, way)); 3];
        if floor.bans.bars_any_in(&frame.cells(&self.bounds)) {
            for (bit, flow) in
                bits_of(safe & frame.own()).flat_map(|bit| DIRECTED.map(|f| (bit, f)))
            {
                let (x, y) = frame.cell(bit);
                let barred = floor.bans.of(flow)[y * floor.field.width + x];
                bits_of(barred.into()).for_each(|way| open[flow as usize][way] &= !(1 << bit));
            }
        }
        let (mut exits, is_graded) = ([0; 3], floor.weights.is_graded());
        let largest = self.largest(Node::centre(frame.left, frame.bottom));
        for (from, cells) in self.pieces(largest) {
            let cells = cells & safe & frame.own();
            let reached =
                open.map(|open| (0..8).fold(0, |all, way| all | stepped(cells & open[way], way)));
            let flows_to = |cells: Patch| {
                (0..3).fold(0, |flows, flow| flows | u8::from(reached[flow] & cells != 0) << flow)
            };
            let within = self.pieces(largest).filter(|(to, _)| *to != from);
            let around = (0..8).flat_map(|way| {
                let next = self.next_largest(from.node, way);
                self.pieces(next).map(move |(to, cells)| {
                    let is_an_exit = Some(from) == largest && Some(to) == next;
                    (to, frame.in_ring(cells, way), is_an_exit.then_some(way))
                })
            });
            within.map(|(to, cells)| (to, cells, None)).chain(around).for_each(
                |(to, theirs, exit)| {
                    let link = Link::new(from, to, flows_to(theirs));
                    if link.flows == 0 {
                        return;
                    }
                    let is_intricate = |node| self.all[self.index_of(node)].is_intricate;
                    let may_be_steep =
                        is_graded && (is_intricate(from.node) || is_intricate(to.node));
                    let steep =
                        may_be_steep.then(|| link.over_an_edge(frame, [cells, theirs & safe]));
                    match (steep.flatten(), exit) {
                        (None, Some(way)) => {
                            (0..3).for_each(|flow| exits[flow] |= (link.flows >> flow & 1) << way);
                        }
                        (steep, _) => links.push(steep.unwrap_or(link)),
                    }
                },
            );
        }
        exits
    }

    /// Appends a block's links by steps of half a cell.
    fn link_half_nodes(&self, floor: Floor<'_>, frame: Frame, links: &mut Vec<Link>) {
        let Floor { node_grid, weights, zone_map, .. } = floor;
        let portals = bits_of(frame.read(&node_grid.portals) & frame.own());
        let portals = portals.map(|bit| frame.cell(bit)).map(|(x, y)| Node::centre(x, y));
        for node in node_grid.nodes(frame.cells(&self.bounds), 1..4).chain(portals) {
            let from = self.piece_of(node, weights);
            for next in node_grid.half_steps(node) {
                let is_lawful =
                    |flow: &Flow| flow.allows(zone_map, node.grid_point(), next.grid_point());
                let lawful = DIRECTED.into_iter().filter(is_lawful).chain([Flow::Either]);
                let flows = lawful.fold(0, |flows, flow| flows | 1 << flow as u8);
                links.push(Link::new(from, self.piece_of(next, weights), flows));
            }
        }
    }

    /// A diagonal step between largest pieces is open where both ways round are.
    pub(super) fn add_diagonals(&mut self, indices: Range<usize>) {
        for index in indices {
            if self.heads[index] == 0 {
                continue;
            }
            // Diagonal 4 + i lies between the straight directions i and i + 1.
            let beside: [[u8; 3]; 4] = std::array::from_fn(|i| self.all[self.next(index, i)].exits);
            for (flow, exits) in self.all[index].exits.iter_mut().enumerate() {
                for (i, j) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
                    let open =
                        *exits >> i & *exits >> j & beside[i][flow] >> j & beside[j][flow] >> i;
                    *exits |= (open & 1) << (4 + i);
                }
            }
            self.heads[index] |=
                u32::from(self.all[index].exits[Flow::Either as usize]) << Head::EXITS;
        }
    }
}
