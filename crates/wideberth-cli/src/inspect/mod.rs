//! `wideberth inspect`: what a map holds, and what is probably wrong with it.

mod passages;
mod zones;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;
use wideberth_core::Unit;
use wideberth_core::{Cell, Costmap, MAX_RADIUS_CELLS, Objective, Occupancy};
use wideberth_map::{MapKind, Picture, read_map};
use wideberth_site::{Place, Setup};

use self::passages::Passage;
use crate::flags::PlanFlags;
use crate::loading::set_up;
use crate::options::{RobotFlags, picture_name};
use crate::report::{self, counted, place};

/// Describe a map: what the robot can reach, its tightest passages, and likely mistakes
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wideberth inspect office.yaml --radius 0.3 --picture clearance.png"
)]
pub(crate) struct Arguments {
    /// A map_server YAML, a Moving AI .map, or ASCII art in a .txt
    map: PathBuf,
    /// Where the robot is [default: in the largest area]
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    start: Option<Place>,
    /// How many areas and passages of each kind to list
    #[arg(long, value_name = "N", default_value = "5")]
    most: usize,
    /// Draw the clearance, the unreachable areas and the passages, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = picture_name)]
    pub(crate) picture: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    robot: RobotFlags,
}

#[derive(Default, Serialize)]
struct Counts {
    free: usize,
    occupied: usize,
    unknown: usize,
    terrain: usize,
    keep_out: usize,
}

/// Where the robot's centre can be, in one connected piece.
#[derive(Clone, Copy, Serialize)]
struct Region {
    area: f64,
    /// Its roomiest place.
    at: [f64; 2],
    #[serde(skip)]
    label: u32,
    #[serde(skip)]
    room: f64,
}

#[derive(Serialize)]
struct Findings {
    width: usize,
    height: usize,
    resolution: f64,
    origin: [f64; 3],
    cells: Counts,
    radius: f64,
    /// Of a robot that steers.
    #[serde(skip_serializing_if = "Option::is_none")]
    robot_width: Option<f64>,
    reachable: Option<Region>,
    /// The largest first.
    unreachable: Vec<Region>,
    /// Those that the robot fits, the narrowest first.
    tightest: Vec<Passage>,
    /// Those that it does not, the widest first.
    too_narrow: Vec<Passage>,
    warnings: Vec<String>,
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    let mut setup = set_up(read_map(&arguments.map)?, &arguments.robot, &PlanFlags::default())?;
    // Distances must be exact well past the radius, for passages to stand out.
    let options = &mut setup.costmap;
    let resolution = setup.map.grid.geometry().resolution();
    let radius = options.robot.disc_radius();
    let reach = (radius + (20.0 * resolution).max(2.0 * radius))
        .min((MAX_RADIUS_CELLS as f64 - 0.5) * resolution);
    options.objective = Objective::Safe;
    options.inflation_radius = Some(reach);
    let costmap = setup.build_costmap()?;
    let findings = examine(&setup, &costmap, arguments.start)?;
    if arguments.json {
        report::json_line(out, &findings)?;
    } else {
        describe(&findings, arguments.most, setup.unit(), out)?;
    }
    if let Some(file) = &arguments.picture {
        draw(&setup, &costmap, &findings, arguments.most).save(file)?;
    }
    Ok(true)
}

fn examine(setup: &Setup, costmap: &Costmap, start: Option<Place>) -> Result<Findings> {
    let geometry = costmap.geometry();
    let radius = costmap.robot().disc_radius();
    let mut cells = Counts::default();
    let mut regions = BTreeMap::new();
    for (cell, occupancy) in geometry.bounds().cells().zip(costmap.grid().cells()) {
        *match occupancy {
            Occupancy::Free => &mut cells.free,
            Occupancy::Terrain(_) => &mut cells.terrain,
            Occupancy::Unknown => &mut cells.unknown,
            Occupancy::KeepOut => &mut cells.keep_out,
            _ => &mut cells.occupied,
        } += 1;
        // Unknown space that may be crossed is mostly the outdoors, and no part of the site.
        if let Some(label) = costmap.region(cell).filter(|_| occupancy != Occupancy::Unknown) {
            let region = regions.entry(label).or_insert(Region {
                area: 0.0,
                at: [0.0; 2],
                label,
                room: 0.0,
            });
            region.area += geometry.resolution().powi(2);
            if costmap.distance(cell) > region.room {
                region.at = geometry.centre(cell).into();
                region.room = costmap.distance(cell);
            }
        }
    }
    let mut unreachable: Vec<Region> = regions.into_values().collect();
    unreachable.sort_by(|a, b| b.area.total_cmp(&a.area));
    let own = match start.map(|start| start.pose.position) {
        Some(at) => Some(
            geometry
                .cell_at(at)
                .and_then(|cell| costmap.region(cell))
                .with_context(|| format!("the robot does not fit at --start {}", place(at)))?,
        ),
        None => unreachable.first().map(|largest| largest.label),
    };
    let reachable = unreachable.extract_if(.., |region| Some(region.label) == own).next();
    let (tightest, mut too_narrow): (Vec<_>, Vec<_>) = passages::find(costmap)
        .into_iter()
        .partition(|passage| passage.width >= costmap.robot().width() - 1e-6);
    too_narrow.reverse();
    let origin = geometry.origin();
    let home = start.map(|start| start.pose.position).or(reachable.map(|region| region.at.into()));
    let mut warnings = warnings(setup, &cells, reachable.is_some());
    warnings.extend(zones::warnings(costmap, home, setup.unit()));
    Ok(Findings {
        width: geometry.width(),
        height: geometry.height(),
        resolution: geometry.resolution(),
        origin: [origin.position.x, origin.position.y, origin.yaw],
        warnings,
        cells,
        radius,
        robot_width: costmap.robot().steers().then(|| costmap.robot().width()),
        reachable,
        unreachable,
        tightest,
        too_narrow,
    })
}

