use super::astar::AStar;
use super::found::Found;
use super::interrupt::{Interrupt, Stop};
use super::jps::Jps;
use super::pick::{Choice, Engine};
use super::textbook::{Textbook, Watcher};
use crate::Costmap;
use crate::costmap::lattice::Node;

/// The memory of the searches, kept from one query to the next.
#[derive(Default)]
pub(crate) struct Searcher {
    pub(crate) astar: AStar,
    jps: Jps,
}

impl Searcher {
    /// The path that `choice` finds between two nodes; `None` if they are not connected. With
    /// `resume`, the last search goes on if it was for the same costmap and goal.
    pub(crate) fn find(
        &mut self,
        costmap: &Costmap,
        choice: &Choice,
        [start, goal]: [Node; 2],
        resume: bool,
        interrupt: Interrupt<'_>,
        watcher: &mut Watcher<'_>,
    ) -> Result<Option<Found>, Stop> {
        match choice.engine {
            Engine::JumpPoints => self.jps.find(costmap, start, goal, interrupt),
            Engine::AStar => self.astar.find(costmap, start, goal, resume, interrupt),
            Engine::Textbook => {
                Textbook::new(costmap, choice).find([start, goal], interrupt, watcher)
            }
        }
    }
}
