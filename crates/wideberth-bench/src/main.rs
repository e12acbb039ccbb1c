//! Runs Wideberth and its peers on the same maps and queries in one run, checks that their
//! answers agree, and prints ratios. `scripts/bench` installs the Python peers and calls this.

mod cases;
mod changing;
mod driving;
mod editing;
mod generate;
mod outside;
mod peers;
mod plans;
mod scaling;
mod searches;
mod sensing;
mod shapes;
mod table;
mod tasks;
mod timing;
mod traffic;
mod zones;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use crate::outside::Outsider;
use crate::timing::on_threads;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// The search alone, beside its peers
    Search,
    /// Whole plans with default options, on still and changing maps, and replans
    Plans,
    /// Whole plans for robots with a shape
    Shapes,
    /// How well those paths would drive
    Driving,
    /// Whole plans among zones
    Zones,
    /// The ways between a hundred places
    Matrix,
    /// Fleets that keep off each other
    Traffic,
    /// Building and updating a costmap, and its memory
    Costmap,
    /// Many routes: threads, and a pallet that comes and goes
    Fleet,
    /// Scans, clouds and a rolling window
    Sensors,
    /// The editor's answers to a dragged route and an edited zone
    Editor,
    /// Paths that cover a floor
    Coverage,
    /// Making and checking lanes, and the order of a tour
    Lanes,
    /// The shifts and the lanes of one site
    Site,
}

/// Times Wideberth beside its peers. Without folders, it generates its own maps.
#[derive(Parser)]
struct Arguments {
    /// Folders of NAME.yaml with NAME.csv, or NAME.map with NAME.map.scen
    folders: Vec<PathBuf>,
    /// Run these parts alone
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Run on the maps whose name holds this
    #[arg(long, default_value = "")]
    map: String,
    /// The site of that part, with a jobs.csv beside it
    #[arg(long, default_value = "samples/site.yaml")]
    site: PathBuf,
    /// A Python with OpenCV and pyastar2d; without it those peers are left out
    #[arg(long)]
    python: Option<PathBuf>,
    /// Also time this planner, which is another program; see docs/performance.md
    #[arg(long, value_name = "NAME=PROGRAM")]
    peer: Vec<Outsider>,
    /// Print the peak memory of one costmap and one planner on a map this wide
    #[arg(long, hide = true)]
    memory_of: Option<usize>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if let Some(side) = arguments.memory_of {
        return scaling::print_peak_memory(side);
    }
    let wanted = |part| arguments.only.is_empty() || arguments.only.contains(&part);
    let python = arguments.python.as_deref();
    let mut suites = Vec::new();
    for folder in &arguments.folders {
        suites.push((folder.display().to_string(), cases::from_folder(folder, &arguments.map)?));
    }
    if suites.is_empty() {
        suites.push(("generated maps".into(), cases::generated(&arguments.map)?));
    }
    for (name, cases) in &suites {
        println!("\n## {name}");
        if wanted(Part::Search) {
            on_threads(1, || searches::report(cases, python))?;
        }
        if wanted(Part::Plans) {
            on_threads(1, || plans::report(cases, &arguments.peer))?;
        }
        if wanted(Part::Shapes) {
            on_threads(1, || shapes::report(cases))?;
        }
        if wanted(Part::Driving) {
            driving::report(cases)?;
        }
        if wanted(Part::Traffic) {
            traffic::report(cases)?;
        }
        if wanted(Part::Coverage) {
            tasks::coverage(cases)?;
        }
        if wanted(Part::Zones) {
            on_threads(1, || zones::report(cases))?;
        }
    }
    if wanted(Part::Sensors) {
        on_threads(1, sensing::report)?;
    }
    if wanted(Part::Costmap) {
        on_threads(1, || scaling::costmaps(python))?;
    }
    let all = || suites.iter().flat_map(|(_, cases)| cases);
    let largest = all().find(|case| case.name == "warehouse").or(all().next());
    largest.filter(|_| wanted(Part::Fleet)).map_or(Ok(()), scaling::fleet)?;
    largest
        .filter(|_| wanted(Part::Lanes))
        .map_or(Ok(()), |case| tasks::lanes(&Vec::from_iter(all()), case))?;
    if wanted(Part::Site) {
        tasks::site(&arguments.site)?;
    }
    largest.filter(|_| wanted(Part::Editor)).map_or(Ok(()), editing::report)?;
    largest.filter(|_| wanted(Part::Matrix)).map_or(Ok(()), zones::matrix)
}
