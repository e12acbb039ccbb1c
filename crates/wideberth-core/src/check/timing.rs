//! What turning, backing up and accelerating add to the time of a path.

use crate::Robot;
use crate::map::wrapped;
use crate::path::SIDEWAYS;
use crate::steer::State;
use crate::tolerance::SAME_PLACE;

/// `seconds` holds the time of each step at full speed, and is raised to what the robot needs.
pub(super) fn slow_down(robot: &Robot, states: &[State], resolution: f64, seconds: &mut [f64]) {
    let length = |step: &[State]| (step[1].at - step[0].at).norm() * resolution;
    // 1 forwards, -1 backwards, and 0 on the spot.
    let gear = |step: &[State]| match step[1].at - step[0].at {
        offset if offset.norm() < SAME_PLACE => 0,
        offset if robot.steers() && offset.dot(&step[0].facing) < -SIDEWAYS * offset.norm() => -1,
        _ => 1,
    };
    for (step, seconds) in states.windows(2).zip(&mut *seconds) {
        if robot.may_spin() {
            *seconds = seconds.max(wrapped(step[1].yaw - step[0].yaw).abs() / robot.turn_rate);
        }
        if let Some(speed) = robot.reverse_speed.filter(|_| gear(step) < 0) {
            *seconds = seconds.max(length(step) / speed);
        }
    }
    let Some(acceleration) = robot.acceleration else { return };

    // The robot stands at both ends and at each change of gear, and is elsewhere as fast as it can be.
    let lengths: Vec<f64> = states.windows(2).map(length).collect();
    let gears: Vec<i8> = states.windows(2).map(gear).collect();
    let limits: Vec<f64> =
        lengths.iter().zip(&*seconds).map(|(length, time)| length / time).collect();
    let mut speeds = vec![0.0_f64; states.len()];
    let gained = |speed: f64, metres: f64| (speed * speed + 2.0 * acceleration * metres).sqrt();
    for index in 1..lengths.len() {
        if gears[index - 1] == gears[index] && gears[index] != 0 {
            let limit = limits[index - 1].min(limits[index]);
            speeds[index] = limit.min(gained(speeds[index - 1], lengths[index - 1]));
        }
    }
    for index in (0..lengths.len()).rev() {
        speeds[index] = speeds[index].min(gained(speeds[index + 1], lengths[index]));
    }
    for index in (0..lengths.len()).filter(|&index| gears[index] != 0) {
        let (first, last) = (speeds[index], speeds[index + 1]);
        let mean_square = f64::midpoint(first * first, last * last);
        let peak = limits[index].min((mean_square + acceleration * lengths[index]).sqrt());
        let cruise = lengths[index] - (peak * peak - mean_square) / acceleration;
        seconds[index] = (2.0 * peak - first - last) / acceleration + cruise / peak;
    }
}
