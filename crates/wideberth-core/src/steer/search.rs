//! A search from both ends of a trip, whose trees are joined by a curve.
//!
//! A tight place is far easier to leave than to hit, so the tree that is less stuck grows. And a
//! hopeless trip ends as soon as the smaller side is spent.

use super::curves::Target;
use super::motion::{Segment, State};
use super::space::StateSpace;
use super::tree::{Tree, TreeMemory};
use crate::costmap::bans::Flow;
use crate::costmap::node_grid::Node;
use crate::search::{CostToGo, Interrupt, Stop};

/// The second tree grows once the first has been stuck for this many nodes.
const STUCK_NODES: usize = 40;
/// With both trees stuck for this many nodes, the one that will be spent sooner grows.
const BOTH_STUCK_NODES: usize = 3000;
/// After the first join, this many more nodes look for a cheaper one.
const NODES_AFTER_FIRST_PATH: usize = 30;
/// The most nodes for a trip that one-way zones seem to bar.
const NODES_AGAINST_ONE_WAY: usize = 20_000;
const NODES_BETWEEN_LOOKS: usize = 256;

/// Where a trip may begin, or end.
#[derive(Clone, Debug)]
pub(crate) struct End {
    /// The states that the body fits in, each with what it costs to take it, the cheapest first.
    pub(crate) states: Vec<(State, f64)>,
    /// Whether any yaw will do at their positions.
    pub(crate) any_yaw: bool,
    /// The node of the costmap's graph beside the first one's core.
    pub(crate) node: Node,
}

/// The trees' memory, kept from one search to the next.
#[derive(Default)]
pub(crate) struct SearchMemory([TreeMemory; 2]);

pub(crate) enum Outcome {
    /// The first state, and the segments from it.
    Found(State, Vec<Segment>),
    /// One tree is spent, and got no nearer to the other end than this.
    Stuck(State),
}

/// The two trees' nodes that a curve joins, and the cost of the whole path.
struct Meeting {
    nodes: [usize; 2],
    segments: Vec<Segment>,
    cost: f64,
}

/// Adds the nodes that it makes to `expanded`.
pub(crate) fn search(
    space: &StateSpace<'_>,
    SearchMemory([forward, backward]): &mut SearchMemory,
    ends: [&End; 2],
    interrupt: Interrupt<'_>,
    expanded: &mut usize,
) -> Result<Outcome, Stop> {
    let [start, goal] = ends;
    let lookahead = 1.5 * space.stride;
    let mut is_barred = false;
    let mut flow = if space.is_lawful { Flow::Forward } else { Flow::Either };
    let (ahead, behind) = loop {
        let trip = [start.node, goal.node];
        let mut ahead =
            CostToGo::new(space.costmap, &mut forward.to_go, trip, flow.reversed(), lookahead);
        let trip = [goal.node, start.node];
        let mut behind = CostToGo::new(space.costmap, &mut backward.to_go, trip, flow, lookahead);
        // The guides follow one-way zones only roughly, so where they see no way, it is tried without.
        if flow == Flow::Either
            || ahead.lookahead(start.node.grid_point()).is_some()
                && behind.lookahead(goal.node.grid_point()).is_some()
        {
            break (ahead, behind);
        }
        (is_barred, flow) = (true, Flow::Either);
    };
    let most_nodes = if is_barred { NODES_AGAINST_ONE_WAY } else { space.most_nodes };
    let mut trees = [
        Tree::new(space, ahead, &mut forward.growth, &start.states, 1.0),
        Tree::new(space, behind, &mut backward.growth, &goal.states, -1.0),
    ];
    let [from, to] = ends.map(|end| space.weight(&end.states[0].0).unwrap_or(f64::MAX));
    let first = usize::from(to > from);
    let mut best: Option<Meeting> = None;
    let mut since_met = 0;
    for count in 0.. {
        if count % NODES_BETWEEN_LOOKS == 0 {
            interrupt.check()?;
        }
        let side = whose_turn(&trees, first, count);
        let is_full = trees[0].len() + trees[1].len() >= most_nodes;
        let grown =
            if since_met < NODES_AFTER_FIRST_PATH && !is_full { trees[side].grow() } else { None };
        match grown {
            Some(index) => meet(space, &trees, ends, side, index, &mut best),
            None if best.is_some() => break,
            None if is_full && !is_barred => return Err(Stop::Effort),
            None => return Ok(Outcome::Stuck(trees[side].nearest())),
        }
        *expanded += 1;
        since_met += usize::from(best.is_some());
    }
    let Meeting { nodes, segments, .. } = best.expect("the loop ends only after a meeting");
    let segments = [trees[0].branch(nodes[0]), segments, trees[1].branch(nodes[1])].concat();
    let root = if start.any_yaw { &trees[1].node(nodes[1]) } else { &trees[0].node(nodes[0]) };
    Ok(Outcome::Found(segments.first().map_or(root.state, |segment| segment.from), segments))
}

fn whose_turn(trees: &[Tree<'_>; 2], first: usize, count: usize) -> usize {
    let [own, other] = [first, 1 - first].map(|side| trees[side].stuck_for);
    if own.min(other) < BOTH_STUCK_NODES {
        return if own > other + STUCK_NODES { 1 - first } else { first };
    }
    // The larger side still gets a few turns, as a door may be easier from there.
    let smaller = usize::from(trees[0].frontier() > trees[1].frontier());
    if count.is_multiple_of(6) { 1 - smaller } else { smaller }
}

/// Tries to join a new node of one tree to the other's root, or to its branch that passes here.
fn meet(
    space: &StateSpace<'_>,
    trees: &[Tree<'_>; 2],
    ends: [&End; 2],
    side: usize,
    index: usize,
    best: &mut Option<Meeting>,
) {
    let (own, other) = (&trees[side], &trees[1 - side]);
    let state = own.node(index).state;
    let distance = |node: usize| (other.node(node).state.at - state.at).norm();
    // A curve needs this much room to make up for the difference between two states.
    let run_up = 1.5 * space.radius + space.stride;
    let is_first_here = own.node_like(&state) == Some(index);
    let passing = other.node_like(&state).and_then(|near| {
        other.lineage(near).find(|&node| distance(node) >= run_up || other.gear(node).is_none())
    });
    let is_root = own.gear(index).is_none();
    let is_worth_a_try =
        is_root || distance(0) < 3.0 * run_up && (is_first_here || index.is_multiple_of(4));
    let root = Some(0).filter(|_| is_worth_a_try && passing != Some(0));
    for partner in
        passing.filter(|_| is_first_here || index.is_multiple_of(2)).into_iter().chain(root)
    {
        let nodes = if side == 0 { [index, partner] } else { [partner, index] };
        let gears = [0, 1].map(|side| trees[side].gear(nodes[side]));
        let [from, to] = [0, 1].map(|side| Target {
            state: trees[side].node(nodes[side]).state,
            any_yaw: ends[side].any_yaw && gears[side].is_none(),
        });
        let known = own.node(index).cost + other.node(partner).cost;
        let mut limit = best.as_ref().map_or(f64::INFINITY, |best| best.cost - known);
        // A line from end to end is taken at once only if nothing could be much better.
        if distance(partner) >= 3.0 * run_up {
            limit = limit.min(1.1 * distance(partner) + 2.0 * space.about_turn());
        }
        if let Some(join) = space.join([&from, &to], gears, limit, false) {
            *best = Some(Meeting { nodes, segments: join.segments, cost: known + join.price });
        }
    }
}
