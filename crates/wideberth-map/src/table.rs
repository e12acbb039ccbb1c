//! CSV as people save it: any common separator, a title above the header, blank rows, headers
//! in any case, and decimal commas.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::Error;
use crate::error::quote;

/// The header is looked for in this many lines.
const LINES_TO_HEADER: usize = 100;
const SEPARATORS: [u8; 4] = *b",;\t|";

pub(crate) struct Table<'a> {
    path: &'a Path,
    separator: u8,
    columns: Vec<String>,
    header_line: usize,
    body: &'a str,
}

pub(crate) struct Row<'a> {
    table: &'a Table<'a>,
    fields: StringRecord,
    pub(crate) line: usize,
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes())
}

/// `Start X (m)`, `startX` and `start_x` are one name.
fn plain_name(name: &str) -> String {
    let without_unit = ["(m)", "[m]", "(rad)", "[rad]", "(m/s)", "[m/s]"]
        .iter()
        .fold(name.to_lowercase(), |name, unit| name.replace(unit, ""));
    without_unit.chars().filter(|symbol| symbol.is_alphanumeric()).collect()
}

fn names(line: &str, separator: u8) -> Vec<String> {
    reader(line, separator)
        .records()
        .flatten()
        .next()
        .unwrap_or_default()
        .iter()
        .map(plain_name)
        .collect()
}

impl<'a> Table<'a> {
    /// Finds the header: the first line that names all of `required`.
    pub(crate) fn find(path: &'a Path, text: &'a str, required: &[&str]) -> Result<Self, Error> {
        let mut closest = (1, required.to_vec());
        let mut offset = 0;
        for (number, line) in (1..).zip(text.split_inclusive('\n')).take(LINES_TO_HEADER) {
            offset += line.len();
            // Making a reader takes far longer than looking through a line.
            let letters = plain_name(line);
            if !required.iter().any(|name| letters.contains(&plain_name(name))) {
                continue;
            }
            for separator in SEPARATORS
                .into_iter()
                .filter(|separator| *separator == b',' || line.as_bytes().contains(separator))
            {
                let columns = names(line, separator);
                let missing: Vec<&str> = required
                    .iter()
                    .copied()
                    .filter(|name| !columns.contains(&plain_name(name)))
                    .collect();
                if missing.is_empty() {
                    return Ok(Self {
                        path,
                        separator,
                        columns,
                        header_line: number,
                        body: &text[offset..],
                    });
                }
                if missing.len() < closest.1.len() {
                    closest = (number, missing);
                }
            }
        }
        Err(Error::at(
            path,
            closest.0,
            format!("the header lacks the column {}", closest.1.join(", ")),
        ))
    }

    /// A table whose first line already holds numbers, and whose first columns are `columns`.
    pub(crate) fn without_header(path: &'a Path, text: &'a str, columns: &[&str]) -> Option<Self> {
        let first = text.lines().find(|line| !line.trim().is_empty())?;
        // Where a line has both, the semicolon separates and the comma is a decimal point.
        let separator =
            *b";\t|, ".iter().find(|&&separator| first.trim().as_bytes().contains(&separator))?;
        let fields = reader(first, separator).records().flatten().next()?;
        let numeric = fields.iter().all(|field| field.replace(',', ".").parse::<f64>().is_ok());
        let mut columns: Vec<String> = columns.iter().map(|name| plain_name(name)).collect();
        columns.resize(fields.len().max(columns.len()), String::new());
        numeric.then_some(Self { path, separator, columns, header_line: 0, body: text })
    }

    /// The rows that hold data.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Result<Row<'_>, Error>> {
        reader(self.body, self.separator).into_records().filter_map(|record| {
            let fields = match record {
                Ok(fields) => fields,
                Err(error) => return Some(Err(Error::new(self.path, error))),
            };
            // The position is that of any blank lines before the record.
            let place = fields.position()?;
            let blank_lines = self.body.as_bytes()[place.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count();
            let row = Row { table: self, line: self.header_line + place.line() as usize + blank_lines, fields };
            if row.is_filler() {
                return None;
            }
            if row.fields.iter().any(|field| field.contains('\n') && field.matches(char::from(self.separator)).count() + 1 >= self.columns.len()) {
                return Some(Err(row.error("a quote is not closed, and takes in the rows below")));
            }
            if row.fields.iter().skip(self.columns.len()).any(|field| !field.is_empty()) {
                let count = row.fields.len();
                let expected = self.columns.len();
                return Some(Err(row.error(format!("the row has {count} fields, not {expected}; write decimals with a point, and quote text that holds the separator"))));
            }
            Some(Ok(row))
        })
    }
}

impl Row<'_> {
    /// Blank, a comment, or the header again.
    fn is_filler(&self) -> bool {
        let filled = self.fields.iter().filter(|field| !field.is_empty()).count();
        filled == 0
            || filled == 1 && self.fields[0].starts_with('#')
            || self.fields.iter().map(plain_name).eq(self.table.columns.iter().cloned())
    }

    pub(crate) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at(self.table.path, self.line, cause)
    }

    /// The field in the column `name`, unless it is missing or empty.
    pub(crate) fn text(&self, name: &str) -> Result<Option<&str>, Error> {
        let plain = plain_name(name);
        let mut matching =
            (0..self.table.columns.len()).filter(|&index| self.table.columns[index] == plain);
        let index = matching.next();
        if matching.next().is_some() {
            return Err(Error::at(
                self.table.path,
                self.table.header_line,
                format!("there are two columns {name}"),
            ));
        }
        Ok(index.and_then(|index| self.fields.get(index)).filter(|field| !field.is_empty()))
    }

    pub(crate) fn optional(&self, name: &str) -> Result<Option<f64>, Error> {
        let Some(text) = self.text(name)? else { return Ok(None) };
        let (whole, fraction) = text.split_once(',').unwrap_or((text, ""));
        if self.table.separator == b','
            && fraction.len() == 3
            && !whole.trim_start_matches('-').starts_with('0')
        {
            return Err(self.error(format!(
                "{name} is {}, whose comma could mark decimals or thousands; write it with a point",
                quote(text)
            )));
        }
        let number = if text.contains('.') { text.into() } else { text.replace(',', ".") };
        finite(name, &number.replace('\u{2212}', "-")).map(Some).map_err(|cause| self.error(cause))
    }

    pub(crate) fn number(&self, name: &str) -> Result<f64, Error> {
        self.optional(name)?.ok_or_else(|| self.error(format!("{name} is missing")))
    }
}

pub(crate) fn finite(name: &str, text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("{name} is {}, not a finite number", quote(text)))
}
