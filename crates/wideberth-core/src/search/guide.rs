//! The landmark tables that one search reads.

use wideberth_search::Observer;

use super::gaps::{new_gaps, stretch};
use crate::Costmap;
use crate::costmap::landmarks::{MOST_TABLES, NewGaps, Table};
use crate::costmap::lattice::Node;
use crate::pages::prefetch_rows;

/// The tables that one query reads.
const ACTIVE: usize = 3;

/// Lower bounds on the cost to `target`.
pub(crate) struct Guide<'a> {
    pub(crate) target: Node,
    tables: [Table<'a>; ACTIVE],
    at_target: [u32; ACTIVE],
    gaps: &'a NewGaps,
    /// For each table, its cost at each new node of `gaps`.
    in_gaps: [Vec<u32>; ACTIVE],
    width: usize,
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
        let gaps = new_gaps(costmap, all);
        let [first, second, third] = tables.map(|table| stretch(table, gaps, all.width));
        let in_gaps = [first?, second?, third?];
        let guide =
            Self { target, tables, at_target: [0; ACTIVE], gaps, in_gaps, width: all.width };
        Some(Self { at_target: guide.costs_at(target), ..guide })
    }

    #[inline(always)]
    fn costs_at(&self, node: Node) -> [u32; ACTIVE] {
        let (x, y) = node.cell();
        if node.is_centre() {
            self.tables.map(|table| table.cells[y * self.width + x])
        } else {
            self.costs_at_half_node(node)
        }
    }

    #[cold]
    fn costs_at_half_node(&self, node: Node) -> [u32; ACTIVE] {
        match self.gaps.index.get(&node).filter(|&&index| index < self.gaps.new_count) {
            Some(&index) => self.in_gaps.each_ref().map(|costs| costs[index]),
            None => self.tables.map(|table| table.get(node, self.width)),
        }
    }

    #[inline(always)]
    pub(crate) fn bound(&self, node: Node) -> u32 {
        let here = self.costs_at(node);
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
