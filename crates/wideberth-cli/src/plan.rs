use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use wideberth_core::{PathShape, Planner, Pose, Request};
use wideberth_site::{Place, Record, Setup, Spot, face_at_waypoints, illustrate, request};

use crate::flags::PlanFlags;
use crate::loading::{load_setup, make_round};
use crate::options::{Crop, MAP_OR_SITE, RobotFlags, SPOT, picture_name};
use crate::report;

const MOST_WATCHED: usize = 4096 * 4096;

/// Plan one path, or learn why there is none
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wideberth plan office.yaml --start 2,2 --goal 21,13,1.57 --picture path.png
  wideberth plan site.yaml --start lobby --goal lab --robot tug
  wideberth plan office.yaml --start 2,2,0 --goal 21,13,0 --footprint '[[0.6,0.3],[-0.2,0.3],[-0.2,-0.3],[0.6,-0.3]]' --turning-radius 0.8
  wideberth plan office.yaml --start 2,2 --via 12,8 --goal 21,13 --params nav2_params.yaml --json")]
pub(crate) struct Arguments {
    #[command(flatten)]
    trip: Trip,
    /// A place to pass on the way; repeat it for several
    #[arg(long, value_name = SPOT, allow_hyphen_values = true)]
    via: Vec<Spot>,
    /// Draw the map and the path, or the failure, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = picture_name)]
    pub(crate) picture: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    robot: RobotFlags,
    #[command(flatten)]
    planning: PlanFlags,
}

/// A map, and a start and a goal on it.
#[derive(clap::Args)]
pub(crate) struct Trip {
    #[arg(value_name = "MAP_OR_SITE", help = MAP_OR_SITE)]
    pub(crate) map: PathBuf,
    /// Where the robot is [default: the S of ASCII art]
    #[arg(long, value_name = SPOT, allow_hyphen_values = true)]
    start: Option<Spot>,
    /// Where it should end [default: the G of ASCII art]
    #[arg(long, value_name = SPOT, allow_hyphen_values = true)]
    goal: Option<Spot>,
    #[command(flatten)]
    crop: Crop,
}

impl Trip {
    /// For watching searches, whose paths stay as the grid has them unless a shape is given.
    pub(crate) fn load_to_watch(
        &self,
        robot: &RobotFlags,
        mut planning: PlanFlags,
    ) -> Result<(Setup, Request)> {
        planning.suggest("shape", PathShape::Grid.name());
        let mut setup = self.load(robot, &planning)?;
        let cells = setup.map.grid.cells().len();
        ensure!(
            cells <= MOST_WATCHED,
            "{}: {cells} cells are past the limit of {MOST_WATCHED} for watching a search",
            self.map.display()
        );
        if setup.costmap.robot.steers() {
            const WHY: &str = "only the search for a disc can be watched";
            ensure!(!robot.describe_steering(), WHY);
            make_round(&mut setup, WHY);
        }
        let request = self.request(&[], &setup)?;
        Ok((setup, request))
    }

    fn load(&self, robot: &RobotFlags, planning: &PlanFlags) -> Result<Setup> {
        let mut setup = load_setup(&self.map, robot, planning)?;
        self.crop.apply(&mut setup)?;
        Ok(setup)
    }

    fn request(&self, via: &[Place], setup: &Setup) -> Result<Request> {
        let end = |flag: &str, given: &Option<Spot>, marked: Option<Pose>| match given {
            Some(spot) => spot.on(&setup.zones).with_context(|| format!("--{flag}")),
            None => (marked.map(|pose| Place { pose, has_yaw: false }))
                .with_context(|| format!("--{flag} X,Y is needed")),
        };
        let start = end("start", &self.start, setup.map.start)?;
        Ok(request(start, via, end("goal", &self.goal, setup.map.goal)?, setup.plan))
    }
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    let setup = arguments.trip.load(&arguments.robot, &arguments.planning)?;
    let via = arguments.via.iter().map(|spot| spot.on(&setup.zones));
    let via = via.collect::<Result<Vec<_>, _>>().context("--via")?;
    let request = arguments.trip.request(&via, &setup)?;
    let costmap = setup.build_costmap()?;
    let mut outcome = Planner::new().plan(&costmap, &request);
    if let (Ok(plan), false) = (&mut outcome, setup.costmap.robot.steers()) {
        face_at_waypoints(plan, &via);
    }
    if arguments.json {
        report::json_line(out, &Record::on(&setup, &outcome))?;
    } else {
        report::text(out, &setup, &costmap, &outcome)?;
    }
    if let Some(path) = &arguments.picture {
        illustrate(setup.picture(&costmap), &setup, &request, &outcome).save(path)?;
    }
    Ok(outcome.is_ok())
}
