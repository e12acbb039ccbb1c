//! Brings a YAML text from one value to another, and touches only what differs.

use std::str::FromStr;

use serde_json::{Map, Value};
use yaml_edit::{Document, Mapping, Sequence, YamlFile, YamlNode};

type Object = Map<String, Value>;

/// `old` and `new` are some of the keys at the top of `text`. `None` if it cannot be read.
pub(crate) fn patched(text: &str, old: &Object, new: &Object) -> Option<String> {
    let file = YamlFile::from_str(text).ok()?;
    let top = file.document()?.as_mapping()?;
    for key in old.keys().filter(|key| !new.contains_key(*key)) {
        top.remove(key.as_str());
    }
    for (key, value) in new {
        match (top.get(key.as_str()), old.get(key)) {
            (Some(node), Some(was)) if patch_section(&node, was, value)? => {}
            _ if top.is_flow_style() => top.set(key.as_str(), node_of(&on_one_line(value))?),
            _ => top.set(key.as_str(), node_of(&as_a_block(value))?),
        }
    }
    Some(file.to_string())
}

/// Whether `node` is of a kind that could be patched.
fn patch_section(node: &YamlNode, old: &Value, new: &Value) -> Option<bool> {
    match (node.as_sequence(), old.as_array(), new.as_array()) {
        (Some(list), Some(old), Some(new)) => patch_list(list, old, new).map(|()| true),
        _ => patch_entry(node, old, new),
    }
}

fn patch_entry(node: &YamlNode, old: &Value, new: &Value) -> Option<bool> {
    match (node.as_mapping(), old.as_object(), new.as_object()) {
        _ if is_same(old, new) => Some(true),
        (Some(mapping), Some(old), Some(new)) if !new.is_empty() => {
            patch_mapping(mapping, old, new).map(|()| true)
        }
        _ => match (node.as_sequence(), old.as_array(), new.as_array()) {
            // Only a list of several lines can hold comments.
            (Some(list), Some(old), Some(new))
                if list.to_string().contains('#') && !new.is_empty() =>
            {
                patch_list(list, old, new).map(|()| true)
            }
            _ => Some(false),
        },
    }
}

fn patch_mapping(mapping: &Mapping, old: &Object, new: &Object) -> Option<()> {
    let [old, new] = [old, new].map(|all| all.iter().collect::<Vec<_>>());
    let pairs = paired(
        &old,
        &new,
        &[&|a, b| a.0 == b.0, &|a, b| is_same(a.1, b.1), &|a, b| is_nearly(a.1, b.1)],
    );
    // A key such as 12 is a number to YAML, and text to a site.
    let key_of = |name: &str| {
        mapping.keys().find(|key| key.as_scalar().is_some_and(|own| own.as_string() == name))
    };
    for (&(name, value), &partner) in new.iter().zip(&pairs) {
        let partner = partner.map(|index| old[index]);
        if let Some((former, _)) = partner.filter(|(former, _)| *former != name) {
            mapping.rename_key(key_of(former)?, node_of(&word(name))?);
        }
        let key = key_of(name).or_else(|| node_of(&word(name)))?;
        match (mapping.get(&key), partner) {
            (Some(node), Some((_, was))) if patch_entry(&node, was, value)? => {}
            _ => mapping.set(&key, node_of(&on_one_line(value))?),
        }
    }
    for index in (0..old.len()).filter(|index| !pairs.contains(&Some(*index))) {
        mapping.remove(key_of(old[index].0)?);
    }
    Some(())
}

