//! `wideberth replay`: a recording, fed to the same service that the node runs.

mod bag;
mod export;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;
use wideberth_map::read_map;
use wideberth_service::wire::{self, Input, Topic};
use wideberth_service::{Answer, Effect, Event, Lane, Now, Refusal, Service};
use wideberth_settings::{Level, Parameters, Settings, Value};

use crate::flags::{CostFlags, Flags};
use crate::report::{self, Record, counted};

const TICK: Duration = Duration::from_millis(50);
const MOST_GRIDS: usize = 32;

/// Plan the goals of a rosbag2 recording again, and check the paths in it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wideberth replay run_07/ --params wideberth.yaml
  wideberth replay run_07/ --goal 3 --scenario stuck.yaml")]
pub(crate) struct Arguments {
    /// A bag's folder, or one .mcap or .db3 file
    bag: PathBuf,
    /// The node's parameter file, or Nav2's [default: the node's defaults, with scans from `scan`]
    #[arg(long, value_name = "FILE")]
    params: Option<PathBuf>,
    /// The namespace that the planner ran in
    #[arg(long, default_value = "")]
    namespace: String,
    /// Read the planner's topic FROM from the bag's topic TO; repeat it for several
    #[arg(long, value_name = "FROM:=TO", value_parser = remapping)]
    remap: Vec<(String, String)>,
    /// The goal to write out, counted from 1
    #[arg(long, value_name = "N", requires = "scenario")]
    goal: Option<usize>,
    /// Write that goal as a scenario file, with the map of that moment beside it
    #[arg(long, value_name = "FILE", requires = "goal")]
    scenario: Option<PathBuf>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    robot: Flags<CostFlags>,
}

fn remapping(text: &str) -> Result<(String, String), &'static str> {
    text.split_once(":=").map(|(from, to)| (from.into(), to.into())).ok_or("expected FROM:=TO")
}

struct Replay<'a, W> {
    arguments: &'a Arguments,
    out: &'a mut W,
    service: Service,
    inputs: Vec<Input>,
    /// When the first message was recorded, and the last tick was given.
    began: Option<Duration>,
    ticked: Duration,
    now: Now,
    topics: BTreeSet<String>,
    /// The last grid on each topic, which a filter may yet announce.
    grids: BTreeMap<String, Vec<u8>>,
    goals: usize,
    /// The number of each robot's goal.
    current: Vec<usize>,
    exported: bool,
    /// How many went well, and how many did not.
    plans: [usize; 2],
    recorded_paths: [usize; 2],
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    // Without the node's parameters it is not known whether stamps were in simulated time.
    let defaults = [
        ("observation_sources".into(), "scan".into()),
        ("max_transform_age".into(), Value::Float(0.0)),
    ];
    let mut settings = match &arguments.params {
        Some(path) => Settings::from_file(path)?,
        None => Settings::new(defaults.into(), Parameters::new())?,
    };
    let unstamped =
        settings.wiring.use_sim_time.then(|| ("max_transform_age".into(), Value::Float(0.0)));
    settings = settings.changed(unstamped)?.overridden(&arguments.robot.given)?;
    let mut inputs = wire::inputs(&settings);
    inputs.extend(
        settings.wiring.nav2.then(|| Input { name: "goal_pose".into(), topic: Topic::Goal(0) }),
    );
    inputs.iter_mut().for_each(|input| input.name = arguments.resolve(&input.name));
    let load = |path: &Option<PathBuf>| {
        path.as_ref().map(|path| read_map(path).map(|map| map.grid)).transpose()
    };
    let files = Event::of_files(
        load(&settings.wiring.map_file)?,
        load(&settings.wiring.keep_out)?,
        load(&settings.wiring.cost_mask)?,
    );

    let current = vec![0; settings.robots.len()];
    let (began, ticked, now, topics) = Default::default();
    let service = Service::new(settings);
    let mut replay = Replay {
        arguments,
        out,
        service,
        inputs,
        began,
        ticked,
        now,
        topics,
        grids: BTreeMap::new(),
        goals: 0,
        current,
        exported: false,
        plans: [0; 2],
        recorded_paths: [0; 2],
    };
    files.into_iter().try_for_each(|event| replay.handle(event))?;
    bag::read(&arguments.bag, &mut |message| replay.take(&message))?;
    replay.finish()
}

