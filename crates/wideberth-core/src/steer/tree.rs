//! Hybrid A* from one end of a trip: exact stances, of which each bin of place and heading keeps one.
//!
//! Long moves and large bins cross open floor quickly, but miss tight doors. So there are several
//! levels, each with moves and bins half the size of the one before and a queue of its own. The
//! finer ones get turns only while the search is stuck, and first where it has not yet got through.

use std::collections::BinaryHeap;
use std::f64::consts::TAU;

use rustc_hash::{FxHashMap, FxHashSet};

use super::motion::{Link, Motion, Stance};
use super::peel;
use super::space::Space;
use crate::map::GridPoint;
use crate::search::{Signpost, ToGo, ToGoMemory};

const LEVELS: usize = 5;
/// A level gets turns once this many nodes have brought the search no nearer.
const PATIENCE: [usize; LEVELS] = [0, 30, 200, 1500, 5000];
/// The coarsest level gets one more turn in each round after every so many such nodes.
const WANING: usize = 3000;
/// With the coarsest level spent, this many nodes that reach no new place end the search.
const LAST_EFFORT: usize = 20_000;
/// On a wide open floor, a search that has long been stuck takes moves and bins this much larger.
const FLOOD: f64 = 3.0;
/// The weight of the estimate.
const HASTE: f64 = 1.6;
/// Puts a finer look at a place that the search has got past behind all others.
const LATER: f32 = 1e6;
/// The least and the most radians that a move of the coarsest level turns.
const TURNS: [f64; 2] = [TAU / 36.0, TAU / 12.0];
/// The headings that two trees tell apart when they look for each other.
const SECTORS: f64 = 8.0;
/// A yaw within this many radians of square to a one-way zone is that.
const SQUARE: f64 = 1e-10;

