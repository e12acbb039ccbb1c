//! Traffic against an oracle that samples positions, and shares no code with the planner.

use crate::common::*;
use fastrand::Rng;
use wideberth_core::*;

const STEP: f64 = 0.02;

#[derive(Clone, Debug)]
struct Disc {
    path: Vec<Point>,
    radius: f64,
    holds: Vec<Hold>,
    /// The metres at which turning slows it down, each with the seconds that this takes.
    turns: Vec<(f64, f64)>,
}

impl Disc {
    /// Points along its path, each with its metres, and among them those that are `marked`.
    fn samples(&self, marked: &[f64]) -> Vec<(f64, Point)> {
        let mut samples = vec![(0.0, self.path[0])];
        for step in self.path.windows(2) {
            let (from, length) = (samples[samples.len() - 1].0, (step[1] - step[0]).norm());
            let count = (length / STEP) as u32 + 1;
            let marked = marked
                .iter()
                .map(|metres| (metres - from) / length)
                .filter(|share| (0.0..1.0).contains(share));
            let shares = marked.chain((1..=count).map(|index| f64::from(index) / f64::from(count)));
            samples
                .extend(shares.map(|share| (from + share * length, step[0].lerp(&step[1], share))));
        }
        samples
    }

    /// How far `other` must have come before it may be so far along.
    fn needs(&self, other: usize, metres: f64) -> f64 {
        let passed =
            self.holds.iter().filter(|hold| hold.robot == other && metres > hold.at + 1e-7);
        passed.map(|hold| hold.passed).fold(0.0, f64::max)
    }
}

/// The least gap between two discs at any places that their holds allow.
fn least_gap(discs: &[Disc]) -> f64 {
    let mut least = f64::INFINITY;
    for (a, b) in (0..discs.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let with_needs = |own: usize, other: usize| -> Vec<_> {
            let holds = discs[other].holds.iter().filter(|hold| hold.robot == own);
            discs[own]
                .samples(&holds.map(|hold| hold.passed).collect::<Vec<_>>())
                .into_iter()
                .map(|(metres, at)| (metres, at, discs[own].needs(other, metres)))
                .collect()
        };
        let theirs = with_needs(b, a);
        for own in with_needs(a, b) {
            for other in
                theirs.iter().filter(|other| other.0 >= own.2 - 1e-7 && own.0 >= other.2 - 1e-7)
            {
                least = least.min((own.1 - other.1).norm() - discs[a].radius - discs[b].radius);
            }
        }
    }
    least
}

/// When each arrives, in small steps of time; `None` if they jam.
fn arrivals(discs: &[Disc], speeds: &[f64]) -> Option<Vec<f64>> {
    const TICK: f64 = 0.01;
    let lengths: Vec<f64> = discs.iter().map(|disc| disc.samples(&[]).last().unwrap().0).collect();
    let (mut done, mut times, mut now) = (vec![0.0; discs.len()], vec![0.0; discs.len()], 0.0);
    let mut turned = vec![0.0; discs.len()];
    loop {
        now += TICK;
        let turned_before = turned.clone();
        let before = done.clone();
        for (index, disc) in discs.iter().enumerate() {
            let unmet = disc.holds.iter().filter(|hold| before[hold.robot] < hold.passed - 1e-7);
            let free = lengths[index].min(done[index] + speeds[index] * TICK);
            let held_at = unmet.map(|hold| hold.at).fold(f64::INFINITY, f64::min);
            let due = disc
                .turns
                .iter()
                .filter(|turn| turn.0 <= done[index] + 1e-7 && turn.0 < held_at - 1e-7);
            if due.map(|turn| turn.1).sum::<f64>() > turned[index] {
                turned[index] += TICK;
            } else {
                done[index] = free.min(held_at);
            }
            if done[index] > before[index] || turned[index] > turned_before[index] {
                times[index] = now;
            }
        }
        if done == before && turned == turned_before {
            return done
                .iter()
                .zip(&lengths)
                .all(|(done, length)| *done > length - 1e-6)
                .then_some(times);
        }
    }
}

fn verify(discs: &[Disc]) -> Result<(), TrafficFault> {
    let course = |disc: &Disc| Course::new(disc.path.iter().copied(), disc.radius, &disc.holds);
    verify_holds(&discs.iter().map(course).collect::<Vec<_>>())
}

fn turns(agent: &Agent, plan: &Plan) -> Vec<(f64, f64)> {
    let (robot, mut metres) = (agent.costmap.robot(), 0.0);
    let steps = plan.path.poses.windows(2).filter(|_| robot.motion() == Drive::Differential);
    let delay = |step: &[Pose]| {
        let length = (step[1].position - step[0].position).norm();
        let turning = wrapped(step[1].yaw - step[0].yaw).abs() / robot.turn_rate;
        metres += length;
        (metres - length, (turning - length / agent.speed).max(0.0))
    };
    steps.map(delay).collect()
}

