//! Calls through `dyn Trait`. A method in a vtable cannot be generic, so it takes the mode as an enum.

use crate::mode::{AnySweep, ByMode, Forward, Mode, Reverse};
use crate::order::*;
use crate::pullback::{Call, Erased, Outcome, Pullback};
use crate::shadow::Shadow;
use std::marker::PhantomData;

/// A call, and room for what its derivative returns beside the value.
pub struct Exchange<'t, M: Mode, const N: usize> {
    pub call: Call<'t, M, N>,
    reply: Option<(Shadow<'t, M>, Erased<'t, M, N>)>,
}

impl<'t, M: Mode, const N: usize> Exchange<'t, M, N> {
    #[inline]
    pub fn new(call: Call<'t, M, N>) -> Self {
        Exchange { call, reply: None }
    }

    #[inline]
    pub fn reply<R>(
        &mut self,
        (value, shadow, pullback): Outcome<'t, M, R, impl Pullback<'t, M, N>>,
    ) -> R {
        self.reply = Some((shadow, self.call.cx.erase(pullback)));
        value
    }

    #[inline]
    pub fn outcome<R>(self, value: R) -> Outcome<'t, M, R, Erased<'t, M, N>> {
        let (shadow, pullback) = self.reply.expect("the callee has replied");
        (value, shadow, pullback)
    }
}

struct Exchanges<'e, 't, const N: usize>(PhantomData<&'e &'t ()>);

impl<'e, 't: 'e, const N: usize> ByMode for Exchanges<'e, 't, N> {
    type At<M: Mode> = &'e mut Exchange<'t, M, N>;
}

macro_rules! modes {
    ($($(#[$condition:meta])? $order:ident: $forward:ident, $($reverse:ident)?;)*) => {
        modes!(@listed $([$(#[$condition])?] $order: $forward Forward $(, $reverse Reverse)?;)*);
    };
    (@listed $($conditions:tt $order:ident: $($name:ident $sweep:ident),*;)*) => {
        modes!(@each $($($conditions $name $sweep $order)*)*);
    };
    (@each $([$($condition:tt)*] $name:ident $sweep:ident $order:ident)*) => {
        pub enum AnyMode<'e, 't, const N: usize> {
            $($($condition)* $name(&'e mut Exchange<'t, $sweep<$order>, N>),)*
        }

        impl<'t, M: Mode, const N: usize> Exchange<'t, M, N> {
            #[inline]
            pub fn any(&mut self) -> AnyMode<'_, 't, N> {
                match M::any::<Exchanges<N>>(self) {
                    $($($condition)* AnySweep::$sweep(AnyOrder::$order(this)) => AnyMode::$name(this),)*
                    _ => panic!("derivatives through `dyn Trait` go up to order 4, and patterns to 2"),
                }
            }
        }
    };
}

// `ad-macros` writes one match arm for each variant.
modes! {
    Base: Forward0, Reverse1;
    First: Forward1, Reverse2;
    Second: Forward2, Reverse3;
    Third: Forward3, Reverse4;
    Fourth: Forward4, ;
    WideFirst: WideForward1, WideReverse2;
    WideSecond: WideForward2, WideReverse3;
    WideThird: WideForward3, WideReverse4;
    WideFourth: WideForward4, ;
    #[cfg(feature = "sparse")] Traced: TracedForward1, TracedReverse2;
    #[cfg(feature = "sparse")] TracedSecond: TracedForward2, TracedReverse3;
}
