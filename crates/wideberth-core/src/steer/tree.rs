//! Hybrid A* from one end of a trip: exact states, of which each bin of place and heading keeps one.
//!
//! Long moves and large bins cross open floor quickly, but miss tight doors. So there are several
//! levels, each with moves and bins half the size of the one before and a queue of its own. The
//! finer ones get turns only while the search is stuck, and first where it has not yet got through.

use std::collections::BinaryHeap;
use std::f64::consts::TAU;

use rustc_hash::{FxHashMap, FxHashSet};

use super::motion::{Motion, Segment, State};
use super::peel;
use super::space::StateSpace;
use crate::map::GridPoint;
use crate::search::{CostToGo, CostToGoMemory, Lookahead};

const LEVELS: usize = 5;
/// A level gets turns once this many nodes have brought the search no nearer.
const PATIENCE: [usize; LEVELS] = [0, 30, 200, 1500, 5000];
/// The coarsest level gets one more turn in each round after every so many such nodes.
const NODES_PER_EXTRA_TURN: usize = 3000;
/// With the coarsest level spent, this many nodes that reach no new place end the search.
const NODES_WITHOUT_PROGRESS: usize = 20_000;
/// On a wide open floor, a search that has long been stuck takes moves and bins this much larger.
const COARSENING: f64 = 3.0;
/// The weight of the estimate.
const HEURISTIC_WEIGHT: f64 = 1.6;
/// Puts a finer look at a place that the search has got past behind all others.
const DEFERRAL_COST: f32 = 1e6;
/// The least and the most radians that a move of the coarsest level turns.
const TURNS: [f64; 2] = [TAU / 36.0, TAU / 12.0];
/// The headings that two trees tell apart when they look for each other.
const SECTORS: f64 = 8.0;
/// A yaw within this many radians of square to a one-way zone is that.
const SQUARE: f64 = 1e-10;

pub(super) struct Node {
    pub(super) state: State,
    /// From the parent, as the tree grows.
    motion: Motion,
    /// A root is its own parent.
    parent: u32,
    pub(super) cost: f64,
}

/// A move that is yet to be swept, or else a node that is yet to be expanded more finely.
struct Open {
    key: f32,
    cost: f32,
    parent: u32,
    is_refinement: bool,
    motion: Motion,
}

impl PartialEq for Open {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Open {}

impl PartialOrd for Open {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Open {
    /// The least key is the greatest. Keys are positive, so their bits have their order.
    #[inline]
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        other.key.to_bits().cmp(&self.key.to_bits())
    }
}

#[derive(Default)]
pub(super) struct TreeMemory {
    pub(super) to_go: CostToGoMemory,
    pub(super) growth: Growth,
}

#[derive(Default)]
pub(super) struct Growth {
    nodes: Vec<Node>,
    queues: [BinaryHeap<Open>; LEVELS],
    closed: FxHashSet<u64>,
    /// The first node in each tile and sector.
    firsts: FxHashMap<u64, u32>,
    /// The tiles that a node has reached facing along the way.
    passed: FxHashSet<u64>,
}

pub(super) struct Tree<'a> {
    space: &'a StateSpace<'a>,
    to_go: CostToGo<'a>,
    growth: &'a mut Growth,
    /// 1 if it grows from the start, and -1 if from the goal, against time.
    time: f64,
    /// The turn and the length of the coarsest level's arcs, and the length of its lines.
    turn: f64,
    arc: f64,
    line: f64,
    /// The least estimate so far, and its node.
    nearest: (f64, usize),
    progress: f64,
    /// How many nodes ago it last got nearer.
    pub(super) stuck_for: usize,
    /// How many nodes ago the coarsest level ran dry, if no new place has been reached since.
    fruitless: usize,
    turns_taken: usize,
}

impl<'a> Tree<'a> {
    /// `roots` each have the cost of beginning there.
    pub(super) fn new(
        space: &'a StateSpace<'a>,
        to_go: CostToGo<'a>,
        growth: &'a mut Growth,
        roots: &[(State, f64)],
        time: f64,
    ) -> Self {
        growth.clear();
        let turn = (space.stride / space.radius).clamp(TURNS[0], TURNS[1]);
        let arc = (turn * space.radius).min(8.0 * space.stride);
        let mut tree = Self {
            space,
            to_go,
            growth,
            time,
            turn: arc / space.radius,
            arc,
            line: arc.max(space.stride),
            nearest: (f64::INFINITY, 0),
            progress: f64::INFINITY,
            stuck_for: 0,
            fruitless: 0,
            turns_taken: 0,
        };
        for (index, &(state, cost)) in roots.iter().enumerate() {
            tree.plant(Node { state, motion: Motion::default(), parent: index as u32, cost });
        }
        for chain in peel::chains(space, roots[0].0, time) {
            chain.into_iter().fold(0, |parent, motion| {
                let state = tree.node(parent).state.after(motion);
                let price = space.effort(motion.scaled(time)) * space.weight(&state).unwrap_or(1.0);
                tree.plant(Node {
                    state,
                    motion,
                    parent: parent as u32,
                    cost: tree.node(parent).cost + price,
                })
            });
        }
        tree
    }

