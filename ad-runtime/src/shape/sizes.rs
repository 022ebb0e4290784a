//! How many floats a shape has, as a type. Large values stay in memory, since a `&` to one has to cost
//! less than its size.

use super::{Either, Linked, Shape};
use crate::flag::{Flag, No, Yes};
use crate::typed::{Foreseen, Full, Keeping};

/// A number that stops growing once it is large.
pub trait Size {
    type Next: Size;
    type IsSmall: Flag;
}

pub struct Small<const FLOATS: u8>;
pub struct Large;

macro_rules! sizes {
    ($($floats:literal)*) => {$(
        impl Size for Small<$floats> {
            type Next = Small<{ $floats + 1 }>;
            type IsSmall = Yes;
        }
    )*};
}
sizes!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23);

impl Size for Small<24> {
    type Next = Large;
    type IsSmall = Yes;
}

impl Size for Large {
    type Next = Large;
    type IsSmall = No;
}

/// The length of an array that can be flat.
pub trait Length {
    type Keeping: Keeping;
    /// `S` and the floats of this many `K`s.
    type After<K: Shape, S: Size>: Size;
}

impl Length for [(); 0] {
    type Keeping = Foreseen;
    type After<K: Shape, S: Size> = S;
}

macro_rules! lengths {
    ($($len:literal $keeping:ty),*) => {$(
        impl Length for [(); $len] {
            type Keeping = $keeping;
            type After<K: Shape, S: Size> = K::After<<[(); $len - 1] as Length>::After<K, S>>;
        }
    )*};
}
lengths!(1 Full<1>, 2 Full<2>, 3 Full<3>, 4 Full<4>, 5 Full<5>, 6 Full<6>, 7 Foreseen, 8 Foreseen);
lengths!(9 Foreseen, 10 Foreseen, 11 Foreseen, 12 Foreseen, 13 Foreseen, 14 Foreseen);
lengths!(15 Foreseen, 16 Foreseen);

/// `K`, unless it has too many floats.
pub type Capped<K> = Either<<<K as Shape>::After<Small<0>> as Size>::IsSmall, K, Linked>;
