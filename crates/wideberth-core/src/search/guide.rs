//! The landmark tables that one search reads.

use wideberth_search::Observer;

use super::graph::WeightedGrid;
use crate::Costmap;
use crate::costmap::landmarks::MOST_TABLES;
use crate::costmap::lattice::Node;
use crate::pages::prefetch_rows;

/// The tables that one query reads.
const ACTIVE: usize = 3;

/// Lower bounds on the cost to `target`.
pub(crate) struct Guide<'a> {
    pub(crate) target: Node,
    tables: [&'a [u32]; ACTIVE],
    at_target: [u32; ACTIVE],
    grid: WeightedGrid<'a>,
}

impl<'a> Guide<'a> {
    /// The bounds for a search between two nodes, and the end that it should run to.
    ///
    /// A landmark behind a search's target keeps it in a narrow corridor, while one behind its
    /// source leaves a wide fan open. So unless `to_start` insists, the search runs towards the
    /// landmark that says the most. The best from behind its source then trim the corridor.
    pub(crate) fn new(
        costmap: &'a Costmap,
        [start, goal]: [Node; 2],
        to_start: bool,
    ) -> Option<Self> {
        let all = costmap.inflation().landmarks.get()?;
        let grid = WeightedGrid::new(costmap);
        let read = |table, node| read(table, node, &grid);
        // How much farther each landmark is from the target than from the source.
        let mut leads = [0; MOST_TABLES];
        let leads = &mut leads[..all.count];
        for (index, lead) in leads.iter_mut().enumerate() {
            let table = all.table(index);
            *lead = i64::from(read(table, start)) - i64::from(read(table, goal));
        }
        let mut target = start;
        if !to_start && leads.iter().max().copied() > leads.iter().min().map(|least| -least) {
            leads.iter_mut().for_each(|lead| *lead = -*lead);
            target = goal;
        }
        let tables: [&[u32]; ACTIVE] = std::array::from_fn(|taken| {
            let sign = if taken == 0 { -1 } else { 1 };
            let best = (0..leads.len()).max_by_key(|&index| sign * leads[index]).unwrap_or(0);
            leads[best] = i64::MIN;
            all.table(best)
        });
        Some(Self { target, at_target: tables.map(|table| read(table, target)), tables, grid })
    }

    #[inline(always)]
    pub(crate) fn bound(&self, node: Node) -> u32 {
        let (x, y) = node.cell();
        let here = if node.is_centre() {
            self.tables.map(|table| table[y * self.grid.width + x])
        } else {
            self.tables.map(|table| read(table, node, &self.grid))
        };
        (0..ACTIVE).fold(0, |most, i| most.max(here[i].abs_diff(self.at_target[i])))
    }
}

/// A table's cost at any node. Between centres it is such that no half step changes it by more
/// than the step costs.
#[cold]
fn read(table: &[u32], node: Node, grid: &WeightedGrid<'_>) -> u32 {
    // A point on the map's edge has the cost of the one just inside it.
    let (half_x, half_y) = node.halves();
    let [half_x, half_y] = [(half_x, grid.width), (half_y, table.len() / grid.width)]
        .map(|(half, size)| half.clamp(2, 2 * size - 4));
    let node = Node::new(half_x, half_y);
    let between_two = |node: Node| {
        let (half_x, half_y) = node.halves();
        let at = |x: usize, y: usize| table[y / 2 * grid.width + x / 2];
        at(half_x, half_y).midpoint(at(half_x + 1, half_y + 1))
    };
    if half_x % 2 == 0 || half_y % 2 == 0 {
        return between_two(node);
    }
    // In the middle of four centres, their mean could be too far from one of them.
    let mut least = None;
    grid.half_steps(node, &mut |next, step| {
        least = Some((between_two(next) + step).min(least.unwrap_or(u32::MAX)));
    });
    least.unwrap_or(0)
}

/// Half of a search's time would go to waiting for rows of the tables, so they are asked for early.
impl Observer<Node, u32> for &Guide<'_> {
    #[inline(always)]
    fn expanded(&mut self, node: Node, _cost: u32) {
        let (x, y) = node.cell();
        for table in &self.tables {
            prefetch_rows(table, y * self.grid.width + x, self.grid.width);
        }
    }
}
