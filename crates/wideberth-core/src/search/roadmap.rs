use std::f64::consts::SQRT_2;

use nalgebra::Point2;
use wideberth_search::{Classic, Graph, Progress};

use super::{Algorithm, Heuristic, SearchOptions};
use crate::Error;
use crate::tolerance::NO_CHANGE;

/// Costs are held in millionths.
const SCALE: f64 = 1e6;
const FARTHEST: f64 = 1e8;

/// Places and the lanes between them, for the classic searches. It knows no obstacles, so the
/// guarantee of clearance does not apply.
#[derive(Clone, Debug, Default)]
pub struct Roadmap {
    places: Vec<Point2<f64>>,
    lanes: Lanes,
}

/// For each place, where its lanes lead and what they cost.
#[derive(Clone, Debug, Default)]
struct Lanes(Vec<Vec<(usize, u64)>>);

impl Graph for Lanes {
    type Node = usize;
    type Cost = u64;

    fn successors(&self, place: usize, _parent: Option<usize>, mut edge: impl FnMut(usize, u64)) {
        self.0[place].iter().for_each(|&(to, cost)| edge(to, cost));
    }
}

/// A way across a [`Roadmap`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Itinerary {
    /// The numbers of its places, both ends included.
    pub places: Vec<usize>,
    /// The sum of its lanes' costs.
    pub cost: f64,
    /// How many places the search expanded.
    pub expanded: usize,
    /// Whether the settings guarantee that no way is cheaper.
    pub optimal: bool,
}

impl Roadmap {
    /// Adds a place and gives its number. They count from 0.
    pub fn add_place(&mut self, at: Point2<f64>) -> Result<usize, Error> {
        Error::check_range("x", at.x, -FARTHEST, FARTHEST)?;
        Error::check_range("y", at.y, -FARTHEST, FARTHEST)?;
        self.places.push(at);
        self.lanes.0.push(Vec::new());
        Ok(self.places.len() - 1)
    }

    /// Adds a one-way lane. Without a `cost` it costs its length.
    pub fn add_lane(&mut self, from: usize, to: usize, cost: Option<f64>) -> Result<(), Error> {
        let length = (self.place(from)? - self.place(to)?).norm();
        let cost = cost.unwrap_or(length);
        Error::check_range("cost", cost, 0.0, 1e9)?;
        self.lanes.0[from].push((to, (cost * SCALE).round() as u64));
        Ok(())
    }

    /// Where a place is.
    pub fn place(&self, number: usize) -> Result<Point2<f64>, Error> {
        Error::check_range("place", number as f64, 0.0, self.places.len() as f64 - 1.0)?;
        Ok(self.places[number])
    }

    /// A way from one place to another; `None` if there is none. Of the `options`, the
    /// heuristic, its weight and the ties apply.
    pub fn search(
        &self,
        from: usize,
        to: usize,
        algorithm: Algorithm,
        options: &SearchOptions,
    ) -> Result<Option<Itinerary>, Error> {
        let _ = self.place(from)?;
        let goal = self.place(to)?;
        let lanes = || {
            let places = self.places.iter().zip(&self.lanes.0);
            places.flat_map(|(at, lanes)| {
                lanes.iter().map(move |&(to, cost)| ((self.places[to] - at).norm(), cost))
            })
        };
        // No lane costs less than this for its length, so a straight line never overestimates.
        let rate = lanes().map(|(length, cost)| cost as f64 / length).fold(f64::INFINITY, f64::min);
        let rate = if rate.is_finite() { rate.min(100.0 * SCALE) * (1.0 - NO_CHANGE) } else { 0.0 };
        let estimate = |place: usize| {
            options.heuristic.estimate((goal - self.places[place]).into(), rate, rate * SQRT_2)
                as u64
        };
        let mut search =
            Classic::new(options.strategy(algorithm), &self.lanes, estimate, [from, to]);
        let progress = search.run(&mut (), usize::MAX);
        let too_dear = |_| Error::Conflict("a way costs more than the limit of 10^13");
        let Progress::Found(_, cost) = progress.map_err(too_dear)? else { return Ok(None) };
        let mut places: Vec<usize> = search.way_back().collect();
        places.reverse();
        let consistent = !matches!(options.heuristic, Heuristic::Manhattan | Heuristic::Octile);
        let even = lanes().zip(lanes().skip(1)).all(|(a, b)| a.1 == b.1);
        let optimal = options.is_optimal(algorithm, consistent, even);
        Ok(Some(Itinerary {
            places,
            cost: cost as f64 / SCALE,
            expanded: search.expanded(),
            optimal,
        }))
    }
}
