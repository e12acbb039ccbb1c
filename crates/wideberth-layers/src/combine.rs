//! What a cell becomes when a layer is laid over it. All of it works on stored codes.

use crate::options::Combination;
use wideberth_core::code;

#[inline]
fn is_obstacle(cell: u8) -> bool {
    (code::OCCUPIED..code::UNKNOWN).contains(&cell)
}

/// A cell of a map or of an obstacle layer, over what the layers before it gave.
#[inline]
pub(super) fn layer(combination: Combination, under: u8, over: u8) -> u8 {
    match combination {
        // The map's obstacle says more than a sensor's: no clearing will remove it.
        _ if is_obstacle(under) && is_obstacle(over) => under.min(over),
        _ if is_obstacle(over) => over,
        Combination::Overwrite if over == code::UNKNOWN && is_obstacle(under) => under,
        Combination::Overwrite => over,
        _ if over == code::UNKNOWN => under,
        Combination::Max if under == code::UNKNOWN => over,
        _ => under.max(over),
    }
}

/// As [`layer`], for a map, which knows nothing of another map's walls or of what was sensed.
#[inline]
pub(super) fn map(combination: Combination, under: u8, over: u8) -> u8 {
    if is_obstacle(under) && !is_obstacle(over) { under } else { layer(combination, under, over) }
}

/// The one of two cells that a robot had rather not be in.
#[inline]
pub(super) fn worse(a: u8, b: u8) -> u8 {
    match (is_obstacle(a), is_obstacle(b)) {
        (true, _) => a,
        (_, true) => b,
        _ => a.max(b),
    }
}

#[inline]
pub(super) fn keep_out(under: u8, over: u8) -> u8 {
    match under {
        code::UNKNOWN if is_obstacle(over) => code::KEEP_OUT_UNKNOWN,
        0..code::OCCUPIED if is_obstacle(over) => code::KEEP_OUT,
        _ => under.max(over),
    }
}

/// As [`keep_out`], where an unknown cell is as good as a free one.
#[inline]
pub(super) fn keep_out_over_free(under: u8, over: u8) -> u8 {
    if under == code::UNKNOWN && (1..code::OCCUPIED).contains(&over) {
        over
    } else {
        keep_out(under, over)
    }
}

#[inline]
pub(super) fn costs(under: u8, over: u8) -> u8 {
    under.max(over.min(code::OCCUPIED - 1))
}
