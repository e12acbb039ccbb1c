use base64::Engine;
use wideberth_core::{CellRect, Point2, Step};

use super::{Colour, Mark, Picture};

const MARGIN: f64 = 10.0;
const LINE_HEIGHT: f64 = 19.0;
/// The width of a character of the caption's monospace font.
const CHARACTER: f64 = 8.5;
/// A panel is at least this wide, so that a caption fits under a narrow map.
const NARROWEST: f64 = 300.0;

/// The pixels that a cell needs for its outline and an arrow, and for its costs.
const ROOM_FOR_ARROW: f64 = 14.0;
const ROOM_FOR_COSTS: f64 = 56.0;

/// Makes `text` safe to put in SVG, XML or HTML, between tags or in a quoted attribute.
pub fn escape_markup(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for symbol in text.chars() {
        match symbol {
            '&' | '<' | '>' | '"' | '\'' => escaped += &format!("&#{};", u32::from(symbol)),
            '\n' | '\t' => escaped.push(symbol),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(symbol),
        }
    }
    escaped
}

/// A number with at most this many decimals, and no zeros at the end of them.
pub fn figure(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub(super) fn document(panels: &[Picture<'_>], columns: usize) -> String {
    let drawn: Vec<(String, f64, f64)> =
        panels.iter().map(|picture| Panel::new(picture).draw()).collect();
    let pitch = drawn.iter().fold(0.0, |widest: f64, panel| widest.max(panel.1)) + MARGIN;
    let (mut body, mut top) = (String::new(), MARGIN);
    for row in drawn.chunks(columns) {
        for (column, (content, ..)) in row.iter().enumerate() {
            body += &format!(
                "<g transform=\"translate({:.0} {top:.0})\">\n{content}</g>\n",
                MARGIN + pitch * column as f64
            );
        }
        top += row.iter().fold(0.0, |tallest: f64, panel| tallest.max(panel.2)) + MARGIN;
    }
    let width = MARGIN + pitch * columns.min(panels.len()) as f64;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{top:.0}\" viewBox=\"0 0 {width:.0} {top:.0}\" \
         font-family=\"Hack, 'DejaVu Sans Mono', monospace\" font-size=\"14\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n"
    )
}

struct Panel<'a> {
    picture: &'a Picture<'a>,
    cells: CellRect,
    /// Cells to a pixel of the backdrop.
    step: usize,
    /// Pixels to a cell.
    scale: f64,
    width: f64,
    height: f64,
}

impl<'a> Panel<'a> {
    fn new(picture: &'a Picture<'a>) -> Self {
        let cells = picture.shown_cells();
        let longest = cells.xs.len().max(cells.ys.len());
        let step = longest.div_ceil(picture.size as usize);
        // Whole pixels to a cell keep the cells even, once they are large enough to see.
        let fit = picture.size / longest as f64;
        let scale = if fit > 4.0 { fit.floor().min(64.0) } else { fit };
        let [width, height] =
            [&cells.xs, &cells.ys].map(|span| span.len().next_multiple_of(step) as f64 * scale);
        Self { picture, cells, step, scale, width, height }
    }

    fn pixel(&self, point: Point2<f64>) -> (f64, f64) {
        let [x, y] = self.picture.costmap.geometry().to_grid(point);
        let [x, y] = [x - self.cells.xs.start as f64, y - self.cells.ys.start as f64]
            .map(|cells| (cells * self.scale).clamp(-1e5, 1e5));
        (x, if self.picture.rows_down { y } else { self.height - y })
    }

    /// The panel's elements, its width and its height.
    fn draw(&self) -> (String, f64, f64) {
        let (width, height) = (self.width, self.height);
        let png = base64::engine::general_purpose::STANDARD
            .encode(self.picture.backdrop(&self.cells, self.step));
        let mut out = format!(
            "<svg width=\"{width:.1}\" height=\"{height:.1}\">\n<image width=\"{width:.1}\" height=\"{height:.1}\" \
             preserveAspectRatio=\"none\" image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\" \
             href=\"data:image/png;base64,{png}\"/>\n"
        );
        if self.scale >= ROOM_FOR_ARROW {
            let at = |line: usize| line as f64 * self.scale;
            let columns = (1..self.cells.xs.len()).map(|x| format!("M{} 0V{height}", at(x)));
            let lines: String = columns
                .chain((1..self.cells.ys.len()).map(|y| format!("M0 {}H{width}", at(y))))
                .collect();
            out += &format!("<path d=\"{lines}\" stroke=\"#888\" stroke-opacity=\"0.3\"/>\n");
        }
        out.extend(self.picture.marks.iter().map(|mark| self.mark(mark)));
        out += &format!(
            "</svg>\n<rect width=\"{width:.1}\" height=\"{height:.1}\" fill=\"none\" stroke=\"#888\"/>\n"
        );
        let (full_width, mut bottom) = (width.max(NARROWEST), height);
        for line in self
            .picture
            .caption
            .iter()
            .flat_map(|text| wrap(text, (full_width / CHARACTER) as usize))
        {
            bottom += LINE_HEIGHT;
            out +=
                &format!("<text y=\"{bottom:.0}\" fill=\"#222\">{}</text>\n", escape_markup(&line));
        }
        (out, full_width, bottom + 5.0)
    }

