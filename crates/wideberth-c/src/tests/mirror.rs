//! The copy of Nav2's costmap, against a costmap that is inflated by trying every pair of cells.

use wideberth_core::{Cell, Geometry, Occupancy, Pose};
use wideberth_nav2::cost::{INSCRIBED, LETHAL, UNKNOWN};

use crate::inflation::Inflation;
use crate::mirror::{Costs, Mirror};

/// `layers` with Nav2's inflation on top.
pub(super) fn inflated(layers: &[u8], geometry: &Geometry, inflation: &Inflation) -> Vec<u8> {
    let place =
        |index: usize| [index % geometry.width(), index / geometry.width()].map(|n| n as f64);
    let obstacles: Vec<_> =
        (0..layers.len()).filter(|&index| layers[index] == LETHAL).map(place).collect();
    let cost = |(index, &own): (usize, &u8)| {
        let [x, y] = place(index);
        let cells =
            obstacles.iter().map(|at| (at[0] - x).hypot(at[1] - y)).fold(f64::MAX, f64::min);
        let past = cells * geometry.resolution() - inflation.inscribed_radius;
        match cells <= (inflation.radius / geometry.resolution()).ceil() {
            true if past <= 0.0 && own == UNKNOWN => INSCRIBED,
            true if past <= 0.0 => own.max(INSCRIBED),
            true => own.max((252.0 * (-inflation.scaling * past).exp()) as u8),
            false => own,
        }
    };
    layers.iter().enumerate().map(cost).collect()
}

#[test]
fn a_mirror_holds_every_obstacle_and_only_the_soft_costs_that_are_not_inflation() {
    let mut terrain = 0;
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let geometry =
            Geometry::new(random.usize(1..40), random.usize(1..40), 0.05, Pose::default()).unwrap();
        let inflation = Inflation {
            inscribed_radius: 0.3 * random.f64(),
            radius: [0.0, 0.4, 0.7][random.usize(..3)],
            scaling: [0.0, 3.0, 10.0][random.usize(..3)],
        };
        let cells = geometry.width() * geometry.height();
        let mut layers = vec![0; cells];
        let mut map = vec![0; cells];
        let mut mirror = Mirror::new(geometry, inflation, Default::default());
        for _ in 0..12 {
            let before = mirror.grid().clone();
            let mut all = Vec::new();
            // Nav2's costmap may be copied twice before the next plan.
            for _ in 0..random.usize(1..3) {
                let index = random.usize(..cells);
                layers[index] =
                    [0, LETHAL, UNKNOWN, INSCRIBED, random.u8(1..253)][random.usize(..5)];
                map[index] = if random.bool() { layers[index] } else { 0 };
                all = inflated(&layers, &geometry, &inflation);
                let static_layer = Some(&map[..]);
                mirror.copy(
                    &Costs { geometry, inflation, all: &all, static_layer, marking_layers: &[] },
                    None,
                    None,
                );
            }
            let changed: Vec<Cell> =
                mirror.catch_up().iter().flat_map(|rect| rect.cells()).collect();
            let obstacles: Vec<u8> =
                layers.iter().map(|&cost| if cost == LETHAL { cost } else { 0 }).collect();
            let inflation_alone = inflated(&obstacles, &geometry, &inflation);
            let touching = Inflation { radius: 1.0, ..inflation };
            let touching = inflated(&obstacles, &geometry, &touching);
            for (index, cell) in geometry.bounds().cells().enumerate() {
                let got = mirror.grid().get(cell);
                let is_right = match all[index] {
                    LETHAL if map[index] == LETHAL => got == Occupancy::Occupied,
                    LETHAL => got == Occupancy::Sensed,
                    UNKNOWN => got == Occupancy::Unknown,
                    INSCRIBED if touching[index] == INSCRIBED && map[index] == UNKNOWN => {
                        got == Occupancy::Unknown
                    }
                    INSCRIBED if touching[index] == INSCRIBED => got == Occupancy::Free,
                    INSCRIBED => got == Occupancy::Sensed,
                    // A soft cost that equals the inflation, or nearly, may count as either.
                    _ if layers[index] != 0
                        && layers[index].abs_diff(inflation_alone[index]) <= 2 =>
                    {
                        true
                    }
                    cost if cost > inflation_alone[index] => matches!(got, Occupancy::Terrain(_)),
                    _ => got == Occupancy::Free,
                };
                assert!(is_right, "seed {seed}: {cell:?} of cost {} is {got:?}", all[index]);
                assert!(
                    got == before.get(cell) || changed.contains(&cell),
                    "seed {seed}: {cell:?}"
                );
                terrain += usize::from(matches!(got, Occupancy::Terrain(_)));
            }
        }
    }
    assert!(terrain > 100);
}