fn discs(robots: &[Agent], journeys: &[Journey]) -> Vec<Disc> {
    let disc = |(robot, journey): (&Agent, &Journey)| Disc {
        path: journey
            .result
            .as_ref()
            .map_or(vec![robot.request.start.position], |plan| plan.path.positions().collect()),
        radius: robot.costmap.robot().enclosing_radius(),
        holds: journey.holds.clone(),
        turns: journey.result.as_ref().map_or(Vec::new(), |plan| turns(robot, plan)),
    };
    robots.iter().zip(journeys).map(disc).collect()
}

/// Plans, and holds the result against the oracle.
fn planned(robots: &[Agent]) -> Vec<Journey> {
    let journeys = plan_traffic(robots).unwrap();
    let discs = discs(robots, &journeys);
    assert!(least_gap(&discs) > -2e-6, "they touch");
    let speeds: Vec<f64> = robots.iter().map(|robot| robot.speed).collect();
    let times = arrivals(&discs, &speeds).expect("they jam");
    for ((robot, journey), time) in robots.iter().zip(&journeys).zip(times) {
        match &journey.result {
            Ok(plan) => {
                assert!(passes(&robot.costmap, plan));
                assert_eq!(plan.path.poses[0].position, robot.request.start.position);
                assert_eq!(plan.path.poses.last().unwrap().position, robot.request.goal.position);
                assert!(
                    (journey.arrival().unwrap() - time).abs() < 0.3,
                    "{:?} for {time}",
                    journey.arrival()
                );
            }
            Err(failure) => assert_ne!(failure.cause, Cause::Unverified),
        }
    }
    journeys
}

fn fleet(grid: &OccupancyGrid, options: &CostmapOptions, trips: &[[(f64, f64); 2]]) -> Vec<Agent> {
    let costmap = Costmap::new(grid.clone(), options).unwrap();
    let robot = |(name, &[from, to]): (char, &[(f64, f64); 2])| {
        let mut request = trip(from, to);
        request.any_yaw = vec![0, 1];
        Agent::new(name, costmap.clone(), request)
    };
    ('a'..).zip(trips).map(robot).collect()
}

fn all_arrive(robots: &[Agent]) -> Vec<Journey> {
    let journeys = planned(robots);
    journeys.iter().for_each(|journey| assert!(journey.result.is_ok(), "{:?}", journey.result));
    journeys
}

#[test]
fn the_verifier_agrees_with_the_oracle_on_random_paths_and_holds() {
    let mut verdicts = [0; 3];
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let mut disc = |other: usize| {
            let path: Vec<Point> = (0..rng.usize(1..5))
                .map(|_| Point::new(2.0 * rng.f64(), 2.0 * rng.f64()))
                .collect();
            let holds = (0..rng.usize(..3))
                .map(|_| Hold::new(2.0 * rng.f64().powi(2), other, 2.0 * rng.f64()))
                .collect();
            Disc { path, radius: 0.05 + 0.2 * rng.f64(), holds, turns: Vec::new() }
        };
        let discs = [disc(1), disc(0)];
        let gap = least_gap(&discs);
        match verify(&discs) {
            Ok(()) => assert!(gap > -2e-6 && arrivals(&discs, &[1.0; 2]).is_some(), "seed {seed}"),
            Err(TrafficFault::Jam(..)) => {
                assert!(arrivals(&discs, &[1.0; 2]).is_none(), "seed {seed}")
            }
            Err(_) => assert!(gap < 2.0 * STEP, "seed {seed}: {gap}"),
        }
        verdicts[verify(&discs).map_or_else(
            |fault| 1 + usize::from(matches!(fault, TrafficFault::Jam(..))),
            |()| 0,
        )] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 150), "{verdicts:?}");
}

#[test]
fn random_fleets_never_touch_or_jam_and_keep_their_own_guarantees() {
    let (mut arrived, mut held, mut blocked) = (0, 0, 0);
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let grid = random_map(rng);
        let geometry = *grid.geometry();
        let corners = [0, 1, 2].map(|_| random_pose(rng, &geometry).position.into());
        let lane = Zone::new("lane", ZoneKind::OneWay(6.0 * rng.f64()), &corners).unwrap();
        let zones = Zones::new(Vec::from_iter((seed % 3 == 0).then_some(lane))).unwrap();
        let mut robots: Vec<Agent> = Vec::new();
        for name in 0..rng.usize(2..9) {
            let mut options = CostmapOptions::for_radius(0.06 + 0.14 * rng.f64());
            options.robot.footprint =
                (rng.u8(..12) == 0).then(|| crate::bodies::rectangle(0.15, 0.1, 0.08));
            let mut request =
                Request::new(random_pose(rng, &geometry), random_pose(rng, &geometry));
            // Some want the very place that another leaves.
            if let Some(last) = robots.last().filter(|_| rng.u8(..3) == 0) {
                request.goal = last.request.start;
            }
            let mut robot = Agent::new(
                name.to_string(),
                Costmap::with_zones(grid.clone(), &options, &zones).unwrap(),
                request,
            );
            robot.speed = 0.3 + rng.f64();
            let ends = |robot: &Agent| [robot.request.start.position, robot.request.goal.position];
            if robots
                .iter()
                .all(|other| (0..2).all(|end| (ends(other)[end] - ends(&robot)[end]).norm() > 0.41))
            {
                robots.push(robot);
            }
        }
        println!("seed {seed}");
        for journey in planned(&robots) {
            arrived += usize::from(journey.result.is_ok());
            held += usize::from(!journey.holds.is_empty());
            blocked +=
                usize::from(journey.result.is_err_and(|failure| failure.cause == Cause::Traffic));
        }
    }
    assert!(arrived > 200 && held > 50 && blocked < arrived / 4, "{arrived}, {held}, {blocked}");
}

