//! No path is given while an input that was configured is missing, and paths resume once it is there.

use std::time::Duration;

use crate::common::*;
use fastrand::Rng;
use wideberth_core::{Cell, Occupancy, Pose};
use wideberth_service::wire::Topic;
use wideberth_service::*;

const EYE: [f64; 3] = [1.0, 3.0, 0.4];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Input {
    Map,
    FurtherMap,
    MaskOnATopic,
    MaskOfAFilter,
    Sensor(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    /// It has not come yet.
    Withheld,
    /// A message of its cannot be read.
    Corrupt,
    /// It comes in a frame that TF does not know.
    Unplaced,
    /// A sensor stops, or a map's update is refused.
    Lapsed,
}

impl Input {
    fn topic(self) -> Topic {
        match self {
            Self::Map => Topic::Map(0),
            Self::FurtherMap => Topic::Map(1),
            Self::MaskOnATopic => Topic::KeepOut(0),
            Self::MaskOfAFilter => Topic::KeepOut(1),
            Self::Sensor(source) => Topic::Scan(source),
        }
    }

    /// What a refusal calls it.
    fn name(self) -> String {
        match self {
            Self::Map => "map".into(),
            Self::FurtherMap => "racks".into(),
            Self::MaskOnATopic => "fence".into(),
            Self::MaskOfAFilter => "costmap_filter_info".into(),
            Self::Sensor(source) => format!("scan{source}"),
        }
    }

    fn faults(self) -> &'static [Fault] {
        match self {
            // The first map's frame is the costmap's.
            Self::Map => &[Fault::Withheld, Fault::Corrupt, Fault::Lapsed],
            Self::MaskOnATopic | Self::MaskOfAFilter => {
                &[Fault::Withheld, Fault::Corrupt, Fault::Unplaced]
            }
            _ => &[Fault::Withheld, Fault::Corrupt, Fault::Unplaced, Fault::Lapsed],
        }
    }
}

struct Run {
    bench: Bench,
    /// Each input, and what is wrong with it now.
    inputs: Vec<(Input, Option<Fault>)>,
}

impl Run {
    fn random(rng: &mut Rng) -> Self {
        let optional = [Input::FurtherMap, Input::MaskOnATopic, Input::MaskOfAFilter];
        let mut inputs = vec![Input::Map];
        inputs.extend(optional.into_iter().filter(|_| rng.bool()));
        let sensors: Vec<String> =
            (0..rng.usize(..3)).map(|source| Input::Sensor(source).name()).collect();
        inputs.extend((0..sensors.len()).map(Input::Sensor));
        let with =
            |input: Input, text: &'static str| if inputs.contains(&input) { text } else { "" };
        let costmap = format!(
            "plugins: [static_layer, {} seen], {} more: {{plugin: StaticLayer, map_topic: racks}}, \
             zones.plugin: KeepoutFilter, seen: {{plugin: {}, observation_sources: '{}'}}",
            with(Input::FurtherMap, "more,"),
            with(Input::MaskOfAFilter, "filters: [zones],"),
            ["ObstacleLayer", "VoxelLayer"][rng.usize(..2)],
            sensors.join(" "),
        );
        let bench =
            Bench::without_map(&costmap, with(Input::MaskOnATopic, "keep_out_topic: fence"));
        Self {
            bench,
            inputs: inputs.into_iter().map(|input| (input, Some(Fault::Withheld))).collect(),
        }
    }

    fn publish(&mut self, input: Input, frame: &str) {
        let stamp = self.bench.now.ros.as_secs_f64();
        match input {
            Input::Sensor(source) if frame == "map" => self.bench.see(source, EYE, &[]),
            Input::Sensor(source) => {
                let observation = Observation::new(frame, Duration::ZERO);
                self.bench.send(Event::Observation { source, observation });
            }
            _ => self.bench.grid(input.topic(), frame, stamp, room(&[])),
        }
    }

    fn set(&mut self, index: usize, fault: Option<Fault>) {
        let input = self.inputs[index].0;
        self.inputs[index].1 = fault;
        match (fault, input) {
            (None, _) => self.publish(input, "map"),
            (Some(Fault::Unplaced), _) => self.publish(input, "nowhere"),
            (Some(Fault::Corrupt), _) => self
                .bench
                .send(Event::Malformed { topic: input.topic(), cause: "it is empty".into() }),
            (Some(Fault::Lapsed), Input::Map | Input::FurtherMap) => {
                let topic =
                    if input == Input::Map { Topic::MapUpdate(0) } else { Topic::MapUpdate(1) };
                let patch =
                    grid(1.0, 1.0, Pose::default(), &[([0.0, 0.0, 1.0, 1.0], Occupancy::Occupied)]);
                let message =
                    PatchMessage::new("map", self.bench.now.ros, Cell::new(110, 50), patch);
                self.bench.send(Event::Patch { topic, message });
            }
            _ => {}
        }
    }

