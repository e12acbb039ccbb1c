//! Files of jobs for a shift.

use std::collections::HashSet;
use std::path::Path;

use wideberth_core::Station;

use crate::columns::JOBS;
use crate::table::{Row, Table};
use crate::{Error, read_text, station_named};

/// One row of a file of jobs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JobRow {
    /// Its `id`, or else its number from 1.
    pub id: String,
    /// Its line in the file.
    pub line: usize,
    /// `from` and `to`, as indices of the stations.
    pub places: [usize; 2],
    /// `release`, `load` and `unload`, in seconds; 0 where they are left out.
    pub seconds: [f64; 3],
}

/// Reads a CSV with the columns `id,from,to,release,load,unload`, of which only the places must be
/// there. `tell` hears which other columns it has.
pub fn read_jobs(
    path: &Path,
    stations: &[Station],
    tell: impl FnMut(String),
) -> Result<Vec<JobRow>, Error> {
    let text = read_text(path, 16)?;
    let table = Table::find(path, &text, &JOBS)?;
    table.ignored().into_iter().for_each(tell);
    let mut ids = HashSet::new();
    let mut job = |number: usize, row: Row<'_>| {
        let place = |column: &str| {
            let name = row.text(column).ok_or_else(|| row.error(format!("{column} is missing")))?;
            let station = station_named(stations, name).map_err(|cause| row.error(cause))?;
            Ok::<_, Error>(stations.iter().take_while(|other| other.name != station.name).count())
        };
        let seconds = |column: &str| row.optional(column).map(Option::unwrap_or_default);
        let id = row.text("id").map_or_else(|| number.to_string(), str::to_owned);
        if !ids.insert(id.clone()) {
            return Err(row.error(format!("there is already a job `{id}`")));
        }
        let (places, seconds) = (
            [place("from")?, place("to")?],
            [seconds("release")?, seconds("load")?, seconds("unload")?],
        );
        Ok(JobRow { id, line: row.line, places, seconds })
    };
    let jobs: Vec<JobRow> =
        (1..).zip(table.rows()).map(|(number, row)| job(number, row?)).collect::<Result<_, _>>()?;
    if jobs.is_empty() { Err(Error::new(path, "holds no job")) } else { Ok(jobs) }
}
