//! With `follow_path`, what one robot's controller has been told, and must be told again.

use std::time::Duration;

use wideberth_core::{Costmap, Path, Point2, Pose};

use crate::trip::ControllerReport;

/// A controller that has not taken its path is sent it again after this long, and one that gave up after half of it.
const RESEND: Duration = Duration::from_secs(1);
/// A path between these metres long is short. A shorter one ends within a goal checker's tolerance.
const SHORT: std::ops::Range<f64> = 0.25..1.0;
/// The direction of arrival is that of so many last poses.
const ARRIVAL_POSES: usize = 10;

#[derive(Default)]
pub(crate) struct Handover {
    resend_at: Option<Duration>,
    /// Whether the controller is still at work, if only to turn the robot at its goal.
    pub(crate) is_at_work: bool,
    /// Whether the robot is to turn to its goal's yaw once it is there.
    must_turn: bool,
    /// Whether the robot has been stuck on the way to its present goal.
    pub(crate) has_stalled: bool,
}

impl Handover {
    /// Notes that these poses are sent. MPPI stalls before an end that lies beside the robot and asks
    /// for another yaw. So a round robot ends facing as it arrives, and at its goal turns afterwards.
    pub(crate) fn send(
        &mut self,
        poses: &mut [Pose],
        is_round: bool,
        is_to_its_goal: bool,
        now: Duration,
    ) {
        (self.resend_at, self.is_at_work, self.must_turn) =
            (Some(now + RESEND), !poses.is_empty(), false);
        let length = Path::new(poses.to_vec()).length();
        let may_stall = SHORT.contains(&length) || self.has_stalled && length >= SHORT.start;
        if let [before @ .., end] = poses
            && let Some(earlier) = before.get(before.len().saturating_sub(ARRIVAL_POSES))
            && is_round
            && (may_stall || !is_to_its_goal)
        {
            self.must_turn = is_to_its_goal;
            let way = end.position - earlier.position;
            end.yaw = way.y.atan2(way.x);
        }
    }

    pub(crate) fn hear(&mut self, report: ControllerReport, now: Duration) {
        self.resend_at = match report {
            ControllerReport::Accepted => None,
            ControllerReport::Finished => self.must_turn.then_some(now),
            ControllerReport::Failed => Some(now + RESEND / 2),
        };
        self.is_at_work &= report != ControllerReport::Finished || self.must_turn;
    }

    /// Whether it is time to send what is left of the released part. After the end of a path, that is its last pose.
    pub(crate) fn is_due(&mut self, now: Duration) -> bool {
        self.resend_at.take_if(|time| now >= *time).is_some()
    }
}

/// Where a robot whose controller is stuck should go first: the roomiest place half a metre away.
/// Near its path's end MPPI cuts corners, and can wedge the robot beside one.
pub(crate) fn retreat(costmap: &Costmap, stuck: Pose) -> Option<Pose> {
    const METRES: f64 = 0.5;
    const DIRECTIONS: u32 = 16;
    let room = |line: &[Point2<f64>]| {
        costmap.clearance(line.iter().copied()).map_or(f64::INFINITY, |nearest| nearest.distance)
    };
    let steers = costmap.robot().steers();
    let turns = (0..DIRECTIONS)
        .map(|index| std::f64::consts::TAU * f64::from(index) / f64::from(DIRECTIONS));
    let place = |turn: f64| {
        let (sine, cosine) = (stuck.yaw + turn).sin_cos();
        Pose::new(
            stuck.position.x + METRES * cosine,
            stuck.position.y + METRES * sine,
            if steers { stuck.yaw } else { sine.atan2(cosine) },
        )
    };
    // A robot that steers can only go straight, and it was stuck going forwards.
    let places =
        turns.filter(|turn| !steers || costmap.robot().reverse && turn.cos() < -0.99).map(place);
    let open = places.filter(|to| {
        room(&[stuck.position, to.position])
            >= room(&[stuck.position]).min(costmap.robot().disc_radius()) - 1e-9
    });
    open.max_by(|a, b| room(&[a.position]).total_cmp(&room(&[b.position])))
}
