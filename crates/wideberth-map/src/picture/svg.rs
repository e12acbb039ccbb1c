//! Draws pictures as SVG.

use std::cell::RefCell;

use base64::Engine;
use svg::node::element::path::Data;
use svg::node::element::{Circle, Group, Image, Path, Polygon, Polyline, Rectangle, SVG, Text};
use svg::{Document, Node};
use wideberth_core::{CellRect, Outline, Point2, Pose, Station, Step, Zone};

use super::axes;
use super::labels::Labels;
use super::member::member;
use super::scene::{Mark, Picture};
use super::text::printable;
use crate::style::{Colour, figure, zone_colour, zone_label};

const MARGIN: f64 = 10.0;
const LINE_HEIGHT: f64 = 19.0;
/// The sizes of the font.
const NORMAL: f64 = 14.0;
const SMALL: f64 = 12.0;
/// The width of a character of the caption's monospace font.
const CHARACTER: f64 = 8.5;
/// A panel is at least this wide, so that a caption fits under a narrow map.
const NARROWEST: f64 = 300.0;

/// The pixels that a cell needs for its outline and an arrow, and for its costs.
const ROOM_FOR_ARROW: f64 = 14.0;
const ROOM_FOR_COSTS: f64 = 56.0;
/// The length of a one-way zone's arrows, in pixels.
const ARROW: f64 = 20.0;
const STATION: Colour = [90, 70, 130];

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A tenth of a pixel is all that shows.
fn pixels(value: f64) -> String {
    figure(value, 1)
}

fn text(content: &str, x: f64, y: f64) -> Text {
    Text::new(printable(content)).set("x", x.round()).set("y", y.round())
}

/// The width and the height of a line of text. East Asian characters are twice as wide as others.
fn extent(content: &str, font_size: f64) -> [f64; 2] {
    let columns = textwrap::core::display_width(content) as f64;
    [columns * CHARACTER * font_size / NORMAL + 4.0, font_size + 2.0]
}

/// Centred text that can be read on any ground.
fn haloed(text: Text, colour: Colour) -> Text {
    let halo = text.set("stroke", "#fff").set("stroke-width", 4).set("stroke-linejoin", "round");
    halo.set("paint-order", "stroke").set("text-anchor", "middle").set("fill", hex(colour))
}

