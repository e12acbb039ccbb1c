//! The shapes that markers are made of, and their colours and heights.

use std::time::Duration;

use r2r::geometry_msgs::msg::Vector3;
use r2r::std_msgs::msg::ColorRGBA;
use r2r::visualization_msgs::msg::{Marker, MarkerArray};
use wideberth_core::{Outline, Plan, Point2, Pose};

use super::sign::View;
use crate::convert;

pub(super) type Colour = [f32; 4];

pub(super) const GREEN: Colour = [0.1, 0.7, 0.3, 0.9];
pub(super) const PURPLE: Colour = [0.6, 0.3, 0.8, 0.9];
pub(super) const RED: Colour = [0.9, 0.15, 0.15, 0.9];
pub(super) const ORANGE: Colour = [0.95, 0.55, 0.1, 0.9];
pub(super) const DARK_RED: Colour = [0.6, 0.0, 0.0, 1.0];
pub(super) const DARK_GREY: Colour = [0.15, 0.15, 0.15, 1.0];
pub(super) const WHITE: Colour = [1.0; 4];

/// Heights in metres, so that nothing hides what matters more.
pub(super) mod z {
    pub(crate) const ZONES: f64 = 0.01;
    pub(crate) const BAND: f64 = 0.02;
    pub(crate) const PATH: f64 = 0.04;
    pub(crate) const ENDS: f64 = 0.06;
    pub(crate) const FAILURE: f64 = 0.08;
    pub(crate) const BOARD: f64 = 0.1;
    pub(crate) const TEXT: f64 = 0.2;
}
pub(super) const THICKNESS: f64 = 0.01;
pub(super) const LEAST_LINE: f64 = 0.07;

pub(super) fn opaque(colour: wideberth_map::Colour) -> Colour {
    let [red, green, blue] = colour.map(|channel| f32::from(channel) / 255.0);
    [red, green, blue, 1.0]
}

/// Takes all markers away.
pub(crate) fn cleared(frame: &str) -> MarkerArray {
    let header = convert::header(frame, Duration::ZERO);
    MarkerArray {
        markers: vec![Marker { header, action: Marker::DELETEALL as i32, ..Marker::default() }],
    }
}

pub(super) struct Drawing<'a> {
    pub(super) all: MarkerArray,
    pub(super) frame: &'a str,
    pub(super) view: View,
    pub(super) radius: f64,
    pub(super) outline: Option<&'a Outline>,
    /// The robot's own.
    pub(super) colour: Colour,
}

impl<'a> Drawing<'a> {
    /// It begins by taking all older markers away.
    pub(super) fn new(frame: &'a str, view: View) -> Self {
        Self { all: cleared(frame), frame, view, radius: 0.0, outline: None, colour: DARK_GREY }
    }

    pub(super) fn add(
        &mut self,
        name: &str,
        kind: i32,
        (pose, height): (Pose, f64),
        [x, y, z]: [f64; 3],
        [r, g, b, a]: Colour,
    ) -> &mut Marker {
        let mut pose = convert::pose(pose);
        pose.position.z = height;
        let index = self.all.markers.len();
        self.all.markers.push(Marker {
            header: convert::header(self.frame, Duration::ZERO),
            ns: name.into(),
            type_: kind,
            pose,
            scale: Vector3 { x, y, z },
            color: ColorRGBA { r, g, b, a },
            ..Marker::default()
        });
        &mut self.all.markers[index]
    }

    /// The width of a line that still shows on a large map.
    pub(super) fn line(&self) -> f64 {
        LEAST_LINE.max(self.view.letter() / 6.0)
    }

    pub(super) fn disc(&mut self, name: &str, at: Point2<f64>, height: f64, colour: Colour) {
        let width = (2.0 * self.radius).max(0.7 * self.view.letter());
        let width = if self.outline.is_some() { 0.7 * self.view.letter() } else { width };
        self.add(
            name,
            Marker::CYLINDER as i32,
            (Pose::new(at.x, at.y, 0.0), height),
            [width, width, THICKNESS],
            colour,
        );
    }

    pub(super) fn body(&mut self, name: &str, pose: Pose, height: f64, colour: Colour) {
        match self.outline {
            Some(outline) => self.outlines(name, outline, &[pose], (height, self.line()), colour),
            None => self.disc(name, pose.position, height, colour),
        }
    }

