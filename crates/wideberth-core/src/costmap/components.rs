use std::ops::Range;

use rustc_hash::FxHashMap;

use super::node_grid::{DIRECTIONS, Node, NodeGrid};
use crate::map::CellRect;

/// Which nodes are connected, found by joining runs of safe centres rather than cells.
///
/// A diagonal step needs both of its side nodes, so straight steps alone decide.
#[derive(Clone, Debug)]
pub(crate) struct Components {
    first_row: usize,
    /// Where each row's runs begin in `runs`.
    rows: Vec<u32>,
    runs: Vec<Range<u16>>,
    half_nodes: FxHashMap<Node, u32>,
    /// A label for each run, then for each half-cell node.
    labels: Vec<u32>,
    pub(crate) count: usize,
}

impl Components {
    pub(crate) fn new(node_grid: &NodeGrid, bounds: &CellRect) -> Self {
        let mut rows = vec![0];
        let mut runs = Vec::new();
        let mut sets = Sets(Vec::new());
        let mut above = 0;
        for y in bounds.ys.clone() {
            let first = runs.len();
            for run in node_grid.safe().runs(y, bounds.xs.clone()) {
                let own = sets.add();
                let run = run.start as u16..run.end as u16;
                while above < first {
                    let other: &Range<u16> = &runs[above];
                    if other.start < run.end && run.start < other.end {
                        sets.join(above as u32, own);
                    }
                    if other.end > run.end {
                        break;
                    }
                    above += 1;
                }
                runs.push(run);
            }
            above = first;
            rows.push(runs.len() as u32);
        }
        let half_nodes =
            node_grid.nodes(bounds.clone(), 1..4).map(|node| (node, sets.add())).collect();
        let mut components = Self {
            first_row: bounds.ys.start,
            rows,
            runs,
            half_nodes,
            labels: Vec::new(),
            count: 0,
        };
        for (&node, &own) in &components.half_nodes {
            for &(dx, dy) in &DIRECTIONS[..4] {
                if let Some(other) = components.member(node.offset(dx, dy)) {
                    sets.join(own, other);
                }
            }
        }
        (components.labels, components.count) = sets.labels();
        components
    }

    /// The component of a node, or `None` for a point that is no node.
    pub(crate) fn label(&self, node: Node) -> Option<u32> {
        self.member(node).map(|member| self.labels[member as usize])
    }

    /// Every run of safe centres: its padded row, its columns and its component.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (usize, Range<usize>, u32)> {
        self.rows.windows(2).enumerate().flat_map(move |(y, span)| {
            (span[0] as usize..span[1] as usize).map(move |index| {
                let run = &self.runs[index];
                (self.first_row + y, run.start.into()..run.end.into(), self.labels[index])
            })
        })
    }

    fn member(&self, node: Node) -> Option<u32> {
        if !node.is_centre() {
            return self.half_nodes.get(&node).copied();
        }
        let (x, y) = node.cell();
        let y = y.checked_sub(self.first_row)?;
        let row = &self.runs[*self.rows.get(y)? as usize..*self.rows.get(y + 1)? as usize];
        let index = row.partition_point(|run| usize::from(run.end) <= x);
        (usize::from(row.get(index)?.start) <= x).then(|| self.rows[y] + index as u32)
    }
}

/// Union-find in which a parent never comes after its child.
struct Sets(Vec<u32>);

impl Sets {
    fn add(&mut self) -> u32 {
        let member = self.0.len() as u32;
        self.0.push(member);
        member
    }

    fn root(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let grandparent = self.0[self.0[member as usize] as usize];
            self.0[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// Numbers the sets from 0, and counts them.
    fn labels(mut self) -> (Vec<u32>, usize) {
        let mut count = 0;
        for member in 0..self.0.len() {
            let parent = self.0[member] as usize;
            self.0[member] = if parent == member { count } else { self.0[parent] };
            count += u32::from(parent == member);
        }
        (self.0, count as usize)
    }
}
