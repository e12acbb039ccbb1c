//! The closed lines at which a field has one value, by marching squares.

use std::collections::BTreeMap;

use super::raster::{Place, Raster};

type Centre = [isize; 2];

/// Each has the higher values on its left, and its first point again at its end.
pub(super) fn contours(field: &Raster<f32>, level: f64) -> Vec<Vec<Place>> {
    let value = |[x, y]: Centre| f64::from(field.get(x, y));
    // A line crosses between a centre inside and one outside. This holds the next crossing after each.
    let mut next: BTreeMap<[Centre; 2], [Centre; 2]> = BTreeMap::new();
    for y in -1..field.height as isize {
        for x in -1..field.width as isize {
            let corners = [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]];
            let is_inside = corners.map(|corner| value(corner) >= level);
            for leaves in (0..4).filter(|&corner| is_inside[corner] && !is_inside[(corner + 1) % 4])
            {
                let outside = (1..4)
                    .map(|back| (leaves + 4 - back) % 4)
                    .find(|&corner| !is_inside[corner])
                    .expect("one is outside");
                next.insert(
                    [corners[leaves], corners[(leaves + 1) % 4]],
                    [corners[(outside + 1) % 4], corners[outside]],
                );
            }
        }
    }
    let place = |[inside, outside]: [Centre; 2]| {
        let [a, b] = [inside, outside].map(|[x, y]| Place::new(x as f64 + 0.5, y as f64 + 0.5));
        a.lerp(&b, (value(inside) - level) / (value(inside) - value(outside)))
    };
    let mut lines = Vec::new();
    while let Some((&first, _)) = next.first_key_value() {
        lines.push(
            std::iter::successors(Some(first), |crossing| next.remove(crossing))
                .map(place)
                .collect(),
        );
    }
    lines
}
