use crate::choice::choice;

choice! {
    /// How a robot moves.
    Drive {
        /// A car if it has a turning radius, else differential if it has a footprint, else a disc.
        Auto = "auto",
        /// In any direction, as the disc that encloses it.
        Disc = "disc",
        /// Never sideways. It may turn on the spot.
        Differential = "differential",
        /// Never sideways, and never more tightly than its turning radius.
        Car = "car",
        /// In any direction, whatever its yaw. Without a footprint, that is a disc.
        Omni = "omni",
    }
}
