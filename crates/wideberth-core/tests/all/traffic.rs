//! Traffic against an oracle that samples positions, and shares no code with the planner.

use std::collections::HashSet;
use std::f64::consts::PI;

use crate::common::*;
use fastrand::Rng;
use wideberth_core::*;

const STEP: f64 = 0.02;

/// A robot on its path. Its body is a polygon, or one corner, grown by a radius.
#[derive(Clone, Debug)]
struct Mover {
    path: Vec<Pose>,
    corners: Vec<Point>,
    radius: f64,
    holds: Vec<Hold>,
    /// The metres at which turning slows it down, each with the seconds that this takes.
    turns: Vec<(f64, f64)>,
}

impl Mover {
    /// Points along its path, each with its metres, and among them those that are `marked`.
    fn samples(&self, marked: &[f64]) -> Vec<(f64, Pose)> {
        let mut samples = vec![(0.0, self.path[0])];
        for step in self.path.windows(2) {
            let (from, length) =
                (samples[samples.len() - 1].0, (step[1].position - step[0].position).norm());
            let turn = wrapped(step[1].yaw - step[0].yaw);
            let count = ((length + self.swing() * turn.abs()) / STEP) as u32 + 1;
            let pose = |share: f64| {
                let at = step[0].position.lerp(&step[1].position, share);
                Pose::new(at.x, at.y, step[0].yaw + share * turn)
            };
            let marked = marked
                .iter()
                .map(|metres| (metres - from) / length)
                .filter(|share| (0.0..1.0).contains(share));
            let shares = marked.chain((1..=count).map(|index| f64::from(index) / f64::from(count)));
            samples.extend(shares.map(|share| (from + share * length, pose(share))));
        }
        samples
    }

    fn swing(&self) -> f64 {
        self.corners.iter().map(|corner| corner.coords.norm()).fold(0.0, f64::max)
    }

    /// The gap to another. Convex bodies that overlap deeply were first seen to touch at an edge.
    fn gap(&self, own: &Pose, other: &Self, theirs: &Pose) -> f64 {
        let apart = (own.position - theirs.position).norm() - self.radius - other.radius;
        if apart > self.swing() + other.swing() {
            return apart - self.swing() - other.swing();
        }
        let placed = |mover: &Self, pose: &Pose| -> Vec<Point> {
            let turn = nalgebra::Rotation2::new(pose.yaw);
            mover.corners.iter().map(|corner| pose.position + turn * corner.coords).collect()
        };
        let from_corners = |corners: &[Point], ring: &[Point]| {
            let signed = |corner: &Point| {
                let edges = || ring.iter().zip(ring.iter().cycle().skip(1));
                let distance = |(a, b): (&Point, &Point)| {
                    let share = (corner - a).dot(&(b - a)) / (b - a).norm_squared().max(1e-18);
                    (a.lerp(b, share.clamp(0.0, 1.0)) - corner).norm()
                };
                let side = |(a, b): (&Point, &Point)| (b - a).perp(&(corner - a)).signum();
                let is_inside =
                    ring.len() > 2 && edges().map(side).sum::<f64>().abs() == ring.len() as f64;
                edges().map(distance).fold(f64::INFINITY, f64::min)
                    * if is_inside { -1.0 } else { 1.0 }
            };
            corners.iter().map(signed).fold(f64::INFINITY, f64::min)
        };
        let [a, b] = [placed(self, own), placed(other, theirs)];
        from_corners(&a, &b).min(from_corners(&b, &a)) - self.radius - other.radius
    }

    /// How far `other` must have come before it may be so far along.
    fn needs(&self, other: usize, metres: f64) -> f64 {
        let passed =
            self.holds.iter().filter(|hold| hold.robot == other && metres > hold.at + 1e-7);
        passed.map(|hold| hold.passed).fold(0.0, f64::max)
    }
}

/// The least gap between two movers at any places that their holds allow.
fn least_gap(movers: &[Mover]) -> f64 {
    let mut least = f64::INFINITY;
    for (a, b) in (0..movers.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let with_needs = |own: usize, other: usize| -> Vec<_> {
            let holds = movers[other].holds.iter().filter(|hold| hold.robot == own);
            movers[own]
                .samples(&holds.map(|hold| hold.passed).collect::<Vec<_>>())
                .into_iter()
                .map(|(metres, at)| (metres, at, movers[own].needs(other, metres)))
                .collect()
        };
        let theirs = with_needs(b, a);
        for own in with_needs(a, b) {
            for other in
                theirs.iter().filter(|other| other.0 >= own.2 - 1e-7 && own.0 >= other.2 - 1e-7)
            {
                least = least.min(movers[a].gap(&own.1, &movers[b], &other.1));
            }
        }
    }
    least
}