pub(super) fn document(pictures: &[Picture<'_>], columns: usize) -> String {
    let panels: Vec<Drawn> = pictures.iter().map(|picture| Panel::new(picture).draw()).collect();
    let pitch = panels.iter().map(|panel| panel.width).fold(0.0, f64::max) + MARGIN;
    let background =
        Rectangle::new().set("width", "100%").set("height", "100%").set("fill", "#fff");
    let mut document = Document::new().add(background);
    let mut top = MARGIN;
    for row in panels.chunks(columns) {
        for (column, panel) in row.iter().enumerate() {
            let left = MARGIN + pitch * column as f64;
            document.append(
                panel.elements.clone().set("transform", format!("translate({left:.0} {top:.0})")),
            );
        }
        top += row.iter().map(|panel| panel.height).fold(0.0, f64::max) + MARGIN;
    }
    let width = (MARGIN + pitch * columns.min(panels.len()) as f64).round();
    let document = document
        .set("width", width)
        .set("height", top.round())
        .set("viewBox", (0.0, 0.0, width, top.round()))
        .set("font-family", "Hack, 'DejaVu Sans Mono', monospace")
        .set("font-size", NORMAL);
    format!("{document}\n")
}

/// A panel with its caption.
struct Drawn {
    elements: Group,
    width: f64,
    height: f64,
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
    labels: RefCell<Labels>,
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
        let labels = RefCell::new(Labels::within([width, height]));
        Self { picture, cells, step, scale, width, height, labels }
    }

    /// The position in the map's frame that lies under a pixel.
    fn position(&self, x: f64, y: f64) -> Point2<f64> {
        let y = if self.picture.rows_down { y } else { self.height - y };
        let [left, bottom] = [self.cells.xs.start as f64, self.cells.ys.start as f64];
        self.picture.costmap.geometry().from_grid([left + x / self.scale, bottom + y / self.scale])
    }

    fn pixel(&self, point: Point2<f64>) -> (f64, f64) {
        let [x, y] = self.picture.costmap.geometry().to_grid(point);
        let [x, y] = [x - self.cells.xs.start as f64, y - self.cells.ys.start as f64]
            .map(|cells| (cells * self.scale).clamp(-1e5, 1e5));
        (x, if self.picture.rows_down { y } else { self.height - y })
    }

    fn draw(&self) -> Drawn {
        let (width, height) = (pixels(self.width), pixels(self.height));
        let png = base64::engine::general_purpose::STANDARD
            .encode(self.picture.backdrop(&self.cells, self.step));
        let backdrop = Image::new()
            .set("width", &*width)
            .set("height", &*height)
            .set("preserveAspectRatio", "none")
            .set("image-rendering", "optimizeSpeed")
            .set("style", "image-rendering:pixelated")
            .set("href", format!("data:image/png;base64,{png}"));
        // A document of its own cuts off the marks that reach past the map.
        let mut map = SVG::new().set("width", &*width).set("height", &*height).add(backdrop);
        if self.scale >= ROOM_FOR_ARROW {
            map.append(self.grid_lines());
        }
        let zones = self.picture.costmap.zones();
        for station in zones.stations() {
            self.labels.borrow_mut().spare(self.pixel(station.pose.position).into(), 4.0);
        }
        zones.iter().for_each(|zone| self.zone(zone, &mut map));
        self.picture.marks.iter().for_each(|mark| self.mark(mark, &mut map));
        zones.stations().iter().for_each(|station| self.station(station, &mut map));
        zones.iter().for_each(|zone| self.name_zone(zone, &mut map));
        let frame = Rectangle::new()
            .set("width", width)
            .set("height", height)
            .set("fill", "none")
            .set("stroke", "#888");

        let corners = [(0.0, 0.0), (0.0, self.height), (self.width, self.height)];
        let unit = if self.picture.rows_down { "cells" } else { "m" };
        let (axes, left) =
            axes::draw(corners.map(|(x, y)| self.position(x, y)), [self.width, self.height], unit);
        let framed = Group::new().add(map).add(frame).add(axes);
        let mut elements =
            Group::new().add(framed.set("transform", format!("translate({left} 0)")));
        let width = (left + self.width).max(NARROWEST);
        let mut bottom = self.height + axes::HEIGHT;
        for caption in &self.picture.caption {
            for line in textwrap::wrap(caption, (width / CHARACTER) as usize) {
                bottom += LINE_HEIGHT;
                elements.append(text(&line, 0.0, bottom).set("fill", "#222"));
            }
        }
        Drawn { elements, width, height: bottom + 5.0 }
    }

    fn grid_lines(&self) -> Path {
        let at = |line: usize| line as f64 * self.scale;
        let lines = (1..self.cells.xs.len())
            .fold(Data::new(), |lines, x| lines.move_to((at(x), 0)).vertical_line_to(self.height));
        let lines = (1..self.cells.ys.len())
            .fold(lines, |lines, y| lines.move_to((0, at(y))).horizontal_line_to(self.width));
        Path::new().set("d", lines).set("stroke", "#888").set("stroke-opacity", 0.3)
    }

    fn mark(&self, mark: &Mark, out: &mut SVG) {
        let costmap = self.picture.costmap;
        let outline = costmap.robot().outline();
        let per_metre = self.scale / costmap.geometry().resolution();
        let reach = costmap.robot().enclosing_radius() * per_metre;
        let radius = if outline.is_some() { 0.0 } else { reach };
        let circle = |at, radius: f64| {
            let (x, y) = self.pixel(at);
            Circle::new().set("cx", pixels(x)).set("cy", pixels(y)).set("r", pixels(radius))
        };
        let ring = |at, radius, colour, width: f64| {
            circle(at, radius)
                .set("fill", "none")
                .set("stroke", hex(colour))
                .set("stroke-width", width)
        };
        match mark {
            Mark::Path { points, .. } if points.is_empty() => {}
            Mark::Path { points, colour, swept } => {
                let line = self.polyline(points, *colour);
                if *swept {
                    out.append(
                        line.clone()
                            .set("stroke-width", pixels(2.0 * radius))
                            .set("stroke-opacity", 0.25),
                    );
                }
                out.append(line.set("stroke-width", 2));
            }
            Mark::Lane { points, colour } => {
                out.append(self.polyline(points, *colour).set("stroke-width", 1.5));
                // It lies past the middle, so that a lane's and that of its way back are apart.
                if let Some(&[from, to]) =
                    points.get((points.len() / 2).max(1) - 1..=points.len() / 2)
                    && (points.len() > 2 || (to - from).norm() * per_metre > 14.0)
                {
                    let (tip, way) =
                        (from.lerp(&to, 0.7), (to - from).normalize() * 6.0 / per_metre);
                    let side = Point2::new(-way.y, way.x).coords / 2.0;
                    out.append(
                        self.polyline(&[tip - way + side, tip, tip - way - side], *colour)
                            .set("stroke-width", 1.5),
                    );
                }
            }
            Mark::Sweep { poses, colour } => {
                outline.into_iter().for_each(|outline| self.sweep(outline, poses, *colour, out))
            }
            Mark::Body { pose, colour, label } => {
                let nose = pose.position
                    + Point2::new(pose.yaw.cos(), pose.yaw.sin()).coords
                        * (0.6 * reach / per_metre);
                match outline {
                    Some(outline) => out.append(
                        self.shape(outline, *pose)
                            .set("fill", "none")
                            .set("stroke", hex(*colour))
                            .set("stroke-width", 2),
                    ),
                    None => out.append(ring(pose.position, radius, *colour, 1.5)),
                }
                out.append(self.polyline(&[pose.position, nose], *colour).set("stroke-width", 2));
                out.append(circle(pose.position, 3.0).set("fill", hex(*colour)));
                self.label(pose.position, reach, *colour, label, out);
            }
            // A label would hide a cell's costs, so there it shrinks to a letter in the corner.
            Mark::Robot { at, colour, label } if self.shows_costs() => {
                let (x, y) = self.pixel(*at);
                let letter: String = label.chars().take(1).flat_map(char::to_uppercase).collect();
                out.append(
                    text(&letter, x - self.scale / 2.0 + 4.0, y + 6.0)
                        .set("font-size", 18)
                        .set("fill", hex(*colour)),
                );
            }
            Mark::Robot { at, colour, label } => {
                out.append(ring(*at, radius, *colour, 1.5));
                out.append(circle(*at, 4.0).set("fill", hex(*colour)));
                self.label(*at, radius.max(4.0), *colour, label, out);
            }
            Mark::Disc { at, radius, colour, label } => {
                let radius = (radius * per_metre).max(2.0);
                out.append(circle(*at, radius).set("fill", hex(*colour)));
                self.label(*at, radius, *colour, label, out);
            }
            Mark::Member { robot, poses, seconds, colour, label } => {
                let place = |pose: &Pose| {
                    let ahead = pose.position + Point2::new(pose.yaw.cos(), pose.yaw.sin()).coords;
                    let [(x, y), (next_x, next_y)] =
                        [pose.position, ahead].map(|at| self.pixel(at));
                    [x, y, (next_y - y).atan2(next_x - x).to_degrees()]
                };
                let scale =
                    [per_metre, if self.picture.rows_down { per_metre } else { -per_metre }];
                out.append(
                    member(robot, &Vec::from_iter(poses.iter().map(place)), scale, *seconds)
                        .set("fill", hex(*colour)),
                );
                let reach = robot.enclosing_radius() * per_metre;
                poses
                    .iter()
                    .take(1)
                    .for_each(|pose| self.label(pose.position, reach, *colour, label, out));
            }
            Mark::Step(step) => self.step(step, out),
            Mark::Ring { at, label } => {
                let size = (1.2 * reach).max(1.5 * radius).max(14.0);
                out.append(ring(*at, size, Picture::RED, 3.0));
                self.label(*at, size, Picture::RED, label, out);
            }
        }
    }

    fn zone(&self, zone: &Zone, out: &mut SVG) {
        let colour = hex(zone_colour(zone));
        let area = Polygon::new().set("points", self.list(&zone.corners().collect::<Vec<_>>()));
        out.append(area.set("fill", &*colour).set("fill-opacity", 0.14).set("stroke", &*colour));
        let per_metre = self.scale / self.picture.costmap.geometry().resolution();
        for [tail, tip] in zone.arrows(ARROW / per_metre) {
            let middle = tail.lerp(&tip, 0.5);
            out.append(
                self.arrow(middle, tip, ARROW / 2.0).set("stroke", &*colour).set("stroke-width", 2),
            );
        }
    }

    fn station(&self, station: &Station, out: &mut SVG) {
        let at = station.pose.position;
        if let Some(entry) = station.entry() {
            let line = self.polyline(&[entry.position, at], STATION).set("stroke-width", 1.5);
            out.append(line.set("stroke-dasharray", "3 3"));
        }
        let (x, y) = self.pixel(at);
        let dot = Circle::new().set("cx", pixels(x)).set("cy", pixels(y)).set("r", 3);
        out.append(dot.set("fill", hex(STATION)));
        self.sized_label(at, 4.0, STATION, &station.name, SMALL, out);
    }

    /// The name runs along a zone that is too narrow for it.
    fn name_zone(&self, zone: &Zone, out: &mut SVG) {
        let label = zone_label(zone);
        let (x, y) = self.pixel(zone.middle());
        let span = |axis: fn((f64, f64)) -> f64| {
            let all = zone.corners().map(|corner| axis(self.pixel(corner)));
            all.clone().fold(f64::MIN, f64::max) - all.fold(f64::MAX, f64::min)
        };
        let (across, up) = (span(|at| at.0), span(|at| at.1));
        let is_upright = across < up && across < CHARACTER * label.chars().count() as f64;
        // Beside the middle, where the paths run.
        let (turn, room) = if is_upright { (-90, across) } else { (0, up) };
        let aside = (room / 2.0 - 12.0).clamp(4.0, 14.0) + 4.0;
        let [long, short] = extent(&label, SMALL);
        let size = if is_upright { [short, long] } else { [long, short] };
        let wanted = if is_upright { [x - aside, y] } else { [x, y - aside] };
        let is_shown = (0.0..=self.width).contains(&x) && (0.0..=self.height).contains(&y);
        if is_shown && let Some([x, y]) = self.labels.borrow_mut().near(wanted, size) {
            let name = text(&label, 0.0, SMALL / 3.0).set("font-size", SMALL);
            let name = name.set("transform", format!("translate({x:.0} {y:.0}) rotate({turn})"));
            out.append(haloed(name, zone_colour(zone)));
        }
    }

    /// An arrow around `middle` that reaches `tip` pixels each way.
    fn arrow(&self, middle: Point2<f64>, towards: Point2<f64>, tip: f64) -> Path {
        let ((x, y), (to_x, to_y)) = (self.pixel(middle), self.pixel(towards));
        let degrees = (to_y - y).atan2(to_x - x).to_degrees();
        let shaft = Data::new().move_to((-tip, 0)).horizontal_line_to(tip);
        let arrow = Path::new().set("d", shaft.move_by((-4, -3)).line_by((4, 3)).line_by((-4, 3)));
        let placed =
            arrow.set("transform", format!("translate({x:.0} {y:.0}) rotate({degrees:.0})"));
        placed.set("fill", "none")
    }

    fn sweep(&self, outline: &Outline, poses: &[Pose], colour: Colour, out: &mut SVG) {
        let pixel = self.picture.costmap.geometry().resolution() / self.scale;
        let all = |spacing: f64| {
            let spaced = outline.spaced_along(poses, spacing).into_iter();
            spaced.fold(Group::new(), |group, pose| group.add(self.shape(outline, pose)))
        };
        out.append(
            all((2.0 * pixel).min(outline.width() / 4.0))
                .set("fill", hex(colour))
                .set("opacity", 0.22),
        );
        let outlines = all(2.5 * outline.enclosing_radius()).set("fill", "none");
        out.append(outlines.set("stroke", hex(colour)).set("stroke-opacity", 0.5));
    }

    fn shape(&self, outline: &Outline, pose: Pose) -> Polygon {
        Polygon::new().set("points", self.list(&outline.placed(pose)))
    }

    fn list(&self, points: &[Point2<f64>]) -> String {
        let pixels = points.iter().map(|&point| self.pixel(point));
        pixels.map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
    }

    fn polyline(&self, points: &[Point2<f64>], colour: Colour) -> Polyline {
        Polyline::new()
            .set("points", self.list(points))
            .set("fill", "none")
            .set("stroke", hex(colour))
            .set("stroke-linecap", "round")
            .set("stroke-linejoin", "round")
    }

    fn shows_costs(&self) -> bool {
        self.scale >= ROOM_FOR_COSTS
            && self.picture.marks.iter().any(|mark| matches!(mark, Mark::Step(_)))
    }

    fn step(&self, step: &Step, out: &mut SVG) {
        let (x, y) = self.pixel(step.at);
        let half = self.scale / 2.0;
        if let Some(parent) = step.parent.filter(|_| self.scale >= ROOM_FOR_ARROW) {
            let tip = (0.6 * half).min(10.0).round();
            out.append(self.arrow(step.at, parent, tip).set("stroke", "#555"));
        }
        if self.scale >= ROOM_FOR_COSTS {
            for (cost, anchor, x, y) in [
                (step.g + step.h, "middle", x, y - half + 13.0),
                (step.g, "start", x - half + 3.0, y + half - 4.0),
                (step.h, "end", x + half - 3.0, y + half - 4.0),
            ] {
                let cost = figure(cost, usize::from(cost < 100.0));
                out.append(text(&cost, x, y).set("font-size", 11).set("text-anchor", anchor));
            }
        }
    }

    fn label(&self, at: Point2<f64>, gap: f64, colour: Colour, label: &str, out: &mut SVG) {
        self.sized_label(at, gap, colour, label, NORMAL, out);
    }

    /// Text beside a mark that is `gap` pixels in radius, where it covers no other text. A line leads
    /// to one that had to go farther off.
    fn sized_label(
        &self,
        at: Point2<f64>,
        gap: f64,
        colour: Colour,
        label: &str,
        font_size: f64,
        out: &mut SVG,
    ) {
        let (x, y) = self.pixel(at);
        if label.is_empty() || !(0.0..=self.width).contains(&x) || !(0.0..=self.height).contains(&y)
        {
            return;
        }
        let size = extent(label, font_size);
        let Some(placed) = self.labels.borrow_mut().beside([x, y], gap, size) else { return };
        if let Some(end) = placed.leader {
            let line = Data::new().move_to((x.round(), y.round())).line_to((end[0], end[1]));
            out.append(Path::new().set("d", line).set("stroke", hex(colour)).set("opacity", 0.5));
        }
        let [x, y] = placed.middle;
        out.append(haloed(text(label, x, y + font_size / 3.0).set("font-size", font_size), colour));
    }
}
