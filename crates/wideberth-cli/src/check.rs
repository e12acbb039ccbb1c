use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use wideberth_map::{Picture, read_path};

use crate::flags::PlanFlags;
use crate::options::{RobotFlags, picture_name};
use crate::report::{self, Obstacle};
use crate::setup::Setup;

/// Measure the exact clearance of any planner's path
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wideberth check office.yaml path.csv --radius 0.25 --picture worst.png"
)]
pub(crate) struct Arguments {
    /// A map_server YAML, a Moving AI .map, or ASCII art in a .txt
    map: PathBuf,
    /// A CSV with the columns x and y, or the JSON of `wideberth plan`
    path: PathBuf,
    /// Draw the path and its worst place, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = picture_name)]
    picture: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    robot: RobotFlags,
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    let setup = Setup::load(&arguments.map, &arguments.robot, &PlanFlags::default())?;
    let points = read_path(&arguments.path)?;
    let costmap = setup.build_costmap()?;
    let nearest = costmap.clearance(points.iter().copied());
    let safe = costmap.is_safe(points.iter().copied());
    let length = points.windows(2).fold(0.0, |sum, leg| sum + (leg[1] - leg[0]).norm());
    let worst = nearest.map_or("no obstacles".into(), |nearest| {
        match costmap.geometry().cell_at(nearest.at) {
            Some(_) => {
                format!("clearance {:.3} m at {}", nearest.distance, report::place(nearest.at))
            }
            None => format!("it leaves the map at {}", report::place(nearest.at)),
        }
    });
    let verdict = if safe { "safe" } else { "NOT SAFE" };
    let text = format!(
        "{verdict} for a radius of {} m: {worst}; length {length:.2} m, {}",
        setup.costmap.radius,
        report::counted(points.len(), "pose")
    );
    let text = report::in_unit(&text, setup.unit());
    if arguments.json {
        let record = serde_json::json!({
            "safe": safe,
            "min_clearance": nearest.map(|nearest| nearest.distance),
            "at": nearest.map(|nearest| [nearest.at.x, nearest.at.y]),
            "obstacle": nearest.as_ref().map(Obstacle::from),
            "length": length,
        });
        report::json_line(out, &record)?;
    } else {
        writeln!(out, "{text}")?;
    }
    if let Some(file) = &arguments.picture {
        let picture =
            setup.picture(&costmap).path(points.iter().copied(), Picture::BLUE, true).caption(text);
        let picture = picture.robot(points[0], Picture::GREEN, "start").robot(
            points[points.len() - 1],
            Picture::PURPLE,
            "goal",
        );
        nearest
            .iter()
            .filter(|_| !safe)
            .fold(picture, |picture, nearest| picture.ring(nearest.at, ""))
            .save(file)?;
    }
    Ok(safe)
}
