//! How soon the editor's server answers the page.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use wideberth_editor::Editor;
use wideberth_map::write_map;

use crate::cases::Case;
use crate::timing::timed;

const ZONES: usize = 10;

/// From the question's JSON to the answer's. The browser adds a frame to each.
pub(crate) fn report(case: &Case) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let map = folder.path().join("map.yaml");
    write_map(&map, &case.grid)?;
    let editor = Editor::open(&map, None)?;
    let mut site = editor.start()?["site"].take();
    let ends = |index: usize| {
        let request = &case.requests[index % case.requests.len()];
        [request.start, request.goal].map(|end| [end.position.x, end.position.y])
    };
    let route =
        |index| json!({"ask": "route", "from": ends(0)[0], "to": ends(index)[1], "explain": false});
    let milliseconds = |site: &Value, mut question: Value| {
        question["site"] = site.clone();
        let mut is_answered = false;
        let time = timed(|| is_answered = editor.answer(question.to_string().as_bytes()).is_ok());
        ensure!(is_answered, "the editor refused a question");
        Ok(time.as_secs_f64() * 1e3)
    };
    let geometry = case.grid.geometry();
    let picture =
        json!({"ask": "picture", "cells": [0, 0, geometry.width(), geometry.height()], "step": 2});
    let mut edits = Vec::new();
    for index in 1..=ZONES {
        let [x, y] = ends(index)[0];
        let polygon = [[x, y], [x + 2.0, y], [x + 2.0, y + 2.0], [x, y + 2.0]];
        let mut zone = json!({"name": index.to_string(), "kind": "keep_out", "polygon": polygon});
        if index % 2 == 0 {
            (zone["kind"], zone["heading"]) = ("one_way".into(), 0.into());
        }
        site["zones"].as_array_mut().expect("a draft lists its zones").push(zone);
        edits.push(milliseconds(&site, route(index))? + milliseconds(&site, picture.clone())?);
    }
    let drags = (0..case.requests.len()).map(|index| milliseconds(&site, route(index)));
    println!(
        "\n| the editor on {} | median, ms | worst, ms | limit, ms |\n| --- | --- | --- | --- |",
        case.name
    );
    let rows = [
        ("a dragged route", drags.collect::<Result<Vec<f64>>>()?, 50),
        ("an edited zone, to the new route and picture", edits, 200),
    ];
    for (name, mut times, limit) in rows {
        times.sort_by(f64::total_cmp);
        println!(
            "| {name} | {:.1} | {:.1} | {limit} |",
            times[times.len() / 2],
            times[times.len() - 1]
        );
    }
    Ok(())
}