    /// Adds a node whatever its bin holds, and gives its index.
    fn plant(&mut self, node: Node) -> usize {
        let index = self.len();
        let parent = index as u32;
        self.growth.firsts.entry(self.meeting_place(&node.state)).or_insert(parent);
        let key = (node.cost + HEURISTIC_WEIGHT * self.estimate(&node.state).unwrap_or(0.0)) as f32;
        self.growth.queues[0].push(Open {
            key,
            cost: 0.0,
            parent,
            is_refinement: true,
            motion: node.motion,
        });
        self.growth.nodes.push(node);
        index
    }

    pub(super) fn len(&self) -> usize {
        self.growth.nodes.len()
    }

    /// How many long moves are still to be tried, which tells how soon it will be spent.
    pub(super) fn frontier(&self) -> usize {
        self.growth.queues[0].len()
    }

    pub(super) fn node(&self, index: usize) -> &Node {
        &self.growth.nodes[index]
    }

    /// Where the robot got nearest to the other end.
    pub(super) fn nearest(&self) -> State {
        self.node(self.nearest.1).state
    }

    /// The gear in which the robot drives between a node and its parent.
    pub(super) fn gear(&self, index: usize) -> Option<i8> {
        let node = self.node(index);
        (node.parent as usize != index).then(|| node.motion.scaled(self.time).gear())
    }

    /// A node, its parent, and so on to its root.
    pub(super) fn lineage(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        let parent =
            |&index: &usize| Some(self.node(index).parent as usize).filter(|&up| up != index);
        std::iter::successors(Some(index), parent)
    }

    /// The segments between a node and its root, as they are driven.
    pub(super) fn branch(&self, index: usize) -> Vec<Segment> {
        let segment = |index: usize| {
            let Node { state, motion, parent, .. } = *self.node(index);
            let from = if self.time > 0.0 { self.node(parent as usize).state } else { state };
            self.gear(index).map(|_| Segment { from, motion: motion.scaled(self.time) })
        };
        let mut segments: Vec<Segment> = self.lineage(index).filter_map(segment).collect();
        if self.time > 0.0 {
            segments.reverse();
        }
        segments
    }

    /// A node that stands about as `state` does.
    pub(super) fn node_like(&self, state: &State) -> Option<usize> {
        self.growth.firsts.get(&self.meeting_place(state)).map(|&index| index as usize)
    }

    /// Expands one more node, and gives it; `None` when there is no point in going on.
    pub(super) fn grow(&mut self) -> Option<usize> {
        loop {
            let level = self.next_level()?;
            let open = self.growth.queues[level].pop()?;
            if level > 0 && open.key < DEFERRAL_COST && self.has_got_past(open.parent as usize) {
                self.growth.queues[level].push(Open { key: open.key + DEFERRAL_COST, ..open });
                continue;
            }
            let Some(index) = self.settle(&open, level) else { continue };
            self.turns_taken += 1;
            self.stuck_for += 1;
            self.fruitless += usize::from(self.fruitless > 0 || self.growth.queues[0].is_empty());
            let state = self.node(index).state;
            let lookahead = self.to_go.lookahead(self.space.core_of(&state));
            lookahead.inspect(|lookahead| self.note(index, lookahead));
            let levels = if open.is_refinement { level } else { level.saturating_sub(1) }..=level;
            levels.for_each(|level| self.expand(index, level, lookahead));
            if let Some(finer) = self.growth.queues.get_mut(level + 1) {
                finer.push(Open { parent: index as u32, is_refinement: true, ..open });
            }
            return Some(index);
        }
    }

    fn next_level(&self) -> Option<usize> {
        let queues = &self.growth.queues;
        let is_last_effort = queues[0].is_empty();
        let has_work = |&level: &usize| {
            queues[level].peek().is_some_and(|first| {
                is_last_effort
                    || self.stuck_for >= PATIENCE[level] && first.key < DEFERRAL_COST
                    || level == 0
            })
        };
        // The longer the finer levels have been in vain, the more likely the way is another one.
        let round = LEVELS + self.stuck_for / NODES_PER_EXTRA_TURN;
        let first = match is_last_effort {
            true => self.turns_taken % LEVELS,
            false => Some(self.turns_taken % round).filter(|&level| level < LEVELS).unwrap_or(0),
        };
        let mut in_turn = (0..LEVELS).map(|offset| (first + offset) % LEVELS);
        in_turn.find(has_work).filter(|_| self.fruitless < NODES_WITHOUT_PROGRESS)
    }

