//! Markdown tables of figures.

pub(crate) type Row = Vec<(String, f64)>;

pub(crate) fn named<const N: usize>(columns: [(&str, f64); N]) -> Row {
    columns.map(|(name, value)| (name.into(), value)).into()
}

/// Columns of figures by map, with their geometric means.
#[derive(Default)]
pub(crate) struct Table(pub(crate) Vec<(String, Row)>);

impl Table {
    pub(crate) fn print(&self) {
        let Some((_, first)) = self.0.first() else { return };
        let line = |name: &str, cells: Vec<String>| println!("| {name} | {} |", cells.join(" | "));
        let figure = |value: f64| {
            format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize)
        };
        println!();
        line("map", first.iter().map(|column| column.0.clone()).collect());
        line("---", vec!["---".into(); first.len()]);
        self.0.iter().for_each(|(name, row)| {
            line(name, row.iter().map(|column| figure(column.1)).collect())
        });
        let mean = |i: usize| {
            (self.0.iter().map(|(_, row)| row[i].1.ln()).sum::<f64>() / self.0.len() as f64).exp()
        };
        line("geometric mean", (0..first.len()).map(|i| figure(mean(i))).collect());
    }
}
