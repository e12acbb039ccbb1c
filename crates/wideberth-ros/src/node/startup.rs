//! Reads the parameters, wires the node up, and takes it down again.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context as _, Result};
use r2r::{Context, Node};
use tokio::sync::mpsc;
use wideberth_core::OccupancyGrid;
use wideberth_map::MapFile;
use wideberth_service::{Event, Service};
use wideberth_settings::{Level, ParameterFile, Settings, Value};

use crate::arguments::{Arguments, COSTMAP_NODE};
use crate::decoder::Decoder;
use crate::driver::{self, Inputs};
use crate::engine::{self, Engine};
use crate::listener::Listener;
use crate::log::{self, log};
use crate::nav2::{Nav2, Navigators};
use crate::parameters::{self, Owner};
use crate::publishers::Publishers;
use crate::workers::Workers;
use crate::{collisions, coverage, get_plan, roster, subscriptions};

/// How long the threads that spin ROS get to leave the graph.
const FAREWELL: Duration = Duration::from_millis(500);

pub(crate) async fn run() -> Result<()> {
    let arguments = Arguments::of_this_process();
    arguments.shield_costmap_node()?;
    let context = Context::create().context("cannot start ROS 2 with these arguments")?;
    let (mut node, mut settings) = create_node(&context, &arguments.parameters()?)?;
    log::start(&mut node, arguments.wants_rosout())?;
    if settings.wiring.use_sim_time {
        node.get_time_source().enable_sim_time(&mut node)?;
    }
    let (files, own_map) = load_files(&mut settings)?;

    // A full queue holds its sender back, which keeps memory flat under a flood.
    let (calls, called) = mpsc::channel(256);
    let (decodes, decoded) = mpsc::channel(2);
    let (finishes, finished) = mpsc::unbounded_channel();
    let decoder = Decoder::default();
    let mut listener = Listener::new(node);
    subscriptions::subscribe(&settings, &mut listener, &calls, &decoder)?;
    parameters::serve(&mut listener, &calls, Owner::Planner)?;
    engine::serve_later(&mut listener, &calls, "get_plan", get_plan::handle)?;
    let own = calls.clone();
    engine::serve_later(&mut listener, &calls, "get_coverage", move |engine, call| {
        coverage::handle(engine, &own, call)
    })?;
    #[cfg(opennav_coverage)]
    crate::nav2::serve_coverage(&mut listener, &calls)?;
    let publishers = Publishers::new(&mut listener.node, &settings, own_map)?;
    let fleet = roster::first_fleet(&mut listener, &calls, &settings)?;
    let workers = Workers::new(settings.robots.len(), finishes)?;
    let mut engine =
        Engine::new(Service::new(settings), &listener.node, publishers, fleet, workers);
    engine.navigators = Navigators::new(&mut listener, &calls, engine.service.settings())?;
    files.into_iter().for_each(|event| engine.handle(event));

    let wiring = engine.service.settings().wiring.clone();
    let nav2 = wiring.nav2.then(|| Nav2::new(&mut listener, &calls, &mut engine)).transpose()?;
    let mut threads = Vec::new();
    if wiring.nav2 && !wiring.external_costmap {
        let namespace =
            format!("{}/{COSTMAP_NODE}", listener.node.namespace()?.trim_end_matches('/'));
        let mut costmap = Listener::new(Node::create(context, COSTMAP_NODE, &namespace)?);
        parameters::serve(&mut costmap, &calls, Owner::Costmap)?;
        threads.push(costmap.spawn(calls.clone())?);
    }
    let collision = collisions::first(listener.errands(), engine.service.settings().clone());
    threads.push(listener.spawn(calls)?);
    decoder.spawn(decodes)?;
    let outcome = tokio::select! {
        outcome = driver::run(engine, nav2, Inputs { calls: called, decoded, finished }) => outcome,
        error = collision => Err(error),
    };
    if tokio::time::timeout(FAREWELL, futures::future::join_all(threads)).await.is_err() {
        log(Level::Warn, "leaving while a large message is still being read");
        // A usual exit would destroy the middleware under the thread that still uses it, which aborts.
        signal_hook::low_level::exit(report(&outcome).into());
    }
    outcome
}

/// Prints an error, and gives the exit code.
pub(crate) fn report(outcome: &Result<()>) -> u8 {
    let Err(error) = outcome else { return 0 };
    eprintln!("error: {error:#}");
    2
}

/// Under Nav2 the node is `planner_server`, unless it was given another name.
fn create_node(context: &Context, parameters: &ParameterFile) -> Result<(Node, Settings)> {
    let create = |name: &str, nav2: bool| {
        let node = Node::create(context.clone(), name, "").context("cannot create the node")?;
        let settings = Settings::for_node(parameters, &node.fully_qualified_name()?, nav2);
        anyhow::Ok((node, settings.context("bad parameter")))
    };
    let (mut node, mut settings) = create("wideberth", false)?;
    let is_nav2 =
        parameters.for_node(&node.fully_qualified_name()?).get("nav2").and_then(Value::flag)
            == Some(true);
    if is_nav2 && node.name()? == "wideberth" {
        drop(node);
        (node, settings) = create("planner_server", true)?;
    }
    Ok((node, settings?))
}

/// The events for the zones, the masks and the map that parameters name, and that map.
fn load_files(settings: &mut Settings) -> Result<(Vec<Event>, Option<OccupancyGrid>)> {
    let load = |path: Option<&Path>| {
        let map = path.map(wideberth_map::read_map).transpose()?;
        map.iter().flat_map(|map| &map.warnings).for_each(|warning| log(Level::Warn, warning));
        anyhow::Ok(map)
    };
    let wiring = &settings.wiring;
    let map = load(wiring.map_file.as_deref())?;
    let keep_out = load(wiring.keep_out.as_deref())?.map(MapFile::into_values);
    let cost_mask = load(wiring.cost_mask.as_deref())?.map(MapFile::into_values);
    if let Some(map) = &map {
        *settings = settings.for_map_file(map)?;
    }
    let map = map.map(MapFile::into_values);
    let mut events = vec![Event::Zones(settings.read_zones()?)];
    events.extend(Event::of_files(map.clone(), keep_out, cost_mask));
    Ok((events, map))
}
