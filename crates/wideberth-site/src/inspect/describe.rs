//! The findings as text.

use wideberth_core::Unit;
use wideberth_map::{coordinates, counted};

use super::findings::Findings;
use super::regions::Region;

impl Findings {
    /// It lists the `most` first of each kind.
    pub fn describe(&self, most: usize, unit: Unit) -> String {
        let Self { width, height, resolution, origin, cells, radius, .. } = self;
        let [across, up] = [width, height].map(|cells| *cells as f64 * resolution);
        let rare = [(cells.terrain, "terrain"), (cells.keep_out, "keep-out")].into_iter();
        let rare = rare.filter(|kind| kind.0 > 0).map(|(count, name)| format!(", {count} {name}"));
        let reached = self.reachable.as_ref().map_or("nothing".into(), |it| region(it, unit));
        let mut lines = vec![
            format!(
                "{width} x {height} cells of {resolution}: {across:.2} x {up:.2} {unit}, origin {origin:?}"
            ),
            format!(
                "{} free, {} occupied, {} unknown{}\n",
                cells.free,
                cells.occupied,
                cells.unknown,
                rare.collect::<String>()
            ),
            match self.robot_width {
                Some(width) => format!(
                    "A robot {width:.2} {unit} wide reaches at most {reached}; `plan` tells whether it can make the turns"
                ),
                None => {
                    format!("The centre of a robot of radius {radius} {unit} reaches {reached}")
                }
            },
        ];
        if !self.unreachable.is_empty() {
            let count = counted(self.unreachable.len(), "area");
            lines.push(format!("It fits in, but cannot reach, {count}:"));
            lines.extend(
                self.unreachable.iter().take(most).map(|it| format!("  {}", region(it, unit))),
            );
        }
        for (title, passages) in [
            ("The tightest passages that it fits", &self.tightest),
            ("The widest that it does not", &self.too_narrow),
        ] {
            lines.extend((!passages.is_empty()).then(|| format!("{title}:")));
            lines.extend(passages.iter().take(most).map(|passage| {
                format!("  {:.2} {unit} at {}", passage.width, coordinates(passage.at.into()))
            }));
        }
        lines.extend(self.warnings.iter().map(|warning| format!("warning: {warning}")));
        lines.join("\n")
    }
}

fn region(region: &Region, unit: Unit) -> String {
    let decimals = (-region.area.log10()).ceil().max(2.0) as usize;
    let why = region.shut_off.as_ref().map_or(String::new(), |why| {
        let at = coordinates(why.at.unwrap_or(region.at).into());
        match (why.cause, why.width) {
            ("too_narrow", Some(width)) => {
                format!("; its widest way in is {width:.2} {unit} at {at}")
            }
            ("keep_out", _) => format!("; a keep-out zone shuts it off near {at}"),
            ("unknown_space" | "unknown_and_keep_out", _) => {
                format!("; unknown space shuts it off near {at}")
            }
            ("goal_walled_in" | "goal_walled_out" | "start_walled_in", _) => {
                "; walls shut it off".into()
            }
            _ => String::new(),
        }
    });
    format!("{:.decimals$} {unit}² around {}{why}", region.area, coordinates(region.at.into()))
}