/// The page adds only at the end, but to undo a deletion puts an entry back in its place.
fn patch_list(list: &Sequence, old: &[Value], new: &[Value]) -> Option<()> {
    let has_the_name = |a: &Value, b: &Value| !a["name"].is_null() && a["name"] == b["name"];
    let mut pairs = paired(old, new, &[&is_same, &has_the_name, &is_nearly]);
    // Corners and numbers have no names, so one that changed is known by its place.
    for (at, entry) in new.iter().enumerate().filter(|_| old.len() == new.len()) {
        if pairs[at].is_none() && entry["name"].is_null() && !pairs.contains(&Some(at)) {
            pairs[at] = Some(at);
        }
    }
    let mut last = None;
    for partner in &mut pairs {
        partner.take_if(|index| Some(*index) < last);
        last = last.max(*partner);
    }
    // New entries go in first, so that the list is never empty on the way.
    let mut held: Vec<Option<usize>> = (0..old.len()).map(Some).collect();
    let mut next = 0;
    for (value, &partner) in new.iter().zip(&pairs) {
        match partner {
            Some(index) => {
                next = held.iter().position(|&it| it == partner)?;
                if !patch_entry(&list.get(next)?, &old[index], value)? {
                    list.set(next, node_of(&on_one_line(value))?);
                }
            }
            None => {
                list.insert(next, node_of(&on_one_line(value))?);
                held.insert(next, None);
            }
        }
        next += 1;
    }
    for (at, index) in held.iter().enumerate().rev() {
        if index.is_some() && !pairs.contains(index) {
            list.remove(at);
        }
    }
    Some(())
}

type Likeness<'a, T> = &'a dyn Fn(&T, &T) -> bool;

/// For each new entry, the old one that it was, by the first of the `tests` that finds one.
fn paired<T>(old: &[T], new: &[T], tests: &[Likeness<'_, T>]) -> Vec<Option<usize>> {
    let mut pairs = vec![None; new.len()];
    for is_alike in tests {
        for (at, entry) in new.iter().enumerate() {
            let is_it =
                |index: &usize| is_alike(&old[*index], entry) && !pairs.contains(&Some(*index));
            pairs[at] = pairs[at].or_else(|| (0..old.len()).find(is_it));
        }
    }
    pairs
}

/// Whether two entries differ in little but a name: most of their values are alike, or were nudged.
fn is_nearly(a: &Value, b: &Value) -> bool {
    const NUDGE: f64 = 1.0;
    /// How many of the values are alike, and how many there are.
    fn tally(a: &Value, b: &Value) -> [usize; 2] {
        let add = |sum: [usize; 2], part: [usize; 2]| [sum[0] + part[0], sum[1] + part[1]];
        match (a, b) {
            (Value::Array(a), Value::Array(b)) => {
                a.iter().zip(b).map(|(a, b)| tally(a, b)).fold([0; 2], add)
            }
            (Value::Object(a), _) => a
                .iter()
                .filter(|(key, _)| *key != "name")
                .map(|(key, a)| tally(a, &b[key]))
                .fold([0; 2], add),
            _ => {
                let is_near =
                    a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= NUDGE);
                [usize::from(is_near || a == b), 1]
            }
        }
    }
    let [alike, all] = tally(a, b);
    all > 1 && 10 * alike >= 7 * all
}

/// JavaScript does not tell 1 from 1.0.
pub(crate) fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => a == b,
    }
}

fn node_of(yaml: &str) -> Option<YamlNode> {
    Document::from_str(&format!("key: {yaml}\n")).ok()?.get("key")
}

/// One line for each entry.
fn as_a_block(value: &Value) -> String {
    match value {
        Value::Array(all) => {
            all.iter().map(|entry| format!("\n  - {}", on_one_line(entry))).collect()
        }
        Value::Object(all) => all.iter().map(|pair| format!("\n  {}", pair_of(pair))).collect(),
        other => on_one_line(other),
    }
}

fn on_one_line(value: &Value) -> String {
    match value {
        Value::Array(all) => {
            format!("[{}]", Vec::from_iter(all.iter().map(on_one_line)).join(", "))
        }
        Value::Object(all) => format!("{{{}}}", Vec::from_iter(all.iter().map(pair_of)).join(", ")),
        Value::String(text) => word(text),
        other => other.to_string(),
    }
}

fn pair_of((key, value): (&String, &Value)) -> String {
    format!("{}: {}", word(key), on_one_line(value))
}

/// In quotes, unless it is plainly a name to any reader of YAML.
pub(crate) fn word(text: &str) -> String {
    const VALUES: [&str; 11] =
        ["true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf"];
    let is_plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && text.chars().all(|c| c.is_alphanumeric() || " _-./".contains(c))
        && !VALUES.contains(&text.to_lowercase().as_str());
    if is_plain { text.into() } else { Value::from(text).to_string() }
}