    /// The node that an entry stands for, unless its bin is taken or its move is blocked.
    fn settle(&mut self, open: &Open, level: usize) -> Option<usize> {
        if open.is_refinement {
            return Some(open.parent as usize);
        }
        let from = self.node(open.parent as usize).state;
        let state = from.after(open.motion);
        let bin = self.bin(&state, level);
        if self.growth.closed.contains(&bin)
            || !self.space.allows(&Segment { from, motion: open.motion }, self.time)
            || !self.space.sweep.is_clear_between(&from, open.motion, &state)
        {
            return None;
        }
        self.growth.closed.insert(bin);
        let Open { motion, parent, cost, .. } = *open;
        let index = self.len();
        self.growth.nodes.push(Node { state, motion, parent, cost: cost.into() });
        self.growth.firsts.entry(self.meeting_place(&state)).or_insert(index as u32);
        Some(index)
    }

    /// Records how far a node has got.
    fn note(&mut self, index: usize, lookahead: &Lookahead) {
        let state = self.node(index).state;
        let core = self.space.core_of(&state);
        let estimate = self.estimate_by(&state, lookahead);
        if estimate < self.nearest.0 {
            self.nearest = (estimate, index);
        }
        if estimate < self.progress - self.line / 2.0 {
            self.progress = estimate;
            self.stuck_for = 0;
        }
        let along = self.alignment(&state, lookahead);
        let is_along = along > 0.5 || self.space.may_reverse && along < -0.5;
        if is_along && self.growth.passed.insert(self.tile(core)) {
            self.fruitless = 0;
        }
    }

    /// Whether the tree has reached the way's next stretch beyond a node.
    fn has_got_past(&mut self, index: usize) -> bool {
        let core = self.space.core_of(&self.node(index).state);
        let ahead = self.to_go.lookahead(core).and_then(|next| self.to_go.lookahead(next.ahead));
        ahead.is_some_and(|far| self.growth.passed.contains(&self.tile(far.ahead)))
    }

    fn expand(&mut self, index: usize, level: usize, lookahead: Option<Lookahead>) {
        let scale = 0.5f64.powi(level as i32);
        let Node { state, cost, motion: last, .. } = *self.node(index);
        let Self { space, time, .. } = *self;
        let gear = self.gear(index);
        let (turn, arc) = (self.turn * scale, self.arc * scale);
        let line =
            self.line * if level == 0 && self.is_flooding(&state) { COARSENING } else { scale };
        let forwards = [(line, 0.0), (arc, turn), (arc, -turn)];
        let backwards = forwards.map(|(distance, turn)| (-distance, turn));
        let backwards = backwards.into_iter().filter(|_| space.may_reverse);
        let spins = [(0.0, turn), (0.0, -turn)].into_iter().filter(|_| space.may_spin);
        let fixed = forwards.into_iter().chain(backwards).chain(spins);
        let along = lookahead.and_then(|lookahead| self.pursuit(&state, &lookahead, line));
        let moves = fixed.map(|(distance, turn)| Motion::arc(distance * time, turn));
        let square = self.squaring(&state, turn).into_iter().flat_map(|turn| {
            let arc = turn.abs() * space.radius * time;
            let distances =
                [Some(arc), space.may_reverse.then_some(-arc), space.may_spin.then_some(0.0)];
            distances.into_iter().flatten().map(move |distance| Motion::arc(distance, turn))
        });
        let slides = space.may_slide.then(|| self.slides(&state, lookahead, line));
        for motion in along
            .into_iter()
            .chain(slides.into_iter().flatten())
            .chain(square)
            .chain(moves)
            .filter(|&motion| motion != last.scaled(-1.0))
        {
            let next = state.after(motion);
            if self.growth.closed.contains(&self.bin(&next, level)) {
                continue;
            }
            let driven = motion.scaled(self.time);
            let Some(weight) = space.weight(&next) else { continue };
            let price = weight * space.effort(driven);
            let Some(estimate) = self.estimate(&next) else { continue };
            let cost = cost + price + self.space.shift(gear, Some(driven.gear()));
            let (key, cost) = ((cost + HEURISTIC_WEIGHT * estimate) as f32, cost as f32);
            let open = Open { key, cost, parent: index as u32, is_refinement: false, motion };
            self.growth.queues[level].push(open);
        }
    }

