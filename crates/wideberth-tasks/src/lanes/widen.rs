//! Gives each direction of a road its own lane, where there is room for that.

use nalgebra::Vector2;
use wideberth_core::KeepSide;

use super::demand::Demand;
use super::edit::{Edit, conflicts, get_along};
use super::network::{Ends, Network, road};
use super::routing::Router;
use super::segments::{Point, Segment, distance};

/// The metres between two robots that pass, and from each to the wall.
const BETWEEN: f64 = 0.3;
const BERTH: f64 = 0.15;
/// Lanes part and meet over this many times their spacing.
const TAPER: f64 = 1.8;
/// Where a pair of lanes may lie: the offset of its middle from the road, in spacings.
const OFFSETS: [f64; 5] = [0.0, 0.25, -0.25, 0.5, -0.5];
/// What two nodes cost, in metres that both directions share.
const NODES: f64 = 2.0;
/// The share that counts of what lanes cost the planner more than the road, as near a wall or in a zone.
const DEARER: f64 = 0.15;
/// The cosine of half the sharpest bend that a pair of lanes takes.
const SHARPEST: f64 = 0.6;

/// A point of a road, and the way to the right that keeps lines parallel on both sides of it.
struct Section {
    at: Point,
    across: Vector2<f64>,
    /// The node that is there.
    node: Option<usize>,
}

/// The index of an offset, or `None` where the two directions share the road.
type Layout = Option<usize>;

/// The limits that a widened network keeps.
pub(super) struct Limits {
    pub(super) mean_stretch: f64,
    pub(super) nodes: usize,
}

/// The longest and busiest roads come first.
pub(super) fn widen(network: &mut Network<'_>, demand: &Demand, side: KeepSide, limits: &Limits) {
    let most = demand.mean_stretch(network).unwrap_or(0.0).max(limits.mean_stretch);
    for chain in two_way_chains(network) {
        let edit = Widening::new(network, &chain, side).edit();
        if let Some(mut changed) = edit.drawn_on(network).filter(|_| !edit.nodes.is_empty())
            && changed.nodes_in_use().len() <= limits.nodes
            && conflicts(&changed, &edit.roads()) == 0
            && edit.try_out(&mut changed)
            && demand.mean_stretch(&changed).is_some_and(|mean| mean <= most)
        {
            *network = changed;
        }
    }
}

/// The nodes of each run of two-way roads between junctions and places.
fn two_way_chains(network: &Network<'_>) -> Vec<Vec<usize>> {
    let is_two_way = |[a, b]: Ends| [[a, b], [b, a]].iter().all(|it| network.lanes.contains(it));
    let is_a_bend = |node: usize| {
        let neighbours = network.neighbours(node);
        node >= network.fixed
            && neighbours.len() == 2
            && neighbours.iter().all(|&other| is_two_way([node, other]))
    };
    let mut chains = Vec::new();
    for (&first, uses) in network.lanes.iter().zip(Router::new(network).uses()) {
        if is_a_bend(first[0]) || !is_two_way(first) || network.is_an_approach(first) {
            continue;
        }
        let mut chain = first.to_vec();
        while let [.., before, last] = chain[..]
            && is_a_bend(last)
        {
            chain.extend(network.neighbours(last).into_iter().find(|&next| next != before));
        }
        let length: f64 = chain.windows(2).map(|step| network.length([step[0], step[1]])).sum();
        chains.extend((chain[0] < chain[chain.len() - 1]).then_some((length * uses as f64, chain)));
    }
    chains.sort_by(|a, b| b.0.total_cmp(&a.0));
    chains.into_iter().map(|(_, chain)| chain).collect()
}

struct Widening<'n, 'a> {
    network: &'n Network<'a>,
    roads: Vec<Ends>,
    /// The lines of all other roads.
    others: Vec<Segment>,
    sections: Vec<Section>,
    /// The metres between the two lanes.
    spacing: f64,
}

impl<'n, 'a> Widening<'n, 'a> {
    fn new(network: &'n Network<'a>, chain: &[usize], side: KeepSide) -> Self {
        let spacing = network.costmap.robot().width() + BETWEEN;
        let steps: Vec<Ends> = chain.windows(2).map(|step| [step[0], step[1]]).collect();
        let across = |step: Ends| {
            let [from, to] = network.line(step);
            let right = Vector2::new(to.y - from.y, from.x - to.x).normalize();
            if side == KeepSide::Left { -right } else { right }
        };
        let mut sections = Vec::new();
        for (index, &step) in steps.iter().enumerate() {
            let ([from, to], own) = (network.line(step), across(step));
            let mitre = (own + across(steps[index.saturating_sub(1)])) / 2.0;
            let across = mitre / mitre.norm_squared();
            sections.push(Section { at: from, across, node: Some(step[0]) });
            let count = (network.length(step) / (TAPER * spacing)).round();
            let at = |part: u32| from.lerp(&to, f64::from(part) / count);
            sections.extend((1..count as u32).map(|part| Section {
                at: at(part),
                across: own,
                node: None,
            }));
        }
        let last = chain[chain.len() - 1];
        sections.push(Section {
            at: network.nodes[last],
            across: Vector2::zeros(),
            node: Some(last),
        });
        let roads: Vec<Ends> = steps.into_iter().map(road).collect();
        let others = network.roads().into_iter().filter(|other| !roads.contains(other));
        Self {
            network,
            others: others.map(|it| network.line(it)).collect(),
            roads,
            sections,
            spacing,
        }
    }

