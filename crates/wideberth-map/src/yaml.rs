use std::path::Path;

use serde::de::DeserializeOwned;
use serde_saphyr::{Budget, DuplicateKeyPolicy, NonFiniteFloatPolicy, Options};

use crate::{Error, did_you_mean, read_text};

const LIMIT_MIB: u64 = 32;
const MOST_NODES: usize = 4_000_000;
const DEEPEST: usize = 32;
/// The parser's messages that speak of its own types, and what they mean.
const PLAIN_WORDS: [(&str, &str); 5] = [
    ("invalid floating point", "expected a number such as 0.25, without quotes"),
    ("invalid u32", "expected a whole number, without quotes"),
    ("expected mapping start", "expected `key: value` pairs"),
    ("expected sequence start", "expected a list"),
    ("expected string scalar", "expected one word or name"),
];

/// Reads a YAML file. An error gives the line, and for a misspelt key the one that was meant.
pub fn read_yaml<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    parse_yaml(path, &read_text(path, LIMIT_MIB)?, false)
}

/// Parses the YAML `text` of the file `path`. With `last_wins` a key may be repeated, as ROS
/// allows in parameter files.
pub fn parse_yaml<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    last_wins: bool,
) -> Result<T, Error> {
    parse(
        path,
        text,
        if last_wins { DuplicateKeyPolicy::LastWins } else { DuplicateKeyPolicy::Error },
    )
}

/// As [`parse_yaml`], but `T` is shown every entry of a mapping, those with a repeated key too.
pub fn parse_yaml_with_repeats<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, Error> {
    parse(path, text, DuplicateKeyPolicy::PassThrough)
}

fn parse<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    repeats: DuplicateKeyPolicy,
) -> Result<T, Error> {
    if text.trim().is_empty() {
        return Err(Error::new(path, "is empty"));
    }
    let mut budget = Budget::default();
    (budget.max_nodes, budget.max_events, budget.max_depth) = (MOST_NODES, 2 * MOST_NODES, DEEPEST);
    let mut options = Options::default();
    (options.budget, options.with_snippet) = (Some(budget), false);
    // Otherwise `y`, `n` and `on` stop being names.
    options.strict_booleans = true;
    options.non_finite_float_policy = NonFiniteFloatPolicy::AsString;
    options.duplicate_keys = repeats;
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let line = error.location().map(|place| place.line() as usize).filter(|&line| line > 0);
        let message = error.to_string();
        let cause = match error.budget_breach() {
            Some(_) => format!("is past the limits of {MOST_NODES} values, {DEEPEST} levels, or their use through aliases"),
            None => reworded(message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause)),
        };
        let blamed = line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default();
        let hint = if blamed.contains('\u{a0}') { "; the line holds a no-break space" } else { "" };
        Error { path: path.into(), line, cause: cause + hint }
    })
}

fn reworded(message: &str) -> String {
    let suggest = || {
        let (key, expected) =
            message.strip_prefix("unknown field `")?.split_once("`, expected ")?;
        let known: Vec<&str> = expected
            .trim_start_matches("one of ")
            .split(", ")
            .map(|name| name.trim_matches('`'))
            .collect();
        Some(match did_you_mean(key, &known) {
            hint if hint.is_empty() => {
                format!("unknown key `{key}`; the keys here are {}", known.join(", "))
            }
            hint => format!("unknown key `{key}`{hint}"),
        })
    };
    let plainly =
        || PLAIN_WORDS.iter().find(|(theirs, _)| *theirs == message).map(|(_, ours)| *ours);
    suggest().unwrap_or_else(|| plainly().unwrap_or(message).into())
}
