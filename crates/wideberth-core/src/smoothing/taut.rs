//! Pulls a path taut: straight legs at any heading, costing no more than the path given.

use super::corner::{Corner, SHORTEST_LEG};
use super::price::Pricer;
use crate::map::GridPoint;
use crate::tolerance::{NO_CHANGE, ROUNDING};

/// Moving a vertex must save this much, in cells.
const WORTH_A_MOVE: f64 = 1e-4;
/// A corner that turns more than this many radians is cut in two.
const SHARP: f64 = 0.3;
/// What a straighter path may cost, in cells, for each vertex it saves. It is paid out of what
/// earlier steps gained, so the total never rises above that of the path given.
const VERTEX_PRICE: f64 = 0.15;
/// Cutting a corner must save this much, in cells.
const WORTH_A_CUT: f64 = 0.04;
/// A vertex has found its place when a move would shift the path less than this, in cells.
const SETTLED: f64 = 0.12;

#[derive(Clone, Copy)]
struct Vertex {
    at: GridPoint,
    /// The price of the leg that ends here.
    price: f64,
    /// Neither it nor a neighbour changed since dropping it was last tried.
    needed: bool,
}

struct Rope<'a> {
    pricer: &'a Pricer<'a>,
    vertices: Vec<Vertex>,
    /// How much cheaper it is than the path given.
    gained: f64,
}

pub(super) fn pull(pricer: &Pricer<'_>, path: Vec<GridPoint>) -> Vec<GridPoint> {
    if path.len() < 3 {
        return path;
    }
    let vertex = |i: usize| {
        let price = if i == 0 { 0.0 } else { pricer.price(path[i - 1], path[i]) };
        Vertex { at: path[i], price, needed: false }
    };
    let mut rope = Rope { pricer, vertices: (0..path.len()).map(vertex).collect(), gained: 0.0 };
    rope.drop_vertices();
    for _ in 0..if pricer.uniform { 3 } else { 1 } {
        rope.cut_corners();
        rope.drop_vertices();
        for i in 1..rope.vertices.len() - 1 {
            rope.settle(i);
        }
        rope.drop_vertices();
    }
    rope.vertices.into_iter().map(|vertex| vertex.at).collect()
}

