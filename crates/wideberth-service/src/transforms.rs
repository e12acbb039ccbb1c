//! The TF tree.

use std::collections::VecDeque;
use std::time::Duration;

use nalgebra::{Isometry3, Quaternion, Translation3, UnitQuaternion, Vector3};
use rustc_hash::FxHashMap;
use wideberth_core::Pose;

const HISTORY: Duration = Duration::from_secs(10);
const MOST_SAMPLES: usize = 4096;
const MOST_FRAMES: usize = 10_000;
/// A longer chain of parents is a loop.
const DEEPEST: usize = 200;

/// A pose in a frame at a time.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamped {
    /// The frame; empty for the map's.
    pub frame: String,
    /// The time; zero for the latest.
    pub stamp: Duration,
    /// `None` if it held NaN or an infinity.
    pub(crate) pose: Option<Isometry3<f64>>,
}

impl Stamped {
    /// From a position and a quaternion as `[x, y, z, w]`. One that is all zero means no turn.
    pub fn new(frame: &str, stamp: Duration, position: [f64; 3], orientation: [f64; 4]) -> Self {
        let finite = position.iter().chain(&orientation).all(|value| value.abs() < 1e100);
        let rotation =
            UnitQuaternion::try_new(Quaternion::from(orientation), 1e-9).unwrap_or_default();
        let pose = finite.then(|| Isometry3::from_parts(Translation3::from(position), rotation));
        Self { frame: frame.trim_start_matches('/').into(), stamp, pose }
    }

    /// A pose on the floor of `frame`, at the latest time.
    pub fn flat(frame: &str, pose: Pose) -> Self {
        let (sin, cos) = (pose.yaw / 2.0).sin_cos();
        Self::new(
            frame,
            Duration::ZERO,
            [pose.position.x, pose.position.y, 0.0],
            [0.0, 0.0, sin, cos],
        )
    }

    /// The pose as seen from above, in its own frame; `None` if it held NaN or an infinity.
    pub fn planar(&self) -> Option<Pose> {
        self.pose.as_ref().map(planar)
    }
}

pub(crate) fn planar(pose: &Isometry3<f64>) -> Pose {
    let ahead = pose.rotation * Vector3::x();
    Pose::new(pose.translation.x, pose.translation.y, ahead.y.atan2(ahead.x))
}

struct Link {
    parent: String,
    is_static: bool,
    /// In order of time, and never empty.
    samples: VecDeque<(Duration, Isometry3<f64>)>,
}

impl Link {
    fn latest(&self) -> (Duration, Isometry3<f64>) {
        self.samples[self.samples.len() - 1]
    }

    fn at(&self, stamp: Duration) -> Option<Isometry3<f64>> {
        if self.is_static || stamp.is_zero() {
            return Some(self.latest().1);
        }
        let index = self.samples.partition_point(|sample| sample.0 < stamp);
        let after = self.samples.get(index)?;
        if after.0 == stamp {
            return Some(after.1);
        }
        let before = self.samples.get(index.checked_sub(1)?)?;
        let share = (stamp - before.0).as_secs_f64() / (after.0 - before.0).as_secs_f64();
        Some(before.1.try_lerp_slerp(&after.1, share, 1e-9).unwrap_or(after.1))
    }
}

#[derive(Default)]
pub(crate) struct Transforms {
    links: FxHashMap<String, Link>,
}

