//! From a sensor's message to the finished costmap, through the service that the node runs.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wideberth_core::{Occupancy, Pose};
use wideberth_service::wire::{self, Topic};
use wideberth_service::{Effect, Event, Lane, Now, Service, Stamped};
use wideberth_settings::{Parameters, Settings, Value};

use crate::generate;
use crate::timing::timed;

struct Rig(Service);

impl Rig {
    fn new(parameters: &[(&str, Value)]) -> Result<Self> {
        let own = parameters.iter().map(|(name, value)| ((*name).into(), value.clone()));
        let mut rig = Self(Service::new(Settings::new(own.collect(), Parameters::new())?));
        if !rig
            .0
            .settings()
            .in_effect
            .get("rolling_window")
            .is_some_and(|flag| *flag == Value::Bool(true))
        {
            rig.send(Event::grid(
                wideberth_service::wire::Topic::Map(0),
                "map",
                generate::empty(1000, 1000),
            ));
        }
        Ok(rig)
    }

    fn send(&mut self, event: Event) {
        for effect in self.0.handle(Now::default(), event) {
            match effect {
                Effect::Work(job) if job.lane() == Lane::Map => {
                    job.run().into_iter().for_each(|done| self.send(done))
                }
                _ => {}
            }
        }
    }

    /// Moves the robot, and times one message of a sensor 0.5 m above it.
    fn sense(&mut self, robot: Pose, topic: Topic, message: &[u8]) -> Duration {
        let sensor = Stamped::new("base_link", Duration::ZERO, [0.0, 0.0, 0.5], [0.0; 4]);
        let links = vec![("base_link".into(), Stamped::flat("map", robot)), ("eye".into(), sensor)];
        self.send(Event::Transforms { links, is_static: true });
        timed(|| self.send(wire::decode(topic, message)))
    }

    /// The median time of a message, while the robot drives and turns.
    fn median(&mut self, rounds: usize, topic: Topic, message: &[u8]) -> Result<f64> {
        let pose = |step: usize| Pose::new(10.0 + 0.05 * step as f64, 25.0, 0.02 * step as f64);
        let mut times: Vec<Duration> =
            (0..rounds).map(|step| self.sense(pose(step), topic, message)).collect();
        let costmap = self.0.costmap().context("there is no costmap")?;
        ensure!(costmap.grid().cells().any(|cell| cell == Occupancy::Sensed), "nothing was marked");
        times.sort();
        Ok(1e3 * times[rounds / 2].as_secs_f64())
    }
}

/// A message in CDR from the frame `eye`, whose further fields are all four bytes wide.
fn message(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    let header = [0x100, 0, 0, 4, u32::from_le_bytes(*b"eye\0")];
    header.into_iter().chain(words).flat_map(u32::to_le_bytes).collect()
}

/// 1,080 rays over 270 degrees, to walls from 1 to 4 m away.
fn scan() -> Vec<u8> {
    let limits = [-2.356, 2.356, 0.004_363, 0.0, 0.0, 0.1, 10.0].map(f32::to_bits);
    let ranges = (0..1080).map(|ray| (2.5 + 1.5 * (ray as f32 / 60.0).sin()).to_bits());
    message(limits.into_iter().chain([1080]).chain(ranges).chain([0]))
}

/// A depth camera's 640 x 480 points, on a floor and an uneven wall.
fn cloud() -> Vec<u8> {
    const FLOAT32: u32 = 7;
    let fields = [b'x', b'y', b'z'].into_iter().zip([0, 4, 8]);
    let fields = fields.flat_map(|(name, offset)| [2, name.into(), offset, FLOAT32, 1]);
    let points = (0..640 * 480).flat_map(|pixel| {
        let across = (pixel % 640) as f32 / 400.0 - 0.8;
        let up = (pixel / 640) as f32 / 400.0 - 0.6;
        let wall = 2.2 + 0.8 * (9.0 * across).sin() + 0.2 * (7.0 * up).cos();
        let depth = if up < 0.0 { wall.min(-0.49 / up) } else { wall };
        [depth, depth * across, depth * up].map(f32::to_bits)
    });
    let sizes = [0, 12, 12 * 640, 12 * 640 * 480];
    message([480, 640, 3].into_iter().chain(fields).chain(sizes).chain(points).chain([1]))
}

fn resident_mb() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).context("no VmRSS")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1e3)
}

pub(crate) fn report() -> Result<()> {
    println!("\n## Sensors, from the message to the finished costmap of 1000 × 1000 cells\n");
    let flat = [("observation_sources", "eye".into())];
    println!(
        "- a scan of 1,080 rays: {:.3} ms",
        Rig::new(&flat)?.median(400, Topic::Scan(0), &scan())?
    );
    for kind in ["obstacle", "voxel"] {
        let layer = [
            ("layers", "seen".into()),
            ("seen.type", kind.into()),
            ("seen.observation_sources", "eye".into()),
        ];
        let time = Rig::new(&layer)?.median(20, Topic::Cloud(0), &cloud())?;
        println!("- a cloud of 307,200 points, {kind} layer: {time:.1} ms");
    }
    let side = Value::Float(12.0);
    let window = [
        ("rolling_window", Value::Bool(true)),
        ("width", side.clone()),
        ("height", side),
        flat[0].clone(),
    ];
    let mut rig = Rig::new(&window)?;
    let scan = scan();
    let mut sizes = Vec::new();
    for step in 1..=20_000 {
        rig.sense(
            Pose::new(0.4 * f64::from(step), 0.3 * f64::from(step), 0.6),
            Topic::Scan(0),
            &scan,
        );
        if step % 2000 == 0 {
            sizes.push(format!("{:.1}", resident_mb()?));
        }
    }
    println!("- MB after each kilometre of a rolling window of 12 m: {}", sizes.join(", "));
    Ok(())
}
