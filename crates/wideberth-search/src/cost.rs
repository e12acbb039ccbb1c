/// An unsigned integer cost.
pub trait Cost: Copy + Ord {
    /// The cost of staying in place.
    const ZERO: Self;
    /// The sum, or `None` on overflow.
    fn checked_add(self, other: Self) -> Option<Self>;
    /// This many hundredths of it, rounded down, or `None` on overflow.
    fn percent(self, percent: u16) -> Option<Self>;
}

macro_rules! unsigned_cost {
    ($($int:ty => $wider:ty),*) => {$(
        impl Cost for $int {
            const ZERO: Self = 0;
            #[inline]
            fn checked_add(self, other: Self) -> Option<Self> {
                <$int>::checked_add(self, other)
            }
            #[inline]
            fn percent(self, percent: u16) -> Option<Self> {
                (<$wider>::from(self) * <$wider>::from(percent) / 100).try_into().ok()
            }
        }
    )*};
}
unsigned_cost!(u8 => u32, u16 => u32, u32 => u64, u64 => u128);
