use super::astar::{AStar, quicker_way};
use super::coarse::Coarse;
use super::found::Found;
use super::graph::octile;
use super::interrupt::{Interrupt, Stop};
use super::jps::Jps;
use super::pick::{Engine, SearchChoice};
use super::potential::Potential;
use super::refine::refine;
use super::textbook::{Textbook, Watcher};
use crate::Costmap;
use crate::costmap::node_grid::Node;

/// The memory of the searches, kept from one query to the next.
#[derive(Default)]
pub(crate) struct Searcher {
    pub(crate) astar: AStar,
    jps: Jps,
    pub(crate) coarse: Coarse,
    potential: Potential,
}

impl Searcher {
    pub(crate) fn prepare(&mut self, costmap: &Costmap) {
        self.astar.costs.prepare(costmap.field().width, costmap.field().height);
        if !costmap.inflation().is_even() {
            self.coarse.prepare(costmap);
        }
    }

    /// The path that `choice` finds between two nodes; `None` if they are not connected.
    pub(crate) fn find(
        &mut self,
        costmap: &Costmap,
        choice: &SearchChoice,
        ends: [Node; 2],
        interrupt: Interrupt<'_>,
        watcher: &mut Watcher<'_>,
    ) -> Result<Option<Found>, Stop> {
        match choice.engine {
            Engine::JumpPoints => self.jps.find(costmap, ends[0], ends[1], interrupt),
            Engine::AStar => self.astar.find(costmap, ends, u32::MAX, interrupt),
            Engine::Blocks => self.find_by_blocks(costmap, ends, interrupt),
            Engine::Textbook => Textbook::new(costmap, choice).find(ends, interrupt, watcher),
        }
    }

    fn find_by_blocks(
        &mut self,
        costmap: &Costmap,
        ends: [Node; 2],
        interrupt: Interrupt<'_>,
    ) -> Result<Option<Found>, Stop> {
        let Self { astar, coarse, potential, .. } = self;
        let search = quicker_way(costmap, ends);
        let (target, preferred) = (search.0[1], costmap.zone_map().preferred());
        let coarse = match preferred {
            None => coarse.find(costmap, search, |node| octile(node, target), interrupt)?,
            Some(preferred) => {
                potential.spread_from(target, preferred, costmap.unit());
                coarse.find(costmap, search, |node| potential.at(node), interrupt)?
            }
        };
        let Some(coarse) = coarse else { return Ok(None) };
        let before = astar.expanded;
        let found = match refine(costmap, &coarse, astar, interrupt)? {
            None if preferred.is_none() => astar.find(costmap, ends, u32::MAX, interrupt)?,
            None => {
                let estimate = |node| {
                    potential.at(node).saturating_sub(potential.error).max(octile(node, target))
                };
                astar.find_by(costmap, search, estimate, u32::MAX, interrupt)?
            }
            refined => refined,
        };
        let expanded = coarse.expanded + astar.expanded - before;
        Ok(found.map(|found| Found { expanded, ..found }))
    }
}
