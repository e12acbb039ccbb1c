//! Files of named places.

use std::collections::BTreeMap;
use std::path::Path;

use wideberth_core::Pose;

use crate::columns::PLACES;
use crate::error::quote;
use crate::table::Table;
use crate::{Error, read_text};

const LIMIT_MIB: u64 = 8;
/// The most places in a file, which makes a million pairs.
pub const MAX_PLACES: usize = 1000;

/// One row of a file of places.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Station {
    /// Its `id` or `name`, or else its number from 1.
    pub id: String,
    /// Where it is.
    pub pose: Pose,
    /// Whether the file gives its heading.
    pub has_yaw: bool,
}

/// Reads a CSV with the columns `id,x,y` and optionally `yaw`. It needs two places, and each an id
/// of its own. `tell` hears which other columns it has.
pub fn read_places(
    path: impl AsRef<Path>,
    tell: impl FnMut(String),
) -> Result<Vec<Station>, Error> {
    let path = path.as_ref();
    let text = read_text(path, LIMIT_MIB)?;
    let table = Table::find(path, &text, &PLACES)?;
    table.ignored().into_iter().for_each(tell);
    let mut lines = BTreeMap::new();
    let mut places = Vec::new();
    for (number, row) in (1..).zip(table.rows()) {
        let row = row?;
        if number > MAX_PLACES {
            return Err(row.error(format!("the file is past the limit of {MAX_PLACES} places")));
        }
        let id = row.text("id").or(row.text("name")).map_or(number.to_string(), str::to_owned);
        if let Some(line) = lines.insert(id.clone(), row.line) {
            return Err(row.error(format!("the id {} is also on line {line}", quote(&id))));
        }
        let yaw = row.yaw("yaw")?;
        let pose = Pose::new(row.number("x")?, row.number("y")?, yaw.unwrap_or(0.0));
        places.push(Station { id, pose, has_yaw: yaw.is_some() });
    }
    if places.len() < 2 { Err(Error::new(path, "needs at least two places")) } else { Ok(places) }
}
