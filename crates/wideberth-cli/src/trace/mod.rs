//! `wideberth trace`: a search, step by step.

pub(crate) mod board;
mod film;
mod lines;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use wideberth_core::{Algorithm, Costmap, Planner, Request, Step};
use wideberth_map::{Picture, write_atomically};
use wideberth_site::{Outcome, Record, Setup, illustrate};

use self::board::Board;
use crate::flags::PlanFlags;
use crate::options::{RobotFlags, picture_name};
use crate::plan::Trip;
use crate::report;

/// Show a search step by step: its open and closed sets, parents and costs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wideberth trace wall.txt
  wideberth trace office.yaml --start 2,2 --goal 21,13 --algorithm bstar --gif search.gif --html search.html

The search is astar unless --algorithm says otherwise, and the path is left as the grid has it.")]
pub(crate) struct Arguments {
    #[command(flatten)]
    trip: Trip,
    /// Write an animation, in place of the steps as text
    #[arg(long, value_name = "FILE")]
    gif: Option<PathBuf>,
    /// Write a page with play, step and a slider, in place of the steps as text
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Draw the last step, as .png or .svg, in place of the steps as text
    #[arg(long, value_name = "FILE", value_parser = picture_name)]
    picture: Option<PathBuf>,
    /// Show at most this many frames; a longer search takes several steps to a frame
    #[arg(long, value_name = "N", default_value = "100", value_parser = clap::value_parser!(u16).range(2..=1000))]
    frames: u16,
    /// Print one JSON object a frame, and then the result
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    robot: RobotFlags,
    #[command(flatten)]
    planning: PlanFlags,
}

struct Recorder<'a, W> {
    arguments: &'a Arguments,
    setup: &'a Setup,
    costmap: &'a Costmap,
    request: &'a Request,
    out: &'a mut W,
    board: Board,
    /// The steps since the last frame, for JSON.
    recent: Vec<Step>,
    pictures: Vec<String>,
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    let mut planning = arguments.planning.clone();
    planning.suggest("algorithm", Algorithm::AStar.name());
    let (setup, request) = arguments.trip.load_to_watch(&arguments.robot, planning)?;
    let costmap = setup.build_costmap()?;
    let mut planner = Planner::new();

    // A first run counts the steps, so that the second can be thinned as it goes.
    let mut total = 0_usize;
    let _ = planner.trace(&costmap, &request, |step| total += usize::from(step.closed));
    let stride = total.div_ceil(usize::from(arguments.frames) - 1).max(1);
    let board = Board::new(*costmap.geometry());
    let mut recorder = Recorder {
        arguments,
        setup: &setup,
        costmap: &costmap,
        request: &request,
        out,
        board,
        recent: Vec::new(),
        pictures: Vec::new(),
    };
    if recorder.writes_text() && recorder.board.is_small() {
        writeln!(recorder.out, "{}\n", lines::LEGEND)?;
    }
    let mut written = Ok(());
    let outcome = planner.trace(&costmap, &request, |step| {
        let expanded = recorder.board.expanded;
        if step.closed && expanded.is_multiple_of(stride) && expanded < total && written.is_ok() {
            written = recorder.frame(None);
        }
        recorder.board.apply(step);
        recorder.recent.extend(arguments.json.then_some(step));
    });
    written?;
    recorder.finish(&outcome)?;
    Ok(outcome.is_ok())
}

impl<W: Write> Recorder<'_, W> {
    fn is_filming(&self) -> bool {
        self.arguments.gif.is_some() || self.arguments.html.is_some()
    }

    fn writes_text(&self) -> bool {
        !self.arguments.json && !self.is_filming() && self.arguments.picture.is_none()
    }

    fn frame(&mut self, outcome: Option<&Outcome>) -> io::Result<()> {
        if self.is_filming() {
            let svg = self.picture(outcome).svg();
            self.pictures.push(svg);
        }
        if self.arguments.json {
            lines::json(self.out, &self.board, &std::mem::take(&mut self.recent))?;
        } else if self.writes_text() {
            lines::text(self.out, &self.board, self.costmap, self.setup.is_in_cells())?;
        }
        Ok(())
    }

    fn picture(&self, outcome: Option<&Outcome>) -> Picture<'_> {
        let size = if self.board.is_small() { 1100 } else { 800 };
        let picture = self.board.annotate(self.setup.picture(self.costmap).size(size));
        let picture = picture.caption(lines::heading(&self.board));
        match outcome {
            Some(outcome) => illustrate(picture, self.setup, self.request, outcome),
            None => picture.ends(self.request),
        }
    }

    fn finish(mut self, outcome: &Outcome) -> Result<()> {
        self.frame(Some(outcome))?;
        if let Some(path) = &self.arguments.gif {
            write_atomically(path, &crate::animation::gif(&self.pictures)?)?;
        }
        if let Some(path) = &self.arguments.html {
            let map = self.arguments.trip.map.file_name().unwrap_or_default();
            let title = format!("{} on {}", self.request.options.algorithm, map.display());
            write_atomically(path, film::page(&title, &self.pictures).as_bytes())?;
        }
        if let Some(path) = &self.arguments.picture {
            self.picture(Some(outcome)).save(path)?;
        }
        match self.arguments.json {
            true => report::json_line(self.out, &Record::on(self.setup, outcome))?,
            false => report::text(self.out, self.setup, self.costmap, outcome)?,
        }
        Ok(())
    }
}

impl Arguments {
    pub(crate) fn outputs(&self) -> Vec<PathBuf> {
        [&self.gif, &self.html, &self.picture].into_iter().flatten().cloned().collect()
    }
}
