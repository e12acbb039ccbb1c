//! A way round other robots for one that steers: the planner's own, on a costmap in which their
//! bodies are obstacles.

use super::agent::PlannedAgent;
use super::reservations::{Conflict, FOR_GOOD, Reservation, ReservationTable};
use super::track::Track;
use crate::check::check;
use crate::{Cell, Plan, Planner, Point2, Pose};

/// Robots that rest within these metres of a blocked way may well be on the next one too.
const NEARBY: f64 = 1.5;
/// Two robots meet if they want a place within these seconds of each other.
const MEETING: f64 = 1.0;
/// The pieces of an oncoming robot's track that are avoided, before and after the one that is met.
const PIECES_BEFORE: usize = 4;
const PIECES_AFTER: usize = 10;
/// A way round is one of several to try, so it is not worth a long search.
const MOST_POSES: usize = 20_000;

/// The parts of the others' tracks that a robot is to keep off.
pub(super) struct Swerve<'a> {
    reservations: &'a ReservationTable,
    robot: usize,
    avoided: Vec<Conflict>,
}

impl<'a> Swerve<'a> {
    pub(super) fn new(reservations: &'a ReservationTable, robot: usize) -> Self {
        Self { reservations, robot, avoided: Vec::new() }
    }

    /// Whether that is new.
    fn avoid(&mut self, part: Conflict) -> bool {
        let key = |it: &Conflict| (it.robot, it.index, it.is_standing);
        let is_new = self.avoided.iter().all(|known| key(known) != key(&part));
        self.avoided.extend(is_new.then_some(part));
        is_new
    }

    /// Adds those that are at rest for good when the robot comes by. Says whether any is new, and on its track.
    pub(super) fn avoid_resting(&mut self, track: &Track, first: usize, delay: f64) -> bool {
        let (reservations, mut is_blocked) = (self.reservations, false);
        for spare in [None, Some(NEARBY)] {
            for piece in first..track.pieces.len() {
                let own = Reservation::of_piece(self.robot, track, piece);
                let is_last = piece + 1 == track.pieces.len();
                reservations.conflicts(
                    spare.map_or(own, |it| own.widened(it)),
                    FOR_GOOD,
                    |conflict| {
                        let is_there =
                            conflict.span[0] <= track.pieces[piece].enters + delay || is_last;
                        is_blocked |= (is_there || spare.is_none())
                            && self.avoid(conflict)
                            && spare.is_none();
                    },
                );
            }
            if !is_blocked {
                break;
            }
        }
        is_blocked
    }

    /// Adds the places at which it would meet oncoming and standing robots, if it set off after `delay`
    /// seconds and never waited. Says whether any is new.
    pub(super) fn avoid_meetings(&mut self, track: &Track, first: usize, delay: f64) -> bool {
        let reservations = self.reservations;
        let mut meetings: Vec<Conflict> = Vec::new();
        for piece in first..track.pieces.len() {
            let (own, [enters, leaves]) =
                (Reservation::of_piece(self.robot, track, piece), track.on_piece(piece));
            let during = [enters + delay - MEETING, leaves + delay + MEETING];
            reservations.conflicts(own, during, |conflict| {
                let stands = conflict.is_standing && conflict.span[1] > during[1];
                if (stands || reservations.is_oncoming(&conflict, own.line.1 - own.line.0))
                    && meetings.iter().all(|known| known.robot != conflict.robot)
                {
                    meetings.push(conflict);
                }
            });
        }
        let known = self.avoided.len();
        for meeting in meetings {
            self.avoid(meeting);
            let count = reservations.tracks()[meeting.robot].pieces.len();
            let around = meeting.index.saturating_sub(PIECES_BEFORE)
                ..count.min(meeting.index + PIECES_AFTER);
            for index in around.filter(|_| !meeting.is_standing) {
                self.avoid(Conflict { index, ..meeting });
            }
        }
        self.avoided.len() > known
    }

    /// A plan between the ends of the robot's `own` that keeps off all that is avoided.
    pub(super) fn plan(
        &self,
        planner: &mut Planner,
        planned: &PlannedAgent,
        own: &Plan,
    ) -> Option<Plan> {
        let costmap = &planned.agent.costmap;
        let mut request = planned.agent.request.clone();
        let goal = own.path.poses[own.path.poses.len() - 1];
        if own.goal_moved > 0.0 {
            request.goal = goal;
        }
        let options = &mut request.options;
        (options.tolerance, options.explain, options.most_poses) = (0.0, false, Some(MOST_POSES));
        let cells = self.cells(planned, [own.path.poses[0], goal]);
        let mut plan = planner.plan(&costmap.with_obstacles(&cells), &request).ok()?;
        let verdict = check(costmap, &plan.path, request.options.leave_keep_out);
        let nearest = verdict.clearance.filter(|_| verdict.violations.is_empty())?;
        (plan.min_clearance, plan.tightest) = (Some(nearest.distance), Some(nearest.at));
        plan.goal_moved = own.goal_moved;
        (plan.path.escape_poses == 0 || own.path.escape_poses > 0).then_some(plan)
    }

    /// The cells that the robot must not touch. Those beside it at its `ends` stay free, since it may
    /// stand closer to another than their margins.
    fn cells(&self, planned: &PlannedAgent, ends: [Pose; 2]) -> Vec<Cell> {
        let (geometry, body) = (planned.agent.costmap.geometry(), &planned.committed.body);
        let ends = ends.map(|pose| Track::at_rest(pose, body.without_margin(), None));
        let cell_size = geometry.resolution();
        let gap = body.margin + cell_size / 4.0;
        let is_within = |part: &Reservation<'_>, cell: Cell, metres: f64| {
            let centre = Reservation::of_point(self.robot, geometry.centre(cell).coords, 0.0, None);
            part.gap(&centre, metres) < metres
        };
        let mut cells = Vec::new();
        for part in self.avoided.iter().map(|conflict| self.reservations.part(conflict)) {
            let (low, high) = (part.line.0.inf(&part.line.1), part.line.0.sup(&part.line.1));
            let [low, high] =
                [low.add_scalar(-part.reach - gap), high.add_scalar(part.reach + gap)];
            let corners = [[low.x, low.y], [high.x, low.y], [high.x, high.y], [low.x, high.y]];
            let is_at_an_end = |cell| {
                ends.iter().any(|end| {
                    is_within(&Reservation::of_joint(self.robot, end.end()), cell, cell_size)
                })
            };
            let around = geometry.cells_around(corners.map(Point2::from)).cells();
            cells.extend(around.filter(|&cell| is_within(&part, cell, gap) && !is_at_an_end(cell)));
        }
        cells
    }
}
