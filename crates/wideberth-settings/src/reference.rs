//! The manual's reference and the commented parameter file, written from the tables of options.

use crate::field::Kind;
use crate::options::{KEEP_OUT, LAYER, MAP, NODE, OBSTACLES, PLANNER, Profile, SOURCE, VOXELS};
use crate::row::{LARGE, Row, Scope};
use crate::value::Value;

const FILE_HEADER: &str = "\
# Every parameter of the node, with its default. Lengths are in metres and times in seconds.
# docs/options.md has their ranges, and docs/node.md those of layers and sensors.
# `wideberth plan --params` reads this file too.
/**:
  ros__parameters:";

/// A parameter file that gives every parameter its default, with its help as a comment.
pub fn parameter_file() -> String {
    let planner = PLANNER.map(|(title, rows)| commented(title, rows, &Profile::of_a_node()));
    let node = NODE.map(|(title, rows)| commented(title, rows, &Default::default()));
    format!("{FILE_HEADER}\n{}", [&planner[..], &node[..]].concat().join("\n"))
}

/// The tables of the manual in Markdown, each with the name by which a page asks for it.
pub fn tables() -> Vec<(&'static str, String)> {
    let titled = |title: &str, table: String| format!("### {title}\n\n{table}");
    let planner =
        PLANNER.map(|(title, rows)| titled(title, table("", rows, Some(&Profile::of_a_node()))));
    let node = NODE.map(|(title, rows)| titled(title, table("", rows, None)));
    let layers = [
        titled("Any layer", table("LAYER.", LAYER, None)),
        titled("A static layer", table("LAYER.", MAP, None)),
        titled("An obstacle or voxel layer", table("LAYER.", OBSTACLES, None)),
        titled("A voxel layer", table("LAYER.", VOXELS, None)),
        titled("A keep-out layer", table("LAYER.", KEEP_OUT, None)),
    ];
    vec![
        ("planner", planner.join("\n")),
        ("node", node.join("\n")),
        ("layers", layers.join("\n")),
        ("sources", table("NAME.", SOURCE, None)),
    ]
}

/// A value as a user would write it in YAML. rcl cannot read an empty list.
fn written(value: &Value) -> String {
    match value {
        Value::Text(text) if !text.is_empty() => text.clone(),
        Value::List(items) if items.is_empty() => "\"\"".into(),
        Value::List(items) => {
            format!("[{}]", items.iter().map(written).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

fn help<T>(row: &Row<T>) -> String {
    let note = match row.scope {
        Scope::Anywhere | Scope::Map => "",
        Scope::AtStart => " Read only at the start.",
        Scope::Node => " Of the commands, only `batch` takes it.",
        Scope::Offline => " Not a parameter.",
    };
    format!("{}.{note}", row.help)
}

fn commented<T: Clone + Default>(title: &str, rows: &[Row<T>], defaults: &T) -> String {
    let line = |row: &Row<T>| {
        let choices = match row.kind() {
            Kind::Choice(words) => format!(" One of: {}.", words.join(", ")),
            _ => String::new(),
        };
        format!("    # {}{choices}\n    {}: {}\n", help(row), row.name, written(&row.get(defaults)))
    };
    let lines: String = rows.iter().filter(|row| row.scope != Scope::Offline).map(line).collect();
    format!("    # --- {title}\n{lines}")
}

/// `in_a_node` holds the defaults of a node, where some are not those of the command line.
fn table<T: Clone + Default>(prefix: &str, rows: &[Row<T>], in_a_node: Option<&T>) -> String {
    let line = |row: &Row<T>| {
        let values = match (row.kind(), row.range) {
            (Kind::Number, [least, _]) if least == -LARGE => "any".into(),
            (Kind::Number, [least, LARGE]) => format!("from {least}"),
            (Kind::Number, [least, most]) => format!("{least} to {most}"),
            (Kind::Choice(words), _) => words.join(", "),
            (Kind::Flag, _) => "true, false".into(),
            (Kind::Text, _) => "text".into(),
            (Kind::Corners, _) => "corners".into(),
            (Kind::Names, _) => "names".into(),
        };
        let unit = if row.unit.is_empty() { String::new() } else { format!(" ({})", row.unit) };
        let default = row.get(&T::default());
        let shown = match (row.kind(), written(&default)) {
            (Kind::Choice(_), number) => number.trim_end_matches(".0").into(),
            (_, other) => other,
        };
        let other = in_a_node.map(|node| row.get(node)).filter(|other| *other != default);
        let other =
            other.map(|other| format!("; {} in the node", written(&other))).unwrap_or_default();
        format!("| `{prefix}{}` | {values}{unit} | {}{other} | {} |\n", row.name, shown, help(row))
    };
    format!(
        "| name | values | default | meaning |\n|---|---|---|---|\n{}",
        rows.iter().map(line).collect::<String>()
    )
}