pub(super) struct Node {
    pub(super) stance: Stance,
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
    pub(super) to_go: ToGoMemory,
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
    space: &'a Space<'a>,
    to_go: ToGo<'a>,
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
        space: &'a Space<'a>,
        to_go: ToGo<'a>,
        growth: &'a mut Growth,
        roots: &[(Stance, f64)],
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
        for (index, &(stance, cost)) in roots.iter().enumerate() {
            tree.plant(Node { stance, motion: Motion::default(), parent: index as u32, cost });
        }
        for chain in peel::chains(space, roots[0].0, time) {
            chain.into_iter().fold(0, |parent, motion| {
                let stance = tree.node(parent).stance.after(motion);
                let price =
                    space.effort(motion.scaled(time)) * space.weight(&stance).unwrap_or(1.0);
                tree.plant(Node {
                    stance,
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
        self.growth.firsts.entry(self.meeting_place(&node.stance)).or_insert(parent);
        let key = (node.cost + HASTE * self.estimate(&node.stance).unwrap_or(0.0)) as f32;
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
    pub(super) fn nearest(&self) -> Stance {
        self.node(self.nearest.1).stance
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

    /// The links between a node and its root, as they are driven.
    pub(super) fn branch(&self, index: usize) -> Vec<Link> {
        let link = |index: usize| {
            let Node { stance, motion, parent, .. } = *self.node(index);
            let from = if self.time > 0.0 { self.node(parent as usize).stance } else { stance };
            self.gear(index).map(|_| Link { from, motion: motion.scaled(self.time) })
        };
        let mut links: Vec<Link> = self.lineage(index).filter_map(link).collect();
        if self.time > 0.0 {
            links.reverse();
        }
        links
    }

    /// A node that stands about as `stance` does.
    pub(super) fn node_like(&self, stance: &Stance) -> Option<usize> {
        self.growth.firsts.get(&self.meeting_place(stance)).map(|&index| index as usize)
    }

    /// Expands one more node, and gives it; `None` when there is no point in going on.
    pub(super) fn grow(&mut self) -> Option<usize> {
        loop {
            let level = self.next_level()?;
            let open = self.growth.queues[level].pop()?;
            if level > 0 && open.key < LATER && self.has_got_past(open.parent as usize) {
                self.growth.queues[level].push(Open { key: open.key + LATER, ..open });
                continue;
            }
            let Some(index) = self.settle(&open, level) else { continue };
            self.turns_taken += 1;
            self.stuck_for += 1;
            self.fruitless += usize::from(self.fruitless > 0 || self.growth.queues[0].is_empty());
            let stance = self.node(index).stance;
            let signpost = self.to_go.signpost(self.space.core_of(&stance));
            signpost.inspect(|signpost| self.note(index, signpost));
            let levels = if open.is_refinement { level } else { level.saturating_sub(1) }..=level;
            levels.for_each(|level| self.expand(index, level, signpost));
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
                    || self.stuck_for >= PATIENCE[level] && first.key < LATER
                    || level == 0
            })
        };
        // The longer the finer levels have been in vain, the more likely the way is another one.
        let round = LEVELS + self.stuck_for / WANING;
        let first = match is_last_effort {
            true => self.turns_taken % LEVELS,
            false => Some(self.turns_taken % round).filter(|&level| level < LEVELS).unwrap_or(0),
        };
        let mut in_turn = (0..LEVELS).map(|offset| (first + offset) % LEVELS);
        in_turn.find(has_work).filter(|_| self.fruitless < LAST_EFFORT)
    }

    /// The node that an entry stands for, unless its bin is taken or its move is blocked.
    fn settle(&mut self, open: &Open, level: usize) -> Option<usize> {
        if open.is_refinement {
            return Some(open.parent as usize);
        }
        let from = self.node(open.parent as usize).stance;
        let stance = from.after(open.motion);
        let bin = self.bin(&stance, level);
        if self.growth.closed.contains(&bin)
            || !self.space.allows(&Link { from, motion: open.motion }, self.time)
            || !self.space.sweep.is_clear_between(&from, open.motion, &stance)
        {
            return None;
        }
        self.growth.closed.insert(bin);
        let Open { motion, parent, cost, .. } = *open;
        let index = self.len();
        self.growth.nodes.push(Node { stance, motion, parent, cost: cost.into() });
        self.growth.firsts.entry(self.meeting_place(&stance)).or_insert(index as u32);
        Some(index)
    }

    /// Records how far a node has got.
    fn note(&mut self, index: usize, signpost: &Signpost) {
        let stance = self.node(index).stance;
        let core = self.space.core_of(&stance);
        let estimate = self.estimate_by(&stance, signpost);
        if estimate < self.nearest.0 {
            self.nearest = (estimate, index);
        }
        if estimate < self.progress - self.line / 2.0 {
            self.progress = estimate;
            self.stuck_for = 0;
        }
        let along = self.alignment(&stance, signpost);
        let is_along = along > 0.5 || self.space.may_reverse && along < -0.5;
        if is_along && self.growth.passed.insert(self.tile(core)) {
            self.fruitless = 0;
        }
    }

    /// Whether the tree has reached the way's next stretch beyond a node.
    fn has_got_past(&mut self, index: usize) -> bool {
        let core = self.space.core_of(&self.node(index).stance);
        let ahead = self.to_go.signpost(core).and_then(|next| self.to_go.signpost(next.ahead));
        ahead.is_some_and(|far| self.growth.passed.contains(&self.tile(far.ahead)))
    }

    fn expand(&mut self, index: usize, level: usize, signpost: Option<Signpost>) {
        let scale = 0.5f64.powi(level as i32);
        let Node { stance, cost, motion: last, .. } = *self.node(index);
        let Self { space, time, .. } = *self;
        let gear = self.gear(index);
        let (turn, arc) = (self.turn * scale, self.arc * scale);
        let line = self.line * if level == 0 && self.is_flooding(&stance) { FLOOD } else { scale };
        let forwards = [(line, 0.0), (arc, turn), (arc, -turn)];
        let backwards = forwards.map(|(distance, turn)| (-distance, turn));
        let backwards = backwards.into_iter().filter(|_| space.may_reverse);
        let spins = [(0.0, turn), (0.0, -turn)].into_iter().filter(|_| space.may_spin);
        let fixed = forwards.into_iter().chain(backwards).chain(spins);
        let along = signpost.and_then(|signpost| self.pursuit(&stance, &signpost, line));
        let moves = fixed.map(|(distance, turn)| Motion { distance: distance * time, turn });
        let square = self.squaring(&stance, turn).into_iter().flat_map(|turn| {
            let arc = turn.abs() * space.radius * time;
            let distances =
                [Some(arc), space.may_reverse.then_some(-arc), space.may_spin.then_some(0.0)];
            distances.into_iter().flatten().map(move |distance| Motion { distance, turn })
        });
        for motion in along
            .into_iter()
            .chain(square)
            .chain(moves)
            .filter(|&motion| motion != last.scaled(-1.0))
        {
            let next = stance.after(motion);
            if self.growth.closed.contains(&self.bin(&next, level)) {
                continue;
            }
            let driven = motion.scaled(self.time);
            let Some(weight) = space.weight(&next) else { continue };
            let price = weight * space.effort(driven);
            let Some(estimate) = self.estimate(&next) else { continue };
            let cost = cost + price + self.space.shift(gear, Some(driven.gear()));
            let (key, cost) = ((cost + HASTE * estimate) as f32, cost as f32);
            let open = Open { key, cost, parent: index as u32, is_refinement: false, motion };
            self.growth.queues[level].push(open);
        }
    }

    /// The turn of at most `most` radians that sets the robot square to a one-way zone nearby. Only so
    /// can it pass from one lane into the opposite one.
    fn squaring(&self, stance: &Stance, most: f64) -> Option<f64> {
        let ways = self.space.costmap.site().crossings(stance.at, self.line);
        let mut turns =
            ways.map(|way| libm::atan2(stance.facing.perp(&way), stance.facing.dot(&way)));
        turns.find(|turn| (SQUARE..=most).contains(&turn.abs()))
    }

    /// The gentle arc that heads for the place ahead, which lines the robot up with any aisle.
    fn pursuit(&self, stance: &Stance, signpost: &Signpost, length: f64) -> Option<Motion> {
        let ahead = stance.see(signpost.ahead) - self.space.sweep.body.core;
        let curvature = 2.0 * ahead.y / ahead.norm_squared();
        let distance = length * self.time;
        let is_gentle = curvature.abs() * self.space.radius < 1.0 && ahead.x * self.time > 0.0;
        is_gentle.then_some(Motion { distance, turn: curvature * distance })
    }

    #[inline]
    fn estimate(&mut self, stance: &Stance) -> Option<f64> {
        let signpost = self.to_go.signpost(self.space.core_of(stance))?;
        Some(self.estimate_by(stance, &signpost))
    }

    /// What the rest costs the core, and what it costs to face that way.
    #[inline]
    fn estimate_by(&self, stance: &Stance, signpost: &Signpost) -> f64 {
        let rest = signpost.cost_from(self.space.core_of(stance));
        let turning = self.space.about_turn() * (1.0 - self.alignment(stance, signpost)) / 2.0;
        rest + turning.min(rest)
    }

    /// The cosine between the way ahead and the way that the tree grows when the robot drives forwards.
    #[inline]
    fn alignment(&self, stance: &Stance, signpost: &Signpost) -> f64 {
        let ahead = signpost.ahead - self.space.core_of(stance);
        self.time * stance.facing.dot(&ahead) / ahead.norm().max(1e-9)
    }

    #[inline]
    fn bin(&self, stance: &Stance, level: usize) -> u64 {
        let fineness = f64::from(1 << level);
        let is_flooding = level == 0 && self.is_flooding(stance);
        let (level, size) = if is_flooding { (LEVELS, FLOOD) } else { (level, 1.0 / fineness) };
        let place = pack(stance.at / (0.7 * self.line * size));
        // A stance that is all but square to a one-way zone cannot stand in for one that is.
        let mut crossings = self.space.costmap.site().crossings(stance.at, self.line);
        let is_square = crossings.any(|way| stance.facing.perp(&way).abs() < SQUARE);
        u64::from(is_square) << 63
            | place << 19
            | sector(stance.yaw, (TAU / self.turn).ceil() * fineness) << 3
            | level as u64
    }

    /// Whether a search that has long been stuck is crossing a wide open floor here.
    #[inline]
    fn is_flooding(&self, stance: &Stance) -> bool {
        let room = FLOOD * self.line + self.space.sweep.body.reach();
        self.stuck_for > WANING && self.space.sweep.field.is_open_around(stance.at, room)
    }

    fn tile(&self, position: GridPoint) -> u64 {
        pack(position / self.space.stride)
    }

    fn meeting_place(&self, stance: &Stance) -> u64 {
        self.tile(stance.at) << 18 | sector(stance.yaw, SECTORS)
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