impl Transforms {
    /// Records the pose of `child` in its parent's frame.
    pub(crate) fn insert(
        &mut self,
        child: &str,
        link: Stamped,
        is_static: bool,
    ) -> Result<(), String> {
        let child = child.trim_start_matches('/');
        let pose = link
            .pose
            .ok_or_else(|| format!("the transform to {child:?} holds NaN or an infinity"))?;
        if child.is_empty() || link.frame.is_empty() || child == link.frame {
            return Err(format!(
                "the transform from {:?} to {child:?} does not join two frames",
                link.frame
            ));
        }
        // A stamp from long before the newest means that time jumped back, or that the newest was wrong.
        let continues = |known: &&mut Link| {
            !is_static
                && !known.is_static
                && known.parent == link.frame
                && link.stamp + HISTORY >= known.latest().0
        };
        if let Some(known) = self.links.get_mut(child).filter(continues) {
            let index = known.samples.partition_point(|sample| sample.0 < link.stamp);
            match known.samples.get_mut(index).filter(|sample| sample.0 == link.stamp) {
                Some(same_time) => same_time.1 = pose,
                None => known.samples.insert(index, (link.stamp, pose)),
            }
            while known.samples.len() > MOST_SAMPLES
                || known.samples[0].0 + HISTORY < known.latest().0
            {
                known.samples.pop_front();
            }
        } else if self.links.len() < MOST_FRAMES || self.links.contains_key(child) {
            self.links.insert(
                child.into(),
                Link { parent: link.frame, is_static, samples: [(link.stamp, pose)].into() },
            );
        } else {
            return Err(format!("the frame {child:?} is past the limit of {MOST_FRAMES} frames"));
        }
        Ok(())
    }

    pub(crate) fn forget_history(&mut self) {
        self.links.retain(|_, link| link.is_static);
    }

    pub(crate) fn knows(&self, frame: &str) -> bool {
        self.links.contains_key(frame) || self.links.values().any(|link| link.parent == frame)
    }

