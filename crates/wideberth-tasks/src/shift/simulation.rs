//! Hands out the jobs, and lets the dispatcher drive the robots from tick to tick.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use wideberth_core::{
    Course, DispatchOptions, Dispatcher, Notice, Planner, Point2, Station, TrafficFault,
    verify_holds,
};

use super::driver::TICK;
use super::free_flow::free_flow;
use super::outcome::{Delivery, JobOutcome, Shift};
use super::worker::{Phase, Task, Worker};
use super::workload::Workload;
use crate::error::Error;
use crate::trips::between;

/// A job is given up once no robot has moved or been loaded for so many seconds, or its trip has taken a day.
const JAM: f64 = 120.0;
const LONGEST_TRIP: f64 = 86_400.0;
/// Waits are summed over squares of so many metres.
const SQUARE: f64 = 0.5;

struct Simulation<'a> {
    workload: &'a Workload,
    dispatcher: Dispatcher,
    planner: Planner,
    workers: Vec<Worker>,
    names: Vec<String>,
    queue: VecDeque<usize>,
    outcomes: Vec<Option<JobOutcome>>,
    /// When each job's loading ended.
    picked: Vec<f64>,
    /// Why each robot last had no way.
    failures: Vec<Option<String>>,
    waits: BTreeMap<[i64; 2], f64>,
    tick: usize,
    last_progress: f64,
}

impl Workload {
    /// Refuses a fleet that has no room to park.
    pub fn check_fleet(&self, robots: usize) -> Result<(), Error> {
        wideberth_core::Error::check_range(
            "the number of robots",
            robots as f64,
            1.0,
            wideberth_core::MAX_ROBOTS as f64,
        )?;
        match self.bays.len() {
            bays if (1..=bays).contains(&robots) => Ok(()),
            bays => Err(Error::Refused(format!(
                "a fleet of {robots} cannot start: each robot needs a place with `parking: true`, and the site has {bays}"
            ))),
        }
    }

    /// The shift of so many robots, which start at the first parking places and go back there when
    /// they have no job. `progress` hears of each job that is finished.
    pub fn simulate(
        &self,
        robots: usize,
        options: DispatchOptions,
        progress: impl Fn(),
    ) -> Result<Shift, Error> {
        self.check_fleet(robots)?;
        let mut simulation = Simulation::new(self, robots, options)?;
        while !simulation.queue.is_empty()
            || simulation.workers.iter().any(|worker| worker.task.is_some())
        {
            if self.cancel.is_cancelled() {
                return Err(Error::Cancelled);
            }
            simulation.step(&progress);
        }
        Ok(simulation.finish())
    }
}

impl<'a> Simulation<'a> {
    fn new(workload: &'a Workload, robots: usize, options: DispatchOptions) -> Result<Self, Error> {
        let (bays, robot) = (&workload.bays[..robots], workload.costmap.robot());
        let mut with_its_margin = robot.clone();
        with_its_margin.radius += options.margin;
        with_its_margin.footprint = robot
            .footprint
            .clone()
            .map(|own| own.clone().padded(own.padding() + options.margin))
            .transpose()?;
        let parked =
            |&bay: &usize| Course::of_robot(&with_its_margin, &[workload.station(bay).pose], &[]);
        if let Err(TrafficFault::Contact(pair, _)) =
            verify_holds(&Vec::from_iter(bays.iter().map(parked)))
        {
            let [a, b] = pair.map(|robot| &workload.station(bays[robot]).name);
            return Err(Error::Refused(format!(
                "the parking places `{a}` and `{b}` are too close for two robots that each keep a `traffic_margin` of {} m",
                options.margin
            )));
        }
        let mut dispatcher = Dispatcher::new(options);
        dispatcher.set_robots(&vec![(robot, None); robots]);
        Ok(Self {
            workload,
            dispatcher,
            planner: Planner::new(),
            workers: bays
                .iter()
                .map(|&bay| Worker::parked(bay, workload.station(bay).pose))
                .collect(),
            names: (1..=robots).map(|number| format!("r{number}")).collect(),
            queue: workload.queue(robots).into(),
            outcomes: workload.jobs.iter().map(|job| workload.obstacle(job, robots)).collect(),
            picked: vec![0.0; workload.jobs.len()],
            failures: vec![None; robots],
            waits: BTreeMap::new(),
            tick: 0,
            last_progress: 0.0,
        })
    }

