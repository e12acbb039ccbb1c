use super::astar::{AStar, runs_to_goal};
use super::coarse::Coarse;
use super::found::Found;
use super::graph::{STRAIGHT, octile};
use super::interrupt::{Interrupt, Stop};
use super::jps::Jps;
use super::pick::{Engine, SearchChoice};
use super::textbook::{Textbook, Watcher};
use crate::Costmap;
use crate::costmap::node_grid::Node;

/// A trip that costs less than this many blocks of open floor is searched cell by cell. There the
/// blocks' error would be a large share of its cost.
const SHORT_TRIP: u32 = 20;
/// A path that keeps to the grid is searched for between every so many nodes of the coarse one.
const GRID_STRIDE: usize = 4;
/// So many nodes in a row are left out where the line to them runs against a one-way zone.
const MOST_SKIPPED: usize = 4;

/// The memory of the searches, kept from one query to the next.
#[derive(Default)]
pub(crate) struct Searcher {
    pub(crate) astar: AStar,
    flood: AStar,
    jps: Jps,
    coarse: Coarse,
}

impl Searcher {
    /// The path that `choice` finds between two nodes; `None` if they are not connected. With
    /// `resume`, the last search goes on if it was for the same costmap and goal.
    pub(crate) fn find(
        &mut self,
        costmap: &Costmap,
        choice: &SearchChoice,
        [start, goal]: [Node; 2],
        resume: bool,
        interrupt: Interrupt<'_>,
        watcher: &mut Watcher<'_>,
    ) -> Result<Option<Found>, Stop> {
        match choice.engine {
            Engine::JumpPoints => self.jps.find(costmap, start, goal, interrupt),
            Engine::Shared(hub)
                if is_beside(
                    hub,
                    if runs_to_goal(costmap, [start, goal]) { goal } else { start },
                ) =>
            {
                self.astar.find_by_flood(&mut self.flood, costmap, [start, goal], interrupt)
            }
            Engine::AStar | Engine::Shared(_) => {
                self.astar.find(costmap, start, goal, resume, interrupt)
            }
            Engine::Blocks => {
                self.find_by_blocks(costmap, [start, goal], choice.keeps_to_grid, interrupt)
            }
            Engine::Textbook => {
                Textbook::new(costmap, choice).find([start, goal], interrupt, watcher)
            }
        }
    }

    /// Joins the coarse path's nodes by straight lines where those are safe, and else by the grid.
    fn find_by_blocks(
        &mut self,
        costmap: &Costmap,
        [start, goal]: [Node; 2],
        keeps_to_grid: bool,
        interrupt: Interrupt<'_>,
    ) -> Result<Option<Found>, Stop> {
        let coarse = match self.coarse.find(costmap, [start, goal], interrupt) {
            Ok(Some(coarse)) => coarse,
            Ok(None) | Err(Stop::Limit(_)) => {
                return self.astar.find(costmap, start, goal, false, interrupt);
            }
            other => return other,
        };
        let block = STRAIGHT << costmap.inflation().blocks.shift;
        let is_short = coarse.cost < SHORT_TRIP * block;
        let stride = match (is_short, keeps_to_grid) {
            (true, _) => usize::MAX,
            (false, true) => GRID_STRIDE,
            (false, false) => 1,
        };
        let stops =
            coarse.corners[..coarse.corners.len() - 1].iter().copied().step_by(stride).skip(1);
        let mut found = Found { corners: vec![start], cost: 0, expanded: coarse.expanded };
        let mut from = start;
        let mut skipped = 0;
        for to in stops.chain([goal]) {
            let [a, b] = [from, to].map(Node::grid_point);
            let is_lawful = costmap.zone_map().allows(a, b);
            if !is_lawful && to != goal && skipped < MOST_SKIPPED {
                skipped += 1;
                continue;
            }
            skipped = 0;
            if stride == 1 && is_lawful && costmap.field().is_clear(a, b, costmap.radius()) {
                found.extend_to(to);
            } else {
                let fine = self.astar.find(costmap, from, to, false, interrupt)?;
                // Blocks follow one-way zones only roughly, so one may send this stretch a long way round.
                let is_direct = |fine: &Found| {
                    let corners = fine.corners.windows(2);
                    let length: u32 = corners.map(|pair| octile(pair[0], pair[1])).sum();
                    is_short
                        || !costmap.zone_map().is_directed()
                        || length <= 2 * octile(from, to) + block
                };
                let Some(fine) = fine.filter(is_direct) else {
                    return self.astar.find(costmap, start, goal, false, interrupt);
                };
                fine.corners.into_iter().for_each(|corner| found.extend_to(corner));
                found.cost += fine.cost;
                found.expanded += fine.expanded;
            }
            from = to;
        }
        if stride == 1 {
            found.cost = coarse.cost;
        }
        Ok(Some(found))
    }
}

/// Whether a place in the cell of `hub` may be joined to the graph at `node`.
fn is_beside(hub: Node, node: Node) -> bool {
    octile(hub, node) <= 5 * STRAIGHT
}
