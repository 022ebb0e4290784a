//! The `iter`, `windows` or the like at the start of a loop's iterator, where the macro does not know that the
//! receiver is a sequence.

use super::{Detour, Direct, detours};
use crate::dispatch::{Probe, TypedRule, answers};
use crate::flag::{No, Yes};
use crate::typed::{Divisible, Lent, Walkable};

pub struct Shared;
pub struct Exclusive;

answers! { as_walked:
    0 [T: Walkable + ?Sized] T => Detour<Shared, T>;
    1 [T: ?Sized] T => Direct;
}

answers! { as_walked_mut:
    0 [T: Walkable + ?Sized] T => Detour<Exclusive, T>;
    1 [T: ?Sized] T => Direct;
}

answers! { as_divided:
    0 [T: Divisible + ?Sized] T => Detour<Shared, T>;
    1 [T: ?Sized] T => Direct;
}

answers! { as_divided_mut:
    0 [T: Divisible + ?Sized] T => Detour<Exclusive, T>;
    1 [T: ?Sized] T => Direct;
}

detours! {
    [T: ?Sized] Shared, T => TypedRule<Yes, No, Yes>, |this: &'a T| -> Lent<&'a T> { Lent(this) }
    [T: ?Sized] Exclusive, T => TypedRule<No, Yes, Yes>,
        |this: &'a mut T| -> Lent<&'a mut T> { Lent(this) }
}
