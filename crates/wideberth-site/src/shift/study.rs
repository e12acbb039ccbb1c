//! Runs the shifts, and tells their results as text, JSON and CSV.

use std::fmt::Write;
use std::path::Path;

use rayon::prelude::*;
use serde_json::{Map, Value, json};
use wideberth_core::{Cancel, Costmap, DispatchOptions};
use wideberth_map::{JobRow, counted, on_one_line};
use wideberth_tasks::{Activity, Job, JobOutcome, Shift, TICK, Workload};

use crate::error::{Error, Result};
use crate::setup::Setup;

const MOST_FLEETS: usize = 50;
const MOST_ROWS: usize = 20_000_000;
/// The text names so many jobs that were not done.
const MOST_NAMED: usize = 10;

pub struct Study {
    pub(super) costmap: Costmap,
    pub(super) jobs: Vec<JobRow>,
    /// In the order in which their sizes were given.
    pub shifts: Vec<Shift>,
}

pub(super) fn robot_name(index: usize) -> String {
    format!("r{}", index + 1)
}

/// The share of all its robots' time that went on something.
pub(super) fn share(shift: &Shift, activity: Activity) -> f64 {
    let seconds: f64 = shift.robots.iter().map(|robot| robot.seconds[activity as usize]).sum();
    seconds / (shift.robots.len() as f64 * TICK * shift.ticks.max(1) as f64)
}

pub(super) fn clock(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    format!("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60)
}

impl Study {
    /// `jobs` were read from `path`. `progress` hears of each job that a fleet finishes.
    pub fn run(
        setup: &Setup,
        path: &Path,
        jobs: Vec<JobRow>,
        sizes: &[usize],
        cancel: Cancel,
        progress: impl Fn() + Sync,
    ) -> Result<Self> {
        wideberth_core::Error::check_range(
            "the number of fleets",
            sizes.len() as f64,
            1.0,
            MOST_FLEETS as f64,
        )?;
        let job = |row: &JobRow| {
            let ([from, to], [release, load, unload]) = (row.places, row.seconds);
            let job = Job { from, to, release, load, unload };
            job.validate()
                .map(|()| job)
                .map_err(|cause| wideberth_map::Error::at(path, row.line, cause))
        };
        let checked = jobs.iter().map(job).collect::<std::result::Result<_, _>>()?;
        let costmap = setup.build_costmap()?;
        let workload = Workload::new(costmap.clone(), setup.plan, checked, cancel)?;
        sizes.iter().try_for_each(|&robots| workload.check_fleet(robots))?;
        let mut options = DispatchOptions::default();
        (options.margin, options.horizon) =
            (setup.settings.node.traffic_margin, setup.settings.node.release_distance);
        let shifts = sizes
            .par_iter()
            .with_max_len(1)
            .map(|&robots| Ok(workload.simulate(robots, options, &progress)?));
        Ok(Self { shifts: shifts.collect::<Result<_>>()?, costmap, jobs })
    }

    /// Whether every fleet did every job.
    pub fn is_complete(&self) -> bool {
        self.shifts.iter().all(|shift| shift.done() == shift.jobs.len())
    }

    /// The shift of the largest fleet.
    pub fn largest(&self) -> &Shift {
        self.shifts.iter().max_by_key(|shift| shift.robots.len()).expect("there is at least one")
    }

    /// Other programs depend on the names.
    pub fn record(&self, shift: &Shift) -> Value {
        let round = |figure: f64| (figure * 1e3).round() / 1e3;
        let job = |(row, outcome): (&JobRow, &JobOutcome)| match outcome {
            JobOutcome::Done(it) => {
                json!({"id": row.id, "status": "ok", "robot": robot_name(it.robot), "picked": round(it.picked), "delivered": round(it.delivered)})
            }
            JobOutcome::Failed(status, reason) => {
                json!({"id": row.id, "status": status, "robot": null, "picked": null, "delivered": null, "message": reason})
            }
        };
        let robots = shift.robots.iter().enumerate().map(|(index, robot)| {
            let mut spent = Map::from_iter([
                ("robot".into(), robot_name(index).into()),
                ("metres".into(), round(robot.metres).into()),
            ]);
            spent.extend(
                Activity::ALL
                    .map(|it| (it.name().into(), round(robot.seconds[it as usize]).into())),
            );
            spent
        });
        let waits = shift
            .waits
            .iter()
            .map(|(at, seconds)| json!({"at": [at.x, at.y], "seconds": round(*seconds)}));
        json!({
            "robots": shift.robots.len(),
            "makespan": round(shift.makespan),
            "jobs_per_hour": round(shift.jobs_per_hour()),
            "free_flow": round(shift.free_flow),
            "jobs": Vec::from_iter(self.jobs.iter().zip(&shift.jobs).map(job)),
            "time": Vec::from_iter(robots),
            "waits": Vec::from_iter(waits),
        })
    }

    /// One line.
    pub fn summary(shift: &Shift) -> String {
        let robots = counted(shift.robots.len(), "robot");
        if shift.done() == 0 {
            return format!("{robots}: no job is done");
        }
        format!(
            "{robots}: {} of {} in {}, {:.1} an hour; that is {:.0}% of free flow, and they wait {:.0}% of the time",
            shift.done(),
            counted(shift.jobs.len(), "job"),
            clock(shift.makespan),
            shift.jobs_per_hour(),
            100.0 * shift.efficiency(),
            100.0 * share(shift, Activity::Waiting),
        )
    }

    /// A line for each of the first jobs that were not done.
    pub fn failures(&self, shift: &Shift) -> Vec<String> {
        let failed = self.jobs.iter().zip(&shift.jobs).filter_map(|(row, outcome)| match outcome {
            JobOutcome::Failed(status, reason) => {
                Some(on_one_line(&format!("{}: {status}: {reason}", row.id)))
            }
            JobOutcome::Done(_) => None,
        });
        let more = (shift.jobs.len() - shift.done()).saturating_sub(MOST_NAMED);
        failed.take(MOST_NAMED).chain((more > 0).then(|| format!("and {more} more"))).collect()
    }

    /// A CSV with every robot at every tick.
    pub fn trace(shift: &Shift) -> Result<String> {
        let rows = (shift.ticks + 1) * shift.robots.len();
        if rows > MOST_ROWS {
            return Err(Error::Refused(format!(
                "the trace would have {rows} rows, which is past the limit of {MOST_ROWS}"
            )));
        }
        let mut text = String::from("time,robot,x,y,yaw\n");
        for tick in 0..=shift.ticks {
            for (index, pose) in shift.robots.iter().map(|robot| robot.pose(tick)).enumerate() {
                let (time, at) = (tick as f64 * TICK, pose.position);
                let _ = writeln!(
                    text,
                    "{time:.1},{},{:.4},{:.4},{:.4}",
                    robot_name(index),
                    at.x,
                    at.y,
                    pose.yaw
                );
            }
        }
        Ok(text)
    }
}