    /// Of the lane that runs along the chain, and of the one back.
    fn points(&self, section: usize, layout: Layout) -> [Point; 2] {
        let Section { at, across, .. } = self.sections[section];
        [0.5, -0.5]
            .map(|side| layout.map_or(at, |it| at + across * self.spacing * (OFFSETS[it] + side)))
    }

    fn spare(&self, line: &[Point]) -> f64 {
        let costmap = self.network.costmap;
        let nearest = costmap.clearance(line.iter().copied());
        nearest.map_or(f64::INFINITY, |it| it.distance) - costmap.robot().width() / 2.0
    }

    fn has_room(&self, section: usize, layout: Layout) -> bool {
        let is_clear = |&at: &Point| {
            self.spare(&[at]) >= BERTH
                && self.others.iter().all(|&other| distance(other, at) >= self.spacing)
        };
        layout.is_none()
            || (1..self.sections.len() - 1).contains(&section)
                && self.sections[section].across.norm() <= 1.0 / SHARPEST
                && self.points(section, layout).iter().all(is_clear)
    }

    /// That of the part from a section to the next. `None` if its lanes have no room.
    fn cost(&self, section: usize, layouts: [Layout; 2]) -> Option<f64> {
        let middle = [section, section + 1].map(|it| self.sections[it].at);
        let length = (middle[1] - middle[0]).norm();
        let [from, to] = [0, 1].map(|end| self.points(section + end, layouts[end]));
        let is_open = |side: usize| {
            let (line, width) = ([from[side], to[side]], self.network.costmap.robot().width());
            (line[1] - line[0]).dot(&(middle[1] - middle[0])) > 0.3 * length * length
                && self.spare(&line) >= BERTH.min(0.8 * self.spare(&middle))
                && self.others.iter().all(|&other| get_along(line, other, width))
        };
        let is_gentle = length >= 0.6 * TAPER * self.spacing;
        let cost = match layouts {
            [None, None] => return Some(length),
            [Some(before), Some(after)] if before == after => 0.1 * length * OFFSETS[after].abs(),
            [Some(_), Some(_)] => 1.5 * NODES,
            _ => 0.5 * length + NODES,
        };
        let dearer = |side: usize| {
            (self.network.costmap.price([from[side], to[side]])
                - self.network.costmap.price(middle))
            .max(0.0)
        };
        ((is_gentle || layouts[0] == layouts[1]) && is_open(0) && is_open(1))
            .then(|| cost + DEARER * (dearer(0) + dearer(1)))
    }

    /// The cheapest layout of each section.
    fn layouts(&self) -> Vec<Layout> {
        let all = || std::iter::once(None).chain((0..OFFSETS.len()).map(Some));
        let mut best: Vec<(f64, Vec<Layout>)> = vec![(0.0, vec![None])];
        for section in 1..self.sections.len() {
            let cheapest = |layout: Layout| {
                let ways = best.iter().filter_map(|(cost, before)| {
                    Some((cost + self.cost(section - 1, [before[section - 1], layout])?, before))
                });
                let (cost, before) = ways.min_by(|a, b| a.0.total_cmp(&b.0))?;
                Some((cost, [&before[..], &[layout]].concat()))
            };
            best = all().filter(|&it| self.has_room(section, it)).filter_map(cheapest).collect();
        }
        best.swap_remove(0).1
    }

    fn edit(&self) -> Edit {
        let layouts = self.layouts();
        let mut edit = Edit { cut: self.roads.clone(), ..Edit::default() };
        let mut last: Option<[usize; 2]> = None;
        for (index, (section, &layout)) in self.sections.iter().zip(&layouts).enumerate() {
            if section.node.is_none()
                && layouts[index - 1] == layout
                && layouts[index + 1] == layout
            {
                continue;
            }
            let nodes = match layout {
                None => {
                    [section.node.unwrap_or_else(|| edit.add_node(self.network, section.at)); 2]
                }
                Some(_) => self.points(index, layout).map(|at| edit.add_node(self.network, at)),
            };
            if let Some(before) = last.replace(nodes) {
                edit.lanes.extend([[before[0], nodes[0]], [nodes[1], before[1]]]);
            }
        }
        edit
    }
}
