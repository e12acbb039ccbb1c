//! What RViz shows beside the path: the ends, all that the robot sweeps, and why a plan failed.

mod sign;

use std::time::Duration;

use r2r::geometry_msgs::msg::Vector3;
use r2r::std_msgs::msg::ColorRGBA;
use r2r::visualization_msgs::msg::{Marker, MarkerArray};
use wideberth_core::{Outline, Plan, Point2, Pose};
use wideberth_service::{Answer, Refusal, Service};

use self::sign::View;
use crate::convert;

type Colour = [f32; 4];

const GREEN: Colour = [0.1, 0.7, 0.3, 0.9];
const PURPLE: Colour = [0.6, 0.3, 0.8, 0.9];
const RED: Colour = [0.9, 0.15, 0.15, 0.9];
const ORANGE: Colour = [0.95, 0.55, 0.1, 0.9];
const DARK_RED: Colour = [0.6, 0.0, 0.0, 1.0];
const DARK_GREY: Colour = [0.15, 0.15, 0.15, 1.0];
const WHITE: Colour = [1.0; 4];
/// The robots take these in turn. People who confuse red and green can tell them apart too.
const ROBOTS: [Colour; 6] = [
    [0.08, 0.4, 0.85, 1.0],
    [0.91, 0.49, 0.04, 1.0],
    [0.0, 0.6, 0.45, 1.0],
    [0.8, 0.3, 0.65, 1.0],
    [0.45, 0.3, 0.1, 1.0],
    [0.2, 0.7, 0.9, 1.0],
];

/// Heights in metres, so that nothing hides what matters more.
mod z {
    pub(super) const BAND: f64 = 0.02;
    pub(super) const PATH: f64 = 0.04;
    pub(super) const ENDS: f64 = 0.06;
    pub(super) const FAILURE: f64 = 0.08;
    pub(super) const BOARD: f64 = 0.1;
    pub(super) const TEXT: f64 = 0.2;
}
const THICKNESS: f64 = 0.01;
const LEAST_LINE: f64 = 0.07;

/// Takes all markers away.
pub(crate) fn cleared(frame: &str) -> MarkerArray {
    let header = convert::header(frame, Duration::ZERO);
    MarkerArray {
        markers: vec![Marker { header, action: Marker::DELETEALL as i32, ..Marker::default() }],
    }
}

/// The markers of a robot's answer; without one, of a robot that waits for a goal.
pub(crate) fn of(service: &Service, robot: usize, answer: Option<&Answer>) -> MarkerArray {
    let settings = &service.settings().robots[robot];
    let options = &settings.profile.costmap;
    let frame = answer.map_or(service.frame(), |answer| &answer.frame);
    let failure = match answer.map(|answer| &answer.result) {
        Some(Err(Refusal::Failed(failure))) => Some(failure),
        _ => None,
    };
    let misfit = failure.and_then(|failure| failure.misfit.as_deref());
    let plan = answer.and_then(|answer| answer.result.as_deref().ok());
    let planned = answer.filter(|answer| answer.ends.is_some());
    let mut drawing = Drawing {
        all: cleared(frame),
        frame,
        view: View::of(service.costmap().map(|costmap| costmap.geometry())),
        radius: planned.map_or(options.enclosing_radius(), |answer| answer.radius),
        outline: match planned {
            Some(_) => {
                plan.map_or(misfit.and_then(|misfit| misfit.outline.as_ref()), Plan::outline)
            }
            None => options.outline(),
        },
        colour: ROBOTS[robot % ROBOTS.len()],
    };
    let known = [service.robot_pose(robot).ok(), service.robot_goal(robot)];
    // RViz cannot draw what lies absurdly far out.
    let is_drawable = |at: &Point2<f64>| at.coords.amax() < 1e8;
    let ends = planned.and_then(|answer| answer.ends).map_or(known, |ends| ends.map(Some));
    let [start, goal] = ends.map(|end| end.filter(|end| is_drawable(&end.position)));
    drawing.ends(start, goal, &settings.name);
    plan.into_iter().for_each(|plan| drawing.plan(plan));

    let fault = failure.and_then(|failure| failure.at).filter(is_drawable);
    if let Some(at) = fault {
        match misfit.and_then(|misfit| misfit.pose) {
            Some(pose) => drawing.body("failure", pose, z::FAILURE, RED),
            None => drawing.disc("failure", at, z::FAILURE, RED),
        }
    }
    if let Some(usable) = failure.and_then(|failure| failure.nearest_usable) {
        drawing.disc("nearest_usable", usable, z::FAILURE, ORANGE);
    }
    let (text, colour) = match answer {
        None if start.is_some() => ("Now set a goal, with 2D Goal Pose.", DARK_GREY),
        Some(_) if start.is_none() && goal.is_some() && service.lacks_start(robot) => {
            ("Now set a start, with 2D Pose Estimate.", DARK_GREY)
        }
        Some(answer) if plan.is_none() => (answer.message.as_str(), DARK_RED),
        _ => return drawing.all,
    };
    let text =
        if settings.name.is_empty() { text.into() } else { format!("{}: {text}", settings.name) };
    drawing.sign(&text, fault.or(goal.or(start).map(|end| end.position)), colour);
    drawing.all
}

