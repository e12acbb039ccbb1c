use std::path::Path;

use serde::de::{Deserialize, DeserializeOwned, Deserializer};
use serde_saphyr::{
    Budget, DefaultMessageFormatter, DuplicateKeyPolicy, Error as YamlError, MessageFormatter,
    NonFiniteFloatPolicy, Options, Spanned,
};

use crate::error::quote;
use crate::{Error, did_you_mean, read_text};

const LIMIT_MIB: u64 = 32;
const MOST_NODES: usize = 4_000_000;
const DEEPEST: usize = 32;

/// The line, from 1, on which a value stands.
pub fn line_of<T>(value: &Spanned<T>) -> usize {
    value.referenced.line() as usize
}

/// Reads a YAML file. An error gives the line, and for a misspelt key the one that was meant.
pub fn read_yaml<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    parse_yaml(path, &read_yaml_text(path)?, false)
}

/// The text of a YAML file, for a caller that parses it more than once.
pub fn read_yaml_text(path: &Path) -> Result<String, Error> {
    read_text(path, LIMIT_MIB)
}

/// For a field whose key may stand with nothing under it, which is as good as none.
pub fn or_empty<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    from: D,
) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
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
    budget.max_nodes = MOST_NODES;
    budget.max_events = 2 * MOST_NODES;
    budget.max_depth = DEEPEST;
    let mut options = Options::default();
    options.budget = Some(budget);
    options.with_snippet = false;
    // Otherwise `y`, `n` and `on` stop being names.
    options.strict_booleans = true;
    options.non_finite_float_policy = NonFiniteFloatPolicy::AsString;
    options.duplicate_keys = repeats;
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let line = error.location().map(|place| place.line() as usize).filter(|&line| line > 0);
        let blamed = line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default();
        let hint = if blamed.contains('\u{a0}') { "; the line holds a no-break space" } else { "" };
        Error { path: path.into(), line, cause: cause_of(&error) + hint }
    })
}

/// The parser's own message, unless that speaks of its types rather than of the user's file.
fn cause_of(error: &YamlError) -> String {
    if error.budget_breach().is_some() {
        return format!(
            "is past the limits of {MOST_NODES} values, {DEEPEST} levels, or their use through aliases"
        );
    }
    let plain = match error.original_error() {
        YamlError::SerdeUnknownField { field, expected, .. } => {
            let hint = Some(did_you_mean(field, expected)).filter(|hint| !hint.is_empty());
            let hint =
                hint.unwrap_or_else(|| format!("; the keys here are {}", expected.join(", ")));
            return format!("unknown key `{field}`{hint}");
        }
        YamlError::DuplicateMappingKey { key: Some(key), .. } => {
            return format!("the key {} is there twice; keep one", quote(key));
        }
        YamlError::InvalidScalar { ty: "floating point", .. } => {
            "expected a number such as 0.25, without quotes"
        }
        YamlError::InvalidScalar { ty: "u32", .. } => "expected a whole number, without quotes",
        YamlError::Unexpected { expected: "mapping start", .. } => "expected `key: value` pairs",
        YamlError::Unexpected { expected: "sequence start", .. } => "expected a list",
        YamlError::Unexpected { expected: "string scalar", .. } => "expected one word or name",
        YamlError::MultipleDocuments { .. } => "holds a second document after `---`; keep one",
        other => return DefaultMessageFormatter.format_message(other).into(),
    };
    plain.into()
}