/// When each arrives, in small steps of time; `None` if they jam.
fn arrivals(movers: &[Mover], speeds: &[f64]) -> Option<Vec<f64>> {
    const TICK: f64 = 0.01;
    let lengths: Vec<f64> =
        movers.iter().map(|mover| mover.samples(&[]).last().unwrap().0).collect();
    let (mut done, mut times, mut now) = (vec![0.0; movers.len()], vec![0.0; movers.len()], 0.0);
    let mut turned = vec![0.0; movers.len()];
    loop {
        now += TICK;
        let turned_before = turned.clone();
        let before = done.clone();
        for (index, mover) in movers.iter().enumerate() {
            let unmet = mover.holds.iter().filter(|hold| before[hold.robot] < hold.passed - 1e-7);
            let free = lengths[index].min(done[index] + speeds[index] * TICK);
            let held_at = unmet.map(|hold| hold.at).fold(f64::INFINITY, f64::min);
            let due = mover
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

fn verify(movers: &[Mover]) -> Result<(), TrafficFault> {
    let course = |mover: &Mover| {
        Course::new(mover.path.iter().map(|pose| pose.position), mover.radius, &mover.holds)
    };
    verify_holds(&movers.iter().map(course).collect::<Vec<_>>())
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

fn movers(robots: &[Agent], journeys: &[Journey]) -> Vec<Mover> {
    let mover = |(robot, journey): (&Agent, &Journey)| Mover {
        path: journey
            .result
            .as_ref()
            .map_or(vec![robot.request.start], |plan| plan.path.poses.clone()),
        corners: (robot.costmap.robot().outline())
            .map_or(vec![Point::origin()], |outline| outline.corners().map(Point::from).collect()),
        radius: robot
            .costmap
            .robot()
            .outline()
            .map_or(robot.costmap.robot().enclosing_radius(), |_| 0.0),
        holds: journey.holds.clone(),
        turns: journey.result.as_ref().map_or(Vec::new(), |plan| turns(robot, plan)),
    };
    robots.iter().zip(journeys).map(mover).collect()
}

/// Plans, and holds the result against the oracle.
fn planned(robots: &[Agent]) -> Vec<Journey> {
    let journeys = plan_traffic(robots).unwrap();
    let movers = movers(robots, &journeys);
    assert!(least_gap(&movers) > -2e-6, "they touch");
    let speeds: Vec<f64> = robots.iter().map(|robot| robot.speed).collect();
    let times = arrivals(&movers, &speeds).expect("they jam");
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
        let mut mover = |other: usize| {
            let path = (0..rng.usize(1..5))
                .map(|_| Pose::new(2.0 * rng.f64(), 2.0 * rng.f64(), 0.0))
                .collect();
            let holds = (0..rng.usize(..3))
                .map(|_| Hold::new(2.0 * rng.f64().powi(2), other, 2.0 * rng.f64()))
                .collect();
            Mover {
                path,
                corners: vec![Point::origin()],
                radius: 0.05 + 0.2 * rng.f64(),
                holds,
                turns: Vec::new(),
            }
        };
        let movers = [mover(1), mover(0)];
        let gap = least_gap(&movers);
        match verify(&movers) {
            Ok(()) => assert!(gap > -2e-6 && arrivals(&movers, &[1.0; 2]).is_some(), "seed {seed}"),
            Err(TrafficFault::Jam(..)) => {
                assert!(arrivals(&movers, &[1.0; 2]).is_none(), "seed {seed}")
            }
            Err(_) => assert!(gap < 2.0 * STEP, "seed {seed}: {gap}"),
        }
        verdicts[verify(&movers).map_or_else(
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
        let mut movers = movers(&robots, &journeys);
        movers[1].holds.clear();
        assert!(matches!(verify(&movers), Err(TrafficFault::Contact(..))));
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
fn a_crowd_fills_two_long_dead_ends_from_the_back() {
    let walls = [[14.0, 0.0, 44.0, 2.0], [14.0, 2.8, 44.0, 8.0], [14.0, 8.8, 44.0, 12.0]];
    let trips: Vec<_> = (0..64)
        .map(|index| {
            let start = (1.0 + 1.5 * f64::from(index % 8), 0.7 + 1.5 * f64::from(index / 8));
            [start, (15.0 + 0.9 * f64::from(index / 2), [2.4, 8.4][index as usize % 2])]
        })
        .collect();
    let robots = fleet(&walled(44.0, 12.0, &walls), &CostmapOptions::for_radius(0.25), &trips);
    let journeys = plan_traffic(&robots).unwrap();
    let last = journeys.iter().map(|journey| journey.arrival().unwrap()).fold(0.0, f64::max);
    assert!(last * robots[0].speed < 100.0, "{last}");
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

fn posed(
    grid: &OccupancyGrid,
    options: &CostmapOptions,
    trips: &[[(f64, f64, f64); 2]],
) -> Vec<Agent> {
    let costmap = Costmap::new(grid.clone(), options).unwrap();
    let robot = |(name, trip): (char, &[(f64, f64, f64); 2])| {
        let [from, to] = trip.map(|(x, y, yaw)| Pose::new(x, y, yaw));
        Agent::new(name, costmap.clone(), Request::new(from, to))
    };
    ('a'..).zip(trips).map(robot).collect()
}

fn the_box() -> CostmapOptions {
    CostmapOptions::for_footprint(crate::bodies::rectangle(0.45, 0.45, 0.3))
}

#[test]
fn two_that_meet_head_on_in_the_middle_of_an_aisle_make_room_for_each_other() {
    let disc = CostmapOptions::for_radius(0.57);
    for (options, width) in
        [(the_box(), 3.0), (the_box(), 2.0), (the_box(), 1.6), (disc.clone(), 3.5), (disc, 2.7)]
    {
        let y = width / 2.0;
        println!("{width} m");
        all_arrive(&posed(
            &room(16.0, width),
            &options,
            &[[(1.0, y, 0.0), (15.0, y, 0.0)], [(15.0, y, PI), (1.0, y, PI)]],
        ));
    }
}

#[test]
fn a_box_leaves_and_enters_a_place_between_two_that_are_parked() {
    let [left, middle, right] = [3.1, 4.0, 4.9].map(|x| (x, 1.0, PI / 2.0));
    let away = (7.0, 5.0, 0.0);
    let mut options = the_box();
    options.robot.reverse = true;
    for trip in [[middle, away], [away, middle]] {
        all_arrive(&posed(&room(8.0, 6.0), &options, &[[left, left], trip, [right, right]]));
    }
}

#[test]
fn two_swap_places_in_a_dead_end_by_way_of_the_hall() {
    let grid = walled(9.0, 5.0, &[[0.0, 0.0, 4.0, 2.0], [0.0, 3.0, 4.0, 5.0]]);
    let [inner, outer] = [(0.6, 2.5), (2.0, 2.5)];
    all_arrive(&fleet(&grid, &CostmapOptions::for_radius(0.3), &[[inner, outer], [outer, inner]]));
}

/// Whether robots that step from cell to cell, one at a time, can all get to their goals.
fn can_be_solved(floor: &[(i32, i32)], starts: &[(i32, i32)], goals: &[(i32, i32)]) -> bool {
    let (mut seen, mut open) = (HashSet::from([starts.to_vec()]), vec![starts.to_vec()]);
    while let Some(state) = open.pop() {
        for (robot, (dx, dy)) in (0..state.len())
            .flat_map(|robot| [(0, 1), (1, 0), (0, -1), (-1, 0)].map(|step| (robot, step)))
        {
            let (mut next, cell) = (state.clone(), (state[robot].0 + dx, state[robot].1 + dy));
            next[robot] = cell;
            if floor.contains(&cell) && !state.contains(&cell) && seen.insert(next.clone()) {
                open.push(next);
            }
        }
    }
    seen.contains(goals)
}

#[test]
fn puzzles_of_corridors_that_a_complete_search_solves_are_solved() {
    let (mut solvable, mut missed) = (0, Vec::new());
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let cells = (0..5).flat_map(|x| (0..4).map(move |y| (x, y)));
        let (mut floor, walls): (Vec<_>, Vec<_>) = cells.partition(|_| rng.f64() < 0.68);
        let count = rng.usize(2..5).min(floor.len());
        let [starts, goals] = [(); 2].map(|()| {
            rng.shuffle(&mut floor);
            floor[..count].to_vec()
        });
        if !can_be_solved(&floor, &starts, &goals) {
            continue;
        }
        solvable += 1;
        let walls: Vec<_> =
            walls.iter().map(|&(x, y)| [x, y, x + 1, y + 1].map(f64::from)).collect();
        let middle = |(x, y): (i32, i32)| (f64::from(x) + 0.5, f64::from(y) + 0.5);
        let trips: Vec<_> =
            starts.into_iter().zip(goals).map(|ends| <[_; 2]>::from(ends).map(middle)).collect();
        let journeys =
            planned(&fleet(&walled(5.0, 4.0, &walls), &CostmapOptions::for_radius(0.33), &trips));
        missed.extend(journeys.iter().any(|journey| journey.result.is_err()).then_some(seed));
    }
    println!("{} of {solvable} are missed", missed.len());
    assert!(solvable > 150 && 100 * missed.len() <= solvable, "{missed:?} of {solvable}");
}
