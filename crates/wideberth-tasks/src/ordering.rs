//! The cheapest order of items, each of which can be passed in two directions.
//!
//! Item `k` is the *visit* `2k` in one direction, and `2k + 1` in the other. An order holds one visit of
//! each item, and its first and its last stay where they are. Costs need not be symmetric.

use fastrand::Rng;
use wideberth_core::Cancel;

/// The cost of a step that cannot be made. It is finite, so that an order with fewer such is the better.
pub(crate) const BARRED: f64 = 1e7;
/// A move joins a visit to one of so many that are nearest.
const NEIGHBOURS: usize = 10;

pub(crate) fn total(order: &[usize], cost: &impl Fn(usize, usize) -> f64) -> f64 {
    order.windows(2).map(|step| cost(step[0], step[1])).sum()
}

/// From item 0 always to the nearest, and at last to the last item.
pub(crate) fn greedy(items: usize, cost: &impl Fn(usize, usize) -> f64) -> Vec<usize> {
    let (mut order, mut left) = (vec![0], Vec::from_iter(2..2 * (items - 1)));
    while let Some(&next) = left.iter().min_by(|&&a, &&b| {
        let from = order[order.len() - 1];
        cost(from, a).total_cmp(&cost(from, b))
    }) {
        left.retain(|visit| visit / 2 != next / 2);
        order.push(next);
    }
    order.push(2 * (items - 1));
    order
}

/// The best order of a few items that are passed in their first direction (Held and Karp, 1962).
pub(crate) fn exact(items: usize, cost: &impl Fn(usize, usize) -> f64) -> Vec<usize> {
    let (count, last) = (items - 2, 2 * (items - 1));
    let visit = |index: usize| 2 * (index + 1);
    // For each set that is still to be passed and each item to come from, the least cost and the next item.
    let mut best = vec![(0.0, 0); (count + 1) << count];
    for left in 0..1_usize << count {
        for from in (0..=count).filter(|from| left >> from & 1 == 0) {
            let here = if from == count { 0 } else { visit(from) };
            let onward = |next: usize| {
                (cost(here, visit(next)) + best[next << count | left ^ 1 << next].0, next)
            };
            let ways = (0..count).filter(|next| left >> next & 1 == 1).map(onward);
            best[from << count | left] =
                ways.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((cost(here, last), 0));
        }
    }
    let (mut order, mut left, mut from) = (vec![0], (1 << count) - 1, count);
    while left != 0 {
        from = best[from << count | left].1;
        left ^= 1 << from;
        order.push(visit(from));
    }
    order.push(last);
    order
}

/// Takes the visits at `first..=last` out, and puts them in after the one at `after`.
#[derive(Clone, Copy)]
struct Move {
    first: usize,
    last: usize,
    after: usize,
    is_reversed: bool,
}

struct Annealing<'a, C> {
    order: &'a mut [usize],
    cost: &'a C,
    /// Each item's index in the order.
    place: Vec<usize>,
    /// For each visit, those that are cheapest to go on to, and to come from.
    next: Vec<Vec<usize>>,
    previous: Vec<Vec<usize>>,
}

/// Improves an order by simulated annealing, with so many `tries`. At first it accepts a loss of
/// about `heat` times a usual step. The result does not depend on the machine.
pub(crate) fn anneal(
    order: &mut [usize],
    cost: &impl Fn(usize, usize) -> f64,
    tries: usize,
    heat: f64,
    cancel: &Cancel,
) {
    const STAGES: usize = 100;
    const COOLING: f64 = 0.965;
    if order.len() < 3 {
        return;
    }
    let mut steps: Vec<f64> =
        order.windows(2).map(|step| cost(step[0], step[1])).filter(|&step| step < BARRED).collect();
    steps.push(f64::MIN_POSITIVE);
    let mut temperature = heat * steps.iter().sum::<f64>() / steps.len() as f64;
    let mut best = (total(order, cost), order.to_vec());
    let (mut annealing, mut rng) = (Annealing::new(order, cost), Rng::with_seed(tries as u64));
    for _ in (0..STAGES).take_while(|_| !cancel.is_cancelled()) {
        for _ in 0..tries / STAGES {
            if let Some(change) = annealing.propose(&mut rng)
                && annealing.loses_less(change, temperature * -f64::from(rng.f32()).ln().max(-20.0))
            {
                annealing.apply(change);
            }
        }
        temperature *= COOLING;
        let now = total(annealing.order, cost);
        if now < best.0 {
            best = (now, annealing.order.to_vec());
        }
    }
    order.copy_from_slice(&best.1);
}

