//! How many floats a shape has, as a type. Large values stay in memory, since a `&` to one has to cost
//! less than its size.

use super::{Either, Linked, Pinned, Shape};
use crate::flag::{Flag, No, Yes};
use crate::typed::{Foreseen, Full, Keeping};

/// A number that stops growing once it is large.
pub trait Size {
    type Next: Size;
    type IsSmall: Flag;
    /// Whether so many adjoints can stay in registers throughout a loop.
    type IsTiny: Flag;
    /// Whether reading them all costs about as much as finding one.
    type IsFew: Flag;
}

pub struct Small<const FLOATS: u8>;
pub struct Large;

macro_rules! sizes {
    ($is_few:ident, $is_tiny:ident: $($floats:literal)*) => {$(
        impl Size for Small<$floats> {
            type Next = Small<{ $floats + 1 }>;
            type IsTiny = $is_tiny;
            type IsFew = $is_few;
            type IsSmall = Yes;
        }
    )*};
}
sizes!(Yes, Yes: 0 1 2 3 4);
sizes!(No, Yes: 5 6 7 8 9 10 11 12);
sizes!(No, No: 13 14 15 16 17 18 19 20 21 22 23);

impl Size for Small<24> {
    type Next = Large;
    type IsTiny = No;
    type IsFew = No;
    type IsSmall = Yes;
}

impl Size for Large {
    type Next = Large;
    type IsTiny = No;
    type IsFew = No;
    type IsSmall = No;
}

/// The length of an array that can be flat.
pub trait Length: Copy + 'static {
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

pub type SizeOf<K> = <K as Shape>::After<Small<0>>;

/// `K`, unless it has too many floats.
pub type Capped<K> = Either<<SizeOf<K> as Size>::IsSmall, K, Linked>;

/// The shape in which a loop reads a `K`.
pub type WhenPinned<K> = Either<<SizeOf<K> as Size>::IsTiny, K, Pinned>;