    /// The steps to both sides and straight for the place ahead, of a robot that need not face its way.
    fn slides(
        &self,
        state: &State,
        lookahead: Option<Lookahead>,
        length: f64,
    ) -> impl Iterator<Item = Motion> + use<> {
        let ahead = lookahead.and_then(|lookahead| {
            (state.see(lookahead.ahead) - self.space.sweep.body.core).try_normalize(SQUARE)
        });
        let ways = [GridPoint::y(), -GridPoint::y()].into_iter().chain(ahead);
        ways.map(move |way| Motion::slide(way * length, 0.0))
    }

    /// The turn of at most `most` radians that sets the robot square to a one-way zone nearby. Only so
    /// can it pass from one lane into the opposite one.
    fn squaring(&self, state: &State, most: f64) -> Option<f64> {
        let ways = self.space.costmap.zone_map().crossings(state.at, self.line);
        let mut turns =
            ways.map(|way| libm::atan2(state.facing.perp(&way), state.facing.dot(&way)));
        turns.find(|turn| (SQUARE..=most).contains(&turn.abs()))
    }

    /// The gentle arc that heads for the place ahead, which lines the robot up with any aisle.
    fn pursuit(&self, state: &State, lookahead: &Lookahead, length: f64) -> Option<Motion> {
        let ahead = state.see(lookahead.ahead) - self.space.sweep.body.core;
        let curvature = 2.0 * ahead.y / ahead.norm_squared();
        let distance = length * self.time;
        let is_gentle = curvature.abs() * self.space.radius < 1.0 && ahead.x * self.time > 0.0;
        is_gentle.then_some(Motion::arc(distance, curvature * distance))
    }

    #[inline]
    fn estimate(&mut self, state: &State) -> Option<f64> {
        let lookahead = self.to_go.lookahead(self.space.core_of(state))?;
        Some(self.estimate_by(state, &lookahead))
    }

    /// What the rest costs the core, and what it costs to face that way.
    #[inline]
    fn estimate_by(&self, state: &State, lookahead: &Lookahead) -> f64 {
        let rest = lookahead.cost_from(self.space.core_of(state));
        let turning = self.space.about_turn() * (1.0 - self.alignment(state, lookahead)) / 2.0;
        rest + turning.min(rest)
    }

    /// The cosine between the way ahead and the way that the tree grows when the robot drives forwards.
    #[inline]
    fn alignment(&self, state: &State, lookahead: &Lookahead) -> f64 {
        let ahead = lookahead.ahead - self.space.core_of(state);
        self.time * state.facing.dot(&ahead) / ahead.norm().max(1e-9)
    }

    #[inline]
    fn bin(&self, state: &State, level: usize) -> u64 {
        let fineness = f64::from(1 << level);
        let is_flooding = level == 0 && self.is_flooding(state);
        let (level, size) =
            if is_flooding { (LEVELS, COARSENING) } else { (level, 1.0 / fineness) };
        let place = pack(state.at / (0.7 * self.line * size));
        // A state that is all but square to a one-way zone cannot stand in for one that is.
        let mut crossings = self.space.costmap.zone_map().crossings(state.at, self.line);
        let is_square = crossings.any(|way| state.facing.perp(&way).abs() < SQUARE);
        u64::from(is_square) << 63
            | place << 19
            | sector(state.yaw, (TAU / self.turn).ceil() * fineness) << 3
            | level as u64
    }

    /// Whether a search that has long been stuck is crossing a wide open floor here.
    #[inline]
    fn is_flooding(&self, state: &State) -> bool {
        let room = COARSENING * self.line + self.space.sweep.body.reach();
        self.stuck_for > NODES_PER_EXTRA_TURN
            && self.space.sweep.field.is_open_around(state.at, room)
    }

    fn tile(&self, position: GridPoint) -> u64 {
        pack(position / self.space.stride)
    }

    fn meeting_place(&self, state: &State) -> u64 {
        self.tile(state.at) << 18 | sector(state.yaw, SECTORS)
    }
}

impl Growth {
    fn clear(&mut self) {
        // Clearing a table takes as long as it is large, which one hard search must not cost all later ones.
        if self.nodes.len() > 20_000 {
            *self = Self::default();
        }
        self.nodes.clear();
        self.queues.iter_mut().for_each(BinaryHeap::clear);
        self.closed.clear();
        self.firsts.clear();
        self.passed.clear();
    }
}

#[inline]
fn pack(position: GridPoint) -> u64 {
    u64::from(position.x as u32) << 22 | u64::from(position.y as u32)
}

/// Which of `count` sectors a yaw lies in.
#[inline]
fn sector(yaw: f64, count: f64) -> u64 {
    // A whole number of turns keeps the product positive, so that the cast rounds down.
    (((yaw / TAU + 4096.0) * count + 0.5) as u64 % count as u64) & 0xffff
}