impl Arguments {
    fn resolve(&self, name: &str) -> String {
        let full = |name: &str| {
            if name.starts_with('/') {
                name.into()
            } else {
                format!("/{}/{name}", self.namespace.trim_matches('/')).replace("//", "/")
            }
        };
        self.remap
            .iter()
            .find(|(from, _)| full(from) == full(name))
            .map_or(full(name), |(_, to)| full(to))
    }
}

impl<W: Write> Replay<'_, W> {
    fn take(&mut self, message: &bag::Message<'_>) -> Result<()> {
        let steady = message
            .time
            .saturating_sub(*self.began.get_or_insert(message.time))
            .max(self.now.steady);
        self.now = Now { ros: message.time.max(self.now.ros), steady };
        if steady >= self.ticked + TICK {
            self.ticked = steady;
            self.handle(Event::Tick)?;
        }
        let name = format!("/{}", message.topic.trim_start_matches('/'));
        let is_wanted =
            |input: &&Input| input.name == name && input.topic.message_type() == message.kind;
        for topic in
            self.inputs.iter().filter(is_wanted).map(|input| input.topic).collect::<Vec<_>>()
        {
            if let Topic::Goal(robot) = topic {
                self.goals += 1;
                self.current[robot] = self.goals;
            }
            self.handle(wire::decode(topic, &message.bytes()))?;
        }
        if message.kind == "nav2_msgs/msg/CostmapFilterInfo" {
            self.follow_filter(&name, &message.bytes())?;
        }
        if message.kind == "nav_msgs/msg/Path" {
            self.check_recorded(&name, &message.bytes())?;
        }
        if message.kind == Topic::Map.message_type() {
            self.hold_mask(&name, message);
        }
        self.topics.insert(name);
        Ok(())
    }

    /// A mask may be recorded before the message that announces its topic.
    fn hold_mask(&mut self, topic: &str, message: &bag::Message<'_>) {
        if !self.service.settings().filters.is_empty()
            && (self.grids.len() < MOST_GRIDS || self.grids.contains_key(topic))
        {
            self.grids.insert(topic.into(), message.bytes().into_owned());
        }
    }

    /// Listens to the topic of the mask that a filter's message announces.
    fn follow_filter(&mut self, topic: &str, bytes: &[u8]) -> Result<()> {
        let filters = &self.service.settings().filters;
        let filter =
            filters.iter().position(|filter| self.arguments.resolve(&filter.info_topic) == topic);
        let (Some(filter), Ok(mask)) = (filter, wire::mask_topic(bytes)) else { return Ok(()) };
        let input = Input { name: self.arguments.resolve(&mask), topic: Topic::of_filter(filter) };
        if self.inputs.contains(&input) {
            return Ok(());
        }
        self.inputs.retain(|other| other.topic != input.topic);
        self.handle(Event::Announced(input.topic))?;
        if let Some(bytes) = self.grids.get(&input.name) {
            self.handle(wire::decode(input.topic, bytes))?;
        }
        self.inputs.push(input);
        Ok(())
    }

    /// Runs jobs at once, so a replay gives the same plans however fast the machine is.
    fn handle(&mut self, event: Event) -> Result<()> {
        let mut events = VecDeque::from([event]);
        while let Some(event) = events.pop_front() {
            for effect in self.service.handle(self.now, event) {
                match effect {
                    Effect::Work(job) if job.lane() != Lane::Background => events.extend(job.run()),
                    Effect::Route { robot, answer } => self.report_plan(robot, &answer)?,
                    Effect::Log(level, text) if level > Level::Info => {
                        eprintln!("warning: at {:.2} s: {text}", self.now.steady.as_secs_f64());
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn report_plan(&mut self, robot: usize, answer: &Answer) -> Result<()> {
        let time = self.now.steady.as_secs_f64();
        let goal = self.current[robot];
        let settings = self.service.settings();
        self.plans[usize::from(answer.result.is_err())] += 1;
        if let (Some(path), Some(costmap)) =
            (&self.arguments.scenario, self.service.robot_costmap(robot))
            && self.arguments.goal == Some(goal)
            && answer.ends.is_some()
            && !self.exported
        {
            export::write_scenario(path, goal, costmap, &settings.robots[robot].profile, answer)?;
            self.exported = true;
        }
        if !self.arguments.json {
            return Ok(writeln!(
                self.out,
                "{time:8.2} s  goal {goal}: {}{}",
                if answer.result.is_ok() { "ok: " } else { "" },
                answer.message
            )?);
        }
        let mut record = match &answer.result {
            Ok(plan) => json!(Record::new(&Ok((**plan).clone()), settings)),
            Err(Refusal::Failed(failure)) => json!(Record::new(&Err(failure.clone()), settings)),
            Err(refusal) => json!({ "status": refusal.name(), "message": answer.message }),
        };
        for (key, value) in [
            ("kind", json!("plan")),
            ("time", json!(time)),
            ("goal", json!(goal)),
            ("robot", json!(settings.robots[robot].name)),
        ] {
            record[key] = value;
        }
        Ok(report::json_line(self.out, &record)?)
    }

    /// Checks a path against the map of the moment when it was recorded.
    fn check_recorded(&mut self, topic: &str, bytes: &[u8]) -> Result<()> {
        let time = self.now.steady.as_secs_f64();
        let robots = &self.service.settings().robots;
        let robot = robots
            .iter()
            .position(|robot| topic.starts_with(&self.arguments.resolve(&robot.topic(""))))
            .unwrap_or(0);
        let checked = wire::path(bytes).and_then(|stamped| {
            let poses = stamped
                .iter()
                .map(|pose| self.service.place(pose))
                .collect::<Result<Vec<_>, Refusal>>();
            let costmap = self.service.robot_costmap(robot).ok_or(Refusal::NoMap);
            poses.and_then(|poses| Ok((poses, costmap?))).map_err(|refusal| refusal.to_string())
        });
        let (poses, costmap) = match checked {
            Ok((poses, _)) if poses.is_empty() => return Ok(()),
            Ok(placed) => placed,
            Err(cause) => {
                eprintln!("warning: at {time:.2} s: the path on {topic} was not checked: {cause}");
                return Ok(());
            }
        };
        let safe =
            costmap.first_unsafe_pose(&poses, robots[robot].profile.plan.leave_keep_out).is_none();
        let nearest = costmap.swept_clearance(&poses);
        self.recorded_paths[usize::from(!safe)] += 1;
        if self.arguments.json {
            let (distance, at) =
                nearest.map(|nearest| (nearest.distance, [nearest.at.x, nearest.at.y])).unzip();
            let record = json!({ "kind": "recorded_path", "time": time, "topic": topic, "safe": safe, "min_clearance": distance, "at": at });
            return Ok(report::json_line(self.out, &record)?);
        }
        let worst = nearest.map_or("no obstacles".into(), |nearest| {
            format!("clearance {:.3} m at {}", nearest.distance, report::place(nearest.at))
        });
        Ok(writeln!(
            self.out,
            "{time:8.2} s  recorded on {}: {}, {worst}",
            topic.escape_debug(),
            if safe { "safe" } else { "NOT SAFE" }
        )?)
    }

    fn finish(mut self) -> Result<bool> {
        // A last goal may still be waiting for a transform that will never come.
        self.now.steady += Duration::from_secs(3600);
        self.handle(Event::Tick)?;
        let [plans, paths] = [self.plans, self.recorded_paths].map(|[good, bad]| good + bad);
        let topics = self.topics.into_iter().collect::<Vec<_>>().join(", ");
        ensure!(
            plans + paths > 0,
            "{}: holds no goal to plan and no path to check; see --namespace and --remap. Its topics: {topics}",
            self.arguments.bag.display()
        );
        ensure!(
            self.exported || self.arguments.goal.is_none(),
            "that goal was never planned; the bag holds {}",
            counted(self.goals, "goal")
        );
        if !self.arguments.json {
            let [goals, plans, paths] =
                [(self.goals, "goal"), (plans, "plan"), (paths, "recorded path")]
                    .map(|(count, noun)| counted(count, noun));
            writeln!(
                self.out,
                "{goals}; {plans}, {} failed; {paths}, {} not safe",
                self.plans[1], self.recorded_paths[1]
            )?;
        }
        Ok(self.plans[1] + self.recorded_paths[1] == 0)
    }
}
