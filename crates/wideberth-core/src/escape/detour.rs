use crate::Costmap;

/// The cells by which a way out of a keep-out zone may be longer than the shortest: enough to
/// finish crossing a narrow strip, and too few to drive on through a long zone.
pub(crate) fn keep_out_detour(costmap: &Costmap) -> f64 {
    const METRES: f64 = 1.0;
    (METRES + 2.0 * costmap.robot().enclosing_radius()) / costmap.geometry().resolution()
}
