use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use wideberth_core::Pose;
use wideberth_map::{Picture, read_path};
use wideberth_offline::Obstacle;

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
    let poses = if setup.costmap.steers() { file.poses()? } else { None };
    if poses.is_none() && setup.costmap.steers() {
        ensure!(
            !arguments.robot.describe_steering(),
            "{}: a robot that steers needs x, y and yaw for each pose",
            arguments.path.display()
        );
        make_round(&mut setup, "the path has no yaws");
    }
    let poses =
        poses.unwrap_or_else(|| file.points.iter().map(|at| Pose::new(at.x, at.y, 0.0)).collect());
    let robot = &setup.costmap;
    let costmap = setup.build_costmap()?;
    let nearest = costmap.swept_clearance(&poses);
    let safe = costmap.is_swept_safe(&poses);
    let positions = || poses.iter().map(|pose| pose.position);
    let wrong_way = costmap.wrong_way(positions());
    let passage = costmap.passage(&poses);
    let undrivable = robot.first_undrivable(&poses);
    let length =
        poses.windows(2).fold(0.0, |sum, leg| sum + (leg[1].position - leg[0].position).norm());
    let worst = nearest.map_or("no obstacles".into(), |nearest| {
        match costmap.geometry().cell_at(nearest.at) {
            Some(_) => {
                format!("clearance {:.3} m at {}", nearest.distance, report::place(nearest.at))
            }
            None => format!("it leaves the map at {}", report::place(nearest.at)),
        }
    });
    let verdict = if safe { "safe" } else { "NOT SAFE" };
    let size = match robot.outline() {
        Some(_) => "the footprint".into(),
        None => format!("a radius of {} m", robot.radius),
    };
    let driving = undrivable.map_or(String::new(), |(index, fault)| {
        format!("; NOT DRIVABLE: {fault} at {}", report::place(poses[index].position))
    });
    let direction = wrong_way.as_ref().map_or(String::new(), |wrong| {
        format!(
            "; it runs against the one-way zone `{}` at {}",
            wrong.zone,
            report::place(wrong.at)
        )
    });
    let count = report::counted(poses.len(), "pose");
    let text =
        format!("{verdict} for {size}: {worst}; length {length:.2} m, {count}{direction}{driving}");
    let text = setup.worded(&text);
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
            "wrong_way": wrong_way.as_ref().map(|wrong| serde_json::json!({"zone": wrong.zone, "at": [wrong.at.x, wrong.at.y]})),
        });
        report::json_line(out, &record)?;
    } else {
        writeln!(out, "{text}")?;
    }
    if let Some(file) = &arguments.picture {
        let mut picture = setup.picture(&costmap).swept(&poses, Picture::BLUE).caption(text);
        picture = picture.body(poses[0], Picture::GREEN, "start").body(
            poses[poses.len() - 1],
            Picture::PURPLE,
            "goal",
        );
        if let Some(wrong) = &wrong_way {
            picture = picture.ring(wrong.at, "wrong way");
        }
        let least = if robot.steers() { 0.0 } else { robot.enclosing_radius() };
        if let Some(nearest) = nearest.filter(|nearest| !safe && nearest.distance <= least) {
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
