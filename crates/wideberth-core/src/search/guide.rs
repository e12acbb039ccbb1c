//! The landmark tables that one search reads.

use wideberth_search::Observer;

use crate::costmap::landmarks::{Landmarks, MOST_TABLES, Table};
use crate::costmap::lattice::Node;
use crate::pages::prefetch_rows;

/// The tables that one query reads.
const ACTIVE: usize = 3;

/// Lower bounds on the cost to `target`.
pub(crate) struct Guide<'a> {
    pub(crate) target: Node,
    tables: [Table<'a>; ACTIVE],
    at_target: [u32; ACTIVE],
    width: usize,
}

impl<'a> Guide<'a> {
    /// The bounds for a search between two nodes, and the end that it should run to.
    ///
    /// A landmark behind a search's target keeps it in a narrow corridor, while one behind its
    /// source leaves a wide fan open. So unless `to_start` insists, the search runs towards the
    /// landmark that says the most. The best from behind its source then trim the corridor.
    pub(crate) fn new(all: &'a Landmarks, [start, goal]: [Node; 2], to_start: bool) -> Self {
        let read = |table: Table<'_>, node| table.get(node, all.width);
        // How much farther each landmark is from the target than from the source.
        let mut leads = [0; MOST_TABLES];
        let leads = &mut leads[..all.half_nodes.len()];
        for (index, lead) in leads.iter_mut().enumerate() {
            let table = all.table(index);
            *lead = i64::from(read(table, start)) - i64::from(read(table, goal));
        }
        let mut target = start;
        if !to_start && leads.iter().max().copied() > leads.iter().min().map(|least| -least) {
            leads.iter_mut().for_each(|lead| *lead = -*lead);
            target = goal;
        }
        let tables: [Table<'_>; ACTIVE] = std::array::from_fn(|taken| {
            let sign = if taken == 0 { -1 } else { 1 };
            let best = (0..leads.len()).max_by_key(|&index| sign * leads[index]).unwrap_or(0);
            leads[best] = i64::MIN;
            all.table(best)
        });
        Self {
            target,
            at_target: tables.map(|table| read(table, target)),
            tables,
            width: all.width,
        }
    }

    #[inline(always)]
    pub(crate) fn bound(&self, node: Node) -> u32 {
        let (x, y) = node.cell();
        let here = if node.is_centre() {
            self.tables.map(|table| table.cells[y * self.width + x])
        } else {
            self.tables.map(|table| table.get(node, self.width))
        };
        (0..ACTIVE).fold(0, |most, i| most.max(here[i].abs_diff(self.at_target[i])))
    }
}

/// Half of a search's time would go to waiting for rows of the tables, so they are asked for early.
impl Observer<Node, u32> for &Guide<'_> {
    #[inline(always)]
    fn expanded(&mut self, node: Node, _cost: u32) {
        let (x, y) = node.cell();
        for table in &self.tables {
            prefetch_rows(table.cells, y * self.width + x, self.width);
        }
    }
}
