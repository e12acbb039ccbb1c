//! Whole tasks on a draft, as lines for the page to draw.

use serde::Deserialize;
use serde_json::{Value, json};
use wideberth_core::{Cancel, Point2};
use wideberth_site::{CoverOptions, Covered, Lanes, Place};

use crate::error::{Error, Result};
use crate::view::View;

#[derive(Deserialize)]
pub(crate) struct Cover {
    tool_width: f64,
    /// The name of a place to start at.
    from: Option<String>,
    /// That of a zone.
    area: Option<String>,
}

fn line(points: impl IntoIterator<Item = Point2<f64>>) -> Vec<[f64; 2]> {
    points.into_iter().map(|at| at.map(|metres| (metres * 1e3).round() / 1e3).into()).collect()
}

pub(crate) fn coverage(view: &View, cover: Cover, cancel: &Cancel) -> Result<Value> {
    let View { setup, costmap, .. } = view;
    let start = match (&cover.from, setup.zones.stations().first()) {
        (Some(name), _) => Place::named(name, &setup.zones)?,
        (None, Some(first)) => first.into(),
        (None, None) => {
            let home = view.floor().and_then(|floor| floor.home(costmap));
            Place::facing_any_way(
                home.ok_or_else(|| Error::Refused("the robot fits nowhere".into()))?,
            )
        }
    };
    let options = CoverOptions {
        tool_width: cover.tool_width,
        area: cover.area.map(Value::from),
        ..CoverOptions::default()
    };
    let covered =
        Covered::plan(costmap, options.request(setup, start, None, cancel.clone())?, |_| ())?;
    let work = covered.coverage.iter().flat_map(|it| {
        it.working.iter().map(|&[first, last]| line(it.plan.path.cut(first..=last).positions()))
    });
    Ok(json!({"text": covered.describe(setup), "lines": Vec::from_iter(work), "is_a_graph": false}))
}

pub(crate) fn lanes(view: &View, cancel: &Cancel) -> Result<Value> {
    let lanes = Lanes::make(&view.setup, &view.costmap, cancel, |_| ())?;
    let lines = lanes.graph.lanes.iter().map(|lane| line(lanes.graph.line(lane)));
    Ok(json!({"text": lanes.describe(), "lines": Vec::from_iter(lines), "is_a_graph": true}))
}
