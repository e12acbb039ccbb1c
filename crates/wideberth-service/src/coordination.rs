//! With `coordinate`, the robots' goals go to the core's dispatcher, which keeps them apart.

use std::sync::Arc;
use std::time::Duration;

use wideberth_core::{
    Cause, Costmap, DispatchOptions, Dispatcher, Failure, Notice, Plan, PlannerPool, Pose, Routes,
};
use wideberth_settings::{Level, Settings};

use crate::answer::{Answer, Refusal};
use crate::costmaps::Costmaps;
use crate::edit::Snapshot;
use crate::effect::Effect;
use crate::guidance::retreat;
use crate::handover::{Handover, Release};
use crate::now::Now;
use crate::outbox::Outbox;
use crate::readiness::Readiness;
use crate::scene::Scene;
use crate::transforms::Stamped;
use crate::trip::{ControllerReport, Progress, Trip};
use crate::work::Work;

/// A goal has failed once something other than traffic has barred it for this long.
const GIVE_UP: Duration = Duration::from_secs(10);

#[derive(Default)]
struct GoalReport {
    /// A goal that is not yet placed on the map, and when it came.
    goal: Option<(Stamped, Duration)>,
    /// The last failure that was published for its goal.
    failure: Option<String>,
    /// When its goal came, until a round has planned for that.
    unanswered_since: Option<Duration>,
    /// From when that failure is final, unless it is traffic, which passes.
    fails_at: Option<Duration>,
    has_arrived: bool,
    /// Its goal, while it first retreats from where it was stuck.
    after_retreat: Option<Pose>,
}

#[derive(Default)]
struct Member {
    report: GoalReport,
    /// How many goals it has been given or has had withdrawn.
    trips: u64,
    handover: Handover,
    /// Its goal was withdrawn while its controller was at work, which it may be after the dispatcher is done with it.
    must_stop: bool,
}

pub(crate) struct Coordination {
    dispatcher: Dispatcher,
    robots: Vec<Member>,
    /// What its waits are measured by. With `use_sim_time` it runs as the ROS clock does, but never back.
    clock: Duration,
    planners: Arc<PlannerPool>,
    /// What a round came to, until the costmap is current.
    finished: Option<Routes>,
    /// The number of edits that came before the newest goal, which its plan must see.
    after_edits: u64,
    /// Who waits for whom, as last published.
    waiting: Vec<[usize; 2]>,
}

impl Coordination {
    pub(crate) fn new(settings: &Settings) -> Self {
        let mut options = DispatchOptions::default();
        options.margin = settings.node.traffic_margin;
        options.horizon = settings.node.release_distance;
        let mut coordination = Self {
            dispatcher: Dispatcher::new(options),
            robots: Vec::new(),
            clock: Duration::ZERO,
            planners: Arc::default(),
            finished: None,
            after_edits: 0,
            waiting: Vec::new(),
        };
        coordination.regroup(settings, &vec![None; settings.robots.len()]);
        coordination
    }

    /// `origins` has the index that each of the settings' robots had before.
    pub(crate) fn regroup(&mut self, settings: &Settings, origins: &[Option<usize>]) {
        let bodies = settings.robots.iter().map(|robot| &robot.profile.costmap.robot);
        self.dispatcher.set_robots(&bodies.zip(origins.iter().copied()).collect::<Vec<_>>());
        for (index, robot) in settings.robots.iter().enumerate() {
            self.dispatcher.set_make_way(index, robot.make_way);
        }
        let kept =
            origins.iter().map(|origin| origin.map(|old| std::mem::take(&mut self.robots[old])));
        self.robots = kept.map(Option::unwrap_or_default).collect();
    }

    pub(crate) fn pass_time(&mut self, settings: &Settings, before: Now, now: Now) {
        self.clock += match settings.wiring.use_sim_time {
            true => now.ros.saturating_sub(before.ros),
            false => now.steady.saturating_sub(before.steady),
        };
    }

    pub(crate) fn set_goal(&mut self, robot: usize, goal: Stamped, edits: u64) {
        let (member, now) = (&mut self.robots[robot], self.clock);
        member.report = GoalReport {
            goal: Some((goal, now)),
            unanswered_since: Some(now),
            ..GoalReport::default()
        };
        member.trips += 1;
        self.after_edits = edits;
    }

    pub(crate) fn cancel(&mut self, robot: usize) {
        self.robots[robot].report = GoalReport::default();
        self.robots[robot].trips += 1;
        self.robots[robot].must_stop = self.robots[robot].handover.is_at_work();
        self.dispatcher.cancel(robot);
    }