    pub(super) fn outlines(
        &mut self,
        name: &str,
        outline: &Outline,
        poses: &[Pose],
        (height, width): (f64, f64),
        colour: Colour,
    ) {
        let edges = |pose: &Pose| {
            let corners = outline.placed(*pose);
            (0..2 * corners.len())
                .map(move |end| convert::point(corners[end.div_ceil(2) % corners.len()]))
        };
        let lines = self.add(
            name,
            Marker::LINE_LIST as i32,
            (Pose::default(), height),
            [width, 0.0, 0.0],
            colour,
        );
        lines.points = poses.iter().flat_map(edges).collect();
    }

    pub(super) fn text(
        &mut self,
        name: &str,
        text: String,
        at: Point2<f64>,
        colour: Colour,
    ) -> &mut Marker {
        // RViz takes `scale.x` for the width of a space.
        let letter = self.view.letter();
        let place = (Pose::new(at.x, at.y, 0.0), z::TEXT);
        let marker = self.add(
            name,
            Marker::TEXT_VIEW_FACING as i32,
            place,
            [letter / 2.0, 0.0, letter],
            colour,
        );
        marker.text = text;
        marker
    }

    /// A fleet's robots have their names and colours at both ends.
    pub(super) fn ends(&mut self, start: Option<Pose>, goal: Option<Pose>, name: &str) {
        let letter = self.view.letter();
        for (end, pose, colour, label) in
            [("start", start, GREEN, name.into()), ("goal", goal, PURPLE, format!("{name}'s goal"))]
        {
            let Some(pose) = pose else { continue };
            let colour = if name.is_empty() { colour } else { self.colour };
            self.body(end, pose, z::ENDS, colour);
            let arrow = [self.radius + 0.8 * letter, 1.5 * self.line(), THICKNESS];
            self.add(
                &format!("{end}_heading"),
                Marker::ARROW as i32,
                (pose, z::ENDS),
                arrow,
                colour,
            );
            if !name.is_empty() {
                let above = Point2::new(pose.position.x, pose.position.y + self.radius + letter);
                self.text(&format!("{end}_name"), label, above, DARK_GREY);
            }
        }
    }

    pub(super) fn plan(&mut self, plan: &Plan) {
        if plan.path.poses.len() < 2 {
            return;
        }
        let [red, green, blue, _] = self.colour;
        let strip = |drawing: &mut Self, name, height, width, colour| {
            let strip = drawing.add(
                name,
                Marker::LINE_STRIP as i32,
                (Pose::default(), height),
                [width, 0.0, 0.0],
                colour,
            );
            strip.points = plan.path.positions().map(convert::point).collect();
        };
        let pale = [red, green, blue, 0.3];
        match self.outline {
            Some(outline) => {
                let poses = outline.spaced_along(&plan.path.poses, outline.width() / 2.0);
                self.outlines("swept_width", outline, &poses, (z::BAND, self.line() / 2.0), pale);
            }
            None => strip(self, "swept_width", z::BAND, (2.0 * self.radius).max(self.line()), pale),
        }
        strip(self, "path", z::PATH, self.line(), self.colour);
        if !plan.path.cusps().is_empty() {
            let size = [3.0 * self.line(), 3.0 * self.line(), THICKNESS];
            let dots = self.add(
                "cusps",
                Marker::SPHERE_LIST as i32,
                (Pose::default(), z::FAILURE),
                size,
                ORANGE,
            );
            dots.points = plan
                .path
                .cusps()
                .iter()
                .map(|&index| convert::point(plan.path.poses[index].position))
                .collect();
        }
    }

    pub(super) fn sign(&mut self, text: &str, spot: Option<Point2<f64>>, colour: Colour) {
        let sign = self.view.sign(text, spot, self.radius);
        let place = (Pose::new(sign.centre.x, sign.centre.y, 0.0), z::BOARD);
        self.add(
            "board",
            Marker::CUBE as i32,
            place,
            [sign.size[0], sign.size[1], THICKNESS],
            WHITE,
        );
        self.text("explanation", sign.text, sign.centre, colour);
    }
}
