//! A small change to a network, and the rules that leave the check nothing to find in it.

use wideberth_core::Drive;

use super::driving::{Side, is_open, is_plausible};
use super::network::{Ends, Network, road};
use super::segments::{Point, Segment, are_apart, crossing, crowd, distance, too_close};

/// The metres of the shortest lane, and the least from a node to a lane that does not end at it.
const LEAST: f64 = 0.15;

#[derive(Default)]
pub(super) struct Edit {
    /// The roads that go.
    pub(super) cut: Vec<Ends>,
    /// The nodes that come, numbered on from the network's last.
    pub(super) nodes: Vec<Point>,
    pub(super) lanes: Vec<Ends>,
}

impl Edit {
    pub(super) fn cut(&mut self, ends: Ends) {
        self.cut.push(road(ends));
    }

    pub(super) fn add_node(&mut self, network: &Network<'_>, at: Point) -> usize {
        self.nodes.push(at);
        network.nodes.len() + self.nodes.len() - 1
    }

    /// Adds a lane each way.
    pub(super) fn link(&mut self, [a, b]: Ends) {
        if a != b && !self.lanes.contains(&[a, b]) {
            self.lanes.extend([[a, b], [b, a]]);
        }
    }

    /// The roads that come.
    pub(super) fn roads(&self) -> Vec<Ends> {
        let is_first = |&&[a, b]: &&Ends| a < b || !self.lanes.contains(&[b, a]);
        self.lanes.iter().filter(is_first).copied().map(road).collect()
    }

    /// The changed network, unless new lanes cross others. Nodes keep their numbers.
    pub(super) fn drawn_on<'a>(&self, old: &Network<'a>) -> Option<Network<'a>> {
        let (mut network, roads) = (old.clone(), self.roads());
        for &at in &self.nodes {
            network.costmap.geometry().cell_at(at)?;
            network.add_node(at);
        }
        network
            .lanes
            .retain(|&lane| !self.cut.contains(&road(lane)) && !roads.contains(&road(lane)));
        network.lanes.extend(&self.lanes);
        let is_clear = |&own: &Ends| {
            let crosses = |&other: &Ends| {
                let [line, other] = [own, other].map(|lane| network.line(lane));
                !are_apart(line, other, 0.0) && crossing(line, other).is_some()
            };
            network.length(own) >= LEAST
                && !network.is_an_approach(own)
                && !network.lanes.iter().any(crosses)
        };
        roads.iter().all(is_clear).then_some(network)
    }

    /// Takes out of the changed network the new lanes that may not be driven. Says whether each new
    /// road is left with one, and the robot can make all the turns between them.
    pub(super) fn try_out(&self, network: &mut Network<'_>) -> bool {
        let is_barred = |&lane: &Ends| !is_open(network.costmap, network.line(lane));
        let barred: Vec<Ends> = self.lanes.iter().copied().filter(is_barred).collect();
        network.lanes.retain(|lane| !barred.contains(lane));
        let is_left = |&[a, b]: &Ends| self.lanes.contains(&[b, a]) && !barred.contains(&[b, a]);
        barred.iter().all(is_left) && self.lanes.iter().all(|&lane| turns_fit(network, lane))
    }
}

/// How often these roads do not get along with another.
pub(super) fn conflicts(network: &Network<'_>, roads: &[Ends]) -> usize {
    let width = network.costmap.robot().width();
    let of_road = |&own: &Ends| {
        let is_at_odds = |&&other: &&Ends| {
            road(other) != own && !get_along(network.line(own), network.line(other), width)
        };
        let mut others: Vec<Ends> =
            network.lanes.iter().filter(is_at_odds).copied().map(road).collect();
        others.sort_unstable();
        others.dedup();
        others.iter().filter(|&other| *other < own || !roads.contains(other)).count()
    };
    roads.iter().map(of_road).sum()
}

/// Whether two roads lie so that the check has no warning, however they are driven or later divided.
pub(super) fn get_along(line: Segment, other: Segment, width: f64) -> bool {
    let passes = |line: Segment, ends: Segment| {
        ends.iter().any(|end| !line.contains(end) && distance(line, *end) < LEAST)
    };
    let is_too_close = |[a, b]: Segment, other: Segment| {
        too_close([a, b], other, width).or(too_close([b, a], other, width)).is_some()
    };
    are_apart(line, other, width.max(LEAST))
        || !(crossing(line, other).is_some()
            || passes(line, other)
            || passes(other, line)
            || is_too_close(line, other)
            || is_too_close(other, line)
            || crowd(line, other, width))
}

/// Whether the robot can turn onto a lane from all before it, and off it onto all after it.
fn turns_fit(network: &Network<'_>, lane: Ends) -> bool {
    let fits = |before: Ends, after: Ends| {
        let [mut before, mut after] = [before, after].map(|lane| network.side(lane));
        // A car's arcs at the two ends of a lane must share it.
        if network.costmap.robot().motion() == Drive::Car {
            let middle = |side: Side| side.line[0].lerp(&side.line[1], 0.5);
            (before.line[0], after.line[1]) = (middle(before), middle(after));
        }
        !is_plausible(network.costmap, &before, &after) || network.can_turn(before, after)
    };
    let [is_roomy_before, is_roomy_after] = lane.map(|node| network.is_roomy[node]);
    network.lanes.iter().all(|&other| {
        (is_roomy_before || other[1] != lane[0] || fits(other, lane))
            && (is_roomy_after || other[0] != lane[1] || fits(lane, other))
    })
}
