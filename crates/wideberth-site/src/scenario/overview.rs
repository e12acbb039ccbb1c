//! One picture of a whole site: its places, its routes, and what failed.

use std::collections::BTreeSet;

use wideberth_map::Picture;

use super::baseline::Baseline;
use super::judge::outline;
use super::verdict::Verdict;

/// More routes than this only fill the floor with ink. Those that failed are drawn first.
const MOST_ROUTES: usize = 2000;

pub(super) fn draw(
    mut picture: Picture<'_>,
    verdicts: &[Verdict],
    baseline: Option<&Baseline>,
) -> String {
    let (passed, mut failed): (Vec<&Verdict>, Vec<_>) =
        verdicts.iter().partition(|verdict| verdict.has_passed());
    failed.truncate(MOST_ROUTES);
    for verdict in passed.iter().take(MOST_ROUTES - failed.len()) {
        picture = picture.path(verdict.recorded.points(), Picture::BLUE, false);
    }
    let old = failed.iter().filter_map(|verdict| baseline?.cases.get(&verdict.name));
    let has_old = old.clone().next().is_some();
    picture = old.fold(picture, |picture, old| picture.path(old.points(), Picture::ORANGE, false));
    for verdict in &failed {
        picture = picture.path(verdict.recorded.points(), Picture::RED, false);
    }
    // Many routes fail at the same door.
    let mut ringed = BTreeSet::new();
    let faults = failed.iter().filter_map(|verdict| verdict.at);
    for at in
        faults.filter(|at| ringed.insert([at.x, at.y].map(|value| (10.0 * value).round() as i64)))
    {
        picture = picture.ring(at, "");
    }
    let mut openings: Vec<&[f64; 4]> = verdicts.iter().flat_map(|it| &it.openings).collect();
    openings.dedup();
    for area in openings.iter().take(MOST_ROUTES) {
        let corners = outline(area);
        picture = picture.path(corners, Picture::GREEN, false);
        picture = picture.disc(corners[0].lerp(&corners[2], 0.5), 0.0, Picture::GREEN, "opened");
    }
    if !openings.is_empty() {
        picture = picture.caption("green: obstacles that a case removes, for its own route alone");
    }
    let old = if has_old { "; orange: a failed case's route in the baseline" } else { "" };
    picture = picture.caption(format!("blue: passed; red: failed, with a ring at the fault{old}"));
    if verdicts.len() > MOST_ROUTES {
        picture =
            picture.caption(format!("{MOST_ROUTES} of the {} cases are drawn", verdicts.len()));
    }
    picture.svg()
}
