//! The dispatcher with rectangles that miss their paths, hear late and stall.

use std::collections::VecDeque;
use std::f64::consts::FRAC_PI_2;
use std::time::Duration;

use crate::bodies::rectangle;
use crate::common::*;
use fastrand::Rng;
use wideberth_core::*;

const TICK: f64 = 0.2;
const CORNERS: [[f64; 2]; 4] = [[0.35, 0.22], [-0.35, 0.22], [-0.35, -0.22], [0.35, -0.22]];

#[derive(Default)]
struct Cart {
    /// The poses that it has been given, and the index of the one that it is at.
    path: Vec<Pose>,
    at: usize,
    /// How far it is from that pose: in x, in y and in yaw.
    error: [f64; 3],
    inbox: VecDeque<(f64, Vec<Pose>)>,
    stalled_until: f64,
    station: usize,
    given_at: f64,
}

impl Cart {
    fn pose(&self) -> Pose {
        let ([x, y, yaw], on) = (self.error, self.path[self.at]);
        Pose::new(on.position.x + x, on.position.y + y, on.yaw + yaw)
    }

    fn hear(&mut self, now: f64) {
        while self.inbox.front().is_some_and(|(time, _)| *time <= now) {
            let (_, new) = self.inbox.pop_front().unwrap();
            match (1..=new.len()).rfind(|&count| self.path.ends_with(&new[..count])) {
                Some(known) => self.path.extend(&new[known..]),
                None if new.is_empty() => self.path.truncate(self.at + 1),
                None => (self.path, self.at, self.error) = (new, 0, [0.0; 3]),
            }
        }
    }

    fn drive(&mut self, rng: &mut Rng) {
        let mut left = TICK * (0.6 + 0.8 * rng.f64());
        while let Some(next) = self.path.get(self.at + 1).filter(|_| left > 0.0) {
            let here = self.path[self.at];
            left -=
                (next.position - here.position).norm() + 0.5 * wrapped(next.yaw - here.yaw).abs();
            self.at += 1;
            self.error =
                self.error.map(|error| (error + 0.02 * (rng.f64() - 0.5)).clamp(-0.05, 0.05));
        }
    }

    fn touches(&self, other: &Self) -> bool {
        let [own, theirs] =
            [self, other].map(|cart| CORNERS.map(|corner| placed(&cart.pose(), corner)));
        let edges =
            |ring: [Point; 4]| (0..4).map(move |index| (ring[index], ring[(index + 1) % 4]));
        (own[0] - theirs[0]).norm() < 2.0
            && edges(own).any(|(a, b)| edges(theirs).any(|(c, d)| between(a, b, c, d) < 1e-9))
    }
}

/// `WIDEBERTH_SOAK_SEED` tries another day.
#[test]
fn rectangles_do_two_thousand_jobs_without_contact_or_jam() {
    const ROBOTS: usize = 6;
    let seed = std::env::var("WIDEBERTH_SOAK_SEED").map_or(1, |seed| seed.parse().unwrap());
    let rng = &mut Rng::with_seed(seed);
    let mut options = CostmapOptions::for_footprint(rectangle(0.35, 0.35, 0.22));
    options.robot.reverse = true;
    let costmap =
        Costmap::new(walled(12.0, 9.0, &[[2.2, 4.0, 5.2, 5.0], [6.4, 4.0, 9.8, 5.0]]), &options)
            .unwrap();
    let station = |index: usize| {
        let (x, is_north) = (1.0 + 1.4 * (index / 2) as f64, index % 2 == 1);
        if is_north { Pose::new(x, 8.2, FRAC_PI_2) } else { Pose::new(x, 0.8, -FRAC_PI_2) }
    };
    let mut carts: Vec<Cart> =
        (0..ROBOTS).map(|index| Cart { path: vec![station(index)], ..Cart::default() }).collect();
    let mut dispatcher = Dispatcher::new(DispatchOptions::default());
    dispatcher.set_robots(&[(&options.robot, None); ROBOTS]);
    let (mut planner, mut round_out) = (Planner::new(), None::<(f64, Routes)>);
    let (mut jobs, mut now, mut released_meanwhile, mut queued) = (0, 0.0, 0, 0);
    while jobs < 2000 {
        now += TICK;
        let time = Duration::from_secs_f64(now);
        for (robot, cart) in carts.iter_mut().enumerate() {
            cart.hear(now);
            if rng.u32(..600) == 0 {
                cart.stalled_until = now + 14.0 * rng.f64().powi(2);
            }
            if now >= cart.stalled_until {
                cart.drive(rng);
            }
            dispatcher.observe(robot, Some((cart.pose(), time)), time);
            if dispatcher.goal(robot).is_none() && rng.u8(..5) == 0 {
                (cart.station, cart.given_at, jobs) = (rng.usize(..16), now, jobs + 1);
                dispatcher.set_goal(robot, station(cart.station));
            }
            queued += usize::from(dispatcher.is_queueing(robot));
            assert!(
                now < cart.given_at + 300.0,
                "{robot} is stuck at {:?} after {jobs} jobs",
                cart.pose()
            );
        }
        for (robot, cart) in carts.iter().enumerate() {
            assert!(!carts[..robot].iter().any(|other| other.touches(cart)), "{robot} at {now} s");
        }
        if let Some((_, routes)) = round_out.take_if(|(end, _)| *end <= now) {
            dispatcher.end_round(routes, time);
        }
        dispatcher.release();
        for notice in dispatcher.take_notices() {
            match notice {
                Notice::Released(robot, poses) => {
                    released_meanwhile += usize::from(round_out.is_some() && !poses.is_empty());
                    carts[robot].inbox.push_back((now + 0.5 * rng.f64(), poses));
                }
                Notice::Routed(_, _, result) => {
                    assert!(!result.is_err_and(|it| it.cause == Cause::Unverified), "at {now} s")
                }
                _ => {}
            }
        }
        if dispatcher.needs_round(time) {
            let round = dispatcher.begin_round(
                &["0", "1", "2", "3", "4", "5"]
                    .map(|name| (name, &costmap, PlanOptions::default())),
            );
            round_out = Some((now + 0.7 * rng.f64(), round.run(&mut planner)));
        }
    }
    println!("{jobs} jobs in {now:.0} s");
    assert!(released_meanwhile > 100 && queued > 100, "{released_meanwhile}, {queued}");
}
