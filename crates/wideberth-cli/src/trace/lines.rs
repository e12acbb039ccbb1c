//! A trace on standard output, as text or as JSON lines.

use std::io::{self, Write};

use serde_json::json;
use wideberth_core::{Cell, Costmap, Step};
use wideberth_map::{AsciiMap, figure};

use super::board::{Board, Set};
use crate::report;

/// The widest map whose cells have room for their costs in text.
const ROOMY: usize = 12;

pub(super) const LEGEND: &str = "o open, x closed, @ just expanded; an arrow points to the parent";

pub(super) fn heading(board: &Board) -> String {
    let current = board.current.map_or(String::new(), |Step { at, g, h, .. }| {
        format!(
            ": ({}, {}), g {} + h {} = f {}",
            figure(at.x, 2),
            figure(at.y, 2),
            figure(g, 2),
            figure(h, 2),
            figure(g + h, 2)
        )
    });
    format!("step {}{current}; {} open", board.expanded, board.open)
}

pub(super) fn text(
    out: &mut impl Write,
    board: &Board,
    costmap: &Costmap,
    rows_down: bool,
) -> io::Result<()> {
    writeln!(out, "{}", heading(board))?;
    if !board.is_small() {
        return Ok(());
    }
    let geometry = costmap.geometry();
    let mark = |cell: Cell| {
        let symbol = match board.set(cell) {
            None => AsciiMap::symbol(costmap.grid().get(cell)),
            Some(Set::Open) => 'o',
            Some(Set::Closed) if board.is_current(cell) => '@',
            Some(Set::Closed) => 'x',
        };
        let parent = board.detail(cell).and_then(|step| geometry.cell_at(step.parent?));
        let arrow = parent.map_or(' ', |parent| {
            let row = if rows_down { parent.y.cmp(&cell.y) } else { cell.y.cmp(&parent.y) };
            let arrows = [['↖', '↑', '↗'], ['←', ' ', '→'], ['↙', '↓', '↘']];
            arrows[(row as i8 + 1) as usize][(parent.x.cmp(&cell.x) as i8 + 1) as usize]
        });
        format!("{symbol}{arrow}")
    };
    for row in 0..geometry.height() {
        let y = if rows_down { row } else { geometry.height() - 1 - row };
        let mut line = |text: &dyn Fn(Cell) -> String| {
            let cells: String = (0..geometry.width()).map(|x| text(Cell::new(x, y))).collect();
            writeln!(out, "{}", cells.trim_end())
        };
        if geometry.width() > ROOMY {
            line(&mark)?;
            continue;
        }
        let of = |cell, text: fn(&Step) -> String| board.detail(cell).map(text).unwrap_or_default();
        line(&|cell| format!("{} {:<7}", mark(cell), of(cell, |step| figure(step.g + step.h, 1))))?;
        line(&|cell| {
            format!(
                "{:<9} ",
                of(cell, |step| format!("{}+{}", figure(step.g, 1), figure(step.h, 1)))
            )
        })?;
    }
    writeln!(out)
}

/// `recent` holds the steps since the last line.
pub(super) fn json(out: &mut impl Write, board: &Board, recent: &[Step]) -> io::Result<()> {
    let cell = |step: &Step| {
        let parent = step.parent.map(|parent| [parent.x, parent.y]);
        json!({ "at": [step.at.x, step.at.y], "parent": parent, "g": step.g, "h": step.h, "f": step.g + step.h })
    };
    let expanded = recent.iter().filter(|step| step.closed).map(|step| [step.at.x, step.at.y]);
    let mut line = json!({
        "step": board.expanded,
        "expanded": expanded.collect::<Vec<_>>(),
        "opened": recent.iter().filter(|step| !step.closed).map(cell).collect::<Vec<_>>(),
    });
    if board.is_small() {
        line["open"] = board.members(Set::Open).map(cell).collect();
        line["closed"] = board.members(Set::Closed).map(cell).collect();
    }
    report::json_line(out, &line)
}