    fn now(&self) -> f64 {
        self.tick as f64 * TICK
    }

    fn step(&mut self, progress: &impl Fn()) {
        let now = Duration::from_secs_f64(self.now());
        for (robot, worker) in self.workers.iter().enumerate() {
            self.dispatcher.observe(robot, Some((worker.driver.pose(), now)), now);
        }
        (0..self.workers.len()).for_each(|robot| self.work(robot, progress));
        self.give_up_if_jammed(progress);
        self.hand_out();
        (0..self.workers.len()).for_each(|robot| self.park(robot));
        self.dispatch(now);
        self.tick += 1;
        for worker in &mut self.workers {
            let waited = worker.live(self.tick, self.workload.costmap.robot().acceleration);
            if waited > 0.0 {
                let square =
                    worker.driver.pose().position.map(|metres| (metres / SQUARE).round() as i64);
                *self.waits.entry(square.into()).or_default() += waited;
            }
        }
        let is_busy = |worker: &Worker| worker.is_handling() || !worker.driver.stands();
        if self.workers.iter().any(is_busy)
            || self.workers.iter().all(|worker| worker.task.is_none())
        {
            self.last_progress = self.now();
        }
    }

    fn dispatch(&mut self, now: Duration) {
        let Workload { costmap, options, .. } = self.workload;
        if self.dispatcher.needs_round(now) {
            let robot = |(name, worker): (&'_ String, &Worker)| {
                let mut own = *options;
                own.use_final_approach_orientation |=
                    !self.workload.station(self.destination(worker)).has_yaw;
                (name.clone(), own)
            };
            let robots: Vec<_> = self.names.iter().zip(&self.workers).map(robot).collect();
            let round = self.dispatcher.begin_round(&Vec::from_iter(
                robots.iter().map(|(name, own)| (&**name, costmap, *own)),
            ));
            self.dispatcher.end_round(round.run(&mut self.planner), now);
        }
        self.dispatcher.release();
        for notice in self.dispatcher.take_notices() {
            match notice {
                Notice::Released(robot, poses) => self.workers[robot].driver.take(&poses, costmap),
                Notice::Routed(robot, _, result) => {
                    self.failures[robot] = result.err().map(|failure| failure.to_string())
                }
                _ => {}
            }
        }
    }

    fn destination(&self, worker: &Worker) -> usize {
        match worker.task {
            None => worker.bay,
            Some(Task { job, phase: Phase::Fetching | Phase::Loading(_), .. }) => {
                self.workload.jobs[job].from
            }
            Some(Task { job, .. }) => self.workload.jobs[job].to,
        }
    }

    /// Gives a robot a task or none, and sends it to where that leads.
    fn send(&mut self, robot: usize, task: Option<(usize, Phase)>) {
        self.workers[robot].task =
            task.map(|(job, phase)| Task { job, phase, set_off: self.now() });
        self.dispatcher.set_make_way(robot, task.is_none());
        self.dispatcher
            .set_goal(robot, self.workload.station(self.destination(&self.workers[robot])).pose);
    }

    fn has_arrived(&self, robot: usize) -> bool {
        self.dispatcher.goal(robot).is_none() && self.workers[robot].driver.stands()
    }

    /// Takes a robot's job to its next phase, if it is time.
    fn work(&mut self, robot: usize, progress: &impl Fn()) {
        let Some(task) = self.workers[robot].task else { return };
        let (job, now, has_arrived) =
            (self.workload.jobs[task.job], self.now(), self.has_arrived(robot));
        let worker = &mut self.workers[robot];
        match task.phase {
            Phase::Fetching if has_arrived => {
                worker.task = Some(Task { phase: Phase::Loading(now + job.load), ..task })
            }
            Phase::Carrying if has_arrived => {
                worker.task = Some(Task { phase: Phase::Unloading(now + job.unload), ..task })
            }
            Phase::Loading(until) if now >= until - TICK / 100.0 => {
                self.picked[task.job] = until;
                self.send(robot, Some((task.job, Phase::Carrying)));
            }
            Phase::Unloading(delivered) if now >= delivered - TICK / 100.0 => {
                worker.place = Some(job.to);
                self.outcomes[task.job] = Some(JobOutcome::Done(Delivery {
                    robot,
                    picked: self.picked[task.job],
                    delivered,
                }));
                self.send(robot, None);
                progress();
            }
            _ => {}
        }
    }