#[test]
fn one_pulls_into_a_bay_wherever_that_is_and_without_one_both_are_told() {
    let swap = [[(0.5, 0.5), (9.5, 0.5)], [(9.5, 0.5), (0.5, 0.5)]];
    let robot = CostmapOptions::for_radius(0.3);
    for (bay, speed) in [(1.5, 1.0), (4.5, 0.1), (7.5, 10.0)] {
        let mut robots = fleet(
            &walled(10.0, 2.2, &[[0.0, 1.0, bay, 2.2], [bay + 1.0, 1.0, 10.0, 2.2]]),
            &robot,
            &swap,
        );
        robots[0].speed = speed;
        let journeys = all_arrive(&robots);
        // Without any one robot's holds, the verifier must see them touch.
        let mut discs = discs(&robots, &journeys);
        discs[1].holds.clear();
        assert!(matches!(verify(&discs), Err(TrafficFault::Contact(..))));
    }
    let journeys = planned(&fleet(&room(10.0, 1.0), &robot, &swap));
    let told = journeys.into_iter().map(|journey| journey.result.unwrap_err());
    let told: Vec<_> = told.map(|failure| (failure.cause, failure.in_the_way.join(","))).collect();
    assert_eq!(told, [(Cause::Traffic, "b".into()), (Cause::Traffic, "a".into())]);
}

#[test]
fn robots_follow_each_other_through_a_corridor_and_one_parks_there_last() {
    let grid = walled(16.0, 4.0, &[[3.0, 0.0, 13.0, 1.5], [3.0, 2.5, 13.0, 4.0]]);
    let trips = [[(2.0, 2.0), (8.0, 2.0)], [(0.6, 0.6), (15.0, 3.0)], [(0.6, 3.4), (15.0, 1.0)]];
    let journeys = all_arrive(&fleet(&grid, &CostmapOptions::for_radius(0.3), &trips));
    assert!(journeys.iter().all(|journey| journey.arrival().unwrap() < 19.0));
}

#[test]
fn a_ring_of_robots_swaps_sides_and_the_result_is_the_same_on_any_threads() {
    let place = |index: usize| {
        (
            4.0 + 3.0 * (index as f64 * std::f64::consts::FRAC_PI_6).cos(),
            4.0 + 3.0 * (index as f64 * std::f64::consts::FRAC_PI_6).sin(),
        )
    };
    let trips: Vec<_> = (0..12).map(|index| [place(index), place(index + 6)]).collect();
    let robots = fleet(&room(8.0, 8.0), &CostmapOptions::for_radius(0.3), &trips);
    let [one, three] = [1, 3].map(|threads| {
        let journeys = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| all_arrive(&robots));
        journeys
            .into_iter()
            .map(|journey| (journey.result.unwrap().path.poses, journey.holds))
            .collect::<Vec<_>>()
    });
    assert!(one == three);
}

#[test]
fn shapes_go_round_each_other_and_round_one_that_cannot_go() {
    let mut car = CostmapOptions::for_footprint(crate::bodies::rectangle(0.4, 0.1, 0.2));
    car.robot.turning_radius = 0.6;
    let trips = [[(1.0, 3.0), (11.0, 3.0)], [(11.0, 3.0), (1.0, 3.0)], [(6.0, 3.0), (50.0, 3.0)]];
    let journeys = planned(&fleet(&room(12.0, 6.0), &car, &trips));
    assert_eq!(
        journeys.iter().map(|journey| journey.result.is_ok()).collect::<Vec<_>>(),
        [true, true, false]
    );
}

#[test]
fn a_shape_gets_round_a_parked_robot_wherever_its_enclosing_disc_has_room_to_spare() {
    let cart = CostmapOptions::for_footprint(crate::bodies::rectangle(0.3, 0.3, 0.2));
    let mut stuck = Vec::new();
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let parked = (1.8 + 2.0 * rng.f64(), 0.9 + 1.2 * rng.f64());
        let trips = [[(0.6, 0.6 + 1.8 * rng.f64()), (5.0, 1.5)], [parked, (50.0, 3.0)]];
        if planned(&fleet(&room(5.6, 3.0), &cart, &trips))[0].result.is_err() {
            stuck.push(seed);
        }
    }
    assert!(stuck.is_empty(), "{stuck:?}");
}
