//! Shifts on a floor with two rooms, a door between them and a closet that is shut.

use fastrand::Rng;
use wideberth_core::*;
use wideberth_tasks::*;

use crate::common::*;

const CLOSET: usize = 4;

fn site(options: &CostmapOptions) -> Costmap {
    let walls = [
        [7.9, 0.0, 8.1, 3.3],
        [7.9, 4.7, 8.1, 8.0],
        [13.5, 5.5, 13.6, 8.0],
        [13.5, 5.5, 16.0, 5.6],
    ];
    let places = [
        [1.0, 6.5],
        [5.0, 6.5],
        [11.0, 6.5],
        [14.5, 2.0],
        [15.0, 7.0],
        [1.0, 1.0],
        [2.5, 1.0],
        [4.0, 1.0],
        [5.5, 1.0],
    ];
    let station = |(index, [x, y]): (usize, [f64; 2])| {
        let mut station = Station::new(index.to_string(), Pose::new(x, y, 1.571), true);
        station.parking = index > CLOSET;
        station
    };
    let zones = Zones::default()
        .with_stations(places.into_iter().enumerate().map(station).collect())
        .unwrap();
    Costmap::with_zones(walled(16.0, 8.0, &walls), options, &zones).unwrap()
}

fn simulate(
    costmap: &Costmap,
    jobs: &[Job],
    robots: usize,
) -> Result<Shift, wideberth_tasks::Error> {
    let workload =
        Workload::new(costmap.clone(), PlanOptions::default(), jobs.into(), Cancel::default())?;
    workload.simulate(robots, DispatchOptions::default(), || ())
}

fn random_jobs(count: usize) -> Vec<Job> {
    let rng = &mut Rng::with_seed(3);
    let job = |_| Job {
        from: rng.usize(..CLOSET),
        to: rng.usize(..CLOSET),
        release: 200.0 * rng.f64(),
        load: 3.0,
        unload: 2.0,
    };
    (0..count).map(job).collect()
}

#[test]
fn every_job_is_done_at_its_places_and_all_time_is_accounted_for() {
    let mut car = rectangle(0.4, 0.2, 0.2);
    (car.robot.turning_radius, car.robot.reverse, car.robot.acceleration) = (0.5, true, Some(0.8));
    for options in [CostmapOptions::for_radius(0.3), rectangle(0.4, 0.4, 0.25), car] {
        let (costmap, jobs) = (site(&options), random_jobs(40));
        let shift = simulate(&costmap, &jobs, 4).unwrap();
        for (job, outcome) in jobs.iter().zip(&shift.jobs) {
            let JobOutcome::Done(done) = outcome else { panic!("{outcome:?}") };
            assert!(done.picked - job.load >= job.release && done.delivered > done.picked);
            for (place, end, stay) in
                [(job.from, done.picked, job.load), (job.to, done.delivered, job.unload)]
            {
                for time in [end - stay, end] {
                    let pose = shift.robots[done.robot].pose((time / TICK).round() as usize);
                    assert!(
                        (pose.position - costmap.zones().stations()[place].pose.position).norm()
                            < 1e-6
                    );
                }
            }
        }
        for robot in &shift.robots {
            assert!((robot.seconds.iter().sum::<f64>() - shift.ticks as f64 * TICK).abs() < 1e-6);
            let step =
                |tick: usize| (robot.pose(tick + 1).position - robot.pose(tick).position).norm();
            assert!((0..shift.ticks).all(|tick| step(tick) <= options.robot.speed * TICK + 1e-6));
        }
        for (robot, most) in
            shift.robots.iter().filter_map(|robot| Some((robot, options.robot.acceleration?)))
        {
            let speed = |tick: usize| {
                (robot.pose(tick + 1).position - robot.pose(tick).position).norm() / TICK
            };
            assert!(
                (1..shift.ticks).all(|tick| speed(tick) - speed(tick - 1) <= most * TICK + 1e-6)
            );
        }
        assert!(shift.jobs_per_hour() < shift.free_flow && !shift.waits.is_empty());
    }
}

#[test]
fn a_robot_alone_reaches_free_flow() {
    let jobs: Vec<Job> =
        random_jobs(20).into_iter().map(|job| Job { release: 0.0, ..job }).collect();
    let shift = simulate(&site(&rectangle(0.4, 0.4, 0.25)), &jobs, 1).unwrap();
    assert!(
        (0.97..=1.0).contains(&(shift.jobs_per_hour() / shift.free_flow)),
        "{} of {}",
        shift.jobs_per_hour(),
        shift.free_flow
    );
}

#[test]
fn a_job_goes_to_the_free_robot_that_would_be_there_first() {
    let job = Job { from: 3, to: 0, release: 5.0, load: 0.0, unload: 0.0 };
    let shift = simulate(&site(&CostmapOptions::default()), &[job], 4).unwrap();
    assert!(matches!(shift.jobs[0], JobOutcome::Done(Delivery { robot: 3, .. })));
}

#[test]
fn a_job_that_cannot_be_done_stops_no_other_and_a_fleet_needs_its_parking() {
    let (costmap, mut jobs) = (site(&CostmapOptions::default()), random_jobs(6));
    (jobs[1].from, jobs[4].to) = (CLOSET, CLOSET);
    let shift = simulate(&costmap, &jobs, 2).unwrap();
    let failed = (0..6).filter(|&job| matches!(&shift.jobs[job], JobOutcome::Failed("no_path", why) if why.contains("to `4`")));
    assert_eq!((shift.done(), Vec::from_iter(failed)), (4, vec![1, 4]));
    assert!(simulate(&costmap, &jobs, 5).unwrap_err().to_string().contains("the site has 4"));
}

#[test]
fn an_idle_robot_leaves_a_bay_with_an_approach_for_a_job_that_ends_there() {
    let plain = site(&rectangle(0.4, 0.4, 0.25));
    let mut stations = plain.zones().stations().to_vec();
    stations[CLOSET + 1..]
        .iter_mut()
        .for_each(|bay| bay.approach = Some(Approach { length: 1.0, backwards: true }));
    let zones = Zones::default().with_stations(stations).unwrap();
    let costmap = Costmap::with_zones(plain.grid().clone(), plain.options(), &zones).unwrap();
    let job = Job { from: 3, to: CLOSET + 1, release: 0.0, load: 1.0, unload: 1.0 };
    assert!(matches!(
        simulate(&costmap, &[job], 2).unwrap().jobs[0],
        JobOutcome::Done(Delivery { robot: 1, .. })
    ));
}

#[test]
fn each_job_goes_to_a_robot_that_can_get_there() {
    let plain = site(&CostmapOptions::default());
    let mut stations = plain.zones().stations().to_vec();
    stations[CLOSET].parking = true;
    let costmap = Costmap::with_zones(
        plain.grid().clone(),
        plain.options(),
        &Zones::default().with_stations(stations).unwrap(),
    )
    .unwrap();
    let jobs = [[0, 1], [1, 2], [CLOSET; 2]].map(|[from, to]| Job {
        from,
        to,
        release: 0.0,
        load: 1.0,
        unload: 1.0,
    });
    assert_eq!(simulate(&costmap, &jobs, 2).unwrap().done(), 3);
}