    pub(crate) fn hear_controller(&mut self, robot: usize, report: ControllerReport) {
        if self.robots[robot].handover.hear(report, self.clock) {
            self.dispatcher.finish(robot);
        }
    }

    pub(crate) fn trip(&self, robot: usize) -> Trip {
        let Member { report, trips, handover, .. } = &self.robots[robot];
        let has_failed = report.fails_at.is_some_and(|time| self.clock >= time);
        let (metres, seconds) = self.dispatcher.remaining(robot);
        let progress = match &report.failure {
            _ if report.has_arrived && !handover.is_at_work() => Progress::Arrived,
            _ if report.has_arrived && has_failed => {
                Progress::Failed("its controller did not finish at the goal".into())
            }
            Some(why) if has_failed => Progress::Failed(why.clone()),
            _ => Progress::UnderWay { metres, seconds },
        };
        Trip { number: *trips, progress }
    }

    pub(crate) fn note_change(&mut self, settings: &Settings, snapshot: Option<&Snapshot>) {
        self.dispatcher.reconsider();
        self.review(settings, snapshot);
    }

    /// Checks every way against the newest costmaps.
    fn review(&mut self, settings: &Settings, snapshot: Option<&Snapshot>) {
        for (index, robot) in settings.robots.iter().enumerate() {
            if let Some(costmap) = snapshot.and_then(|all| all.costmap(&robot.profile.costmap)) {
                self.dispatcher.review(index, costmap, robot.profile.plan.leave_keep_out);
            }
        }
    }

    pub(crate) fn finish(&mut self, routes: Routes) {
        self.finished = Some(routes);
    }

