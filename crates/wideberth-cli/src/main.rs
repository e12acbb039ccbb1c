//! The command line: plans, tests and explains paths on map files, without ROS.

mod animation;
mod batch;
mod check;
mod compare;
mod console;
mod cover;
mod edit;
mod flags;
mod graph;
mod inspect;
mod lanes;
mod loading;
mod masks;
mod matrix;
mod options;
mod plan;
mod progress;
#[cfg(feature = "replay")]
mod replay;
mod report;
mod scenario;
mod shift;
mod tour;
mod trace;
mod traffic;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  wideberth edit office.yaml
  wideberth plan office.yaml --start 2,2 --goal 21,13 --picture path.png
  wideberth batch office.yaml routes.csv --radius 0.3 --json
  wideberth test scenarios/

Exit code: 0 if all was found or passed, 1 if some was not, 2 on bad input or usage.";

/// Plans robot paths that keep their radius from every obstacle, or says why there is none.
#[derive(Parser)]
#[command(name = "wideberth", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Edit(edit::Arguments),
    Plan(plan::Arguments),
    Batch(batch::Arguments),
    Matrix(matrix::Arguments),
    Tour(tour::Arguments),
    Cover(cover::Arguments),
    Traffic(traffic::Arguments),
    Shift(shift::Arguments),
    Lanes(lanes::Arguments),
    Masks(masks::Arguments),
    Test(scenario::Arguments),
    Inspect(inspect::Arguments),
    Check(check::Arguments),
    #[cfg(feature = "replay")]
    Replay(replay::Arguments),
    Compare(compare::Arguments),
    Trace(trace::Arguments),
    Graph(graph::Arguments),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  wideberth completions bash > ~/.local/share/bash-completion/completions/wideberth"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// The files that it is told to write.
    fn outputs(&self) -> Vec<PathBuf> {
        match self {
            Self::Plan(plan::Arguments { picture, .. })
            | Self::Traffic(traffic::Arguments { picture, .. })
            | Self::Inspect(inspect::Arguments { picture, .. })
            | Self::Tour(tour::Arguments { picture, .. })
            | Self::Compare(compare::Arguments { picture, .. }) => Vec::from_iter(picture.clone()),
            Self::Check(arguments) => arguments.outputs(),
            Self::Cover(arguments) => arguments.outputs(),
            Self::Lanes(arguments) => arguments.outputs(),
            Self::Masks(arguments) => wideberth_site::mask_files(&arguments.output),
            Self::Shift(arguments) => arguments.outputs(),
            Self::Trace(arguments) => arguments.outputs(),
            #[cfg(feature = "replay")]
            Self::Replay(arguments) => arguments.outputs(),
            Self::Test(_)
            | Self::Edit(_)
            | Self::Batch(_)
            | Self::Matrix(_)
            | Self::Graph(_)
            | Self::Completions { .. } => Vec::new(),
        }
    }
}

/// Says whether all was found, or passed.
fn run(command: Command, out: &mut impl Write) -> anyhow::Result<bool> {
    let outputs = command.outputs();
    for (index, output) in outputs.iter().enumerate() {
        anyhow::ensure!(
            !outputs[..index].contains(output),
            "{}: two results would be written there, so give one of them another name",
            output.display()
        );
    }
    // The editor alone is meant to write the file that it has read.
    if !matches!(command, Command::Edit(_)) {
        wideberth_map::spare_inputs(outputs);
    }
    let passed = match command {
        Command::Edit(arguments) => edit::run(&arguments, out)?,
        Command::Plan(arguments) => plan::run(&arguments, out)?,
        Command::Batch(arguments) => batch::run(&arguments, out)?,
        Command::Matrix(arguments) => matrix::run(&arguments, out)?,
        Command::Tour(arguments) => tour::run(&arguments, out)?,
        Command::Cover(arguments) => cover::run(&arguments, out)?,
        Command::Traffic(arguments) => traffic::run(&arguments, out)?,
        Command::Shift(arguments) => shift::run(&arguments, out)?,
        Command::Lanes(arguments) => lanes::run(&arguments, out)?,
        Command::Masks(arguments) => masks::run(&arguments, out)?,
        Command::Test(arguments) => scenario::run(&arguments, out)?,
        Command::Inspect(arguments) => inspect::run(&arguments, out)?,
        Command::Check(arguments) => check::run(&arguments, out)?,
        #[cfg(feature = "replay")]
        Command::Replay(arguments) => replay::run(&arguments, out)?,
        Command::Compare(arguments) => compare::run(&arguments, out)?,
        Command::Trace(arguments) => trace::run(&arguments, out)?,
        Command::Graph(arguments) => graph::run(&arguments, out)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "wideberth", &mut script);
            out.write_all(&script)?;
            true
        }
    };
    out.flush()?;
    Ok(passed)
}

fn main() -> ExitCode {
    let outcome = run(Cli::parse().command, &mut io::BufWriter::new(console::Output));
    match outcome {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            console::tell(format_args!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}