    /// `frame` and its ancestors, each with the link to its parent.
    fn ancestry<'a>(&'a self, frame: &'a str) -> Vec<(&'a str, Option<&'a Link>)> {
        let entry = |frame: &'a str| (frame, self.links.get(frame));
        std::iter::successors(Some(entry(frame)), |(_, link)| link.map(|link| entry(&link.parent)))
            .take(DEEPEST)
            .collect()
    }

    /// The pose of `source` in `target` at `stamp`, or the latest for zero. Also gives the time
    /// of the changing link that was heard from longest ago, if there is one.
    pub(crate) fn lookup(
        &self,
        target: &str,
        source: &str,
        stamp: Duration,
    ) -> Result<(Isometry3<f64>, Option<Duration>), String> {
        let up = self.ancestry(source);
        let down = self.ancestry(target);
        let shared = |(index, (frame, _)): (usize, &(&str, _))| {
            Some((index, down.iter().position(|other| other.0 == *frame)?))
        };
        let Some((rise, fall)) = up.iter().enumerate().find_map(shared) else {
            return Err(match self.knows(source) {
                true => format!("TF does not connect the frame {source:?} to {target:?}"),
                false => format!("TF does not know the frame {source:?}"),
            });
        };
        let mut oldest: Option<Duration> = None;
        let mut compose = |chain: &[(&str, Option<&Link>)]| {
            chain.iter().filter_map(|&(frame, link)| Some((frame, link?))).try_fold(Isometry3::identity(), |pose, (frame, link)| {
                let newest = link.latest().0;
                if !link.is_static {
                    oldest = Some(oldest.map_or(newest, |oldest| oldest.min(newest)));
                }
                link.at(stamp).map(|step| step * pose).ok_or_else(|| {
                    let [wanted, first, last] = [stamp, link.samples[0].0, newest].map(|time| time.as_secs_f64());
                    format!("TF has the frame {frame:?} from {first:.2} s to {last:.2} s, not at {wanted:.2} s")
                })
            })
        };
        let from_source = compose(&up[..rise])?;
        let from_target = compose(&down[..fall])?;
        Ok((from_target.inv_mul(&from_source), oldest))
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::FRAC_PI_2;

    use super::*;

    fn add(
        all: &mut Transforms,
        [parent, child]: [&str; 2],
        second: Option<u64>,
        pose: Pose,
    ) -> Result<(), String> {
        let link = Stamped {
            stamp: Duration::from_secs(second.unwrap_or(0)),
            ..Stamped::flat(parent, pose)
        };
        all.insert(child, link, second.is_none())
    }

    fn look(
        all: &Transforms,
        [target, source]: [&str; 2],
        second: u64,
    ) -> Result<[f64; 3], String> {
        let pose = planar(&all.lookup(target, source, Duration::from_secs(second))?.0);
        Ok([pose.position.x, pose.position.y, pose.yaw].map(|value| (value * 1e3).round() / 1e3))
    }

    #[test]
    fn turns_are_composed_up_and_down_the_tree() {
        let all = &mut Transforms::default();
        add(all, ["map", "odom"], Some(30), Pose::new(1.0, 0.0, FRAC_PI_2)).unwrap();
        add(all, ["odom", "base"], Some(20), Pose::new(2.0, 0.0, 0.5)).unwrap();
        add(all, ["/map", "/dock"], None, Pose::new(0.0, 1.0, -FRAC_PI_2)).unwrap();
        assert_eq!(look(all, ["map", "base"], 0), Ok([1.0, 2.0, 2.071]));
        assert_eq!(look(all, ["dock", "base"], 0), Ok([-1.0, 1.0, -2.642]));
        let oldest = |source| all.lookup("map", source, Duration::ZERO).unwrap().1;
        assert_eq!([oldest("base"), oldest("dock")], [Some(Duration::from_secs(20)), None]);
        all.forget_history();
        assert!(look(all, ["map", "dock"], 7).is_ok() && all.knows("map") && !all.knows("base"));
    }

    #[test]
    fn a_pose_between_two_stamps_is_interpolated_in_whatever_order_they_came() {
        let all = &mut Transforms::default();
        for (second, x, yaw) in [(24, 9.0, 0.0), (20, 0.0, 3.0), (24, 4.0, -3.0), (28, 0.0, 0.0)] {
            add(all, ["map", "base"], Some(second), Pose::new(x, 0.0, yaw)).unwrap();
        }
        let at = |second| look(all, ["map", "base"], second);
        assert_eq!(
            [at(20), at(21), at(0)],
            [Ok([0.0, 0.0, 3.0]), Ok([1.0, 0.0, 3.071]), Ok([0.0; 3])]
        );
        assert!(at(19).is_err() && at(29).unwrap_err().contains("from 20.00 s to 28.00 s"));
    }

    #[test]
    fn history_ends_with_age_a_new_parent_or_a_jump_back() {
        for (parent, second, keeps) in [
            ("map", 30, true),
            ("map", 31, false),
            ("odom", 21, false),
            ("map", 10, true),
            ("map", 9, false),
        ] {
            let all = &mut Transforms::default();
            add(all, ["map", "odom"], None, Pose::default()).unwrap();
            add(all, ["map", "base"], Some(20), Pose::default()).unwrap();
            add(all, [parent, "base"], Some(second), Pose::default()).unwrap();
            assert_eq!(look(all, ["map", "base"], 20).is_ok(), keeps, "{parent} at {second}");
        }
    }

    #[test]
    fn a_bad_link_is_refused_and_a_loop_ends() {
        let all = &mut Transforms::default();
        for frames in [["a", "a"], ["", "a"], ["a", ""]] {
            assert!(add(all, frames, None, Pose::default()).is_err());
        }
        assert!(add(all, ["a", "b"], None, Pose::new(f64::NAN, 0.0, 0.0)).is_err());
        add(all, ["a", "b"], None, Pose::default()).unwrap();
        add(all, ["b", "a"], None, Pose::default()).unwrap();
        assert!(look(all, ["map", "a"], 0).unwrap_err().contains("does not connect"));
        let accepted = (0..MOST_FRAMES)
            .filter(|index| add(all, ["a", &index.to_string()], None, Pose::default()).is_ok());
        assert_eq!(accepted.count(), MOST_FRAMES - 2);
        assert!(add(all, ["a", "b"], None, Pose::default()).is_ok());
    }
}
