use std::path::Path;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use wideberth_core::{Cell, Costmap, CostmapOptions, OccupancyGrid, Pose, Request};
use wideberth_map::{MapKind, read_map, read_queries};

use crate::generate;

/// A map and its queries.
pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) grid: OccupancyGrid,
    pub(crate) radius: f64,
    pub(crate) requests: Vec<Request>,
    /// The published length of each query, where there is one.
    pub(crate) lengths: Vec<Option<f64>>,
}

pub(crate) fn from_folder(folder: &Path, filter: &str) -> Result<Vec<Case>> {
    let entries = folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let mut cases = Vec::new();
    for path in paths {
        let queries = match path.extension().and_then(|extension| extension.to_str()) {
            Some("yaml") => path.with_extension("csv"),
            Some("map") => path.with_extension("map.scen"),
            _ => continue,
        };
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if queries.exists() && name.contains(filter) {
            let map = read_map(&path)?;
            let queries = read_queries(&queries, &[], drop)?;
            cases.push(Case {
                name,
                grid: map.grid,
                radius: if map.kind == MapKind::MapServer {
                    CostmapOptions::default().robot.radius
                } else {
                    0.0
                },
                requests: queries
                    .iter()
                    .map(|query| Request::new(query.start, query.goal))
                    .collect(),
                lengths: queries.iter().map(|query| query.optimal_length).collect(),
            });
        }
    }
    ensure!(!cases.is_empty(), "{} holds no map with its queries", folder.display());
    Ok(cases)
}

pub(crate) fn generated(filter: &str) -> Result<Vec<Case>> {
    let maps = [
        ("offices", generate::offices(800)),
        ("pillars", generate::pillars()),
        ("warehouse", generate::warehouse()),
    ];
    let case = |(name, grid): (&str, OccupancyGrid)| {
        let costmap = Costmap::new(grid.clone(), &CostmapOptions::default())?;
        let requests = random_requests(&costmap, 100);
        Ok(Case {
            name: name.into(),
            grid,
            radius: costmap.robot().radius,
            lengths: vec![None; requests.len()],
            requests,
        })
    };
    maps.into_iter().filter(|(name, _)| name.contains(filter)).map(case).collect()
}

/// Seeded pairs of connected cell centres.
pub(crate) fn random_requests(costmap: &Costmap, count: usize) -> Vec<Request> {
    let geometry = costmap.geometry();
    let mut rng = Rng::with_seed(7);
    let pose = |cell| Pose::new(geometry.centre(cell).x, geometry.centre(cell).y, 0.0);
    let pairs = std::iter::repeat_with(|| {
        [(); 2].map(|()| Cell::new(rng.usize(..geometry.width()), rng.usize(..geometry.height())))
    });
    let connected =
        pairs.filter(|&[a, b]| costmap.fits(a) && costmap.region(a) == costmap.region(b));
    connected.take(count).map(|[a, b]| Request::new(pose(a), pose(b))).collect()
}
