//! The findings as a picture.

use wideberth_core::Cell;
use wideberth_map::Picture;

use super::findings::Inspection;

impl Inspection<'_> {
    /// It marks the `most` first passages of each kind.
    pub fn picture(&self, most: usize) -> Picture<'_> {
        let Self { setup, costmap, floor, findings } = self;
        let (radius, reach) = (costmap.robot().disc_radius(), costmap.options().reach());
        let shade = move |cell: Cell| {
            let room = ((costmap.distance(cell) - radius) / (reach - radius)).clamp(0.0, 1.0);
            let darkest = match floor.reaches(setup, costmap, cell)? {
                true => [60.0, 150.0, 220.0],
                false => [200.0, 110.0, 200.0],
            };
            Some(darkest.map(|channel| (250.0 - (250.0 - channel) * (0.15 + 0.85 * room)) as u8))
        };
        let mut picture = setup.picture(costmap).tint(shade).caption(
            "darker is roomier; blue: reachable; violet: not reachable; amber: too near an obstacle",
        );
        for passage in findings.tightest.iter().take(most) {
            picture =
                picture.robot(passage.at.into(), Picture::GREEN, format!("{:.2}", passage.width));
        }
        let ways_in = findings.unreachable.iter().filter_map(|region| region.shut_off.as_ref());
        let mut gaps: Vec<([f64; 2], f64)> =
            ways_in.filter_map(|why| why.at.zip(why.width)).collect();
        for passage in findings.too_narrow.iter().take(most) {
            let is_new = |(at, _): &([f64; 2], f64)| {
                (at[0] - passage.at[0]).hypot(at[1] - passage.at[1]) > passage.width
            };
            gaps.extend(gaps.iter().all(is_new).then_some((passage.at, passage.width)));
        }
        gaps.into_iter()
            .fold(picture, |picture, (at, width)| picture.ring(at.into(), format!("{width:.2}")))
    }
}