impl Rope<'_> {
    fn corner(&self, i: usize) -> Corner {
        Corner::new(self.vertices[i - 1].at, self.vertices[i].at, self.vertices[i + 1].at)
    }

    /// Drops at most every other vertex in a pass, so legs double in length and a long straight
    /// is priced a logarithmic number of times.
    fn drop_vertices(&mut self) {
        loop {
            let count = self.vertices.len();
            let mut kept = 1;
            let mut i = 1;
            while i < count {
                if i + 1 < count && !self.vertices[i].needed {
                    if let Some(price) = self.shortcut(self.vertices[kept - 1].at, i) {
                        self.vertices[kept - 1].needed = false;
                        i += 1;
                        self.vertices[i] = Vertex { price, needed: false, ..self.vertices[i] };
                    } else {
                        self.vertices[i].needed = true;
                    }
                }
                self.vertices[kept] = self.vertices[i];
                kept += 1;
                i += 1;
            }
            self.vertices.truncate(kept);
            if kept == count {
                return;
            }
        }
    }

    /// The price of going from `from` straight past vertex `i` to the next, if that is better.
    fn shortcut(&mut self, from: GridPoint, i: usize) -> Option<f64> {
        let vertex = self.vertices[i];
        let next = self.vertices[i + 1];
        let price = self.pricer.price(from, next.at);
        let gain = vertex.price + next.price - price;
        let stub = (vertex.at - from).norm_squared().min((next.at - vertex.at).norm_squared());
        let allowance = match stub < SHORTEST_LEG * SHORTEST_LEG {
            true => 0.5,
            false if self.pricer.uniform => 0.0,
            false => VERTEX_PRICE,
        };
        if gain < -allowance.min(self.gained) - ROUNDING || !self.pricer.is_clear(from, next.at) {
            return None;
        }
        self.gained += gain;
        Some(price)
    }

    /// Moves a vertex into its bend, and along each leg, in ever smaller steps.
    fn settle(&mut self, i: usize) {
        if self.pricer.uniform {
            // Sliding along one leg swings only the other, until that touches an obstacle.
            for backwards in [true, false] {
                let corner = self.corner(i);
                let (along, room) = if backwards {
                    (corner.back, corner.back_length)
                } else {
                    (corner.ahead, corner.ahead_length)
                };
                let mut step = (room - SHORTEST_LEG) / 2.0;
                while step * self.corner(i).inward().norm() > SETTLED {
                    self.try_move(i, along * step, [!backwards, backwards]);
                    step /= 2.0;
                }
            }
            return;
        }
        let corner = self.corner(i);
        let turn = corner.inward().norm().max(NO_CHANGE);
        let reach = corner.back_length.min(corner.ahead_length);
        let mut step = (reach * turn / 6.0).max(0.5);
        let mut inward = corner.inward() / turn;
        while step > 2.0 * SETTLED {
            if !self.try_move(i, inward * step, [true; 2])
                && self.try_move(i, -inward * step, [true; 2])
            {
                inward = -inward;
            }
            step /= 2.0;
        }
    }

    /// Keeps a move if it is cheaper and safe. `swings` says which legs leave their old line.
    fn try_move(&mut self, i: usize, shift: GridPoint, swings: [bool; 2]) -> bool {
        let [before, vertex, after] = [i - 1, i, i + 1].map(|index| self.vertices[index]);
        let to = vertex.at + shift;
        let stub = (to - before.at).norm_squared().min((after.at - to).norm_squared());
        if !self.pricer.contains(to) || stub < SHORTEST_LEG * SHORTEST_LEG {
            return false;
        }
        let prices = [self.pricer.price(before.at, to), self.pricer.price(to, after.at)];
        let gain = vertex.price + after.price - prices[0] - prices[1];
        let blocked = |swings: bool, a, b| swings && !self.pricer.is_clear(a, b);
        if gain <= WORTH_A_MOVE
            || blocked(swings[0], before.at, to)
            || blocked(swings[1], to, after.at)
        {
            return false;
        }
        self.gained += gain;
        self.vertices[i - 1].needed = false;
        self.vertices[i] = Vertex { at: to, price: prices[0], needed: false };
        self.vertices[i + 1] = Vertex { price: prices[1], needed: false, ..after };
        true
    }

    /// Replaces each sharp vertex by two on its legs, where that is cheaper and safe.
    fn cut_corners(&mut self) {
        let mut old = std::mem::take(&mut self.vertices);
        self.vertices.push(old[0]);
        for i in 1..old.len() - 1 {
            let before = self.vertices[self.vertices.len() - 1].at;
            match self.cut(before, old[i], old[i + 1]) {
                Some([first, second, after]) => {
                    self.vertices.extend([first, second]);
                    old[i + 1] = after;
                }
                None => self.vertices.push(old[i]),
            }
        }
        self.vertices.push(old[old.len() - 1]);
    }

    fn cut(&mut self, before: GridPoint, vertex: Vertex, after: Vertex) -> Option<[Vertex; 3]> {
        let corner = Corner::new(before, vertex.at, after.at);
        let turn = corner.inward().norm();
        let mut depth = corner.back_length.min(corner.ahead_length) / 2.0;
        // A slight turn between long legs can hide two obstacles' worth of slack.
        while depth >= SHORTEST_LEG && (turn > SHARP || depth * turn > 1.0) {
            let first = vertex.at + corner.back * depth;
            let second = vertex.at + corner.ahead * depth;
            let legs = [(before, first), (first, second), (second, after.at)];
            let new = legs.map(|(from, at)| Vertex {
                at,
                price: self.pricer.price(from, at),
                needed: false,
            });
            let gain =
                vertex.price + after.price - new.iter().map(|vertex| vertex.price).sum::<f64>();
            if gain > WORTH_A_CUT && self.pricer.is_clear(first, second) {
                self.gained += gain;
                return Some(new);
            }
            depth /= 2.0;
        }
        None
    }
}