impl<'a, C: Fn(usize, usize) -> f64> Annealing<'a, C> {
    fn new(order: &'a mut [usize], cost: &'a C) -> Self {
        let visits = 2 * order.len();
        let nearest = |own: usize, cost: &dyn Fn(usize) -> f64| {
            let mut others: Vec<(f64, usize)> = (0..visits)
                .filter(|other| other / 2 != own / 2)
                .map(|other| (cost(other), other))
                .collect();
            let count = NEIGHBOURS.min(others.len() - 1);
            others.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            let mut nearest: Vec<usize> = others[..=count].iter().map(|other| other.1).collect();
            nearest.sort_unstable();
            nearest
        };
        let mut place = vec![0; order.len()];
        order.iter().enumerate().for_each(|(index, visit)| place[visit / 2] = index);
        Self {
            next: (0..visits).map(|own| nearest(own, &|other| cost(own, other))).collect(),
            previous: (0..visits).map(|own| nearest(own, &|other| cost(other, own))).collect(),
            order,
            cost,
            place,
        }
    }

    /// A move that brings a visit's near neighbour right after it.
    fn propose(&self, rng: &mut Rng) -> Option<Move> {
        let end = self.order.len() - 1;
        let after = rng.usize(..end);
        let mut pick = |among: &[usize]| among[rng.usize(..among.len())];
        let (head, tail) =
            (pick(&self.next[self.order[after]]), pick(&self.previous[self.order[after + 1]]));
        let (near, far) = (self.place[head / 2], self.place[tail / 2]);
        let is_reversed = self.order[near] != head;
        let (first, last) = match (rng.u8(..8), is_reversed) {
            (0, _) => {
                return Some(Move { first: after + 1, last: after + 1, after, is_reversed: true })
                    .filter(|_| after + 1 < end);
            }
            (1..4, true) => {
                let (after, last) = (after.min(near), after.max(near));
                return Some(Move { first: after + 1, last, after, is_reversed })
                    .filter(|_| last < end);
            }
            (1..6, false) => (near, far),
            (4..6, true) => (far, near),
            (_, false) => (near, near + rng.usize(..3)),
            (_, true) => (near.checked_sub(rng.usize(..3))?, near),
        };
        let is_sound =
            0 < first && first <= last && last < end && !(first - 1..=last).contains(&after);
        is_sound.then_some(Move { first, last, after, is_reversed })
    }

    fn loses_less(&self, Move { first, last, after, is_reversed }: Move, most: f64) -> bool {
        let (order, cost) = (&*self.order, self.cost);
        let [head, tail] = if is_reversed {
            [order[last] ^ 1, order[first] ^ 1]
        } else {
            [order[first], order[last]]
        };
        let cut = cost(order[first - 1], order[first]) + cost(order[last], order[last + 1]);
        let at_the_joints = cost(order[after], head) - cut
            + match after + 1 == first {
                true => cost(tail, order[last + 1]),
                false => {
                    cost(tail, order[after + 1]) + cost(order[first - 1], order[last + 1])
                        - cost(order[after], order[after + 1])
                }
            };
        // A stretch seldom gets much cheaper backwards, so that long sum is made only for a promising move.
        let backwards = |step: &[usize]| cost(step[1] ^ 1, step[0] ^ 1) - cost(step[0], step[1]);
        at_the_joints < most
            && (!is_reversed
                || at_the_joints + order[first..=last].windows(2).map(backwards).sum::<f64>()
                    < most)
    }

    fn apply(&mut self, Move { first, last, after, is_reversed }: Move) {
        if is_reversed {
            self.order[first..=last].reverse();
            self.order[first..=last].iter_mut().for_each(|visit| *visit ^= 1);
        }
        let changed = if after < first { after + 1..last + 1 } else { first..after + 1 };
        match after < first {
            true => self.order[changed.clone()].rotate_right(last + 1 - first),
            false => self.order[changed.clone()].rotate_left(last + 1 - first),
        }
        changed.for_each(|index| self.place[self.order[index] / 2] = index);
    }
}
