//! Where a text goes, and how large it is, so that it can be read with the whole map in view.

use wideberth_core::{Geometry, Point2};

/// The most characters in a line.
const COLUMNS: usize = 40;
/// In RViz's font, as shares of a letter's height: its mean width, and the pitch of the lines.
const LETTER: f64 = 0.48;
const LINE: f64 = 1.1;

/// The box around a map, along the world's axes.
#[derive(Clone, Copy)]
pub(crate) struct View {
    low: Point2<f64>,
    high: Point2<f64>,
}

/// A text on a white board.
pub(super) struct Sign {
    pub(super) text: String,
    pub(super) centre: Point2<f64>,
    pub(super) size: [f64; 2],
}

impl View {
    /// Without a map, it is the box that RViz's layout shows at first.
    pub(crate) fn of(geometry: Option<&Geometry>) -> Self {
        let Some(geometry) = geometry else {
            return Self { low: Point2::new(-1.0, -1.0), high: Point2::new(25.0, 16.0) };
        };
        let [width, height] = [geometry.width() as f64, geometry.height() as f64];
        let corners = [[0.0, 0.0], [width, 0.0], [0.0, height], [width, height]]
            .map(|corner| geometry.from_grid(corner));
        let [low, high] = corners
            .iter()
            .fold([corners[0]; 2], |[low, high], corner| [low.inf(corner), high.sup(corner)]);
        Self { low, high }
    }

    /// The height of a letter, in metres.
    pub(super) fn letter(&self) -> f64 {
        let size = self.high - self.low;
        size.x.max(1.4 * size.y) / 60.0
    }

    /// The sign stands clear of a robot of `radius` at `spot`, on the side of the map's middle, and stays on the map.
    pub(super) fn sign(&self, text: &str, spot: Option<Point2<f64>>, radius: f64) -> Sign {
        let lines = textwrap::wrap(text, COLUMNS);
        let longest = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
        let letter = self.letter();
        let size = [LETTER * longest as f64 + 1.0, LINE * lines.len() as f64 + 0.8]
            .map(|letters| letters * letter);
        let middle = self.low.lerp(&self.high, 0.5);
        let mut centre = spot.unwrap_or(middle);
        if spot.is_some() {
            centre.y +=
                ((3.0 * letter).max(radius + letter) + size[1] / 2.0).copysign(middle.y - centre.y);
        }
        for axis in 0..2 {
            let room = ((self.high[axis] - self.low[axis] - size[axis]) / 2.0).max(0.0);
            centre[axis] = centre[axis].clamp(middle[axis] - room, middle[axis] + room);
        }
        Sign { text: lines.join("\n").replace('\0', "?"), centre, size }
    }
}