    /// A robot that has stepped aside goes back to its bay.
    fn park(&mut self, robot: usize) {
        let worker = &self.workers[robot];
        let away = (worker.driver.pose().position
            - self.workload.station(worker.bay).pose.position)
            .norm();
        if worker.task.is_none() && self.has_arrived(robot) {
            self.dispatcher.set_make_way(robot, true);
            if away > self.workload.options.tolerance + SQUARE / 10.0
                && self.dispatcher.remaining(robot).1 == 0.0
            {
                self.send(robot, None);
            }
        }
    }

    fn give_up_if_jammed(&mut self, progress: &impl Fn()) {
        let now = self.now();
        let driving = self.workers.iter().enumerate().filter(|(_, worker)| !worker.is_handling());
        let tasks = driving.filter_map(|(robot, worker)| Some((robot, worker.task?)));
        if let Some((robot, task)) = tasks.min_by(|a, b| a.1.set_off.total_cmp(&b.1.set_off))
            && (now > self.last_progress + JAM || now > task.set_off + LONGEST_TRIP)
        {
            let at = self.workers[robot].driver.pose().position;
            let why = self.failures[robot].as_deref().unwrap_or("it was held up for too long");
            let reason = format!(
                "`{}` got no farther than ({:.2}, {:.2}): {why}",
                self.names[robot], at.x, at.y
            );
            self.outcomes[task.job] = Some(JobOutcome::Failed("jam", reason));
            self.last_progress = now;
            self.send(robot, None);
            progress();
        }
    }

    /// Gives each job that is released, in their order, to the free robot that would be there first.
    fn hand_out(&mut self) {
        let (workload, now) = (self.workload, self.now());
        let mut passed_over = 0;
        while let Some(&job) =
            self.queue.get(passed_over).filter(|&&job| workload.jobs[job].release <= now)
            && self.workers.iter().any(|worker| worker.task.is_none())
        {
            let from = workload.jobs[job].from;
            let is_fit = |robot: &usize| {
                self.workers[*robot].task.is_none()
                    && workload.seconds(self.workers[*robot].bay, from).is_some()
            };
            let free: Vec<usize> = (0..self.workers.len()).filter(is_fit).collect();
            let offers = free.into_iter().map(|robot| (self.seconds_to(robot, from), robot));
            match offers.min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, robot)) => {
                    self.queue.remove(passed_over);
                    self.send(robot, Some((job, Phase::Fetching)));
                }
                None => passed_over += 1,
            }
        }
    }

    fn seconds_to(&mut self, robot: usize, place: usize) -> f64 {
        let (worker, workload) = (&self.workers[robot], self.workload);
        let seconds = match worker.place {
            Some(own) => workload.seconds(own, place),
            None => {
                let mut request = between(
                    &Station::new("", worker.driver.end(), true),
                    workload.station(place),
                    workload.options,
                );
                request.options.explain = false;
                self.planner.plan(&workload.costmap, &request).ok().map(|plan| plan.duration)
            }
        };
        seconds.unwrap_or(f64::INFINITY)
    }

    fn finish(self) -> Shift {
        let jobs: Vec<JobOutcome> = self.outcomes.into_iter().flatten().collect();
        let delivered =
            jobs.iter().map(|job| if let JobOutcome::Done(it) = job { it.delivered } else { 0.0 });
        let place = |square: [i64; 2]| Point2::from(square).map(|count| count as f64 * SQUARE);
        let mut waits: Vec<_> =
            self.waits.into_iter().map(|(square, seconds)| (place(square), seconds)).collect();
        waits.retain(|(_, seconds)| *seconds >= 1.0);
        waits.sort_by(|a, b| b.1.total_cmp(&a.1));
        Shift {
            makespan: delivered.fold(0.0, f64::max),
            free_flow: free_flow(self.workload, self.workers.len()),
            robots: self.workers.into_iter().map(|worker| worker.account).collect(),
            ticks: self.tick,
            jobs,
            waits,
        }
    }
}