struct Drawing<'a> {
    all: MarkerArray,
    frame: &'a str,
    view: View,
    radius: f64,
    outline: Option<&'a Outline>,
    /// The robot's own.
    colour: Colour,
}

impl Drawing<'_> {
    fn add(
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
    fn line(&self) -> f64 {
        LEAST_LINE.max(self.view.letter() / 6.0)
    }

    fn disc(&mut self, name: &str, at: Point2<f64>, height: f64, colour: Colour) {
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

    fn body(&mut self, name: &str, pose: Pose, height: f64, colour: Colour) {
        match self.outline {
            Some(outline) => self.outlines(name, outline, &[pose], (height, self.line()), colour),
            None => self.disc(name, pose.position, height, colour),
        }
    }

    fn outlines(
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

    fn text(&mut self, name: &str, text: String, at: Point2<f64>, colour: Colour) {
        // RViz takes `scale.x` for the width of a space.
        let letter = self.view.letter();
        let place = (Pose::new(at.x, at.y, 0.0), z::TEXT);
        self.add(
            name,
            Marker::TEXT_VIEW_FACING as i32,
            place,
            [letter / 2.0, 0.0, letter],
            colour,
        )
        .text = text;
    }

    /// A fleet's robots have their names and colours at both ends.
    fn ends(&mut self, start: Option<Pose>, goal: Option<Pose>, name: &str) {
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

    fn plan(&mut self, plan: &Plan) {
        if plan.poses.len() < 2 {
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
            strip.points = plan.positions().map(convert::point).collect();
        };
        let pale = [red, green, blue, 0.3];
        match self.outline {
            Some(outline) => {
                let poses = outline.spaced_along(&plan.poses, outline.width() / 2.0);
                self.outlines("swept_width", outline, &poses, (z::BAND, self.line() / 2.0), pale);
            }
            None => strip(self, "swept_width", z::BAND, (2.0 * self.radius).max(self.line()), pale),
        }
        strip(self, "path", z::PATH, self.line(), self.colour);
        if !plan.cusps.is_empty() {
            let size = [3.0 * self.line(), 3.0 * self.line(), THICKNESS];
            let dots = self.add(
                "cusps",
                Marker::SPHERE_LIST as i32,
                (Pose::default(), z::FAILURE),
                size,
                ORANGE,
            );
            dots.points = plan
                .cusps
                .iter()
                .map(|&index| convert::point(plan.poses[index].position))
                .collect();
        }
    }

    fn sign(&mut self, text: &str, spot: Option<Point2<f64>>, colour: Colour) {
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
