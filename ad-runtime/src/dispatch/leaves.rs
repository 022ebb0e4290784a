//! Types whose operators and inherent methods are all of std, and so call no code of the user's.

use super::namesakes::Condition;
use crate::flag::{Flag, No, Yes};
use std::marker::PhantomData;

pub trait OfStd {}

macro_rules! of_std {
    ($([$($generics:tt)*] $type:ty),* ; $($scalar:ty)*) => {
        $(impl<$($generics)*> OfStd for $type {})*
        $(impl OfStd for $scalar {})*
    };
}

of_std! {
    [T: OfStd + ?Sized] &T, [T: OfStd + ?Sized] &mut T, [T: OfStd] [T], [T: OfStd] Vec<T>,
    [T: OfStd, const N: usize] [T; N], [T: OfStd] Option<T>,
    [A: OfStd, B: OfStd] (A, B), [A: OfStd, B: OfStd, C: OfStd] (A, B, C);
    () bool f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize
}

/// Its inherent constant hides that of `MayBeOwn` where it applies.
pub struct Types<T>(PhantomData<T>);

impl<T: OfStd> Types<T> {
    pub const HAS_OWN: bool = false;
}

pub trait MayBeOwn {
    const HAS_OWN: bool = true;
}

impl<T> MayBeOwn for Types<T> {}

pub type FlagOf<const IS_SET: bool> = <Condition<IS_SET> as AsFlag>::Flag;

pub trait AsFlag {
    type Flag: Flag;
}

impl AsFlag for Condition<true> {
    type Flag = Yes;
}

impl AsFlag for Condition<false> {
    type Flag = No;
}