    /// The robots that have never been located, which could be anywhere.
    pub(crate) fn unlocated<'a>(&'a self, settings: &'a Settings) -> impl Iterator<Item = String> {
        let robots = settings.robots.iter().enumerate();
        robots.filter(|(index, _)| self.dispatcher.pose(*index).is_none()).map(|(_, robot)| {
            format!("the pose of the robot `{}` (frame {:?})", robot.name, robot.frame)
        })
    }

    /// Follows the robots, releases what it can, and plans if it must. While the costmap is not
    /// current, it only follows them.
    pub(crate) fn advance(
        &mut self,
        scene: Scene<'_>,
        costmaps: &Costmaps,
        readiness: &Readiness,
        outbox: &mut Outbox,
    ) {
        let now = self.clock;
        let refusal = readiness.refusal(costmaps.applied);
        if let Some(routes) = self.finished.take_if(|_| refusal.is_none()) {
            self.dispatcher.end_round(routes, now);
            self.review(scene.settings, costmaps.snapshot.as_ref());
        }
        for robot in 0..self.robots.len() {
            let seen = scene.stamped_robot_pose(robot).ok();
            self.dispatcher.observe(
                robot,
                seen.map(|(pose, stamp)| (pose, stamp.unwrap_or(now))),
                now,
            );
            self.place_goal(robot, scene, outbox);
            if matches!(seen, Some((_, None))) {
                self.refuse_goal_of_fixed(robot, scene, outbox);
            }
        }
        self.dispatcher.guard();
        if let Some(refusal) = refusal.as_ref().filter(|_| readiness.is_waiting()) {
            self.refuse_overdue_goals(refusal, scene, outbox);
        }
        let snapshot = costmaps.snapshot.as_ref().filter(|_| refusal.is_none());
        let robots = scene.settings.robots.iter().map(|robot| {
            Some((
                robot.name.as_str(),
                snapshot?.costmap(&robot.profile.costmap)?,
                robot.profile.plan,
            ))
        });
        if let Some(robots) = robots.collect::<Option<Vec<_>>>() {
            self.dispatcher.release();
            if self.dispatcher.needs_round(now) && costmaps.applied >= self.after_edits {
                let round = Box::new(self.dispatcher.begin_round(&robots));
                outbox.work(Work::Traffic(round, Arc::clone(&self.planners)));
            }
        }
        self.tell(scene, costmaps.snapshot.as_ref(), outbox);
    }

    /// They stay, and are planned once the inputs are there.
    fn refuse_overdue_goals(&mut self, refusal: &Refusal, scene: Scene<'_>, outbox: &mut Outbox) {
        let patience = scene.settings.node.costmap_update_timeout;
        for robot in 0..self.robots.len() {
            let is_overdue = self.robots[robot]
                .report
                .unanswered_since
                .is_some_and(|since| self.clock >= since + patience);
            if let Some(goal) = self.dispatcher.goal(robot).filter(|_| is_overdue) {
                self.answer(robot, Some(goal), Err(refusal.clone()), scene, outbox);
            }
        }
    }

    fn place_goal(&mut self, robot: usize, scene: Scene<'_>, outbox: &mut Outbox) {
        let Some((goal, came)) = &self.robots[robot].report.goal else { return };
        match scene.place(goal) {
            Ok(goal) => {
                // One that it has a way to already is not planned again.
                self.robots[robot]
                    .report
                    .unanswered_since
                    .take_if(|_| self.dispatcher.goal(robot) == Some(goal));
                self.dispatcher.set_goal(robot, goal);
            }
            Err(Refusal::Transform(_))
                if self.clock < *came + scene.settings.node.transform_tolerance =>
            {
                return;
            }
            Err(refusal) => {
                self.dispatcher.cancel(robot);
                self.answer(robot, None, Err(refusal), scene, outbox);
            }
        }
        self.robots[robot].report.goal = None;
    }

    /// A robot whose pose cannot change would seem to stand while it drives. It stays an obstacle.
    fn refuse_goal_of_fixed(&mut self, robot: usize, scene: Scene<'_>, outbox: &mut Outbox) {
        let Some(goal) = self.dispatcher.goal(robot) else { return };
        self.dispatcher.cancel(robot);
        let frame = &scene.settings.robots[robot].frame;
        let reason = format!(
            "with `coordinate`, {frame:?} must be published on /tf: its progress cannot be followed by an initialpose or a static transform"
        );
        self.answer(robot, Some(goal), Err(Refusal::Transform(reason)), scene, outbox);
    }

    fn back_off(&mut self, robot: usize, costmap: Option<&Costmap>) {
        let place = costmap
            .zip(self.dispatcher.pose(robot))
            .and_then(|(costmap, pose)| retreat(costmap, pose));
        if !self.resume(robot)
            && let Some((place, goal)) = place.zip(self.dispatcher.goal(robot))
        {
            self.robots[robot].report.after_retreat = Some(goal);
            self.dispatcher.set_goal(robot, place);
        }
    }

    /// Ends a robot's retreat. Says whether it was on one.
    fn resume(&mut self, robot: usize) -> bool {
        self.robots[robot]
            .report
            .after_retreat
            .take()
            .map(|goal| self.dispatcher.set_goal(robot, goal))
            .is_some()
    }

    /// What a robot's controller is sent for these released poses.
    fn hand_over(
        &mut self,
        robot: usize,
        mut poses: Vec<Pose>,
        costmap: Option<&Costmap>,
    ) -> Vec<Pose> {
        let (dispatcher, Member { handover, report, .. }) =
            (&self.dispatcher, &mut self.robots[robot]);
        if poses.is_empty() && report.has_arrived && handover.is_at_work() {
            if dispatcher.is_lost(robot) {
                handover.interrupt(self.clock);
                return poses;
            }
            poses.extend(handover.goal);
        }
        let is_to_its_goal =
            dispatcher.goal(robot).is_none() || dispatcher.is_released_to_its_goal(robot);
        let ahead = dispatcher.ahead(robot);
        let may_turn = !ahead.is_empty() && dispatcher.released(robot).is_empty();
        match dispatcher.pose(robot).zip(costmap).filter(|_| !poses.is_empty() || may_turn) {
            Some((robot, costmap)) => {
                handover.send(Release { poses, ahead, is_to_its_goal, robot, costmap }, self.clock)
            }
            None => {
                handover.stop(self.clock);
                Vec::new()
            }
        }
    }

    fn tell(&mut self, scene: Scene<'_>, newest: Option<&Snapshot>, outbox: &mut Outbox) {
        let frame = || scene.frame.to_owned();
        let mut notices = self.dispatcher.take_notices();
        for (robot, member) in self.robots.iter_mut().enumerate() {
            let is_told =
                |notice: &Notice| matches!(notice, Notice::Released(told, _) if *told == robot);
            let must_stop = std::mem::take(&mut member.must_stop);
            let is_due = member.handover.is_due(self.dispatcher.pose(robot), self.clock);
            // One that must wait before it sets off turns to its way meanwhile.
            let is_held = scene.settings.robots[robot].has_nav2
                && !member.handover.is_at_work()
                && !self.dispatcher.ahead(robot).is_empty()
                && self.dispatcher.released(robot).is_empty()
                && notices
                    .iter()
                    .any(|it| matches!(it, Notice::Routed(routed, ..) if *routed == robot));
            if (is_due || must_stop || is_held) && !notices.iter().any(is_told) {
                let goes_on = !must_stop && member.handover.is_at_work();
                notices.push(Notice::Released(
                    robot,
                    if goes_on { self.dispatcher.released(robot).to_vec() } else { Vec::new() },
                ));
            }
        }
        for notice in notices {
            match notice {
                Notice::Stalled(robot) if scene.settings.robots[robot].has_nav2 => {
                    let options = &scene.settings.robots[robot].profile.costmap;
                    self.back_off(robot, newest.and_then(|all| all.costmap(options)));
                }
                Notice::Routed(robot, _, result)
                    if self.robots[robot].report.after_retreat.is_some() =>
                {
                    match *result {
                        Ok(_) => {}
                        Err(_) => _ = self.resume(robot),
                    }
                }
                Notice::Arrived(robot) if self.resume(robot) => {}
                Notice::Arrived(robot) => {
                    let report = &mut self.robots[robot].report;
                    report.has_arrived = report.unanswered_since.is_none();
                    report.fails_at = report.has_arrived.then_some(self.clock + 2 * GIVE_UP);
                }
                Notice::Released(robot, mut poses) => {
                    let own = &scene.settings.robots[robot];
                    if own.has_nav2 {
                        let costmap = newest.and_then(|all| all.costmap(&own.profile.costmap));
                        poses = self.hand_over(robot, poses, costmap);
                    }
                    outbox.push(Effect::Released { robot, frame: frame(), poses })
                }
                Notice::Routed(robot, goal, result) => {
                    let result: Result<Plan, Failure> = *result;
                    self.robots[robot].report.unanswered_since = None;
                    self.answer(robot, Some(goal), result.map_err(Refusal::Failed), scene, outbox);
                }
                Notice::Halted(robot, reason) => {
                    let name = &scene.settings.robots[robot].name;
                    outbox.log(Level::Warn, format!("{name}: stopped, since {reason}"));
                }
                _ => {}
            }
        }
        let waits = |robot| Some([robot, self.dispatcher.waits_for(robot)?]);
        let waiting: Vec<[usize; 2]> = (0..self.robots.len()).filter_map(waits).collect();
        if waiting != self.waiting {
            self.waiting.clone_from(&waiting);
            outbox.push(Effect::Waiting { frame: frame(), pairs: waiting });
        }
    }

    fn answer(
        &mut self,
        robot: usize,
        goal: Option<Pose>,
        result: Result<Plan, Refusal>,
        scene: Scene<'_>,
        outbox: &mut Outbox,
    ) {
        let settings = &scene.settings.robots[robot];
        let ends = self.dispatcher.pose(robot).zip(goal).map(<[Pose; 2]>::from);
        let report = &mut self.robots[robot].report;
        report.fails_at = match &result {
            Ok(_) => None,
            Err(Refusal::Failed(failure)) if failure.cause == Cause::Traffic => None,
            Err(_) if self.dispatcher.goal(robot).is_none() => Some(self.clock),
            Err(_) => report.fails_at.or(Some(self.clock + GIVE_UP)),
        };
        let answer = Answer::new(
            result,
            ends,
            settings.profile.costmap.robot.radius,
            scene.frame,
            scene.settings,
        );
        let failure = answer.result.is_err().then(|| answer.complaint());
        if failure.is_some() && failure == report.failure {
            return;
        }
        match &failure {
            Some(complaint) => outbox.verdict(
                Some(robot),
                "failed",
                Level::Warn,
                format!("{}: {complaint}", settings.name),
            ),
            None => outbox.verdict(
                Some(robot),
                "ok",
                Level::Info,
                format!("{}: path: {}", settings.name, answer.message),
            ),
        }
        report.failure = failure;
        outbox.push(Effect::Route { robot, answer });
    }

    /// For diagnostics: what is wrong, and for each robot that stands, why.
    pub(crate) fn report(&self, settings: &Settings) -> (Option<String>, Vec<(String, String)>) {
        let name = |robot: usize| settings.robots[robot].name.as_str();
        let all = || 0..self.robots.len();
        let unknown = all().filter(|&robot| self.dispatcher.is_lost(robot));
        let unknown = unknown.map(name).collect::<Vec<_>>().join(", ");
        let state = |robot: usize| {
            let waits =
                self.dispatcher.waits_for(robot).map(|other| format!("waits for {}", name(other)));
            Some((
                format!("traffic.{}", name(robot)),
                waits.or_else(|| self.robots[robot].report.failure.clone())?,
            ))
        };
        let warning = (!unknown.is_empty())
            .then(|| format!("not known to stand still or to be on its path: {unknown}"));
        let round = self.dispatcher.round_progress().map(|count| {
            (
                "traffic".into(),
                format!("planning; {count} of {} robots are settled", self.robots.len()),
            )
        });
        (warning, all().filter_map(state).chain(round).collect())
    }
}
