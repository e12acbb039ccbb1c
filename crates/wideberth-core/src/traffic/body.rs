//! A robot as the others see it: a disc, or the convex hull of its outline.

use std::ops::RangeInclusive;
use std::sync::Arc;

use nalgebra::Rotation2;

use crate::map::wrapped;
use crate::robot::polygon::{self, Corner};
use crate::tolerance::SAME_PLACE;
use crate::{Pose, Robot};

/// The most radians between two outlines of one hull.
const FINEST_TURN: f64 = 0.2;

/// When a robot may turn on the spot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Turns {
    /// Whenever it is there, since a hold in metres cannot forbid that.
    Free,
    /// Only once those poses are released to it. Turning then counts as progress.
    Held,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Body {
    /// Of the disc that encloses it.
    pub(super) radius: f64,
    /// In its own frame; `None` if it is that disc.
    hull: Option<Arc<[Corner]>>,
    /// What it keeps from the others, who keep their own too.
    pub(super) margin: f64,
    pub(super) turns: Turns,
}

/// All that lies within `rounding` of a convex polygon.
#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub(super) corners: Arc<[Corner]>,
    pub(super) rounding: f64,
}

impl Body {
    pub(super) fn new(robot: &Robot, margin: f64, turns: Turns) -> Self {
        let hull = robot.outline().map(|outline| outline.hull().into());
        Self { radius: robot.enclosing_radius(), hull, margin, turns }
    }

    pub(super) fn disc(radius: f64) -> Self {
        Self { radius, hull: None, margin: 0.0, turns: Turns::Free }
    }

    pub(super) fn without_margin(&self) -> Self {
        Self { margin: 0.0, ..self.clone() }
    }

    /// The radius with the margin.
    pub(super) fn reach(&self) -> f64 {
        self.radius + self.margin
    }

    /// The most metres that a point of it moves for each radian that it turns.
    pub(super) fn swing(&self) -> f64 {
        if self.hull.is_some() { self.radius } else { 0.0 }
    }

    /// The metres that a step counts for.
    pub(super) fn progress(&self, from: &Pose, to: &Pose) -> f64 {
        let turned = if self.turns == Turns::Held { wrapped(to.yaw - from.yaw).abs() } else { 0.0 };
        (to.position - from.position).norm() + self.swing() * turned
    }

    /// What it sweeps along some `poses`, with its margin. `None` for a disc.
    pub(super) fn over(&self, poses: &[Pose]) -> Option<Shape> {
        let hull = self.hull.as_ref()?;
        let mut corners = Vec::with_capacity(poses.len() * hull.len());
        let mut add = |pose: Pose| {
            let turn = Rotation2::new(pose.yaw);
            corners.extend(hull.iter().map(|corner| pose.position.coords + turn * corner));
        };
        add(poses[0]);
        let mut sharpest: f64 = 0.0;
        for step in poses.windows(2) {
            let turn = wrapped(step[1].yaw - step[0].yaw).abs();
            let parts = (turn / FINEST_TURN).ceil().max(1.0);
            sharpest = sharpest.max(turn / parts);
            (1..=parts as u32)
                .for_each(|part| add(between(&step[0], &step[1], f64::from(part) / parts)));
        }
        // A corner's track bulges past its chord by at most this.
        let bulge = self.radius * sharpest * sharpest / 8.0;
        Some(Shape { corners: polygon::hull(corners).into(), rounding: self.margin + bulge })
    }

    /// The same for the poses with these indices, and for the turns at their ends that it is free to make.
    pub(super) fn over_part(
        &self,
        poses: &[Pose],
        indices: RangeInclusive<usize>,
    ) -> Option<Shape> {
        let (first, last) = indices.into_inner();
        let turns_at = |end: usize| {
            move |other: &&Pose| {
                self.turns == Turns::Free
                    && (other.position - poses[end].position).norm() < SAME_PLACE
            }
        };
        self.hull.as_ref()?;
        let before = poses[..first].iter().rev().take_while(turns_at(first)).count();
        let after = poses[last + 1..].iter().take_while(turns_at(last)).count();
        self.over(&poses[first - before..=last + after])
    }
}

/// Where a robot is after a `share` of a step.
pub(super) fn between(from: &Pose, to: &Pose, share: f64) -> Pose {
    let yaw = from.yaw + share * wrapped(to.yaw - from.yaw);
    Pose { position: from.position.lerp(&to.position, share), yaw }
}
