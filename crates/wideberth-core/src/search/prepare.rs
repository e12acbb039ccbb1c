//! Builds a costmap's landmark tables.

use std::sync::Arc;

use super::astar::AStar;
use super::interrupt::{Cancel, Interrupt, Stop};
use crate::Costmap;
use crate::costmap::field::DistanceField;
use crate::costmap::landmarks::{Landmarks, MOST_TABLES};
use crate::costmap::lattice::Node;
use crate::map::code;
use crate::pages::zeroed;

impl Costmap {
    /// Builds tables that make later weighted searches several times faster, in at most
    /// `budget` bytes. Each takes four bytes a cell and one search of the whole map.
    ///
    /// Call it on a thread of its own: plans on this costmap and its clones never wait for it,
    /// and use the tables once they are there. They may then choose another of several equally
    /// good paths. Where all steps cost the same, there is nothing to build.
    ///
    /// Later snapshots of a [`LiveMap`](crate::LiveMap) get the tables too, while obstacles are
    /// added and while sensed ones come and go. They lose them when the map itself opens up.
    pub fn prepare(&self, budget: usize, cancel: &Cancel) {
        let inflation = self.inflation();
        inflation.adopt(inflation.shelf.get());
        // The floor's weights take two bytes a cell.
        let count = ((budget / self.field().squared.len()).saturating_sub(2) / 4).min(MOST_TABLES);
        if count == 0 || self.is_prepared() || cancel.is_cancelled() {
            return;
        }
        inflation.shelf.put(None);
        let interrupt = Interrupt { cancel: Some(cancel), deadline: None };
        if let Some(Ok(landmarks)) = self.floor().map(|floor| build(&floor, count, interrupt)) {
            let landmarks = Some(Arc::new(landmarks));
            inflation.adopt(landmarks.clone());
            inflation.shelf.put(landmarks);
        }
    }

    /// The costmap without its sensed obstacles.
    fn floor(&self) -> Option<Self> {
        if !self.grid().codes.contains(&code::SENSED) {
            return Some(self.clone());
        }
        let mut grid = self.grid().clone();
        grid.codes.iter_mut().filter(|cell| **cell == code::SENSED).for_each(|cell| *cell = 0);
        Self::new(grid, self.options()).ok()
    }

    /// Whether [`Costmap::prepare`] has nothing left to do.
    pub fn is_prepared(&self) -> bool {
        self.inflation().weights.is_uniform() || self.inflation().landmarks.get().is_some()
    }
}

/// Places each landmark as far as can be from the earlier ones of its component.
fn build(costmap: &Costmap, count: usize, interrupt: Interrupt<'_>) -> Result<Landmarks, Stop> {
    let components = costmap.components();
    let &DistanceField { width, height, .. } = costmap.field();
    let mut cells = zeroed(count * width * height);
    let mut half_nodes = Vec::new();
    let mut search = AStar::default();
    let mut to_nearest: Vec<u32> = Vec::new();
    to_nearest.resize(components.runs().map(|(_, xs, _)| xs.len()).sum(), u32::MAX);
    for table in cells.chunks_exact_mut(width * height) {
        let mut farthest: Vec<Option<(u32, Node)>> = vec![None; components.count];
        let mut distances = to_nearest.iter_mut();
        for (y, xs, label) in components.runs() {
            for (x, distance) in xs.zip(&mut distances) {
                if !half_nodes.is_empty() {
                    *distance = search.costs.get(Node::centre(x, y)).min(*distance);
                }
                let best = &mut farthest[label as usize];
                if best.is_none_or(|(most, _)| *distance > most) {
                    *best = Some((*distance, Node::centre(x, y)));
                }
            }
        }
        let sources = farthest.into_iter().flatten().map(|(_, node)| node);
        search.flood(costmap, sources, interrupt, |_| false)?;
        interrupt.check()?;
        for (y, xs, _) in components.runs() {
            xs.for_each(|x| table[y * width + x] = search.costs.get(Node::centre(x, y)));
        }
        half_nodes.push(search.costs.half_nodes.clone());
    }
    let floor = costmap.inflation().weights.cells.clone();
    Ok(Landmarks { cells, half_nodes, floor, width, height })
}
