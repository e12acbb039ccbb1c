use wideberth_search::{Method, Strategy};

use crate::Error;
use crate::choice::choice;

choice! {
    /// The search that finds the path on the grid.
    Algorithm {
        /// The quickest search for the costmap whose path is nearly the cheapest.
        Auto = "auto",
        /// Depth-first search.
        DepthFirst = "dfs",
        /// Breadth-first search: the fewest steps.
        BreadthFirst = "bfs",
        /// Dijkstra's search.
        Dijkstra = "dijkstra",
        /// Greedy best-first search.
        Greedy = "greedy",
        /// A*.
        AStar = "astar",
        /// A* with its estimate multiplied by [`SearchOptions::heuristic_weight`].
        WeightedAStar = "weighted-astar",
        /// Jump point search. It needs even costs, eight neighbours, no corner cutting and no
        /// one-way zone; elsewhere A* runs.
        Jps = "jps",
        /// Branch Star: straight for the goal, and along the edge of whatever is in the way.
        BranchStar = "bstar",
        /// A search over blocks of cells. Its path is nearly the cheapest, and it finds one
        /// whenever A* does. Where blocks do not pay, an exact search runs.
        Fast = "fast",
        /// A search over places and headings. It runs for every robot that steers, whatever was
        /// asked for. For a disc, A* runs.
        HybridAStar = "hybrid-astar",
    }
}

choice! {
    /// The cells that one step can reach.
    Neighbours {
        /// Those that share a side.
        Four = "4",
        /// Those that share a side or a corner.
        Eight = "8",
    }
}

choice! {
    /// How a search estimates the rest of the way.
    Heuristic {
        /// Octile for eight neighbours, Manhattan for four, and Euclidean on a roadmap.
        Auto = "auto",
        /// The sum of the distances along the axes.
        Manhattan = "manhattan",
        /// The straight line.
        Euclidean = "euclidean",
        /// Diagonal steps as far as they go, then straight ones.
        Octile = "octile",
        /// The greater of the distances along the axes.
        Chebyshev = "chebyshev",
        /// Always 0.
        None = "none",
    }
}

choice! {
    /// What a straight and a diagonal step cost.
    StepCosts {
        /// 1 and √2, held as 70 and 99.
        Exact = "exact",
        /// 10 and 14.
        TenFourteen = "10/14",
    }
}

choice! {
    /// Which of two open cells of equal rank goes first.
    Ties {
        /// The one seen first.
        First = "first",
        /// The one seen last, which is usually nearer the goal.
        Last = "last",
    }
}

/// The textbook's choices. Any but the defaults take a search off its fast path.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SearchOptions {
    /// Default [`Neighbours::Eight`].
    pub neighbours: Neighbours,
    /// Default [`Heuristic::Auto`].
    pub heuristic: Heuristic,
    /// For [`Algorithm::WeightedAStar`], from 1 to 100, in hundredths. Default 2.
    pub heuristic_weight: f64,
    /// Default [`StepCosts::Exact`].
    pub step_costs: StepCosts,
    /// Default [`Ties::Last`].
    pub ties: Ties,
    /// Let a diagonal step pass one blocked corner, though never between two. Such a path is
    /// **outside the guarantee**, and keeps the grid's shape. At a radius above 0 it is ignored.
    pub corner_cutting: bool,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            neighbours: Neighbours::Eight,
            heuristic: Heuristic::Auto,
            heuristic_weight: 2.0,
            step_costs: StepCosts::Exact,
            ties: Ties::Last,
            corner_cutting: false,
        }
    }
}

impl SearchOptions {
    /// Refuses what makes no sense for a robot of this radius.
    pub fn validate_for(&self, radius: f64) -> Result<(), Error> {
        if self.corner_cutting && radius > 0.0 {
            return Err(Error::Conflict(
                "corner cutting touches obstacles, so it needs a radius of 0",
            ));
        }
        Error::check_range("heuristic_weight", self.heuristic_weight, 1.0, 100.0)
    }

    pub(super) fn strategy(&self, algorithm: Algorithm) -> Strategy {
        let percent = ((100.0 * self.heuristic_weight).round() as u16).clamp(100, 10_000);
        let mut strategy = Strategy::new(match algorithm {
            Algorithm::DepthFirst => Method::DepthFirst,
            Algorithm::BreadthFirst => Method::BreadthFirst,
            Algorithm::Dijkstra => Method::Dijkstra,
            Algorithm::Greedy => Method::Greedy,
            Algorithm::Auto
            | Algorithm::AStar
            | Algorithm::Jps
            | Algorithm::Fast
            | Algorithm::HybridAStar => Method::AStar,
            Algorithm::WeightedAStar => Method::WeightedAStar { percent },
            Algorithm::BranchStar => Method::BranchStar,
        });
        if self.ties == Ties::First {
            strategy.ties = wideberth_search::Ties::First;
        }
        strategy
    }

    /// Whether `algorithm` is sure to find the cheapest path, given whether the estimate never
    /// falls by more than a step costs, and whether all steps cost the same.
    pub(super) fn is_optimal(&self, algorithm: Algorithm, consistent: bool, even: bool) -> bool {
        match self.strategy(algorithm).method {
            Method::Dijkstra => true,
            Method::BreadthFirst => even,
            Method::AStar | Method::WeightedAStar { percent: 100 } => consistent,
            Method::WeightedAStar { .. } => self.heuristic == Heuristic::None,
            _ => false,
        }
    }
}

impl Heuristic {
    /// The estimate for a goal `across` and `up` away, where a straight step costs `straight`
    /// and a diagonal one `diagonal`.
    pub(super) fn estimate(self, [across, up]: [f64; 2], straight: f64, diagonal: f64) -> f64 {
        let most = across.abs().max(up.abs());
        let least = across.abs().min(up.abs());
        match self {
            Self::Manhattan => straight * (most + least),
            Self::Auto | Self::Euclidean => straight * (most * most + least * least).sqrt(),
            Self::Octile => straight * (most - least) + diagonal * least,
            Self::Chebyshev => straight * most,
            Self::None => 0.0,
        }
    }
}