    /// The sensors that work send at 2 Hz.
    fn wait(&mut self, seconds: u32) {
        for _ in 0..2 * seconds {
            self.bench.wait(0.5);
            for (input, fault) in self.inputs.clone() {
                if matches!((input, fault), (Input::Sensor(_), None)) {
                    self.publish(input, "map");
                }
            }
        }
    }
}

#[test]
fn no_path_is_given_while_any_input_is_withheld_corrupt_unplaced_or_lapsed() {
    let (mut paths, mut refusals) = (0, 0);
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let mut run = Run::random(rng);
        for _ in 0..25 {
            let faulty: Vec<usize> =
                (0..run.inputs.len()).filter(|&index| run.inputs[index].1.is_some()).collect();
            if !faulty.is_empty() && rng.u8(..4) > 0 {
                run.set(faulty[rng.usize(..faulty.len())], None);
            } else {
                let index = rng.usize(..run.inputs.len());
                let faults = &run.inputs[index].0.faults()[1..];
                run.set(index, Some(faults[rng.usize(..faults.len())]));
            }
            run.wait(rng.u32(6..13));

            let missing: Vec<_> =
                run.inputs.iter().filter(|(_, fault)| fault.is_some()).copied().collect();
            let is_valid = run
                .bench
                .first_unsafe_pose(&[at(1.0, 3.0), at(5.0, 3.0)])
                .is_ok_and(|at| at.is_none());
            let answer = run.bench.plan(5.0, 3.0).map(drop).map_err(|refusal| refusal.to_string());
            assert_eq!(
                [answer.is_ok(), is_valid],
                [missing.is_empty(); 2],
                "seed {seed}: {missing:?}: {answer:?}"
            );
            if let Err(refusal) = &answer {
                assert!(
                    missing.iter().any(|(input, _)| refusal.contains(&input.name())),
                    "seed {seed}: {missing:?}: {refusal}"
                );
            }
            paths += usize::from(answer.is_ok());
            refusals += usize::from(answer.is_err());
        }
    }
    assert!(paths > 300 && refusals > 300, "{paths} paths, {refusals} refusals");
}

#[test]
fn a_goal_that_waits_for_a_late_input_is_planned_when_it_comes() {
    let mut bench = Bench::with_lidar("");
    let id = bench.ask(5.0, 3.0);
    bench.wait(0.9);
    assert!(bench.reply(id).is_none());
    bench.see(0, EYE, &[]);
    assert!(bench.reply(id).unwrap().result.is_ok());
}

#[test]
fn a_sensor_that_speaks_now_and_then_or_is_optional_holds_no_goal_up() {
    let layers = Bench::lidar_layers("");
    for (costmap, planner, is_planned) in [
        ("", "", false),
        ("seen.lidar.intermittent: true", "", true),
        ("", "optional_inputs: [lidar]", true),
    ] {
        let mut bench = Bench::without_map(&format!("{layers} {costmap}"), planner);
        bench.map(room(&[]));
        assert_eq!(bench.plan(5.0, 3.0).is_ok(), is_planned);
        for _ in 0..20 {
            bench.see(0, EYE, &[]);
            bench.wait(0.1);
        }
        bench.wait(12.0);
        assert_eq!(bench.plan(5.0, 3.0).is_ok(), is_planned);
    }
}

#[test]
fn nothing_is_planned_without_a_layer_that_the_node_cannot_run() {
    let layers = "plugins: [static_layer, sonar], sonar.plugin: nav2_costmap_2d::RangeSensorLayer";
    let refusal = Bench::in_nav2(layers).plan(5.0, 3.0).unwrap_err().to_string();
    assert!(refusal.contains("`sonar`"), "{refusal}");
    let mut bench = Bench::without_map(layers, "optional_inputs: [sonar]");
    bench.map(room(&[]));
    assert!(bench.plan(5.0, 3.0).is_ok());
}

#[test]
fn a_source_without_a_greatest_height_sees_as_high_as_its_layer() {
    let mut bench = Bench::in_nav2(
        "plugins: [static_layer, seen], seen: {plugin: ObstacleLayer, observation_sources: lidar}",
    );
    bench.see(0, EYE, &face(3.02, 2.51, 3.49, 0.4));
    assert!(bench.avoids([3.0, 2.5, 3.05, 3.5]));
}

#[test]
fn a_replan_that_runs_out_of_time_leaves_the_robot_its_safe_path() {
    let mut bench = Bench::alone("timeout: 1.0");
    bench.place("base_link", [1.0, 3.0, 0.0], 0.0);
    bench.map(room(&[[3.0, 2.0, 3.1, 4.0]]));
    bench.send(Event::Goal { robot: 0, pose: at(5.0, 3.0) });
    bench.wait(0.5);
    assert!(bench.routes.last().unwrap().result.is_ok());
    bench
        .service
        .change_settings([("timeout".into(), wideberth_settings::Value::Float(1e-9))])
        .unwrap();
    // The wall goes, so a better path is looked for.
    bench.map(room(&[]));
    bench.wait(5.0);
    assert!(bench.routes.iter().all(|answer| answer.result.is_ok()), "{:?}", bench.log);
}
