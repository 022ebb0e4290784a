//! The functions of `std::mem`. Each has a companion here, as an annotated function would.
#![allow(non_camel_case_types, missing_docs)]

use crate::flag::{Flag, Yes};
use crate::typed::call::{Call, Outcome, Pullback};
use crate::typed::language::{Close, Convert, Operands, Refit, Site};
use crate::typed::mode::Mode;
use crate::typed::shadow::Shadow;
use crate::typed::shape::{Nil, Shaped};
use ad_macros::typed_differentiate as differentiate;

pub struct swap {}

impl swap {
    #[inline(always)]
    pub fn derivative<'t, T: Shaped<Shape = S>, S, M: Mode, L: Flag, L0: Flag, K0, L1: Flag, K1>(
        first: &mut T,
        second: &mut T,
        call: Call<'t, M, L, Operands<'t, M, L0, K0, L1, K1>>,
    ) -> Outcome<
        't,
        M,
        L,
        (),
        Nil,
        Operands<'t, M, L0, K0, L1, K1>,
        impl Pullback<'t, Shadow<'t, M, L, Nil>, Operands<'t, M, L0, K0, L1, K1>>
        + use<'t, T, S, M, L, L0, K0, L1, K1>,
    >
    where
        S: crate::typed::shape::Shape,
        K0: Refit<S>,
        K1: Refit<S>,
    {
        std::mem::swap(first, second);
        let (cx, (mut left, mut right)) = (call.cx, call.shadows);
        let (one, here) = cx.open(&mut left, Convert::<S>::KEY, Yes);
        let (other, there) = cx.open(&mut right, Convert::<S>::KEY, Yes);
        here.close(&mut left, other.widened());
        there.close(&mut right, one.widened());
        let (result, shadows) = (Shadow::constant(), (left, right));
        let pullback = cx.pullback(result, shadows, move |_, (mut left, mut right), _| {
            let (one, other) = (there.unclose(&mut right), here.unclose(&mut left));
            there.unopen(&mut right, other.regated());
            here.unopen(&mut left, one.regated());
            (left, right)
        });
        ((), result, shadows, pullback)
    }
}

#[differentiate]
pub fn replace<T>(place: &mut T, mut value: T) -> T {
    std::mem::swap(place, &mut value);
    value
}

#[differentiate]
pub fn take<T: Default>(place: &mut T) -> T {
    let mut value = T::default();
    std::mem::swap(place, &mut value);
    value
}
