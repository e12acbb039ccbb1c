//! The curve of a lane in LIF.

use wideberth_core::Point2;

use super::element::{Element, Result};
use super::reading::point;

const MOST_CONTROL_POINTS: usize = 100;
const HIGHEST_DEGREE: f64 = 10.0;
/// The curve is taken as so many chords from one knot to the next.
const CHORDS: u32 = 24;

/// Points along a trajectory, by de Boor's algorithm.
pub(super) fn points(trajectory: &Element<'_>) -> Result<Vec<Point2<f64>>> {
    let degree = trajectory.get("degree").optional()?.unwrap_or(1.0);
    let knots = trajectory
        .get("knotVector")
        .items()?
        .iter()
        .map(Element::number)
        .collect::<Result<Vec<f64>>>()?;
    let weighted = |control: &Element<'_>| {
        let (at, weight) = (
            point(control.get("x"), control.get("y"))?,
            control.get("weight").optional()?.unwrap_or(1.0),
        );
        if weight >= 1e-6 {
            Ok(at.coords.push(1.0) * weight)
        } else {
            Err(control.get("weight").error("must be above 0"))
        }
    };
    let controls = trajectory
        .get("controlPoints")
        .items()?
        .iter()
        .map(weighted)
        .collect::<Result<Vec<_>>>()?;
    let is_sound = (1.0..=HIGHEST_DEGREE).contains(&degree)
        && controls.len() <= MOST_CONTROL_POINTS
        && knots.is_sorted();
    let degree = degree as usize;
    if !is_sound || controls.len() <= degree || knots.len() != controls.len() + degree + 1 {
        let limits = format!(
            "a degree from 1 to {HIGHEST_DEGREE}, more control points than that and at most {MOST_CONTROL_POINTS}"
        );
        return Err(trajectory
            .error(format!("needs {limits}, and rising knots as many as both and one more")));
    }
    let at = |span: usize, time: f64| {
        let mut near = controls[span - degree..=span].to_vec();
        for round in 1..=degree {
            for index in (round..=degree).rev() {
                let [low, high] = [knots[span - degree + index], knots[span + 1 + index - round]];
                near[index] = near[index - 1].lerp(&near[index], (time - low) / (high - low));
            }
        }
        Point2::from(near[degree].xy() / near[degree].z)
    };
    let spans = (degree..controls.len()).filter(|&span| knots[span + 1] - knots[span] > 1e-12);
    let times = spans.flat_map(|span| {
        (0..=CHORDS).map(move |chord| (span, f64::from(chord) / f64::from(CHORDS)))
    });
    Ok(times
        .map(|(span, share)| at(span, knots[span] + share * (knots[span + 1] - knots[span])))
        .collect())
}
