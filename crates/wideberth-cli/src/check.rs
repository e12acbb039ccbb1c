use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use wideberth_core::{Path, Pose, Rule, check, passage};
use wideberth_map::{Picture, read_path};
use wideberth_site::Obstacle;

use crate::flags::PlanFlags;
use crate::loading::{load_setup, make_round, note};
use crate::options::{RobotFlags, picture_name};
use crate::report;

/// Measure the exact clearance of any planner's path
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wideberth check office.yaml path.csv --radius 0.25 --picture worst.png"
)]
pub(crate) struct Arguments {
    /// A map_server YAML, a Moving AI .map, or ASCII art in a .txt
    map: PathBuf,
    /// A CSV with the columns x and y, and yaw for a robot that steers, or the JSON of `wideberth plan`
    path: PathBuf,
    /// Draw the path and its worst place, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = picture_name)]
    pub(crate) picture: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    robot: RobotFlags,
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    let mut setup = load_setup(&arguments.map, &arguments.robot, &PlanFlags::default())?;
    let file = read_path(&arguments.path, note)?;
    let poses = if setup.costmap.robot.steers() { file.poses()? } else { None };
    if poses.is_none() && setup.costmap.robot.steers() {
        ensure!(
            !arguments.robot.describe_steering(),
            "{}: a robot that steers needs x, y and yaw for each pose",
            arguments.path.display()
        );
        make_round(&mut setup, "the path has no yaws");
    }
    let poses =
        poses.unwrap_or_else(|| file.points.iter().map(|at| Pose::new(at.x, at.y, 0.0)).collect());
    let robot = &setup.costmap.robot;
    let costmap = setup.build_costmap()?;
    let path = Path::new(poses);
    let (poses, length) = (&path.poses, path.length());
    let verdict = check(&costmap, &path, false);
    let (nearest, safe) = (verdict.clearance, verdict.is_safe());
    let passage = passage(&costmap, poses, robot.speed);
    let (mut collides, mut wrong_way, mut undrivable) = (false, None, None);
    for violation in &verdict.violations {
        match &violation.rule {
            Rule::OneWay(zone) => wrong_way = Some((zone, violation.at)),
            Rule::Undrivable(fault) => undrivable = Some((violation.index, fault)),
            _ => collides = true,
        }
    }
    let unit = setup.unit();
    let worst = nearest.map_or("no obstacles".into(), |nearest| {
        match costmap.geometry().cell_at(nearest.at) {
            Some(_) => {
                format!("clearance {:.3} {unit} at {}", nearest.distance, report::place(nearest.at))
            }
            None => format!("it leaves the map at {}", report::place(nearest.at)),
        }
    });
    let verdict = if safe { "safe" } else { "NOT SAFE" };
    let size = match robot.outline() {
        Some(_) => "the footprint".into(),
        None => format!("a radius of {} {unit}", robot.radius),
    };
    let driving = undrivable.map_or(String::new(), |(index, fault)| {
        format!("; NOT DRIVABLE: {fault} at {}", report::place(poses[index].position))
    });
    let direction = wrong_way.map_or(String::new(), |(zone, at)| {
        format!("; it runs against the one-way zone `{zone}` at {}", report::place(at))
    });
    let count = report::counted(poses.len(), "pose");
    let text = format!(
        "{verdict} for {size}: {worst}; length {length:.2} {unit}, {count}{direction}{driving}"
    );
    if arguments.json {
        let record = serde_json::json!({
            "safe": safe,
            "drivable": undrivable.is_none(),
            "min_clearance": nearest.map(|nearest| nearest.distance),
            "at": nearest.map(|nearest| [nearest.at.x, nearest.at.y]),
            "obstacle": nearest.as_ref().map(Obstacle::from),
            "length": length,
            "duration": passage.duration,
            "zones": passage.zones,
            "wrong_way": wrong_way.map(|(zone, at)| serde_json::json!({"zone": zone, "at": [at.x, at.y]})),
        });
        report::json_line(out, &record)?;
    } else {
        writeln!(out, "{text}")?;
    }
    if let Some(file) = &arguments.picture {
        let mut picture = setup.picture(&costmap).swept(poses, Picture::BLUE).caption(text);
        picture = picture.body(poses[0], Picture::GREEN, "start").body(
            poses[poses.len() - 1],
            Picture::PURPLE,
            "goal",
        );
        if let Some((_, at)) = wrong_way {
            picture = picture.ring(at, "wrong way");
        }
        if let Some(nearest) = nearest.filter(|_| collides) {
            let pose = nearest.yaw.map(|yaw| Pose::new(nearest.at.x, nearest.at.y, yaw));
            picture = pose
                .into_iter()
                .fold(picture, |picture, pose| picture.body(pose, Picture::RED, ""))
                .ring(nearest.at, "");
        }
        if let Some((index, fault)) = undrivable {
            picture = picture.ring(poses[index].position, fault.to_string());
        }
        picture.save(file)?;
    }
    Ok(safe && undrivable.is_none())
}