fn warnings(setup: &Setup, cells: &Counts, fits: bool) -> Vec<String> {
    let geometry = setup.map.grid.geometry();
    let in_metres = setup.map.kind == MapKind::MapServer;
    let usual = [
        (
            !fits,
            "the robot fits nowhere; check the radius, `resolution`, `negate` and the thresholds",
        ),
        (cells.occupied == 0, "no cell is occupied; check `occupied_thresh` and `mode`"),
        (
            in_metres && cells.occupied > cells.free + cells.terrain,
            "more cells are occupied than free; `negate` may be the wrong way round",
        ),
        (
            cells.terrain > cells.occupied,
            "many cells are graded, and can be driven over at a cost; if they are walls, use `mode: trinary`",
        ),
        (
            geometry.origin().yaw != 0.0,
            "the origin has a yaw, which Wideberth honours and Nav2's costmaps ignore",
        ),
        (
            in_metres
                && geometry.resolution() > setup.costmap.robot.radius
                && setup.costmap.robot.radius > 0.0,
            "a cell is wider than the robot's radius; is `resolution` in metres?",
        ),
    ];
    let found =
        usual.into_iter().filter(|(applies, _)| *applies).map(|(_, warning)| warning.into());
    setup.map.warnings.iter().cloned().chain(found).collect()
}

fn describe(findings: &Findings, most: usize, unit: Unit, out: &mut impl Write) -> Result<()> {
    let Findings { width, height, resolution, origin, cells, radius, .. } = findings;
    let [across, up] = [width, height].map(|cells| *cells as f64 * resolution);
    writeln!(
        out,
        "{width} x {height} cells of {resolution}: {across:.2} x {up:.2} {unit}, origin {origin:?}"
    )?;
    let rare = [(cells.terrain, "terrain"), (cells.keep_out, "keep-out")]
        .into_iter()
        .filter(|kind| kind.0 > 0);
    let rare: String = rare.map(|(count, name)| format!(", {count} {name}")).collect();
    writeln!(
        out,
        "{} free, {} occupied, {} unknown{rare}",
        cells.free, cells.occupied, cells.unknown
    )?;
    let region = |region: &Region| {
        let decimals = (-region.area.log10()).ceil().max(2.0) as usize;
        format!("{:.decimals$} {unit}² around {}", region.area, place(region.at.into()))
    };
    let reached = findings.reachable.as_ref().map_or("nothing".into(), region);
    match findings.robot_width {
        Some(width) => writeln!(
            out,
            "\nA robot {width:.2} {unit} wide reaches at most {reached}; `plan` tells whether it can make the turns"
        ),
        None => {
            writeln!(out, "\nThe centre of a robot of radius {radius} {unit} reaches {reached}")
        }
    }?;
    if !findings.unreachable.is_empty() {
        writeln!(
            out,
            "It fits in, but cannot reach, {}:",
            counted(findings.unreachable.len(), "area")
        )?;
        findings
            .unreachable
            .iter()
            .take(most)
            .try_for_each(|each| writeln!(out, "  {}", region(each)))?;
    }
    for (title, passages) in [
        ("The tightest passages that it fits", &findings.tightest),
        ("The widest that it does not", &findings.too_narrow),
    ] {
        if !passages.is_empty() {
            writeln!(out, "{title}:")?;
            passages.iter().take(most).try_for_each(|passage| {
                writeln!(out, "  {:.2} {unit} at {}", passage.width, place(passage.at.into()))
            })?;
        }
    }
    Ok(findings.warnings.iter().try_for_each(|warning| writeln!(out, "warning: {warning}"))?)
}

fn draw<'a>(setup: &Setup, costmap: &'a Costmap, findings: &Findings, most: usize) -> Picture<'a> {
    let own = findings.reachable.map(|region| region.label);
    let options = costmap.options().clone();
    let radius = options.robot.disc_radius();
    let shade = move |cell: Cell| {
        let room = ((costmap.distance(cell) - radius) / (options.reach() - radius)).clamp(0.0, 1.0);
        let darkest = if Some(
            costmap.region(cell).filter(|_| costmap.grid().get(cell) != Occupancy::Unknown)?,
        ) == own
        {
            [60.0, 150.0, 220.0]
        } else {
            [200.0, 110.0, 200.0]
        };
        Some(darkest.map(|channel| (250.0 - (250.0 - channel) * (0.15 + 0.85 * room)) as u8))
    };
    let mut picture = setup.picture(costmap).tint(shade).caption(
        "darker is roomier; blue: reachable; violet: not reachable; amber: too near an obstacle",
    );
    for passage in findings.tightest.iter().take(most) {
        picture = picture.robot(passage.at.into(), Picture::GREEN, format!("{:.2}", passage.width));
    }
    findings.too_narrow.iter().take(most).fold(picture, |picture, passage| {
        picture.ring(passage.at.into(), format!("{:.2}", passage.width))
    })
}
