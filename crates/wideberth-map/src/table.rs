//! CSV as people save it: any common separator, a title above the header, blank rows, headers
//! in any case, and decimal commas.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};

use wideberth_core::Pose;

use crate::Error;
use crate::columns::{Layout, plain_name};
use crate::error::quote;

/// The header is looked for in this many lines.
const LINES_TO_HEADER: usize = 100;
const SEPARATORS: [u8; 4] = *b",;\t|";

pub(crate) struct Table<'a> {
    path: &'a Path,
    separator: u8,
    /// The header's names, as written.
    header: Vec<String>,
    /// What each of them stands for, unless it is not read.
    columns: Vec<Option<&'static str>>,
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

fn names(line: &str, separator: u8) -> Vec<String> {
    reader(line, separator)
        .records()
        .flatten()
        .next()
        .unwrap_or_default()
        .iter()
        .map(str::to_owned)
        .collect()
}

impl<'a> Table<'a> {
    /// Finds the header: the first line that names all that is required.
    pub(crate) fn find(path: &'a Path, text: &'a str, layout: &Layout) -> Result<Self, Error> {
        let required = layout.required;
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
                let header = names(line, separator);
                let columns: Vec<_> = header.iter().map(|name| layout.column(name)).collect();
                let missing: Vec<&str> = required
                    .iter()
                    .copied()
                    .filter(|&name| !columns.contains(&Some(name)))
                    .collect();
                if missing.is_empty() {
                    let body = &text[offset..];
                    return Self { path, separator, header, columns, header_line: number, body }
                        .checked(layout);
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

    /// Whether some line near the top names all the columns that `layout` requires.
    pub(crate) fn has_header(text: &str, layout: &Layout) -> bool {
        let loose = Layout { optional: &[], telling: &[], ..*layout };
        Table::find(Path::new(""), text, &loose).is_ok()
    }

    /// Refuses a column that is there twice, and one about the robot that would not be read.
    fn checked(self, layout: &Layout) -> Result<Self, Error> {
        let refuse = |cause: String| Err(Error::at(self.path, self.header_line, cause));
        for (index, (name, column)) in self.header.iter().zip(&self.columns).enumerate() {
            match (column, layout.remedy(name)) {
                (Some(known), _) if self.columns[..index].contains(column) => {
                    return refuse(format!("there are two columns {known}"));
                }
                (None, Some(remedy)) => {
                    return refuse(format!(
                        "the column {} cannot be used; give {remedy}, or take the column out",
                        quote(name)
                    ));
                }
                _ => {}
            }
        }
        Ok(self)
    }

    /// A sentence that names the columns that are not read, if there are any.
    pub(crate) fn ignored(&self) -> Option<String> {
        const MOST_NAMED: usize = 20;
        let all = self.header.iter().zip(&self.columns);
        let unread = all.filter(|(name, column)| column.is_none() && !name.is_empty());
        let names: Vec<String> = unread.map(|(name, _)| quote(name)).take(MOST_NAMED).collect();
        (!names.is_empty()).then(|| {
            format!("{}: columns that are not used: {}", self.path.display(), names.join(", "))
        })
    }

    /// A table whose first line already holds numbers, and whose first columns are `columns`.
    pub(crate) fn without_header(
        path: &'a Path,
        text: &'a str,
        columns: &[&'static str],
    ) -> Option<Self> {
        let first = text.lines().find(|line| !line.trim().is_empty())?;
        // Where a line has both, the semicolon separates and the comma is a decimal point.
        let separator =
            *b";\t|, ".iter().find(|&&separator| first.trim().as_bytes().contains(&separator))?;
        let fields = reader(first, separator).records().flatten().next()?;
        let numeric = fields.iter().all(|field| field.replace(',', ".").parse::<f64>().is_ok());
        let mut columns: Vec<_> = columns.iter().copied().map(Some).collect();
        columns.resize(fields.len(), None);
        numeric.then_some(Self {
            path,
            separator,
            header: Vec::new(),
            columns,
            header_line: 0,
            body: text,
        })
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
            || self.fields.iter().map(str::to_lowercase).eq(self
                .table
                .header
                .iter()
                .map(|name| name.to_lowercase()))
    }

    pub(crate) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at(self.table.path, self.line, cause)
    }

    /// The field in the column `name`, unless it is missing or empty.
    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        let index = self.table.columns.iter().position(|&column| column == Some(name))?;
        self.fields.get(index).filter(|field| !field.is_empty())
    }

    /// An angle in radians.
    pub(crate) fn yaw(&self, name: &str) -> Result<Option<f64>, Error> {
        let yaw = self.optional(name)?;
        Pose::check_yaw(name, yaw.unwrap_or(0.0)).map_err(|error| self.error(error))?;
        Ok(yaw)
    }

    pub(crate) fn optional(&self, name: &str) -> Result<Option<f64>, Error> {
        let Some(text) = self.text(name) else { return Ok(None) };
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
