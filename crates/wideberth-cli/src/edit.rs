//! `wideberth edit`: a site, drawn in the browser.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use wideberth_editor::{Editor, Server};

use crate::console;

/// Draw a site's places and zones in the browser, and see at once what the planner makes of them
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wideberth edit office.yaml\n  wideberth edit site.yaml --no-browser --port 8080"
)]
pub(crate) struct Arguments {
    /// A site file, or a map_server YAML to begin one on
    #[arg(value_name = "MAP_OR_SITE")]
    map: PathBuf,
    /// The site file of a map [default: NAME-site.yaml beside it]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the page's address
    #[arg(long)]
    no_browser: bool,
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    let editor = Editor::open(&arguments.map, arguments.output.as_deref())?;
    let server =
        Server::listen(arguments.port.unwrap_or(0)).context("cannot listen on that port")?;
    let (path, url) = (editor.path(), server.url());
    writeln!(
        out,
        "Editing {} at\n{url}\nSave on the page, then press Ctrl-C here.",
        path.display()
    )?;
    out.flush()?;
    if !arguments.no_browser && open::that_detached(&url).is_err() {
        console::warn("no browser could be started; open the address yourself");
    }
    server.serve(&editor);
    Ok(true)
}
