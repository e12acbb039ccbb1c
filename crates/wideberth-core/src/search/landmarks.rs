//! Lower bounds from exact costs to a few far-apart nodes: by the triangle inequality, no path
//! between two nodes costs less than the difference of their costs to any landmark.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use wideberth_search::Observer;

use super::astar::AStar;
use super::{Cancel, Interrupt, Stop};
use crate::Costmap;
use crate::costmap::field::DistanceField;
use crate::costmap::lattice::Node;
use crate::pages::{prefetch_rows, zeroed};

/// More tables than this no longer pay for the time that they take to build.
const MOST_TABLES: usize = 64;
/// The tables that one query reads.
const ACTIVE: usize = 3;

/// Tables of the cost from every node to the landmark of its own component.
#[derive(Debug)]
pub(crate) struct Landmarks {
    /// One after the other, so that small tables share huge pages.
    cells: Vec<u32>,
    half_nodes: Vec<FxHashMap<Node, u32>>,
    width: usize,
    height: usize,
}

#[derive(Clone, Copy)]
struct Table<'a> {
    cells: &'a [u32],
    half_nodes: &'a FxHashMap<Node, u32>,
}

impl Costmap {
    /// Builds tables that make later weighted searches several times faster, in at most
    /// `budget` bytes. Each takes four bytes a cell and one search of the whole map.
    ///
    /// Call it on a thread of its own: plans on this costmap and its clones never wait for it,
    /// and use the tables once they are there. They may then choose another of several equally
    /// good paths. Where all steps cost the same, there is nothing to build.
    pub fn prepare(&self, budget: usize, cancel: &Cancel) {
        let count = (budget / (4 * self.field().squared.len())).min(MOST_TABLES);
        if count > 0 && !self.is_prepared() {
            let interrupt = Interrupt { cancel: Some(cancel), deadline: None };
            if let Ok(landmarks) = Landmarks::new(self, count, interrupt) {
                self.inflation().landmarks.get_or_init(|| Arc::new(landmarks));
            }
        }
    }

    /// Whether [`Costmap::prepare`] has nothing left to do.
    pub fn is_prepared(&self) -> bool {
        self.inflation().weights.is_uniform() || self.inflation().landmarks.get().is_some()
    }
}

impl Landmarks {
    /// Places each landmark as far as can be from the earlier ones of its component.
    fn new(costmap: &Costmap, count: usize, interrupt: Interrupt<'_>) -> Result<Self, Stop> {
        let (components, &DistanceField { width, height, .. }) =
            (costmap.components(), costmap.field());
        let (mut cells, mut half_nodes) = (zeroed(count * width * height), Vec::new());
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
        Ok(Self { cells, half_nodes, width, height })
    }

    fn table(&self, index: usize) -> Table<'_> {
        let size = self.width * self.height;
        Table { cells: &self.cells[index * size..][..size], half_nodes: &self.half_nodes[index] }
    }

    /// The bounds for a search between two nodes, and the end that it should run to.
    ///
    /// A landmark behind a search's target keeps it in a narrow corridor, while one behind its
    /// source leaves a wide fan open. So unless `to_start` insists, the search runs towards the
    /// landmark that says the most. The best from behind its source then trim the corridor.
    pub(crate) fn guide(&self, [start, goal]: [Node; 2], to_start: bool) -> Guide<'_> {
        let read = |table: Table<'_>, node| table.get(node, self.width);
        // How much farther each landmark is from the target than from the source.
        let mut leads = [0; MOST_TABLES];
        let leads = &mut leads[..self.half_nodes.len()];
        for (index, lead) in leads.iter_mut().enumerate() {
            let table = self.table(index);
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
            self.table(best)
        });
        Guide {
            target,

            at_target: tables.map(|table| read(table, target)),
            tables,
            width: self.width,
        }
    }
}

impl Table<'_> {
    #[inline(always)]
    fn get(&self, node: Node, width: usize) -> u32 {
        if node.is_centre() {
            let (x, y) = node.cell();
            self.cells[y * width + x]
        } else {
            self.half_nodes.get(&node).copied().unwrap_or(0)
        }
    }
}

/// Lower bounds on the cost to `target`.
pub(crate) struct Guide<'a> {
    pub(crate) target: Node,
    tables: [Table<'a>; ACTIVE],
    at_target: [u32; ACTIVE],
    width: usize,
}

impl Guide<'_> {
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
