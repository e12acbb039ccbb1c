//! The landmark tables that one search reads.

use wideberth_search::Observer;

use super::graph::WeightedGrid;
use crate::Costmap;
use crate::costmap::bans::Flow;
use crate::costmap::landmarks::{MOST_TABLES, flow_of};
use crate::costmap::node_grid::Node;
use crate::pages::prefetch_rows;

/// The tables that one query reads.
const ACTIVE: usize = 3;

/// Lower bounds on the cost to `target`.
pub(crate) struct LandmarkHeuristic<'a> {
    pub(crate) target: Node,
    tables: [&'a [u32]; ACTIVE],
    at_target: [u32; ACTIVE],
    /// How each table was flooded.
    flows: [Flow; ACTIVE],
    grid: WeightedGrid<'a>,
}

impl<'a> LandmarkHeuristic<'a> {
    /// The bounds for a search between two nodes, and the end that it should run to.
    ///
    /// A landmark behind a search's target keeps it in a narrow corridor, while one behind its
    /// source leaves a wide fan open. So unless `to_start` insists, the search runs towards the
    /// landmark that says the most. The best from behind its source then trim the corridor.
    ///
    /// Among one-way zones, costs from a landmark serve only behind the start, and costs to one
    /// only behind the goal.
    pub(crate) fn new(
        costmap: &'a Costmap,
        [start, goal]: [Node; 2],
        to_start: bool,
    ) -> Option<Self> {
        let all = costmap.inflation().landmarks.get()?;
        let grid = WeightedGrid::new(costmap, Flow::Either);
        let flow = |index| flow_of(index, costmap.zone_map().is_directed());
        let read = |index, node| read(all.table(index), node, &grid, flow(index));
        // How much farther each landmark is from the target than from the source.
        let mut leads = [0; MOST_TABLES];
        let leads = &mut leads[..all.count];
        for (index, lead) in leads.iter_mut().enumerate() {
            *lead = i64::from(read(index, start)) - i64::from(read(index, goal));
        }
        let mut taken = [false; MOST_TABLES];
        // The best table that is left behind the start, or else the goal, and its bound.
        let best = |is_behind_start: bool, taken: &[bool]| {
            let (sign, useless) =
                if is_behind_start { (-1, Flow::Backward) } else { (1, Flow::Forward) };
            let useful = (0..leads.len()).filter(|&index| flow(index) != useless);
            let best = useful.max_by_key(|&index| (!taken[index], sign * leads[index]))?;
            Some((best, sign * leads[best]))
        };
        let to_start = to_start || best(false, &taken)?.1 <= best(true, &taken)?.1;
        let target = if to_start { start } else { goal };
        let mut chosen = [0; ACTIVE];
        for (place, index) in chosen.iter_mut().enumerate() {
            *index = best(to_start == (place == 0), &taken)?.0;
            taken[*index] = true;
        }
        Some(Self {
            target,
            tables: chosen.map(|index| all.table(index)),
            at_target: chosen.map(|index| read(index, target)),
            flows: chosen.map(flow),
            grid,
        })
    }

    #[inline(always)]
    pub(crate) fn bound(&self, node: Node) -> u32 {
        let (x, y) = node.cell();
        let here = if node.is_centre() {
            self.tables.map(|table| table[y * self.grid.width + x])
        } else {
            std::array::from_fn(|i| read(self.tables[i], node, &self.grid, self.flows[i]))
        };
        if self.flows[0] != Flow::Either {
            let ahead = here[0].saturating_sub(self.at_target[0]);
            return (1..ACTIVE)
                .fold(ahead, |most, i| most.max(self.at_target[i].saturating_sub(here[i])));
        }
        (0..ACTIVE).fold(0, |most, i| most.max(here[i].abs_diff(self.at_target[i])))
    }
}

/// A table's cost at any node. Between centres it is such that no half step changes it by more
/// than the step costs.
#[cold]
fn read(table: &[u32], node: Node, grid: &WeightedGrid<'_>, flow: Flow) -> u32 {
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
    grid.with_flow(flow.reversed()).half_steps(node, &mut |next, step| {
        least = Some((between_two(next) + step).min(least.unwrap_or(u32::MAX)));
    });
    least.unwrap_or(0)
}

/// Half of a search's time would go to waiting for rows of the tables, so they are asked for early.
impl Observer<Node, u32> for &LandmarkHeuristic<'_> {
    #[inline(always)]
    fn expanded(&mut self, node: Node, _cost: u32) {
        let (x, y) = node.cell();
        for table in &self.tables {
            prefetch_rows(table, y * self.grid.width + x, self.grid.width);
        }
    }
}
