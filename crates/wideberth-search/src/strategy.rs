use crate::Cost;
use crate::visited::Keep;

/// Which open node a classic search takes next. `g` is the cost so far, and `h` the estimate of
/// the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The newest.
    DepthFirst,
    /// The oldest. The path has the fewest steps.
    BreadthFirst,
    /// The least `g`. The path is the cheapest.
    Dijkstra,
    /// The least `h`.
    Greedy,
    /// The least `g + h`. The path is the cheapest if `h` never falls by more than a step costs.
    AStar,
    /// The least `g + h · percent / 100`.
    WeightedAStar {
        /// The weight of the estimate.
        percent: u16,
    },
    /// The step straight towards the goal, and at an obstacle the branches along its edge.
    /// All other nodes wait in a reserve, by `h`, so that no path is missed.
    BranchStar,
}

/// Which of two open nodes of equal rank goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ties {
    /// The one seen first.
    First,
    /// The one seen last, which is usually nearer the goal.
    Last,
}

/// A classic search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Strategy {
    /// How nodes are ranked.
    pub method: Method,
    /// Default [`Ties::Last`]. Depth-first, breadth-first and B* have an order of their own.
    pub ties: Ties,
}

impl Strategy {
    /// This method, with ties to the last seen.
    pub const fn new(method: Method) -> Self {
        Self { method, ties: Ties::Last }
    }

    pub(crate) fn order(self) -> Ties {
        match self.method {
            Method::DepthFirst => Ties::Last,
            Method::BreadthFirst | Method::BranchStar => Ties::First,
            _ => self.ties,
        }
    }

    pub(crate) fn keep(self) -> Keep {
        match self.method {
            Method::DepthFirst => Keep::Latest,
            Method::BreadthFirst | Method::Greedy => Keep::First,
            _ => Keep::Cheapest,
        }
    }

    /// A node's key, or `None` on overflow. For B* it is the key in the reserve.
    pub(crate) fn rank<C: Cost>(self, cost: C, estimate: C) -> Option<C> {
        match self.method {
            Method::DepthFirst | Method::BreadthFirst => Some(C::ZERO),
            Method::Dijkstra => Some(cost),
            Method::Greedy | Method::BranchStar => Some(estimate),
            Method::AStar => cost.checked_add(estimate),
            Method::WeightedAStar { percent } => cost.checked_add(estimate.percent(percent)?),
        }
    }
}
