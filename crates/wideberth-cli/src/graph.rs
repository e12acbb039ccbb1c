use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use wideberth_core::Algorithm;
use wideberth_map::{Error, figure, read_graph_with};
use wideberth_settings::Profile;

use crate::flags::{Flags, RankingFlags};
use crate::loading::note;
use crate::options::{GraphFlags, choice};
use crate::report;

/// Search a graph of waypoints and lanes, or of adjacent polygons
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wideberth graph lanes.yaml --from dock --to packing --algorithm dijkstra"
)]
pub(crate) struct Arguments {
    /// A graph of ours in YAML, Nav2's GeoJSON, a building or a nav graph of Open-RMF, or LIF
    graph: PathBuf,
    /// The place to start from
    #[arg(long, value_name = "NAME")]
    from: String,
    /// The place to reach
    #[arg(long, value_name = "NAME")]
    to: String,
    /// The search to run; jps needs a grid, so astar runs in its place
    #[arg(long, value_name = "NAME", default_value = "astar", ignore_case = true, value_parser = choice::<Algorithm>(Algorithm::NAMES))]
    algorithm: Algorithm,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    part: GraphFlags,
    #[command(flatten)]
    ranking: Flags<RankingFlags>,
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    let mut profile = Profile::default();
    profile.apply(&arguments.ranking.given)?;
    let options = profile.plan.search;
    let graph = read_graph_with(&arguments.graph, &arguments.part.choice(), note)?;
    let number =
        |name: &str| graph.number(name).map_err(|cause| Error::new(&arguments.graph, cause));
    let way = graph.roadmap.search(
        number(&arguments.from)?,
        number(&arguments.to)?,
        arguments.algorithm,
        &options,
    )?;
    let (record, text) = match &way {
        Some(way) => {
            let names: Vec<&str> = way.places.iter().map(|&place| &*graph.names[place]).collect();
            let doubt = if way.optimal { "" } else { "; not guaranteed optimal" };
            (
                json!({ "status": "ok", "path": names, "cost": way.cost, "optimal": way.optimal, "expanded": way.expanded }),
                format!(
                    "ok: {}; cost {}, {} expanded{doubt}",
                    names.join(" -> "),
                    figure(way.cost, 3),
                    way.expanded
                ),
            )
        }
        None => {
            let message = format!("no lanes lead from {} to {}", arguments.from, arguments.to);
            (json!({ "status": "no_path", "message": message }), format!("no_path: {message}"))
        }
    };
    match arguments.json {
        true => report::json_line(out, &record)?,
        false => writeln!(out, "{text}")?,
    }
    Ok(way.is_some())
}
