//! Feeds a bag's messages to the service, and keeps the moment that was asked for.

use std::collections::VecDeque;
use std::panic::Location;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use wideberth_core::{Pose, check, with_escape};
use wideberth_service::wire;
use wideberth_service::{Answer, Effect, Event, Lane, LogSource, Now, Refusal, Service, Stamped};
use wideberth_settings::Level;

use super::Arguments;
use super::bag::Message;
use super::gaps;
use super::goals::{self, Goal, Meaning, Source};
use super::listing::Listing;
use super::moment::Moment;
use super::nav2_log::{self, Said};
use super::topics::Topics;
use crate::console;
use wideberth_map::counted;

const TICK: Duration = Duration::from_millis(50);
/// Longer than any goal waits for a transform or a map.
const IN_THE_END: Duration = Duration::from_secs(3600);

pub(super) struct Player<'a> {
    arguments: &'a Arguments,
    service: Service,
    topics: Topics,
    listing: Listing<'a>,
    has_begun: bool,
    /// Whether `--at` has come, after which nothing is played.
    has_stopped: bool,
    now: Now,
    ticked: Duration,
    goal_count: usize,
    /// Each robot's newest goal, and the last path that was recorded for it.
    goals: Vec<Option<Goal>>,
    recorded: Vec<Vec<Pose>>,
    moment: Option<Moment>,
    planner_complained: bool,
}

impl<'a> Player<'a> {
    pub(super) fn new(arguments: &'a Arguments, service: Service, listing: Listing<'a>) -> Self {
        let robots = service.settings().robots.len();
        let mut topics = Topics::new(service.settings(), &arguments.namespace, &arguments.remap);
        if arguments.map.is_some() {
            topics.ignore_the_map();
        }
        Self {
            arguments,
            topics,
            service,
            listing,
            has_begun: false,
            has_stopped: false,
            now: Now::default(),
            ticked: Duration::ZERO,
            goal_count: 0,
            goals: vec![None; robots],
            recorded: vec![Vec::new(); robots],
            moment: None,
            planner_complained: false,
        }
    }

