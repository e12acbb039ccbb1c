//! Reads the parameters, wires the node up, and takes it down again.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context as _, Result};
use r2r::{Context, Node};
use tokio::sync::mpsc;
use wideberth_core::OccupancyGrid;
use wideberth_ros::service::{Event, Service};
use wideberth_ros::settings::{Level, ParameterFile, Parameters, Settings, Value};

use crate::driver::{Driver, log};
use crate::listener::Listener;
use crate::publishers::Publishers;
use crate::{nav2, parameters, subscriptions};

/// How long the threads that spin ROS get to leave the graph.
const FAREWELL: Duration = Duration::from_millis(500);

pub(crate) async fn run() -> Result<()> {
    let context = Context::create().context("cannot start ROS 2 with these arguments")?;
    let (mut node, settings) = create_node(&context)?;
    if settings.wiring.use_sim_time {
        node.get_time_source().enable_sim_time(&mut node)?;
    }
    let logger = node.logger().to_owned();
    let (files, own_map) = load_files(&settings, &logger)?;

    // r2r decodes inside `spin_once`, so large messages get a node and a thread of their own.
    let bulk_node = Node::create(context, &format!("_wideberth_maps_{}", std::process::id()), "")?;
    let (mut control, mut bulk) = (Listener::new(node), Listener::new(bulk_node));
    subscriptions::subscribe(&settings, &mut control, &mut bulk, &logger)?;
    parameters::serve(&mut control)?;
    control.serve::<r2r::nav_msgs::srv::GetPlan::Service>("get_plan", Driver::get_plan)?;
    let nav2 =
        settings.wiring.nav2.then(|| nav2::Nav2::new(&mut control, &settings)).transpose()?;
    let publishers = Publishers::new(&mut control.node, &settings, own_map.as_ref())?;
    drop(own_map);

    let mut driver = Driver::new(Service::new(settings), &control.node, publishers, nav2)?;
    files.into_iter().for_each(|event| driver.handle(event));
    // A full queue holds its listener back, which keeps memory flat under a flood.
    let ((control_sender, controls), (bulk_sender, bulks)) = (mpsc::channel(256), mpsc::channel(2));
    let threads = [control.spawn(control_sender, true)?, bulk.spawn(bulk_sender, false)?];
    driver.run(controls, bulks).await?;
    let left = tokio::time::timeout(FAREWELL, futures::future::join_all(threads)).await;
    if left.is_err() {
        log(&logger, Level::Warn, "leaving while a large message is still being read");
    }
    Ok(())
}

/// Under Nav2 the node is `planner_server`, unless it was given another name.
fn create_node(context: &Context) -> Result<(Node, Settings)> {
    let create = |name: &str, nav2: bool| {
        let node = Node::create(context.clone(), name, "").context("cannot create the node")?;
        let (mut own, costmap) = given_parameters(&node)?;
        own.extend(nav2.then(|| ("nav2".into(), Value::Bool(true))));
        anyhow::Ok((node, own, costmap))
    };
    let (mut node, mut own, mut costmap) = create("wideberth", false)?;
    if own.get("nav2") == Some(&Value::Bool(true)) && node.name()? == "wideberth" {
        drop(node);
        (node, own, costmap) = create("planner_server", true)?;
    }
    Ok((node, Settings::new(own, costmap).context("bad parameter")?))
}

/// The node's parameters, and those of Nav2's global costmap.
///
/// r2r sees neither that section nor one under a namespace, so the files are read again here.
fn given_parameters(node: &Node) -> Result<(Parameters, Parameters)> {
    let (name, arguments): (_, Vec<_>) =
        (node.fully_qualified_name()?, std::env::args_os().collect());
    let (mut own, mut costmap) = (Parameters::new(), Parameters::new());
    let mut everyones = Parameters::new();
    for pair in arguments.windows(2).filter(|pair| pair[0] == "--params-file") {
        let file = ParameterFile::read(pair[1].as_ref())?;
        own.extend(file.for_node(&name));
        costmap.extend(file.for_node(&Settings::costmap_node(&name)));
        everyones.extend(file.for_node("/any_node"));
    }
    let from_rcl: Parameters = {
        let loaded =
            node.params.lock().map_err(|_| anyhow::anyhow!("the parameters' lock is poisoned"))?;
        loaded
            .iter()
            .filter_map(|(name, parameter)| {
                Some((name.clone(), parameters::from_rcl(&parameter.value)?))
            })
            .collect()
    };
    // Where r2r missed the node's own section, it must not put the wildcard's value over that.
    let overrides = from_rcl.into_iter().filter(|(name, value)| everyones.get(name) != Some(value));
    own.extend(overrides);
    costmap.retain(|name, value| everyones.get(name) != Some(value) || !own.contains_key(name));
    Ok((own, costmap))
}

/// The events for the masks and the map that parameters name, and that map.
fn load_files(settings: &Settings, logger: &str) -> Result<(Vec<Event>, Option<OccupancyGrid>)> {
    let load = |path: Option<&Path>| {
        let Some(map) = path.map(wideberth_map::read_map).transpose()? else { return Ok(None) };
        map.warnings.iter().for_each(|warning| log(logger, Level::Warn, warning));
        anyhow::Ok(Some(map.grid))
    };
    let wiring = &settings.wiring;
    let map = load(wiring.map_file.as_deref())?;
    let (keep_out, cost_mask) =
        (load(wiring.keep_out.as_deref())?, load(wiring.cost_mask.as_deref())?);
    Ok((Event::of_files(map.clone(), keep_out, cost_mask), map))
}