    fn mark(&self, mark: &Mark) -> String {
        let costmap = self.picture.costmap;
        let radius = costmap.options().radius / costmap.geometry().resolution() * self.scale;
        let circle = |at, radius: f64, style: String| {
            let (x, y) = self.pixel(at);
            format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius:.1}\" {style}/>\n")
        };
        match mark {
            Mark::Path { points, .. } if points.is_empty() => String::new(),
            Mark::Path { points, colour, swept } => {
                let points: Vec<String> = points
                    .iter()
                    .map(|&point| self.pixel(point))
                    .map(|(x, y)| format!("{x:.1},{y:.1}"))
                    .collect();
                let line = |width: f64, opacity: f64| {
                    format!(
                        "<polyline points=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{width:.1}\" stroke-opacity=\"{opacity}\" \
                         stroke-linecap=\"round\" stroke-linejoin=\"round\"/>\n",
                        points.join(" "),
                        hex(*colour)
                    )
                };
                if *swept { line(2.0 * radius, 0.25) + &line(2.0, 1.0) } else { line(2.0, 1.0) }
            }
            // A label would hide a cell's costs, so there it shrinks to a letter in the corner.
            Mark::Robot { at, colour, label } if self.shows_costs() => {
                let ((x, y), half) = (self.pixel(*at), self.scale / 2.0);
                let letter: String = label.chars().take(1).flat_map(char::to_uppercase).collect();
                format!(
                    "<text x=\"{:.0}\" y=\"{:.0}\" font-size=\"18\" fill=\"{}\">{}</text>\n",
                    x - half + 4.0,
                    y + 6.0,
                    hex(*colour),
                    escape_markup(&letter)
                )
            }
            Mark::Robot { at, colour, label } => {
                circle(
                    *at,
                    radius,
                    format!("fill=\"none\" stroke=\"{}\" stroke-width=\"1.5\"", hex(*colour)),
                ) + &circle(*at, 4.0, format!("fill=\"{}\"", hex(*colour)))
                    + &self.label(*at, radius.max(4.0), *colour, label)
            }
            Mark::Step(step) => self.step(step),
            Mark::Ring { at, label } => {
                let size = (1.5 * radius).max(14.0);
                circle(
                    *at,
                    size,
                    format!("fill=\"none\" stroke=\"{}\" stroke-width=\"3\"", hex(Picture::RED)),
                ) + &self.label(*at, size, Picture::RED, label)
            }
        }
    }

    fn shows_costs(&self) -> bool {
        self.scale >= ROOM_FOR_COSTS
            && self.picture.marks.iter().any(|mark| matches!(mark, Mark::Step(_)))
    }

    fn step(&self, step: &Step) -> String {
        let ((x, y), half) = (self.pixel(step.at), self.scale / 2.0);
        let mut out = String::new();
        if let Some(parent) = step.parent.filter(|_| self.scale >= ROOM_FOR_ARROW) {
            let (to_x, to_y) = self.pixel(parent);
            let (degrees, tip) = ((to_y - y).atan2(to_x - x).to_degrees(), (0.6 * half).min(10.0));
            out += &format!(
                "<path transform=\"translate({x:.0} {y:.0}) rotate({degrees:.0})\" d=\"M-{tip:.0} 0H{tip:.0}m-4 -3l4 3l-4 3\" \
                 fill=\"none\" stroke=\"#555\"/>\n"
            );
        }
        if self.scale >= ROOM_FOR_COSTS {
            let costs = [
                (step.g + step.h, "middle", x, y - half + 13.0),
                (step.g, "start", x - half + 3.0, y + half - 4.0),
                (step.h, "end", x + half - 3.0, y + half - 4.0),
            ];
            out.extend(costs.map(|(cost, anchor, x, y)| {
                let cost = figure(cost, usize::from(cost < 100.0));
                format!("<text x=\"{x:.0}\" y=\"{y:.0}\" font-size=\"11\" text-anchor=\"{anchor}\">{cost}</text>\n")
            }));
        }
        out
    }

    /// Text above a mark, or below it at the top edge, kept inside the picture.
    fn label(&self, at: Point2<f64>, gap: f64, colour: Colour, text: &str) -> String {
        let (x, y) = self.pixel(at);
        if text.is_empty() || !(0.0..=self.width).contains(&x) || !(0.0..=self.height).contains(&y)
        {
            return String::new();
        }
        let half = CHARACTER * text.chars().count() as f64 / 2.0 + 2.0;
        let (x, y) = (
            x.min(self.width - half).max(half),
            if y - gap < 20.0 { y + gap + 16.0 } else { y - gap - 6.0 },
        );
        format!(
            "<text x=\"{x:.0}\" y=\"{y:.0}\" text-anchor=\"middle\" fill=\"{}\" stroke=\"#fff\" stroke-width=\"4\" \
             stroke-linejoin=\"round\" paint-order=\"stroke\">{}</text>\n",
            hex(colour),
            escape_markup(text)
        )
    }
}

fn wrap(text: &str, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < columns => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}