    pub(super) fn take(&mut self, message: &Message<'_>) -> Result<()> {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.listing.began = message.time;
        }
        let name = format!("/{}", message.topic.trim_start_matches('/'));
        self.topics.seen.insert(name.clone());
        let time = message.time.saturating_sub(self.listing.began).max(self.now.steady);
        if let Some([_, at]) = self.wanted_time().filter(|&[_, at]| time > at) {
            return self.stop_at(at);
        }
        self.now.steady = time;
        self.listing.time = time;
        if !self.arguments.is_simulated(self.service.settings()) {
            self.now.ros = message.time.max(self.now.ros);
        } else if message.kind == "rosgraph_msgs/msg/Clock" {
            self.now.ros = wire::clock(&message.bytes()).unwrap_or(self.now.ros);
        }
        if time >= self.ticked + TICK {
            self.ticked = time;
            self.handle(Event::Tick)?;
        }
        self.release_goal()?;
        for event in self.topics.events(&name, message) {
            if let Event::Goal { robot, pose } = &event {
                self.begin_goal(*robot, self.service.place(pose).ok(), Source::Topic);
            }
            self.handle(event)?;
        }
        match message.kind {
            "nav_msgs/msg/Path" => self.take_path(&name, &message.bytes()),
            "rcl_interfaces/msg/Log" => self.take_log(&message.bytes()),
            _ => Ok(()),
        }
    }

    fn release_goal(&mut self) -> Result<()> {
        let costmap = self.service.robot_costmap(0);
        let released =
            self.goals[0].as_mut().and_then(|goal| goal.release(self.now.steady, costmap));
        released.map_or(Ok(()), |pose| self.send_goal(0, pose))
    }

    fn wanted_time(&self) -> Option<[Duration; 2]> {
        Some(self.arguments.at?.after(self.listing.began))
    }

    /// Plans afresh for the goal of that moment, so that the answer depends on nothing earlier.
    fn stop_at(&mut self, at: Duration) -> Result<()> {
        if std::mem::replace(&mut self.has_stopped, true) {
            return Ok(());
        }
        self.listing.time = at;
        self.listing.forget_verdicts();
        let goals =
            self.goals.iter().enumerate().filter_map(|(robot, goal)| Some((robot, goal.as_ref()?)));
        let wanted = goals
            .filter(|(_, goal)| self.arguments.goal.is_none_or(|number| number == goal.number));
        let Some((robot, Some(pose))) =
            wanted.max_by_key(|(_, goal)| goal.number).map(|(robot, goal)| (robot, goal.pose))
        else {
            return Ok(());
        };
        (0..self.goals.len()).try_for_each(|robot| self.handle(Event::CancelGoal { robot }))?;
        self.send_goal(robot, pose)?;
        self.settle()
    }

    /// Gives a goal that waits for something that will never come its answer.
    fn settle(&mut self) -> Result<()> {
        if self.service.is_busy() {
            self.now.steady += IN_THE_END;
            self.handle(Event::Tick)?;
        }
        Ok(())
    }

    fn begin_goal(&mut self, robot: usize, pose: Option<Pose>, source: Source) {
        self.goal_count += 1;
        self.recorded[robot].clear();
        let since = self.now.steady;
        self.goals[robot] = Some(Goal {
            number: self.goal_count,
            pose,
            source,
            since,
            has_ended: false,
            is_held: source == Source::Log,
        });
    }

    fn send_goal(&mut self, robot: usize, pose: Pose) -> Result<()> {
        self.handle(Event::Goal { robot, pose: Stamped::flat(self.service.frame(), pose) })
    }

    fn hear_of_goal(&mut self, robot: usize, heard: Pose, source: Source) -> Result<()> {
        let settings = self.service.settings();
        let goal = &mut self.goals[robot];
        // The node alone takes all its goals from its topic.
        if !settings.wiring.nav2
            && self.arguments.params.is_some()
            && goal.as_ref().is_some_and(|goal| goal.source == Source::Topic)
        {
            return Ok(());
        }
        let tolerance = settings.robots[robot].profile.plan.tolerance;
        match (goals::meaning(goal.as_ref(), heard, source, self.now.steady, tolerance), goal) {
            (Meaning::Yaw(pose), Some(goal)) => {
                goal.pose = Some(pose);
                goal.source = Source::Path;
                goal.is_held = false;
                self.send_goal(robot, pose)
            }
            (Meaning::NewGoal, _) => {
                self.begin_goal(robot, Some(heard), source);
                match source {
                    Source::Log => self.handle(Event::CancelGoal { robot }),
                    _ => self.send_goal(robot, heard),
                }
            }
            _ => Ok(()),
        }
    }

    fn take_log(&mut self, bytes: &[u8]) -> Result<()> {
        let Ok(entry) = wire::log_entry(bytes) else { return Ok(()) };
        let Some(said) = nav2_log::understand(&entry, &self.topics.namespace) else {
            return Ok(());
        };
        self.listing.log(&entry, matches!(said, Said::End { has_failed: true }))?;
        match said {
            Said::Goal(pose) => self.hear_of_goal(0, pose, Source::Log),
            Said::End { .. } => {
                // A goal that fails at once is still to be planned.
                self.goals[0].iter_mut().for_each(|goal| goal.since = Duration::ZERO);
                self.release_goal()?;
                self.goals[0].iter_mut().for_each(|goal| goal.has_ended = true);
                self.handle(Event::CancelGoal { robot: 0 })
            }
            Said::Complaint { by_planner } => {
                self.planner_complained |= by_planner;
                Ok(())
            }
        }
    }

    /// Checks a path against the map of the moment when it was recorded.
    fn take_path(&mut self, topic: &str, bytes: &[u8]) -> Result<()> {
        let robots = &self.service.settings().robots;
        let is_under = |name: &str| topic.starts_with(&self.topics.resolve(name));
        let robot = robots.iter().position(|robot| is_under(&robot.topic(""))).unwrap_or(0);
        let placed = wire::path(bytes).and_then(|stamped| {
            let poses: Result<Vec<Pose>, _> =
                stamped.iter().map(|pose| self.service.place(pose)).collect();
            let costmap = self.service.robot_costmap(robot).ok_or(Refusal::NoMap);
            poses.and_then(|poses| Ok((poses, costmap?))).map_err(|refusal| refusal.to_string())
        });
        let (poses, costmap) = match placed {
            Ok(placed) => placed,
            Err(cause) => {
                self.listing.warn(
                    &format!("the path on {topic} was not checked: {cause}"),
                    LogSource::Code(Location::caller()),
                );
                return Ok(());
            }
        };
        let Some(&end) = poses.last() else { return Ok(()) };
        let leave_keep_out = robots[robot].profile.plan.leave_keep_out;
        let verdict = check(costmap, &with_escape(costmap, &poses), leave_keep_out);
        self.listing.recorded_path(topic, verdict.is_safe(), verdict.clearance)?;
        if topic != self.topics.resolve(&robots[robot].topic("plan")) {
            return Ok(());
        }
        if self.service.robot_pose(robot).is_ok() {
            self.hear_of_goal(robot, end, Source::Path)?;
        }
        self.recorded[robot] = poses;
        Ok(())
    }

    /// Runs jobs at once, so a replay gives the same plans however fast the machine is.
    pub(super) fn handle(&mut self, event: Event) -> Result<()> {
        let mut events = VecDeque::from([event]);
        while let Some(event) = events.pop_front() {
            for effect in self.service.handle(self.now, event) {
                match effect {
                    // An answer goes first, while the costmap is still the one that it was planned on.
                    Effect::Work(job) if job.lane() == Lane::Plan => {
                        job.run().into_iter().for_each(|done| events.push_front(done))
                    }
                    Effect::Work(job) if job.lane() == Lane::Map => events.extend(job.run()),
                    Effect::Route { robot, answer } => self.take_answer(robot, answer)?,
                    Effect::Log(level, text, source) if level > Level::Info => {
                        self.listing.warn(&text, source)
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn take_answer(&mut self, robot: usize, answer: Answer) -> Result<()> {
        let Some(goal) = &mut self.goals[robot] else { return Ok(()) };
        goal.pose = answer.ends.map(|[_, goal]| goal).or(goal.pose);
        let number = goal.number;
        let settings = self.service.settings();
        self.listing.plan(number, robot, &answer, settings)?;
        // The moment to look at is the first at which the planner failed, and else its first path.
        let telling = |answer: &Answer| match answer.result {
            Err(Refusal::Failed(_)) => 2,
            Ok(_) => 1,
            Err(_) => 0,
        };
        let is_wanted = match self.arguments.at {
            Some(_) => self.has_stopped,
            None => self.arguments.goal.is_none_or(|wanted| wanted == number),
        };
        let is_better =
            self.moment.as_ref().is_none_or(|kept| telling(&answer) > telling(&kept.answer));
        if let Some(costmap) = self.service.robot_costmap(robot).filter(|_| is_wanted && is_better)
        {
            self.moment = Some(Moment {
                name: format!("goal {number} at {:.2} s", self.listing.time.as_secs_f64()),
                costmap: costmap.clone(),
                profile: settings.robots[robot].profile.clone(),
                answer,
                recorded: self.recorded[robot].clone(),
            });
        }
        Ok(())
    }

    /// Says whether all went well.
    pub(super) fn finish(mut self) -> Result<bool> {
        let Arguments { bag, goal, picture, scenario, .. } = self.arguments;
        match self.wanted_time() {
            Some([from, to]) if !self.has_stopped => {
                let (bag, span) = (bag.display(), self.listing.span());
                ensure!(
                    from <= self.now.steady + TICK,
                    "--at is not within {bag}, which runs {span}"
                );
                self.stop_at(to.min(self.now.steady))?;
            }
            Some(_) => {}
            None => self.settle()?,
        }
        gaps::of(&self.topics, &self.service).into_iter().for_each(console::warn);
        if self.planner_complained && !self.listing.has_failed_plans() {
            console::warn(
                "the robot's planner complained, but no replayed plan failed; the bag may lack a sensor, or --params differ",
            );
        }
        let by_then =
            if self.has_stopped { format!(" by {}", self.listing.now()) } else { String::new() };
        ensure!(
            !self.has_stopped || self.goal_count > 0,
            "{}: no goal had been set{by_then}",
            bag.display()
        );
        let topics = self.topics.seen.iter().cloned().collect::<Vec<_>>().join(", ");
        ensure!(
            !self.listing.is_empty(),
            "{}: holds no goal to plan and no path to check; see --namespace and --remap. Its topics: {topics}",
            bag.display()
        );
        let goals = counted(self.goal_count, "goal");
        match (&self.moment, goal) {
            (Some(moment), _) => {
                moment.save(picture.as_deref(), self.arguments.crop.crop, scenario.as_deref())?
            }
            (None, Some(number)) if *number > self.goal_count => {
                bail!("there is no goal {number}; the bag holds {goals}{by_then}")
            }
            (None, Some(number)) if self.has_stopped => {
                bail!("goal {number} had been replaced{by_then}")
            }
            (None, None) if picture.is_none() && scenario.is_none() => {}
            (None, _) => bail!("nothing was planned on a map, so there is no moment to show"),
        }
        self.listing.close(self.goal_count)
    }
}
