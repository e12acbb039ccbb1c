//! `wideberth replay`: a recording, fed to the same service that the node runs.

mod bag;
mod clock;
mod gaps;
mod goals;
mod listing;
mod moment;
mod nav2_log;
mod player;
mod topics;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use wideberth_map::MapFile;
use wideberth_service::{Event, Service};
use wideberth_settings::{Given, Parameters, Settings, Value};

use self::clock::When;
use self::listing::Listing;
use self::player::Player;
use crate::flags::{CostFlags, Flags};
use crate::loading::load_map;
use crate::options::{Crop, picture_name};

/// Plan the goals of a rosbag2 recording again, and check the paths in it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wideberth replay run_07/ --params nav2_params.yaml
  wideberth replay run_07/ --params nav2_params.yaml --at 14:32:05 --picture stuck.png --scenario stuck.yaml")]
pub(crate) struct Arguments {
    /// A bag's folder, or one .mcap or .db3 file
    bag: PathBuf,
    /// The node's parameter file, or Nav2's [default: the node's defaults, with scans from `scan`]
    #[arg(long, value_name = "FILE")]
    params: Option<PathBuf>,
    /// A map's file, in place of the bag's map
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// A site file, in place of the one that the parameters name
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// A zone file, in place of the one that the parameters name
    #[arg(long, value_name = "FILE")]
    zones: Option<PathBuf>,
    /// A sensor, a layer or a mask that the parameters name, to plan without; repeat it for several
    #[arg(long, value_name = "NAME")]
    optional_input: Vec<String>,
    /// The stamps are a simulator's, as `use_sim_time` in the parameters says too
    #[arg(long)]
    sim_time: bool,
    /// The namespace that the planner ran in
    #[arg(long, default_value = "")]
    namespace: String,
    /// Read the planner's topic FROM from the bag's topic TO; repeat it for several
    #[arg(long, value_name = "FROM:=TO", value_parser = remapping)]
    remap: Vec<(String, String)>,
    /// Stop at this moment, and plan there: seconds from the start, or the end of a minute or a second of the day, such as 14:32:05
    #[arg(long, value_name = "TIME")]
    at: Option<When>,
    /// The goal to draw or to write out, counted from 1
    #[arg(long, value_name = "N")]
    goal: Option<usize>,
    /// Draw that moment with what was sensed, as .png or .svg. Without --at, it is the first failure
    #[arg(long, value_name = "FILE", value_parser = picture_name)]
    picture: Option<PathBuf>,
    #[command(flatten)]
    crop: Crop,
    /// Write that moment as a scenario file, with its map beside it
    #[arg(long, value_name = "FILE")]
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

impl Arguments {
    fn is_simulated(&self, settings: &Settings) -> bool {
        self.sim_time || settings.wiring.use_sim_time
    }

    pub(crate) fn outputs(&self) -> Vec<PathBuf> {
        let written = self.scenario.iter().flat_map(|path| moment::files_of(path));
        let with_images = written.flat_map(|path| [path.with_extension("pgm"), path]);
        with_images.chain(self.picture.clone()).collect()
    }

    fn settings(&self) -> Result<Settings> {
        let amend = |given: &mut Given| {
            given.overrides.clone_from(&self.robot.given);
            self.site.iter().for_each(|path| given.name_file("site", path));
            self.zones.iter().for_each(|path| given.name_file("zones", path));
        };
        let settings = match &self.params {
            Some(path) => Settings::from_file_with(path, amend)?,
            None => {
                // Nobody said that the robot had this sensor, so the bag need not hold it.
                let mut given = Given::default();
                given.own = ["observation_sources", "optional_inputs"]
                    .map(|name| (name.into(), "scan".into()))
                    .into();
                amend(&mut given);
                Settings::from_given(given)?
            }
        };
        let mut changes = Parameters::new();
        // Without the node's parameters it is not known whether stamps were in simulated time.
        if self.params.is_none() || self.is_simulated(&settings) {
            changes.insert("max_transform_age".into(), Value::Float(0.0));
        }
        let more = self.optional_input.iter().filter(|name| !settings.is_optional([name.as_str()]));
        let optional: BTreeSet<&String> =
            settings.node.optional_inputs.iter().chain(more).collect();
        changes.insert(
            "optional_inputs".into(),
            Value::List(optional.into_iter().cloned().map(Value::Text).collect()),
        );
        Ok(settings.changed(changes)?)
    }
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    let mut settings = arguments.settings()?;
    let map = arguments
        .map
        .as_ref()
        .or(settings.wiring.map_file.as_ref())
        .map(|path| load_map(path))
        .transpose()?;
    if let Some(map) = &map {
        settings = settings.for_map_file(map)?;
    }
    let wiring = &settings.wiring;
    let load = |path: Option<&PathBuf>| {
        path.map(|path| load_map(path).map(MapFile::into_values)).transpose()
    };
    let mut files = vec![Event::Zones(settings.read_zones()?)];
    files.extend(Event::of_files(
        map.map(MapFile::into_values),
        load(wiring.keep_out.as_ref())?,
        load(wiring.cost_mask.as_ref())?,
    ));
    let mut player =
        Player::new(arguments, Service::new(settings), Listing::new(out, arguments.json));
    files.into_iter().try_for_each(|event| player.handle(event))?;
    bag::read(&arguments.bag, &mut |message| player.take(&message))?;
    player.finish()
}
