use std::fmt;
use std::path::{Path, PathBuf};

/// A file that cannot be read or written: which, where in it, and why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// The line, from 1, where one is to blame.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: String,
}

impl Error {
    /// An error about a whole file.
    pub fn new(path: &Path, cause: impl fmt::Display) -> Self {
        Self { path: path.into(), line: None, cause: cause.to_string() }
    }

    /// An error about one line.
    pub fn at(path: &Path, line: usize, cause: impl fmt::Display) -> Self {
        Self { line: Some(line), ..Self::new(path, cause) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}: {}", self.path.display(), self.cause),
            None => write!(f, "{}: {}", self.path.display(), self.cause),
        }
    }
}

/// Users' text for a message: in backticks, short, and on one line.
pub(crate) fn quote(text: &str) -> String {
    let shown: String =
        text.chars().take(40).map(|c| if c.is_control() { '?' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(40).is_some() { "…" } else { "" })
}

/// A user's name for something, fit for one line of a terminal.
pub fn on_one_line(name: &str) -> String {
    let escaped = |c: char| if c.is_control() { c.escape_debug().to_string() } else { c.into() };
    name.chars().map(escaped).collect()
}

/// The end of a message that suggests the `known` name most like `word`; empty if none is like it.
pub fn did_you_mean(word: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let start = |text: &str| text.chars().take(100).collect::<String>().to_lowercase();
    let rated = known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&start(word), &start(name.as_ref())), name));
    match rated.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((0.8.., name)) => format!("; did you mean `{}`?", name.as_ref()),
        _ => String::new(),
    }
}

/// Whether `word` is `name` but for letter case and a slip or two of the fingers.
pub fn is_misspelling(word: &str, name: &str) -> bool {
    let slips = if name.len() > 7 { 2 } else { 1 };
    word.len().abs_diff(name.len()) <= slips
        && strsim::damerau_levenshtein(&word.to_lowercase(), name) <= slips
}
